"""What error against discard shows."""

from ...analysis.quality.discards import Discards
from ..wording import percent


def of_discards(found: Discards) -> str:
    best = found.rows.iloc[0]
    change = (
        f"Discarding the worst 20% by {best['covariate']} takes the FNMR from {percent(best['fnmr'])} to "
        f"{percent(best['fnmr_after'])}"
    )
    if best["mated"] < found.rows["mated"].max():
        change += f" on the {best['mated']:,} pairs that have it"
    verdicts = {
        "yes": ", so it predicts failure.",
        "too few to tell": ", but too few subjects have errors, or successes, to tell.",
        "not shown": ", which chance could explain.",
        "the other way": ". It predicts failure the other way round.",
    }
    return change + verdicts.get(best["predicts_failure"], ".")
