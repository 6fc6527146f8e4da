"""The gallery's side: how high each gallery subject scores against other people. Some score high against everyone."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass
from typing import Annotated, Any, Self

import numpy as np
from pydantic import Field, FiniteFloat, model_validator

from ..arrays import Floats, Ints, Texts
from ..resampling import FOLDS
from ..settings import Settings
from ..study.scores import Axis, Scores
from ..study.study import Study
from .searches import mean_and_sd, some_searches, without_top

UNKNOWN = -1  # the place of a subject without norms of its own. The pooled ones come last
HIGH = 0.98
# Each subject starts with so many searches of the pooled kind, so that a few of its own cannot mislead.
PRIOR_SEARCHES = 20
# Of a partition, enough searches for the norms are read: this many, or more where they are short.
MOST_SEARCHES, MOST_CELLS = 2_000, 4_000_000
# In SDs of a search: the furthest that a score counts, the least spread of a subject, and the histogram's bins.
FURTHEST, LEAST_SD, BIN_WIDTH, BINS = 10, 0.1, 0.2, 30


class GalleryNorms(Settings):
    """Each gallery subject's scores in other people's searches, in SDs of each search. The last value is pooled."""

    subjects: tuple[str, ...]
    mean: tuple[FiniteFloat, ...]
    sd: tuple[Annotated[FiniteFloat, Field(gt=0)], ...]
    high: tuple[FiniteFloat, ...]  # the 98th percentile
    samples: tuple[tuple[str, str], ...] = ()  # each gallery sample's id and its subject, if those differ

    @model_validator(mode="after")
    def _one_for_each(self) -> Self:
        if not len(self.mean) == len(self.sd) == len(self.high) == len(self.subjects) + 1:
            raise ValueError("needs a value for each subject, and a pooled one")
        return self


class KnownGallery:
    """Looks up the subjects and the norms that a predictor has stored."""

    def __init__(self, stored: GalleryNorms) -> None:
        self.norms = np.array([stored.mean, stored.sd, stored.high])
        self._places = {name: place for place, name in enumerate(stored.subjects)}
        self._owners = dict(stored.samples)

    def place(self, subject: object) -> int:
        return self._places.get(str(subject), UNKNOWN)

    def places(self, subjects: Sequence[object] | Texts, codes: Ints) -> Ints:
        """The places among the norms of the subjects with these codes."""
        distinct, inverse = np.unique(codes, return_inverse=True)
        return np.array([self.place(subjects[code]) if code >= 0 else UNKNOWN for code in distinct.tolist()])[inverse]

    def subjects_of(self, ids: Sequence[Any]) -> Sequence[Any]:
        """Whose these gallery entries are. They may be named by subject or by sample, whichever fits more of them."""
        if not self._owners or all(map(self._places.__contains__, ids)):
            return ids
        names = list(map(str, ids))
        if sum(map(self._owners.__contains__, names)) <= sum(map(self._places.__contains__, names)):
            return ids
        return list(map(self._owners.get, names, ids))


@dataclass(frozen=True, eq=False)
class GalleryTally:
    """What the norms are made of, by fold, so that any folds can be left out."""

    subjects: Ints  # the gallery's, as codes of the study
    places: Ints  # of each of the study's subjects among those, and last of no subject
    moments: Floats  # the scores' sum and that of their squares × folds × gallery subjects
    histograms: Ints  # folds × gallery subjects × bins

    @classmethod
    def of(cls, study: Study, partitions: Sequence[Scores], folds: Ints) -> Self:
        """`folds` has the fold of each of the study's subjects."""
        subjects = np.unique(np.concatenate([scores.gallery_subjects for scores in partitions]))
        places = np.full(len(study.subjects) + 1, UNKNOWN)
        places[subjects] = np.arange(len(subjects))
        moments, histograms = np.zeros((2, FOLDS, len(subjects))), np.zeros((FOLDS, len(subjects), BINS), np.int32)
        for scores in partitions:
            for search in some_searches(scores, max(MOST_SEARCHES, MOST_CELLS // scores.search_width)):
                owners = scores.probes.subjects[search.probes, None]
                mean, sd = mean_and_sd(search.scores, without_top(search.scores))
                with np.errstate(invalid="ignore", divide="ignore"):
                    standardised = (search.scores - mean[:, None]) / sd[:, None]
                counted = np.isfinite(standardised) & (search.subjects != owners)
                values = standardised[counted].clip(-FURTHEST, FURTHEST)
                cells = (folds[owners] * len(subjects) + places[search.subjects])[counted]
                np.add.at(moments[0].ravel(), cells, values.astype(float))
                np.add.at(moments[1].ravel(), cells, values.astype(float) ** 2)
                bins = (values / BIN_WIDTH).astype(int).clip(0, BINS - 1)
                np.add.at(histograms.ravel(), cells * BINS + bins, np.int32(1))
        return cls(subjects, places, moments, histograms)

    def norms(self, without: Collection[int | None] = ()) -> Floats:
        """Rows of the subjects' means, SDs and high scores in all other folds, each followed by the pooled one."""
        sums = np.zeros((len(self.subjects) + 1, 2 + BINS))
        for fold in range(FOLDS):
            if fold not in without:
                sums[:-1, :2] += self.moments[:, fold].T
                sums[:-1, 2:] += self.histograms[fold]
        pooled = sums.sum(axis=0)
        if not pooled[2:].any():  # no search has any spread, so no feature will exist
            pooled[2] = 1
        sums += PRIOR_SEARCHES * pooled / pooled[2:].sum()
        sums /= sums[:, 2:].sum(axis=1, keepdims=True)
        mean, squares, shares = sums[:, 0], sums[:, 1], sums[:, 2:]
        running = shares.cumsum(axis=1)
        subjects, bins = np.arange(len(sums)), (running >= HIGH).argmax(axis=1)
        high = BIN_WIDTH * (bins + 1 - (running[subjects, bins] - HIGH) / shares[subjects, bins])
        return np.array([mean, np.sqrt(np.maximum(squares - mean**2, LEAST_SD**2)), high])

    def stored(self, study: Study, partitions: Sequence[Scores]) -> GalleryNorms:
        """The norms from all folds, under the subjects' names."""
        gallery = Axis.union([scores.gallery for scores in partitions])
        owners = study.subjects[gallery.subjects]
        # Ids that only count the columns would be mistaken for other people's.
        are_names = (gallery.ids != owners).any() and (gallery.ids != np.arange(len(gallery)).astype(str)).any()
        samples = sorted(zip(gallery.ids, owners, strict=True)) if are_names else ()
        mean, sd, high = map(tuple, self.norms().round(4).tolist())
        subjects = tuple(study.subjects[self.subjects])
        return GalleryNorms(subjects=subjects, mean=mean, sd=sd, high=high, samples=tuple(samples))
