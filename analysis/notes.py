"""The kinds of note that a result can carry. Each is a string, so `.notes` is a plain list of sentences."""

from collections.abc import Iterable
from typing import Self

from .wording import isolated


class Note(str):
    """A sentence in parts.

    `examples` may name samples or subjects. A report names neither, and so takes the note without them.
    """

    statement: str
    examples: str
    advice: str

    def __new__(cls, statement: str, examples: str = "", advice: str = "") -> Self:
        text = f"{statement} ({examples})" if examples else statement
        note = super().__new__(cls, isolated(f"{text}. {advice}".strip()))
        note.statement, note.examples, note.advice = statement, examples, advice
        return note

    def __getnewargs__(self) -> tuple[str, str, str]:  # type: ignore[override]
        return self.statement, self.examples, self.advice


class Hint(Note):
    """A note whose advice names an option. A page has a control for that, and leaves the advice out."""


class Inherited(Note):
    """A note that also holds for every result that is made from the one that has it."""


class OnStudy(Inherited):
    """A note on the whole study. Pages and reports show it once, and not with each result."""


class Caveat(OnStudy):
    """A loss or a doubt in the input."""


class Assumption(Caveat, Hint):
    """A convention that was taken for granted, which ends with the option that overrules it."""


class Provenance(OnStudy):
    """Which data these are. Every figure has the `label` in its title."""

    label: str

    @classmethod
    def labelled(cls, label: str, statement: str) -> Self:
        note = cls(statement)
        note.label = label
        return note


SYNTHETIC = Provenance.labelled("synthetic data", "These data are synthetic")


def isolated_notes(notes: Iterable[str]) -> list[str]:
    """The notes as `isolated` makes them. A `Note` is so already, and keeps its kind."""
    return [note if isinstance(note, Note) else isolated(note) for note in notes]


def inherited(notes: Iterable[str]) -> list[str]:
    """Those of the notes that a derived result must repeat."""
    return [note for note in notes if isinstance(note, Inherited)]


def anonymous(note: str) -> str:
    """The note without the examples that could name a sample."""
    return type(note)(note.statement, "", note.advice) if isinstance(note, Note) and note.examples else note
