"""The command line. Each command imports what it needs, so that --help stays quick."""

import inspect
import sys
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any, Literal

import typer
from typer import Argument, Option

from . import server_commands
from .analysis.defaults import DEFAULT_DECISION, DEFAULT_FMR, DEFAULT_REPLICATES, RATE_REPLICATES
from .analysis.errors import InputError
from .command_options import (
    Bootstrap,
    Bound,
    Common,
    Decision,
    Distribution,
    Failures,
    OneFmr,
    OneThreshold,
    Rank,
    SetOn,
    Tail,
    Thresholds,
)

if TYPE_CHECKING:
    from .analysis.result import Result

app = typer.Typer(
    help="Find out under which conditions a recognition system fails, and which of its results to distrust. "
    "With no command, the dashboard starts.",
    add_completion=False,
    pretty_exceptions_enable=False,
    rich_markup_mode=None,
)


def analysis(name: str) -> Callable[[Callable[..., "Result"]], None]:
    """Make a command of a function of `Common` and its own options, which returns the result to print."""

    def register(analyse: Callable[..., "Result"]) -> None:
        study, *shared = inspect.signature(Common).parameters.values()
        _, *own = inspect.signature(analyse).parameters.values()

        def command(**given: Any) -> None:
            from .terminal import check_destination, deliver

            common = Common(**{parameter.name: given.pop(parameter.name) for parameter in (study, *shared)})
            check_destination(
                common.out,
                common.json or name == "report",
                [*common.study, *(common.covariates or ()), *filter(None, [common.labels])],
            )
            result = analyse(common, **given)
            deliver(result, common.json, common.out, [note for note in common.loaded.notes if note not in result.notes])

        command.__signature__ = inspect.Signature([study, *own, *shared])  # type: ignore[attr-defined]
        command.__annotations__ = {parameter.name: parameter.annotation for parameter in (study, *own, *shared)}
        app.command(name, help=analyse.__doc__)(command)

    return register


app.command()(server_commands.serve)
app.command()(server_commands.user)


@app.command()
def demo(folder: Annotated[Path, Argument(metavar="DIR")], seed: int = 0) -> None:
    """Write the synthetic study's files and its study.toml."""
    from .analysis.demo.writing import write_demo_study

    typer.echo(f"Wrote the synthetic demo study: {write_demo_study(folder, seed)}")


@app.command()
def show(
    files: Annotated[list[Path], Argument(help="Any files, or parts of them such as scores.mat::distances.")],
    json: Annotated[bool, Option("--json", help="Print JSON in place of tables.")] = False,
) -> None:
    """Show what each file holds, whether or not it makes a study."""
    from .analysis.readers.describing import describe_files
    from .terminal import deliver

    deliver(describe_files(files), json, None)


@app.command()
def match(
    images: Annotated[
        Path, Argument(help="A table of file, subject and eye coordinates, or a folder or zip of photographs.")
    ],
    out: Annotated[Path, Option(metavar="DIR", help="Where to write the study.")],
    matcher: Annotated[
        list[str] | None, Option(help="pca or lrpca, or none to only measure. Repeatable. [default: both]")
    ] = None,
    probes: Annotated[
        str | None, Option(help="Which are the probes, such as expression=smiling. [default: all against all]")
    ] = None,
    training_share: Annotated[float, Option(help="The share of subjects that is set aside for training.")] = 0.5,
    seed: Annotated[int, Option(help="Decides which subjects those are.")] = 0,
    workers: Annotated[int | None, Option(help="Processes that read the photographs.")] = None,
) -> None:
    """Measure photographs, and score them with the reference matchers."""
    from .analysis.names import printable
    from .faces import match
    from .terminal import progress_bar

    matchers = [name for name in matcher or ("pca", "lrpca") if name != "none"]
    with progress_bar("Matching") as progress:
        notes = match(
            images,
            out,
            matchers,
            probes=probes,
            training_share=training_share,
            seed=seed,
            workers=workers,
            progress=progress,
        )
    typer.echo("\n".join(map(printable, [*notes, f"Wrote {out / ('study.toml' if matchers else 'measurements.csv')}"])))


