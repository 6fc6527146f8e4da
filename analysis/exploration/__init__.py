"""A first look at a study's data, before any rate or model."""
