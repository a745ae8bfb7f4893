"""The workings of an RDD."""
