"""What a fusion shows."""

from ...analysis.fusion.fuse import Fusion
from ...analysis.fusion.gains import ALIKE, BETTER, UNDECIDED, WORSE
from ...analysis.intervals import PRACTICAL_GAP
from ...analysis.wording import counted
from ..tables import points
from ..wording import interval_name

VERDICTS = {
    BETTER: "The fusion is shown to be better.",
    WORSE: "The fusion is shown to be worse.",
    ALIKE: f"Any difference is shown to be under {100 * PRACTICAL_GAP:g} points.",
    UNDECIDED: "These data cannot tell whether the fusion is better or worse.",
}


def of_fusion(fusion: Fusion) -> str:
    rows = fusion.gains.dropna(subset="gain")
    best = rows.iloc[rows["gain"].argmin()]
    which = "the best alone" if rows["searches"].nunique() == 1 else "the input on which it gains least"
    lower, upper = (points(best[end]).removesuffix(" points") for end in ("gain_lower", "gain_upper"))
    return (
        f"The fusion ranks the mate first in {best['fusion_correct']:,} of "
        f"{counted(best['searches'], 'search', 'searches')}, against {best['correct']:,} for {best['algorithm']}, "
        f"{which}. That is {points(best['gain'])} ({interval_name(fusion.settings.confidence)} "
        f"{lower} to {upper}). {VERDICTS[best['outcome']]}"
    )
