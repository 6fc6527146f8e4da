"""How a verdict and a plan are shown."""
