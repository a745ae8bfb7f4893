"""What Crossings runs in Python besides the script: its driver, its workers, and their measurements."""
