"""From the non-mated pairs and a formula to the rows of a logistic regression."""

from dataclasses import dataclass, replace

import numpy as np
import pandas as pd

from ...arrays import Ints, sum_by
from ...errors import InputError, unknown
from ...glmm.columns import as_column, is_missing
from ...glmm.formula import Formula, quote
from ...glmm.observations import GivenRows, Observations, observe
from ...notes import Inherited
from ...wording import joined
from .cells import Cells, SubjectPairs, counted_cells, most_cells
from .pairs import MATCHED, NonMatedPairs, Samples
from .sampling import MOST_CELLS, sampled_cells

# The counts' columns in the table that is fitted. No formula can name them.
EVENTS, TRIALS = "`matches`", "`pairs`"
SAMPLED = Inherited(
    "The model has every false match, and a weighted random share of the other non-mated pairs. So its counts of "
    "pairs are estimates, and the seed moves its numbers a little"
)


@dataclass(frozen=True, eq=False)
class Rows:
    """The pairs that have a value in each of a formula's columns, pooled where those are alike."""

    data: Observations
    subjects: SubjectPairs
    of_matches: Ints  # each false match's row, or -1 where it lacks a value


def pooled_rows(pairs: NonMatedPairs, formula: Formula, seed: int) -> Rows:
    samples = pairs.samples
    check_formula(formula, samples)
    cells, carried = _cells(pairs, formula, seed), _carried_along(formula, samples)
    frame = samples.frame(cells.examples, [*formula.fixed_columns, *carried])
    missing = {name: is_missing(as_column(frame[name])) for name in formula.fixed_columns}
    left_out = {name: int(cells.trials[rows].sum()) for name, rows in missing.items() if cells.trials[rows].any()}
    kept = (cells.trials > 0) & ~np.any(list(missing.values()), axis=0)
    events = sum_by(cells.of_matches, np.ones(len(cells.of_matches)), len(kept))
    if events[kept].sum() in (0, cells.trials[kept].sum()):
        raise InputError(_nothing_to_model(bool(events[kept].any()), left_out))
    table = frame.assign(**{EVENTS: events, TRIALS: cells.trials})[kept]
    data = observe(replace(formula, events=EVENTS, trials=TRIALS), table, None, carried)
    rows = np.full(len(kept), -1)
    rows[kept] = data.given.pooled_row
    notes = [*_missing_note(left_out, cells.trials[~kept].sum(), events[~kept].sum())]
    if cells.is_sample:
        notes.append(SAMPLED)
    # Every pair counts once, in the likelihood and in the mix that adjusted rates have, however they were pooled.
    single = GivenRows(np.zeros(0), np.zeros(0), data.given.pooled_row)
    data = replace(data, formula=formula, row_counts=data.trials, given=single, left_out=left_out, notes=tuple(notes))
    return Rows(data, cells.subjects.pooled(rows, len(data.trials)), rows[cells.of_matches])


def check_formula(formula: Formula, samples: Samples) -> None:
    if (formula.events, formula.trials) != (MATCHED, None):
        raise InputError(f"A formula for false matches starts with '{MATCHED} ~', and this one is {formula}.")
    if formula.random:
        raise InputError(
            f"Leave out {formula.random[0]}. A model of false matches has no random effects, and its tests and "
            "intervals already allow for both subjects of a pair."
        )
    for name in formula.fixed_columns:
        if name in samples.columns:
            continue
        if own := [quote(column) for column, covariate in samples.covariate_of.items() if covariate == name]:
            raise InputError(f"A non-mated pair has two values of '{name}'. Use {joined(own, 'or')}.")
        raise unknown("column", name, samples.columns)


def _cells(pairs: NonMatedPairs, formula: Formula, seed: int) -> Cells:
    samples, names = pairs.samples, formula.fixed_columns
    covariates = [family.stem for family in samples.families(names)]
    profiles = samples.profiles(covariates)
    if set(names).isdisjoint(samples.listed_columns) and most_cells(samples, profiles) <= MOST_CELLS:
        return counted_cells(pairs, profiles)
    return sampled_cells(pairs, covariates, seed)


def _carried_along(formula: Formula, samples: Samples) -> list[str]:
    """The two sides of a number, for its map, and those of a category if one is in the model, to move the rest."""
    carried: list[str] = []
    for family, used in samples.families(formula.fixed_columns).items():
        sides = family.parents(samples.covariate_of) or ()
        if family.mean in samples.covariate_of or (len(used) > 1 and not set(used).isdisjoint(sides)):
            carried += [name for name in sides if name not in used]
    return carried


def _nothing_to_model(all_match: bool, left_out: dict[str, int]) -> str:
    if all_match:
        return "Every non-mated pair is accepted at this threshold, so there is nothing to model. Try a lower FMR."
    worst = pd.Series(left_out).idxmax()
    return f"No false match has a value in every column of the formula: '{worst}' has the most missing values."


def _missing_note(left_out: dict[str, int], pairs: float, matches: float) -> list[str]:
    if not left_out:
        return []
    by_column = ", ".join(f"{name} {count:,}" for name, count in left_out.items())
    return [
        f"Non-mated pairs left out for missing values: {pairs:,.0f} ({by_column}). Of them, {matches:,.0f} matched."
    ]
