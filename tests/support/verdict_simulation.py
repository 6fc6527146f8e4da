"""Verdicts on simulated studies whose true rates lie exactly at their limits, and on studies of a planned size.

A rate at its limit is the hardest case of one just past it, which must not pass, and of one just within, which must not
fail. The studies are those of `rate_simulation`.
"""

from collections.abc import Callable, Iterator
from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd
from scipy.stats import multivariate_normal, norm

import scorelens
from scorelens import Study

from .rate_simulation import EFFECTS, GROUP_SHIFTS, MEANS, REPLICATES, Design

FMR = 0.01
THRESHOLD = norm.isf(FMR)

# The case, the limit that is at the truth, its own verdict, and the verdict of the whole.
Verdict = tuple[str, str, str, str]


def fnmr_at(threshold: float, algorithm: str = "A", shifts: Any = 0) -> Any:
    return norm.cdf(threshold - MEANS[algorithm] + shifts)


def _of_rows(case: str, check: Any, query: str = "") -> Iterator[Verdict]:
    """Were all other limits surely met, the whole would pass just when this row does."""
    for row in (check.table.query(query) if query else check.table).itertuples():
        yield case, f"{row.measure} {row.group}", row.verdict, check.verdict


def at_limits(design: Design, seed: int) -> Iterator[Verdict]:
    """One algorithm, alike in all groups."""
    study, limits = design.study(seed), {"max_fmr": FMR, "max_fnmr": fnmr_at(THRESHOLD)}
    for by, groups in (((), ""), ("group", ", by group")):
        yield from _of_rows(f"At a threshold{groups}", scorelens.check(study, **limits, threshold=THRESHOLD, by=by))
    for by, groups in (((), ""), ("group", ", by group")):
        yield from _of_rows(f"At an FMR limit{groups}", scorelens.check(study, **limits, by=by), "measure == 'fnmr'")
    at_target = scorelens.check(study, max_fnmr=limits["max_fnmr"], fmr=FMR, bootstrap=REPLICATES, seed=seed)
    yield from _of_rows("At a target FMR", at_target)


def of_the_worst_group(design: Design, seed: int) -> Iterator[Verdict]:
    """The group c is worst in both rates, and alone at the limit."""
    study, worst = design.study(seed, shifts=GROUP_SHIFTS), GROUP_SHIFTS[-1]
    searched = scorelens.check(study, FMR, fnmr_at(THRESHOLD + worst, shifts=worst), by="group")
    yield from _of_rows("At an FMR limit, by group", searched, "measure == 'fnmr' and group == 'c'")
    fnmrs = fnmr_at(THRESHOLD, shifts=GROUP_SHIFTS)
    fmrs = norm.sf(THRESHOLD - np.add.outer(GROUP_SHIFTS, GROUP_SHIFTS) / 2)
    ratios = {"fnmr_ratio": fnmrs[-1] / fnmrs.mean(), "fmr_ratio": fmrs[-1, -1] / fmrs.mean()}
    for measure, ratio in ratios.items():
        check = scorelens.check(study, max_ratio=ratio, by="group", threshold=THRESHOLD)
        rows = check.table[check.table["measure"] == measure]  # the other rate's ratio is not at this limit
        whole = "fail" if (rows["verdict"] == "fail").any() else "no fail"
        yield "Ratio to the overall rate", measure, rows["verdict"].iloc[-1], whole


def against_a_baseline(design: Design, seed: int) -> Iterator[Verdict]:
    """B is worse than A by just the margin, and has the same FMR."""
    study = design.study(seed, ("A", "B"))
    sparse = 4 / design.non_mated  # where the threshold rests on a few scores
    points: tuple[tuple[str, float, dict[str, Any]], ...] = (
        ("Baseline, at a target FMR", FMR, {"fmr": FMR}),
        ("Baseline, at a target FMR", sparse, {"fmr": sparse}),
        ("Baseline, at a threshold, by group", FMR, {"threshold": THRESHOLD, "fmr_margin": 0, "by": "group"}),
    )
    for case, fmr, point in points:
        margin = fnmr_at(norm.isf(fmr), "B") - fnmr_at(norm.isf(fmr), "A")
        check = scorelens.check(study, baseline="A", margin=margin, bootstrap=REPLICATES, seed=seed, **point)
        for _, limit, own, whole in _of_rows(case, check):
            yield case, f"{limit} {fmr}", own, whole


def wrong_verdicts(verdicts: Callable[[Design, int], Iterator[Verdict]], design: Design, studies: int) -> pd.DataFrame:
    """For each case and limit, the percentage of studies in which that limit passes, and in which the whole fails."""
    rows = pd.DataFrame(
        [verdict for seed in range(studies) for verdict in verdicts(design, seed)],
        columns=["case", "limit", "own", "whole"],
    )
    rows = rows.assign(passes=100 * (rows["own"] == "pass"), fails=100 * (rows["whole"] == "fail"))
    return rows.groupby(["case", "limit"], sort=False)[["passes", "fails"]].mean().reset_index()


