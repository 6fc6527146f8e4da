"""The fusion's ranks beside those of its inputs."""

from collections.abc import Iterator

from ...analysis.fusion.fuse import Fusion
from ..exhibit import Exhibit, exhibits_of
from ..searches.exhibits import RANKS
from ..tables import Table
from . import findings

METHOD = "Each search's scores are normalised, and the algorithms' are then added with weights."


@exhibits_of.register
def _(fusion: Fusion) -> Iterator[Exhibit]:
    table = Table("The fusion beside its inputs", fusion.table, *RANKS)
    yield Exhibit("fusion", findings.of_fusion(fusion), tables=[table], method=METHOD)
