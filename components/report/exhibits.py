"""A report in a terminal or a notebook: its findings."""

from collections.abc import Iterator

from ..exhibit import Exhibit, exhibits_of
from .document import Report


@exhibits_of.register
def _(report: Report) -> Iterator[Exhibit]:
    return (Exhibit("finding", finding) for finding in report.table["finding"])
