"""The features of one ordinary search in plain numbers. Arrays of one row take several times as long.

These are the features of `features.py`, which also knows what to do with ties at the top and with too few scores.
"""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

from ..arrays import Floats
from .gallery import UNKNOWN, KnownGallery
from .searches import RIVALS


@dataclass(frozen=True)
class OneSearch:
    top_match: Any
    is_new: bool
    features: dict[str, float]


def one_search(
    scores: Floats, subjects: Sequence[Any], tail: int, rank: int, gallery: KnownGallery | None
) -> OneSearch | None:
    """Measure a search from each subject's similarity, or give None if it is not an ordinary one."""
    order = scores.argsort()[::-1]
    falling, leading, last = scores[order], rank + RIVALS + 1, tail + rank - 2
    if falling[-1] == -math.inf:
        falling = falling[falling > -math.inf]
    if len(falling) < max(leading, last + 1):
        return None
    best, others = falling[:leading].tolist(), falling[1:]
    spread = best[rank] - float(falling[last])
    if not (math.inf > best[0] > best[1] and spread > 0):
        return None
    mean = float(others.sum()) / len(others)
    deviations = others - mean
    sd = math.sqrt(deviations @ deviations / (len(others) - 1))
    features = {
        "mean": mean,
        "sd": sd,
        "top_score": best[0],
        "t_norm": math.asinh((best[0] - mean) / sd),
        "gap": math.sqrt((best[0] - best[rank]) / spread),
        "tied": 0,
        "no_fit": 0,
    }
    leaders = [subjects[code] for code in order[:leading].tolist()]
    if gallery is None:
        return OneSearch(leaders[0], False, features)
    places = [gallery.place(name) if score > best[-1] else UNKNOWN for name, score in zip(leaders, best, strict=True)]
    means, sds, highs = gallery.norms[:, places].tolist()
    scaled = [((score - mean) / sd - level) / unit for score, level, unit in zip(best, means, sds, strict=True)]
    features["gallery_z"] = math.asinh(scaled[0])
    features["gallery_lead"] = math.asinh(scaled[0] - max(scaled[best.index(best[rank]) :]))
    features["gallery_high"] = math.asinh((best[0] - mean) / sd - highs[0])
    return OneSearch(leaders[0], places[0] == UNKNOWN, features)
