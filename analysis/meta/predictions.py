"""Algorithm 1 of the paper for every probe. It needs no ground truth."""

from collections.abc import Sequence
from dataclasses import dataclass
from os import PathLike
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from ..errors import InputError, check_type
from ..result import Result
from ..searches.searchable import searchable
from ..study.scores import Scores
from ..study.study import Study
from ..wording import counted, listed
from .distributions import BOUNDED, fit_tails, size_of_tail, with_bound
from .learned import Predictor
from .searches import Columns, SearchBlock, each_batch, stacked
from .settings import PredictSettings, TailSettings
from .tails import FITTED, TailFits, Tails


@dataclass(frozen=True, eq=False)
class Predictions(Result):
    MAIN = "probes"

    probes: pd.DataFrame
    settings: dict[str, TailSettings]  # per algorithm, with its tail and any bound filled in

    def _contents(self) -> dict[str, Any]:
        return {"settings": {name: dict(settings) for name, settings in self.settings.items()}, "rows": self.probes}


def predict(study: Study, settings: PredictSettings) -> Predictions:
    """Decide on each probe. A learned predictor adds its probability, and decides in the fit's place."""
    algorithm, tail, predictor = settings.algorithm, settings.part(TailSettings), settings.predictor
    if isinstance(predictor, str | PathLike):
        predictor = Predictor.read(Path(predictor))
    if predictor is not None:
        check_type("predictor", predictor, Predictor, "a learned predictor, or its file")
        algorithm = algorithm or _own_algorithm(study, predictor)
        tail = tail.changed(tail=predictor.tail, rank=predictor.rank)
    chosen = searchable(study, algorithm, settings.partition)
    each = {name: with_bound(tail, chosen[name]) if tail.distribution == BOUNDED else tail for name in chosen}
    frames = []
    for scores in (scores for partitions in chosen.values() for scores in partitions):
        own = each[scores.algorithm]
        decided = [
            decide(study, scores, tails, seen, fit_tails(own, scores, tails), own.decision)
            for tails, seen in each_batch(scores, own, top_matches)
        ]
        frames.append(probe_table(scores, decided))
        if predictor:
            probabilities = predictor.probabilities(study, scores)
            frames[-1] = frames[-1].assign(probability=probabilities, predicted_success=probabilities > 0.5)
    return collect(study, chosen, frames, each)


def _own_algorithm(study: Study, predictor: Predictor) -> str:
    possible = [name for name in study.algorithms if name not in predictor.others]
    if predictor.algorithm not in possible and len(possible) != 1:
        raise InputError(
            f"The predictor was learned on {predictor.algorithm}. Say which algorithm that is here: "
            f"{listed(study.algorithms)}."
        )
    return predictor.algorithm if predictor.algorithm in possible else possible[0]


def top_matches(block: SearchBlock) -> Columns:
    return {"top_match": block.top_matches()}


def decide(study: Study, scores: Scores, tails: Tails, seen: Columns, fits: TailFits, decision: float) -> Columns:
    log_hazard = fits.log_hazard(tails.top[:, None])[:, 0]
    names = study.subjects.take(seen["top_match"], mode="clip")
    names[tails.top == -np.inf] = None
    return {
        "top_match": names,
        "top_score": scores.in_own_units(tails.top),
        "log_hazard": log_hazard,
        "predicted_success": log_hazard > decision,
        "status": tails.status,
        **{name: values[:, 0] for name, values in fits.parameters.items()},
    }


def probe_table(scores: Scores, batches: Sequence[Columns]) -> pd.DataFrame:
    about = pd.DataFrame({"algorithm": scores.algorithm, "partition": scores.partition, "probe": scores.probes.ids})
    return about.assign(**stacked(batches))


def collect(
    study: Study, chosen: dict[str, list[Scores]], frames: list[pd.DataFrame], each: dict[str, TailSettings]
) -> Predictions:
    probes = pd.concat(frames, ignore_index=True)
    sizes = {name: max(size_of_tail(each[name], scores) for scores in chosen[name]) for name in chosen}
    notes = [
        f"{name}: the tail was cut to {size}, which is all candidates."
        for name, size in sizes.items()
        if size < (each[name].tail or 0)
    ]
    unfitted = probes.loc[probes["status"] != FITTED, "status"].value_counts()
    notes += [
        f"{counted(count, 'probe')} with {status} in the tail cannot be fitted, and so failure is predicted."
        for status, count in unfitted.items()
    ]
    return Predictions(
        probes,
        {name: each[name].changed(tail=size) for name, size in sizes.items()},
        notes=(*study.origin_notes, *notes),
    )