@analysis("inspect")
def _inspect(common: Common) -> "Result":
    """Show what was read, and count each kind of cell."""
    from .analysis.study.inspection import inspect

    return inspect(common.loaded, common.algorithm, common.partition)


@analysis("verify")
def _verify(
    common: Common,
    fmr: Annotated[
        list[float] | None, Option(help=f"A target false match rate. Repeatable. [default: {DEFAULT_FMR}]")
    ] = None,
    fnmr: Annotated[list[float] | None, Option(help="A target false non-match rate. Repeatable.")] = None,
    threshold: Thresholds = None,
    set_on: SetOn = None,
    failures: Failures = "reject",
    bootstrap: Bootstrap = 0,
    prior: Annotated[float, Option(help="The detection cost's share of mated pairs.")] = 0.01,
    costs: Annotated[tuple[float, float], Option(help="The costs of a miss and of a false match.")] = (1, 1),
) -> "Result":
    """Give the error rates at chosen thresholds, and the EER, AUC, d' and minimum DCF."""
    from .accuracy import verify

    options = {
        "fnmr": fnmr,
        "threshold": threshold,
        "set_on": set_on,
        "failures": failures,
        "prior": prior,
        "costs": costs,
    }
    return verify(common.loaded, fmr, bootstrap, common.seed or 0, **common.choice(**options)).result


@analysis("identify")
def _identify(
    common: Common,
    ties: Annotated[Literal["against", "for"], Option(help="How a tie with the mate counts.")] = "against",
    fpir: Annotated[list[float] | None, Option(help="A target false positive identification rate. Repeatable.")] = None,
    threshold: Thresholds = None,
    rank: Rank = 1,
    without_mates: Annotated[
        bool, Option("--without-mates", help="For the FPIR, also search each probe without its mate.")
    ] = False,
    bootstrap: Bootstrap = 0,
) -> "Result":
    """Give the cumulative match characteristic, and open-set error rates."""
    from .accuracy import identify

    options = common.choice(fpir=fpir, threshold=threshold, rank=rank, without_mates=without_mates)
    return identify(common.loaded, ties, bootstrap=bootstrap, seed=common.seed or 0, **options).result


@analysis("compare")
def _compare(
    common: Common,
    fmr: Annotated[float, Option(help="The target false match rate.")] = DEFAULT_FMR,
    against: Annotated[
        list[str] | None, Option(help="What to compare --algorithm with. Repeatable. [default: all]")
    ] = None,
    set_on: SetOn = None,
    failures: Failures = "reject",
    bootstrap: Bootstrap = RATE_REPLICATES,
) -> "Result":
    """Say which algorithm is better, by paired differences in FNMR, EER and rank-1."""
    from .accuracy import compare

    study = common.loaded
    names = [common.algorithm or study.algorithms[0], *(against or study.algorithms)]
    options = {"set_on": set_on, "failures": failures, "partition": common.partition}
    chosen = names if common.algorithm or against else ()
    return compare(study, fmr, bootstrap, common.seed or 0, algorithms=chosen, **options).result  # type: ignore[arg-type]


@analysis("groups")
def _groups(
    common: Common,
    by: Annotated[list[str], Option(help="The covariate. Give it twice to cross two.")],
    fmr: OneFmr = None,
    threshold: OneThreshold = None,
    set_on: SetOn = None,
    failures: Failures = "reject",
    bootstrap: Bootstrap = RATE_REPLICATES,
) -> "Result":
    """Give the FMR and FNMR of each group at one shared threshold."""
    from .accuracy import groups

    options = common.choice(threshold=threshold, set_on=set_on, failures=failures)
    return groups(common.loaded, by, fmr, bootstrap, common.seed or 0, **options).result


