"""The open questions, each answer with what it gives."""

from contextlib import suppress
from pathlib import Path
from typing import Any

from dash import html

from ....analysis.errors import InputError
from ....analysis.exploration.inspection import inspect
from ....analysis.exploration.settings import InspectSettings
from ....analysis.faces.album import holds_photographs
from ....analysis.reading.detect.decisions import MOST_ANSWERS, Keys, Question
from ....analysis.searches.identification import identify
from ....analysis.searches.settings import IdentifySettings
from ....analysis.study.study import Study
from ....analysis.verification.error_counts import count_errors
from ....analysis.wording import listed
from ....server.draft_files import clashing_file
from ...wording import percent, shortened
from .state import Draft

FOR_NAMESAKES = {
    "replace": ("Replace it", "Its choices stay, but the scores' direction is checked anew."),
    "add": ("Add it", "Both files stay."),
    "drop": ("Keep only the old one", ""),
}
FOR_PHOTOGRAPHS = {
    "replace": ("Replace them", "What was made of the old ones stays until you match again."),
    "drop": ("Keep only the old ones", ""),
}
WITHOUT_CLASH = {"add": ("Add it", ""), "drop": ("Leave it out", "")}
MOST_SHOWN_ANSWERS = 4 * MOST_ANSWERS
MOST_SHOWN_ALGORITHMS = 3
LARGEST_TRIED_BYTES = 200 * 10**6


def question_cards(draft: Draft) -> list[Any]:
    cards = []
    if missing := draft.missing:
        cards.append(_card(f"This study needs its input files. Drop them below, named so: {listed(missing, 20)}.", []))
    cards += [_waiting_card(draft, path, at) for at, path in enumerate(draft.handle.waiting)]
    for at, question in enumerate(draft.questions):
        answers = list(question.answers.items())[:MOST_SHOWN_ANSWERS]
        buttons = [
            _button(
                f"{label} (chosen)" if label == question.proposed else label,
                _gives(draft, question, keys) if len(answers) <= MOST_ANSWERS else "",
                {"act": f"answer-{number}", "at": at},
                label == question.proposed,
            )
            for number, (label, keys) in enumerate(answers)
        ]
        cards.append(_card(question.text, buttons))
    return cards


def _waiting_card(draft: Draft, path: Path, at: int) -> html.Section:
    clash, count = clashing_file(draft.handle, path), len(draft.handle.waiting)
    which = f"{path.stat().st_size:,} bytes"
    if count > 1:
        which += f", number {at + 1} of {count} to arrive"
    text = f"Replace or add? The study already has {clash}, and another file of that name has arrived ({which})."
    answers = FOR_NAMESAKES
    if clash is None:
        text, answers = (
            f"{path.name} has arrived ({which}), and the file that it might replace was removed.",
            WITHOUT_CLASH,
        )
    elif holds_photographs(path):
        text, answers = f"A study has one zip of photographs. Should {path.name} replace {clash}?", FOR_PHOTOGRAPHS
    return _card(text, [_button(*words, {"act": answer, "at": at}) for answer, words in answers.items()])


def _card(text: str, buttons: list[Any]) -> html.Section:
    return html.Section(
        [html.P(text, className="finding"), html.Div(buttons, className="answers")], className="card question"
    )


def _button(label: str, gives: str, action: dict[str, Any], is_chosen: bool = False) -> html.Button:
    return html.Button([html.Strong(label), html.Span(gives)], id=action, className="chosen" if is_chosen else "")


def needs_the_form(keys: Keys) -> bool:
    return any(value is ... for value in keys.values())


def _gives(draft: Draft, question: Question, keys: Keys) -> str:
    handle = draft.handle
    if needs_the_form(keys):
        return "Opens the file's choices."
    if (
        draft.missing
        or sum((handle.files / name).stat().st_size for name in draft.spec.file_names) > LARGEST_TRIED_BYTES
    ):
        return ""
    answered = handle.attempt(draft.proposed.with_keys(question.place, keys))
    if not isinstance(study := answered.outcome, Study):
        return "Leads to a further question." if isinstance(study, Question) else shortened(str(study), 140)
    if "types" in keys:
        for row in inspect(study, InspectSettings()).covariates.to_dict("records"):
            if row["name"] in keys["types"]:
                return f"{row['name']}: {row['values']}"
    read = answered.files.get(question.place)
    algorithm = getattr(read and read.file, "algorithm", None)
    if algorithm in study.algorithms:
        return _headline(study, algorithm)
    return " ".join(f"{name}: {_headline(study, name)}." for name in study.algorithms[:MOST_SHOWN_ALGORITHMS])


def _headline(study: Study, algorithm: str) -> str:
    partitions = study.select(algorithm)[algorithm]
    mated, non_mated = (sum(getattr(each.cells, kind) for each in partitions) for kind in ("mated", "non_mated"))
    facts = [f"{mated:,} mated and {non_mated:,} non-mated pairs"]
    with suppress(InputError):
        facts.append(f"EER {percent(count_errors(partitions).total.eer, 2)}")
        (ranks,) = identify(study, IdentifySettings.of(algorithm=algorithm)).algorithms
        facts.append(f"rank-1 {ranks.correct[0]:,} of {ranks.probes:,}")
    return ", ".join(facts)
