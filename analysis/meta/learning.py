"""Learning the predictor, and measuring it on subjects that it has not seen."""

from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass
from functools import cache
from itertools import chain
from typing import Self

import numpy as np
import pandas as pd

from ..arrays import Floats, Ints
from ..intervals import jointly
from ..lazy import cached_property
from ..progress import tracked
from ..resampling import subject_folds
from ..study.scores import Scores, probe_subjects
from ..study.study import Study
from .curves import Curve, EerIntervals
from .distributions import size_of_tail
from .features import GALLERY_FEATURES, GALLERY_SIDE, OWN_FEATURES, gallery_features, support_names
from .gallery import GalleryTally
from .learned import Predictor
from .mix import Mix
from .probe_covariates import ProbeCovariate
from .regression import Regression, Weight
from .score_profile import ScoreProfile
from .searches import Columns, mean_and_sd
from .settings import MetaSettings

# Fewer right or wrong matches than this cannot teach anything.
MIN_EXAMPLES = 10
ALL_FEATURES = "all"
LEADERS = ("standardised", "is_top", "is_rival")  # what the gallery's features need of a search


@dataclass(frozen=True, eq=False)
class Examples:
    """The searches to learn from, with their features."""

    mix: Mix
    folds: Ints
    groups: Mapping[str, Sequence[str]]  # the features' names, by what they are about
    tables: Mapping[int | None, Columns]  # the features, by the fold that is held out

    @classmethod
    def of(cls, mix: Mix, folds: Ints, groups: Mapping[str, Sequence[str]], seen: Columns, tally: GalleryTally) -> Self:
        """The gallery's norms for a search come neither from its own fold nor from the one that is held out."""
        places, norms_without = tally.places[seen["leaders"]], cache(tally.norms)
        plain = {name: seen[name] for name in chain(*groups.values()) if name in seen}
        present, tables = np.unique(folds).tolist(), {}
        for held_out in tracked([*present, None], "Learning the gallery's norms"):
            own = {name: np.empty(len(folds)) for name in GALLERY_FEATURES}
            for fold in present:
                rows = np.flatnonzero(folds == fold)
                norms = norms_without(frozenset({fold, held_out}))[:, places[rows]]
                for name, values in gallery_features({key: seen[key][rows] for key in LEADERS}, norms).items():
                    own[name][rows] = values
            tables[held_out] = plain | own
        return cls(mix, folds, groups, tables)

    def train(self, without: Collection[str] = (), held_out: int | None = None) -> Regression:
        """Fit a logistic regression, without some groups of features."""
        from sklearn.linear_model import LogisticRegression

        names = [name for group, own in self.groups.items() if group not in without for name in own]
        rows = (self.folds != held_out) & (self.mix.weights > 0)
        values = np.array([self.tables[held_out][name][rows] for name in names], float)
        means, sds = np.nan_to_num(mean_and_sd(values, np.isfinite(values)))
        sds[sds == 0] = 1
        model = LogisticRegression(solver="newton-cholesky", tol=1e-8)
        model.fit(
            np.where(np.isfinite(values.T), (values.T - means) / sds, 0), self.mix.correct[rows], self.mix.weights[rows]
        )
        weights = zip(names, means, model.coef_[0] / sds, strict=True)
        return Regression(
            intercept=model.intercept_[0],
            weights=tuple(Weight(feature=name, mean=mean, slope=slope) for name, mean, slope in weights),
        )

    def cross_validated(self, without: Collection[str] = ()) -> Floats:
        """Each search's chance of success, from a model that never saw its subject."""
        chances = np.empty(len(self.folds))
        for fold in tracked(np.unique(self.folds).tolist(), "Learning in folds"):
            held_out = {name: values[self.folds == fold] for name, values in self.tables[fold].items()}
            chances[self.folds == fold] = self.train(without, fold).chances(held_out)
        return chances


