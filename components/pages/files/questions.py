"""The open questions, each answer with what it gives."""

from contextlib import suppress
from typing import Any

from dash import html

from ....analysis.errors import InputError
from ....analysis.exploration.inspection import inspect
from ....analysis.reading.detect.decisions import MOST_ANSWERS, Keys, Question
from ....analysis.searches.identification import identify
from ....analysis.study.study import Study
from ....analysis.verification.ladder import climb
from ....analysis.wording import listed
from ....server.adopting import namesake_of
from ....server.memory import remembered
from ...wording import percent, shortened
from .state import Draft

WAITING = {
    "replace": ("Replace it", "Its choices stay."),
    "add": ("Add it", "Both files stay."),
    "drop": ("Keep only the old one", ""),
}
MOST_SHOWN_ANSWERS = 4 * MOST_ANSWERS
LARGEST_TRIED_BYTES = 200 * 10**6


def question_cards(draft: Draft) -> list[Any]:
    cards = []
    if missing := draft.missing:
        cards.append(_card(f"This study needs its input files. Drop them below: {listed(missing, 20)}.", []))
    for at, path in enumerate(draft.handle.waiting):
        buttons = [_button(*WAITING[answer], {"act": answer, "at": at}) for answer in WAITING]
        other = namesake_of(draft.handle, path.name)
        cards.append(
            _card(f"Replace or add? The study already has {other}, and another file of that name has arrived.", buttons)
        )
    for at, question in enumerate(draft.questions):
        answers = list(question.answers.items())[:MOST_SHOWN_ANSWERS]
        buttons = [
            _button(
                label + " (chosen)" * (label == question.proposed),
                _gives(draft, question, keys) if len(answers) <= MOST_ANSWERS else "",
                {"act": f"answer-{number}", "at": at},
                label == question.proposed,
            )
            for number, (label, keys) in enumerate(answers)
        ]
        cards.append(_card(question.text, buttons))
    return cards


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
    if described := [
        row for row in inspect(study).covariates.to_dict("records") if row["name"] in keys.get("types", ())
    ]:
        return f"{described[0]['name']}: {described[0]['values']}"
    read = answered.files.get(question.place)
    algorithm = getattr(read and read.file, "algorithm", None)
    return _headline(study, algorithm if algorithm in study.algorithms else study.algorithms[0])


@remembered
def _headline(study: Study, algorithm: str) -> str:
    partitions = study.select(algorithm)[algorithm]
    mated, non_mated = (sum(getattr(each.cells, kind) for each in partitions) for kind in ("mated", "non_mated"))
    facts = [f"{mated:,} mated and {non_mated:,} non-mated pairs"]
    with suppress(InputError):
        facts.append(f"EER {percent(climb(partitions).total.eer, 2)}")
        (ranks,) = identify(study, algorithm=algorithm).algorithms
        facts.append(f"rank-1 {ranks.correct[0]:,} of {ranks.probes:,}")
    return ", ".join(facts)
