"""The threshold that was given or that a target FMR sets, and how uncertain the latter is."""

from collections.abc import Sequence

from ..arrays import Floats
from ..resampling import resample
from ..shared_settings import OneTarget
from ..verification.decisions import allowed_errors
from ..verification.threshold_resamples import ThresholdResampler
from ..verification.thresholds import Thresholds
from ..wording import counted
from .scopes import Scope
from .settings import FEWEST_RESAMPLES, CheckSettings

FEWEST_FALSE_MATCHES = 3


def targets_of(settings: CheckSettings) -> OneTarget:
    point = {"threshold": settings.threshold} if settings.threshold else {"fmr": settings.target_fmr}
    return OneTarget.of(**point, set_on=settings.set_on, failures=settings.failures)


def fnmr_replicates(thresholds: Thresholds, scopes: Sequence[Scope], settings: CheckSettings) -> list[Floats]:
    """Give each scope's FNMR in resamples that meet the target FMR anew. A fixed threshold needs none."""
    if thresholds.held != ["fmr"]:
        return []
    moving = ThresholdResampler(thresholds)

    def statistics(draws: Floats) -> list[Floats]:
        cuts = moving.values(draws)
        return [scope.pairs.mated.rejected_in_resamples(cuts, draws)[0] for scope in scopes]

    enough = settings.changed(bootstrap=max(settings.bootstrap, FEWEST_RESAMPLES))
    return resample(enough, thresholds.subjects, statistics)


def unsupported(thresholds: Thresholds) -> str:
    """Say so if the resamples cannot show where a target FMR lies, since they see too few scores beyond it."""
    pairs = thresholds.counts.total.non_mated
    if thresholds.held == ["fmr"] and allowed_errors(target := thresholds.targets.fmr[0], pairs) < FEWEST_FALSE_MATCHES:
        return f"{counted(pairs, 'non-mated pair')} are too few to find the threshold of an FMR of {target:g}"
    return ""
