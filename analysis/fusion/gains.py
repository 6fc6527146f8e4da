"""What a fusion gains over each of its inputs at rank 1, on the same searches."""

from collections.abc import Mapping, Sequence

import numpy as np
import pandas as pd

from ..intervals import PRACTICAL_GAP, PairedDifference, jointly
from ..searches.outcomes import Outcomes
from ..study.scores import Scores

BETTER, WORSE, ALIKE, UNDECIDED = "better", "worse", "practically the same", "not told apart"


def gains(fused: Sequence[Scores], inputs: Mapping[str, Sequence[Scores]], confidence: float) -> pd.DataFrame:
    """A row for each input, of its own searches that have a mate. The intervals hold all at once."""
    by_fusion, rows = _ranked_first(fused)["is_first"].rename("is_first_fused"), []
    for name, partitions in inputs.items():
        searches = _ranked_first(partitions).join(by_fusion, how="inner")
        counts = searches.assign(searches=1).groupby("subject").sum()
        paired = PairedDifference.of_subjects(counts["is_first_fused"], counts["is_first"], counts["searches"])
        lower, upper = paired.interval(jointly(confidence, len(inputs)))
        totals, gain = counts.sum()[["searches", "is_first", "is_first_fused"]], paired.gap / (paired.trials or np.nan)
        rows.append((name, *map(int, totals), gain, lower, upper, _outcome(lower, upper)))
    columns = ["algorithm", "searches", "correct", "fusion_correct", "gain", "gain_lower", "gain_upper", "outcome"]
    return pd.DataFrame(rows, columns=columns)


def _ranked_first(partitions: Sequence[Scores]) -> pd.DataFrame:
    """Whether each search with a mate ranks it first, by partition and probe."""
    frames = {}
    for scores in partitions:
        outcomes = Outcomes.of_all(scores)
        searches = pd.DataFrame({"subject": outcomes.subjects, "is_first": outcomes.ranks() == 1}, scores.probes.ids)
        frames[scores.partition] = searches[outcomes.has_mate]
    return pd.concat(frames, names=["partition", "probe"])


def _outcome(lower: float, upper: float) -> str:
    if lower > 0:
        return BETTER
    if upper < 0:
        return WORSE
    return ALIKE if max(-lower, upper) < PRACTICAL_GAP else UNDECIDED
