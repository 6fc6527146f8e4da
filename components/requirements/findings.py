"""The verdict in one sentence, and the size of a planned study in another."""

import math
from typing import Any

import numpy as np
import pandas as pd

from ...analysis.requirements.limits import FAIL, PASS
from ...analysis.requirements.plan import Plan
from ...analysis.requirements.planning import POWER
from ...analysis.requirements.results import Check
from ...analysis.wording import counted, exactly, joined
from ..wording import target
from .measures import MEASURES, digits

CHANCE = f"an {POWER:.0%} chance"


def of_check(check: Check) -> str:
    """Say what is shown of all limits if they pass, and else of the one that is furthest from it."""
    rows = check.rows[check.rows["verdict"] == check.verdict]
    part = f" in the partition {check.settings.partition}" if check.settings.partition else ""
    if check.verdict == PASS:
        return f"Pass{part}: {_passed(check)}."
    among = f" ({len(rows):,} of {counted(len(check.rows), 'limit')})" if len(check.rows) > 1 else ""
    if check.verdict == FAIL:
        row = rows.iloc[int((rows["lower"] / rows["limit"].clip(lower=1e-12)).argmax())]
        return f"Fail{part}{among}: {_failed(check, row)}."
    return f"Undecided{part}{among}, which is no pass: {_undecided(check, _furthest(check, rows))}."


def _furthest(check: Check, rows: pd.DataFrame) -> Any:
    """The undecided limit that would fail soonest, or else the one that takes most subjects to pass.

    Before all comes one that cannot pass as it is, such as an FMR that passes at no threshold.
    """
    is_blocked = rows["obstacle"].notna() | ((rows["measure"] == "fmr") & (check.lenient_threshold is not None))
    if is_blocked.any():
        rows = rows[is_blocked]
    growth = rows[["subjects_to_fail", "subjects_needed"]].astype(float).div(rows["subjects"], axis=0)
    ordered = growth.fillna(math.inf).sort_values(growth.columns.tolist(), ascending=[True, False])
    return rows.loc[ordered.index[0]]


def _passed(check: Check) -> str:
    settings, rows = check.settings, check.rows
    # The differences from a baseline may be at another threshold than the other limits.
    points = rows.groupby(np.array([_threshold(check, row) for _, row in rows.iterrows()]), sort=False)
    clauses = [f"{_kept(check, own)}, {point}" for point, own in points]
    asides = []
    if check.ungrouped:
        pairs = [f"{counted(count, 'mated pair')} in no group of {by}" for by, count in check.ungrouped.items()]
        asides.append(f"the groups' verdicts leave out {joined(pairs)}")
    if check.has_dropped:
        asides.append("failed comparisons are left out")
    if "fnmr" not in settings.judged_rates:
        asides.append(f"its FNMR there, on which no limit is set, is {MEASURES['fnmr'].show(check.fnmr)}")
    claim = f"with {target(settings.confidence)} confidence, {check.algorithm} has {', and '.join(clauses)}"
    return "; ".join([claim, *asides])


def _kept(check: Check, passed: pd.DataFrame) -> str:
    kept: dict[str, list[str]] = {}  # the limits, by where they hold
    for name, rows in passed.groupby("measure", sort=False):
        rate, _, kind = str(name).partition("_")
        limit = MEASURES[str(name)].show(rows["limit"].iloc[0])
        if kind == "difference":
            margin = limit.lstrip("+") if rows["limit"].nunique() == 1 else "its margin"
            limit = f"{margin} above that of {check.settings.baseline}"
        elif kind == "ratio":
            limit = f"{limit} the overall one"
        where = ""
        if covariates := rows["by"].dropna().unique().tolist():
            where = f"{'' if kind == 'ratio' else ' overall and'} in every group of {joined(covariates)}"
        kept.setdefault(where, []).append(f"an {rate.upper()} of at most {limit}")
    return joined([f"{joined(limits)}{where}" for where, limits in kept.items()])


