"""One or two sentences for each figure and table, made from its numbers."""
