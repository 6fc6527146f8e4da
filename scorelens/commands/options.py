"""The options that several commands share, and the study that they name."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any, Literal

from typer import Argument, Option

from ..analysis.errors import InputError
from ..analysis.lazy import cached_property

if TYPE_CHECKING:
    from ..analysis.study.study import Study


@dataclass(frozen=True)
class Common:
    """What every analysis takes."""

    study: Annotated[list[Path], Argument(help="A study.toml, or score files with one algorithm each.")]
    covariates: Annotated[list[Path] | None, Option(help="A table of samples or of subjects. Repeatable.")] = None
    labels: Annotated[list[Path] | None, Option(help="A mask, a trials key or a list of true pairs.")] = None
    probe_column: Annotated[list[str] | None, Option(help="A list's probe ids: a name, or a number from 1.")] = None
    gallery_column: Annotated[list[str] | None, Option(help="A list's gallery ids.")] = None
    score_column: Annotated[list[str] | None, Option(help="A list's scores. Repeat it for several algorithms.")] = None
    label_column: Annotated[str | None, Option(help="The column that says which pairs are mated, or (none).")] = None
    mated_label: Annotated[list[str] | None, Option(help="The label of a mated pair. Repeatable.")] = None
    non_mated_label: Annotated[list[str] | None, Option(help="The label of a non-mated pair. Repeatable.")] = None
    attack_label: Annotated[list[str] | None, Option(help="The label of an attack. Repeatable.")] = None
    feature_columns: Annotated[str | None, Option(help="The columns of embeddings, as a,b,c or 2-129.")] = None
    metric: Annotated[
        Literal["cosine", "euclidean"] | None, Option(help="The files hold embeddings, to compare in this way.")
    ] = None
    id_column: Annotated[str | None, Option(help="The ids in a table of covariates or embeddings.")] = None
    subject_column: Annotated[str | None, Option(help="The subjects in such a table.")] = None
    join: Annotated[
        Literal["id", "stem", "position", "row_number"] | None, Option(help="How the tables join the scores.")
    ] = None
    subject_pattern: Annotated[str | None, Option(help="A regular expression that finds the subject in an id.")] = None
    probes: Annotated[
        Literal["rows", "columns"] | None, Option(help="Where a matrix has its probes. [default: rows]")
    ] = None
    distance: Annotated[
        bool | None, Option("--distance/--similarity", help="Whether lower or higher scores are better.")
    ] = None
    diagonal: Annotated[
        Literal["self", "mated", "none"] | None,
        Option(help="What equal ids on both sides are. With none, a matrix without ids holds new searches."),
    ] = None
    all_mated: Annotated[bool | None, Option(help="Whether every probe of a candidate list has a mate.")] = None
    accept_equal: Annotated[bool | None, Option(help="Whether a score that equals a threshold is accepted.")] = None
    header: Annotated[bool | None, Option(help="Whether the scores' first row names their columns.")] = None
    encoding: Annotated[str | None, Option(help="Of text that is not UTF-8, such as windows-1251.")] = None
    comments: Annotated[bool | None, Option(help="Whether a line that starts with # is a comment.")] = None
    missing: Annotated[list[str] | None, Option(help="A spelling of a missing value or failed score. Repeatable.")] = (
        None
    )
    file_option: Annotated[
        list[str] | None, Option(metavar="FILE:KEY=VALUE", help="A key of study.toml for one file. Repeatable.")
    ] = None
    where: Annotated[list[str] | None, Option(help="Only a subset, such as gender=f or age>=30. Repeatable.")] = None
    json: Annotated[bool, Option("--json", help="Print JSON in place of tables.")] = False
    out: Annotated[Path | None, Option(help="Write the result to a .json, .csv or .html file.")] = None
    workers: Annotated[int | None, Option(help="Processes for the bootstrap of a model. [default: all cores]")] = None

    def check_destination(
        self, option: str, out: Path | None, suffixes: Sequence[str], read: Path | None = None
    ) -> None:
        """Before the work, so that none is lost. `read` is an input beside the study."""
        if out is None:
            return
        if suffixes and out.suffix not in suffixes:
            raise InputError(f"{option} takes a file that ends in {', '.join(suffixes)}, and {out.name} does not.")
        if not out.absolute().parent.is_dir():
            raise InputError(f"There is no folder {out.parent} to write {out.name} in.")
        if out.exists() and any(path and path.exists() and out.samefile(path) for path in [*self._inputs, read]):
            raise InputError(f"{option} would overwrite {out}, which is an input.")

    @property
    def _inputs(self) -> list[Path]:
        assert self.loaded.origin
        spec, folder = self.loaded.origin
        return [*self.study, *(folder / name for name in spec.file_names)]

    @cached_property
    def loaded(self) -> "Study":
        from ..analysis.reading.spec import Options
        from ..studies import load
        from .terminal import progress_bar

        options = {key: getattr(self, key) for key in Options.model_fields}
        options |= {"labels": self.labels or None, "file_options": _file_options(self.file_option or [])}
        with progress_bar("Reading"):
            return load(self.study, self.covariates, where=self.where or (), **options)


def _file_options(texts: list[str]) -> dict[str, dict[str, Any]]:
    """Such as ages.csv:side=probes or ages.csv:types.taken=day_first. A key that is given again has several values."""
    files: dict[str, dict[str, Any]] = {}
    for text in texts:
        if not (parts := re.fullmatch(r"(.+?):([a-z_]+)(?:\.(.+?))?=(.*)", text)):
            raise InputError(
                f"--file-option takes FILE:KEY=VALUE, as in ages.csv:side=probes, and '{text}' is not that."
            )
        file, key, column, value = parts.groups()
        keys = files.setdefault(file, {})
        if column:
            keys[key] = {**keys.get(key, {}), column: value}
        else:
            earlier = keys.get(key, [])
            keys[key] = [*([earlier] if isinstance(earlier, str) else earlier), value] if earlier else value
    return files
