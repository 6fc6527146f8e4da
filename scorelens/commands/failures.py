"""Commands on which results to distrust, and on fusion."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Literal

from typer import Option

from ..analysis.defaults import DEFAULT_DECISION, DEFAULT_DISTRIBUTION
from ..analysis.errors import InputError
from .options import Bound, Common, Decision, Distribution, Rank, Tail

if TYPE_CHECKING:
    from ..analysis.result import Result


def predict(
    common: Common,
    tail: Tail = None,
    distribution: Distribution = DEFAULT_DISTRIBUTION,
    rank: Rank = 1,
    decision: Decision = DEFAULT_DECISION,
    bound: Bound = None,
    predictor: Annotated[
        Path | None, Option(help="A file from meta --save-predictor, to decide in the fit's place.")
    ] = None,
) -> "Result":
    """Predict for each probe whether its top match is right."""
    from ..failures import predict

    options = common.choice()
    return predict(
        common.loaded, tail, distribution, rank=rank, decision=decision, bound=bound, predictor=predictor, **options
    ).result


def meta(
    common: Common,
    tail: Tail = None,
    distribution: Distribution = DEFAULT_DISTRIBUTION,
    rank: Rank = 1,
    decision: Decision = DEFAULT_DECISION,
    bound: Bound = None,
    bootstrap: Annotated[int, Option(help="Subject-bootstrap replicates for the EERs and their differences.")] = 0,
    cohorts: Annotated[bool, Option("--cohorts", help="T-norm against ten random cohorts, as in the paper.")] = False,
    alone: Annotated[bool, Option("--alone", help="Learn the predictor without the other algorithms.")] = False,
    sweep: Annotated[bool, Option("--sweep", help="Give the EER at each tail size instead.")] = False,
    save_predictor: Annotated[Path | None, Option(help="Write the learned predictor to this JSON file.")] = None,
) -> "Result":
    """Measure how well failures can be predicted: the EERs of the MRET curves."""
    from ..failures import meta, tail_sweep

    if save_predictor and sweep:
        raise InputError("--save-predictor does not go with --sweep.")
    common.check_destination("--save-predictor", save_predictor, [".json"])
    options = common.choice(distribution=distribution, rank=rank, decision=decision, bound=bound, seed=common.seed or 0)
    if sweep:
        return tail_sweep(common.loaded, **options).result
    found = meta(common.loaded, tail, bootstrap=bootstrap, cohorts=cohorts, alone=alone, **options).result
    if save_predictor:
        found.predictor.save(save_predictor)
    return found


def fuse(
    common: Common,
    rule: Annotated[
        str, Option(help="auto, hazard (summed H), w_score, drop (predicted failures) or z_score.")
    ] = "auto",
    tail: Tail = None,
    weights: Annotated[
        Literal["learned", "equal"], Option(help="Learned ones are cross-validated by subject.")
    ] = "learned",
) -> "Result":
    """Fuse the algorithms, and show the fusion's ranks beside theirs."""
    from ..analysis.fusion.fuse import compare_fusion
    from ..analysis.fusion.spec import FusionSpec

    if common.algorithm:
        raise InputError("fuse takes all of the study's algorithms. To fuse only some, give only their files.")
    return compare_fusion(common.loaded, FusionSpec(rule=rule, tail=tail, weights=weights), common.partition)
