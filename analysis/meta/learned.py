"""A calibrated probability that the top match is right: logistic regression on a search's features."""

from hashlib import sha256
from os import PathLike
from pathlib import Path
from typing import Annotated, Any, Literal, Self

import numpy as np
import pandas as pd
from pydantic import Field, FiniteFloat, PositiveInt, ValidationError, field_validator
from scipy.special import expit

from ..arrays import Bools, Floats, Ints
from ..errors import InputError, check_type
from ..files import writing
from ..settings import Settings
from ..study.scores import Scores
from ..study.study import Study
from ..wording import listed
from .features import features
from .score_profile import ScoreProfile
from .settings import MIN_TAIL, TailSettings

# Fewer right or wrong matches than this cannot teach anything.
MIN_EXAMPLES = 10
MAX_FILE_BYTES = 10**6
FORMAT_VERSION = 2
TRUSTED_ABOVE = 0.5


class Weight(Settings):
    feature: str
    mean: FiniteFloat  # which also stands in for a missing value
    slope: FiniteFloat


class Predictor(Settings):
    """A learned predictor: the chance that a search's top match is right, from the search's scores.

    `meta(study).predictor` gives one, and `predict(other, predictor=...)` applies it or its file.

    Attributes
    ----------
    algorithm : str
        The one whose searches it learned on, and is for.
    others : tuple of str
        Further algorithms whose scores it needs, under these names. `meta(..., alone=True)` learns one without any.
    tail, rank : int
        The size of the tail that it fits, and the rank within which a search counts as a success.

    Examples
    --------
    >>> faces = scorelens.load_example("orl")
    >>> print(scorelens.meta(faces, algorithm="LRPCA").predictor)
    learned on LRPCA, with PCA
    >>> scorelens.meta(faces, algorithm="LRPCA", alone=True).predictor.others
    ()
    """

    format: Literal[2] = 2
    algorithm: str
    distance: bool
    others: tuple[str, ...]
    tail: Annotated[int, Field(ge=MIN_TAIL)]
    rank: PositiveInt
    intercept: FiniteFloat
    weights: tuple[Weight, ...]
    learned_on: tuple[ScoreProfile, ...] = ()  # its own algorithm's, and then the others'. Format 1 has none
    # What a user chose on adding it to a study: its algorithm's name there, and to use it whatever the scores are like.
    applied_to: str = ""
    forced: bool = False

    @field_validator("format", mode="before")
    @classmethod
    def _migrated(cls, version: Any) -> Any:
        """Format 1 is format 2 without the fields that have defaults."""
        return FORMAT_VERSION if version == 1 else version

    @classmethod
    def from_json(cls, text: bytes, name: str) -> Self:
        """Read one from the content of a file with this name."""
        try:
            return cls.model_validate_json(text[:MAX_FILE_BYTES])
        except ValidationError as invalid:
            versions = [fault["input"] for fault in invalid.errors() if fault["loc"] == ("format",)]
            if versions and isinstance(versions[0], int) and versions[0] > FORMAT_VERSION:
                raise InputError(f"{name} was saved by a newer scorelens. Upgrade to open it.") from None
            raise InputError(f"{name} is not a predictor that scorelens saved.") from None

    @classmethod
    def read(cls, path: str | PathLike[str]) -> Self:
        """Read one that was saved, by this release or an earlier one."""
        check_type("path", path, str | PathLike, "the name of a file")
        try:
            with Path(path).open("rb") as stream:
                return cls.from_json(stream.read(MAX_FILE_BYTES), Path(path).name)
        except OSError as error:
            raise InputError(f"{path} cannot be read: {error.strerror}.") from None

    def to_json(self) -> str:
        """Give what `save` writes."""
        return self.model_dump_json(indent=2)

    def save(self, path: str | PathLike[str]) -> None:
        """Write it as JSON, which holds only numbers and the algorithms' names.

        Parameters
        ----------
        path : str or path

        Examples
        --------
        >>> faces = scorelens.load_example("orl")
        >>> scorelens.meta(faces, algorithm="LRPCA").predictor.save("predictor.json")
        >>> len(scorelens.predict(faces, predictor="predictor.json").table)
        200
        """
        check_type("path", path, str | PathLike, "the name of a file")
        with writing(str(path)):
            Path(path).write_text(self.to_json(), "utf-8")

    def __str__(self) -> str:
        needs = f", with {listed(self.others)}" if self.others else " alone"
        return f"learned on {self.algorithm}{needs}"

    def __repr__(self) -> str:
        # With a digest, since the server's cache tells settings apart by their repr.
        return f"<Predictor {sha256(self.to_json().encode()).hexdigest()[:12]}, {self}>"


def read_if_named(given: Any) -> Any:
    """The predictor in a file, if this is a file's name. Only calls and commands may name one, and no address."""
    return Predictor.read(given) if isinstance(given, str | PathLike) else given


def probabilities(predictor: Predictor, study: Study, scores: Scores) -> Floats:
    """Each search's chance of success."""
    table = features(study, scores, TailSettings.of(tail=predictor.tail, rank=predictor.rank), predictor.others)
    if list(table.columns) != [weight.feature for weight in predictor.weights]:
        raise InputError("The predictor does not have the features that scorelens computes. Learn it again.")
    return _apply(predictor.intercept, predictor.weights, table)


def can_learn(correct: Bools, folds: Ints) -> bool:
    """Whether there are enough of both outcomes, and each fold leaves some of both to learn from."""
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
    chances = np.empty(len(table))
    for fold in np.unique(folds):
        held_out = folds == fold
        chances[held_out] = _apply(*train(table[~held_out], correct[~held_out]), table[held_out])
    return chances


def _apply(intercept: float, weights: tuple[Weight, ...], table: pd.DataFrame) -> Floats:
    centred = np.nan_to_num(table.to_numpy() - [weight.mean for weight in weights])
    chances = expit(intercept + centred @ [weight.slope for weight in weights])
    return np.where(table["top_score"].isna() & (table["no_fit"] == 1), 0, chances)
