"""Reading a study's files."""

from collections.abc import Sequence
from dataclasses import replace
from os import PathLike
from pathlib import Path

from .errors import InputError
from .readers.content import Bundle
from .readers.file import stem
from .readers.folder import Folder
from .readers.labels import read_labels
from .readers.proposing import paired, spec_within, with_file, with_signature_sets
from .readers.scores import read_scores
from .readers.spec import CovariateFile, LabelFile, Reading, ScoreFile, StudySpec
from .readers.tables import read_table
from .study.assembly.labels import with_labels
from .study.assembly.positions import positioned
from .study.filters import Filter
from .study.study import Study
from .study.subsets import subset

Paths = str | PathLike[str] | Sequence[str | PathLike[str]]


def load(
    scores: Paths, covariates: Paths | None, labels: Paths | None, options: Reading, where: Sequence[Filter]
) -> Study:
    """From a study.toml or from score files. Options that are set overrule the study.toml."""
    paths = _paths(scores)
    is_spec = len(paths) == 1 and paths[0].suffix == ".toml"
    with Folder.temporary(paths[0].parent if is_spec else Path()) as folder:
        spec = StudySpec.read(paths[0]) if is_spec else _spec_of(paths, folder)
        overruled = options.model_dump(exclude_none=True)
        keys = tuple(LabelFile(file=str(path.absolute())) for path in _paths(labels or ()))
        tables = (CovariateFile(file=str(path.absolute())) for path in _paths(covariates or ()))
        changes = {
            "scores": tuple(
                file.model_copy(update=overruled | ({"labels": None} if keys else {})) for file in spec.scores
            ),
            "covariates": (*spec.covariates, *tables),
            "labels": keys or spec.labels,
            "filters": (*spec.filters, *where),
        }
        spec = with_signature_sets(spec.model_copy(update=changes), folder)
        return derive(read_whole(spec, folder), spec, folder.path.absolute())


def read_whole(spec: StudySpec, folder: Folder) -> Study:
    """What the files hold, before any filter or fusion."""
    if not spec.scores:
        raise InputError("The study has no scores. Add a score matrix, a list of scored pairs or embeddings.")
    found = list(read_scores(spec.score_files(), folder))
    sources = [source for source, _ in found]
    tables = [
        *(table for _, own in found for table in own),
        *(read_table(folder.open(file.file), file) for file in spec.covariates),
    ]
    sources, tables = positioned(sources, tables)
    keys = {
        file: read_labels(folder.open(file.file), file)
        for file in dict.fromkeys(filter(None, map(spec.labels_of, sources)))
    }
    sources = [with_labels(source, keys[file] if (file := spec.labels_of(source)) else None) for source in sources]
    name = spec.name or spec.scores[0].algorithm or stem(spec.scores[0].file)
    return Study.assemble(name, sources, tables, spec.bands, synthetic=spec.synthetic, formula=spec.formula)


def derive(whole: Study, spec: StudySpec, folder: Path) -> Study:
    study = subset(whole, spec.filters)
    for fusion in spec.fusions:
        from .fusion.fuse import fuse, with_fusion

        study = with_fusion(study, fuse(study, fusion)[0])
    return replace(study, origin=(spec, folder))


def _spec_of(paths: list[Path], folder: Folder) -> StudySpec:
    """Each file is one algorithm, unless it is half of one or an archive of a study."""
    spec = StudySpec()
    for path in paths:
        content = folder.peek(str(path))
        if (isinstance(content, Bundle) and content.belong_together) or spec_within(str(path), folder):
            spec = with_file(spec, str(path), folder)
        else:
            # Files of one name in several folders are named for their folders.
            is_shared = sum(stem(other.name) == stem(path.name) for other in paths) > 1
            algorithm = f"{path.absolute().parent.name}/{stem(path.name)}" if is_shared else stem(str(path))
            spec = spec.model_copy(update={"scores": (*spec.scores, ScoreFile(file=str(path), algorithm=algorithm))})
    return paired(spec, folder)


def _paths(given: Paths) -> list[Path]:
    return [Path(given)] if isinstance(given, str | PathLike) else [Path(path) for path in given]
