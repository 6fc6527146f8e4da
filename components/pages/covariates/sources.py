"""Where the variation comes from, and which subjects and places are hardest."""

from typing import Any

from ....analysis.covariates.random_effects import RandomEffects, random_effects
from ....analysis.covariates.variation import variation
from ... import controls
from ...findings import covariates as findings
from ...view import View
from ...widgets import beside, caption, detail, figure_card, notes, section, table_card
from ...wording import heading
from ..page import Page
from . import request

HARDEST = 10
VARIATION_EXPLAINED = "On the log-odds scale. Each block of covariates gets what it adds to those above it."
SDS_EXPLAINED = "An SD says how much the levels differ in log-odds, with the conditions allowed for. Intervals are 95%."
RATIOS_EXPLAINED = (
    "The ratio is the whole model's SD over the size of the partition's mean log-odds, as in the paper's Table 3. It "
    "only rescales one SD. Whether subjects or places dominate in a partition shows in the SDs, each fitted to "
    "that partition alone."
)


def _random_effects(view: View) -> RandomEffects:
    return request.refitted(view, random_effects)


def content(view: View) -> list[Any]:
    fit = request.fit(view)
    shares = variation(fit)
    cards = [
        figure_card(
            shares,
            findings.of_variation(shares),
            view.table_link("variation"),
            caption(VARIATION_EXPLAINED),
            notes(shares.notes),
            name="variation",
        )
    ]
    if not fit.groupings:
        return cards
    found = _random_effects(view)
    return [
        *cards,
        table_card("Random effects", found.sds, "", view.table_link("random-effects"), SDS_EXPLAINED),
        table_card(
            "Within each partition",
            found.by_partition,
            "",
            view.table_link("by-partition"),
            RATIOS_EXPLAINED,
            found.notes,
        )
        if len(found.by_partition)
        else None,
        section(
            "The hardest and the easiest",
            controls.shown(view, "grouping", {grouping.name: heading(grouping.name) for grouping in fit.groupings}),
        ),
        detail(_ranking(view)),
    ]


def _ranking(view: View) -> Any:
    found, link = _random_effects(view), view.table_link("effects")
    grouping = view.shown("grouping", found.levels["grouping"].unique().tolist())
    levels = found.levels[found.levels["grouping"] == grouping].drop(columns="grouping")
    explanation = caption(
        "Below zero is harder than the conditions explain. Levels with few pairs are drawn towards zero."
    )
    ranked = figure_card(found, findings.of_ranking(levels), link, explanation, name="ranking", grouping=grouping)
    return beside(ranked, table_card("The hardest", levels.head(HARDEST), "", link, "The CSV has every level."))


TAB = Page(
    "Subjects and places",
    content,
    tables={
        "variation": lambda view: variation(request.fit(view)).table,
        "random-effects": lambda view: _random_effects(view).sds,
        "by-partition": lambda view: _random_effects(view).by_partition,
        "effects": lambda view: _random_effects(view).levels,
    },
    detail=_ranking,
)
