"""Reading a study's files."""

from collections.abc import Sequence
from dataclasses import replace
from functools import partial
from os import PathLike
from pathlib import Path

from ..errors import InputError, listed
from ..study.sources import Source
from ..study.study import Study
from ..study.table import Table
from .matrix import is_matrix, read_matrix
from .pair_list import find_columns, read_pair_list
from .sheet import Sheet
from .spec import CovariateFile, Reading, ScoreFile, StudySpec
from .values import typed

Paths = str | PathLike[str] | Sequence[str | PathLike[str]]


def load(scores: Paths, covariates: Paths | None, options: Reading) -> Study:
    """From a study.toml or from score files. Options that are set overrule the study.toml."""
    paths = _paths(scores)
    if len(paths) == 1 and paths[0].suffix == ".toml":
        spec, folder = StudySpec.read(paths[0]), paths[0].parent
    else:
        spec, folder = StudySpec(scores=tuple(map(_score_file, paths, [paths] * len(paths)))), Path()
    overruled = options.model_dump(exclude_none=True)
    tables = (CovariateFile(file=str(path.absolute())) for path in _paths(covariates or ()))
    files = tuple(file.model_copy(update=overruled) for file in spec.scores)
    return read_study(spec.model_copy(update={"scores": files, "covariates": (*spec.covariates, *tables)}), folder)


def read_study(spec: StudySpec, folder: Path, cache: Path | None = None) -> Study:
    if not spec.scores:
        raise InputError("The study has no scores. Add a score matrix or a list of scored pairs.")
    notes: list[str] = []
    sources = [source for file in spec.score_files() for source in read_scores(file, folder, cache, notes)]
    tables = [read_table(file, folder) for file in spec.covariates]
    name = spec.name or stem(spec.scores[0].file)
    study = Study.assemble(name, sources, tables, spec.bands, synthetic=spec.synthetic, formula=spec.formula)
    study = replace(study, notes=(*notes, *study.notes))
    for fusion in spec.fusions:
        from ..fusion.fuse import fuse, with_fusion

        study = with_fusion(study, fuse(study, fusion)[0])
    return study


def read_scores(file: ScoreFile, folder: Path, cache: Path | None, notes: list[str]) -> list[Source]:
    sheet = Sheet.open(folder / file.file)
    if found := find_columns(sheet, file):
        sources = list(read_pair_list(*found, notes))
    elif is_matrix(sheet):
        sources = [read_matrix(sheet, file.probes or "rows", cache)]
    else:
        raise InputError(
            f"{sheet.name} is neither a matrix of scores nor a list with probe, gallery and score columns. "
            f"Its columns are: {listed(sheet.header)}. If it describes samples or subjects, add it as covariates."
        )
    return [
        replace(
            source,
            algorithm=source.algorithm or file.algorithm or stem(file.file),
            partition=source.partition or file.partition,
            distance=source.distance if file.distance is None else file.distance,
            diagonal=file.diagonal,
            subject_pattern=file.subject_pattern,
        )
        for source in sources
    ]


def read_table(file: CovariateFile, folder: Path) -> Table:
    sheet = Sheet.open(folder / file.file)
    typing = partial(typed, locale=sheet.locale, categorical=file.categorical)
    return Table(sheet.name, sheet.read(sheet.columns), file.id, file.subject, typing)


def stem(file: str) -> str:
    return Path(Path(file).name.removesuffix(".gz")).stem


def _score_file(path: Path, others: Sequence[Path]) -> ScoreFile:
    """Files of one name in several folders are named for their folders."""
    is_shared = sum(stem(other.name) == stem(path.name) for other in others) > 1
    return ScoreFile(
        file=str(path), algorithm=f"{path.absolute().parent.name}/{stem(path.name)}" if is_shared else None
    )


def _paths(given: Paths) -> list[Path]:
    return [Path(given)] if isinstance(given, str | PathLike) else [Path(path) for path in given]
