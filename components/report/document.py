"""A finished report, as HTML or as a zip."""

import io
import json
import platform
import re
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

from ...analysis.defaults import LIBRARIES, VERSION
from ...analysis.files import writing
from ...analysis.notes import Caveat
from ...analysis.report_settings import ReportSettings
from ...analysis.result import Result, is_on_origin
from ...analysis.study_file import SPEC_FILE, StudySpec
from ..figures.style import CONFIG, words_of
from ..glossary import Term, terms_in
from ..tables import header, readable, to_csv
from .parts import Exhibit

HTML_FILE, FINDINGS_FILE = "report.html", "findings.json"
MOST_PRINTED = 150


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

    @property
    def terms(self) -> tuple[list[Term], list[Term]]:
        """Those of the findings, and the further ones of the figures, tables and methods."""
        words = [chapter.method for chapter in self.chapters]
        for exhibit in (exhibit for chapter in self.chapters for exhibit in chapter.exhibits):
            words += [*exhibit.notes, *exhibit.tables, words_of(exhibit.figure) if exhibit.figure else ""]
            words += [header(str(name)) for table in exhibit.tables.values() for name in table.columns]
        first = terms_in("\n".join(self.table["finding"]))
        return first, sorted(set(terms_in("\n".join(words))) - set(first), key=lambda term: term.name.casefold())

    @property
    def caveats(self) -> list[str]:
        """What was assumed or lost in reading the files."""
        return [note for note in self.notes if isinstance(note, Caveat)]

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
            is_on_origin=is_on_origin,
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
