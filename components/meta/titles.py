"""What the predictors and the searches' outcomes are called."""

from collections.abc import Collection
from dataclasses import dataclass

from ...analysis.meta.baselines import BASELINES
from ...analysis.meta.deployment import LEARNED, LEARNED_ALONE, NEWCOMERS
from ...analysis.meta.settings import DISTRIBUTION_TITLES

PREDICTORS = {
    **DISTRIBUTION_TITLES,
    **{name: baseline.title for name, baseline in BASELINES.items()},
    LEARNED: "Learned",
    LEARNED_ALONE: "Learned alone",
    NEWCOMERS: "Learned, for a match enrolled later",
}


def predictor_titles(names: Collection[str]) -> dict[str, str]:
    """The titles for a table or a figure of these predictors. One that sees more than the others says so."""
    return PREDICTORS | {LEARNED: "Learned, with other algorithms"} if LEARNED_ALONE in names else PREDICTORS


@dataclass(frozen=True)
class Outcomes:
    """The words for a search's success. Above rank 1 it is no longer the top match that is right or wrong."""

    subject: str  # of which it is said
    right: str
    wrong: str
    successes: str
    failures: str

    @classmethod
    def at(cls, rank: int) -> "Outcomes":
        if rank == 1:
            return cls("top match", "right", "wrong", "right top matches", "wrong top matches")
        return cls("mate", f"within rank {rank}", f"not within rank {rank}", "successful searches", "failed searches")

    @property
    def success(self) -> str:
        return f"the {self.subject} is {self.right}"
