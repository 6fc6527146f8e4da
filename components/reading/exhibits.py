"""What files hold, and their first rows."""

from collections.abc import Iterator

import pandas as pd

from ...analysis.reading.describing import Description
from ..exhibit import Exhibit, exhibits_of
from ..tables import Table, as_named


@exhibits_of.register
def _(description: Description) -> Iterator[Exhibit]:
    yield Exhibit("files", tables=[Table("Files", description.table)])
    for file in description.files:
        headers = [f"{place + 1}: {name}" for place, name in enumerate(file["header"])]
        corner = pd.DataFrame(file["first_rows"], columns=headers)
        yield Exhibit("corner", tables=[Table(file["name"], corner, *as_named(corner))])
