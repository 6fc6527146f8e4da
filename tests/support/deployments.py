"""Predictors that promise an error rate on synthetic searches, and are then used on many more."""

from collections.abc import Iterator
from typing import Any

import numpy as np

import scorelens
from tests.support.simulated_matchers import Array, Gallery, searches

ENROLLED, LATER_SEARCHES = 250, 30_000


def _later_searches(
    matcher: str, gallery: Gallery, non_mated_share: float, random: np.random.Generator, count: int
) -> tuple[Array, Array]:
    """Searches of everyone in the gallery, and of people who were never in it. Gives their scores, and which fail."""
    strangers = round(non_mated_share * count)
    whose = random.integers(len(gallery), size=count - strangers)
    parts = (searches(matcher, gallery, whose, random), searches(matcher, gallery, [-1] * strangers, random))
    scores = np.vstack(parts).astype(np.float32)
    is_mate = np.append(whose, [-1] * strangers)[:, None] == np.arange(len(gallery))
    mates, rivals = (scores.max(axis=1, where=chosen, initial=-np.inf) for chosen in (is_mate, ~is_mate))
    return scores, mates <= rivals


def outcome(values: Array, trusted: Array, is_wrong: Array, risk: float) -> tuple[float, float]:
    """The true risk, and the share that is trusted as a part of what the best cut-off would trust."""
    order = np.argsort(-np.nan_to_num(values, nan=-np.inf))
    risks = np.cumsum(is_wrong[order]) / np.arange(1, len(order) + 1)
    best = np.max(np.flatnonzero(risks <= risk), initial=0) + 1
    return is_wrong[trusted].sum() / max(trusted.sum(), 1), trusted.sum() / best


def deployments(
    matcher: str,
    subjects: int,
    each: int,
    share: float,
    risk: float,
    seed: int,
    count: int,
    later: int = LATER_SEARCHES,
) -> Iterator[dict[str, Any]]:
    """Learn `count` times, from `each` searches of some `subjects` of one gallery, with a `share` that has no mate.

    Gives the true risk of the learned predictor, of the Weibull, and of the predictor on a gallery of other people.
    """
    random, names = np.random.default_rng(seed), np.array([f"s{number}" for number in range(ENROLLED)])
    galleries = [Gallery.of(ENROLLED, random) for _ in range(2)]
    (scores, is_wrong), (elsewhere, is_wrong_elsewhere) = (
        _later_searches(matcher, own, share, random, later) for own in galleries
    )
    log_hazards = scorelens.decide(scores, names).log_hazard
    for _ in range(count):
        whose = random.choice(ENROLLED, subjects, replace=False).repeat(each)
        study = scorelens.Study.from_matrix(
            searches(matcher, galleries[0], whose, random), names[whose].tolist(), names.tolist()
        )
        evaluated = scorelens.meta(study, risk=risk, non_mated_share=share)
        cut_offs = evaluated.rules.set_index("predictor")["cut_off"]
        results = {"weibull": outcome(log_hazards, log_hazards > cut_offs["weibull"], is_wrong, risk)}
        if "learned" in cut_offs:
            known, new = (
                evaluated.predictor.decide(scores, names),
                evaluated.predictor.decide(elsewhere, np.char.add("new ", names)),
            )
            results["learned"] = outcome(known.probability, known.trusted, is_wrong, risk)
            results["new gallery"] = outcome(new.probability, new.trusted, is_wrong_elsewhere, risk)
        for rule, (true_risk, of_best) in results.items():
            yield {"rule": rule, "is_promised": of_best > 0, "is_broken": true_risk > risk, "of_best": of_best}
