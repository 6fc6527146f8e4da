"""What a report runs. It stands in a study.toml as [report], so that the run can be repeated."""

from typing import Literal, get_args

from .defaults import DEFAULT_DECISION, DEFAULT_DISTRIBUTION, DEFAULT_FMR, MODEL_REPLICATES, RATE_REPLICATES
from .meta.settings import TailSettings
from .settings import Settings
from .verification.targets import Targets

Section = Literal["data", "accuracy", "compare", "groups", "quality", "covariates", "failures"]
SECTIONS: tuple[Section, ...] = get_args(Section)


class ReportSettings(Settings):
    sections: tuple[Section, ...] = SECTIONS
    algorithm: str | None = None  # of the sections that take one; by default the first
    partition: str | None = None
    fmr: float = DEFAULT_FMR
    failures: str = "reject"
    set_on: str | None = None
    resamples: int = RATE_REPLICATES
    condition: str | None = None  # to compare the algorithms by; by default the one that tells most
    groups: tuple[str, ...] = ()  # by default the subjects' first few categories
    quality: tuple[str, ...] = ()
    lower_is_better: bool = False
    formula: str | None = None
    method: str = "auto"
    partition_by: str | None = None
    replicates: int = MODEL_REPLICATES
    tail: int | None = None
    distribution: str = DEFAULT_DISTRIBUTION
    rank: int = 1
    decision: float = DEFAULT_DECISION
    bound: float | None = None
    cohorts: bool = False
    alone: bool = False
    seed: int = 0

    @property
    def targets(self) -> Targets:
        return Targets((self.fmr,), set_on=self.set_on, failures=self.failures)

    @property
    def tails(self) -> TailSettings:
        return TailSettings(self.tail, self.distribution, self.rank, self.decision, self.bound)
