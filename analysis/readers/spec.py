"""study.toml: which files make a study, and how each is to be read."""

import tomllib
from collections.abc import Mapping
from pathlib import Path
from typing import Any, Literal, Self

import tomli_w
from pydantic import field_validator

from ..errors import InputError
from ..fusion.spec import FusionSpec
from ..report_settings import ReportSettings
from ..settings import Settings
from ..study.assembly.embeddings import Metric
from ..study.assembly.table import Join
from ..study.covariates import Band
from ..study.filters import Filter
from ..study.sources import Diagonal, Orientation, Side, Source
from .file import outer
from .hints import Holds
from .limits import check_bytes
from .values import Type

SPEC_FILE = "study.toml"
MAX_SPEC_BYTES = 10**6


class Reading(Settings):
    """Set for one score file, or at the top for all of them."""

    probes: Orientation | None = None
    distance: bool | None = None
    diagonal: Diagonal | None = None
    subject_pattern: str | None = None
    metric: Metric | None = None


class ListFile(Settings):
    file: str
    partition: str | None = None
    header: bool | None = None
    probes: Orientation | None = None
    probe_column: str | None = None
    gallery_column: str | None = None
    score_column: str | None = None
    label_column: str | None = None


class ScoreFile(Reading, ListFile):
    algorithm: str | None = None
    labels: str | None = None
    holds: Holds | None = None
    side: Side | None = None


class LabelFile(ListFile):
    pass


class CovariateFile(Settings):
    file: str
    partition: str | None = None
    header: bool | None = None
    id: str | None = None
    subject: str | None = None
    side: Side | Literal["both"] | None = None
    join: Join | None = None
    types: dict[str, Type] = {}


class Photographs(Settings):
    """A zip that the dashboard matches or measures. The commands read only what was made of it."""

    file: str
    task: Literal["both", "pca", "lrpca", "measure"] | None = None  # that is still to be done
    probes: str | None = None
    made: tuple[str, ...] = ()
    notes: tuple[str, ...] = ()


AnyFile = ScoreFile | LabelFile | CovariateFile
ROLES = ("scores", "labels", "covariates")


class StudySpec(Reading):
    name: str | None = None
    synthetic: bool = False
    formula: str | None = None
    scores: tuple[ScoreFile, ...] = ()
    labels: tuple[LabelFile, ...] = ()
    covariates: tuple[CovariateFile, ...] = ()
    filters: tuple[Filter, ...] = ()
    bands: tuple[Band, ...] = ()
    fusions: tuple[FusionSpec, ...] = ()
    pictures: str | None = None
    photographs: Photographs | None = None
    report: ReportSettings | None = None

    @field_validator("labels", mode="before")
    @classmethod
    def _one_file(cls, labels: Any) -> Any:
        """`labels = "key.txt"`, like the option."""
        return [{"file": labels}] if isinstance(labels, str) else labels

    @classmethod
    def read(cls, path: Path, name: str | None = None) -> Self:
        name = name or path.name
        try:
            check_bytes(name, path.stat().st_size, MAX_SPEC_BYTES)
            return cls.checked(name, **tomllib.loads(path.read_text("utf-8-sig")))
        except FileNotFoundError:
            raise InputError(f"There is no file {path}.") from None
        except (OSError, UnicodeDecodeError, RecursionError, tomllib.TOMLDecodeError) as error:
            raise InputError(f"{name} cannot be read as TOML: {error}") from None

    def to_toml(self) -> str:
        return tomli_w.dumps(self.model_dump(mode="json", exclude_defaults=True))

    @property
    def file_names(self) -> list[str]:
        """Of the files on disk, each once."""
        names = [*(file.file for role in ROLES for file in getattr(self, role)), *(file.labels for file in self.scores)]
        names += [self.pictures, self.photographs and self.photographs.file]
        return list(dict.fromkeys(outer(name) for name in names if name))

    def with_file_names(self, renamed: Mapping[str, str | None]) -> Self:
        """With files or their parts renamed, or left out where the new name is None."""

        def new(name: str | None) -> str | None:
            if name is None or name in renamed:
                return renamed.get(name or "")
            holder = renamed.get(outer(name), outer(name))
            return holder and holder + name.removeprefix(outer(name))

        def moved(file: AnyFile) -> AnyFile:
            names = {"labels": new(file.labels)} if isinstance(file, ScoreFile) else {}
            return file.model_copy(update={"file": new(file.file), **names})

        files = {role: tuple(moved(file) for file in getattr(self, role) if new(file.file)) for role in ROLES}
        zipped = self.photographs and new(self.photographs.file)
        photographs = self.photographs.model_copy(update={"file": zipped}) if self.photographs and zipped else None
        return self.model_copy(update={**files, "pictures": new(self.pictures), "photographs": photographs})

    def labels_of(self, source: Source) -> LabelFile | None:
        """The file that the scores name, else that of their partition, else the study's."""
        if own := next((file.labels for file in self.scores if file.file == source.file), None):
            return next((file for file in self.labels if file.file == own), LabelFile(file=own))
        taken = {file.labels for file in self.scores}
        free = [file for file in self.labels if file.file not in taken]
        found = [file for file in free if file.partition == source.partition]
        found = found or [file for file in free if None in (file.partition, source.partition)]
        if len(found) > 1:
            raise InputError(
                f"Either {found[0].file} or {found[1].file} could hold the labels of {source.name}. "
                "Choose one for it on the Files page, or as 'labels' in a study.toml."
            )
        return found[0] if found else None

    def without_fusion(self, algorithm: str) -> Self:
        return self.model_copy(
            update={"fusions": tuple(fusion for fusion in self.fusions if fusion.algorithm != algorithm)}
        )

    def score_files(self) -> list[ScoreFile]:
        """With the study's own settings filled in."""
        shared = self.model_dump(include=set(Reading.model_fields), exclude_none=True)
        return [file.model_copy(update=shared | file.model_dump(exclude_none=True)) for file in self.scores]
