"""A study's pages, by their name in the address."""

from . import accuracy, compare, covariates, data, failures, files, manage, report

PAGES = {
    "files": files.PAGE,
    "data": data.PAGE,
    "accuracy": accuracy.PAGE,
    "covariates": covariates.PAGE,
    "failures": failures.PAGE,
    "compare": compare.PAGE,
    "report": report.PAGE,
    "manage": manage.PAGE,
}
