"""A job whose result is kept with the study, under a name that stands for its request."""

import hashlib
from abc import ABC, abstractmethod
from dataclasses import dataclass
from functools import cache
from importlib.metadata import version
from pathlib import Path
from typing import IO

from ..analysis.defaults import LIBRARIES
from ..analysis.lazy import cached_property
from ..analysis.parallel import Runner
from .files import replacing
from .jobs import Job, Outdated, State
from .open_study import OpenStudy

KEPT_RESULTS = 200  # of a study; older ones are made again if they are asked for
CODE = ("analysis", "server", "components")


@cache
def method_version() -> str:
    """A hash of all the code and the library versions that a result could depend on."""
    root, digest = Path(__file__).parent.parent, hashlib.sha256(repr(list(map(version, LIBRARIES))).encode())
    for path in sorted(
        path for folder in CODE for path in (root / folder).rglob("*") if path.suffix in (".py", ".html", ".js", ".css")
    ):
        digest.update(path.read_bytes())
    return digest.hexdigest()


@dataclass(frozen=True)
class StudyJob(ABC):
    study: OpenStudy

    @property
    @abstractmethod
    def title(self) -> str:
        """What it does, as its user is told."""

    @property
    @abstractmethod
    def id(self) -> str: ...

    @property
    @abstractmethod
    def is_stored(self) -> bool:
        """Whether its result is there."""

    @abstractmethod
    def run(self, runner: Runner) -> None: ...

    @property
    def record(self) -> Job | None:
        return self.study.jobs.get(self.id)

    def start(self, address: str = "") -> None:
        """`address` is of the page that shows it. From that, the job can be made again after a restart."""
        self.study.jobs.start(self.id, self.title, self.run, address)

    def start_if_new(self, address: str = "") -> None:
        """Start the job, unless it is done, under way, cancelled or failed. The last two wait to be asked for."""
        record = self.record
        if (record is None or record.state in (State.DONE, State.REPLACED, State.INTERRUPTED)) and not self.is_stored:
            self.start(address)

    def cancel(self) -> None:
        self.study.jobs.cancel(self.id)


@dataclass(frozen=True)
class StoredJob(StudyJob):
    @abstractmethod
    def request(self) -> object:
        """All that the result depends on, besides the study. Its repr is hashed."""

    @abstractmethod
    def write_result(self, stream: IO[bytes], runner: Runner) -> None: ...

    @cached_property
    def _revision(self) -> str:
        return self.study.revision(self.study.spec)

    def check_current(self) -> None:
        """Raise if the study has changed, so that its result is not stored as the earlier study's."""
        if self._revision != self.study.revision(self.study.spec):
            raise Outdated

    @cached_property
    def id(self) -> str:
        request = (method_version(), self._revision, self.title, self.request())
        return hashlib.sha256(repr(request).encode()).hexdigest()[:24]

    @property
    def path(self) -> Path:
        paths = [folder / f"result-{self.id}" for folder in (self.study.cache, self.study.ready_made) if folder]
        return next(filter(Path.exists, paths), paths[0])

    @property
    def is_stored(self) -> bool:
        return self.path.exists()

    def run(self, runner: Runner) -> None:
        if self.is_stored:
            return
        with replacing(self.path) as stream:
            self.check_current()
            self.write_result(stream, runner)
            self.check_current()
        for path in sorted(self.study.cache.glob("result-*"), key=lambda path: path.stat().st_mtime)[:-KEPT_RESULTS]:
            path.unlink(missing_ok=True)
