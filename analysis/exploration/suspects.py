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
    non_mated: pd.DataFrame  # each with the share of mated pairs that it beats
    mated: pd.DataFrame  # each with the share of non-mated pairs that beat it

    @property
    def table(self) -> pd.DataFrame:
        parts = {"non-mated": self.non_mated, "mated": self.mated}
        return pd.concat(parts, names=["labelled"]).reset_index(level=0)


def suspects(study: Study, scope: Scope) -> Suspects:
    """List the pairs. Failed comparisons are left out: they say nothing of the label."""
    study.require_ids("A list of suspect pairs")
    partitions = study.first(scope.algorithm, scope.partition)[1]
    best = _ranked(study, [(scores, _best_non_mated(scores)) for scores in partitions], 1)
    worst = _ranked(
        study, [(scores, _take(scores.mated, _top(_negated(scores.mated.scores)))) for scores in partitions], -1
    )
    mated = np.sort(mated_scores(partitions))
    beaten = np.searchsorted(mated, best["score"]) / len(mated) if len(mated) else np.nan
    cuts = worst["score"].to_numpy()
    beating = np.zeros(len(cuts))
    for block in (block for scores in partitions for block in scores.non_mated_blocks()):
        beating += [np.count_nonzero(block > cut) for cut in cuts.astype(block.dtype)]
    non_mated = sum(scores.cells.non_mated for scores in partitions) or np.nan
    frames = (
        frame.assign(score=partitions[0].in_own_units(frame["score"].to_numpy()), share=share)
        for frame, share in ((best, beaten), (worst, beating / non_mated))
    )
    return Suspects(*frames, notes=study.origin_notes)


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


def _ranked(study: Study, candidates: list[tuple[Scores, Pairs]], sign: int) -> pd.DataFrame:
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
