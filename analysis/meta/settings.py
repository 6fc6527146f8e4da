"""The settings of failure prediction."""

from collections.abc import Mapping
from contextlib import suppress
from typing import TYPE_CHECKING, Annotated, Any

from pydantic import BeforeValidator, Field, FiniteFloat

from ..declaring import About, AnalysisSettings, Choices, Names, as_choices, switch
from ..defaults import DEFAULT_DECISION, PREDICTOR_REPLICATES
from ..errors import InputError, check_type
from ..shared_settings import ADVANCED, Bootstrap, Confidence, OneAlgorithm, Resampling
from ..wording import as_rate

if TYPE_CHECKING:
    from ..study.study import Study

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
Distribution = Annotated[str, About("Distribution", choices=DISTRIBUTION_TITLES)]
EerBootstrap = Annotated[
    Bootstrap, About("Resamples of the subjects", "For the EERs", keys=("meta_bootstrap", "bootstrap"), place=ADVANCED)
]


class TailPlace(AnalysisSettings):
    """Where each search's tail starts, and where its scores must end."""

    rank: Annotated[int, Field(ge=1), About("A search succeeds within rank", place=ADVANCED)] = 1
    bound: Annotated[
        FiniteFloat | None, About("Bound of the reversed Weibull", empty="Just beyond the best score", place=ADVANCED)
    ] = None

    @property
    def tails(self) -> "TailSettings":
        """Its settings of the tails, with the default of any that it lacks."""
        return TailSettings(**{name: value for name, value in self if name in TailSettings.model_fields})


class TailSettings(TailPlace):
    """How each search's tail is taken and fitted, and where its fit decides."""

    tail: Tail = None
    distribution: Distribution = "weibull"
    decision: Annotated[
        FiniteFloat,
        About("Decision point (log H)", "Success is predicted above it", empty="2.91, the paper's δ = 1 − 10⁻⁸"),
    ] = DEFAULT_DECISION


def _as_predictor(given: Any) -> Any:
    """A predictor, or its content. A file's name is none, so that no address can name a file of the server."""
    from .learned import Predictor

    if isinstance(given, Mapping):
        return Predictor.checked("the predictor", **given)
    check_type("It", given, Predictor, "what meta learned, or the file that it was saved in")
    return given


class TailFitSettings(TailSettings, OneAlgorithm):
    """Give some probes' tails with their fits."""


class PredictSettings(TailSettings, OneAlgorithm):
    """Predict for each probe whether its top match is right."""

    predictor: Annotated[
        Any,
        BeforeValidator(_as_predictor),
        About("Predictor", "One that meta saved, to decide in the fit's place", place=None),
    ] = None
    force: Annotated[
        bool, About("Force", "Use the predictor even on scores unlike those that it learned from", place=None)
    ] = False

    @classmethod
    def runs(cls, study: "Study", given: dict[str, Any]) -> list[dict[str, Any]]:
        """A predictor has its own algorithm and tail. Those that a page or a report shares are for the others."""
        from .suitability import algorithm_for

        if (predictor := cls.of(predictor=given.get("predictor")).predictor) is None:
            return [given]
        is_settled = predictor.applied_to or predictor.algorithm in study.algorithms
        algorithm = algorithm_for(predictor, study, None if is_settled else given.get("algorithm"))
        own = {name: value for name, value in given.items() if name not in TailSettings.model_fields}
        return [own | {"algorithm": algorithm, "tail": predictor.tail, "rank": predictor.rank}]


def _as_share(given: Any) -> float:
    with suppress(ValueError):
        if 0 <= (share := as_rate(given)) < 1:
            return share
    raise InputError(f"This is a fraction below 1, such as 0.01 or 1%, and '{given}' is not.")


def _covariates(study: "Study") -> Choices:
    from .probe_covariates import usable_covariates

    return as_choices(usable_covariates(study))


class MetaSettings(Confidence, Resampling, TailSettings, OneAlgorithm):
    """Measure how well failures can be predicted, and find the cut-off that keeps a promised error rate."""

    SHOWN_WITH = {"bootstrap": PREDICTOR_REPLICATES}

    bootstrap: EerBootstrap = 0
    cohorts: Annotated[
        bool, About("T-norm against", choices=switch("All other candidates", "Ten random cohorts"), place=ADVANCED)
    ] = False
    risk: Annotated[
        float | None,
        BeforeValidator(_as_share),
        Field(gt=0),
        About(
            "Promised error rate",
            "At most this share of the trusted matches may be wrong",
            empty="No promise",
            usual=(0.1, 0.05, 0.02, 0.01, 0.001),
        ),
    ] = None
    non_mated_share: Annotated[
        float | None,
        BeforeValidator(_as_share),
        About(
            "Searches with no mate",
            "The share that will be of people who are not enrolled",
            empty="As in this study",
            usual=(0, 0.01, 0.1, 0.5, 0.9),
        ),
    ] = None
    probe_covariates: Annotated[
        Names,
        About(
            "Also learn from the probe's",
            "Covariates such as its quality. Each new search must then have them",
            offered=_covariates,
            empty="Scores alone",
            several=True,
        ),
    ] = ()
    alone: Annotated[
        bool,
        About(
            "The learned predictor sees",
            choices=switch("The other algorithms too", "This algorithm alone"),
            place=ADVANCED,
        ),
    ] = False


class GoodnessOfFitSettings(TailPlace, OneAlgorithm):
    """Show how well each distribution fits the tails."""

    tail: Tail = None


class TailSweepSettings(Confidence, Resampling, TailPlace, OneAlgorithm):
    """Give the EER of failure prediction at each tail size."""

    distribution: Distribution = "weibull"
    bootstrap: EerBootstrap = PREDICTOR_REPLICATES