def _correlation(rate: float, of_scores: float) -> float:
    """Of two errors at this rate, whose normal scores have that correlation."""
    both = multivariate_normal([0, 0], [[1, of_scores], [of_scores, 1]]).cdf([norm.ppf(rate)] * 2)
    return max(float(both - rate**2) / (rate * (1 - rate)), 0)


def _mated_only(subjects: int, pairs: int, effects: str, seed: int) -> Study:
    """Each subject has the same number of mated pairs. One non-mated column is all that else is needed."""
    random, share = np.random.default_rng(seed), EFFECTS[effects][0]
    ease = np.sqrt(share) * random.standard_normal(subjects)
    scores = np.repeat(ease, pairs) + np.sqrt(1 - share) * random.standard_normal(subjects * pairs)
    probes = np.repeat(np.arange(subjects), pairs)
    values = np.full((len(probes), subjects), -9, np.float32)
    values[np.arange(len(probes)), probes] = scores
    return Study.from_matrix(values, probes.tolist(), list(range(subjects)))


def planned_without_scores(measure: str, effects: str, studies: int) -> tuple[int, float]:
    """Give the size that `plan` finds from the true rate and correlation, and the percentage of studies that pass."""
    limits: dict[str, Any]
    if measure == "fnmr":
        rate, pairs, limits = 0.03, 5, {"max_fnmr": 0.05, "threshold": norm.ppf(0.03)}
        correlation = _correlation(rate, EFFECTS[effects][0])
    else:  # with a probe and a gallery sample each, two subjects have two pairs
        rate, pairs, limits = 0.0005, 2, {"max_fmr": 0.001, "threshold": norm.isf(0.0005)}
        correlation = _correlation(rate, EFFECTS[effects][1] / 2)
    size = scorelens.plan(limits[f"max_{measure}"], rate, pairs, correlation, measure=measure).subjects_needed
    assert size

    def study(seed: int) -> Study:
        return (
            _mated_only(size, pairs, effects, seed) if measure == "fnmr" else Design(size, effects, (1, 1)).study(seed)
        )

    return size, 100 * np.mean([bool(scorelens.check(study(seed), **limits)) for seed in range(studies)])


# The algorithms, the operating point, and the limit that is planned for.
PILOTED: dict[str, tuple[tuple[str, ...], dict[str, Any], str]] = {
    "FNMR at a threshold": (("A",), {"threshold": THRESHOLD}, "max_fnmr"),
    "FMR at a threshold": (("A",), {"threshold": THRESHOLD}, "max_fmr"),
    "FNMR at an FMR limit": (("A",), {"max_fmr": FMR}, "max_fnmr"),
    "Baseline": (("B", "A"), {"baseline": "A", "threshold": THRESHOLD, "fmr_margin": 0.05}, "margin"),
}
# How far the limit lies above the rate, so that about 200 subjects are needed. For an FMR it is a factor.
ROOM = {
    "FNMR at a threshold": {"none": 0.04, "moderate": 0.045, "strong": 0.05},
    "FMR at a threshold": {"none": 1.1, "moderate": 1.3, "strong": 1.8},
    "FNMR at an FMR limit": {"none": 0.05, "moderate": 0.07, "strong": 0.1},
    "Baseline": {"none": 0.03, "moderate": 0.05, "strong": 0.06},
}


def planned_from_pilots(case: str, pilot: Design, studies: int, pilots: int = 40) -> tuple[int, float]:
    """The same for the median `subjects_needed` of small studies, each with that room above its own rate."""
    (algorithms, point, limit), room = PILOTED[case], ROOM[case][pilot.effects]

    def limit_for(fmr: float, fnmrs: Any) -> float:
        return fmr * room if limit == "max_fmr" else max(fnmrs[0] - sum(fnmrs[1:]) + room, 0)

    def needed(seed: int) -> float:
        study = pilot.study(seed, algorithms)
        rates = scorelens.verify(study, point.get("max_fmr"), threshold=point.get("threshold")).table
        own: dict[str, Any] = point | {limit: limit_for(rates["fmr"][0], rates["fnmr"].tolist())}
        rows = scorelens.check(study, **own).table
        return float(rows["subjects_needed"].astype(float).fillna(pilot.subjects).max())

    design = replace(pilot, subjects=int(np.median([needed(studies + seed) for seed in range(pilots)])))
    assert design.subjects > pilot.subjects, "Most pilots pass as they are, so there is nothing to plan."
    limits: dict[str, Any] = point | {limit: limit_for(FMR, [fnmr_at(THRESHOLD, name) for name in algorithms])}
    passes = [bool(scorelens.check(design.study(seed, algorithms), **limits)) for seed in range(studies)]
    return design.subjects, 100 * np.mean(passes)
