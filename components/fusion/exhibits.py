"""The fusion's ranks beside those of its inputs."""

from collections.abc import Iterator

from ...analysis.fusion.fuse import Fusion
from ...analysis.fusion.settings import AUTO
from ..exhibit import Exhibit, exhibits_of
from ..searches.exhibits import RANKS
from ..tables import Column, Table, estimate, points
from . import findings

METHOD = "Each search's scores are normalised, and the algorithms' are then added with weights."
GAINS_EXPLAINED = "The gains' intervals treat a subject as the unit, and are widened to hold for all inputs at once."
RULE_CHOSEN = "The rule was chosen, of two, on these same searches, which flatters the fusion a little."


@exhibits_of.register
def _(fusion: Fusion) -> Iterator[Exhibit]:
    columns = (
        Column("correct", "Alone"),
        Column("fusion_correct", "Fused"),
        *estimate("gain", show=points),
        Column("outcome", "The fusion is"),
    )
    tables = [
        Table("The fusion beside its inputs", fusion.table, *RANKS),
        Table("Its gain over each at rank 1", fusion.gains, *columns, confidence=fusion.settings.confidence),
    ]
    caption = f"{GAINS_EXPLAINED} {RULE_CHOSEN}" if fusion.settings.rule == AUTO else GAINS_EXPLAINED
    yield Exhibit("fusion", findings.of_fusion(fusion), tables=tables, caption=caption, method=METHOD)
