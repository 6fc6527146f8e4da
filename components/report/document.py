"""A finished report, as HTML or as a zip."""

import io
import json
import platform
import zipfile
from dataclasses import dataclass
from datetime import date
from html import unescape
from importlib.metadata import version
from pathlib import Path
from typing import Any

import pandas as pd
from jinja2 import Environment, FileSystemLoader
from plotly.offline import get_plotlyjs

from ...analysis.declaring import AnalysisSettings, as_tuple
from ...analysis.defaults import LIBRARIES, VERSION
from ...analysis.errors import InputError
from ...analysis.lazy import cached_property
from ...analysis.notes import Caveat
from ...analysis.report_settings import Cover
from ...analysis.result import Figure, Result
from ...analysis.shared_settings import TARGET_KINDS
from ...analysis.study_file import SPEC_FILE, StudySpec
from ...analysis.wording import isolated, with_escapes
from ..exhibit import Exhibit
from ..glossary import Term, terms_in
from ..plotting import CONFIG, figure, words_of
from ..presenting import table_html
from ..tables import file_stem, to_csv

HTML_FILE, FINDINGS_FILE = "report.html", "findings.json"
MOST_PRINTED = 150


@dataclass(frozen=True, eq=False)
class Chapter:
    title: str
    exhibits: list[Exhibit]
    runs: list[tuple[str, AnalysisSettings]]  # each analysis by its name, with its settings

    @property
    def method(self) -> str:
        return " ".join(dict.fromkeys(exhibit.method for exhibit in self.exhibits if exhibit.method))


@dataclass(frozen=True, eq=False)
class Report(Result):
    """The findings of several analyses, with their figures and tables.

    Attributes
    ----------
    table : pandas.DataFrame
        Each finding, with its section.
    verdict : str or None
        "pass", "fail" or "undecided", if limits were given. Their chapter is then the first.
    left_out : dict
        Why the study cannot support a section, by its title.

    Examples
    --------
    >>> report = scorelens.report(scorelens.load_example(), sections=["data", "compare"])
    >>> list(report.left_out)
    ['Comparison']
    >>> report.save("report.zip")
    """

    FORMATS = (".html", ".zip", ".json")

    name: str
    cover: Cover
    verdict: str | None
    chapters: tuple[Chapter, ...]
    left_out: dict[str, str]  # why, by title
    spec: StudySpec | None  # that repeats the run. None for a study that was made in Python
    inputs: dict[str, str]  # the SHA-256 of each file

    @property
    def table(self) -> pd.DataFrame:
        """Each finding, with its section."""
        rows = [(chapter.title, exhibit.finding) for chapter in self.chapters for exhibit in chapter.exhibits]
        return pd.DataFrame([row for row in rows if row[1]], columns=["section", "finding"])

    @property
    def tables(self) -> dict[str, pd.DataFrame]:
        """Every table, by a name that is safe for a file."""
        frames = {table.title: table.frame for exhibit in self._exhibits for table in exhibit.tables}
        return {f"{place + 1:02}-{file_stem(title)}": frame for place, (title, frame) in enumerate(frames.items())}

    @property
    def settings(self) -> dict[str, Any]:
        """The settings that were used, by their keys."""
        used: dict[str, list[Any]] = {}
        for _, settings in (run for chapter in self.chapters for run in chapter.runs):
            for name, value in settings:
                values = as_tuple(value) if name in TARGET_KINDS else [value]
                for key in settings.keys_of(name)[:1]:
                    used[key] = [
                        each for each in dict.fromkeys([*used.get(key, ()), *values]) if each not in (None, ())
                    ]
        return {key: values[0] if len(values) == 1 else values for key, values in used.items() if values}

    def figure(self) -> Figure:
        raise InputError("A report has no one figure. Save it as HTML, or draw one of its analyses.")

    @property
    def _exhibits(self) -> list[Exhibit]:
        return [exhibit for chapter in self.chapters for exhibit in chapter.exhibits]

    @cached_property
    def _figures(self) -> dict[Exhibit, Any]:
        return {each: figure(each.plot.result, **each.plot.options) for each in self._exhibits if each.plot}

    def _terms(self) -> tuple[list[Term], list[Term]]:
        """Those of the findings, and the further ones of the figures, tables and methods."""
        words = [*(chapter.method for chapter in self.chapters), *map(words_of, self._figures.values())]
        for exhibit in self._exhibits:
            words += [exhibit.caption, *exhibit.notes]
            for table in (table for table in exhibit.tables if table.shown != "download"):
                words += [table.title, *(column.header for column in table.readable(MOST_PRINTED))]
        first = terms_in("\n".join(self.table["finding"]))
        return first, sorted(set(terms_in("\n".join(words))) - set(first), key=lambda term: term.name.casefold())

    def _contents(self) -> dict[str, Any]:
        about = {key: getattr(self, key) for key in ("name", "verdict", "left_out", "settings", "inputs")}
        return {**about, **dict(self.cover), "findings": self.table}

    def to_html(self) -> str:
        """Give the report as one page that opens offline."""
        environment = Environment(loader=FileSystemLoader(Path(__file__).parent), autoescape=True, trim_blocks=True)
        environment.finalize = lambda value: isolated(value) if type(value) is str else value  # markup is a subclass
        environment.filters["with_escapes"] = with_escapes
        versions = {"scorelens": VERSION, "Python": platform.python_version()}
        return environment.get_template("report.html").render(
            report=self,
            caveats=[note for note in self.notes if isinstance(note, Caveat)],
            terms=self._terms(),
            today=date.today(),
            versions=versions | {name: version(name) for name in LIBRARIES},
            titles={exhibit: unescape(drawn.layout.title.text) for exhibit, drawn in self._figures.items()},
            figures=[json.loads(drawn.to_json()) for drawn in self._figures.values()],
            config=CONFIG,
            plotly=get_plotlyjs(),
            table_html=lambda table: table_html(table, MOST_PRINTED),
        )

    def to_zip(self) -> bytes:
        """Give the report with every table as CSV, and the study.toml that repeats it."""
        with zipfile.ZipFile(content := io.BytesIO(), "w", zipfile.ZIP_DEFLATED) as archive:
            archive.writestr(HTML_FILE, self.to_html())
            archive.writestr(FINDINGS_FILE, json.dumps(self.to_dict(), indent=2))
            if self.spec:
                archive.writestr(SPEC_FILE, self.spec.to_toml())
            for name, table in self.tables.items():
                archive.writestr(f"tables/{name}.csv", to_csv(table))
        return content.getvalue()

    def as_file(self, suffix: str) -> bytes:
        if suffix == ".json":
            return super().as_file(suffix)
        return self.to_zip() if suffix == ".zip" else self.to_html().encode()
