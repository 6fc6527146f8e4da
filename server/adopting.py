"""Adding a file that has arrived to a study's draft."""

import re
from itertools import count
from pathlib import Path

from ..analysis.readers.file import outer
from ..analysis.readers.folder import Folder
from ..analysis.readers.proposing import paired, with_file, with_signature_sets
from ..analysis.readers.spec import StudySpec
from . import archive
from .names import safe_name
from .open_study import OpenStudy


def adopt(study: OpenStudy, path: Path) -> None:
    with study.changing():
        if path.suffix.casefold() == ".toml":
            _adopt_spec(study, path)
        elif not archive.restore(study, path):
            _adopt_file(study, path)


def _adopt_file(study: OpenStudy, path: Path) -> None:
    """A file of a name that the draft has takes that file's place. What the study itself uses is never overwritten."""
    given = path.name
    stem, dot, suffixes = given.partition(".")
    in_use = {name.casefold() for name in study.spec.file_names}
    name = next(
        name
        for number in count(1)
        if (name := f"{stem}{f' ({number})' * (number > 1)}{dot}{suffixes}").casefold() not in in_use
    )
    path, draft = path.rename(path.with_name(name)), study.draft
    replaced = next(
        (
            known
            for known in draft.file_names
            if re.sub(r" \(\d+\)(?=\.|$)", "", known, count=1) == given or known == given
        ),
        None,
    )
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
    spec = spec.with_file_names({name: safe_name(name) for name in spec.file_names})
    study.save_draft(with_signature_sets(spec, study.reader))
