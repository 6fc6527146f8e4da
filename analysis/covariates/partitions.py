"""Making Good, Bad and Ugly partitions for a study that has none (sections 4.1 and 5.3 of the paper)."""

import numpy as np
import pandas as pd

from ..errors import InputError, unknown
from ..study.scores import pair_key
from ..study.study import GBU_ORDER, Study
from .settings import references

BUILT_FROM_OUTCOME = (
    "The partitions were made by ranking each subject's pairs by {0}. They are built from the outcome, so interpret "
    "only their interactions"
)


def made_partitions(study: Study, reference: str, pairs: pd.DataFrame) -> "pd.Categorical[str]":
    """Within each subject: the best third of its pairs, the middle third and the worst. Any left over get none."""
    if not references(study):
        raise InputError("This study has partitions of its own.")
    if reference not in references(study):
        raise unknown("reference score", reference, references(study))
    unordered = any(scores.symmetric for scores in study.scores)
    keys = pd.MultiIndex.from_arrays(
        pair_key(pairs["probe"].to_numpy(object), pairs["gallery"].to_numpy(object), unordered)
    )
    quality = _reference_scores(study, reference, unordered).reindex(keys).to_numpy()
    # Ties are broken alike for every algorithm and every order of rows.
    order = np.lexsort((pd.util.hash_pandas_object(keys).to_numpy(), -quality))
    order = order[~np.isnan(quality[order])]
    by_subject = pd.Series(order).groupby(pairs["subject"].to_numpy()[order])
    rank, count = by_subject.cumcount().to_numpy(), by_subject.transform("size").to_numpy()
    third, middle = count // 3, (count - count // 3) // 2
    codes = np.full(len(pairs), -1)
    codes[order] = np.select(
        [rank < third, rank >= count - third, (rank >= middle) & (rank < middle + third)], [0, 2, 1], -1
    )
    if (codes < 0).all():
        raise InputError("Partitions need subjects with at least three mated pairs, and this study has none.")
    return pd.Categorical.from_codes(codes, pd.Index(GBU_ORDER).str.title())


def _reference_scores(study: Study, reference: str, unordered: bool) -> "pd.Series[float]":
    """The fusion is the mean of each algorithm's rank among its mated scores, which needs no common units."""
    ranks = []
    for scores in study.scores:
        if reference == scores.algorithm or reference not in study.algorithms:
            keys = pd.MultiIndex.from_arrays(scores.mated_ids(unordered))
            ranks.append(pd.Series(scores.mated.scores, keys).rank(pct=True))
    return pd.concat(ranks).groupby(level=[0, 1]).mean()
