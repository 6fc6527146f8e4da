"""A calibrated probability that the top match is right: logistic regression on a search's features."""

from pathlib import Path
from typing import Literal, Self

import numpy as np
import pandas as pd
from pydantic import FiniteFloat, ValidationError
from scipy.special import expit

from ..arrays import Bools, Floats, Ints
from ..errors import InputError
from ..resampling import FOLDS
from ..settings import Settings
from ..study.scores import Scores
from ..study.study import Study
from ..wording import listed
from .features import features
from .settings import TailSettings

# Fewer right or wrong matches than this cannot teach anything.
MIN_EXAMPLES = 10
MAX_FILE_BYTES = 10**6


class Weight(Settings):
    feature: str
    mean: FiniteFloat  # which also stands in for a missing value
    slope: FiniteFloat


class Predictor(Settings):
    """It is saved as JSON, which holds numbers and names only."""

    format: Literal[1] = 1
    algorithm: str
    distance: bool
    others: tuple[str, ...]
    tail: int
    rank: int
    intercept: FiniteFloat
    weights: tuple[Weight, ...]

    @classmethod
    def from_json(cls, text: bytes, name: str) -> Self:
        try:
            return cls.model_validate_json(text[:MAX_FILE_BYTES])
        except ValidationError:
            raise InputError(f"{name} is not a predictor that scorelens saved.") from None

    @classmethod
    def read(cls, path: str | Path) -> Self:
        try:
            with Path(path).open("rb") as stream:
                return cls.from_json(stream.read(MAX_FILE_BYTES), Path(path).name)
        except OSError as error:
            raise InputError(f"{path} cannot be read: {error.strerror}.") from None

    def to_json(self) -> str:
        return self.model_dump_json(indent=2)

    def save(self, path: str | Path) -> None:
        try:
            Path(path).write_text(self.to_json(), "utf-8")
        except OSError as error:
            raise InputError(f"{path} cannot be written: {error.strerror}.") from None

    def probabilities(self, study: Study, scores: Scores) -> Floats:
        if missing := [name for name in self.others if name not in study.algorithms]:
            raise InputError(f"The predictor also needs the scores of {listed(missing)}, under the same names.")
        if scores.distance != self.distance:
            raise InputError(
                f"The predictor was learned on {self.algorithm}, whose scores run the other way than those of "
                f"{scores.label}."
            )
        table = features(study, scores, TailSettings.of(tail=self.tail, rank=self.rank), self.others)
        if list(table.columns) != [weight.feature for weight in self.weights]:
            raise InputError("The predictor does not have the features that scorelens computes. Learn it again.")
        return _apply(self.intercept, self.weights, table)


def can_learn(correct: Bools, folds: Ints) -> bool:
    """Each fold must leave both outcomes to learn from."""
    return all(outcome.sum() >= MIN_EXAMPLES and len(np.unique(folds[outcome])) > 1 for outcome in (correct, ~correct))


def train(table: pd.DataFrame, correct: Bools) -> tuple[float, tuple[Weight, ...]]:
    from sklearn.linear_model import LogisticRegression

    means, sds = table.mean().fillna(0), table.std().fillna(0)
    sds = sds.where(sds > 0, 1)
    model = LogisticRegression(solver="newton-cholesky", tol=1e-8).fit(
        ((table - means) / sds).fillna(0).to_numpy(), correct
    )
    slopes = model.coef_[0] / sds
    return float(model.intercept_[0]), tuple(
        Weight(feature=name, mean=means[name], slope=slopes[name]) for name in table.columns
    )


def cross_validated(table: pd.DataFrame, correct: Bools, folds: Ints) -> Floats:
    """Each probe's probability, from a model that never saw its subject."""
    probabilities = np.empty(len(table))
    for held_out in (folds == fold for fold in range(FOLDS) if fold in folds):
        probabilities[held_out] = _apply(*train(table[~held_out], correct[~held_out]), table[held_out])
    return probabilities


def _apply(intercept: float, weights: tuple[Weight, ...], table: pd.DataFrame) -> Floats:
    centred = np.nan_to_num(table.to_numpy() - [weight.mean for weight in weights])
    probabilities = expit(intercept + centred @ [weight.slope for weight in weights])
    return np.where(table["top_score"].isna() & (table["no_fit"] == 1), 0, probabilities)
