"""The slash line: its syntax, its catalogue, its ranking and its caches. No I/O."""
