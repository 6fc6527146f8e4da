"""A study's pages, by their name in the address."""

from . import accuracy, compare, covariates, data, failures, files

PAGES = {
    "files": files.PAGE,
    "data": data.PAGE,
    "accuracy": accuracy.PAGE,
    "covariates": covariates.PAGE,
    "failures": failures.PAGE,
    "compare": compare.PAGE,
}
