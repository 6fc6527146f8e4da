"""From what files hold to scores with subjects and covariates."""
