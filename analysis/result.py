"""What every analysis returns."""

import math
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from importlib import import_module
from inspect import signature
from os import PathLike
from typing import TYPE_CHECKING, Any, ClassVar

import numpy as np
import pandas as pd

from .errors import check_type, unknown
from .notes import inherited, isolated_notes
from .settings import Settings

if TYPE_CHECKING:
    Figure = Any  # Plotly's, which this layer does not import
else:
    Figure = "plotly.graph_objects.Figure"


@dataclass(frozen=True, eq=False)
class Result:
    """The numbers that an analysis gave, with the ways to read, draw and save them.

    Attributes
    ----------
    table : pandas.DataFrame
        The main numbers. Rates are fractions.
    findings : list of str
        What the numbers show, in the sentences that the page and the report have.
    notes : list of str
        What a reader must know beside them.

    Examples
    --------
    >>> result = scorelens.distributions(scorelens.load_example())
    >>> result.findings
    ['matrix has 240 mated pairs and 9,360 non-mated pairs, from 40 subjects.']
    >>> result.notes
    ['These data are synthetic.']
    """

    MAIN: ClassVar[str] = "rows"  # the attribute that is its `table`
    KEYS: ClassVar[tuple[str, ...]] = ()  # the attributes that `to_dict` has. By default the table alone, as "rows"
    FORMATS: ClassVar[tuple[str, ...]] = (".json", ".csv", ".html")  # that it can be saved in

    notes: Sequence[str] = field(default=(), kw_only=True)

    def __post_init__(self) -> None:
        object.__setattr__(self, "notes", list(dict.fromkeys(isolated_notes(self.notes))))

    def __init_subclass__(cls) -> None:
        # Or `dataclass` would write one that prints every array.
        cls.__repr__ = cls.__repr__  # type: ignore[method-assign]

    @property
    def table(self) -> pd.DataFrame:
        """The main numbers."""
        table: pd.DataFrame = getattr(self, self.MAIN)
        return table

    @property
    def findings(self) -> list[str]:
        """What the numbers show, in the sentences that the page and the report have."""
        return list(_presenting().findings(self))

    @property
    def origin_notes(self) -> list[str]:
        """What anything derived from this result must say too."""
        return inherited(self.notes)

    def figure(self) -> Figure:
        """Draw the result.

        Returns
        -------
        plotly.graph_objects.Figure

        Examples
        --------
        >>> scorelens.distributions(scorelens.load_example()).figure().layout.title.text
        'Scores of matrix (synthetic data)'
        """
        return self._draw()

    def save(self, path: str | PathLike[str]) -> None:
        """Write the figure as `.html`, the table as `.csv`, or `to_dict()` as `.json`.

        Parameters
        ----------
        path : str or path
            Its ending chooses what is written.

        Examples
        --------
        >>> scorelens.distributions(scorelens.load_example()).save("scores.csv")
        """
        _presenting().save(self, path)

    def as_file(self, suffix: str) -> bytes:
        """Give the bytes that `save` writes.

        Parameters
        ----------
        suffix : str
            The file's ending, such as ".csv".

        Examples
        --------
        >>> scorelens.distributions(scorelens.load_example()).as_file(".csv").splitlines()[0]
        b'score,non_mated,mated'
        """
        if not isinstance(suffix, str) or suffix not in self.FORMATS:
            raise unknown("kind of file", suffix, self.FORMATS)
        return bytes(_presenting().as_file(self, suffix))

    def to_dict(self) -> dict[str, Any]:
        """Give plain data that any JSON writer accepts. A value that does not exist is None.

        Examples
        --------
        >>> scorelens.inspect(scorelens.load_example()).to_dict()["subjects"]
        40
        """
        return {key: plain(value) for key, value in {**self._contents(), "notes": self.notes}.items()}

    def _contents(self) -> dict[str, Any]:
        """The keys of `to_dict`, whose values may still be arrays and tables."""
        return {key: getattr(self, key) for key in self.KEYS} or {"rows": self.table}

    def _draw(self, **options: Any) -> Figure:
        for name, parameter in signature(self.figure).parameters.items():
            if isinstance(parameter.default, bool) and name in options:
                check_type(name, options[name], bool | np.bool_, "True or False")
            elif isinstance(parameter.default, str) and name in options:
                check_type(name, options[name], str, "a name")
        return _presenting().figure(self, **options)

    def __repr__(self) -> str:
        return str(_presenting().as_text(self, brief=True))

    def _repr_html_(self) -> str:
        return str(_presenting().as_html(self))


def _presenting() -> Any:
    """The layer above, which is loaded only when a result is shown, as pandas loads its plotting backend."""
    return import_module("..components.presenting", __package__)


def one_or_each(parts: Sequence[Any], number: Callable[[Any], float]) -> "float | pd.Series[float]":
    """A headline number: that of the only algorithm, or a Series by the algorithms' names."""
    return number(parts[0]) if len(parts) == 1 else pd.Series({part.name: number(part) for part in parts})


def plain(value: Any) -> Any:
    """The value as dicts, lists, numbers and text alone."""
    if isinstance(value, Result):
        return value.to_dict()
    if isinstance(value, Settings):
        value = value.model_dump()
    elif isinstance(value, pd.DataFrame):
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


def with_ends(row: Mapping[str, Any]) -> dict[str, Any]:
    """A row for a table: x_interval becomes x_lower and x_upper, or goes if there is none."""
    cells: dict[str, Any] = {}
    for key, value in row.items():
        stem = key.removesuffix("_interval")
        if stem == key:
            cells[key] = value
        elif value:
            cells[f"{stem}_lower"], cells[f"{stem}_upper"] = value
    return cells
