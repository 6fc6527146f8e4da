"""What the Files page's fields and buttons do to the draft. Each returns the place of the file whose form is open."""

from collections.abc import Mapping
from typing import Any

from ....analysis.reading.detect.parts import expanded, with_file
from ....analysis.reading.spec import Place
from ....analysis.study_file import StudySpec
from ....server.draft_files import resolve_clash
from ....server.open_study import OpenStudy
from .edits import additions, changed_keys, reset, with_choices
from .questions import needs_the_form
from .state import Draft


def listing_version(draft: Draft) -> str:
    """A version of the listing, which changes whenever a button's place would mean something else."""
    places = [(place, file.file) for place, file in draft.spec.entries.items()]
    others = [addition.name for addition in additions(draft.spec)], list(draft.unused), draft.handle.waiting
    return str(hash(repr((places, others, [question.text for question in draft.questions]))))


def enter(
    handle: OpenStudy, drawn: Mapping[str, Any], of_study: Mapping[str, Any], of_file: Mapping[str, Any]
) -> Place | None:
    """Take over the fields that were changed."""
    before = expanded(handle.draft, handle.reader)
    spec = StudySpec.checked("the form", **before.model_dump() | changed_keys(before, of_study, []))
    place: Place | None = drawn["opened"] and (drawn["opened"][0], drawn["opened"][1])
    if place is not None and (place not in spec.entries or spec.entries[place].file != drawn["file"]):
        place = None
    if place is not None:
        keys = changed_keys(spec.entries[place], of_file, drawn["columns"])
        spec = with_choices(spec, place, keys)
        if (role := keys.get("role", place[0])) != place[0]:
            place = (role, len(getattr(spec, role)) - 1)
    if spec != before:
        handle.save_draft(spec)
    return place


def act(handle: OpenStudy, drawn: Mapping[str, Any], action: str, at: int, opened: Place | None) -> Place | None:
    """Do what a button says, unless it was drawn for an earlier state of the draft."""
    if drawn["version"] != listing_version(Draft.of(handle)):
        return opened
    if action in ("replace", "add", "drop"):  # with no draft in hand, whose maps would lock its files on Windows
        resolve_clash(handle, handle.waiting[at], action)  # type: ignore[arg-type]
        return None
    draft = Draft.of(handle)
    spec, places = draft.spec, list(draft.spec.entries)
    if action == "open":
        return None if places[at] == opened else places[at]
    if action.startswith("answer-"):
        question = draft.questions[at]
        keys = list(question.answers.values())[int(action.removeprefix("answer-"))]
        if needs_the_form(keys):
            return question.place
        spec, opened = spec.with_keys(question.place, keys), None if "role" in keys else opened
    elif action == "reset" and opened:
        spec = reset(spec, opened)
    elif action == "remove":
        spec, opened = spec.with_keys(places[at], {"role": None}), None
    elif action == "use":
        spec = with_file(spec, list(draft.unused)[at], handle.reader)
    elif action == "remove-addition":
        spec = spec.changed(**additions(spec)[at].without)
    elif action == "remove-photographs":
        spec = spec.changed(photographs=None)
    handle.save_draft(spec)
    return opened
