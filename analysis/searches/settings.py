"""The settings of `identify`."""

from typing import Annotated, Any

from pydantic import Field, model_validator

from ..declaring import About, Numbers, switch
from ..defaults import RATE_REPLICATES
from ..groups.settings import covariates
from ..shared_settings import ADVANCED, Bootstrap, Confidence, Rates, Resampling, Scope

DEFAULT_FPIR = (0.1, 0.01)


class IdentifySettings(Confidence, Resampling, Scope):
    """Give the cumulative match characteristic, and open-set error rates."""

    SHOWN_WITH = {"bootstrap": RATE_REPLICATES}

    bootstrap: Bootstrap = 0
    fpir: Annotated[Rates, About("Target false positive rate (FPIR)", usual=(0.3, 0.1, 0.03, 0.01, 0.001))] = (
        DEFAULT_FPIR
    )
    without_mates: Annotated[
        bool,
        About(
            "Searches with no mate",
            "For the FPIR, each probe can also be searched without its mate",
            choices=switch("Probes that have none", "All probes, with mates taken out"),
        ),
    ] = False
    by: Annotated[
        str | None,
        About("Group by", "A covariate of the probes", offered=covariates, empty="Nothing", keys=("search_groups",)),
    ] = None
    threshold: Annotated[
        Numbers, About("Threshold of a search", "A fixed one, for the FPIR", keys=("search_threshold",), place=ADVANCED)
    ] = ()
    rank: Annotated[
        int, Field(ge=1), About("The mate must be within rank", "For the FNIR", keys=("within",), place=ADVANCED)
    ] = 1
    ties: Annotated[
        str, About("A tie with the mate counts", choices={"against": "Against it", "for": "For it"}, place=ADVANCED)
    ] = "against"

    @model_validator(mode="before")
    @classmethod
    def _default_only_alone(cls, given: dict[str, Any]) -> dict[str, Any]:
        """The default FPIRs are for when no threshold is given."""
        return {"fpir": (), **given} if "threshold" in given else given
