"""Defaults that the pages, the commands and the Python calls share. Nothing heavy is imported here."""

import math

VERSION = "0.1.0"
# Those that results depend on.
LIBRARIES = ("numpy", "scipy", "pandas", "numba", "scikit-learn", "plotly")
DEFAULT_FMR = 0.001
DEFAULT_CONFIDENCE = 0.95
MODEL_REPLICATES = 2_000
# The δ = 1 − 10⁻⁸ of Scheirer et al., as the log H at which the CDF reaches it.
DEFAULT_DECISION = math.log(-math.log(1e-8))
# For the intervals of plain error rates, which need no refit.
RATE_REPLICATES = 1_000
PREDICTOR_REPLICATES = 500
