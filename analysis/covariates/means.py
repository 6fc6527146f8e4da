"""Population-weighted least-squares means: the verification rate of a typical subject at each level of a factor."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING

import numpy as np
import pandas as pd
from scipy.special import expit

from ..arrays import Bools, Texts, sum_by
from ..errors import InputError, unknown
from ..glmm.bootstrap import Replicates
from ..glmm.columns import Factor, factor_in
from ..glmm.fit import ModelFit
from ..parallel import one_blas_thread
from ..result import Figure, Result
from ..wording import counted, joined, listed
from .intervals import THIN_OUTCOMES, THIN_SUBJECTS, LogOdds
from .pairs import PARTITION
from .reference_grid import AdjustedRates, ReferenceGrid
from .settings import WEIGHTS
from .terms import factors_of
from .verdicts import MATTERS, on_column

if TYPE_CHECKING:
    from .rate_model import RateModel

MAX_LEVELS = 200
ROUNDING = 1e-9
AVERAGED_PROBABILITIES = (
    "Where cells with only successes or only failures weigh on a block, its means average the pairs' predicted "
    "probabilities and not their log-odds, which would depend on the prior."
)


@dataclass(frozen=True, eq=False)
class Means(Result):
    """The adjusted verification rate, or FMR, at each level of a factor.

    Attributes
    ----------
    table : pandas.DataFrame
        Each level's `rate`, with the interval `lower` to `upper` at this study's own places and `wide_lower` to
        `wide_upper` for new ones, its `average_rate` over subjects, and its `observed` rate.
    differences : pandas.DataFrame
        Every two levels compared, with their odds ratio.
    tests : pandas.DataFrame
        The test of each term that has the factor. Levels are marked as different only if one of them matters.

    Examples
    --------
    >>> fit = scorelens.model(scorelens.load_example(), fmr=0.01, bootstrap=0).fit
    >>> fit.means("gender", bootstrap=0).table["level"].tolist()
    ['female', 'male']
    """

    KEYS = ("factor", "by", "meaning", "confidence", "replicates", "rows", "marginal", "differences", "tests")

    factor: str
    by: str | None
    meaning: str  # whose rate it is
    rows: pd.DataFrame
    marginal: pd.DataFrame | None  # with `by`: the same factor over all strata
    differences: pd.DataFrame  # of every two levels within a stratum
    replicates: int  # 0 where the intervals are model-based
    tests: pd.DataFrame
    confidence: float
    of_false_matches: bool

    @property
    def interval_kind(self) -> str:
        source = "from leaving out subjects" if self.of_false_matches else "from the model"
        if self.replicates:
            source = f"from {self.replicates:,} resamples of the subjects"
        return f"joint {100 * self.confidence:g}% intervals {source}"

    def figure(self, log_odds: bool = False) -> Figure:
        """Draw each level's rate with its interval, on the scale of rates or of log-odds."""
        return self._draw(log_odds=log_odds)


@dataclass(frozen=True, eq=False)
class Strata(Result):
    """The means of several factors, as the paper's Fig. 2 shows them.

    Attributes
    ----------
    means : tuple of Means
        Of each factor, within each partition if the model has them.

    Examples
    --------
    >>> fit = scorelens.model(scorelens.load_example(), fmr=0.01, bootstrap=0).fit
    >>> [means.factor for means in fit.strata(bootstrap=0).means]
    ['gender', 'glasses_pair']
    """

    overall: Means | None  # of the strata themselves
    means: tuple[Means, ...]

    @classmethod
    def of(cls, overall: Means | None, means: Sequence[Means]) -> "Strata":
        return cls(overall, tuple(means), notes=[note for factor in means for note in factor.notes])

    @property
    def table(self) -> pd.DataFrame:
        """The means of all factors."""
        frames = [
            frame.assign(factor=means.factor)
            for means in filter(None, (self.overall, *self.means))
            for frame in (means.rows, means.marginal)
            if frame is not None
        ]
        table = pd.concat(frames, ignore_index=True)
        return table[["factor", *table.columns[:-1]]]

    def figure(self, log_odds: bool = False) -> Figure:
        """Draw the strata plot, on the scale of rates or of log-odds."""
        return self._draw(log_odds=log_odds)


def check_means(fit: ModelFit, factor: str, by: str | None, weights: str = "proportional") -> None:
    if weights not in WEIGHTS:
        raise unknown("kind of weights", weights, WEIGHTS)
    if weights == "equal" and fit.of_false_matches:
        raise InputError("An adjusted FMR is an average over the study's own pairs, so it takes no equal weights.")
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


def strata(fit: "RateModel", replicates: Replicates | None, weights: str = "proportional") -> Strata | None:
    """Every factor of the model, or None if it has none. Verification rates are given within each partition."""
    factors = factors_of(fit)
    by = PARTITION if PARTITION in factors and len(factors) > 1 and not fit.of_false_matches else None
    means = [ls_means(fit, factor, by, replicates, weights) for factor in factors if factor != by]
    return Strata.of(ls_means(fit, by, None, replicates, weights) if by else None, means) if means else None


def rate_meaning(fit: ModelFit) -> str:
    return "averaged over subjects" if fit.is_marginal or fit.of_false_matches else "of a typical subject"