def _failed(check: Check, row: Any) -> str:
    show, where = MEASURES[row["measure"]].show, _threshold(check, row)
    if row["measure"] == "fnmr" and check.lenient_threshold is not None:
        where = f"at every threshold that may keep the FMR within {target(check.settings.target_fmr)}"
    return (
        f"with {target(check.settings.confidence)} confidence, {_subject(check, row)} is at least "
        f"{show(row['lower'])}, against a limit of {show(row['limit'])}, {where}"
    )


def _undecided(check: Check, row: Any) -> str:
    show, level = MEASURES[row["measure"]].show, target(check.settings.confidence)
    against = f"against a limit of {show(row['limit'])}"
    if pd.notna(row["obstacle"]):
        state = f"the limit on {_subject(check, row)} cannot pass, since {row['obstacle']}"
    elif row["measure"] == "fmr" and check.lenient_threshold is not None:
        state = f"at no threshold can these data show that {_subject(check, row)} is within {show(row['limit'])}"
    elif check.lenient_threshold is not None and row["measure"] == "fnmr":
        ends = f"{show(row['lower'])} to {show(row['upper'])}"
        state = f"at an FMR of {target(check.settings.target_fmr)}, {_subject(check, row)} may be {ends}, {against}"
    else:
        observed = f"is {show(row['rate'])} and " if pd.notna(row["rate"]) else ""
        state = f"{_subject(check, row)} {observed}may be up to {show(row['upper'])} ({level} bound), {against}"
    size = f"in place of {row['subjects']:,}{' in this group' if pd.notna(row['group']) else ''}"
    if pd.notna(row["subjects_needed"]):
        return f"{state}; about {row['subjects_needed']:,} subjects {size} would have {CHANCE} to pass"
    if pd.notna(row["subjects_to_fail"]):
        more = f"about {row['subjects_to_fail']:,} {size}"
        return f"{state}; at these rates no number of subjects would pass, and {more} would have {CHANCE} to fail"
    return state if pd.notna(row["obstacle"]) else f"{state}; at these rates no number of subjects would decide it"


def _subject(check: Check, row: Any) -> str:
    group = f" for {row['by']} = {row['group']}" if pd.notna(row["group"]) else ""
    return f"{check.algorithm}'s {MEASURES[row['measure']].spoken.format(check.settings.baseline)}{group}"


def _threshold(check: Check, row: Any) -> str:
    settings = check.settings
    if row["measure"] == "fnmr_difference" and not (settings.threshold or settings.set_on):
        return f"each at its own threshold for an FMR of {target(settings.target_fmr)}"
    rules = ("distances below", "distances of at most") if check.distance else ("scores above", "scores of at least")
    rule = f"when it accepts {rules[check.accept_equal]} {exactly(row['threshold'])}"
    if settings.set_on:
        return f"{rule}, as set on {settings.set_on}"
    if settings.threshold or settings.is_searched:
        return rule
    return f"{rule}, for an FMR of {target(settings.target_fmr)}"


def of_plan(plan: Plan) -> str:
    settings, name = plan.settings, plan.settings.measure.upper()
    assert settings.limit is not None and settings.expected is not None
    claim = f"show with {target(settings.confidence)} confidence that the {name} is at most {target(settings.limit)}"
    if plan.subjects_needed is None:
        return f"No number of subjects will {claim}, if it is truly {target(settings.expected)}."
    pairs = f"{settings.pairs_per_subject:g} {'pair' if settings.pairs_per_subject == 1 else 'pairs'}"
    design = f"{pairs} between each two" if settings.measure == "fmr" else f"{pairs} each"
    if settings.measure == "fmr" or settings.pairs_per_subject > 1:
        design += f" and a correlation of {digits(plan.correlation)}"
    return (
        f"{plan.subjects_needed:,} subjects, with {design}, have {CHANCE} to {claim}, if it is truly "
        f"{target(settings.expected)}."
    )
