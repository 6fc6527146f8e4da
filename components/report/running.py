"""Running a report's analyses."""

import hashlib
import os
from collections.abc import Mapping
from dataclasses import replace
from pathlib import Path
from typing import Any

from ...analysis import report_settings
from ...analysis.declaring import AnalysisSettings
from ...analysis.errors import InputError, Lacking
from ...analysis.notes import OnStudy, anonymous
from ...analysis.parallel import Runner
from ...analysis.registry import Analysis
from ...analysis.requirements.results import Check
from ...analysis.shared_settings import Scope
from ...analysis.study.study import Study
from ...analysis.study_file import StudySpec
from ..exhibit import Exhibit, exhibits
from .document import Chapter, Report

# The model's bootstrap takes about as long as all the rest.
WEIGHTS = {"model": 6}


def run_report(study: Study, given: Mapping[str, Any], runner: Runner) -> Report:
    """Run each analysis. One that the study cannot support is left out, but a wrong setting is an error."""
    shared = report_settings.checked(given)
    study.select(shared.get("algorithm"), shared.get("partition"))
    runs = [
        (analysis, settings)
        for analysis in report_settings.in_sections(shared)
        for settings in _settings(study, analysis, shared)
    ]
    chapters: dict[str, Chapter] = {}
    verdict = None
    left_out, done, total = {}, 0, sum(WEIGHTS.get(analysis.name, 1) for analysis, _ in runs)
    for analysis, settings in runs:
        weight = WEIGHTS.get(analysis.name, 1)
        part, done = runner.for_part(done / total, weight / total), done + weight
        part.progress(0, 1)
        if analysis.after and analysis.section not in chapters:
            continue
        try:
            shown = exhibits(result := analysis.run(study, settings, part))
        except InputError as reason:
            # A report that was asked for a verdict is not written without one.
            is_asked = analysis is report_settings.VERDICT or reason.setting in settings.picked(shared)
            if is_asked or type(reason) not in (InputError, Lacking):
                raise
            left_out[analysis.title] = str(reason)
            continue
        if isinstance(result, Check):
            verdict = result.verdict
        chapter = chapters.setdefault(analysis.section, Chapter(_title(study, analysis, settings), [], []))
        chapter.exhibits.extend(map(_anonymous, shown))
        chapter.runs.append((analysis.name, settings))
    if not chapters:
        raise InputError(f"The report would be empty. {next(iter(left_out.values()), 'Choose a section.')}")
    notes = list(map(anonymous, study.origin_notes))
    if "partition" in shared:
        notes.append(f"All results are for the partition {shared['partition']}.")
    cover = report_settings.Cover.of(**report_settings.Cover.picked(shared))
    return Report(
        study.name, cover, verdict, tuple(chapters.values()), left_out, *_provenance(study, shared), notes=notes
    )


def _settings(study: Study, analysis: Analysis, shared: Mapping[str, Any]) -> list[AnalysisSettings]:
    """A report's algorithm is for the analyses that take one at a time. The others have them all."""
    kind, given = analysis.settings, analysis.settings.picked(shared)
    if issubclass(kind, Scope) and not kind.IS_OF_ONE:
        given.pop("algorithm", None)
    return [report_settings.as_shown(kind, study, values) for values in kind.runs(study, given)]


def _title(study: Study, analysis: Analysis, settings: AnalysisSettings) -> str:
    is_of_one = isinstance(settings, Scope) and settings.IS_OF_ONE and len(study.algorithms) > 1
    return f"{analysis.title}: {dict(settings)['algorithm']}" if is_of_one else analysis.title


def _anonymous(exhibit: Exhibit) -> Exhibit:
    """The exhibit without all that names a sample, and without the notes that stand on the first page."""
    notes = [anonymous(note) for note in exhibit.notes if not isinstance(note, OnStudy)]
    if exhibit.names_samples:
        return replace(exhibit, plot=None, tables=(), caption="", notes=notes)
    return replace(exhibit, tables=[table.anonymous() for table in exhibit.tables], notes=notes)


def _provenance(study: Study, shared: dict[str, Any]) -> tuple[StudySpec | None, dict[str, str]]:
    """The study.toml that repeats the run, and the hash of each input.

    The files are named from the folder that holds them all, so that no path of this machine is handed on.
    """
    if study.origin is None:
        return None, {}
    spec, folder = study.origin
    spec = spec.changed(pictures=None, photographs=None)  # no number depends on them
    paths = {name: Path(os.path.normpath((folder / name).absolute())) for name in spec.file_names}
    common = os.path.commonpath([path.parent for path in paths.values()])
    names = {name: path.relative_to(common).as_posix() for name, path in paths.items()}
    hashes = {}
    for name, path in paths.items():
        with path.open("rb") as stream:
            hashes[names[name]] = hashlib.file_digest(stream, "sha256").hexdigest()
    return spec.with_file_names(names).changed(name=study.name, report=shared), hashes
