"""The strata plot with the contour maps and the model behind them, and the tests with each factor's differences."""

from dataclasses import replace

import dash_mantine_components as dmc

from ....analysis.covariates.contours import contour_map, mappable, partitions_of
from ....analysis.covariates.false_matches.fit import FalseMatchFit
from ....analysis.covariates.false_matches.group_map import mapped_categories
from ....analysis.covariates.rate_model import RateModel
from ....analysis.covariates.summary import MOST_MAPS, ModelSummary
from ....analysis.errors import InputError
from ... import controls
from ...cards import Card, Detail, Part
from ...exhibit import Plot, exhibits
from ...tables import Table
from ...view import View
from ...widgets import empty_state, options, problem, section
from ...wording import heading
from .request import summary_of

GROUP_MAP = "map_tab"  # it chooses only what is looked at, but lies outside the page's detail
SCALES = {"rate": "Rate", "log-odds": "Log-odds"}
NO_FACTOR = ("No factor to compare", "Rates are compared between the levels of factors. Add one under Conditions.")


def content(view: View) -> list[Part]:
    bar, summary = summary_of(view)
    shown = {exhibit.name: exhibit for exhibit in exhibits(summary)}
    first: Part = empty_state(*NO_FACTOR)
    if summary.strata and summary.fit.of_false_matches:
        first = shown["strata"]
    elif summary.strata:
        scale = "log-odds" if view.address.get("scale") == "log-odds" else "rate"
        switch = dmc.SegmentedControl(id=controls.control_id("scale"), data=options(SCALES), value=scale, size="xs")
        plot = Plot(summary.strata, log_odds=scale == "log-odds")
        first = Card(replace(shown["strata"], plot=plot), bar, actions=[switch])
    pairs = Table(
        "False matches" if summary.fit.of_false_matches else "Mated pairs", summary.pairs.table, shown="download"
    )
    model = replace(shown["model"], tables=[*shown["model"].tables, pairs])
    return [first, *_group_map(view, summary), *_maps(view, summary.fit), model]


def _group_map(view: View, summary: ModelSummary) -> list[Part]:
    if not isinstance(fit := summary.fit, FalseMatchFit) or not (names := mapped_categories(fit)):
        return []
    chosen = view.address.get(GROUP_MAP) if view.address.get(GROUP_MAP) in names else names[0]
    choice = dmc.Select(
        id=controls.control_id(GROUP_MAP),
        data=options({name: heading(name) for name in names}),
        value=chosen,
        allowDeselect=False,
        size="xs",
        **{"aria-label": "Groups to map"},
    )
    try:
        (shown,) = exhibits(view.recall(FalseMatchFit.group_map, fit, chosen))
    except InputError as error:
        return [section("Groups", choice), problem(error)]
    return [Card(shown, actions=[choice] if len(names) > 1 else [])]


def frequent(view: View) -> list[Part]:
    subjects = summary_of(view)[1].frequent
    return list(exhibits(subjects)) if subjects else []


def _maps(view: View, fit: RateModel) -> list[Part]:
    covariates, partitions = mappable(fit), () if fit.of_false_matches else partitions_of(fit)
    sets = {covariates[start]: covariates[start : start + MOST_MAPS] for start in range(0, len(covariates), MOST_MAPS)}
    if not sets:
        return []
    partition = view.shown("partition", partitions[::-1]) if partitions else None
    maps: list[Part] = []
    for covariate in sets[view.shown("maps", list(sets))]:
        try:
            maps += exhibits(view.recall(contour_map, fit, covariate, partition))
        except InputError as error:
            maps.append(problem(error))
    choices = [
        controls.shown(view, "maps", {first: " and ".join(map(heading, names)) for first, names in sets.items()}),
        controls.shown(view, "partition", {name: name for name in partitions}, partition),
    ]
    return [section("Contour maps", *choices), Detail(maps)]


def differences(view: View) -> list[Part]:
    bar, summary = summary_of(view)
    tests = exhibits(summary.fit)[1]
    if not summary.strata:
        return [tests]
    factors = {means.factor: means for means in summary.strata.means}
    choice = controls.shown(view, "factor", {name: heading(name) for name in factors})
    return [
        tests,
        section("Levels compared", choice),
        bar,
        Detail(exhibits(factors[view.shown("factor", list(factors))])),
    ]
