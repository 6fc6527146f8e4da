"""Background jobs. A thread drives each one, and the job table holds its state, so a page reload loses nothing.

Each user runs one job at a time, and running jobs take turns batch by batch, so users get equal shares of the workers.
"""

import logging
import secrets
import sqlite3
import time
from collections.abc import Callable
from dataclasses import dataclass, fields
from enum import StrEnum
from threading import Thread, main_thread

from ..analysis.errors import InputError
from ..analysis.parallel import Cluster, Runner, core_count
from .database import Database
from .turns import Work

POLL_SECONDS = 0.2
UNDER_WAY = "state IN ('queued', 'running')"


class State(StrEnum):
    QUEUED = "queued"
    RUNNING = "running"
    DONE = "done"
    FAILED = "failed"
    CANCELLED = "cancelled"
    REPLACED = "replaced"
    INTERRUPTED = "interrupted"


@dataclass(frozen=True)
class Job:
    id: str
    study: str
    owner: str
    kind: str
    state: State
    since: float
    progress: float
    message: str
    address: str  # of the page that shows it, after its study's: "report?fmr=0.01"

    @classmethod
    def of(cls, row: sqlite3.Row) -> "Job":
        values = {field.name: row[field.name] for field in fields(cls)}
        values["state"] = State(row["state"])
        return cls(**values)

    @property
    def is_under_way(self) -> bool:
        return self.state in (State.QUEUED, State.RUNNING)

    @property
    def seconds_left(self) -> float | None:
        """An estimate of the time left, or None until there is enough to go by."""
        spent = time.time() - self.since
        if self.state is State.RUNNING and self.progress > 0 and spent > 2:
            return spent * (1 / self.progress - 1)
        return None


class Outdated(Exception):
    """The study has changed since the job was asked for."""


class _Stopped(Exception):
    """The job was cancelled, replaced, or deleted with its study."""


def fail_interrupted(database: Database) -> None:
    database.run(f"UPDATE jobs SET state = ? WHERE {UNDER_WAY}", State.INTERRUPTED)


def interrupted(database: Database) -> list[Job]:
    """Those that a restart stopped and that have a page, in the order in which they were to run."""
    rows = database.run("SELECT * FROM jobs WHERE state = ? AND address != '' ORDER BY since", State.INTERRUPTED)
    return list(map(Job.of, rows))


def queue_of(database: Database, user: str) -> list[Job]:
    rows = database.run(f"SELECT * FROM jobs WHERE owner = ? AND {UNDER_WAY} ORDER BY state DESC, since", user)
    return list(map(Job.of, rows))


@dataclass(frozen=True)
class Jobs:
    """One user's jobs on one study. A job's id stands for its request, so asking again finds the same job."""

    database: Database
    study: str
    user: str
    cluster: Cluster | None

    def get(self, job_id: str) -> Job | None:
        rows = self.database.run("SELECT * FROM jobs WHERE id = ? AND study = ?", job_id, self.study)
        return Job.of(rows[0]) if rows else None

    def any_under_way(self) -> bool:
        return any(job.study == self.study for job in queue_of(self.database, self.user))

    def start(self, job_id: str, kind: str, task: Callable[[Runner], None], address: str = "") -> None:
        """Start a job, unless it is under way. It replaces this user's other job of its kind on the study."""
        run = secrets.token_hex(8)
        self.database.run(
            f"UPDATE jobs SET state = ? WHERE study = ? AND owner = ? AND kind = ? AND {UNDER_WAY} AND id != ?",
            *(State.REPLACED, self.study, self.user, kind, job_id),
        )
        started = self.database.run(
            "INSERT INTO jobs (id, study, owner, kind, run, state, since, address) VALUES (?, ?, ?, ?, ?, ?, ?, ?) "
            "ON CONFLICT (study, id) DO UPDATE SET owner = excluded.owner, run = excluded.run, state = excluded.state, "
            "since = excluded.since, address = excluded.address, progress = 0, message = '' "
            f"WHERE NOT {UNDER_WAY} RETURNING id",
            *(job_id, self.study, self.user, kind, run, State.QUEUED, time.time(), address),
        )
        if started:
            Thread(target=self._drive, args=(run, task), name=f"job {job_id}", daemon=True).start()

    def cancel(self, job_id: str) -> None:
        """Cancel a job, if it is this user's own."""
        self.database.run(
            f"UPDATE jobs SET state = ? WHERE id = ? AND study = ? AND owner = ? AND {UNDER_WAY}",
            *(State.CANCELLED, job_id, self.study, self.user),
        )

    def _wait_for_turn(self, run: str) -> None:
        first = f"SELECT run FROM jobs WHERE owner = ? AND {UNDER_WAY} ORDER BY state DESC, since, run LIMIT 1"
        start = f"UPDATE jobs SET state = ?, since = ? WHERE run = ? AND run = ({first}) RETURNING id"
        while not self.database.run(start, State.RUNNING, time.time(), run, self.user):
            if not self.database.run("SELECT 1 FROM jobs WHERE run = ? AND state = ?", run, State.QUEUED):
                raise _Stopped
            time.sleep(POLL_SECONDS)

    def _drive(self, run: str, task: Callable[[Runner], None]) -> None:
        reported = (0.0, -1.0)  # when, and how much

        def report(done: int, total: int) -> None:
            nonlocal reported
            if time.monotonic() - reported[0] < POLL_SECONDS and done / total - reported[1] < 0.1:
                return
            reported = (time.monotonic(), done / total)
            update = "UPDATE jobs SET progress = ? WHERE run = ? AND state = ? RETURNING id"
            if not self.database.run(update, done / total, run, State.RUNNING):
                raise _Stopped

        state, message = State.DONE, ""
        try:
            self._wait_for_turn(run)
            with Work(self.user).running():
                task(self.cluster.runner(report) if self.cluster else Runner(core_count(), report))
        except _Stopped:
            return
        except Outdated:
            state = State.REPLACED
        except InputError as error:
            state, message = State.FAILED, str(error)
        except Exception:
            if not main_thread().is_alive():  # the server is stopping, and has taken its workers along
                return
            logging.getLogger(__name__).exception("A job failed")
            state, message = State.FAILED, "The job stopped unexpectedly. The server's log has the details."
        self._record(run, state, message)

    def _record(self, run: str, state: State, message: str) -> None:
        """Store the job's state. On a full disk this waits for room, or the job would hold up its user's queue."""
        while self.database.path.exists():
            try:
                self.database.run(
                    f"UPDATE jobs SET state = ?, message = ? WHERE run = ? AND {UNDER_WAY}", state, message, run
                )
                return
            except InputError:
                time.sleep(5)
