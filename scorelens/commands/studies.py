"""Commands that make a study, or show what was read."""

from pathlib import Path
from typing import Annotated

import typer
from typer import Argument, Option

from ..analysis.wording import printable


def demo(folder: Annotated[Path, Argument(metavar="DIR")], seed: int = 0) -> None:
    """Write the synthetic study's files and its study.toml."""
    from ..analysis.demo.writing import write_demo_study

    typer.echo(f"Wrote the synthetic demo study: {write_demo_study(folder, seed)}")


def show(
    files: Annotated[list[Path], Argument(help="Any files, or parts of them such as scores.mat::distances.")],
    json: Annotated[bool, Option("--json", help="Print JSON in place of tables.")] = False,
) -> None:
    """Show what each file holds, whether or not it makes a study."""
    from ..analysis.reading.describing import describe_files
    from .terminal import deliver

    deliver(describe_files(files), json, None)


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
    from ..faces import match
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
