"""A stored study's files as a `Study`, which is remembered between requests."""

from dataclasses import replace
from pathlib import Path

from ..analysis.loading import derive, read_whole
from ..analysis.readers.folder import Folder
from ..analysis.readers.spec import StudySpec
from ..analysis.study.study import Study
from ..analysis.wording import counted
from .memory import remembered


@remembered
def read_once(spec: str, files: Path, cache: Path, revision: str) -> Study:
    return read_whole(StudySpec.model_validate_json(spec), Folder(files, cache))


@remembered
def derive_once(whole: Study, spec: str, files: Path) -> Study:
    chosen = StudySpec.model_validate_json(spec)
    return derive(replace(whole, name=chosen.name or whole.name), chosen, files)


def summary(study: Study) -> str:
    parts = [
        counted(len(study.algorithms), "algorithm"),
        counted(len(study.partitions), "partition") if len(study.partitions) > 1 else "",
        counted(len(study.subjects), "subject") if study.knows_subjects else "",
        counted(sum(scores.cells.mated + scores.cells.non_mated for scores in study.scores), "score"),
        counted(len(study.covariates.names), "covariate"),
        "a subset" if study.filters else "",
    ]
    return " · ".join(filter(None, parts))