@analysis("quality")
def _quality(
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
    from .accuracy import quality

    options = common.choice(lower_is_better=lower_is_better, threshold=threshold, set_on=set_on, failures=failures)
    return quality(common.loaded, by or (), fmr, bootstrap, common.seed or 0, **options).result


@analysis("predict")
def _predict(
    common: Common,
    tail: Tail = None,
    distribution: Distribution = "weibull",
    rank: Rank = 1,
    decision: Decision = DEFAULT_DECISION,
    bound: Bound = None,
    predictor: Annotated[
        Path | None, Option(help="A file from meta --save-predictor, to decide in the fit's place.")
    ] = None,
) -> "Result":
    """Predict for each probe whether its top match is right."""
    from .api import predict

    options = common.choice()
    return predict(
        common.loaded, tail, distribution, rank=rank, decision=decision, bound=bound, predictor=predictor, **options
    ).result


@analysis("meta")
def _meta(
    common: Common,
    tail: Tail = None,
    distribution: Distribution = "weibull",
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
    from .analysis.meta import mret, tail_checks
    from .analysis.meta.settings import TailSettings
    from .terminal import check_destination

    if save_predictor and (sweep or save_predictor.suffix != ".json"):
        raise InputError("--save-predictor takes a file that ends in .json, and does not go with --sweep.")
    check_destination(save_predictor, True, [])
    study, settings = common.loaded, TailSettings(tail, distribution, rank, decision, bound)
    if sweep:
        return tail_checks.sweep(study, settings, common.seed or 0, common.algorithm, common.partition)
    found = mret.meta(
        study,
        settings,
        mret.Evaluation(bootstrap, common.seed or 0, cohorts, alone),
        common.algorithm,
        common.partition,
    )
    if save_predictor:
        found.predictor.save(save_predictor)
    return found


@analysis("fuse")
def _fuse(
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
    from .analysis.fusion.fuse import compare_fusion
    from .analysis.fusion.spec import FusionSpec

    if common.algorithm:
        raise InputError("fuse takes all of the study's algorithms. To fuse only some, give only their files.")
    return compare_fusion(common.loaded, FusionSpec(rule=rule, tail=tail, weights=weights), common.partition)


@analysis("model")
def _model(
    common: Common,
    formula: Annotated[
        str | None, Option(help="Such as 'verified ~ gender + (1|subject)'. [default: a proposed model]")
    ] = None,
    fmr: Annotated[float, Option(help="The target false match rate.")] = DEFAULT_FMR,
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
    ] = DEFAULT_REPLICATES,
) -> "Result":
    """Fit the covariate model, and give adjusted verification rates."""
    from .analysis.covariates.model import ModelRequest, summarise
    from .analysis.covariates.pairs import mated_pairs
    from .analysis.parallel import Runner
    from .terminal import progress_bar

    study = common.loaded
    pairs = mated_pairs(study, fmr, common.algorithm, common.partition, partition_by)
    request = ModelRequest(formula, select, method, means, by, weights, bootstrap, common.seed or 0)
    with progress_bar("Fitting") as progress:
        return summarise(study, pairs, request, Runner(common.workers, progress))


@analysis("report")
def _report(
    common: Common,
    section: Annotated[
        list[str] | None,
        Option(help="data, accuracy, compare, groups, quality, covariates or failures. Repeatable. [default: all]"),
    ] = None,
    fmr: OneFmr = None,
    group: Annotated[list[str] | None, Option(help="A covariate to give rates by. Repeatable.")] = None,
    formula: Annotated[str | None, Option(help="The covariate model. [default: a proposed one]")] = None,
    bootstrap: Annotated[int | None, Option(help="Resamples, for the model and for the rates.")] = None,
) -> "Result":
    """Write the findings as one HTML file or, with --out report.zip, with all their tables."""
    from .reporting import report
    from .terminal import progress_bar

    if not common.json and (common.out is None or common.out.suffix not in (".html", ".zip")):
        raise InputError("Name the report with --out report.html, or --out report.zip for its tables too.")
    given = common.choice(
        sections=section,
        fmr=fmr,
        groups=group,
        formula=formula,
        replicates=bootstrap,
        resamples=bootstrap,
        seed=common.seed,
    )
    with progress_bar("Reporting") as progress:
        return report(
            common.loaded,
            workers=common.workers,
            progress=progress,
            **{key: value for key, value in given.items() if value is not None},
        )


def main(arguments: Sequence[str] | None = None) -> None:
    arguments = list(sys.argv[1:] if arguments is None else arguments)
    if not arguments or (arguments[0].startswith("-") and arguments[0] != "--help"):
        arguments.insert(0, "serve")
    try:
        app(arguments, prog_name="scorelens")
    except InputError as error:
        from .analysis.names import printable

        typer.echo(f"Error: {printable(str(error))}", err=True)
        sys.exit(2)
