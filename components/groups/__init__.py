"""How rates by group are shown."""
