"""Binomial mixed models with crossed random intercepts."""
