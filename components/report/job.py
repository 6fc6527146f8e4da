"""A report as a job of the server."""

import json
import zipfile
from dataclasses import dataclass, replace
from typing import IO, Any

from ...analysis.covariates.pairs import MatedPairs
from ...analysis.glmm.bootstrap import Replicates
from ...analysis.glmm.fit import ModelFit
from ...analysis.parallel import Runner
from ...analysis.report_settings import ReportSettings
from ...server.models import Bootstrap
from ...server.names import as_uploaded
from ...server.study_jobs import StoredJob
from .document import FINDINGS_FILE
from .running import run_report


@dataclass(frozen=True)
class ReportJob(StoredJob):
    """Its result is the zip."""

    KIND = "Writing the report"

    settings: ReportSettings

    def request(self) -> object:
        return self.study.entry.name, self.settings

    def write_result(self, stream: IO[bytes], runner: Runner) -> None:
        report = run_report(self.study.load(), self.settings, runner, self._bootstrap)
        names = as_uploaded(list(report.inputs))
        stream.write(
            replace(
                report,
                spec=report.spec and report.spec.with_file_names(names),
                inputs={names[name]: digest for name, digest in report.inputs.items()},
            ).to_zip()
        )

    def _bootstrap(self, pairs: MatedPairs, fit: ModelFit, runner: Runner) -> Replicates:
        """The same that the Covariates page shows, so that neither waits for what the other has done."""
        self.check_current()
        job = Bootstrap(self.study, pairs, fit, self.settings.replicates, self.settings.seed)
        job.run(runner)
        replicates = job.replicates()
        assert replicates
        return replicates

    def member(self, name: str) -> bytes:
        with zipfile.ZipFile(self.path) as archive:
            return archive.read(name)

    def findings(self) -> Any:
        return json.loads(self.member(FINDINGS_FILE))
