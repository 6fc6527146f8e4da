"""What every analysis returns."""

import math
from abc import ABC, abstractmethod
from dataclasses import dataclass, field
from typing import Any

import numpy as np
import pandas as pd

from .notes import Caveat

SYNTHETIC = "These data are synthetic."
SUBSET = "This is the subset where"


@dataclass(frozen=True, eq=False)
class Result(ABC):
    notes: tuple[str, ...] = field(default=(), kw_only=True)

    @property
    @abstractmethod
    def table(self) -> pd.DataFrame:
        """The result's main numbers."""

    @property
    def origin_notes(self) -> tuple[str, ...]:
        """What anything derived from this result must say too."""
        return tuple(dict.fromkeys(note for note in self.notes if is_on_origin(note)))

    def sections(self) -> list[tuple[list[str], pd.DataFrame]]:
        """The result for reading: tables, each under some lines of heading."""
        return [([], self.table)]

    def contents(self) -> dict[str, Any]:
        """The keys of `to_dict`, whose values may still be arrays and tables."""
        return {"rows": self.table}

    def to_dict(self) -> dict[str, Any]:
        """Plain data that any JSON writer accepts. A value that does not exist is None."""
        return {key: plain(value) for key, value in {**self.contents(), "notes": self.notes}.items()}


def is_on_origin(note: str) -> bool:
    """Whether a note is about the study, and not about one result."""
    return isinstance(note, Caveat) or note == SYNTHETIC or note.startswith(SUBSET)


def plain(value: Any) -> Any:
    if isinstance(value, pd.DataFrame):
        value = value.to_dict("records")
    elif isinstance(value, np.ndarray | np.generic):
        value = value.tolist()
    if isinstance(value, dict):
        return {key: plain(item) for key, item in value.items()}
    if isinstance(value, list | tuple):
        return [plain(item) for item in value]
    if value is pd.NA or (isinstance(value, float) and not math.isfinite(value)):
        return None
    return value


def with_ends(row: dict[str, Any]) -> dict[str, Any]:
    """For a table: x_interval becomes x_lower and x_upper, or goes if there is none."""
    found: dict[str, Any] = {}
    for key, value in row.items():
        stem = key.removesuffix("_interval")
        found |= (
            {key: value} if stem == key else dict(zip((f"{stem}_lower", f"{stem}_upper"), value or (), strict=False))
        )
    return found
