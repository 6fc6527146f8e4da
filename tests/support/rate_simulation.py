"""Simulated studies with known error rates, and the intervals that the analyses give for them.

A subject has 1 to 7 probes and 1 to 3 gallery samples. Scores are normal with variance 1, of which a share belongs to
the subjects, so the true rates are known exactly.
"""

from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from itertools import combinations
from typing import Any

import numpy as np
import pandas as pd
from scipy.stats import norm

import scorelens
from scorelens import Study

# The subjects' share of the variance of mated scores, and of non-mated ones.
EFFECTS = {"none": (0.0, 0.0), "moderate": (0.3, 0.1), "strong": (0.6, 0.4)}
MEANS = {"A": 3.5, "B": 3.3, "good": 5.5, "apart": 9.0}  # of the mated scores
EXPECTED_ERRORS = (0.1, 1, 3, 10, 30, 100, 300, 1_000)
REPLICATES = 200
# How much worse the scores of each group are, where the groups differ.
GROUP_SHIFTS = np.array([0, 0.15, 0.4])

# What is estimated, under which case, the errors that are expected, the truth, and the interval.
Outcome = tuple[str, str, float, float, float, float]


@dataclass(frozen=True)
class Design:
    subjects: int
    effects: str
    most_samples: tuple[int, int] = (7, 3)  # probes and gallery samples of a subject

    @property
    def mated(self) -> float:
        """The number of mated pairs that is expected."""
        return self.subjects * (self.most_samples[0] + 1) * (self.most_samples[1] + 1) / 4

    @property
    def non_mated(self) -> float:
        return self.mated * (self.subjects - 1)

    def study(self, seed: int, algorithms: tuple[str, ...] = ("A",), shifts: Any = (0, 0, 0)) -> Study:
        """The algorithms share half of each effect's variance. The subjects are dealt into three groups."""
        random, (mated_share, other_share) = np.random.default_rng(seed), EFFECTS[self.effects]
        subjects = np.arange(self.subjects)
        probes, gallery = (
            np.repeat(subjects, random.integers(most, size=self.subjects) + 1) for most in self.most_samples
        )
        table, shift = (
            pd.DataFrame({"subject": subjects, "group": np.array(list("abc"))[subjects % 3]}),
            np.resize(shifts, self.subjects),
        )

        def draws(*shape: int) -> Any:
            own = random.standard_normal((len(algorithms), *shape), np.float32)
            return (own + random.standard_normal(shape, np.float32)) * 0.5**0.5 if len(algorithms) > 1 else own

        studies, (rows, columns) = [], np.nonzero(probes[:, None] == gallery)
        for name, ease, lure, noise in zip(
            algorithms, draws(self.subjects), draws(self.subjects), draws(len(probes), len(gallery)), strict=True
        ):
            pull, level = np.sqrt(other_share / 2) * lure + shift / 2, MEANS[name] + np.sqrt(mated_share) * ease - shift
            values = pull[probes, None] + pull[gallery] + np.sqrt(1 - other_share) * noise
            values[rows, columns] = level[probes[rows]] + np.sqrt(1 - mated_share) * noise[rows, columns]
            studies.append(
                Study.from_matrix(values, probes.tolist(), gallery.tolist(), covariates=table, algorithm=name)
            )
        return replace(studies[0], scores=tuple(study.scores[0] for study in studies))


def ends(row: Any, name: str) -> tuple[float, float]:
    return row[f"{name}_lower"], row[f"{name}_upper"]


def at_thresholds(design: Design, seed: int, **options: Any) -> Iterator[Outcome]:
    """The FNMR and the FMR at fixed thresholds, from hardly any error to a thousand."""
    cases = [
        (kind, errors, errors / pairs)
        for kind, pairs in (("fnmr", design.mated), ("fmr", design.non_mated))
        for errors in EXPECTED_ERRORS
        if errors < pairs / 2
    ]
    thresholds = [MEANS["apart"] + norm.ppf(rate) if kind == "fnmr" else norm.isf(rate) for kind, _, rate in cases]
    # No resample bears on these intervals.
    rows = scorelens.verify(design.study(seed, ("apart",)), threshold=thresholds, **{"bootstrap": 2, **options}).table
    for (kind, errors, rate), (_, row) in zip(cases, rows.iterrows(), strict=True):
        yield f"{kind.upper()} at a threshold", "", errors, rate, *ends(row, kind)


