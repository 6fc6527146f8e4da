"""The settings of `compare` and `conditions`."""

from typing import Annotated

from ..declaring import About, Names
from ..shared_settings import ADVANCED, Confidence, InPartition, OneTarget, Resampling, algorithms


class ComparedAlgorithms(OneTarget, InPartition):
    """Which algorithms are set side by side, and at which operating point."""

    algorithms: Annotated[
        Names, About("Algorithms", offered=algorithms, empty="All", several=True, place=ADVANCED)
    ] = ()


class CompareSettings(Confidence, Resampling, ComparedAlgorithms):
    """Say which algorithm is better, by paired differences in the error rates, EER and rank-1."""


class ConditionsSettings(CompareSettings):
    """Give each algorithm's verification rate by a category of the pairs."""

    by: Annotated[
        str | None,
        About("Condition", "Such as pose_pair", empty="The one that tells most", keys=("condition",), place=None),
    ] = None
