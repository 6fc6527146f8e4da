"""How a saved predictor judges searches, whether they come one at a time or in a study."""

from collections.abc import Sequence
from typing import TYPE_CHECKING, Any

import numpy as np

from ..arrays import Floats, Texts
from ..errors import InputError
from ..wording import counted
from .deciding import Decision, Lineups, as_rows, named_values
from .features import beyond_tail, gallery_features, with_own_features
from .gallery import UNKNOWN, KnownGallery
from .regression import NONE_TRUSTED, Regression
from .searches import Columns, Searches, stacked
from .tails import Tails
from .weibull import WeibullFits

if TYPE_CHECKING:
    from .learned import Predictor


class Judge:
    """A predictor, with its numbers laid out for quick use."""

    def __init__(self, predictor: "Predictor") -> None:
        self.predictor, self.terms = predictor, predictor.terms
        self.gallery = KnownGallery(predictor.gallery) if predictor.gallery else None
        self._regression = Regression(
            intercept=predictor.intercept, weights=predictor.weights, cut_off=predictor.cut_off
        )
        self._needs_fit = any(weight.feature == "log_hazard" for weight in predictor.weights)  # formats 1 and 2 do
        self._lineups = Lineups(self.gallery.subjects_of if self.gallery else None)

    def judge(self, tails: Tails, seen: Columns, subjects: Sequence[Any] | Texts, force: bool) -> Columns:
        """Each search's `probability`, whether it is `trusted`, and whether it `is_new` or `is_unlike`.

        `subjects` has the names of the leading candidates' codes.
        """
        features, is_new = with_own_features(tails, seen), np.zeros(len(tails.top), bool)
        if self._needs_fit:
            features["log_hazard"] = np.arcsinh(WeibullFits.of(tails).log_hazard(tails.top[:, None])[:, 0])
        if self.gallery:
            places = self.gallery.places(subjects, seen["leaders"])
            features |= gallery_features(seen, self.gallery.norms[:, places])
            is_new = (seen["is_top"] & (places == UNKNOWN)).any(axis=1)
        chances = self._regression.chances(features)
        trusted = chances > self._regression.cut_off
        if (other := self.predictor.for_newcomers) and is_new.any():
            chances = np.where(is_new, other.chances(features), chances)
            trusted = np.where(is_new, chances > other.cut_off, trusted)
            is_new &= tails.gap > 0  # among many that tie, none has norms of its own
        is_unlike = np.zeros(len(chances), bool)
        if self.predictor.learned_on and not force:
            is_unlike = self.predictor.learned_on[0].is_far_from(seen["mean"], seen["sd"])
        return {"probability": chances, "trusted": trusted & ~is_unlike, "is_new": is_new, "is_unlike": is_unlike}

    def notes(self, judged: Columns, candidates: int) -> list[str]:
        """What its decisions on these searches assume, and what was unusual among them."""
        predictor, notes = self.predictor, list(self.terms)
        if predictor.promise and predictor.learned_on and predictor.learned_on[0].is_outgrown_by(candidates):
            notes.append(
                f"The promise was made for {predictor.learned_on[0].candidates[1]:,} candidates. Among "
                f"{candidates:,}, more strangers score high, so learn the predictor again."
            )
        if predictor.for_newcomers and (count := np.count_nonzero(judged["is_new"])):
            keeps_promise = predictor.for_newcomers.cut_off < NONE_TRUSTED
            outcome = "" if keeps_promise else " That cannot keep the promise, so such a search is not trusted."
            notes.append(
                f"In {counted(int(count), 'search', 'searches')} the top match is not of the gallery that the "
                f"predictor learned on, and is judged without the gallery's side.{outcome}"
            )
        if count := np.count_nonzero(judged["is_unlike"]):
            notes.append(
                f"In {counted(int(count), 'search', 'searches')} the candidates score far from the "
                f"{predictor.learned_on[0].typical} that the predictor learned on. Such a search is not trusted."
            )
        return notes

    def decide(self, scores: Any, gallery_ids: Any, others: Any, covariates: Any, force: bool) -> Decision:
        predictor, (rows, is_batch) = self.predictor, as_rows(scores)
        force, parts, sizes = force or predictor.forced, [], set()
        partners, known = self._partners(others, rows), self._covariates(covariates, len(rows), force)
        for block, lineup in self._lineups.blocks(rows, gallery_ids):
            search = lineup.search(rows[block], predictor.distance)
            tails = Tails.of(search.scores, predictor.tail, predictor.rank)
            support = {name: lineup.search(own[block], distance) for name, (own, distance) in partners.items()}
            seen = beyond_tail(Searches(search, tails, predictor.rank), support)
            seen |= {name: values[block] for name, values in known.items()}
            judged = self.judge(tails, seen, lineup.subjects, force)
            sizes.add(len(lineup.subjects))
            judged["trusted"] &= force or not self._unlike_size(len(lineup.subjects))
            parts.append(judged | {"top_match": lineup.top_matches(search, tails)})
        judged = stacked(parts)
        notes = self.notes(judged, max(sizes))
        if reason := self._unlike_size(max(sizes)) or self._unlike_size(min(sizes)):
            notes.append(f"{reason} {'Its probability may be far off' if force else 'It is not trusted'}.")
        decided = {name: judged[name] for name in ("top_match", "trusted", "probability")}
        return Decision._of(decided, is_batch, tuple(notes))

    def _unlike_size(self, candidates: int) -> str:
        return self.predictor.learned_on[0].unlike_size("A search", candidates) if self.predictor.learned_on else ""

    def _partners(self, others: Any, rows: Floats) -> dict[str, tuple[Floats, bool]]:
        """The scores of each other algorithm that it needs, and whether those are distances."""
        directions, partners = {own.algorithm: own.distance for own in self.predictor.learned_on}, {}
        for name, scores in named_values(others, "others", self.predictor.others).items():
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
