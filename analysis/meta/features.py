"""What the learned predictor knows of a search: its own scores, and what other algorithms make of its top match."""

from collections.abc import Sequence

import numpy as np
import pandas as pd

from ..study.scores import Scores
from ..study.study import Study
from .searches import Columns, Look, SearchBlock, each_batch, stacked
from .settings import TailSettings
from .tails import Tails
from .weibull import WeibullFits

OWN_FEATURES = ["top_score", "log_hazard", "t_norm", "gap", "tied", "no_fit"]  # that need no other algorithm


def companions(study: Study, partitions: Sequence[Scores]) -> list[str]:
    """The other algorithms that searched with most of the same probes. Fusions are not among them."""
    return [
        name
        for name in study.algorithms
        if name not in (partitions[0].algorithm, *study.fusions)
        and all(companion_scores(study, name, scores) for scores in partitions)
    ]


def companion_scores(study: Study, name: str, scores: Scores) -> Scores | None:
    """Another algorithm's scores of the same partition, if it searched with most of these probes."""
    for other in study.scores:
        if (other.algorithm, other.partition) == (name, scores.partition) and other.is_search:
            return other if np.mean(other.probes.positions(scores.probes.ids) >= 0) > 0.5 else None
    return None


def features(study: Study, scores: Scores, settings: TailSettings, others: Sequence[str]) -> pd.DataFrame:
    batches = each_batch(scores, settings, look_beyond_tail(study, scores, others))
    return pd.DataFrame(stacked([batch_features(tails, seen, others) for tails, seen in batches]))


def look_beyond_tail(study: Study, scores: Scores, others: Sequence[str]) -> Look:
    """A look at what the features need besides the tail: the T-norm, and the other algorithms' support."""
    partners = {name: study.select(name, scores.partition)[name][0] for name in others}
    rows = {name: other.probes.positions(scores.probes.ids) for name, other in partners.items()}

    def look(block: SearchBlock) -> Columns:
        seen = {"t_norm": block.t_norm}
        for name, other in partners.items():
            support = block.support(other, rows[name][block.candidates.probes], len(study.subjects))
            seen[f"rank: {name}"], seen[f"lead: {name}"] = support
        return seen

    return look


def batch_features(tails: Tails, seen: Columns, others: Sequence[str]) -> Columns:
    """The features of some searches. Skewed ones are compressed, so that no probe outweighs the rest."""
    columns = {
        "top_score": tails.top,
        "log_hazard": np.arcsinh(WeibullFits.of(tails).log_hazard(tails.top[:, None])[:, 0]),
        "t_norm": np.arcsinh(seen["t_norm"]),
        "gap": np.sqrt(tails.gap / np.where(tails.fitted, tails.spread, np.nan)),
        "tied": tails.gap == 0,
        "no_fit": ~tails.fitted,
    }
    for name in others:
        rank, lead = seen[f"rank: {name}"], seen[f"lead: {name}"]
        columns |= {f"log_rank: {name}": np.log(rank), f"first: {name}": rank == 1, f"lead: {name}": np.arcsinh(lead)}
    return {name: np.where(np.isfinite(values), values, np.nan) for name, values in columns.items()}
