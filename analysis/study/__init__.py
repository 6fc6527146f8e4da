"""The study: scores of one or more algorithms and partitions, with their subjects and covariates."""
