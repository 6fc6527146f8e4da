"""The settings of the covariate model."""

from typing import TYPE_CHECKING, Annotated, Self

from pydantic import model_validator

from ..declaring import About, Choices, Names, switch
from ..defaults import MODEL_REPLICATES
from ..errors import InputError
from ..shared_settings import Bootstrap, Confidence, OneAlgorithm, OneTarget, Resampling

if TYPE_CHECKING:
    from ..study.study import Study

ESTIMATION, MAKE_PARTITIONS = "Estimation", "Make partitions"
FUSION = "fusion"
METHODS = {
    "auto": "Automatic",
    "laplace": "Laplace",
    "quadrature": "Adaptive quadrature",
    "rspl": "Pseudo-likelihood (RSPL)",
    "rmpl": "Marginal pseudo-likelihood (RMPL)",
}
WEIGHTS = {"proportional": "As often as they occur", "equal": "Equally"}


def references(study: "Study") -> Choices:
    """What partitions can be made from: nothing, if the study has its own."""
    if len(study.partitions) > 1:
        return {}
    of_all = {FUSION: "From all algorithms' scores"} if len(study.algorithms) > 1 else {}
    return of_all | {name: f"From {name}" for name in study.algorithms}


class PairsSettings(OneTarget, OneAlgorithm):
    """Which mated pairs are taken, and what counts as verified."""

    partition_by: Annotated[
        str | None,
        About(
            "Good, Bad and Ugly",
            "Partitions made from an algorithm's scores, or from their fusion",
            offered=references,
            empty="None",
            place=MAKE_PARTITIONS,
        ),
    ] = None


class ModelSettings(Confidence, Resampling, PairsSettings):
    """Fit the covariate model, and give adjusted verification rates."""

    formula: Annotated[
        str | None, About("Formula", "Such as 'verified ~ gender + (1|subject)'", empty="A proposed one", place=None)
    ] = None
    select: Annotated[
        bool, About("The terms are", choices=switch("Given", "Chosen by blocked forward selection"), place=None)
    ] = False
    selected: Annotated[
        Names, About("Selected terms", "Those of the formula that were chosen on these same data", place=None)
    ] = ()
    method: Annotated[str, About("Method", choices=METHODS, place=ESTIMATION)] = "auto"
    bootstrap: Annotated[
        Bootstrap,
        About(
            "Resamples of the subjects",
            "0 gives model-based intervals",
            keys=("model_bootstrap", "bootstrap"),
            place=ESTIMATION,
        ),
    ] = MODEL_REPLICATES
    weights: Annotated[str, About("Means weigh the other factors' levels", choices=WEIGHTS, place=ESTIMATION)] = (
        "proportional"
    )
    means: Annotated[Names, About("Means of", "A factor", empty="Every factor", place=None)] = ()
    by: Annotated[
        str | None, About("Means split by", "A factor, such as partition", keys=("means_by",), place=None)
    ] = None

    @model_validator(mode="after")
    def _one_source_of_terms(self) -> Self:
        if self.select and self.formula is not None:
            raise InputError("--select chooses the formula, so it cannot be given with --formula.")
        return self
