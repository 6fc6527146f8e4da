"""Agreement with other tools, and the coverage of intervals."""
