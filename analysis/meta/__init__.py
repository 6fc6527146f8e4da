"""Meta-recognition (Scheirer et al. 2011): predicting from a search's own scores whether its top match is right."""
