"""The verdict on some limits, and the planner."""

from typing import Any

import dash_mantine_components as dmc
from dash import Dash, Input, Output, State, html, no_update

from ...analysis.requirements.plan import plan
from ...analysis.requirements.settings import PRESETS, CheckSettings, PlanSettings
from .. import controls
from ..cards import Part, drawn
from ..exhibit import exhibits
from ..page import Page
from ..view import EVERY, RULE, View
from ..widgets import empty_state, options

NO_LIMITS = (
    "Set the highest FMR and FNMR that you accept, choose a preset, or name a baseline that a new algorithm must keep "
    "up with. Each limit then gets a pass, a fail or undecided, and the report opens with the verdict."
)
NO_PLAN = "Enter a limit and the error rate that you expect. The plan needs none of this study's scores."
RULES = {"fmr": "The limit on the FMR", "threshold": "A fixed value"}
PRESET_ID = "preset"


def content(view: View) -> list[Part]:
    settings = view.checked(CheckSettings)
    if not settings.has_limits:
        return [empty_state("Does it meet your requirement?", NO_LIMITS)]
    view.require_value_of("threshold", CheckSettings)
    check = view.result("check")
    verdict, *others = exhibits(check)
    height = {"--graph-height": f"{verdict.height + 20}px"}
    return [html.Div(drawn(view, [verdict]), className=f"judged {check.verdict}", style=height), *others]


def panel(view: View) -> list[Any]:
    about, labels = CheckSettings.about("preset"), {name: preset.title for name, preset in PRESETS.items()}
    preset = dmc.Select(
        id=PRESET_ID,
        label=about.label,
        description=about.help,
        data=options({EVERY: about.empty, **labels}),
        value=view.settings.get("preset", EVERY),
        allowDeselect=False,
    )
    groups = controls.grouped(view, CheckSettings, own={"preset": html.Div(preset)})
    rule = "threshold" if "threshold" in view.settings or view.settings.get(RULE) == "threshold" else "fmr"
    groups[""].append(controls.select(RULE, "The threshold is set by", RULES, rule, redraws=True))
    if rule == "threshold":
        groups[""].append(controls.control(view, view.usable(CheckSettings), "threshold"))
    return controls.laid_out(view, groups)


def planner(view: View) -> list[Part]:
    settings = view.checked(PlanSettings)
    if settings.limit is None or settings.expected is None:
        return [empty_state("How many subjects does a test need?", NO_PLAN)]
    return list(exhibits(plan(settings)))


def register(app: Dash) -> None:
    @app.callback(
        Output("url", "href", allow_duplicate=True),
        Input(PRESET_ID, "value"),
        State("address", "data"),
        prevent_initial_call=True,
    )
    def fill_in(name: str, address: str) -> Any:
        """A preset that is chosen takes the place of the limits that were typed before."""
        view = View.at(address)
        if name == view.settings.get("preset", EVERY):
            return no_update
        cleared = {key: "" for preset in PRESETS.values() for key in preset.values}
        return view.saving(**cleared, preset="" if name == EVERY else name)


TABS = {
    "verdict": Page("Verdict", content, panel, register),
    "plan": Page("Plan a study", planner, lambda view: controls.panel(view, PlanSettings)),
}
