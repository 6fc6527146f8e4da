"""The Python call for a report."""

from typing import Any

from .analysis import report_settings
from .analysis.meta.learned import read_if_named
from .analysis.parallel import Progress, Runner, no_progress
from .analysis.study.study import Study, check_study
from .components.report.document import Report
from .components.report.running import run_report


def report(study: Study, *, workers: int | None = None, progress: Progress = no_progress, **settings: Any) -> Report:
    """Run the analyses, and put their findings, figures and tables in one report.

    Parameters
    ----------
    study : Study
    workers : int, optional
        The processes for a model's bootstrap. By default all cores.
    progress : callable, optional
        Called now and then with the work that is done and the total.
    **settings
        `sections`, and any analysis's settings, such as `fmr`, `groups`, `formula`, `bootstrap` or `confidence`. They
        overrule the `[report]` of a study.toml. With limits, as `check` takes them, the report opens with the verdict.
        `lab`, `system` and `conclusions` are your own text for its first page.

    Returns
    -------
    Report
        `.save("report.html")` writes it, and `.save("report.zip")` its tables too.

    Examples
    --------
    >>> report = scorelens.report(scorelens.load_example(), sections=["data", "accuracy"], fmr=0.01, bootstrap=100)
    >>> report.table["section"].unique().tolist()
    ['The data', 'Accuracy']
    >>> report.save("report.html")
    """
    check_study(study)
    if "predictor" in settings:
        settings["predictor"] = read_if_named(settings["predictor"])
    stored = study.origin[0].report if study.origin else None
    return run_report(
        study, report_settings.overruled(stored or {}, report_settings.upgraded(settings)), Runner(workers, progress)
    )
