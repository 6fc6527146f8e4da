"""How much subjects and locations matter, and which of them are hardest (section 5.5.1 of the paper)."""

from dataclasses import dataclass, replace
from typing import Any

import numpy as np
import pandas as pd

from ..arrays import sum_by
from ..errors import InputError, check_type, unknown
from ..glmm.fit import ModelFit
from ..result import Figure, Result
from .fitting import fit_pairs, without_constants
from .means import ls_means
from .pairs import PARTITION
from .rate_model import RateModel
from .terms import factors_of


@dataclass(frozen=True, eq=False)
class RandomEffects(Result):
    """How much subjects and places differ, and which of them are hardest.

    Attributes
    ----------
    table : pandas.DataFrame
        Each random effect's SD in log-odds, with its interval.
    levels : pandas.DataFrame
        The effect of each subject and place, the hardest first.
    by_partition : pandas.DataFrame
        The paper's ratios, and the SDs when each partition is fitted alone.

    Examples
    --------
    >>> fit = scorelens.model(scorelens.load_example(), fmr=0.01, bootstrap=0).fit
    >>> len(fit.random_effects().levels)
    40
    """

    MAIN = "sds"

    sds: pd.DataFrame
    by_partition: pd.DataFrame
    levels: pd.DataFrame
    confidence: float

    def figure(self, grouping: str | None = None) -> Figure:
        """Draw the effect of each level of one grouping, the hardest first. By default it is the largest grouping."""
        check_type("grouping", grouping, str | None, "a name")
        if grouping is not None and grouping not in (known := self.levels["grouping"].unique().tolist()):
            raise unknown("grouping", grouping, known)
        return self._draw(grouping=grouping)

    def _contents(self) -> dict[str, Any]:
        return {"rows": self.sds, "by_partition": self.by_partition, "levels": self.levels}


def random_effects(fit: RateModel, pairs: pd.DataFrame) -> RandomEffects:
    if not fit.groupings:
        raise InputError("The model has no random effects. Add one, such as (1|subject).")
    notes = list(fit.origin_notes)
    by_partition = (
        pd.concat(_by_partition(fit, pairs, notes), ignore_index=True)
        if PARTITION in factors_of(fit)
        else pd.DataFrame()
    )
    return RandomEffects(fit.random_table, by_partition, _levels(fit), fit.confidence, notes=tuple(notes))


def _by_partition(fit: RateModel, pairs: pd.DataFrame, notes: list[str]) -> list[pd.DataFrame]:
    frames = []
    for level, log_odds in ls_means(fit, PARTITION, None, None).rows[["level", "log_odds"]].itertuples(index=False):
        frame = pd.DataFrame({PARTITION: level, "random_effect": list(fit.variances), "mean_log_odds": log_odds})
        frame["ratio"] = fit.sds / (abs(log_odds) or np.nan)
        inside = pairs[pairs[PARTITION].astype(str) == level]
        try:
            alone = fit_pairs(without_constants(fit.formula, inside), inside, fit.method, fit.data.subject_name)
            alone = replace(alone, confidence=fit.confidence)
            frame = frame.merge(alone.random_table[["random_effect", "sd", "sd_lower", "sd_upper"]], how="left")
            kept = {term.name for term in alone.formula.random}
            notes += [f"In {level} alone, {name} cannot be estimated." for name in fit.variances if name not in kept]
        except InputError as error:
            notes.append(f"{level} cannot be fitted alone. {error}")
        frames.append(frame)
    return frames


def _levels(fit: ModelFit) -> pd.DataFrame:
    data, frames, start = fit.data, [], 0
    effects, margins = fit.estimate.effects, fit.z * np.sqrt(fit.estimate.precision.effect_variances())
    for grouping in fit.groupings:
        factor = grouping.factor
        own = slice(start, start := start + len(factor.levels))
        trials = sum_by(factor.codes, data.trials)
        # What is left of the effects where their SD counts as zero is rounding.
        effect, margin = np.where(fit.sds[grouping.component] > 0, [effects[own], margins[own]], 0.0)
        columns = {"effect": effect, "effect_lower": effect - margin, "effect_upper": effect + margin}
        counts = {"observed": sum_by(factor.codes, data.events) / trials, "pairs": trials.astype(int)}
        frame = pd.DataFrame({"grouping": grouping.name, "level": factor.levels, **columns, **counts})
        frames.append(frame.sort_values("effect", kind="stable"))
    return pd.concat(frames, ignore_index=True)
