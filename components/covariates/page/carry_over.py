"""Which effects carry over: between partitions, between algorithms and between studies."""

import dash_mantine_components as dmc

from ....analysis.covariates.fit import Fit
from ....analysis.covariates.fitting import without_constants
from ....analysis.covariates.model import Model
from ....analysis.covariates.pairs import PARTITION
from ....analysis.covariates.side_by_side import partition_table, side_by_side
from ....analysis.covariates.terms import factors_of
from ....analysis.declaring import as_tuple
from ....analysis.errors import InputError
from ....server.context import current_user, current_workspace, open_study
from ... import controls
from ...cards import Detail, Part
from ...exhibit import exhibits
from ...view import SHOWN, View
from ...widgets import empty_state, notes, section
from .request import model_of

OTHERS = f"{SHOWN}studies"
NOTHING = "Add another algorithm's scores, or another study with the same covariates."


def content(view: View) -> list[Part]:
    model = model_of(view)
    chosen = [name for text in as_tuple(view.settings.get(OTHERS, ())) for name in text.split(",")]
    others = [
        {"value": entry.id, "label": entry.name}
        for entry in current_workspace().studies(current_user())
        if entry.summary and entry.id != view.handle.entry.id
    ]
    look = {"placeholder": "Add another study", "size": "xs", "miw": 260, "aria-label": "Other studies"}
    picker = dmc.MultiSelect(id=controls.control_id(OTHERS), data=others, value=chosen, **look)
    own = {name: model_of(view, model.settings.changed(algorithm=name)) for name in view.study.algorithms}
    parts = [
        section("Across algorithms and studies", picker if others or chosen else None),
        Detail(_side_by_side(model, own, chosen)),
    ]
    if PARTITION not in factors_of(model.fit):
        return parts
    observed, verdicts = (
        partition_table([each.pairs for each in own.values()]),
        view.recall(Fit.universality, model.fit),
    )
    return [*parts, section("Across partitions"), *exhibits(observed), *exhibits(verdicts)]


def _side_by_side(model: Model, own: dict[str, Model], other_studies: list[str]) -> list[Part]:
    """The models that can be fitted, and why the others cannot."""
    models, reasons = list(own.items()), []
    for study_id in other_studies:
        try:
            other = View(open_study(study_id), "", {})
            whole = model.settings.changed(partition=None, partition_by=None, set_on=None)
            for name in other.study.algorithms:
                models.append(
                    (f"{other.study.name}: {name}", Model(other.study, whole.changed(algorithm=name), other.runner))
                )
        except InputError as error:
            reasons.append(f"A chosen study is left out. {error}")
    fits: dict[str, Fit] = {}
    for label, each in models:
        try:
            pairs = each.pairs.frame
            fit = each.runner.memory.recall(
                Fit.of, without_constants(model.formula, pairs), pairs, model.settings.method
            )
            fits[f"{label} ({len(fits) + 1})" if label in fits else label] = fit
        except InputError as error:
            reasons.append(f"{label} is left out. {error}")
    if len(fits) < 2:
        return [empty_state("Nothing to set beside this model", " ".join(reasons) or NOTHING)]
    return [notes(reasons), *exhibits(side_by_side(fits))]
