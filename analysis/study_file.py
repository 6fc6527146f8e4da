"""study.toml: a study's files and how they are read, and what is made of them."""

import tomllib
from collections.abc import Mapping
from pathlib import Path
from typing import Any, Literal, Self

import tomli_w
from pydantic import field_validator

from . import report_settings
from .errors import InputError
from .fusion.settings import FusionSpec
from .reading.formats.file import outer
from .reading.formats.limits import check_bytes
from .reading.spec import Files, new_name
from .settings import Settings
from .study.covariates import Band
from .study.filters import Filter

SPEC_FILE = "study.toml"
MAX_SPEC_BYTES = 10**6


class Photographs(Settings):
    """A zip that the dashboard matches or measures. The commands read only what was made of it."""

    file: str
    task: Literal["both", "pca", "lrpca", "measure"] | None = None  # that is still to be done
    probes: str | None = None
    made: tuple[str, ...] = ()
    notes: tuple[str, ...] = ()


class StudySpec(Files):
    name: str | None = None
    synthetic: bool = False
    formula: str | None = None
    filters: tuple[Filter, ...] = ()
    bands: tuple[Band, ...] = ()
    fusions: tuple[FusionSpec, ...] = ()
    pictures: str | None = None
    photographs: Photographs | None = None
    report: dict[str, Any] | None = None  # the settings of all analyses

    @field_validator("report")
    @classmethod
    def _of_known_settings(cls, given: dict[str, Any] | None) -> dict[str, Any] | None:
        return given and report_settings.checked(given)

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
        others = filter(None, [self.pictures, self.photographs.file if self.photographs else None])
        return list(dict.fromkeys([*super().file_names, *map(outer, others)]))

    def with_file_names(self, renamed: Mapping[str, str | None]) -> Self:
        zipped = self.photographs and new_name(self.photographs.file, renamed)
        photographs = self.photographs.changed(file=zipped) if self.photographs and zipped else None
        return (
            super().with_file_names(renamed).changed(pictures=new_name(self.pictures, renamed), photographs=photographs)
        )

    def without_fusion(self, algorithm: str) -> Self:
        return self.changed(fusions=tuple(fusion for fusion in self.fusions if fusion.algorithm != algorithm))
