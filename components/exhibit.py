"""What is shown of a result. Cards, chapters, slides, the terminal, `.findings` and downloads are all made from it."""

from collections.abc import Iterable, Sequence
from dataclasses import KW_ONLY, dataclass, replace
from functools import singledispatch
from importlib import import_module
from importlib.util import find_spec
from typing import Any

from ..analysis.defaults import DEFAULT_CONFIDENCE
from ..analysis.notes import isolated_notes
from ..analysis.result import Result
from ..analysis.shared_settings import Confidence, Resampling
from ..analysis.wording import isolated
from .tables import Table
from .wording import target


class Plot:
    """A figure that is not drawn until someone looks at it."""

    def __init__(self, result: Result, **options: Any) -> None:
        self.result, self.options = result, options


@dataclass(frozen=True, eq=False)
class Exhibit:
    """One finding, with the figure and the tables that bear it out."""

    name: str  # of its card, and of the files that are saved from it
    finding: str = ""
    plot: Plot | None = None
    tables: Sequence[Table] = ()
    _: KW_ONLY
    title: str = ""  # by default that of its figure, or of its first table
    code: str = ""  # such as a formula
    caption: str = ""  # how to read it
    method: str = ""  # for a report's appendix
    notes: Sequence[str] = ()
    names_samples: bool = False  # then a report has only its finding
    is_narrow: bool = False  # two such stand side by side on a page
    height: int = 380  # of the figure on paper, in pixels

    def __post_init__(self) -> None:
        object.__setattr__(self, "finding", isolated(self.finding))
        object.__setattr__(self, "notes", isolated_notes(self.notes))


@singledispatch
def exhibits_of(result: Result) -> Iterable[Exhibit]:
    """A topic's `exhibits.py` registers a function for each of its results."""
    yield Exhibit("table", tables=[Table(type(result).__name__, result.table)])


def exhibits(result: Result) -> list[Exhibit]:
    """What is shown of any result. A note that none of its exhibits has goes with the first, so that none is lost."""
    import_topic(result, "exhibits")
    first, *others = exhibits_of(result)
    placed = {note for exhibit in others for note in exhibit.notes}
    notes = [*first.notes, *(note for note in result.notes if note not in placed)]
    return [replace(first, notes=list(dict.fromkeys(notes))), *others]


def import_topic(result: Result, module: str) -> None:
    """Load a module of the folder here that is named like the result's folder under `analysis`, if there is one."""
    topic = f"{__package__}.{type(result).__module__.split('.')[2]}"
    if find_spec(topic) and find_spec(f"{topic}.{module}"):
        import_module(f"{topic}.{module}")


def intervals_explained(settings: Resampling) -> str:
    """Say at which level an analysis's intervals are, and what they allow for."""
    if not settings.bootstrap:
        return "There are no intervals."
    level = target(settings.confidence if isinstance(settings, Confidence) else DEFAULT_CONFIDENCE)
    return (
        f"Intervals are {level}, and treat a subject and not a pair as the unit: by a formula or, where none serves, "
        f"by the bootstrap ({settings.bootstrap:,} resamples)."
    )
