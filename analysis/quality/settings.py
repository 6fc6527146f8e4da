"""The settings of `quality`."""

from typing import TYPE_CHECKING, Annotated

from ..declaring import About, Choices, Names, as_choices, switch
from ..shared_settings import Confidence, OneAlgorithm, OneTarget, Resampling

if TYPE_CHECKING:
    from ..study.study import Study


def measures(study: "Study") -> Choices:
    from .discards import quality_columns

    return as_choices(quality_columns(study))


class Measures(OneAlgorithm):
    by: Annotated[
        Names, About("Quality measure", offered=measures, empty="Every number", keys=("quality",), several=True)
    ] = ()
    lower_is_better: Annotated[bool, About("Better quality is", choices=switch("Higher", "Lower"))] = False


class QualitySettings(Confidence, Resampling, OneTarget, Measures):
    """Measure whether a quality measure predicts failure: error against discard."""
