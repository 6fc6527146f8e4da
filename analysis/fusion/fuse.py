"""Fusing algorithms cell by cell, so that the result is one more algorithm like any other."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from itertools import chain
from typing import Any

import numpy as np
import pandas as pd

from ..arrays import Floats, Ints
from ..errors import InputError, Lacking, blaming, unknown
from ..meta.settings import TailSettings
from ..progress import tracked
from ..resampling import FOLDS, subject_folds
from ..result import Result
from ..searches.identification import Identification, identify
from ..searches.searchable import searchable
from ..searches.settings import IdentifySettings
from ..study.study import Study
from .gains import gains
from .inputs import Inputs
from .rules import AUTO_RULES, RULES, Rule
from .settings import AUTO, FusionSettings, FusionSpec
from .weights import Shortlists, learn_log_weights

MIN_MATED_SUBJECTS = 20


@dataclass(frozen=True, eq=False)
class Fusion(Result):
    """The fused algorithm beside its inputs.

    Attributes
    ----------
    table : pandas.DataFrame
        The ranks of the fusion and of each input, with the input's weight.
    gains : pandas.DataFrame
        The fusion's rank-1 rate less each input's on the same searches, with its interval.
    study : Study
        One with the fused algorithm alone, for any analysis.

    Examples
    --------
    >>> fused = scorelens.fusion(scorelens.load_example("orl"))
    >>> fused.gains[["algorithm", "correct", "fusion_correct", "outcome"]]
      algorithm  correct  fusion_correct         outcome
    0       PCA      196             196  not told apart
    1     LRPCA      183             196          better
    """

    study: Study
    weights: dict[str, float]
    ranks: Identification
    gains: pd.DataFrame
    settings: FusionSettings

    @property
    def table(self) -> pd.DataFrame:
        """The ranks of the fusion and of each input, with the input's weight."""
        return self.ranks.table.assign(weight=lambda table: table["algorithm"].map(self.weights))

    def _contents(self) -> dict[str, Any]:
        return {"weights": self.weights, "gains": self.gains, **self.ranks.to_dict()}


def fuse(study: Study, spec: FusionSpec, partition: str | None = None) -> tuple[Study, dict[str, float]]:
    """A study of the fused algorithm alone, and the mean weight of each input."""
    names = list(dict.fromkeys(spec.algorithms)) or [name for name in study.algorithms if name not in study.fusions]
    if len(names) < 2:
        raise Lacking("Fusion takes the scores of at least two algorithms.")
    with blaming("algorithms"):
        for name in names:
            if name not in study.algorithms:
                raise unknown("algorithm", name, study.algorithms)
    inputs = [{scores.partition: scores for scores in searchable(study, name, partition)[name]} for name in names]
    partitions = [
        Inputs.of([each[name] for each in inputs]) for name in inputs[0] if all(name in each for each in inputs)
    ]
    if not partitions:
        raise InputError("These algorithms have no partition in common.")
    candidates, settings = AUTO_RULES if spec.rule == AUTO else (spec.rule,), TailSettings.of(tail=spec.tail)
    subjects = np.concatenate([aligned.probes.subjects for aligned in partitions])
    with_mates = np.unique(
        np.concatenate([scores.probes.subjects[scores.has_mate] for aligned in partitions for scores in aligned.inputs])
    )
    learns = spec.weights == "learned" and len(with_mates) >= MIN_MATED_SUBJECTS
    if learns:
        lists = Shortlists.of(partitions, [RULES[name] for name in candidates], settings)
        tried = {
            name: _cross_validated(own, RULES[name], subjects) for name, own in zip(candidates, lists, strict=True)
        }
        chosen = max(tried, key=lambda name: tried[name][1])
        log_weights = tried[chosen][0]
    else:
        chosen = _scores_most_probes(partitions, candidates, settings)
        log_weights = np.full((len(names), len(subjects)), -np.log(len(names)))
    ends = np.cumsum([len(aligned.probes) for aligned in partitions])
    scores = tuple(
        aligned.fused(spec.algorithm, RULES[chosen], settings, own)
        for aligned, own in zip(partitions, np.hsplit(log_weights, ends[:-1]), strict=True)
    )
    if not any(np.isfinite(aligned.scores).any() for each in scores for aligned in each.searches()):
        raise InputError(f"No search has enough different scores for the {chosen} rule.")

    weights = dict(zip(names, np.exp(log_weights).mean(axis=1).tolist(), strict=True))
    how = "learned without each probe's own subject" if learns else "equal"
    if spec.weights == "learned" and not learns:
        how += f", since fewer than {MIN_MATED_SUBJECTS} subjects have a mate"
    shares = ", ".join(f"{name} {weight:.3g}" for name, weight in weights.items())
    notes = [f"{spec.algorithm} uses the {chosen} rule, with weights that are {how}: {shares}."]
    if any(scores.symmetric for aligned in partitions for scores in aligned.inputs):
        notes.append(f"{spec.algorithm} depends on which sample is the probe, so each pair counts in both directions.")
    return replace(study, scores=scores, fusions=(spec.algorithm,), origin=None, notes=(*study.notes, *notes)), weights


def with_fusion(study: Study, fused: Study) -> Study:
    if fused.algorithms[0] in study.algorithms:
        raise InputError(f"The study already has an algorithm named '{fused.algorithms[0]}'.")
    return replace(study, scores=study.scores + fused.scores, fusions=study.fusions + fused.fusions, notes=fused.notes)


def compare_fusion(study: Study, settings: FusionSettings) -> Fusion:
    spec = settings.spec
    study = replace(study, scores=tuple(scores for scores in study.scores if scores.algorithm != spec.algorithm))
    fused, weights = fuse(study, spec, settings.partition)
    inputs = {
        name: [scores for scores in study.select(name)[name] if scores.partition in fused.partitions]
        for name in weights
    }
    notes = [*study.origin_notes, *fused.notes[len(study.notes) :]]
    candidates = {scores.partition: scores.candidates_per_probe for scores in fused.scores}
    for scores in chain(*inputs.values()):
        if scores.candidates_per_probe < candidates[scores.partition] and not scores.ranked:
            notes.append(
                f"A search of {scores.label} has {scores.candidates_per_probe:,} candidates, and one of the fusion "
                f"{candidates[scores.partition]:,}. With fewer, it is easier to rank the mate first."
            )
    ranks = identify(replace(study, scores=(*fused.scores, *chain(*inputs.values()))), IdentifySettings())
    return Fusion(fused, weights, ranks, gains(fused.scores, inputs, settings.confidence), settings, notes=notes)


def _scores_most_probes(partitions: Sequence[Inputs], rules: Sequence[str], settings: TailSettings) -> str:
    if len(rules) == 1:
        return rules[0]
    return max(rules, key=lambda name: sum(aligned.scored(RULES[name], settings) for aligned in partitions))


def _cross_validated(lists: Shortlists, rule: Rule, subjects: Ints) -> tuple[Floats, int]:
    """Each probe's log weights, and how many probes they rank first."""
    folds = subject_folds(subjects, seed=0)
    log_weights = np.column_stack(
        [learn_log_weights(rule, lists, folds != fold) for fold in tracked(range(FOLDS), "Learning in folds")]
    )[:, folds]
    return log_weights, lists.ranked_first(rule, log_weights)
