"""The steps of an analysis on the server: quick ones are cached, and long ones are jobs whose outcomes are stored."""

from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from typing import IO, Any, Generic

from ..analysis.memory import LongStep, Memory, Outcome, Stored
from ..analysis.parallel import Runner
from .open_study import OpenStudy
from .study_jobs import StoredJob


@dataclass(frozen=True)
class StepJob(StoredJob, Generic[Stored]):
    step: LongStep[Stored]

    @property
    def title(self) -> str:
        return self.step.title

    def request(self) -> object:
        return self.step.request

    def write_result(self, stream: IO[bytes], runner: Runner) -> None:
        stream.write(self.step.compute(runner).to_bytes())

    def result(self) -> Stored | None:
        """Its outcome, or None until that is stored."""
        return self.study.recall(_read, self.step.kind, self.path) if self.is_stored else None


def _read(kind: type[Stored], path: Path) -> Stored:
    return kind.from_bytes(path.read_bytes())


@dataclass(frozen=True)
class StudyMemory(Memory):
    """The server's cache and stored results for one study, which pages and reports share."""

    study: OpenStudy
    check_current: Callable[[], None] = lambda: None  # raises if the study has changed since it was loaded

    def recall(self, step: Callable[..., Outcome], *arguments: Any) -> Outcome:
        return self.study.recall(step, *arguments)

    def finish(self, step: LongStep[Stored], runner: Runner) -> Stored:
        self.check_current()
        (job := StepJob(self.study, step)).run(runner)
        outcome = job.result()
        assert outcome is not None
        return outcome
