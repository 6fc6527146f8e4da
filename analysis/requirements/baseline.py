"""The limits of a candidate against a baseline: by how much its rates may exceed the baseline's on the same pairs."""

from collections.abc import Iterator, Sequence
from dataclasses import replace

import numpy as np

from ..comparison.compare import count_pairs, shared_pairs
from ..errors import InputError, blaming
from ..intervals import PRACTICAL_FACTOR, PairedDifference
from ..study.pair_selection import without_failures
from ..study.scores import Scores
from ..study.study import Study
from ..verification.notes import failure_notes
from ..verification.thresholds import Thresholds, judged
from ..wording import counted
from .limits import Limit
from .operating_point import fnmr_replicates, targets_of, unsupported
from .quantities import Excess, growth_of
from .scopes import Scope, Scopes, groupings_of
from .settings import CheckSettings


def against_baseline(
    study: Study, names: tuple[str, str], settings: CheckSettings, notes: list[str]
) -> tuple[list[Limit], Scopes, float]:
    """Give the limits, the candidate's pairs and the baseline's threshold. `names` has the candidate first."""
    targets = targets_of(settings)
    wholes = [_used(study, name, settings) for name in names]
    if settings.threshold and wholes[0][0].distance != wholes[1][0].distance:
        with blaming("threshold"):
            raise InputError("One algorithm gives distances and the other similarities, so no threshold serves both.")
    shared = shared_pairs(study, wholes)
    extra, lacking = (
        count_pairs(judged(whole, targets)) - count_pairs(judged(part, targets))
        for whole, part in zip(wholes, shared, strict=True)
    )
    if extra:
        notes.append(f"The comparison with {names[1]} leaves out {counted(extra, 'pair')} that only {names[0]} has.")
    both = replace(study, scores=(*shared[0], *shared[1]))
    groupings = [
        groupings_of(both, judged(both.first(name, settings.partition)[1], targets), settings) for name in names
    ]
    if settings.failures == "drop":  # a pair that either algorithm failed on is left out for both
        notes += [note for part in shared for note in failure_notes(judged(part, targets))]
        shared = shared_pairs(study, [list(map(without_failures, part)) for part in shared])
        both = replace(study, scores=(*shared[0], *shared[1]))
    sides = [Thresholds.of(both, both.first(name, settings.partition)[1], targets) for name in names]
    notes += [note for side in sides for note in side.notes]
    scopes = [Scopes.of(own, side, side.values[0]) for own, side in zip(groupings, sides, strict=True)]
    # The pairs that it lacks may be the very ones on which it does worse.
    obstacle = f"{names[0]} lacks {counted(lacking, 'pair')} that {names[1]} has" if lacking else unsupported(sides[0])
    limits = list(_differences(sides, scopes, settings, obstacle))
    return limits, scopes[0], float(sides[1].in_own_units[0])


def _used(study: Study, name: str, settings: CheckSettings) -> list[Scores]:
    study.select(name, settings.partition)
    wanted = (settings.partition, settings.set_on) if settings.partition else study.partitions
    return [scores for scores in study.select(name)[name] if scores.partition in wanted]


def _differences(
    sides: Sequence[Thresholds], scopes: Sequence[Scopes], settings: CheckSettings, obstacle: str
) -> Iterator[Limit]:
    assert settings.margin is not None
    cuts, threshold = (float(sides[0].values[0]), float(sides[1].values[0])), float(sides[0].in_own_units[0])
    limited = [own.limited("fnmr", settings) for own in scopes]
    replicates = [fnmr_replicates(side, own, settings) for side, own in zip(sides, limited, strict=True)]
    for place, (candidate, baseline) in enumerate(zip(*limited, strict=True)):
        difference = candidate.pairs.mated.rejected_less(baseline.pairs.mated, cuts, sides[0].subjects)
        if replicates[0]:
            difference = difference.resampled(replicates[0][place] - replicates[1][place])
        excess = Excess(difference, growth_of(candidate.pairs, "fnmr", cuts[0]))
        own_obstacle = obstacle or _unpaired(candidate, baseline)
        yield Limit("fnmr_difference", candidate, excess, settings.margin, threshold, own_obstacle)
    if "fmr" not in settings.compared_rates:
        return
    for candidate, baseline in zip(*(own.limited("fmr", settings) for own in scopes), strict=True):
        growth = growth_of(candidate.pairs, "fmr", cuts[0], scopes[0].is_crossed)
        margin = settings.fmr_margin
        if margin is None:  # one that suits an FNMR would let a small FMR grow many times over
            margin = min(settings.margin, (PRACTICAL_FACTOR - 1) * baseline.pairs.estimate("fmr", cuts[1]).rate)
        excess = Excess(_in_fmr(candidate, baseline, cuts), growth)
        yield Limit("fmr_difference", candidate, excess, margin, threshold, obstacle)


def _unpaired(candidate: Scope, baseline: Scope) -> str:
    """A list's own column may put one pair in different groups for the two."""
    own, other = (np.bincount(scope.pairs.mated.subjects) for scope in (candidate, baseline))
    is_paired = np.array_equal(own * other.sum(), other * own.sum())
    return "" if is_paired else "the two algorithms have different pairs in this group"


def _in_fmr(candidate: Scope, baseline: Scope, cuts: tuple[float, float]) -> PairedDifference:
    if not (candidate.pairs.subjects("fmr") and baseline.pairs.subjects("fmr")):
        return PairedDifference.of_subjects([], [], [])
    return candidate.pairs.false_matches.less(baseline.pairs.false_matches, cuts)
