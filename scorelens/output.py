"""What the Python calls return."""

from typing import Any, Generic, TypeVar

import pandas as pd

from .analysis.result import Result

AnyResult = TypeVar("AnyResult", bound=Result)


class Output(Generic[AnyResult]):
    """A result with `.table`, `.notes`, `.to_dict()` and `.figure()`, and the result's own attributes."""

    def __init__(self, result: AnyResult) -> None:
        self.result = result

    @property
    def table(self) -> pd.DataFrame:
        return self.result.table

    @property
    def notes(self) -> list[str]:
        return list(self.result.notes)

    def to_dict(self) -> dict[str, Any]:
        return self.result.to_dict()

    def figure(self, **options: Any) -> Any:
        """A Plotly figure. Some results have others too, which `options` choose."""
        from .components.figures import figure

        return figure(self.result, **options)

    def __getattr__(self, name: str) -> Any:
        if name.startswith("_") or name == "result":
            raise AttributeError(name)
        return getattr(self.result, name)

    def __repr__(self) -> str:
        return "\n".join([repr(self.table), *self.notes])
