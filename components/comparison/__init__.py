"""How comparisons of algorithms are shown."""
