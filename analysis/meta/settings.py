"""The settings of failure prediction."""

from typing import Annotated, Any

from pydantic import Field, FiniteFloat

from ..declaring import About, AnalysisSettings, switch
from ..defaults import DEFAULT_DECISION, PREDICTOR_REPLICATES
from ..shared_settings import ADVANCED, Bootstrap, OneAlgorithm, Resampling, Seeded

MIN_TAIL = 3
DISTRIBUTION_TITLES = {
    "weibull": "Weibull",
    "reversed_weibull": "Reversed Weibull",
    "gev": "GEV",
    "libmr": "Weibull as in libMR",
}

Tail = Annotated[
    int | None,
    Field(ge=MIN_TAIL),
    About("Tail size", "How many of each search's best candidates are fitted", empty="15% of them, from 5 to 200"),
]


class TailSettings(AnalysisSettings):
    """How each search's tail is taken and fitted, and where its fit decides."""

    tail: Tail = None
    distribution: Annotated[str, About("Distribution", choices=DISTRIBUTION_TITLES)] = "weibull"
    rank: Annotated[int, Field(ge=1), About("A search succeeds within rank", place=ADVANCED)] = 1
    decision: Annotated[
        FiniteFloat,
        About("Decision point (log H)", "Success is predicted above it", empty="2.91, the paper's δ = 1 − 10⁻⁸"),
    ] = DEFAULT_DECISION
    bound: Annotated[
        FiniteFloat | None, About("Bound of the reversed Weibull", empty="Just beyond the best score", place=ADVANCED)
    ] = None


class PredictSettings(TailSettings, OneAlgorithm):
    """Predict for each probe whether its top match is right."""

    # It has no key, so that no address can name a file of the server.
    predictor: Annotated[
        Any, About("Predictor", "A file from meta --save-predictor, to decide in the fit's place", keys=(), place=None)
    ] = None


class MetaSettings(Resampling, TailSettings, OneAlgorithm):
    """Measure how well failures can be predicted: the EERs of the MRET curves."""

    SHOWN_WITH = {"bootstrap": PREDICTOR_REPLICATES}

    bootstrap: Annotated[
        Bootstrap,
        About("Resamples of the subjects", "For the EERs", keys=("meta_bootstrap", "bootstrap"), place=ADVANCED),
    ] = 0
    cohorts: Annotated[
        bool, About("T-norm against", choices=switch("All other candidates", "Ten random cohorts"), place=ADVANCED)
    ] = False
    alone: Annotated[
        bool,
        About(
            "The learned predictor sees",
            choices=switch("The other algorithms too", "This algorithm alone"),
            place=ADVANCED,
        ),
    ] = False


class GoodnessOfFitSettings(TailSettings, OneAlgorithm):
    """Show how well each distribution fits the tails."""


class TailSweepSettings(Seeded, TailSettings, OneAlgorithm):
    """Give the EER of failure prediction at each tail size."""
