"""What each predictor is called."""

from ...analysis.meta.baselines import BASELINES
from ...analysis.meta.settings import DISTRIBUTION_TITLES

PREDICTORS = {
    **DISTRIBUTION_TITLES,
    **{name: baseline.title for name, baseline in BASELINES.items()},
    "learned": "Learned",
}
