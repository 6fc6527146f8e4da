"""Algorithm 1 of the paper for every probe. It needs no ground truth."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import chain
from typing import Any

import numpy as np
import pandas as pd

from ..errors import InputError, blaming
from ..result import Result
from ..searches.searchable import searchable
from ..study.scores import Scores
from ..study.study import Study
from ..wording import counted
from .distributions import BOUNDED, fit_tails, size_of_tail, with_bound
from .features import look_beyond_tail
from .judging import Judge
from .learned import Predictor
from .probe_covariates import covariate_features
from .searches import Columns, SearchBlock, each_batch, stacked
from .settings import PredictSettings, TailSettings
from .suitability import algorithm_for, check_suitable, with_known_subjects
from .tails import FITTED, TailFits, Tails


@dataclass(frozen=True, eq=False)
class Predictions(Result):
    """Whether each search's top match is to be trusted.

    Attributes
    ----------
    table : pandas.DataFrame
        A row for each probe, with its `top_match`, its `log_hazard` and `predicted_success`. A saved predictor adds
        its `probability`.
    predictor : Predictor or None
        The saved predictor that made the decisions, if the tails' fits did not.

    Examples
    --------
    >>> predictions = scorelens.predict(scorelens.load_example())
    >>> predictions.table[["probe", "top_match", "predicted_success"]].head(2)
       probe top_match  predicted_success
    0  S01_3       S01               True
    1  S01_4       S01               True
    """

    MAIN = "probes"

    probes: pd.DataFrame
    settings: dict[str, TailSettings]  # per algorithm, with its tail and any bound filled in
    predictor: Predictor | None = None

    @property
    def rank(self) -> int:
        """The rank within which a search counts as a success."""
        return next(iter(self.settings.values())).rank

    def _contents(self) -> dict[str, Any]:
        return {"settings": {name: dict(settings) for name, settings in self.settings.items()}, "rows": self.probes}


def predict(study: Study, settings: PredictSettings) -> Predictions:
    """Decide on each probe. A learned predictor adds its probability, and decides in the fit's place."""
    if settings.predictor:
        return _by_predictor(study, settings, settings.predictor)
    return _by_fits(study, searchable(study, settings.algorithm, settings.partition), settings.tails)


def _by_fits(study: Study, chosen: dict[str, list[Scores]], tail: TailSettings) -> Predictions:
    each = {name: with_bound(tail, chosen[name]) if tail.distribution == BOUNDED else tail for name in chosen}
    frames = []
    for scores in chain(*chosen.values()):
        own = each[scores.algorithm]
        decided = [
            decide(study, scores, tails, seen, fit_tails(own, scores.distance, tails), own.decision)
            for tails, seen in each_batch(scores, own, top_matches)
        ]
        frames.append(probe_table(scores, decided))
    return collect(study, chosen, frames, each)


def _by_predictor(study: Study, settings: PredictSettings, predictor: Predictor) -> Predictions:
    _refuse_overruled(settings, predictor)
    algorithm, judge = algorithm_for(predictor, study, settings.algorithm), Judge(predictor)
    study = with_known_subjects(study, judge.gallery) if judge.gallery else study
    chosen, force = searchable(study, algorithm, settings.partition), settings.force or predictor.forced
    tail = settings.tails.changed(tail=predictor.tail, rank=predictor.rank)
    with blaming("predictor"):
        cautions = check_suitable(predictor, study, chosen[algorithm], force)
        judged = stacked([part for scores in chosen[algorithm] for part in _judged(judge, study, scores, tail, force)])
    fitted = _by_fits(study, chosen, tail)
    probes = fitted.probes.assign(probability=judged["probability"], predicted_success=judged["trusted"])
    candidates = max(scores.candidates_per_probe for scores in chosen[algorithm])
    notes = judge.notes(candidates, int(judged["is_new"].sum()), int(judged["is_unlike"].sum()))
    return Predictions(probes, fitted.settings, predictor, notes=(*study.origin_notes, *notes, *cautions))


def _judged(judge: Judge, study: Study, scores: Scores, tail: TailSettings, force: bool) -> Iterator[Columns]:
    known = covariate_features(study, scores, judge.predictor.probe_covariates, force)
    for tails, seen in each_batch(scores, tail, look_beyond_tail(study, scores, judge.predictor.others, known)):
        yield judge.judge(tails, seen, study.subjects, force)


def _refuse_overruled(settings: PredictSettings, predictor: Predictor) -> None:
    """Refuse a setting that the predictor would overrule."""
    with blaming("decision"):
        if "decision" in settings.model_fields_set:
            raise InputError(
                f"This predictor trusts a search whose probability is above {predictor.cut_off:.4g}, and has no "
                "decision point. Leave out --decision (decision=). For another cut-off, learn it with another --risk."
            )
    for name in ("tail", "rank"):
        with blaming(name):
            if name in settings.model_fields_set and getattr(settings, name) != getattr(predictor, name):
                raise InputError(
                    f"The predictor was learned with a {name} of {getattr(predictor, name)}, and cannot take another. "
                    f"Leave out --{name} ({name}=), or learn it again."
                )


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
    unfitted = probes.loc[probes["status"] != FITTED, ["algorithm", "status"]].value_counts(sort=False)
    notes += [
        f"{name}: {counted(count, 'probe')} with {status} in the tail cannot be fitted, and so failure is predicted."
        for name, status, count in unfitted.reset_index().itertuples(index=False)
    ]
    return Predictions(
        probes,
        {name: each[name].changed(tail=size) for name, size in sizes.items()},
        notes=(*study.origin_notes, *notes),
    )
