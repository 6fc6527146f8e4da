"""What was read: the scores, the matrix as a picture, and the covariates."""

from typing import Any

from ....analysis.exploration.settings import DistributionsSettings
from ....analysis.exploration.suspects import suspects
from ....analysis.exploration.tabulation import tabulate
from ... import controls, thumbnails
from ...cards import Card, Detail, Part
from ...exhibit import exhibits
from ...page import Page
from ...view import EVERY, View
from ...widgets import empty_state, section
from . import matrix, regions, subset

NO_COVARIATES = "Add a table with a row for each sample or each subject, and columns such as pose, lighting or age."


def panel(view: View) -> list[Any]:
    return [*controls.panel(view, DistributionsSettings), *filter(None, [subset.form(view)])]


def _scores(view: View) -> list[Part]:
    histogram = view.result("distributions")
    parts = [*exhibits(histogram), exhibits(view.result("inspect", algorithm=None))[0]]
    if not view.study.has_ids:
        return list(parts)
    suspect_lists = exhibits(view.recall(suspects, view.study, view.checked(DistributionsSettings)))
    listed = [(exhibit, exhibit.tables[0].frame) for exhibit in suspect_lists]
    return [
        *parts,
        *(Card(exhibit, leading=thumbnails.of_pairs(view, pairs)) for exhibit, pairs in listed if len(pairs)),
    ]


def _covariates(view: View) -> list[Part]:
    inspection = view.result("inspect", algorithm=None)
    listings, names = exhibits(inspection)[1:], list(dict.fromkeys(inspection.covariates["name"]))
    if not names:
        return [
            empty_state("This study has no covariates yet", NO_COVARIATES, "Add covariates", view.link("files")),
            *listings,
        ]
    by = view.shown("across", [EVERY, *names])
    counts = view.recall(tabulate, view.study, view.shown("column", names), None if by == EVERY else by)
    choices = (
        controls.shown(view, "column", {name: name for name in names}, as_list=True),
        controls.shown(view, "across", {EVERY: "Alone"} | {name: f"by {name}" for name in names}, as_list=True),
    )
    return [section("Distribution", *choices), Detail(exhibits(counts)), *listings]


TABS = {
    "scores": Page("Scores", _scores, panel, subset.register),
    "matrix": Page("Matrix", matrix.content, panel, matrix.register),
    "covariates": Page("Covariates and ids", _covariates, panel),
    "regions": Page("How LRPCA sees a face", regions.content, panel, is_listed=regions.has_components),
}
