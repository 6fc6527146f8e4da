"""The Python call for a report."""

from typing import Any

from .analysis import report_settings
from .analysis.parallel import Progress, Runner, no_progress
from .analysis.study.study import Study, check_study
from .components.report.document import Report
from .components.report.running import run_report


def report(study: Study, *, workers: int | None = None, progress: Progress = no_progress, **settings: Any) -> Report:
    """Make a report. `.save("report.html")` or `.save("report.zip")` writes it. `settings` overrule [report]."""
    check_study(study)
    stored = study.origin[0].report if study.origin else None
    return run_report(
        study, report_settings.overruled(stored or {}, report_settings.upgraded(settings)), Runner(workers, progress)
    )