def ls_means(
    fit: "RateModel", factor: str, by: str | None, replicates: Replicates | None, weights: str = "proportional"
) -> Means:
    check_means(fit, factor, by, weights)
    reference, column = ReferenceGrid(fit, weights == "equal"), factor_in(fit.data.columns, factor)
    tests = on_column(fit.verdicts, factor)
    matters = bool((tests["verdict"] == MATTERS).any())

    def tables(split: str | None) -> list[pd.DataFrame]:
        blocks = []
        for level, stratum, inside in reference.strata(split):
            settings = [{**stratum, factor: column.all_at(code)} for code in range(len(column.levels))]
            blocks.append(_block_tables(reference.at(settings), column, level, inside, replicates, matters))
        return [pd.concat(frames, ignore_index=True) for frames in zip(*blocks, strict=True)]

    with one_blas_thread():
        rows, differences = tables(by)
        marginal = tables(None)[0] if by else None
    count = len(replicates.estimates) if replicates else 0
    notes = [*fit.origin_notes, *_notes(factor, rows, replicates)]
    if (rows["averaged"] == "probabilities").any() and not fit.of_false_matches:
        notes.append(AVERAGED_PROBABILITIES)
    unmatched = [
        f"{level} with some levels of {joined(names)}"
        for code, level in enumerate(column.levels)
        if (names := reference.unmatched({factor: column.all_at(code)}))
    ]
    if unmatched:
        notes.append(f"In part extrapolated for {factor}, since no pair has: {listed(unmatched)}.")
    about = (count, tests, fit.confidence, fit.of_false_matches)
    return Means(factor, by, rate_meaning(fit), rows, marginal, differences, *about, notes=notes)


def _block_tables(
    block: AdjustedRates,
    column: Factor,
    stratum: str | None,
    inside: Bools,
    replicates: Replicates | None,
    matters: bool,
) -> tuple[pd.DataFrame, pd.DataFrame]:
    data, codes, size = block.fit.data, column.codes[inside], len(column.levels)
    events, trials = sum_by(codes, data.events[inside], size), sum_by(codes, data.trials[inside], size)
    thin = np.minimum(events, trials - events) < THIN_OUTCOMES
    if (subjects := block.fit.subjects_by_level(column.codes, size, inside)) is not None:
        thin |= subjects < THIN_SUBJECTS
    thin, estimates = thin[block.estimable], block.estimates(replicates)
    levels = np.array(column.levels, object)[block.estimable]
    differences, exceeded = _differences(estimates, levels, stratum, thin, matters)
    bounds = estimates.bounds(thin)
    wide = np.full_like(bounds, np.nan) if estimates.wide_replicates is None else estimates.bounds(thin, wide=True)
    log_odds = {
        "rate": estimates.values,
        "lower": bounds[0],
        "upper": bounds[1],
        "wide_lower": wide[0],
        "wide_upper": wide[1],
    }
    rows = {
        "level": column.levels,
        "by": stratum,
        **{name: expit(block.spread(values)) for name, values in log_odds.items()},
        "average_rate": block.spread(block.rates_over_subjects()),
        "observed": events / np.where(trials > 0, trials, np.nan),
        "pairs": trials.astype(int),
        "subjects": subjects,
        "exceeds": [exceeded.get(level, []) for level in column.levels],
        "log_odds": block.spread(estimates.values),
        "se": block.spread(estimates.errors),
        "df": block.spread(estimates.df),
        "averaged": "probabilities" if block.averages_probabilities else "log-odds",
    }
    return pd.DataFrame(rows), differences


def _differences(
    estimates: LogOdds, levels: Texts, stratum: str | None, thin: Bools, matters: bool
) -> tuple[pd.DataFrame, dict[str, list[str]]]:
    """Every two levels compared, and for each level those that it exceeds. None does unless the factor matters."""
    first, second = np.triu_indices(len(levels), 1)
    contrasts = estimates.differences(first, second)
    bounds = contrasts.bounds(thin[first] | thin[second], wide=True)
    exceeds = np.zeros((len(levels), len(levels)), bool)
    if matters:
        exceeds[first, second], exceeds[second, first] = bounds[0] > ROUNDING, bounds[1] < -ROUNDING
    ratios = np.exp(np.clip([contrasts.values, *bounds], -700, 700))
    table = {
        "by": stratum,
        "level": levels[first],
        "versus": levels[second],
        "difference": expit(estimates.values[first]) - expit(estimates.values[second]),
        **dict(zip(("odds_ratio", "odds_ratio_lower", "odds_ratio_upper"), ratios, strict=True)),
        "significant": exceeds[first, second] | exceeds[second, first],
        "se": contrasts.errors,
        "df": contrasts.df,
        "p": contrasts.p,
    }
    return pd.DataFrame(table), {level: levels[row].tolist() for level, row in zip(levels, exceeds, strict=True)}


def _notes(factor: str, rows: pd.DataFrame, replicates: Replicates | None) -> list[str]:
    def names(chosen: "pd.Series[bool]") -> str:
        named = rows.loc[chosen, ["level", "by"]].itertuples(index=False)
        return listed(f"{level} in {by}" if isinstance(by, str) else level for level, by in named)

    notes = []
    if rows["rate"].isna().any():
        notes.append(
            f"Not estimable for {factor}: {names(rows['rate'].isna())}. "
            "Such a mean gives weight to a combination of levels that no pair has."
        )
    if (unseen := rows["rate"].notna() & (rows["pairs"] == 0)).any():
        notes.append(f"Extrapolated for {factor}, since no pair has that combination: {names(unseen)}.")
    if replicates:
        few = rows["subjects"] < THIN_SUBJECTS
        if few.any():
            notes.append(
                f"Under {THIN_SUBJECTS} subjects in {factor}: {names(few)}. "
                "Each takes the wider of the bootstrap and the model-based interval."
            )
        if replicates.failed:
            notes.append(
                f"{counted(replicates.failed, 'bootstrap replicate')} could not be fitted, and "
                f"{len(replicates.estimates):,} were used."
            )
    return notes
