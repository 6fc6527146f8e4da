"""What the learned predictor knows of a search: its own scores, the gallery's norms, and other algorithms' support."""

from collections.abc import Mapping, Sequence
from dataclasses import replace

import numpy as np

from ..arrays import Floats
from ..study.scores import Candidates, Scores
from ..study.study import Study
from .searches import Columns, Look, SearchBlock, mates_removed, mean_and_sd
from .tails import Tails
from .weibull import WeibullFits

# The features by what they are about, under the names that users see.
OWN_FEATURES = {"The top score": ("top_score",), "The T-norm": ("t_norm",), "The gap": ("gap", "tied", "no_fit")}
GALLERY_SIDE, GALLERY_FEATURES = "The gallery's side", ("gallery_z", "gallery_lead", "gallery_high")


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


def support_names(name: str) -> tuple[str, str, str]:
    return f"log_rank: {name}", f"first: {name}", f"lead: {name}"


def look_beyond_tail(
    study: Study, scores: Scores, others: Sequence[str], known: Columns, without_mates: bool = False
) -> Look:
    """A look at what the features need besides the tail. Those that are `known` have a value for every probe."""
    partners = {name: study.select(name, scores.partition)[name][0] for name in others}
    rows = {name: other.probes.positions(scores.probes.ids) for name, other in partners.items()}

    def search_by(name: str, block: SearchBlock) -> Candidates:
        own = rows[name][block.candidates.probes]
        search = partners[name].search(np.maximum(own, 0))
        search = replace(search, scores=np.where(own[:, None] >= 0, search.scores, -np.inf))
        return mates_removed(partners[name], search) if without_mates else search

    def look(block: SearchBlock) -> Columns:
        support = support_features(block.candidates, {name: search_by(name, block) for name in others})
        return block.summary() | support | {name: values[block.candidates.probes] for name, values in known.items()}

    return look


def support_features(own: Candidates, others: Mapping[str, Candidates]) -> Columns:
    features: Columns = {}
    for name, other in others.items():
        rank, lead = _support(own, other)
        features |= zip(support_names(name), (np.log(rank), rank == 1, np.arcsinh(lead)), strict=True)
    return features


def _support(own: Candidates, other: Candidates) -> tuple[Floats, Floats]:
    """Another algorithm's rank of the top match, and its lead over that algorithm's best rival, in SDs.

    Both are NaN where it has no score for the probe.
    """
    is_match = own.scores == own.scores.max(axis=1, keepdims=True)
    if other.subjects is not own.subjects:
        keys = np.arange(len(is_match))[:, None] * (int(max(own.subjects.max(), other.subjects.max())) + 2)
        is_match = np.isin(keys + other.subjects, (keys + own.subjects)[is_match])
    scored = np.isfinite(other.scores)
    _, sd = mean_and_sd(other.scores, scored)
    lowest = np.min(other.scores, axis=1, where=scored, initial=np.inf)
    # A candidate that it does not list is no better than the last that it does.
    match, rival = (
        np.maximum(np.max(other.scores, axis=1, where=chosen, initial=-np.inf), lowest)
        for chosen in (is_match, ~is_match)
    )
    ranks = 1 + np.sum((other.scores >= match[:, None]) & ~is_match, axis=1)
    with np.errstate(invalid="ignore", divide="ignore"):
        return np.where(sd > 0, [ranks, (match - rival) / sd], np.nan)  # type: ignore[return-value]


def hazard_feature(tails: Tails) -> Floats:
    """The Weibull's log H, which only predictors of formats 1 and 2 have. It adds nothing to the other features."""
    return np.asarray(np.arcsinh(WeibullFits.of(tails).log_hazard(tails.top[:, None])[:, 0]))


def with_own_features(tails: Tails, seen: Columns) -> Columns:
    """Add the features of the searches' own scores. Skewed ones are compressed, so that no probe outweighs the rest."""
    with np.errstate(invalid="ignore", divide="ignore"):
        return seen | {
            "top_score": tails.top,
            "t_norm": np.arcsinh((tails.top - seen["mean"]) / seen["sd"]),
            "gap": np.sqrt(tails.gap / np.where(tails.fitted, tails.spread, np.nan)),
            "tied": tails.gap == 0,
            "no_fit": ~tails.fitted,
        }


def gallery_features(seen: Columns, norms: Floats) -> Columns:
    """The top score on the top match's own scale, its lead on that scale, and its excess over the usual high score.

    `norms` has each leading candidate's mean, SD and high score. Of candidates that tie at the top, the weakest counts.
    """
    (mean, sd, high), scores = norms, seen["standardised"]
    with np.errstate(invalid="ignore"):
        scaled = (scores - mean) / sd
        top, excess = np.where(seen["is_top"], [scaled, scores - high], np.inf).min(axis=2)
        lead = top - np.where(seen["is_rival"], scaled, -np.inf).max(axis=1)
    return dict(zip(GALLERY_FEATURES, np.arcsinh([top, lead, excess]), strict=True))
