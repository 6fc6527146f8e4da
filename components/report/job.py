"""A report as a job of the server."""

import json
import zipfile
from dataclasses import dataclass, replace
from typing import IO, Any

from ...analysis.parallel import Runner
from ...server.names import as_uploaded
from ...server.steps import StudyMemory
from ...server.study_jobs import StoredJob
from .document import FINDINGS_FILE
from .running import run_report


@dataclass(frozen=True)
class ReportJob(StoredJob):
    """Writes the report's zip."""

    title = "Writing the report"

    settings: dict[str, Any]

    def request(self) -> object:
        return self.study.entry.name, sorted(self.settings.items())

    def write_result(self, stream: IO[bytes], runner: Runner) -> None:
        runner = replace(runner, memory=StudyMemory(self.study, self.check_current))
        report = run_report(self.study.load(), self.settings, runner)
        names = as_uploaded(list(report.inputs))
        inputs = {names[name]: digest for name, digest in report.inputs.items()}
        stream.write(replace(report, spec=report.spec and report.spec.with_file_names(names), inputs=inputs).to_zip())

    def member(self, name: str) -> bytes:
        with zipfile.ZipFile(self.path) as archive:
            return archive.read(name)

    def findings(self) -> Any:
        return json.loads(self.member(FINDINGS_FILE))
