"""The rows that a model is fitted to: checked, complete, and with identical rows collapsed into counts."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np
import pandas as pd
from scipy.special import gammaln

from ..arrays import Floats, Ints, renumber, sum_by
from ..errors import InputError, unknown
from ..lazy import cached_property
from ..wording import counted
from .columns import Column, Columns, Factor, as_column, combine, is_missing
from .formula import Formula, RandomTerm, quote

SUBJECT = "subject"


@dataclass(frozen=True, eq=False)
class Grouping:
    columns: tuple[str, ...]
    factor: Factor
    component: int

    @property
    def name(self) -> str:
        return ":".join(self.columns)


@dataclass(frozen=True, eq=False)
class GivenRows:
    """The caller's complete rows, before identical ones were pooled."""

    events: Floats
    trials: Floats
    pooled_row: Ints

    def log_binomial_coefficients(self) -> float:
        events, trials = self.events[self.trials > 1], self.trials[self.trials > 1]
        return float(np.sum(gammaln(trials + 1) - gammaln(events + 1) - gammaln(trials - events + 1)))


@dataclass(frozen=True, eq=False)
class Observations:
    formula: Formula  # without the random terms that these rows cannot support
    columns: Columns
    groupings: tuple[Grouping, ...]
    subject_name: str | None
    subjects: Factor | None
    events: Floats
    trials: Floats
    row_counts: Floats  # how many of the caller's rows each row stands for
    given: GivenRows
    left_out: dict[str, int]
    notes: tuple[str, ...]

    @cached_property
    def shares(self) -> Floats:
        """The population weights: every row of the caller's table counts once, as in SAS's OM."""
        return np.asarray(self.row_counts / self.row_counts.sum())


def observe(formula: Formula, frame: pd.DataFrame, subject: str | None, also: Sequence[str] = ()) -> Observations:
    """The table's rows as the model needs them. `also` names columns to carry along that the formula does not use."""
    subject = subject or (SUBJECT if SUBJECT in frame else None)
    grouped = list(
        dict.fromkeys([name for names in formula.groupings for name in names] + ([subject] if subject else []))
    )
    responses = [formula.events, *([formula.trials] if formula.trials else [])]
    _check_names(frame, [*responses, *formula.fixed_columns, *grouped])

    counts = {name: _counts(frame[name]) for name in responses}
    as_factors = formula.columns_as_factors
    columns = {name: as_column(frame[name], name in as_factors) for name in [*formula.fixed_columns, *also]}
    groups = {name: Factor.of(frame[name]) for name in grouped}
    rows, left_out = _complete_rows({**counts, **columns, **groups})
    events = counts[formula.events][rows]
    trials = counts[formula.trials][rows] if formula.trials else np.ones(len(rows))
    _check_response(formula, events, trials)
    rows, events, trials = rows[trials > 0], events[trials > 0], trials[trials > 0]

    first, same = _identical_rows([*groups.values(), *columns.values()], rows)
    given = GivenRows(events, trials, same)
    events, trials = sum_by(same, events), sum_by(same, trials)
    groups = {name: factor[first].without_unused_levels() for name, factor in groups.items()}
    formula, groupings, dropped = _supported_groupings(formula, groups, trials)
    subjects = groups[subject] if subject else None
    if not subject and groupings:
        largest = max(groupings, key=lambda grouping: len(grouping.factor.levels))
        subject, subjects = largest.name, largest.factor
    return Observations(
        formula=formula,
        columns={name: _taken(column, first) for name, column in columns.items()},
        groupings=groupings,
        subject_name=subject,
        subjects=subjects,
        events=events,
        trials=trials,
        row_counts=np.bincount(same).astype(float),
        given=given,
        left_out=left_out,
        notes=(*_missing_note(left_out, len(frame), len(rows)), *dropped),
    )


def _check_names(frame: pd.DataFrame, names: Sequence[str]) -> None:
    for name in names:
        if name not in frame.columns:
            raise unknown("column", name, frame.columns)
    repeated = set(frame.columns[frame.columns.duplicated()]).intersection(names)
    if repeated:
        raise InputError(f"The table has two columns named '{repeated.pop()}'. Rename one of them.")


