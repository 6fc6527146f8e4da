"""The covariate study of Givens et al. 2013: under which conditions mated pairs fail to verify."""
