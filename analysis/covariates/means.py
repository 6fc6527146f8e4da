"""Population-weighted least-squares means: the verification rate of a typical subject at each level of a factor."""

from dataclasses import dataclass
from itertools import compress
from typing import Any

import numpy as np
import pandas as pd
from scipy.special import expit

from ..arrays import Bools, Floats, sum_by
from ..errors import InputError, counted, listed, unknown
from ..glmm.bootstrap import Replicates
from ..glmm.columns import Factor, factor_in
from ..glmm.fit import ModelFit
from ..parallel import one_blas_thread
from ..result import Result
from .blocks import Block
from .intervals import FEW_OUTCOMES, FEW_SUBJECTS, infer
from .pairs import PARTITION
from .setting import Setter

MAX_LEVELS = 200


@dataclass(frozen=True, eq=False)
class Means(Result):
    factor: str
    by: str | None
    rows: pd.DataFrame
    marginal: pd.DataFrame | None  # with `by`: the same factor over all strata
    replicates: int  # 0 where the intervals are model-based

    @property
    def table(self) -> pd.DataFrame:
        return self.rows

    @property
    def interval_kind(self) -> str:
        source = f"from {self.replicates:,} resamples of the subjects" if self.replicates else "from the model"
        return f"joint 95% intervals {source}"

    def contents(self) -> dict[str, Any]:
        return {key: getattr(self, key) for key in ("factor", "by", "replicates", "rows", "marginal")}


@dataclass(frozen=True, eq=False)
class Strata(Result):
    """The means of several factors, as the paper's Fig. 2 shows them."""

    overall: Means | None  # of the strata themselves
    means: tuple[Means, ...]

    @property
    def table(self) -> pd.DataFrame:
        found = [*([self.overall] if self.overall else []), *self.means]
        frames = [
            frame.assign(factor=means.factor)
            for means in found
            for frame in (means.rows, means.marginal)
            if frame is not None
        ]
        table = pd.concat(frames, ignore_index=True)
        return table[["factor", *table.columns[:-1]]]


def factors_of(fit: ModelFit) -> list[str]:
    return [name for name in fit.formula.fixed_columns if isinstance(fit.data.columns[name], Factor)]


def check_means(fit: ModelFit, factor: str, by: str | None) -> None:
    for name in filter(None, (factor, by)):
        if name in fit.formula.fixed_columns and name not in factors_of(fit):
            raise InputError(
                f"'{name}' is a number, and means are given for the levels of a factor. Cut it into bands first."
            )
        if not factors_of(fit):
            raise InputError("The model has no factor to give means for.")
        if name not in factors_of(fit):
            raise unknown("factor in the model named", name, factors_of(fit))
        if (levels := len(factor_in(fit.data.columns, name).levels)) > MAX_LEVELS:
            raise InputError(f"'{name}' has {levels:,} levels, and means are given for at most {MAX_LEVELS}.")
    if factor == by:
        raise InputError(f"The means of '{factor}' cannot be split by '{by}' itself.")


def strata(fit: ModelFit, replicates: Replicates | None) -> Strata | None:
    """Every factor of the model, within each partition if it has them. None for a model without factors."""
    factors = factors_of(fit)
    by = PARTITION if PARTITION in factors and len(factors) > 1 else None
    means = tuple(ls_means(fit, factor, by, replicates) for factor in factors if factor != by)
    overall = ls_means(fit, by, None, replicates) if by else None
    notes = tuple(dict.fromkeys(note for found in means for note in found.notes))
    return Strata(overall, means, notes=notes) if means else None


