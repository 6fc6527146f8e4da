"""How a saved predictor judges searches, whether they come one at a time or in a study."""

from collections.abc import Sequence
from typing import TYPE_CHECKING, Any

import numpy as np

from ..arrays import Floats, Texts
from ..errors import InputError
from ..study.scores import NO_SUBJECT, Candidates
from ..wording import counted
from .deciding import Decision, Lineup, Lineups, as_rows, named_values
from .features import (
    GALLERY_FEATURES,
    OWN_FEATURES,
    gallery_features,
    hazard_feature,
    support_features,
    support_names,
    with_own_features,
)
from .gallery import UNKNOWN, KnownGallery
from .one_search import one_search
from .regression import NONE_TRUSTED, Regression
from .searches import Columns, Searches, stacked
from .tails import Tails

if TYPE_CHECKING:
    from .learned import Predictor


class Judge:
    """A predictor, with its numbers laid out for quick use."""

    def __init__(self, predictor: "Predictor") -> None:
        self.predictor, self._terms = predictor, predictor.terms
        self.gallery = KnownGallery(predictor.gallery) if predictor.gallery else None
        self._regression = Regression(
            intercept=predictor.intercept, weights=predictor.weights, cut_off=predictor.cut_off
        )
        self._lineups = Lineups(self.gallery.subjects_of if self.gallery else None)
        self._profile = predictor.learned_on[0] if predictor.learned_on else None
        regressions = filter(None, (self._regression, predictor.for_newcomers))
        needed = {weight.feature for regression in regressions for weight in regression.weights}
        self._needs_fit = "log_hazard" in needed
        computed = [
            *OWN_FEATURES.values(),
            *map(support_names, predictor.others),
            GALLERY_FEATURES if self.gallery else (),
        ]
        if needed.difference(["log_hazard"], *computed, *(own.feature_names for own in predictor.probe_covariates)):
            raise InputError("The predictor has features that scorelens does not compute. Learn it again.")

    def judge(self, tails: Tails, seen: Columns, subjects: Sequence[Any] | Texts, force: bool) -> Columns:
        """Each search's `probability`, whether it is `trusted`, and whether it `is_new` or `is_unlike`.

        `subjects` has the names of the leading candidates' codes.
        """
        features, (is_new, is_unlike) = with_own_features(tails, seen), np.zeros((2, len(tails.top)), bool)
        if self._needs_fit:
            features["log_hazard"] = hazard_feature(tails)
        if self.gallery:
            places = self.gallery.places(subjects, seen["leaders"])
            features |= gallery_features(seen, self.gallery.norms[:, places])
            is_new = (seen["is_top"] & (places == UNKNOWN) & (seen["leaders"] != NO_SUBJECT)).any(axis=1)
        chances, cut_offs = self._regression.chances(features), np.full(len(is_new), self._regression.cut_off)
        if (other := self.predictor.for_newcomers) and is_new.any():
            chances[is_new], cut_offs[is_new] = other.chances(features)[is_new], other.cut_off
        if self._profile and not force:
            is_unlike = self._profile.is_far_from(seen["mean"], seen["sd"])
        trusted = (chances > cut_offs) & ~is_unlike
        return {"probability": chances, "trusted": trusted, "is_new": is_new, "is_unlike": is_unlike}

    def notes(self, candidates: int, new: int, unlike: int) -> list[str]:
        """What its decisions assume, and what it did with so many searches that are new or unlike."""
        predictor, notes = self.predictor, list(self._terms)
        if self._profile and predictor.promise and self._profile.is_outgrown_by(candidates):
            notes.append(
                f"The promise was made for {self._profile.candidates[1]:,} candidates. Among {candidates:,}, more "
                "strangers score high, so learn the predictor again."
            )
        if predictor.for_newcomers and new:
            keeps_promise = predictor.for_newcomers.cut_off < NONE_TRUSTED
            outcome = "" if keeps_promise else " That cannot keep the promise, so such a search is not trusted."
            notes.append(
                f"In {counted(new, 'search', 'searches')} the top match is not of the gallery that the predictor "
                f"learned on, and is judged without the gallery's side.{outcome}"
            )
        if self._profile and unlike:
            notes.append(
                f"In {counted(unlike, 'search', 'searches')} the candidates score far from the "
                f"{self._profile.typical} that the predictor learned on. Such a search is not trusted."
            )
        return notes

    def decide(self, scores: Any, gallery_ids: Any, others: Any, covariates: Any, force: bool) -> Decision:
        predictor, (rows, is_batch) = self.predictor, as_rows(scores)
        force, parts, sizes = force or predictor.forced, [], set()
        partners, known = self._partners(others, rows), self._covariates(covariates, len(rows), force)
        for block, lineup in self._lineups.blocks(rows, gallery_ids):
            search = lineup.search(rows[block], predictor.distance)
            support = {name: lineup.search(own[block], distance) for name, (own, distance) in partners.items()}
            given = support_features(search, support) | {name: values[block] for name, values in known.items()}
            odd_size = self._profile.unlike_size("A search", len(lineup.subjects)) if self._profile else ""
            if not (is_batch or odd_size) and (decision := self._decide_one(search, lineup, given)):
                return decision
            tails = Tails.of(search.scores, predictor.tail, predictor.rank)
            seen = Searches(search, tails, predictor.rank).summary()
            judged = self.judge(tails, seen | given, lineup.subjects, force)
            judged["trusted"] &= force or not odd_size
            parts.append(judged | {"top_match": lineup.top_matches(search, tails)})
            sizes.add((len(lineup.subjects), odd_size))
        judged = stacked(parts)
        notes = self.notes(max(sizes)[0], int(judged.pop("is_new").sum()), int(judged.pop("is_unlike").sum()))
        if odd_size := max(reason for _, reason in sizes):
            outcome = "Its probability may be far off." if force else "Such a search is not trusted."
            notes.append(f"The predictor does not suit this gallery. {odd_size} {outcome}")
        return Decision.of(judged, is_batch, tuple(notes))

    def _decide_one(self, search: Candidates, lineup: Lineup, given: Columns) -> Decision | None:
        """The same for one search, more quickly, or None unless it is an ordinary one."""
        predictor = self.predictor
        one = one_search(search.scores[0], lineup.subjects, predictor.tail, predictor.rank, self.gallery)
        if one is None or (self._profile and self._profile.is_far_from(one.features["mean"], one.features["sd"])):
            return None
        if self._needs_fit:
            given = given | {"log_hazard": hazard_feature(Tails.of(search.scores, predictor.tail, predictor.rank))}
        regression = predictor.for_newcomers if one.is_new and predictor.for_newcomers else self._regression
        chance = regression.chance(one.features | {name: float(values[0]) for name, values in given.items()})
        notes = self.notes(len(lineup.subjects), int(one.is_new), 0)
        return Decision(one.top_match, chance > regression.cut_off, chance, notes=tuple(notes))

    def _partners(self, others: Any, rows: Floats) -> dict[str, tuple[Floats, bool]]:
        """The scores of each other algorithm that it needs, and whether those are distances."""
        partners = {}
        for name, scores in named_values(others, "others", self.predictor.others).items():
            directions = {own.algorithm: own.distance for own in self.predictor.learned_on}
            if name not in directions:
                raise InputError(f"The predictor does not record which way the scores of {name} run. Learn it again.")
            partners[name] = as_rows(scores, f"others['{name}']")[0], directions[name]
            if partners[name][0].shape != rows.shape:
                raise InputError(f"The scores of {name} must be of the same searches and gallery, in the same order.")
        return partners

    def _covariates(self, covariates: Any, searches: int, force: bool) -> Columns:
        needed, features = self.predictor.probe_covariates, {}
        given = named_values(covariates, "covariates", [covariate.name for covariate in needed])
        for covariate in needed:
            if (values := np.atleast_1d(np.asarray(given[covariate.name], object))).shape != (searches,):
                raise InputError(f"covariates['{covariate.name}'] takes one value for each search.")
            features.update(covariate.features(values, force))
        return features
