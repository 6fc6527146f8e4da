"""The demo. Its files are written once, and each user's copy shares them and the results that were computed ahead."""

import os
import shutil
from collections.abc import Callable
from pathlib import Path
from threading import Lock

from ..analysis.demo.definition import DATA, Definition
from ..analysis.demo.writing import write_demo
from ..analysis.files import writing
from ..analysis.study_file import SPEC_FILE, StudySpec
from .accounts import DEMO_USER
from .open_study import OpenStudy
from .workspace import Workspace

_making = Lock()


def original(workspace: Workspace) -> OpenStudy:
    return _found_or_made(workspace, DEMO_USER, None, lambda study: write_demo(study.files))


def open_demo(workspace: Workspace, user: str) -> str:
    """The id of the user's own copy, which is made if there is none."""
    source = original(workspace)

    def copy(study: OpenStudy) -> StudySpec:
        ignore = shutil.ignore_patterns("result-*", ".partial-*", "*.toml")
        shutil.copytree(source.folder, study.folder, ignore=ignore, copy_function=_share, dirs_exist_ok=True)
        return source.spec

    return _found_or_made(workspace, user, Definition.read().name, copy).entry.id


def open_real_demo(workspace: Workspace, user: str) -> str:
    """Scores that the reference matchers gave the AT&T faces."""
    spec = StudySpec.read(DATA / "orl" / SPEC_FILE)

    def copy(study: OpenStudy) -> StudySpec:
        for name in spec.file_names:
            shutil.copyfile(DATA / "orl" / name, study.files / name)
        return spec

    return _found_or_made(workspace, user, spec.name, copy).entry.id


def _found_or_made(
    workspace: Workspace, user: str, name: str | None, fill: Callable[[OpenStudy], StudySpec]
) -> OpenStudy:
    with _making:
        for entry in workspace.studies(user):
            if entry.summary and entry.may == "own" and name in (None, entry.name):
                return workspace.open(user, entry.id)
        study = workspace.create(user)
        try:
            with writing("The demo"):
                study.publish(fill(study))
        except BaseException:
            study.delete()
            raise
        return workspace.open(user, study.entry.id)


def _share(source: str | Path, copy: str | Path) -> None:
    """Give a study another's file. Files are only ever replaced and never changed, so two can have one."""
    try:
        os.link(source, copy)
    except OSError:  # a file system without hard links
        shutil.copy2(source, copy)
