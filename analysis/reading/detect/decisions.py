"""A file while it is being decided on, and the three kinds of decision."""

import re
import shlex
from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any, Generic, TypeVar

from ...errors import Undecided
from ...notes import Assumption
from ...wording import joined
from ..formats.cells import Kind
from ..formats.file import base_name, outer
from ..formats.sheet import Sheet
from ..spec import CovariateFile, FileSpec, Options, Place, ScoreFile, used_columns
from . import hints

Keys = dict[str, Any]
AnyFile = TypeVar("AnyFile", bound=FileSpec, covariant=True)

SHARED_KEYS = {"id": "id_column", "subject": "subject_column"}  # as they are called where they are for all files
MOST_ANSWERS = 6


class Question(Undecided):
    """`answers` has the keys that each sets in the file at `place`. A user must fill in a value of `...`"""

    is_pressing = False  # of one that the study can be read without: whether some analyses cannot

    def __init__(self, text: str, place: Place, file: str, answers: Mapping[str, Keys], proposed: str = "") -> None:
        self.text, self.place, self.answers, self.proposed = text, place, dict(answers), proposed
        options = dict.fromkeys(as_options(keys, place, file) for keys in list(answers.values())[:MOST_ANSWERS])
        keywords = dict.fromkeys(as_keyword(key, place) for keys in answers.values() for key in keys)
        ways = f"{joined(list(options), 'or')} (in Python, {', '.join(keywords)})"
        super().__init__(f"{text} Answer on the Files page, or with {ways}.")


def as_keyword(key: str, place: Place) -> str:
    """The keyword of `load` that sets this key of this file."""
    is_for_scores = key in ("header", "probes", "probe_column", "gallery_column")
    shared = SHARED_KEYS.get(key, key)
    is_shared = shared in Options.model_fields and (place[0] == "scores" or not is_for_scores)
    is_shared &= (key, place[0]) != ("missing", "scores")  # a score's mark may be a real value of a covariate
    return f"{shared}=" if is_shared else "file_options="


def as_options(keys: Keys, place: Place, file: str) -> str:
    """The options of a command that set these keys of this file."""
    types = {f"types.{column}": kind for column, kind in keys.get("types", {}).items()}
    words = []
    for key, value in ({key: keys[key] for key in keys if key != "types"} | types).items():
        flag = as_keyword(key, place).rstrip("=").replace("_", "-")
        values = ["…"] if value is ... else list(map(str, value)) if isinstance(value, tuple) else [str(value)]
        if key == "feature_columns":
            values = [",".join(values if len(values) <= 3 else [*values[:3], "…"])]
        if key == "file":
            words.append(base_name(outer(value)) + value.removeprefix(outer(value)))
        elif flag == "file-options":
            words += [word for text in values[:3] for word in ("--file-option", f"{base_name(file)}:{key}={text}")]
        elif isinstance(value, bool):
            words.append(f"--{flag}" if value else "--similarity" if key == "distance" else f"--no-{flag}")
        else:
            words += [word for text in values for word in (f"--{flag}", text)]
    return " ".join(word if re.fullmatch(r"[\w.,:=/…-]+", word) else shlex.quote(word) for word in words)


@dataclass(frozen=True)
class Log:
    notes: list[str] = field(default_factory=list)
    doubts: list[Question] = field(default_factory=list)  # questions that need no answer for the study to be read
    unjoined: list[str] = field(default_factory=list)  # optional tables that were left out


@dataclass(eq=False)
class Entry(Generic[AnyFile]):
    place: Place
    given: AnyFile  # as the user has it
    file: AnyFile  # with the decisions so far
    sheet: Sheet
    log: Log
    may_be_turned: bool = False  # nothing in a list says which of its two ids is the probe
    has_failed_column: bool = False  # some column of a matrix has one score throughout, and no row has

    @property
    def name(self) -> str:
        return self.sheet.name

    @property
    def free(self) -> list[str]:
        """The columns that have no role yet."""
        taken = {*used_columns(self.file), *self.file.unused_columns}
        return [column for column in self.sheet.columns if column not in taken]

    def left(self, *kinds: Kind) -> list[str]:
        """The free columns of these kinds, without row numbers."""
        return hints.without_index(self.sheet, [column for column in self.free if self.sheet.kinds[column] in kinds])

    def know(self, **keys: Any) -> bool:
        """Set those of the keys that are still open, and say whether any was. None and [] leave a key open."""
        new = {key: value for key, value in keys.items() if getattr(self.file, key) is None and value not in (None, [])}
        if new:
            self.file = self.file.model_validate(dict(self.file) | new)
        return bool(new)

    def choose(self, key: str, what: str, columns: list[str]) -> None:
        """Set a key that is still open to the one column that may hold `what`. Of several, ask which."""
        if len(columns) > 1 and not getattr(self.file, key):
            options = joined([f"'{column}'" for column in columns[:MOST_ANSWERS]], "or")
            answers = {column: {key: column} for column in columns}
            raise self.question(f"In {self.name}, either {options} could hold {what}.", answers)
        if columns:
            self.know(**{key: columns[0]})

    def distinct(self, columns: list[str]) -> list[str]:
        """Of columns that group the rows alike, as subject_id and subject_name do, only the first."""
        if len(columns) < 2:
            return columns
        groupings = [self.sheet.texts(column).factorize()[0].tobytes() for column in columns]
        return [columns[groupings.index(grouping)] for grouping in dict.fromkeys(groupings)]

    def assume(self, statement: str, instead: Keys, examples: str = "", **keys: Any) -> None:
        """Go by a convention, unless the keys are set already. `instead` would overrule it."""
        if self.know(**keys) or not keys:
            keywords = ", ".join(dict.fromkeys(as_keyword(key, self.place) for key in instead))
            advice = f"Overrule with {as_options(instead, self.place, self.name)} ({keywords})."
            self.log.notes.append(Assumption(statement, examples, advice))

    def question(self, text: str, answers: Mapping[str, Keys], proposed: str = "") -> Question:
        return Question(text, self.place, self.name, answers, proposed)

    def set_types(self, **types: str) -> None:
        self.file = self.file.changed(types=types | self.file.types)


ScoreEntry = Entry[ScoreFile]
TableEntry = Entry[CovariateFile]
