"""Which files make a study, and how each is to be read. A key that is None is left to `detect`."""

from collections.abc import Iterable, Mapping
from numbers import Integral
from typing import Annotated, Any, Literal, Self

from pydantic import BeforeValidator, PlainSerializer, field_validator

from ..errors import InputError
from ..settings import Settings
from ..study.embeddings import Metric
from .formats.file import outer

Side = Literal["probes", "gallery"]
Orientation = Literal["rows", "columns"]
Diagonal = Literal["self", "mated", "none"]
Join = Literal["id", "stem", "position", "row_number"]
Type = Literal["number", "decimal_comma", "category", "date", "day_first", "month_first", "unused"]
Layout = Literal["matrix", "list", "embeddings", "candidates", "two_columns", "one_row", "lfw"]
Role = Literal["scores", "labels", "covariates"]

SIDES: tuple[Side, Side] = ("probes", "gallery")
ROLES: tuple[Role, ...] = ("scores", "labels", "covariates")
SCORE_LAYOUTS = ("matrix", "list", "embeddings", "candidates", "two_columns", "one_row")
LABEL_LAYOUTS = ("matrix", "list", "lfw")
NO_COLUMN = "(none)"


def _as_names(given: Any) -> tuple[str, ...]:
    return tuple(map(str, given if isinstance(given, Iterable) and not isinstance(given, str) else [given]))


# A column's name or its number from 1, or a value in one. Where several may be given, one needs no list.
Name = Annotated[str, BeforeValidator(lambda given: str(given) if isinstance(given, Integral) else given)]
Names = Annotated[
    tuple[str, ...], BeforeValidator(_as_names), PlainSerializer(lambda names: names[0] if len(names) == 1 else names)
]


class TextOptions(Settings):
    header: bool | None = None
    encoding: str | None = None
    comments: bool | None = None
    missing: Names | None = None


class ListOptions(Settings):
    probes: Orientation | None = None
    probe_column: Names | None = None  # several make one id together
    gallery_column: Names | None = None
    score_column: Names | None = None  # several are several algorithms
    label_column: Name | None = None
    mated_label: Names | None = None
    non_mated_label: Names | None = None
    attack_label: Names | None = None


class ScoreOptions(Settings):
    distance: bool | None = None
    diagonal: Diagonal | None = None
    subject_pattern: str | None = None
    metric: Metric | None = None
    feature_columns: Names | None = None
    all_mated: bool | None = None


class Options(ScoreOptions, ListOptions, TextOptions):
    """The keywords of `load`, the options of the commands, and the top of a study.toml. They are for all files."""

    id_column: Name | None = None
    subject_column: Name | None = None
    join: Join | None = None
    accept_equal: bool | None = None


class _Named(Settings):
    file: str


class FileSpec(TextOptions, _Named):
    partition: str | None = None
    columns: Names | None = None  # names for those of a file that has no header
    types: dict[str, Type] = {}

    @property
    def unused_columns(self) -> list[str]:
        return [name for name, kind in self.types.items() if kind == "unused"]


class LabelFile(ListOptions, FileSpec):
    layout: Layout | None = None
    probe_subject_column: Name | None = None
    gallery_subject_column: Name | None = None
    algorithm_column: Name | None = None
    partition_column: Name | None = None
    rank_column: Name | None = None
    error_column: Name | None = None  # not 0 where the comparison failed
    assigned_column: Name | None = None  # 0 where a line only fills up a list of candidates
    attack_column: Name | None = None  # filled where the probe is an attack


class ScoreFile(ScoreOptions, LabelFile):
    algorithm: str | None = None
    labels: str | None = None
    holds: Literal["mated", "non_mated"] | None = None
    distance_columns: Names | None = None  # where only some of several score columns are distances
    side: Side | None = None  # this and the next two are for embeddings
    id: Name | None = None
    subject: Name | None = None

    @property
    def names_algorithms_by_column(self) -> bool:
        """Whether each of several score columns is an algorithm."""
        return self.layout == "list" and len(named(self.score_column)) > 1


