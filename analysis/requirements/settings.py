"""The settings of `check` and `plan`."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import TYPE_CHECKING, Annotated, Any

from pydantic import BeforeValidator, Field, model_validator

from ..declaring import About, AnalysisSettings, Names, Numbers
from ..defaults import DEFAULT_CONFIDENCE, DEFAULT_FMR, RATE_REPLICATES
from ..errors import InputError
from ..groups.settings import CROSSED, covariates
from ..shared_settings import (
    ADVANCED,
    Bootstrap,
    Confidence,
    Failures,
    Level,
    OneAlgorithm,
    Resampling,
    algorithms,
    as_fraction,
    partitions,
)

if TYPE_CHECKING:
    from ..study.study import Study

BASELINE = "Against a baseline"
# Any of these asks for a verdict.
LIMITS = ("preset", "max_fmr", "max_fnmr", "max_ratio", "baseline", "margin", "fmr_margin")
USUAL_CORRELATION = 0.2
FEWEST_RESAMPLES = 200  # fewer could understate a variance, and so give a wrong pass


@dataclass(frozen=True)
class Preset:
    title: str
    values: Mapping[str, Any]
    needs_groups: bool = False


PRESETS = {
    "nist-800-63b": Preset("NIST SP 800-63B-4", {"max_fmr": 1e-4, "max_fnmr": 0.05, "in_groups": "fmr"}, True),
    "nist-800-63a": Preset(
        "NIST SP 800-63A-4", {"max_fmr": 1e-4, "max_fnmr": 0.01, "max_ratio": 1.25, "in_groups": "neither"}, True
    ),
    "fido": Preset("FIDO, BioLevel 2+", {"max_fmr": 1e-4, "max_fnmr": 0.05, "confidence": 0.8}),
}


def _as_limit(given: Any) -> float:
    if not (rate := as_fraction(given)):
        raise InputError("No test can show that a rate is 0. Give a limit above it.")
    return rate


Fraction = Annotated[float, BeforeValidator(lambda given: as_fraction(given))]
Limit = Annotated[float, BeforeValidator(_as_limit)]


class OneSided(Confidence):
    confidence: Annotated[Level, About("Confidence level", "Of one-sided bounds", usual=(0.8, 0.9, 0.95, 0.99))] = (
        DEFAULT_CONFIDENCE
    )


class Requirement(OneAlgorithm):
    """The limits, and where they are judged."""

    preset: Annotated[
        str | None,
        About(
            "Preset",
            "Fills in the limits that are not given. It is no certification",
            choices={name: preset.title for name, preset in PRESETS.items()},
            empty="None",
        ),
    ] = None
    max_fmr: Annotated[Limit | None, About("Highest FMR", usual=(0.01, 0.001, 0.0001, 0.00001, 0.000001))] = None
    max_fnmr: Annotated[Limit | None, About("Highest FNMR", usual=(0.2, 0.1, 0.05, 0.03, 0.01))] = None
    by: Annotated[
        Names,
        About(
            "In every group of", f"Each covariate in turn. 'a{CROSSED}b' crosses two", offered=covariates, several=True
        ),
    ] = ()
    in_groups: Annotated[
        str,
        About(
            "Each group must meet the limit on",
            choices={"both": "The FMR and the FNMR", "fmr": "The FMR", "fnmr": "The FNMR", "neither": "Neither"},
        ),
    ] = "both"
    max_ratio: Annotated[
        Annotated[float, Field(gt=1, allow_inf_nan=False)] | None,
        About("Highest ratio", "Of each group's FMR and FNMR to the overall rate, such as 1.25"),
    ] = None
    threshold: Annotated[Numbers, About("Threshold", "A fixed one, in the scores' own units", place=None)] = ()
    baseline: Annotated[
        str | None, About("Baseline", "Another algorithm", offered=algorithms, empty="None", place=BASELINE)
    ] = None
    margin: Annotated[
        Fraction | None,
        About("Margin", "By how much the FNMR may exceed the baseline's: 1% is one point", place=BASELINE),
    ] = None
    fmr_margin: Annotated[
        Fraction | None,
        About(
            "Margin of the FMR",
            "The same at a fixed threshold. Unless it is given, it is at most the FNMR's",
            empty="A quarter of its FMR",
            place=BASELINE,
        ),
    ] = None
    set_on: Annotated[
        str | None, About("Set the threshold on", offered=partitions, empty="The partitions shown", place=ADVANCED)
    ] = None
    fmr: Annotated[
        Limit | None,
        About(
            "Target false match rate",
            f"Sets the threshold by the observed FMR. With no limit on the FMR either, it is {DEFAULT_FMR:.1%}",
            keys=("check_fmr",),
            place=ADVANCED,
        ),
    ] = None
    failures: Failures = "reject"


class CheckSettings(Resampling, OneSided, Requirement):
    """Say whether an algorithm meets limits on its FMR and FNMR. Exits with 0 (pass), 1 (fail) or 3 (undecided)."""

    bootstrap: Annotated[
        Bootstrap,
        About("Resamples of the subjects", f"At a target FMR. At least {FEWEST_RESAMPLES} are drawn", place=ADVANCED),
    ] = RATE_REPLICATES

    @model_validator(mode="before")
    @classmethod
    def _from_preset(cls, given: dict[str, Any]) -> dict[str, Any]:
        preset = PRESETS.get(str(given.get("preset")))
        return {**preset.values, **given} if preset else given

    @classmethod
    def picked(cls, shared: Mapping[str, Any]) -> dict[str, Any]:
        """The other analyses' target FMR serves here too, where no limit on the FMR sets the threshold."""
        own = super().picked(shared)
        if "fmr" in shared and not own.keys() & {"preset", "max_fmr", "threshold"}:
            own.setdefault("fmr", shared["fmr"])
        return own

    @classmethod
    def runs(cls, study: "Study", given: dict[str, Any]) -> list[dict[str, Any]]:
        """By default of the first algorithm that is not the baseline."""
        others = [name for name in study.algorithms if name != given.get("baseline")]
        return [{"algorithm": others[0]} | given if others else given]

    @property
    def has_limits(self) -> bool:
        return any(getattr(self, name) is not None for name in LIMITS)

    @property
    def highest_rates(self) -> dict[str, float]:
        return {measure: limit for measure, limit in (("fmr", self.max_fmr), ("fnmr", self.max_fnmr)) if limit}

    @property
    def compared_rates(self) -> list[str]:
        """Those that are judged against the baseline's. At a target FMR, the two FMRs are equal by design."""
        if not self.baseline:
            return []
        return ["fnmr", "fmr"] if self.threshold or self.set_on else ["fnmr"]

    @property
    def judged_rates(self) -> list[str]:
        """The rate of each limit but those on ratios."""
        return [*self.highest_rates, *self.compared_rates]

    @property
    def target_fmr(self) -> float:
        return self.fmr or self.max_fmr or DEFAULT_FMR

    @property
    def is_searched(self) -> bool:
        """Whether the threshold is the most lenient one at which the FMR passes."""
        return bool(self.max_fmr and not self.fmr and not self.threshold)

    def holds_in_groups(self, measure: str) -> bool:
        return self.in_groups in ("both", measure)


class Planned(AnalysisSettings):
    """What is expected of a study that is yet to be made."""

    measure: Annotated[str, About("Error rate", choices={"fnmr": "FNMR", "fmr": "FMR"}, keys=("plan_measure",))] = (
        "fnmr"
    )
    limit: Annotated[Limit | None, About("Limit", "Such as 5%", keys=("plan_limit",))] = None
    expected: Annotated[Fraction | None, About("Expected rate", "Such as 3%", keys=("plan_expected",))] = None
    pairs_per_subject: Annotated[
        float,
        Field(ge=1, lt=1e6),
        About("Pairs per subject", "Mated pairs or, for an FMR, pairs with each other subject", keys=("plan_pairs",)),
    ] = 1
    correlation: Annotated[
        Fraction | None,
        About(
            "Correlation",
            f"Of the errors of two pairs that share a subject. Unless it is given: {USUAL_CORRELATION} or, for an FMR, "
            "the expected rate",
            keys=("plan_correlation",),
        ),
    ] = None


class PlanSettings(OneSided, Planned):
    """Say how many subjects a study needs to show that an error rate is within a limit. It takes no scores."""
