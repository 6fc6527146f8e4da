"""Commands on how accurate the algorithms are."""

from typing import TYPE_CHECKING, Annotated, Any, Literal

from typer import Option

from ..analysis.defaults import DEFAULT_FMR, RATE_REPLICATES
from ..analysis.verification.targets import Costs
from .options import Bootstrap, Common, Failures, OneFmr, OneThreshold, Rank, SetOn, Thresholds, rate

if TYPE_CHECKING:
    from ..analysis.result import Result


def verify(
    common: Common,
    fmr: Annotated[
        list[float] | None,
        Option(parser=rate, metavar="RATE", help=f"A target false match rate. Repeatable. [default: {DEFAULT_FMR}]"),
    ] = None,
    fnmr: Annotated[
        list[float] | None, Option(parser=rate, metavar="RATE", help="A target false non-match rate. Repeatable.")
    ] = None,
    threshold: Thresholds = None,
    set_on: SetOn = None,
    failures: Failures = "reject",
    bootstrap: Bootstrap = 0,
    prior: Annotated[float, Option(help="The detection cost's share of mated pairs.")] = Costs.prior,
    costs: Annotated[tuple[float, float], Option(help="The costs of a miss and of a false match.")] = (
        Costs.miss,
        Costs.false_match,
    ),
) -> "Result":
    """Give the error rates at chosen thresholds, and the EER, AUC, d' and minimum DCF."""
    from ..accuracy import verify

    options = {
        "fnmr": fnmr,
        "threshold": threshold,
        "set_on": set_on,
        "failures": failures,
        "prior": prior,
        "costs": costs,
    }
    return verify(common.loaded, fmr, bootstrap, common.seed or 0, **common.choice(**options)).result


def identify(
    common: Common,
    ties: Annotated[Literal["against", "for"], Option(help="How a tie with the mate counts.")] = "against",
    fpir: Annotated[
        list[float] | None,
        Option(parser=rate, metavar="RATE", help="A target false positive identification rate. Repeatable."),
    ] = None,
    threshold: Thresholds = None,
    rank: Rank = 1,
    without_mates: Annotated[
        bool, Option("--without-mates", help="For the FPIR, also search each probe without its mate.")
    ] = False,
    bootstrap: Bootstrap = 0,
) -> "Result":
    """Give the cumulative match characteristic, and open-set error rates."""
    from ..accuracy import identify

    options = common.choice(fpir=fpir, threshold=threshold, rank=rank, without_mates=without_mates)
    return identify(common.loaded, ties, bootstrap=bootstrap, seed=common.seed or 0, **options).result


def compare(
    common: Common,
    fmr: Annotated[float, Option(parser=rate, metavar="RATE", help="The target false match rate.")] = DEFAULT_FMR,
    against: Annotated[
        list[str] | None, Option(help="What to compare --algorithm with. Repeatable. [default: all]")
    ] = None,
    by: Annotated[str | None, Option(help="Give each one's rate by this category instead, such as pose_pair.")] = None,
    set_on: SetOn = None,
    failures: Failures = "reject",
    bootstrap: Bootstrap = RATE_REPLICATES,
) -> "Result":
    """Say which algorithm is better, by paired differences in FNMR, EER and rank-1."""
    from ..accuracy import compare, conditions

    study = common.loaded
    names = [common.algorithm or study.algorithms[0], *(against or study.algorithms)]
    options: dict[str, Any] = {"set_on": set_on, "failures": failures, "partition": common.partition}
    chosen = names if common.algorithm or against else ()
    if by:
        return conditions(study, by, fmr, bootstrap, common.seed or 0, algorithms=chosen, **options).result
    return compare(study, fmr, bootstrap, common.seed or 0, algorithms=chosen, **options).result


def groups(
    common: Common,
    by: Annotated[list[str], Option(help="The covariate. Give it twice to cross two.")],
    fmr: OneFmr = None,
    threshold: OneThreshold = None,
    set_on: SetOn = None,
    failures: Failures = "reject",
    bootstrap: Bootstrap = RATE_REPLICATES,
) -> "Result":
    """Give the FMR and FNMR of each group at one shared threshold."""
    from ..accuracy import groups

    options = common.choice(threshold=threshold, set_on=set_on, failures=failures)
    return groups(common.loaded, by, fmr, bootstrap, common.seed or 0, **options).result


def quality(
    common: Common,
    by: Annotated[list[str] | None, Option(help="A numeric covariate. Repeatable. [default: all]")] = None,
    lower_is_better: Annotated[bool, Option("--lower-is-better", help="Discard the highest values first.")] = False,
    fmr: OneFmr = None,
    threshold: OneThreshold = None,
    set_on: SetOn = None,
    failures: Failures = "reject",
    bootstrap: Bootstrap = RATE_REPLICATES,
) -> "Result":
    """Measure whether a quality measure predicts failure: error against discard."""
    from ..accuracy import quality

    options = common.choice(lower_is_better=lower_is_better, threshold=threshold, set_on=set_on, failures=failures)
    return quality(common.loaded, by or (), fmr, bootstrap, common.seed or 0, **options).result
