"""Running a report, and writing it as HTML or as a zip."""

import hashlib
import io
import json
import os
import platform
import re
import zipfile
from collections.abc import Callable
from dataclasses import dataclass
from datetime import date
from html import unescape
from importlib.metadata import version
from pathlib import Path
from typing import Any

import pandas as pd
from jinja2 import Environment, FileSystemLoader
from plotly.offline import get_plotlyjs

from ...analysis.covariates.pairs import MatedPairs
from ...analysis.defaults import VERSION
from ...analysis.errors import InputError
from ...analysis.files import writing
from ...analysis.glmm.bootstrap import Replicates
from ...analysis.glmm.fit import ModelFit
from ...analysis.meta.settings import TailSettings
from ...analysis.parallel import Runner
from ...analysis.readers.spec import SPEC_FILE, StudySpec
from ...analysis.report_settings import ReportSettings
from ...analysis.resampling import Resampling
from ...analysis.result import Result
from ...analysis.study.study import Study
from ...analysis.verification.targets import Targets
from ..figures.style import CONFIG
from ..tables import readable, to_csv
from .sections import BUILDERS, OF_ONE_ALGORITHM, Exhibit, Run

HTML_FILE, FINDINGS_FILE = "report.html", "findings.json"
LIBRARIES = ("numpy", "scipy", "pandas", "numba", "scikit-learn", "plotly")
MOST_PRINTED = 150
# The model's bootstrap takes about as long as all the rest.
WEIGHTS = {"covariates": 6}

Bootstrapper = Callable[[MatedPairs, ModelFit, Runner], Replicates]


@dataclass(frozen=True, eq=False)
class Chapter:
    title: str
    exhibits: list[Exhibit]
    method: str


@dataclass(frozen=True, eq=False)
class Report(Result):
    name: str
    chapters: tuple[Chapter, ...]
    left_out: dict[str, str]  # why, by title
    settings: ReportSettings
    spec: StudySpec | None  # that repeats the run. None for a study that was made in Python
    inputs: dict[str, str]  # the SHA-256 of each file

    @property
    def table(self) -> pd.DataFrame:
        rows = [(chapter.title, exhibit.finding) for chapter in self.chapters for exhibit in chapter.exhibits]
        return pd.DataFrame(rows, columns=["section", "finding"])

    @property
    def tables(self) -> dict[str, pd.DataFrame]:
        """By a name that is safe for a file."""
        found = [
            item
            for chapter in self.chapters
            for exhibit in chapter.exhibits
            for item in (exhibit.tables | exhibit.numbers).items()
        ]
        return {
            f"{place + 1:02}-{re.sub(r'[^a-z0-9]+', '-', title.lower()).strip('-')[:60]}": table
            for place, (title, table) in enumerate(found)
        }

    def contents(self) -> dict[str, Any]:
        return {
            "name": self.name,
            "findings": self.table,
            "left_out": self.left_out,
            "settings": self.settings.model_dump(),
            "inputs": self.inputs,
        }

    def to_html(self) -> str:
        environment = Environment(loader=FileSystemLoader(Path(__file__).parent), autoescape=True, trim_blocks=True)
        versions = {"scorelens": VERSION, "Python": platform.python_version()} | {
            name: version(name) for name in LIBRARIES
        }
        figures = [exhibit.figure for chapter in self.chapters for exhibit in chapter.exhibits if exhibit.figure]
        return environment.get_template("report.html").render(
            report=self,
            today=date.today(),
            versions=versions,
            figures=[json.loads(figure.to_json()) for figure in figures],
            config=CONFIG,
            plotly=get_plotlyjs(),
            readable=readable,
            unescape=unescape,
            most=MOST_PRINTED,
        )

    def to_zip(self) -> bytes:
        with zipfile.ZipFile(content := io.BytesIO(), "w", zipfile.ZIP_DEFLATED) as archive:
            archive.writestr(HTML_FILE, self.to_html())
            archive.writestr(FINDINGS_FILE, json.dumps(self.to_dict(), indent=2))
            if self.spec:
                archive.writestr(SPEC_FILE, self.spec.to_toml())
            for name, table in self.tables.items():
                archive.writestr(f"tables/{name}.csv", to_csv(table))
        return content.getvalue()

    def as_file(self, suffix: str) -> bytes:
        return self.to_zip() if suffix == ".zip" else self.to_html().encode()

    def save(self, path: str | Path) -> None:
        """As a zip if the name ends so, and else as HTML."""
        with writing(str(path)):
            Path(path).write_bytes(self.as_file(Path(path).suffix))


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
        notes=(*study.origin_notes, *scope),
    )


def _check(study: Study, settings: ReportSettings) -> None:
    study.select(settings.algorithm, settings.partition)
    study.select(None, settings.set_on)
    Targets((settings.fmr,), failures=settings.failures)
    TailSettings(settings.tail, settings.distribution, settings.rank, settings.decision)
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
