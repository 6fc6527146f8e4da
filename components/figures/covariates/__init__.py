"""Figures of the covariate model."""
