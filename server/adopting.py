"""Adding a file that has arrived to a study's draft."""

from pathlib import Path

from ..analysis.errors import InputError
from ..analysis.faces.album import holds_photographs, is_image
from ..analysis.readers.file import outer
from ..analysis.readers.folder import Folder
from ..analysis.readers.proposing import paired, with_file, with_signature_sets
from ..analysis.readers.spec import Photographs, StudySpec
from . import archive
from .names import as_uploaded, distinct_names, free_name
from .open_study import OpenStudy


def adopt(study: OpenStudy, path: Path) -> None:
    with study.changing():
        if path.suffix.casefold() == ".toml":
            _adopt_spec(study, path)
        elif is_image(path.name):
            raise InputError(f"{path.name} is a photograph. Put them all in one zip, and add that.")
        elif holds_photographs(path):
            _adopt_photographs(study, path)
        elif not archive.restore(study, path):
            _adopt_file(study, path)


def _adopt_photographs(study: OpenStudy, path: Path) -> None:
    """In place of any earlier ones."""
    draft, name = study.draft, free_name(path.name, [*study.spec.file_names, *study.draft.file_names])
    path.replace(study.files / name)
    photographs = Photographs(file=name, made=draft.photographs.made if draft.photographs else ())
    study.save_draft(draft.model_copy(update={"name": draft.name or path.stem, "photographs": photographs}))


def _adopt_file(study: OpenStudy, path: Path) -> None:
    """A file of a name that the draft has takes that file's place. What the study itself uses is never overwritten."""
    given = path.name
    name = free_name(given, study.spec.file_names)
    path, draft = path.rename(path.with_name(name)), study.draft
    replaced = next((known for known, plain in as_uploaded(draft.file_names).items() if given in (known, plain)), None)
    try:
        # Read where it is, so that a bad file never takes the place of a good one.
        proposed = with_file(StudySpec() if replaced else draft, name, Folder(path.parent, study.cache))
    except BaseException:
        study.forget(path)
        raise
    study.forget(study.files / name)
    path.replace(study.files / name)
    study.save_draft(_replacing(draft, replaced, name) if replaced else paired(proposed, study.reader))


def _replacing(draft: StudySpec, old: str, new: str) -> StudySpec:
    """The choices stay, but for the direction, which the new scores must show for themselves."""
    scores = (file.model_copy(update={"distance": None}) if outer(file.file) == old else file for file in draft.scores)
    return draft.model_copy(update={"scores": tuple(scores)}).with_file_names({old: new})


def _adopt_spec(study: OpenStudy, path: Path) -> None:
    """An uploaded study.toml can name only files of its own study."""
    spec = StudySpec.read(path)
    spec = spec.with_file_names(distinct_names(spec.file_names))
    study.save_draft(with_signature_sets(spec, study.reader))