def _counts(series: "pd.Series") -> Floats:
    try:
        return series.to_numpy(dtype=float, na_value=np.nan)
    except (TypeError, ValueError):
        raise InputError(f"The response '{series.name}' must hold 0 and 1, true and false, or counts.") from None


def _complete_rows(columns: Columns) -> tuple[Ints, dict[str, int]]:
    missing = {name: is_missing(column) for name, column in columns.items()}
    left_out = {name: count for name, rows in missing.items() if (count := int(np.count_nonzero(rows)))}
    rows = np.flatnonzero(~np.any(list(missing.values()), axis=0))
    if not len(rows):
        cause = f": '{max(left_out, key=left_out.__getitem__)}' has the most missing values" if left_out else ""
        raise InputError(f"No row has a value in every column of the formula{cause}.")
    return rows, left_out


def _missing_note(left_out: dict[str, int], given: int, kept: int) -> list[str]:
    if not left_out:
        return []
    by_column = ", ".join(f"{name} {count:,}" for name, count in left_out.items())
    return [f"Left out for missing values: {given - kept:,} of {counted(given, 'row')} ({by_column})."]


def _check_response(formula: Formula, events: Floats, trials: Floats) -> None:
    wrong = (events < 0) | (events > trials) | (events != np.rint(events)) | (trials != np.rint(trials))
    if wrong.any():
        value = f"{events[wrong][0]:g}"
        if formula.trials:
            raise InputError(
                f"'{formula.events}' must be a whole number from 0 to '{formula.trials}', "
                f"but one row has {value} of {trials[wrong][0]:g}."
            )
        raise InputError(
            f"The response '{formula.events}' must be 0 or 1, but one row has {value}. "
            f"For counts, write {quote(formula.events)}/trials ~ …"
        )
    if events.sum() in (0, trials.sum()):
        outcome = "a success" if events.sum() else "a failure"
        raise InputError(
            f"The response '{formula.events}' is constant: each of the {counted(int(trials.sum()), 'trial')} is "
            f"{outcome}, so there is nothing to model. With mated pairs, try a "
            f"{'lower' if events.sum() else 'higher'} FMR."
        )


def _identical_rows(columns: Sequence[Column], rows: Ints) -> tuple[Ints, Ints]:
    """One row for each distinct combination of values, and for each of `rows` the number of its combination."""
    key: Ints = np.zeros(len(rows), np.intp)
    distinct = 1
    # Numbers come first, since one of them often tells every row apart.
    for column in sorted(columns, key=lambda column: isinstance(column, Factor)):
        codes = column.codes[rows] if isinstance(column, Factor) else pd.factorize(column[rows])[0]
        size = int(codes.max()) + 1
        combinations, key = renumber(key * size + codes, distinct * size)
        distinct = len(combinations)
        if distinct == len(rows):
            return rows, np.arange(len(rows))
    first = np.empty(distinct, np.intp)
    first[key] = rows
    return first, key


def _taken(column: Column, rows: Ints) -> Column:
    return column[rows].without_unused_levels() if isinstance(column, Factor) else column[rows]


def _supported_groupings(
    formula: Formula, groups: dict[str, Factor], trials: Floats
) -> tuple[Formula, tuple[Grouping, ...], list[str]]:
    terms: list[RandomTerm] = []
    groupings: list[Grouping] = []
    notes = []
    for term in formula.random:
        factors = [combine([groups[name] for name in names]) for names in term.groupings]
        if all(len(factor.levels) == trials.sum() for factor in factors):
            notes.append(f"{term} was dropped: with one trial for each level, its variance cannot be estimated.")
        elif all(len(factor.levels) == 1 for factor in factors):
            notes.append(f"{term} was dropped: it has only one level.")
        else:
            groupings += [Grouping(*pair, len(terms)) for pair in zip(term.groupings, factors, strict=True)]
            terms.append(term)
    return replace(formula, random=tuple(terms)), tuple(groupings), notes
