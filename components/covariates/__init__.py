"""How the covariate model is shown."""
