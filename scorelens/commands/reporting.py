"""The command for a report."""

from typing import TYPE_CHECKING, Annotated

from typer import Option

from ..analysis.errors import InputError
from .options import Common, OneFmr

if TYPE_CHECKING:
    from ..analysis.result import Result


def report(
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
    from ..reporting import report
    from .terminal import progress_bar

    if not common.json and common.out is None:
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
