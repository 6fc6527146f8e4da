"""What the tail's fit and the learned predictor would do in use: whom they trust, and how often wrongly."""

from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from ..arrays import Floats, Ints
from ..lazy import cached_property
from .curves import share_among
from .learned import Predictor, Promise
from .learning import Learned
from .mix import Mix
from .promises import CutOffs, upper_bound
from .regression import NONE_TRUSTED, TRUSTED_ABOVE
from .settings import MetaSettings

# Where the learned predictor also sees other algorithms, a second one is learned without them.
LEARNED, LEARNED_ALONE = "learned", "learned_alone"
NEWCOMERS = "learned_newcomers"  # the predictor's rule for a top match that was enrolled after it learned


@dataclass(frozen=True, eq=False)
class Deployment:
    mix: Mix
    log_hazards: Floats  # of each search of the mix
    top_matches: Ints
    learned: Learned | None
    settings: MetaSettings

    def values(self, rule: str) -> Floats:
        """What a rule goes by in each search of the mix. One without a chance is never trusted, and has NaN."""
        if self.learned is None or rule not in (LEARNED, NEWCOMERS):
            return self.log_hazards
        chances = self.learned.chances if rule == LEARNED else self.learned.newcomers_chances
        return np.where(chances > 0, chances, np.nan)

    @cached_property
    def rules(self) -> pd.DataFrame:
        """Each rule at the cut-off that keeps the promise, or without a promise at its usual one."""
        rows = [self._row(LEARNED, TRUSTED_ABOVE)] if self.learned else []
        if rows and not np.isnan(rows[0]["cut_off"]):
            rows.append(self._row(NEWCOMERS, TRUSTED_ABOVE))
        return pd.DataFrame([*rows, self._row(self.settings.distribution, self.settings.decision)])

    def _row(self, rule: str, cut_off: float) -> dict[str, Any]:
        values, risk, confidence, needed = self.values(rule), self.settings.risk, self.settings.confidence, np.nan
        tried, chances = CutOffs(self.mix, values, self.top_matches if rule == NEWCOMERS else None), None
        if risk is not None:
            if self.learned:
                chances = self.learned.newcomers_chances if rule == NEWCOMERS else self.learned.chances
            if np.isnan(cut_off := tried.promising(risk, confidence, chances)):
                needed = tried.searches_needed(risk, confidence, chances)
        wrong, trusted = tried.wrong_above(cut_off), values > cut_off
        share, lower, upper = share_among(self.mix.subjects, trusted, ~self.mix.has_mate, confidence)
        if np.isnan(cut_off):
            share = lower = upper = np.nan
        return {
            "predictor": rule,
            "cut_off": cut_off,
            "referred_rate": self.mix.share(~trusted),
            "wrong_rate": wrong.rate,
            "bound": upper_bound(wrong, confidence),
            "non_mated_trusted": share,
            "non_mated_trusted_lower": lower,
            "non_mated_trusted_upper": upper,
            "searches_needed": needed,
        }

    @cached_property
    def predictor(self) -> Predictor | None:
        """The learned one, with the cut-offs that keep any promise. Where none does, it trusts no search."""
        predictor = self.learned.predictor if self.learned else None
        if predictor is None or predictor.for_newcomers is None or self.settings.risk is None:
            return predictor
        known, new = (
            self.rules.set_index("predictor")["cut_off"].reindex([LEARNED, NEWCOMERS]).fillna(NONE_TRUSTED).tolist()
        )
        return predictor.changed(
            promise=Promise(risk=self.settings.risk, confidence=self.settings.confidence),
            cut_off=known,
            for_newcomers=predictor.for_newcomers.changed(cut_off=new),
        )
