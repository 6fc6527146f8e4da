"""Which of a study's scores a saved predictor is for, and whether they are like those that it learned from."""

import math
from collections.abc import Iterator, Sequence
from dataclasses import replace

import numpy as np

from ..arrays import factorize
from ..errors import InputError, blaming
from ..study.scores import Axis, Scores
from ..study.study import Study
from ..wording import listed
from .features import companion_scores
from .gallery import UNKNOWN, GalleryTally, KnownGallery
from .learned import Predictor
from .score_profile import GALLERY_FACTOR, ScoreProfile

# How many times nearer or further than it expects a predictor of format 1 may find its mean top score.
TOP_SCORE_FACTOR = 2.5
# Among so many subjects, a correlation this high between two sets of their means is no chance.
FEWEST_COMPARED, CLEAR_CORRELATION = 20, 0.6


class Unlike(InputError):
    """The scores are unlike those that a predictor learned from. The user may overrule that."""

    algorithm: str
    reasons: str  # the message without its remedy, for which a page has a button


def algorithm_for(predictor: Predictor, study: Study, asked: str | None) -> str:
    """The algorithm that it is to decide on: the one asked for, or else its own, or else the only one that can be."""
    possible = [name for name in study.algorithms if name not in predictor.others]
    name = asked or predictor.applied_to or (possible[0] if len(possible) == 1 else predictor.algorithm)
    if name in possible:
        return name
    with blaming("predictor"):
        if name in predictor.others or not possible:
            raise InputError(
                f"The predictor is for {predictor.algorithm}. It uses {listed(predictor.others)} only to check that "
                "one's top match."
            )
        raise InputError(
            f"The predictor was learned on {predictor.algorithm}, and this study has no '{name}'. Say which "
            f"algorithm that is here: {listed(possible)}."
        )


def with_known_subjects(study: Study, known: KnownGallery) -> Study:
    """Give the gallery's samples the subjects that the predictor has for them, if the study has none of its own."""
    names = study.subjects.tolist()
    if (owners := list(known.subjects_of(names))) == names or any(scores.has_mate.any() for scores in study.scores):
        return study
    codes, subjects = factorize(np.array(owners, object), sort=True)

    def regrouped(scores: Scores) -> Scores:
        probes, gallery = (Axis(axis.ids, codes[axis.subjects]) for axis in (scores.probes, scores.gallery))
        return replace(scores, probes=probes, gallery=gallery)

    per_subject = study.covariates.per_subject.iloc[np.unique(codes, return_index=True)[1]]
    covariates = replace(study.covariates, per_subject=per_subject.reset_index(drop=True))
    scores = tuple(map(regrouped, study.scores))
    return replace(study, scores=scores, subjects=subjects.to_numpy(object), covariates=covariates)


def check_suitable(predictor: Predictor, study: Study, partitions: Sequence[Scores], force: bool) -> list[str]:
    """Refuse scores that the predictor cannot judge or, unless forced, does not know. Give the notes on its use."""
    name = partitions[0].algorithm
    if partitions[0].distance != predictor.distance:
        raise InputError(
            f"The predictor was learned on {predictor.algorithm}, whose scores run the other way than those of {name}. "
            f"If these are {'distances' if predictor.distance else 'similarities'} too, say so on the Files page, or "
            f"with --{'distance' if predictor.distance else 'similarity'} (distance={predictor.distance})."
        )
    reasons = [reason for scores in partitions for reason in _differences(predictor, study, scores)]
    notes = []
    if name != predictor.algorithm and predictor.algorithm in study.algorithms:
        reasons.insert(0, f"It is for {predictor.algorithm}, which this study has too.")
    elif name != predictor.algorithm:
        notes.append(f"The predictor was learned on {predictor.algorithm}, and {name} is taken to be that algorithm.")
    if reasons:
        unlike = " ".join([f"The predictor of {predictor.algorithm} does not suit these scores.", *reasons])
        if not force:
            error = Unlike(f"{unlike} Learn one on scores like these, or overrule this with --force (force=True).")
            error.algorithm, error.reasons = name, unlike
            raise error
        notes.append(f"{unlike} It was used all the same, so its probabilities may be far off.")
    if predictor.gallery and _has_other_people(KnownGallery(predictor.gallery), study, partitions):
        notes.append(
            "The gallery's subjects do not score as those of the same names did when the predictor learned. If they "
            "are other people, give them other ids, or the probabilities may be far off."
        )
    if not predictor.learned_on:
        notes.append(
            "This predictor is of an earlier format, which does not record its gallery's size, so these scores were "
            "checked only roughly. Learn it again for the full check."
        )
    return notes


def _differences(predictor: Predictor, study: Study, scores: Scores) -> Iterator[str]:
    others = [companion_scores(study, name, scores) for name in predictor.others]
    if missing := [name for name, other in zip(predictor.others, others, strict=True) if other is None]:
        raise InputError(
            f"The predictor also needs the scores of {listed(missing)} for the same probes, under the same names. Add "
            f"them, or save a predictor that sees {predictor.algorithm} alone (--alone, or alone=True)."
        )
    if not predictor.learned_on:
        yield from _rough_differences(predictor, scores)
    for profile, own in zip(predictor.learned_on, [scores, *filter(None, others)], strict=False):
        yield from profile.differences(own)


def _has_other_people(known: KnownGallery, study: Study, partitions: Sequence[Scores]) -> bool:
    """Whether the gallery's subjects clearly differ in how high they score, but not as their namesakes did."""
    halves = np.arange(len(study.subjects)) % 2
    tally = GalleryTally.of(study, partitions, halves)
    places = known.places(study.subjects, tally.subjects)
    is_known = places != UNKNOWN
    means = np.array([known.norms[0, places], *(tally.norms([half])[0, :-1] for half in (0, 1))])[:, is_known]
    if is_known.sum() < FEWEST_COMPARED or not np.ptp(means, axis=1).all():
        return False
    (_, *with_stored), (*_, between_halves), _ = np.corrcoef(means)
    return bool(between_halves > CLEAR_CORRELATION > 2 * max(with_stored))


def _rough_differences(predictor: Predictor, scores: Scores) -> Iterator[str]:
    """What a predictor of format 1 can tell from its tail's size and the means of its features."""
    if scores.candidates_per_probe * GALLERY_FACTOR < predictor.tail:
        yield (
            f"A search of {scores.label} has {scores.candidates_per_probe:,} candidates, and it learned on tails of "
            f"{predictor.tail:,}."
        )
    means, new = {weight.feature: weight.mean for weight in predictor.weights}, ScoreProfile.of([scores])
    top, t_norm = means.get("top_score", 0), math.sinh(min(abs(means.get("t_norm", 0)), 100))
    # Among like scores, its mean top score lies about its mean T-norm above the other candidates.
    lead = t_norm * new.sd[1]
    if not lead / TOP_SCORE_FACTOR <= top - new.mean[1] <= lead * TOP_SCORE_FACTOR:
        yield (
            f"In {scores.label} the candidates score about {new.typical}, and it learned on top scores of about "
            f"{0 - top if predictor.distance else top:.4g} that stood out by {t_norm:.1f} SDs."
        )
