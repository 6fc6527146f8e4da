"""The covariate model of false matches: a logistic regression on the non-mated pairs, with the subject as the unit."""
