"""The subjects, and the pairs of subjects, that have far more false matches than their covariates explain."""

from dataclasses import dataclass
from typing import TYPE_CHECKING

import numpy as np
import pandas as pd
from scipy.special import bdtrc, pdtrc

from ...arrays import Bools, Ints, sum_by
from ...result import Result
from ...study.pair_counts import PairCounts
from ...study.pair_selection import PairSelection

if TYPE_CHECKING:
    from .fit import FalseMatchFit

FAR_MORE = 3  # times as many as expected


@dataclass(frozen=True, eq=False)
class FrequentMatches(Result):
    """Who has far more false matches than the model expects. These are often twins, duplicates and wrong labels.

    Attributes
    ----------
    table, subjects : pandas.DataFrame
        Each such subject's `false_matches`, how many were `expected`, and their `share` of all.
    subject_pairs : pandas.DataFrame
        The same for each two such subjects, with their `pairs` and the rate `predicted` for those that matched.
    share_of_subjects, share_of_subject_pairs : float
        The share of all false matches in which one of those is involved.

    Examples
    --------
    >>> fit = scorelens.false_match_model(scorelens.load_example(), "matched ~ same_gender", fmr=0.01)
    >>> fit.frequent_matches().false_matches
    92
    """

    MAIN = "subjects"
    KEYS = ("false_matches", "subjects", "share_of_subjects", "subject_pairs", "share_of_subject_pairs")

    false_matches: int  # that the model has
    subject_count: int
    subjects: pd.DataFrame
    share_of_subjects: float
    subject_pairs: pd.DataFrame
    share_of_subject_pairs: float


def frequent_matches(fit: "FalseMatchFit") -> FrequentMatches:
    """Far more is at least three times as many, and more than chance would give any of them if all were alike."""
    samples, matches = fit.pairs.samples, fit.pairs.matches[fit.match_rows >= 0]
    first, second = np.sort([samples.subjects[matches.probes], samples.subjects[matches.gallery]], axis=0)
    subjects, is_listed = _subjects(fit)
    subject_pairs, total = _subject_pairs(fit, first, second), len(matches)
    return FrequentMatches(
        false_matches=total,
        subject_count=fit.subject_count,
        subjects=_by_share(subjects[is_listed], total),
        share_of_subjects=float(np.mean(is_listed[first] | is_listed[second])),
        subject_pairs=_by_share(subject_pairs, total),
        share_of_subject_pairs=float(subject_pairs["false_matches"].sum() / total),
        notes=fit.origin_notes,
    )


def _subjects(fit: "FalseMatchFit") -> tuple[pd.DataFrame, Bools]:
    observed, expected = fit.by_subject.observed, fit.by_subject.expected
    ratios = observed / np.where(expected > 0, expected, np.nan)
    table = {"subject": fit.pairs.samples.study.subjects, "false_matches": observed.astype(int)}
    is_beyond_chance = pdtrc(observed - 1, expected) < fit.alpha / fit.subject_count
    return pd.DataFrame({**table, "expected": expected, "ratio": ratios}), (ratios >= FAR_MORE) & is_beyond_chance


def _subject_pairs(fit: "FalseMatchFit", first: Ints, second: Ints) -> pd.DataFrame:
    """The rate predicted for the pairs that matched is, if anything, above that of the two subjects' other pairs."""
    names = fit.pairs.samples.study.subjects
    keys, places, observed = np.unique(first * np.int64(len(names)) + second, return_inverse=True, return_counts=True)
    one, other = np.divmod(keys, len(names))
    predicted = sum_by(places, fit.by_subject.rates[fit.match_rows[fit.match_rows >= 0]]) / observed
    pairs = PairCounts.of(list(map(PairSelection.whole, fit.pairs.samples.partitions)), len(names)).between(one, other)
    chance = bdtrc(observed - 1, pairs, predicted)
    tries = min(fit.subject_count * (fit.subject_count - 1) / 2, fit.pairs.non_mated)
    listed = (observed >= FAR_MORE * pairs * predicted) & (chance < fit.alpha / tries)
    table = {"subject": one, "other_subject": other, "false_matches": observed, "pairs": pairs, "predicted": predicted}
    rows = pd.DataFrame(table)[listed]
    return rows.assign(subject=names[one[listed]], other_subject=names[other[listed]])


def _by_share(rows: pd.DataFrame, total: int) -> pd.DataFrame:
    ordered = rows.sort_values(["false_matches", "subject"], ascending=[False, True], ignore_index=True)
    return ordered.assign(share=ordered["false_matches"] / total)