@dataclass(frozen=True, eq=False)
class Learned:
    """A predictor from all searches, and what cross-validation says of it."""

    predictor: Predictor
    examples: Examples
    settings: MetaSettings

    @cached_property
    def chances(self) -> Floats:
        return self.examples.cross_validated()

    @cached_property
    def newcomers_chances(self) -> Floats:
        """Those that the searches would have if no top match had norms."""
        return self.examples.cross_validated([GALLERY_SIDE])

    @cached_property
    def importance(self) -> pd.DataFrame:
        """The EER on the study's own searches from each group of features alone, and from all but that group."""
        mix, groups, rows = self.examples.mix, self.examples.groups, []
        own = slice(mix.searches)
        curves = {ALL_FEATURES: Curve.of(self.chances[own], mix.correct[own])}
        for group in tracked(groups, "Leaving out features"):
            alone, curves[group] = (
                Curve.of(self.examples.cross_validated(without)[own], mix.correct[own])
                for without in (groups.keys() - {group}, [group])
            )
            rows.append((group, alone.eer, curves[group].eer, curves[group].eer - curves[ALL_FEATURES].eer))
        table = pd.DataFrame(rows, columns=["feature", "eer_alone", "eer_without", "rise"])
        if self.settings.bootstrap and table["rise"].notna().all():
            joint = self.settings.changed(confidence=jointly(self.settings.confidence, len(rows)))
            families = [(ALL_FEATURES, group) for group in groups]
            pairs = EerIntervals.of(curves, families, mix.subjects[own], joint).differences
            # Each pair has the lower EER first.
            ends = pairs[["difference_lower", "difference_upper"]].to_numpy(float)
            table[["rise_lower", "rise_upper"]] = np.where(pairs[["predictor"]] == ALL_FEATURES, -ends[:, ::-1], ends)
        return table.sort_values(["rise", "eer_alone"], ascending=[False, True], ignore_index=True)


def scores_of(algorithm: str) -> str:
    """The name of the group of features that another algorithm gives."""
    return f"The scores of {algorithm}"


def learn(
    study: Study,
    partitions: list[Scores],
    mix: Mix,
    seen: Columns,
    others: Sequence[str],
    covariates: Sequence[ProbeCovariate],
    settings: MetaSettings,
) -> Learned | None:
    """Learn from what was seen of each search of the mix, unless too few succeed or too few fail."""
    folds = subject_folds(mix.subjects, settings.seed)
    if not _can_learn(mix, folds):
        return None
    groups: dict[str, Sequence[str]] = {**OWN_FEATURES, GALLERY_SIDE: GALLERY_FEATURES}
    groups |= {scores_of(name): support_names(name) for name in others}
    groups |= {f"The probe's {covariate.name}": covariate.feature_names for covariate in covariates}
    fold_of_subject = np.zeros(len(study.subjects), int)
    fold_of_subject[probe_subjects(partitions)] = folds[: mix.searches]
    tally = GalleryTally.of(study, partitions, fold_of_subject)
    examples = Examples.of(mix, folds, groups, seen, tally)
    partners = [[study.select(name, scores.partition)[name][0] for scores in partitions] for name in others]
    predictor = Predictor(
        algorithm=partitions[0].algorithm,
        distance=partitions[0].distance,
        others=tuple(others),
        tail=max(size_of_tail(settings, scores) for scores in partitions),
        rank=settings.rank,
        **dict(examples.train()),
        non_mated_share=mix.non_mated_share,
        probe_covariates=tuple(covariates),
        for_newcomers=examples.train([GALLERY_SIDE]),
        learned_on=tuple(map(ScoreProfile.of, [partitions, *partners])),
        gallery=tally.stored(study, partitions),
    )
    return Learned(predictor, examples, settings)


def _can_learn(mix: Mix, folds: Ints) -> bool:
    """Whether there are enough of both outcomes, and each fold leaves some of both to learn from."""
    outcomes = (outcome & (mix.weights > 0) for outcome in (mix.correct, ~mix.correct))
    return all(outcome.sum() >= MIN_EXAMPLES and len(np.unique(folds[outcome])) > 1 for outcome in outcomes)
