"""The table of a study's files: what each holds, and how it is read."""

from typing import Any

from dash import html

from ....analysis.reading.formats.file import outer
from ....analysis.reading.spec import CovariateFile, LabelFile, Place, ScoreFile, named
from ....analysis.study.study import Study
from ....analysis.wording import counted, listed
from ...widgets import remove_button
from .edits import additions
from .forms import LAYOUTS, ROLES
from .state import Draft

HEADERS = ("File", "Holds", "Algorithm", "Partition", "Read as")


def files_table(draft: Draft, opened: Place | None) -> Any:
    rows = [_file_row(draft, at, place, place == opened) for at, place in enumerate(draft.spec.entries)]
    for at, part in enumerate(draft.unused.values()):
        use = html.Button("Use it", id={"act": "use", "at": at}, className="as-link")
        rows.append(_row([part.title, "Not used", "", "", use if part.is_usable else None], None, "unused"))
    for at, addition in enumerate(additions(draft.spec)):
        remove = remove_button(f"Remove {addition.name}", id={"act": "remove-addition", "at": at})
        rows.append(_row([addition.name, addition.kind, "", "", ""], remove, "addition"))
    head = html.Thead(html.Tr([*map(html.Th, HEADERS), html.Th(html.Span("Remove", className="unseen"))]))
    return html.Div(html.Table([head, html.Tbody(rows)]), className="card table files") if rows else None


def _row(cells: list[Any], last: Any, kind: str) -> html.Tr:
    return html.Tr([*map(html.Td, cells), html.Td(last)], className=kind)


def _file_row(draft: Draft, at: int, place: Place, is_open: bool) -> html.Tr:
    given, read = draft.spec.entries[place], draft.attempt.files.get(place)
    file = read.file if read else given
    name = html.Button(given.file, id={"act": "open", "at": at}, title="Say how it is read", className="as-link")
    algorithm = getattr(file, "algorithm", None)
    if isinstance(file, ScoreFile) and (named(file.algorithm_column) or file.names_algorithms_by_column):
        by_column = named(file.algorithm_column)
        algorithm = f"By {by_column[0]}" if by_column else listed(file.score_column or (), 3)
    if outer(given.file) in draft.missing:
        how = "Missing"
    elif isinstance(file, CovariateFile):
        how = _of_table(read.name if read else "", draft.attempt.outcome)
    else:
        how = _of_scores(file) if isinstance(file, LabelFile) else ""
    remove = remove_button(f"Remove {given.file}", id={"act": "remove", "at": at})
    return _row([name, ROLES[place[0]], algorithm, file.partition, how], remove, "opened" if is_open else "")


def _of_table(name: str, study: Any) -> str:
    joins = study.covariates.joins if isinstance(study, Study) else ()
    return next((f"Joins {join.extent}" for join in reversed(joins) if join.table == name), "")


def _of_scores(file: LabelFile) -> str:
    facts = [LAYOUTS.get(file.layout or "", "")]
    if file.layout == "list":
        roles = ("probe", "gallery", "score", "label")
        facts += [
            f"{role} {listed(map(repr, columns), 2)}"
            for role in roles
            if (columns := named(getattr(file, f"{role}_column")))
        ]
    elif file.layout == "matrix" and file.probes:
        facts.append(f"probes in {file.probes}")
    if isinstance(file, ScoreFile):
        facts += [counted(len(file.feature_columns), "column")] if file.feature_columns else []
        facts += filter(None, [file.metric, file.holds and f"only {file.holds.replace('_', '-')}"])
        distances = named(file.distance_columns)
        if file.names_algorithms_by_column and distances and not file.distance:
            facts.append(f"lower is better in {listed(map(repr, distances), 2)}")
        elif file.distance or distances:
            facts.append("lower is better")
    return ", ".join(filter(None, facts))