def ls_means(fit: ModelFit, factor: str, by: str | None, replicates: Replicates | None) -> Means:
    check_means(fit, factor, by)
    setter = Setter(fit.data.columns)
    with one_blas_thread():
        rows = marginal = _block_rows(
            fit, Block.of(fit, setter, factor, {}), factor, None, np.ones(len(fit.data.trials), bool), replicates
        )
        if by:
            column = factor_in(fit.data.columns, by)
            blocks = (
                _block_rows(
                    fit,
                    Block.of(fit, setter, factor, {by: column.all_at(code)}),
                    factor,
                    level,
                    column.codes == code,
                    replicates,
                )
                for code, level in enumerate(column.levels)
            )
            rows = pd.concat(blocks, ignore_index=True)
    count = len(replicates.estimates) if replicates else 0
    return Means(
        factor, by, rows, marginal if by else None, count, notes=(*fit.origin_notes, *_notes(factor, rows, replicates))
    )


def _block_rows(
    fit: ModelFit, block: Block, factor: str, stratum: str | None, inside: Bools, replicates: Replicates | None
) -> pd.DataFrame:
    data, column, known = fit.data, factor_in(fit.data.columns, factor), block.estimable
    codes, size = column.codes[inside], len(column.levels)
    events, trials = sum_by(codes, data.events[inside], size), sum_by(codes, data.trials[inside], size)
    subjects = (
        np.bincount(np.unique(data.subjects.codes[inside] * size + codes) % size, minlength=size)
        if data.subjects
        else None
    )

    log_odds, covariance = block.log_odds(fit.estimates[None])[0], block.covariance()
    draws = (replicates.estimates, replicates.wide_estimates) if replicates else (None, None)
    thin = np.minimum(events, trials - events) < FEW_OUTCOMES
    if subjects is not None:
        thin |= subjects < FEW_SUBJECTS
    found = infer(
        log_odds, covariance, thin[known], *(None if each is None else block.log_odds(each) for each in draws)
    )

    def spread(values: Floats | float) -> Floats:
        full = np.full(size, np.nan)
        full[known] = values
        return full

    levels = list(compress(column.levels, known))
    exceeded = {level: list(compress(levels, row)) for level, row in zip(levels, found.exceeds, strict=True)}
    wide = (np.nan, np.nan) if found.wide_bounds is None else found.wide_bounds
    return pd.DataFrame(
        {
            "level": column.levels,
            "by": stratum,
            "rate": expit(spread(log_odds)),
            "lower": expit(spread(found.bounds[0])),
            "upper": expit(spread(found.bounds[1])),
            "wide_lower": expit(spread(wide[0])),
            "wide_upper": expit(spread(wide[1])),
            "observed": events / np.where(trials > 0, trials, np.nan),
            "pairs": trials.astype(int),
            "subjects": subjects,
            "exceeds": [exceeded.get(level, []) for level in column.levels],
            "log_odds": spread(log_odds),
            "se": spread(np.sqrt(np.maximum(covariance.diagonal(), 0))),
            "averaged": "probabilities" if block.averages_probabilities else "log-odds",
        }
    )


def _notes(factor: str, rows: pd.DataFrame, replicates: Replicates | None) -> list[str]:
    def names(chosen: "pd.Series[bool]") -> str:
        found = rows.loc[chosen]
        return listed(
            f"{level} in {by}" if isinstance(by, str) else level
            for level, by in zip(found["level"], found["by"], strict=True)
        )

    notes = []
    if rows["rate"].isna().any():
        notes.append(
            f"Not estimable for {factor}: {names(rows['rate'].isna())}. "
            "Such a mean gives weight to a combination of levels that no pair has."
        )
    if (rows["averaged"] == "probabilities").any():
        notes.append(
            "Where cells with only successes or only failures weigh on a block, its means average the pairs' predicted "
            "probabilities and not their log-odds, which would depend on the prior."
        )
    if replicates:
        few = rows["subjects"] < FEW_SUBJECTS
        if few.any():
            notes.append(
                f"Under {FEW_SUBJECTS} subjects in {factor}: {names(few)}. "
                f"Each takes the wider of the bootstrap and the model-based interval."
            )
        if replicates.failed:
            notes.append(
                f"{counted(replicates.failed, 'bootstrap replicate')} could not be fitted, and "
                f"{len(replicates.estimates):,} were used."
            )
    return notes
