"""The Python call for a report."""

from typing import Any

from .analysis.glmm.bootstrap import bootstrap
from .analysis.parallel import Progress, Runner, no_progress
from .analysis.study.study import Study
from .analysis.study_file import StudySpec
from .components.report.document import Report
from .components.report.running import run_report


def report(study: Study, *, workers: int | None = None, progress: Progress = no_progress, **settings: Any) -> Report:
    """`.save("report.html")` or `.save("report.zip")` writes it. `settings` overrule the study.toml's [report]."""
    stored = study.origin[0].report if study.origin else None
    chosen = StudySpec.checked("the settings", report=(stored.model_dump() if stored else {}) | settings).report
    assert chosen
    return run_report(
        study,
        chosen,
        Runner(workers, progress),
        lambda _, fit, runner: bootstrap(fit, chosen.replicates, chosen.seed, runner),
    )
