"""Background jobs. A thread drives each one, and the job table holds its state, so a page reload loses nothing."""

import logging
import secrets
from collections.abc import Callable
from dataclasses import dataclass
from enum import StrEnum
from threading import Thread

from ..analysis.errors import InputError
from ..analysis.parallel import Progress
from .database import Database

Work = Callable[[Progress], None]


class State(StrEnum):
    RUNNING = "running"
    DONE = "done"
    FAILED = "failed"
    CANCELLED = "cancelled"
    REPLACED = "replaced"


@dataclass(frozen=True)
class Job:
    state: State
    progress: float
    message: str

    @property
    def is_running(self) -> bool:
        return self.state is State.RUNNING


class _Stopped(Exception):
    """The job was cancelled, replaced, or deleted with its study."""


def forget_interrupted(database: Database) -> None:
    database.run("DELETE FROM jobs WHERE state = ?", State.RUNNING)


@dataclass(frozen=True)
class Jobs:
    """One user's jobs on one study. A job's id stands for its request, so asking again finds the same job."""

    database: Database
    study: str
    user: str

    def get(self, job_id: str) -> Job | None:
        rows = self.database.run("SELECT * FROM jobs WHERE id = ? AND study = ?", job_id, self.study)
        return Job(State(rows[0]["state"]), rows[0]["progress"], rows[0]["message"]) if rows else None

    def any_running(self) -> bool:
        return bool(self.database.run("SELECT id FROM jobs WHERE study = ? AND state = ?", self.study, State.RUNNING))

    def start(self, job_id: str, kind: str, work: Work) -> None:
        """Unless it is running already. It replaces this user's other running job of its kind on the study."""
        run = secrets.token_hex(8)
        self.database.run(
            "UPDATE jobs SET state = ? WHERE study = ? AND owner = ? AND kind = ? AND state = ? AND id != ?",
            *(State.REPLACED, self.study, self.user, kind, State.RUNNING, job_id),
        )
        started = self.database.run(
            "INSERT INTO jobs (id, study, owner, kind, run, state) VALUES (?, ?, ?, ?, ?, ?) ON CONFLICT (id) "
            "DO UPDATE SET run = excluded.run, state = excluded.state, progress = 0, message = '' "
            "WHERE state != excluded.state RETURNING id",
            *(job_id, self.study, self.user, kind, run, State.RUNNING),
        )
        if started:
            Thread(target=self._drive, args=(run, work), name=f"job {job_id}", daemon=True).start()

    def cancel(self, job_id: str) -> None:
        self.database.run(
            "UPDATE jobs SET state = ? WHERE id = ? AND study = ? AND state = ?",
            State.CANCELLED,
            job_id,
            self.study,
            State.RUNNING,
        )

    def _drive(self, run: str, work: Work) -> None:
        def report(done: int, total: int) -> None:
            if not self.database.run(
                "UPDATE jobs SET progress = ? WHERE run = ? AND state = ? RETURNING id",
                done / total,
                run,
                State.RUNNING,
            ):
                raise _Stopped

        state, message = State.DONE, ""
        try:
            work(report)
        except _Stopped:
            return
        except InputError as error:
            state, message = State.FAILED, str(error)
        except Exception:
            logging.getLogger(__name__).exception("A job failed")
            state, message = State.FAILED, "The job stopped unexpectedly. The server's log has the details."
        self.database.run(
            "UPDATE jobs SET state = ?, message = ? WHERE run = ? AND state = ?", state, message, run, State.RUNNING
        )
