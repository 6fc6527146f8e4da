"""The strata plot with the contour maps and the model behind them, and the tests with each factor's differences."""

from dataclasses import replace

import dash_mantine_components as dmc

from ....analysis.covariates.contours import contour_map, mappable, partitions_of
from ....analysis.covariates.fit import Fit
from ....analysis.covariates.model import MOST_MAPS
from ....analysis.errors import InputError
from ... import controls
from ...cards import Card, Detail, Part
from ...exhibit import Plot, exhibits
from ...tables import Table
from ...view import View
from ...widgets import empty_state, options, problem, section
from ...wording import heading
from .request import summary_of

SCALES = {"rate": "Rate", "log-odds": "Log-odds"}
NO_FACTOR = ("No factor to compare", "Rates are compared between the levels of factors. Add one under Conditions.")


def content(view: View) -> list[Part]:
    bar, summary = summary_of(view)
    shown = {exhibit.name: exhibit for exhibit in exhibits(summary)}
    first: Part = empty_state(*NO_FACTOR)
    if summary.strata:
        scale = "log-odds" if view.address.get("scale") == "log-odds" else "rate"
        switch = dmc.SegmentedControl(id=controls.control_id("scale"), data=options(SCALES), value=scale, size="xs")
        plot = Plot(summary.strata, log_odds=scale == "log-odds")
        first = Card(replace(shown["strata"], plot=plot), bar, actions=[switch])
    pairs = Table("Mated pairs", summary.pairs.table, shown="download")
    return [first, *_maps(view, summary.fit), replace(shown["model"], tables=[*shown["model"].tables, pairs])]


def _maps(view: View, fit: Fit) -> list[Part]:
    covariates, partitions = mappable(fit), partitions_of(fit)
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
