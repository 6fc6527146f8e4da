"""What the learned predictor knows of a search: its own scores, the gallery's norms, and other algorithms' support."""

from collections.abc import Mapping, Sequence
from dataclasses import replace

import numpy as np

from ..arrays import Floats
from ..study.scores import Candidates, Scores
from ..study.study import Study
from .searches import Columns, Look, SearchBlock, Searches, mates_removed
from .tails import Tails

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


def companion_features(name: str) -> tuple[str, str, str]:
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
        seen = beyond_tail(block, {name: search_by(name, block) for name in others})
        return seen | {name: values[block.candidates.probes] for name, values in known.items()}

    return look


def beyond_tail(searches: Searches, others: Mapping[str, Candidates]) -> Columns:
    """The searches' moments and leading candidates, and the features that the other algorithms' searches give."""
    seen = {"mean": searches.moments[0], "sd": searches.moments[1], **searches.leaders()}
    for name, other in others.items():
        rank, lead = searches.support(other)
        seen |= zip(companion_features(name), (np.log(rank), rank == 1, np.arcsinh(lead)), strict=True)
    return seen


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