def at_targets(design: Design, seed: int, **options: Any) -> Iterator[Outcome]:
    """Each rate at targets of the other that allow at least ten errors, and the EER."""
    fmrs = [rate for rate in (0.05, 0.01, 0.001, 0.0001) if rate * design.non_mated >= 10]
    fnmrs = [rate for rate in (0.1, 0.02) if rate * design.mated >= 10]
    rates = scorelens.verify(design.study(seed, ("A", "good")), fmrs, REPLICATES, seed, fnmr=fnmrs, **options)
    for _, row in rates.table.iterrows():
        mean = MEANS[row["algorithm"]]
        if row["fmr_target"] in fmrs:
            truth = norm.cdf(norm.isf(row["fmr_target"]) - mean)
            yield "FNMR at a target FMR", "", truth * design.mated, truth, *ends(row, "fnmr")
        else:
            truth = norm.sf(mean + norm.ppf(row["fnmr_target"]))
            yield "FMR at a target FNMR", "", truth * design.non_mated, truth, *ends(row, "fmr")
        if row["fmr_target"] == fmrs[0]:
            yield "EER", "", norm.cdf(-mean / 2) * design.mated, norm.cdf(-mean / 2), *ends(row, "eer")


def of_differences(design: Design, seed: int, **options: Any) -> Iterator[Outcome]:
    study, threshold = design.study(seed, ("A", "B")), norm.isf(0.01)
    first, second = (
        {"fnmr": norm.cdf(threshold - MEANS[name]), "fmr": 0.01, "eer": norm.cdf(-MEANS[name] / 2)} for name in "AB"
    )
    points: dict[str, Any] = {"at a target FMR": {"fmr": 0.01}, "at a threshold": {"threshold": threshold}}
    for case, point in points.items():
        for _, row in scorelens.compare(study, bootstrap=REPLICATES, seed=seed, **(options | point)).table.iterrows():
            if (measure := row["measure"]) in first and (measure != "eer" or "fmr" in point):
                errors = first[measure] * (design.non_mated if measure == "fmr" else design.mated)
                name = f"Difference in {measure.upper()}"
                yield name, case, errors, first[measure] - second[measure], *ends(row, "difference")


def inequity(rates: Any) -> dict[str, float]:
    gaps = sum(abs(one - other) for one, other in combinations(rates, 2))
    return {
        "max_over_min": max(rates) / min(rates),
        "max_over_geometric_mean": max(rates) / np.exp(np.log(rates).mean()),
        "gini": gaps / ((len(rates) - 1) * sum(rates)),
    }


def of_groups(design: Design, seed: int, **options: Any) -> Iterator[Outcome]:
    """Equal groups at a target FMR, and unequal ones at a lenient and at a strict threshold."""
    equal, unequal = design.study(seed), design.study(seed, shifts=GROUP_SHIFTS)
    for case, study, shifts, threshold in (
        ("equal", equal, 0 * GROUP_SHIFTS, norm.isf(0.01)),
        ("unequal, lenient", unequal, GROUP_SHIFTS, 1.4),
        ("unequal, strict", unequal, GROUP_SHIFTS, 3.6),
    ):
        point: dict[str, Any] = {"fmr": 0.01} if case == "equal" else {"threshold": threshold}
        groups = scorelens.groups(study, "group", bootstrap=REPLICATES, seed=seed, **(options | point))
        truths = {"fnmr": norm.cdf(threshold - MEANS["A"] + shifts), "fmr": norm.sf(threshold - shifts)}
        for kind, pairs in (("fnmr", design.mated / 3), ("fmr", design.non_mated / 9)):
            for truth, (_, row) in zip(truths[kind], groups.table.iterrows(), strict=True):
                if kind == "fnmr" or "threshold" in point:
                    yield f"A group's {kind.upper()}", f"{case}, {row['group']}", truth * pairs, truth, *ends(row, kind)
            for _, row in groups.inequity[groups.inequity["measure"] == kind].dropna(subset="value_upper").iterrows():
                truth = round(inequity(truths[kind])[row["summary"]], 12)
                yield f"Inequity in {kind.upper()}", f"{case}, {row['summary']}", 0, truth, *ends(row, "value")


def summary(outcomes: Callable[..., Iterator[Outcome]], design: Design, studies: int, **options: Any) -> pd.DataFrame:
    """For each case, the percentage of intervals that hold the truth, and their mean width."""
    rows = pd.DataFrame(
        [outcome for seed in range(studies) for outcome in outcomes(design, seed, **options)],
        columns=["of", "case", "errors", "truth", "lower", "upper"],
    )
    holds = rows["truth"].between(rows["lower"], rows["upper"])
    rows = rows.assign(coverage=100 * holds, width=rows["upper"] - rows["lower"])
    cases = rows.groupby(["of", "case", "errors"], sort=False)
    return cases[["coverage", "width"]].mean().assign(studies=cases.size()).reset_index()
