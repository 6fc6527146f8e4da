"""What a fusion shows."""

from ...analysis.fusion.fuse import Fusion
from ...analysis.wording import counted


def of_fusion(fusion: Fusion) -> str:
    fused, *inputs = fusion.ranks.algorithms
    best = max(inputs, key=lambda ranking: ranking.correct[0])
    return (
        f"The fusion ranks the mate first in {fused.correct[0]:,} of "
        f"{counted(fused.probes, 'search', 'searches')}, against {best.correct[0]:,} for {best.name}, the best alone."
    )
