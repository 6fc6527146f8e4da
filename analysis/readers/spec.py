"""study.toml: which files make a study, and how each is to be read."""

import tomllib
from collections.abc import Mapping
from pathlib import Path
from typing import Any, Self

import tomli_w
from pydantic import BaseModel, ConfigDict, ValidationError

from ..errors import InputError
from ..fusion.spec import FusionSpec
from ..study.covariates import Band
from ..study.sources import Diagonal, Orientation

SPEC_FILE = "study.toml"


class _Settings(BaseModel):
    model_config = ConfigDict(extra="forbid", frozen=True)

    @classmethod
    def checked(cls, where: str, /, **given: Any) -> Self:
        try:
            return cls(**given)
        except ValidationError as invalid:
            error = invalid.errors()[0]
            key = " ".join(str(part + 1 if isinstance(part, int) else part) for part in error["loc"])
            problem = "is not a known key" if error["type"] == "extra_forbidden" else f"is wrong: {error['msg']}"
            raise InputError(f"In {where}, '{key}' {problem}.") from None


class Reading(_Settings):
    """Set for one score file, or at the top for all of them."""

    probes: Orientation | None = None
    distance: bool | None = None
    diagonal: Diagonal | None = None
    subject_pattern: str | None = None


class ScoreFile(Reading):
    file: str
    algorithm: str | None = None
    partition: str | None = None
    probe_column: str | None = None
    gallery_column: str | None = None
    score_column: str | None = None
    label_column: str | None = None


class CovariateFile(_Settings):
    file: str
    id: str | None = None
    subject: str | None = None
    categorical: tuple[str, ...] = ()


class StudySpec(Reading):
    name: str | None = None
    synthetic: bool = False
    formula: str | None = None
    scores: tuple[ScoreFile, ...] = ()
    covariates: tuple[CovariateFile, ...] = ()
    bands: tuple[Band, ...] = ()
    fusions: tuple[FusionSpec, ...] = ()

    @classmethod
    def read(cls, path: Path) -> Self:
        try:
            return cls.checked(path.name, **tomllib.loads(path.read_text("utf-8-sig")))
        except FileNotFoundError:
            raise InputError(f"There is no file {path}.") from None
        except (OSError, UnicodeDecodeError, tomllib.TOMLDecodeError) as error:
            raise InputError(f"{path.name} cannot be read as TOML: {error}") from None

    def to_toml(self) -> str:
        return tomli_w.dumps(self.model_dump(mode="json", exclude_defaults=True))

    @property
    def file_names(self) -> list[str]:
        return [*(file.file for file in self.scores), *(file.file for file in self.covariates)]

    def with_file_names(self, renamed: Mapping[str, str | None]) -> Self:
        """With files renamed, or left out where the new name is None."""
        files = {
            role: tuple(
                file.model_copy(update={"file": name})
                for file in getattr(self, role)
                if (name := renamed.get(file.file, file.file))
            )
            for role in ("scores", "covariates")
        }
        return self.model_copy(update=files)

    def without_fusion(self, algorithm: str) -> Self:
        return self.model_copy(
            update={"fusions": tuple(fusion for fusion in self.fusions if fusion.algorithm != algorithm)}
        )

    def score_files(self) -> list[ScoreFile]:
        """With the study's own settings filled in."""
        shared = self.model_dump(include=set(Reading.model_fields), exclude_none=True)
        return [file.model_copy(update=shared | file.model_dump(exclude_none=True)) for file in self.scores]
