"""The pairs whose labels are most likely wrong: the best non-mated and the worst mated."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from ..arrays import Floats, Ints
from ..result import Result
from ..shared_settings import Scope
from ..study.scores import Pairs, Scores, mated_scores
from ..study.study import Study

SHOWN = 10


@dataclass(frozen=True, eq=False)
class Suspects(Result):
    """The pairs whose labels are most likely wrong. Failed comparisons are in no list and no share.

    Attributes
    ----------
    non_mated : pandas.DataFrame
        The ten best non-mated pairs, each with the `share` of mated pairs that it beats.
    mated : pandas.DataFrame
        The ten worst mated pairs, each with the `share` of non-mated pairs that beat it.

    Examples
    --------
    >>> scorelens.suspects(scorelens.load_example()).mated[["probe", "gallery", "score"]].head(1)
       probe gallery  score
    0  S24_5   S24_1   19.9
    """

    non_mated: pd.DataFrame
    mated: pd.DataFrame

    @property
    def table(self) -> pd.DataFrame:
        parts = {"non-mated": self.non_mated, "mated": self.mated}
        return pd.concat(parts, names=["labelled"]).reset_index(level=0)


def suspects(study: Study, scope: Scope) -> Suspects:
    """List the pairs. Failed comparisons are left out: they say nothing of the label."""
    study.require_ids("A list of suspect pairs")
    _, partitions, notes = study.first(scope.algorithm, scope.partition)
    best = _ranked([(scores, _best_non_mated(scores)) for scores in partitions], 1)
    worst = _ranked([(scores, _take(scores.mated, _top(_negated(scores.mated.scores)))) for scores in partitions], -1)
    mated = np.sort(mated_scores(partitions))
    mated = mated[mated > -np.inf]
    beaten = np.searchsorted(mated, best["score"]) / len(mated) if len(mated) else np.nan
    cuts = worst["score"].to_numpy()
    beating, non_mated = np.zeros(len(cuts)), 0
    for scores in partitions:
        for block in scores.non_mated_blocks():
            beating += [np.count_nonzero(block > cut) for cut in cuts.astype(block.dtype)]
            non_mated += int(np.count_nonzero(block > -np.inf))
    frames = (
        frame.assign(score=partitions[0].in_own_units(frame["score"].to_numpy()), share=share)
        for frame, share in ((best, beaten), (worst, beating / (non_mated or np.nan)))
    )
    return Suspects(*frames, notes=notes)


def _negated(scores: Floats) -> Floats:
    return np.where(scores > -np.inf, -scores, -np.inf)


def _top(scores: Floats, above: float = -np.inf) -> Ints:
    places = np.flatnonzero(scores > above)
    return places if len(places) <= SHOWN else places[np.argpartition(scores[places], -SHOWN)[-SHOWN:]]


def _take(pairs: Pairs, chosen: Ints) -> Pairs:
    return Pairs(pairs.probes[chosen], pairs.gallery[chosen], pairs.scores[chosen])


def _best_non_mated(scores: Scores) -> Pairs:
    positions, best, start = np.empty(0, np.int64), np.empty(0), 0
    for block in scores.non_mated_blocks():
        places = _top(block, best.min() if len(best) == SHOWN else -np.inf)
        positions, best = np.concatenate([positions, start + places]), np.concatenate([best, block[places]])
        kept = _top(best)
        positions, best, start = positions[kept], best[kept], start + len(block)
    return Pairs(*scores.locate(positions), best)


def _ranked(candidates: list[tuple[Scores, Pairs]], sign: int) -> pd.DataFrame:
    frames = []
    for scores, pairs in candidates:
        columns = {
            "partition": scores.partition,
            "probe": scores.probes.ids[pairs.probes],
            "gallery": scores.gallery.ids[pairs.gallery],
        }
        frames.append(pd.DataFrame({**columns, "score": pairs.scores}))
    return (
        pd.concat(frames).sort_values(["score", "probe"], ascending=[sign < 0, True]).head(SHOWN).reset_index(drop=True)
    )
