"""The learned predictor as it is saved and deployed."""

import re
from hashlib import sha256
from os import PathLike
from pathlib import Path
from typing import Annotated, Any, Literal, Self

import numpy as np
from pydantic import (
    ConfigDict,
    Field,
    FiniteFloat,
    PositiveInt,
    SerializerFunctionWrapHandler,
    ValidationError,
    field_validator,
    model_serializer,
)

from ..errors import InputError, check_type
from ..files import writing
from ..lazy import cached_property
from ..settings import Settings
from ..wording import listed
from .deciding import Decision
from .gallery import GalleryNorms
from .judging import Judge
from .probe_covariates import ProbeCovariate
from .regression import NONE_TRUSTED, TRUSTED_ABOVE, Regression, Share, Weight
from .score_profile import ScoreProfile
from .settings import MIN_TAIL

MAX_FILE_BYTES = 10**8  # enough for a gallery of a million subjects
FORMAT_VERSION = 3


class Promise(Settings):
    """At most the share `risk` of the trusted searches fail, with this confidence."""

    risk: Share
    confidence: Share


class Predictor(Settings):
    """A learned predictor: the chance that a search's top match is right, from the search's scores.

    `meta(study).predictor` gives one, and `load_predictor` reads one that was saved. Its `decide` judges searches as
    they happen, and `predict(other, predictor=...)` those of a study.

    Attributes
    ----------
    algorithm : str
        The one whose searches it learned on, and is for.
    others : tuple of str
        Further algorithms whose scores it needs, under these names. `meta(..., alone=True)` learns one without any.
    tail, rank : int
        The size of the tail that it looks at, and the rank within which a search counts as a success.
    cut_off : float
        It trusts a search whose probability is above this: 0.5, or what keeps its promise.
    non_mated_share : float or None
        The share of searches with no mate in the gallery that its probabilities assume. Formats 1 and 2 have none.
    promise : Promise or None
        The `risk` and the `confidence` that it was learned for.

    Examples
    --------
    >>> faces = scorelens.load_example("orl")
    >>> print(scorelens.meta(faces, algorithm="LRPCA").predictor)
    learned on LRPCA, with PCA
    >>> scorelens.meta(faces, algorithm="LRPCA", alone=True).predictor.others
    ()
    """

    model_config = ConfigDict(ignored_types=(cached_property,))

    format: Literal[3] = 3
    algorithm: str
    distance: bool
    others: tuple[str, ...]
    tail: Annotated[int, Field(ge=MIN_TAIL)]
    rank: PositiveInt
    intercept: FiniteFloat
    weights: tuple[Weight, ...]
    cut_off: Share = TRUSTED_ABOVE
    non_mated_share: Share | None = None
    promise: Promise | None = None
    probe_covariates: tuple[ProbeCovariate, ...] = ()
    for_newcomers: Regression | None = None  # without the gallery's side, for a top match that has no norms
    learned_on: tuple[ScoreProfile, ...] = ()  # its own algorithm's, and then the others'. Format 1 has none
    # What a user chose on adding it to a study: its algorithm's name there, and to use it whatever the scores are like.
    applied_to: str = ""
    forced: bool = False
    gallery: GalleryNorms | None = None

    @field_validator("format", mode="before")
    @classmethod
    def _migrated(cls, version: Any) -> Any:
        """Earlier formats only lack fields that have defaults."""
        return FORMAT_VERSION if version in (1, 2) else version

    @model_serializer(mode="wrap")
    def _without_absent(self, serialise: SerializerFunctionWrapHandler) -> dict[str, Any]:
        """A report's study.toml holds it too, and TOML has no null."""
        return {name: value for name, value in serialise(self).items() if value is not None}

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

    def changed(self, **values: Any) -> Self:
        """A copy with these values, and with nothing that was derived from the old ones."""
        return self.model_construct(**(dict(self) | values))

    @property
    def terms(self) -> list[str]:
        """What it assumes and promises, as its decisions state it."""
        if self.non_mated_share is None:
            return ["The predictor does not record what share of its searches had no mate in the gallery."]
        if self.non_mated_share:
            terms = [f"The predictor assumes that {as_percent(self.non_mated_share)} of searches have no mate."]
        else:
            terms = ["The predictor assumes that every search has a mate in the gallery."]
        if self.promise:
            promise = f"at most {as_percent(self.promise.risk)} of the trusted searches fail"
            if self.cut_off == NONE_TRUSTED:
                terms.append(f"Its data could not support the promise that {promise}, so it trusts none.")
            else:
                confidence = as_percent(self.promise.confidence)
                terms.append(f"Among searches like those that it learned on, {promise}, with {confidence} confidence.")
        return terms

    @property
    def file_name(self) -> str:
        """A name for its file, after its algorithm."""
        return "-".join([*re.findall(r"\w+", self.algorithm[:60]), "predictor.json"])

    @cached_property
    def _judge(self) -> Judge:
        return Judge(self)

    def decide(
        self, scores: Any, gallery_ids: Any, *, others: Any = None, covariates: Any = None, force: bool = False
    ) -> Decision:
        """Say whether to trust one search, or each of a batch. No decision depends on another search.

        Parameters
        ----------
        scores : array-like
            The search's scores in the algorithm's own units, with NaN for a failed comparison. A batch has a row for
            each search.
        gallery_ids : sequence
            Whose each score is: subjects, which may repeat, or the ids of the gallery samples that it learned on. In a
            batch of candidate lists, each search has its own row of them.
        others : dict, optional
            The scores of each algorithm in its `others`, shaped and ordered as `scores`.
        covariates : dict or pandas.DataFrame, optional
            The probe's value of each covariate that it learned from, or None for one that is missing.
        force : bool
            Go by the probability even where the scores, or their number, are far from those that it learned on.

        Returns
        -------
        Decision

        Examples
        --------
        >>> predictor = scorelens.meta(scorelens.load_example("searches"), risk=0.05, non_mated_share=0.1).predictor
        >>> scores = [20 + number % 13 for number in range(99)] + [70]
        >>> decision = predictor.decide(scores, [f"P{number:03}" for number in range(1, 101)])
        >>> decision.top_match, decision.trusted, decision.notes[0]
        ('P100', True, 'The predictor assumes that 10% of searches have no mate.')
        """
        check_type("force", force, bool | np.bool_, "True or False")
        return self._judge.decide(scores, gallery_ids, others, covariates, bool(force))

    def to_json(self) -> str:
        """Give what `save` writes."""
        return self.model_dump_json(indent=2)

    def save(self, path: str | PathLike[str]) -> None:
        """Write it as JSON, which holds numbers, the algorithms' names and the gallery's ids, but no score.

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
        more = [*self.others, *(f"the probe's {covariate.name}" for covariate in self.probe_covariates)]
        needs = f", with {listed(more)}" if more else " alone"
        return f"learned on {self.algorithm}{needs}"

    def __repr__(self) -> str:
        # With a digest, since the server's cache tells settings apart by their repr.
        return f"<Predictor {sha256(self.to_json().encode()).hexdigest()[:12]}, {self}>"


def read_if_named(given: Any) -> Any:
    """The predictor in a file, if this is a file's name. Only calls and commands may name one, and no address."""
    return Predictor.read(given) if isinstance(given, str | PathLike) else given


def as_percent(share: float) -> str:
    return f"{100 * share:.3g}%"
