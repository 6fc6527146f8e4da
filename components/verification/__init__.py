"""How error rates are shown."""
