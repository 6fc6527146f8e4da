"""How failure prediction is shown."""
