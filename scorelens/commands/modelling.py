"""The command of the covariate model."""

from functools import cache
from typing import TYPE_CHECKING, Annotated, Literal

from typer import Option

from ..analysis.defaults import DEFAULT_FMR, MODEL_REPLICATES
from .options import Common, rate

if TYPE_CHECKING:
    from ..analysis.result import Result


def model(
    common: Common,
    formula: Annotated[
        str | None, Option(help="Such as 'verified ~ gender + (1|subject)'. [default: a proposed model]")
    ] = None,
    fmr: Annotated[float, Option(parser=rate, metavar="RATE", help="The target false match rate.")] = DEFAULT_FMR,
    method: Annotated[str, Option(help="auto, laplace, quadrature, rspl, or the paper's rmpl.")] = "auto",
    select: Annotated[bool, Option("--select", help="Choose the terms by blocked forward selection.")] = False,
    partition_by: Annotated[
        str | None, Option(help="Make Good, Bad and Ugly partitions from this algorithm, or 'fusion'.")
    ] = None,
    weights: Annotated[
        Literal["proportional", "equal"], Option(help="How means weigh the other factors' levels.")
    ] = "proportional",
    means: Annotated[list[str] | None, Option(help="A factor to give means for. Repeatable. [default: all]")] = None,
    by: Annotated[str | None, Option(help="A factor to split the means by, such as partition.")] = None,
    bootstrap: Annotated[
        int, Option(help="Subject-bootstrap replicates; 0 gives model-based intervals.")
    ] = MODEL_REPLICATES,
) -> "Result":
    """Fit the covariate model, and give adjusted verification rates."""
    from ..analysis.covariates.model import ModelRequest, summarise
    from ..analysis.covariates.pairs import mated_pairs
    from ..analysis.parallel import Runner
    from .terminal import progress_bar

    study = common.loaded
    pairs_at = cache(lambda fmr, algorithm: mated_pairs(study, fmr, algorithm, common.partition, partition_by))
    pairs = pairs_at(fmr, common.algorithm)
    request = ModelRequest(formula, select, method, means, by, weights, bootstrap, common.seed or 0)
    with progress_bar("Fitting") as progress:
        return summarise(study, pairs, pairs_at, request, Runner(common.workers, progress))
