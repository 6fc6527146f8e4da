"""The settings of `verify`."""

from typing import Annotated

from pydantic import BeforeValidator, Field

from ..declaring import About, split_numbers
from ..defaults import RATE_REPLICATES
from ..shared_settings import ADVANCED, Bootstrap, Confidence, Resampling, Scope, Targets

Cost = Annotated[float, Field(gt=0, allow_inf_nan=False)]


class VerifySettings(Confidence, Resampling, Targets, Scope):
    """Give the error rates at chosen thresholds, and the EER, AUC, d' and minimum DCF."""

    SHOWN_WITH = {"bootstrap": RATE_REPLICATES}

    bootstrap: Bootstrap = 0
    prior: Annotated[
        float, Field(gt=0, lt=1), About("Detection cost: prior", "The share of mated pairs", place=ADVANCED)
    ] = 0.01
    costs: Annotated[
        tuple[Cost, Cost],
        BeforeValidator(split_numbers),
        About("Detection cost: costs", "Of a false non-match, and of a false match", place=ADVANCED),
    ] = (1.0, 1.0)
