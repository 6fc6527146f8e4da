"""The settings of `groups`."""

from typing import TYPE_CHECKING, Annotated, Any

from ..declaring import About, Choices, Names, as_choices, as_tuple
from ..shared_settings import Confidence, OneAlgorithm, OneTarget, Resampling

if TYPE_CHECKING:
    from ..study.study import Study

CROSSED = " × "
USUAL_GROUPINGS = 3


def covariates(study: "Study") -> Choices:
    from .grouping import groupable

    return as_choices(groupable(study))


class Grouped(OneAlgorithm):
    by: Annotated[Names, About("Group by", offered=covariates, keys=("groups",))] = ()
    cross: Annotated[str | None, About("Crossed with", offered=covariates, empty="Nothing")] = None


class GroupsSettings(Confidence, Resampling, OneTarget, Grouped):
    """Give the FMR and FNMR of each group at one shared threshold. Two covariates are crossed."""

    @classmethod
    def runs(cls, study: "Study", given: dict[str, Any]) -> list[dict[str, Any]]:
        """Once for each grouping, such as "gender × age_band". By default for the subjects' first few categories."""
        if "by" in given:
            return [given | {"by": name.split(CROSSED)} for name in as_tuple(given["by"])]
        categories = study.covariates.per_subject.select_dtypes("category")
        usual = [name for name in covariates(study) if name in categories][:USUAL_GROUPINGS]
        return [given | {"by": name} for name in usual] or [given]
