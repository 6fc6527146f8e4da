"""How error against discard is shown."""