class CovariateFile(FileSpec):
    id: Name | None = None
    subject: Name | None = None
    side: Side | Literal["both"] | None = None
    join: Join | None = None
    describes: Literal["samples", "subjects"] | None = None
    optional: bool = False  # a sheet or a member that came along with others, and is left out if it does not join


FILE_TYPES: dict[Role, type[FileSpec]] = {"scores": ScoreFile, "labels": LabelFile, "covariates": CovariateFile}
Place = tuple[Role, int]


class Files(Options):
    scores: tuple[ScoreFile, ...] = ()
    labels: tuple[LabelFile, ...] = ()
    covariates: tuple[CovariateFile, ...] = ()
    taken_from: str | None = None  # the member of an archive that these keys came from

    @field_validator("labels", mode="before")
    @classmethod
    def _one_file(cls, labels: Any) -> Any:
        """`labels = "key.txt"`, like the option."""
        return [{"file": labels}] if isinstance(labels, str) else labels

    @property
    def entries(self) -> dict[Place, FileSpec]:
        return {(role, index): file for role in ROLES for index, file in enumerate(getattr(self, role))}

    @property
    def file_names(self) -> list[str]:
        """Of the files on disk, each once."""
        names = [*(file.file for file in self.entries.values()), *(file.labels for file in self.scores)]
        return list(dict.fromkeys(outer(name) for name in names if name))

    def with_file(self, role: Role, name: str, **keys: Any) -> Self:
        return self.changed(**{role: (*getattr(self, role), FILE_TYPES[role](file=name, **keys))})

    def with_keys(self, place: Place, keys: Mapping[str, Any]) -> Self:
        """With some keys of one file changed. The key `role` makes it a file of another kind, or with None of none."""
        (role, index), file = place, self.entries[place]
        before, after = getattr(self, role)[:index], getattr(self, role)[index + 1 :]
        if keys.get("role", role) != role:
            scores = self.changed(**{role: before + after}).scores
            scores = tuple(each.changed(labels=None) if each.labels == file.file else each for each in scores)
            rest = self.changed(**{role: before + after, "scores": scores})
            return rest.with_file(keys["role"], file.file, encoding=file.encoding) if keys["role"] else rest
        if not isinstance(keys.get("types", {}), Mapping):
            raise InputError(f"The types of {file.file} are given by column, as in types.age=number.")
        types = {name: kind for name, kind in (file.types | keys.get("types", {})).items() if kind}
        given = file.model_dump() | {key: keys[key] for key in keys if key != "role"} | {"types": types}
        return self.changed(**{role: (*before, file.checked(f"the choices for {file.file}", **given), *after)})

    def with_file_names(self, renamed: Mapping[str, str | None]) -> Self:
        """With files or their parts renamed, or left out where the new name is None."""

        def moved(file: FileSpec) -> FileSpec:
            labels = {"labels": new_name(file.labels, renamed)} if isinstance(file, ScoreFile) else {}
            return file.changed(file=new_name(file.file, renamed), **labels)

        files = {role: [moved(file) for file in getattr(self, role)] for role in ROLES}
        return self.changed(**{role: tuple(file for file in files[role] if file.file) for role in ROLES})


def new_name(name: str | None, renamed: Mapping[str, str | None]) -> str | None:
    if name is None or name in renamed:
        return renamed.get(name or "")
    holder = renamed.get(outer(name), outer(name))
    return holder and holder + name.removeprefix(outer(name))


def named(*columns: str | tuple[str, ...] | None) -> list[str]:
    """The columns that some keys name."""
    names = (name for given in columns for name in ([given] if isinstance(given, str) else given or ()))
    return [name for name in names if name != NO_COLUMN]


def used_columns(file: FileSpec) -> list[str]:
    """Those that have a role. Any other is a covariate."""
    return named(*(value for key, value in file if is_column_key(key) and key != "distance_columns"))


def is_column_key(key: str) -> bool:
    return key.endswith(("_column", "_columns")) or key in ("id", "subject")
