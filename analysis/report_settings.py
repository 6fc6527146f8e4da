"""What a report runs. It stands in a study.toml as [report], so that the run can be repeated."""

from typing import Literal, get_args

from .defaults import DEFAULT_DECISION, DEFAULT_FMR, MODEL_REPLICATES, RATE_REPLICATES
from .settings import Settings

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
    groups: tuple[str, ...] = ()  # by default the subjects' first few categories
    quality: tuple[str, ...] = ()
    lower_is_better: bool = False
    formula: str | None = None
    method: str = "auto"
    partition_by: str | None = None
    replicates: int = MODEL_REPLICATES
    tail: int | None = None
    distribution: str = "weibull"
    rank: int = 1
    decision: float = DEFAULT_DECISION
    seed: int = 0
