"""The settings that several analyses share: the scope, the operating point and the resampling."""

from contextlib import suppress
from typing import TYPE_CHECKING, Annotated, Any, ClassVar, Self

from pydantic import AfterValidator, BeforeValidator, model_validator

from .declaring import About, AnalysisSettings, Choices, Numbers, as_choices, split_numbers
from .defaults import DEFAULT_CONFIDENCE, DEFAULT_FMR, RATE_REPLICATES
from .errors import InputError
from .wording import as_rate

if TYPE_CHECKING:
    from .study.study import Study

ADVANCED = "Advanced"
MIN_REPLICATES, MAX_REPLICATES = 2, 100_000
TARGET_KINDS = ("fmr", "fnmr", "threshold")


def algorithms(study: "Study") -> Choices:
    return as_choices(study.algorithms if len(study.algorithms) > 1 else ())


def partitions(study: "Study") -> Choices:
    return as_choices(study.partitions if len(study.partitions) > 1 else ())


def _as_rates(given: Any) -> tuple[float, ...]:
    rates = []
    for text in split_numbers(given):
        try:
            rates.append(as_rate(text))
        except ValueError:
            raise InputError(f"'{text}' is no rate such as 0.01 or 1%.") from None
        if not 0 <= rates[-1] < 1:
            raise InputError(f"A target rate is a fraction from 0 to below 1, such as 0.001 for 0.1%. {text} is not.")
    return tuple(rates)


def as_fraction(given: Any, lowest: float = 0, example: float = 0.05) -> float:
    with suppress(ValueError):
        if lowest <= (fraction := as_rate(given)) < 1:
            return fraction
    raise InputError(
        f"This is a fraction from {lowest} to below 1, such as {example} or {example:.0%}, and '{given}' is not."
    )


def _checked_count(count: int) -> int:
    if count and not MIN_REPLICATES <= count <= MAX_REPLICATES:
        raise InputError(
            f"The bootstrap takes {MIN_REPLICATES} to {MAX_REPLICATES:,} resamples (or 0 for none), not {count:,}."
        )
    return count


def check_seed(seed: int) -> int:
    if seed < 0:
        raise InputError(f"The seed must not be negative, as {seed} is.")
    return seed


Rates = Annotated[tuple[float, ...], BeforeValidator(_as_rates)]
Level = Annotated[float, BeforeValidator(lambda given: as_fraction(given, 0.5, DEFAULT_CONFIDENCE))]
Failures = Annotated[
    str,
    About("A failed comparison", choices={"reject": "Counts as a rejection", "drop": "Is left out"}, place=ADVANCED),
]
Bootstrap = Annotated[
    int,
    AfterValidator(_checked_count),
    About("Resamples of the subjects", "For the intervals. 0 gives none", place=ADVANCED),
]


class InPartition(AnalysisSettings):
    partition: Annotated[str | None, About("Partition", offered=partitions, empty="All partitions")] = None


class Scope(InPartition):
    """Which scores an analysis is of: those of every algorithm, unless one is named."""

    IS_OF_ONE: ClassVar[bool] = False  # whether pages and reports show one algorithm at a time

    algorithm: Annotated[str | None, About("Algorithm", offered=algorithms, empty="All algorithms")] = None


class OneAlgorithm(Scope):
    """The scope of an analysis that pages and reports show for one algorithm: the first, unless another is named."""

    IS_OF_ONE = True

    algorithm: Annotated[str | None, About("Algorithm", offered=algorithms)] = None


class Seeded(AnalysisSettings):
    seed: Annotated[int, AfterValidator(check_seed), About("Seed", "One seed gives one answer", place=ADVANCED)] = 0


class Confidence(AnalysisSettings):
    """The level of an analysis's intervals."""

    confidence: Annotated[
        Level,
        About("Confidence level", "Of the intervals", usual=(0.8, 0.9, 0.95, 0.99), place=ADVANCED),
    ] = DEFAULT_CONFIDENCE


class Resampling(Seeded):
    """How often the subjects are drawn with replacement."""

    bootstrap: Bootstrap = RATE_REPLICATES


class Targets(AnalysisSettings):
    """The operating points: where the thresholds lie, and what else decides the error rates."""

    fmr: Annotated[
        Rates,
        About(
            "Target false match rate",
            "The share of non-mated pairs that may be accepted, such as 0.05%",
            usual=(0.1, 0.01, 0.001, 0.0001, 0.00001, 0.000001),
        ),
    ] = (DEFAULT_FMR,)
    fnmr: Annotated[
        Rates,
        About(
            "Target false non-match rate",
            "The share of mated pairs that may be rejected",
            usual=(0.2, 0.1, 0.05, 0.01, 0.001),
        ),
    ] = ()
    threshold: Annotated[Numbers, About("Threshold", "A fixed one, in the scores' own units")] = ()
    set_on: Annotated[
        str | None, About("Meet the target on", offered=partitions, empty="The partitions shown", place=ADVANCED)
    ] = None
    failures: Failures = "reject"

    @model_validator(mode="before")
    @classmethod
    def _default_only_alone(cls, given: dict[str, Any]) -> dict[str, Any]:
        """The default FMR is for when no target is given."""
        return {"fmr": (), **given} if given.keys() & set(TARGET_KINDS) else given

    @model_validator(mode="after")
    def _some(self) -> Self:
        if not self.requested:
            raise InputError("Give at least one target FMR, target FNMR or threshold.")
        return self

    @property
    def requested(self) -> list[tuple[str, float]]:
        """Each with its kind, in the order of the results."""
        return [(kind, value) for kind in TARGET_KINDS for value in getattr(self, kind)]


class OneTarget(Targets):
    """One operating point."""

    @model_validator(mode="after")
    def _only_one(self) -> Self:
        if len(self.requested) > 1:
            error = InputError("This analysis takes one target FMR, target FNMR or threshold.")
            error.setting = self.requested[-1][0]
            raise error
        return self
