"""From photographs to a study: the reference matchers and image covariates of Givens et al.

No other analysis imports it.
"""
