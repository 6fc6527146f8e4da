"""Running a report's sections."""

import hashlib
import os
from collections.abc import Callable
from pathlib import Path

from ...analysis.covariates.pairs import MatedPairs
from ...analysis.errors import InputError
from ...analysis.glmm.bootstrap import Replicates
from ...analysis.glmm.fit import ModelFit
from ...analysis.notes import Caveat
from ...analysis.parallel import Runner
from ...analysis.report_settings import ReportSettings
from ...analysis.resampling import Resampling
from ...analysis.study.study import Study
from ...analysis.study_file import StudySpec
from .document import Chapter, Report
from .parts import Run
from .sections import BUILDERS, OF_ONE_ALGORITHM

# The model's bootstrap takes about as long as all the rest.
WEIGHTS = {"covariates": 6}
Bootstrapper = Callable[[MatedPairs, ModelFit, Runner], Replicates]


def run_report(study: Study, settings: ReportSettings, runner: Runner, bootstrap: Bootstrapper) -> Report:
    """A section that the study cannot support is left out, with the reason. A wrong setting is an error."""
    _check(study, settings)
    chosen = [name for name in BUILDERS if name in settings.sections]
    is_asked_for = {"groups": settings.groups, "quality": settings.quality, "covariates": settings.formula}
    chapters, left_out, done, total = [], {}, 0, sum(WEIGHTS.get(name, 1) for name in chosen)
    for name in chosen:
        (title, build), weight = BUILDERS[name], WEIGHTS.get(name, 1)
        part = runner.for_part(done / total, weight / total)
        part.progress(0, 1)
        run = Run(study, settings, lambda pairs, fit, part=part: bootstrap(pairs, fit, part))  # type: ignore[misc]
        whose = f": {run.algorithm}" * (name in OF_ONE_ALGORITHM and len(study.algorithms) > 1)
        try:
            chapters.append(Chapter(title + whose, *build(run)))
        except InputError as reason:
            if is_asked_for.get(name) or type(reason) is not InputError:
                raise
            left_out[title] = str(reason)
        done += weight
    if not chapters:
        raise InputError(f"The report would be empty. {next(iter(left_out.values()), 'Choose a section.')}")
    scope = [f"All results are for the partition {settings.partition}."] * bool(settings.partition)
    return Report(
        study.name,
        tuple(chapters),
        left_out,
        settings,
        *_provenance(study, settings),
        notes=(*(note.anonymous if isinstance(note, Caveat) else note for note in study.origin_notes), *scope),
    )


def _check(study: Study, settings: ReportSettings) -> None:
    study.select(settings.algorithm, settings.partition)
    study.select(None, settings.set_on)
    _ = settings.targets, settings.tails  # which check themselves
    for count in (settings.resamples, settings.replicates):
        Resampling(count, settings.seed)


def _provenance(study: Study, settings: ReportSettings) -> tuple[StudySpec | None, dict[str, str]]:
    """The files are named from the folder that holds them all, so that no path of this machine is handed on."""
    if study.origin is None:
        return None, {}
    spec, folder = study.origin
    spec = spec.model_copy(update={"pictures": None, "photographs": None})  # no number depends on them
    paths = {name: Path(os.path.normpath((folder / name).absolute())) for name in spec.file_names}
    shared = os.path.commonpath([path.parent for path in paths.values()])
    names = {name: path.relative_to(shared).as_posix() for name, path in paths.items()}
    hashes = {}
    for name, path in paths.items():
        with path.open("rb") as stream:
            hashes[names[name]] = hashlib.file_digest(stream, "sha256").hexdigest()
    return spec.with_file_names(names).model_copy(update={"name": study.name, "report": settings}), hashes
