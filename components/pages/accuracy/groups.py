"""Error rates by group."""

from dataclasses import replace
from typing import Any

import pandas as pd
from dash import dcc

from ....analysis.covariates.proposal import with_covariates
from ....analysis.errors import InputError
from ....analysis.groups.grouping import groupable
from ....analysis.groups.rates import GroupRates, group_rates
from ....analysis.verification.thresholds import equivalent_fmr
from ....analysis.wording import exactly
from ....server.memory import remembered
from ... import controls
from ...findings import groups as findings
from ...view import EVERY, View
from ...widgets import beside, caption, figure_card, folded, needs_covariates, table_card
from .. import thresholds
from ..covariates import request as model
from ..page import Page

_group_rates = remembered(group_rates)
_equivalent_fmr = remembered(equivalent_fmr)
_groupable = remembered(groupable)

ROWS_EXPLAINED = "A pair is in a group when both its samples are, or the one side that the covariate names."
INEQUITY_EXPLAINED = (
    "Equal groups give ratios of 1 and a Gini of 0. Chance alone raises each, so look at where the interval starts. "
    "The intervals err on the wide side."
)


def rates(view: View) -> GroupRates:
    names = _groupable(view.study)
    if not names:
        raise InputError("The study has no covariate to group by.")
    by = tuple(dict.fromkeys(filter(None, (view.settings.get("group", names[0]), view.settings.get("cross")))))
    return _group_rates(
        view.study, by, thresholds.targets(view), thresholds.resampling(view), view.algorithm, view.partition
    )


def _adjusted(view: View, found: GroupRates) -> Any:
    onward = replace(view, settings={**view.settings, "algorithm": found.algorithm})
    try:
        formula = with_covariates(model.formula(onward), found.by, model.opening_pairs(onward).frame)
    except InputError:
        return None
    fmr = _equivalent_fmr(
        view.study, tuple(view.study.first(found.algorithm, view.partition)[1]), thresholds.targets(view)
    )
    link = onward.link("covariates", formula=str(formula), covariates_tab="rates", fmr=str(fmr))
    return dcc.Link("See whether the gap remains once other covariates are allowed for", href=link, className="onward")


def content(view: View) -> list[Any]:
    if not _groupable(view.study):
        return [needs_covariates(view)]
    found, link = rates(view), view.table_link("groups")
    between = found.between and figure_card(
        found.between,
        findings.of_between(found.between),
        view.table_link("between"),
        caption("A grey cell has no false match, and a blank one no pair."),
        name="between",
    )
    inequity = table_card(
        "How unequal the groups are",
        found.inequity,
        findings.of_inequity(found),
        view.table_link("inequity"),
        INEQUITY_EXPLAINED,
        name="inequity",
    )
    return [
        beside(
            figure_card(
                found, findings.of_rate(found, "fnmr"), link, _adjusted(view, found), name="group-fnmr", rate="fnmr"
            ),
            figure_card(
                found,
                findings.of_rate(found, "fmr"),
                link,
                caption("The dotted line is the rate over all pairs."),
                name="group-fmr",
                rate="fmr",
            ),
        ),
        table_card(
            f"At the one threshold {exactly(found.threshold)}",
            found.rows,
            "",
            link,
            f"{ROWS_EXPLAINED} {thresholds.intervals_explained(view)}",
            found.notes,
            name="groups",
        ),
        beside(between if between and len(found.between.cells) else None, inequity),  # type: ignore[union-attr]
    ]


def panel(view: View) -> list[Any]:
    names = {name: name for name in _groupable(view.study)}
    choices = (
        [
            controls.choice(view, "group", "Group by", names, searchable=True),
            controls.choice(view, "cross", "Crossed with", {EVERY: "Nothing"} | names, searchable=True),
        ]
        if names
        else []
    )
    return [*choices, *thresholds.threshold_controls(view), folded("Advanced", *thresholds.advanced_controls(view))]


TAB = Page(
    "Groups",
    content,
    panel,
    {
        "groups": lambda view: rates(view).table,
        "inequity": lambda view: rates(view).inequity,
        "between": lambda view: found.table if (found := rates(view).between) else pd.DataFrame(),
    },
)
