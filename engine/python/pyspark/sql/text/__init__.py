"""SQL text, read into the nodes that DataFrame calls make. Importing sqlglot takes a while, so this loads late."""
