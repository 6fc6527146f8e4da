"""The error rates: against each other, by the threshold, and summed up."""

from collections.abc import Iterator
from typing import Literal

from ...analysis.shared_settings import Targets
from ...analysis.verification.rates import Verification
from ...analysis.wording import exactly, joined
from ..exhibit import Exhibit, Plot, exhibits_of, intervals_explained
from ..tables import ERRORS, NON_MATED, THRESHOLD, Column, Table, estimate
from ..wording import interval_name, target
from . import findings

RATES_EXPLAINED = (
    "FMR is the share of non-mated pairs that are accepted, and FNMR the share of mated pairs that are rejected. One "
    "threshold serves all of an algorithm's partitions."
)
SUMMARIES_EXPLAINED = (
    "The EER is where FMR and FNMR are equal. The AUC is the chance that a mated pair outscores a non-mated one, and "
    "d′ the gap between their means in standard deviations. "
    "Min DCF is the lowest detection cost at any threshold, where 1 is no better than one answer for all."
)
SUMMARIES = (
    NON_MATED,
    *estimate("eer", "EER"),
    Column("auc", "AUC", "{:.5f}".format),
    Column("d_prime", "d′", "{:.3f}".format),
    Column("min_dcf", "Min DCF"),
)


@exhibits_of.register
def _(rates: Verification) -> Iterator[Exhibit]:
    yield trade_off(rates)
    yield Exhibit(
        "thresholds",
        findings.of_thresholds(rates),
        Plot(rates, scale="threshold"),
        [_curves(rates)],
        caption="Thin lines are the FMR, and thick ones the FNMR.",
        is_narrow=True,
    )
    yield Exhibit(
        "operating",
        tables=[operating_points("Operating points", rates)],
        caption=f"{RATES_EXPLAINED} {intervals_explained(rates.settings)}",
        method=f"{thresholds_explained(rates.settings)} {intervals_explained(rates.settings)}",
        notes=rates.notes,
    )
    summaries = Table("Over all thresholds", rates.summaries, *SUMMARIES, confidence=rates.settings.confidence)
    yield Exhibit("summaries", tables=[summaries], caption=SUMMARIES_EXPLAINED)


def trade_off(rates: Verification, scale: str = "probit") -> Exhibit:
    band = f" The band is a {interval_name(rates.settings.confidence)} at each FMR." if rates.settings.bootstrap else ""
    return Exhibit(
        "det",
        findings.of_verification(rates),
        Plot(rates, scale=scale),
        [_curves(rates)],
        caption=f"Each marker is the chosen threshold.{band}",
        is_narrow=True,
    )


def _curves(rates: Verification) -> Table:
    return Table("Error curves", rates.curves, shown="download")


def operating_points(title: str, rates: Verification, shown: Literal["open", "folded"] = "open") -> Table:
    targets = (Column("fmr_target", "Target FMR", target), Column("fnmr_target", "Target FNMR", target))
    return Table(title, rates.points, *targets, THRESHOLD, *ERRORS, shown=shown, confidence=rates.settings.confidence)


def thresholds_explained(targets: Targets) -> str:
    """How the thresholds were set and failures were counted, for the methods of any analysis at a threshold."""
    ways = [f"the lowest at which at most {target(fmr)} of non-mated pairs are accepted" for fmr in targets.fmr]
    ways += [f"the highest at which at most {target(fnmr)} of mated pairs are rejected" for fnmr in targets.fnmr]
    ways += [f"fixed at {exactly(threshold)}" for threshold in targets.threshold]
    where = f", on the partition {targets.set_on} alone" if targets.set_on else ""
    failures = "count as rejections" if targets.failures == "reject" else "are left out"
    return f"An algorithm's threshold is {joined(ways, 'or')}{where}. Failed comparisons {failures}."
