"""What the Python calls of all analyses share."""

import inspect
import textwrap
from collections.abc import Callable, Mapping, Sequence
from typing import Any, TypeVar

from .declaring import AnalysisSettings
from .study.study import Study, check_study

Kind = TypeVar("Kind", bound=AnalysisSettings)
Outcome = TypeVar("Outcome")
Call = TypeVar("Call", bound=Callable[..., Any])

Rate = float | str  # a fraction, or a percentage such as "1%"
SomeRates = Rate | Sequence[Rate] | None
SomeNumbers = float | Sequence[float] | None
SomeNames = str | Sequence[str] | None


def called(run: Callable[[Study, Kind], Outcome], kind: type[Kind], arguments: Mapping[str, Any]) -> Outcome:
    """Run an analysis on a call's `locals()`: the study, and the settings by their names."""
    check_study(arguments["study"])
    return run(arguments["study"], kind.of(**{name: arguments[name] for name in arguments.keys() & kind.model_fields}))


def documented(kind: type[AnalysisSettings]) -> Callable[[Call], Call]:
    """Fill in a call's docstring: `{settings}` becomes a numpydoc entry for each parameter that is a setting."""

    def fill(call: Call) -> Call:
        entries = []
        for name, parameter in inspect.signature(call).parameters.items():
            if name in kind.model_fields:
                kinds = inspect.formatannotation(parameter.annotation).replace("collections.abc.", "")
                entries += [
                    f"{name} : {kinds}",
                    *textwrap.wrap(kind.explained(name), 100, initial_indent="    ", subsequent_indent="    "),
                ]
        call.__doc__ = inspect.cleandoc(call.__doc__ or "").replace("{settings}", "\n".join(entries))
        return call

    return fill
