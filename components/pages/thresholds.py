"""The thresholds that an address asks for, and the controls that set them."""

from typing import Any

from ...analysis.defaults import DEFAULT_FMR, RATE_REPLICATES
from ...analysis.errors import InputError
from ...analysis.resampling import MAX_REPLICATES, Resampling
from ...analysis.verification.targets import FAILURES, Targets
from .. import controls
from ..view import EVERY, View

RULES = {"fmr": "A target false match rate", "fnmr": "A target false non-match rate", "threshold": "A fixed value"}
FNMR_CHOICES = (0.2, 0.1, 0.05, 0.01, 0.001)
DEFAULT_FNMR = 0.01


def rule(view: View) -> str:
    return view.settings["rule"] if view.settings.get("rule") in RULES else "fmr"


def targets(view: View, kind: str | None = None) -> Targets:
    kind = kind or rule(view)
    if kind == "threshold" and "threshold" not in view.settings:
        raise InputError("Enter the threshold in the panel, in the scores' own units.")
    value = (view.number(kind, {"fmr": DEFAULT_FMR, "fnmr": DEFAULT_FNMR}.get(kind, 0.0)),)
    fmr, fnmr, thresholds = (value if kind == name else () for name in RULES)
    return Targets(fmr, fnmr, thresholds, view.settings.get("set_on"), view.settings.get("failures", FAILURES[0]))


def resampling(view: View) -> Resampling:
    return Resampling(view.number("resamples", RATE_REPLICATES) * view.study.knows_subjects, view.number("seed", 0))


def threshold_controls(view: View) -> list[Any]:
    value = {
        "fmr": lambda: controls.target_fmr(view),
        "fnmr": lambda: controls.target_rate(view, "fnmr", "Target false non-match rate", FNMR_CHOICES, DEFAULT_FNMR),
        "threshold": lambda: controls.number(view, "threshold", "Threshold"),
    }
    return [controls.choice(view, "rule", "The threshold is set by", RULES, redraws_panel=True), value[rule(view)]()]


def advanced_controls(view: View) -> list[Any]:
    partitions = {EVERY: "The partitions shown"} | {name: name for name in view.study.partitions}
    return [
        controls.choice(view, "set_on", "Meet the target on", partitions) if len(partitions) > 2 else None,
        controls.choice(
            view,
            "failures",
            "A failed comparison",
            dict(zip(FAILURES, ("Counts as a rejection", "Is left out"), strict=True)),
        ),
        controls.whole_number(view, "resamples", "Resamples of the subjects", RATE_REPLICATES, max=MAX_REPLICATES),
    ]


def intervals_explained(view: View) -> str:
    if not view.study.knows_subjects:
        return "There are no intervals, since they need to know whose each sample is."
    count = resampling(view).replicates
    return f"Intervals are 95%, and treat a subject and not a pair as the unit ({count:,} resamples)." if count else ""
