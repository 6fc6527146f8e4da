"""What error against discard shows."""

from ...analysis.quality.discards import PRACTICAL_GAIN, Discards
from ...analysis.wording import listed
from ..stating import stated_from


def of_discards(discards: Discards) -> str:
    """Give the measure with the highest gain among those that are shown to predict failure, or else among all."""
    rows = discards.rows
    predicting = rows[rows["predicts_failure"] == "yes"]
    best = predicting.iloc[0] if len(predicting) else rows.iloc[0]
    sentences = [
        f"At a fixed threshold, discarding the worst 20% by {best['covariate']} takes the FNMR from "
        f"{stated_from(best, 'fnmr', discards.settings.confidence)} to {stated_from(best, 'fnmr_after')}."
    ]
    gain = f"its gain is {best['gain']:.0%} ({best['gain_lower']:.0%} to {best['gain_upper']:.0%})"
    verdicts = {
        "yes": f"It predicts failure: {gain}.",
        "the other way": f"It predicts failure the other way round: {gain}.",
        "hardly": f"It is of little use: {gain}, and so below {PRACTICAL_GAIN:.0%}.",
        "not shown": f"These data cannot tell whether it predicts failure: {gain}.",
        "too few to tell": "It takes both errors and successes to tell whether it predicts failure.",
    }
    if best["predicts_failure"] in verdicts:
        sentences.append(verdicts[best["predicts_failure"]])
    others = rows[rows["covariate"] != best["covariate"]]
    if len(reversed_ones := others["covariate"][others["predicts_failure"] == "the other way"]):
        sentences.append(f"Shown to work the other way round: {listed(reversed_ones, 4)}.")
    return " ".join(sentences)
