"""A job whose result is kept with the study, under a name that stands for its request."""

import hashlib
from abc import ABC, abstractmethod
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import IO

from ..analysis.files import replacing
from ..analysis.parallel import Progress, Runner, core_count
from .jobs import Job, State
from .workspace import OpenStudy

# Raise this with any change to a job's numbers, so that stored results are not reused.
METHOD_VERSION = 1


@dataclass(frozen=True)
class StoredJob(ABC):
    study: OpenStudy

    @abstractmethod
    def request(self) -> object:
        """All that the result depends on, besides the study. Its repr is hashed."""

    @abstractmethod
    def write_result(self, stream: IO[bytes], runner: Runner) -> None: ...

    @cached_property
    def id(self) -> str:
        request = (METHOD_VERSION, self.study.revision(self.study.spec), self.request())
        return hashlib.sha256(repr(request).encode()).hexdigest()[:24]

    @property
    def path(self) -> Path:
        return self.study.cache / f"result-{self.id}"

    @property
    def is_stored(self) -> bool:
        return self.path.exists()

    @property
    def state(self) -> Job | None:
        return self.study.jobs.get(self.id)

    def start(self) -> None:
        self.study.jobs.start(self.id, type(self).__name__, self._run)

    def start_if_new(self) -> None:
        """What the user cancelled, and what failed, waits to be asked for again."""
        state = self.state
        if (state is None or state.state in (State.DONE, State.REPLACED)) and not self.is_stored:
            self.start()

    def cancel(self) -> None:
        self.study.jobs.cancel(self.id)

    def _run(self, progress: Progress) -> None:
        with replacing(self.path) as stream:
            self.write_result(stream, Runner(core_count(), progress))
