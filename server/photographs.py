"""Matching or measuring a study's photographs, as a job that adds its files to the draft."""

import tempfile
from dataclasses import dataclass
from pathlib import Path

from ..analysis.errors import InputError
from ..analysis.faces.album import Album
from ..analysis.parallel import Runner
from ..analysis.study_file import Photographs, StudySpec
from .draft_files import store
from .jobs import Outdated
from .names import free_name
from .study_jobs import StudyJob

MATCHERS = {"both": ("pca", "lrpca"), "pca": ("pca",), "lrpca": ("lrpca",), "measure": ()}


@dataclass(frozen=True)
class PhotographJob(StudyJob):
    """The job that matches or measures the photographs. Its request and its result are both in the draft."""

    title = "Working on the photographs"

    @property
    def id(self) -> str:
        return "photographs"

    @property
    def is_stored(self) -> bool:
        photographs = self.study.draft.photographs
        return photographs is None or photographs.task is None

    def request(self) -> Photographs:
        if (photographs := self.study.draft.photographs) is None:
            raise InputError("The study has no photographs.")
        return photographs

    def ask_for(self, task: str, probes: str | None) -> None:
        with self.study.changing():
            asked = Photographs.checked("the form", **self.request().model_dump() | {"task": task, "probes": probes})
            self.study.save_draft(self.study.draft.changed(photographs=asked))
        self.start("files")

    def run(self, runner: Runner) -> None:
        from ..analysis.faces.matching import write_study
        from ..analysis.faces.protocol import Protocol

        study, asked = self.study, self.request()
        tables = [file.file for file in study.draft.covariates if file.file not in asked.made]
        album = Album.open(study.files / asked.file, study.reader, tables)
        protocol = Protocol(MATCHERS[asked.task or "measure"], asked.probes)
        with tempfile.TemporaryDirectory(dir=study.folder, prefix=".partial-", ignore_cleanup_errors=True) as scratch:
            # A cluster's workers could not see the files.
            made, notes = write_study(album, protocol, Path(scratch), Runner(None, runner.progress))
            runner.progress(1, 1)
            with study.changing():
                if study.draft.photographs != asked:
                    raise Outdated
                self._add_to_draft(made, Path(scratch), notes)

    def _add_to_draft(self, made: StudySpec, folder: Path, notes: list[str]) -> None:
        """Put what was made in this folder in the place of what an earlier run made."""
        study, asked = self.study, self.request()
        draft = study.draft.with_file_names(dict.fromkeys(asked.made))
        names = {name: free_name(name, [*study.spec.file_names, *draft.file_names]) for name in made.file_names}
        for name, stored in names.items():
            store(study, folder / name, stored, replaced=asked.made)
        made = made.with_file_names(names)
        draft = draft.changed(scores=draft.scores + made.scores, covariates=draft.covariates + made.covariates)
        done = asked.changed(task=None, made=tuple(names.values()), notes=tuple(notes))
        study.save_draft(draft.changed(pictures=made.pictures, photographs=done))
