"""Running batches of work on an executor, with progress."""

import os
import time
from collections import deque
from collections.abc import Callable, Sequence
from concurrent.futures import BrokenExecutor, Executor, Future, wait
from dataclasses import dataclass, field, replace
from functools import cache
from numbers import Integral
from threading import Thread
from typing import Any, TypeVar

from threadpoolctl import ThreadpoolController

from .errors import InputError
from .memory import Memory
from .progress import checkpoint, idling

Batch = TypeVar("Batch")
Outcome = TypeVar("Outcome")

# Called with (done, total) between batches. It stops the work by raising.
Progress = Callable[[int, int], None]

ONE_THREAD = dict.fromkeys(
    ("OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "MKL_NUM_THREADS", "VECLIB_MAXIMUM_THREADS"), "1"
)
POOL_START_SECONDS = 1.5


def no_progress(done: int, total: int) -> None:
    """The progress callback for callers that show none."""


def one_blas_thread() -> Any:
    """A context in which BLAS runs on one thread: faster on small matrices, and the same digits as in a worker."""
    return _thread_pools().limit(limits=1, user_api="blas")


@cache
def _thread_pools() -> ThreadpoolController:
    return ThreadpoolController()


def core_count() -> int:
    from loky import cpu_count

    return int(cpu_count())


def process_pool(workers: int) -> Executor:
    from loky import get_reusable_executor

    pool: Executor = get_reusable_executor(
        workers, timeout=600, env=ONE_THREAD, initializer=_settle_in, initargs=(os.getpid(),)
    )
    return pool


def _settle_in(parent: int) -> None:
    """A worker gives way to the pages, and does not outlive a server that was killed."""

    def watch() -> None:
        while os.getppid() == parent:
            time.sleep(1)
        os._exit(1)

    if os.name == "posix":
        os.nice(19)
        Thread(target=watch, daemon=True).start()


def _on_one_thread(work: Callable[[Batch], Outcome], batch: Batch) -> Outcome:
    with one_blas_thread():
        return work(batch)


class WorkerDied(InputError):
    def __init__(self) -> None:
        super().__init__(
            "A worker process died on this job, perhaps for lack of memory. Run it again, or try a smaller model."
        )


class ClusterLost(InputError):
    def __init__(self) -> None:
        super().__init__("The cluster has no workers, or its scheduler is gone. Start them, and run this again.")


@dataclass(frozen=True)
class Cluster:
    """A Dask cluster, whose workers have this version of scorelens."""

    client: Any
    patience: float = 15  # seconds, in which a worker that was lost may be started again

    @classmethod
    def at(cls, address: str) -> "Cluster":
        try:
            from distributed import Client

            return cls(Client(address, timeout=10, set_as_default=False))
        except ImportError:
            raise InputError("--scheduler needs Dask. In a clone of scorelens, run: pip install '.[cluster]'") from None
        except (OSError, ValueError) as error:
            raise InputError(f"No Dask scheduler answers at {address}: {error}") from None

    def runner(self, progress: Progress) -> "Runner":
        """A runner that fails once the cluster has had no workers for a while. Dask would wait for ever."""
        if not (threads := self._threads()):
            raise ClusterLost
        last_seen = time.monotonic()

        def checked(done: int, total: int) -> None:
            nonlocal last_seen
            if time.monotonic() - last_seen > 1 and self._threads():
                last_seen = time.monotonic()
            if time.monotonic() - last_seen > self.patience:
                raise ClusterLost
            progress(done, total)

        return Runner(threads, checked, lambda _: self.client.get_executor(pure=False))

    def _threads(self) -> int:
        """Of all its workers. Without a scheduler there are none."""
        try:
            return sum(self.client.nthreads().values()) if self.client.status == "running" else 0
        except OSError:
            return 0


@dataclass(frozen=True)
class Runner:
    """Where batches run. By default a short job stays in this process, and a long one moves to all cores."""

    workers: int | None = None
    progress: Progress = no_progress
    executor: Callable[[int], Executor] = process_pool
    memory: Memory = field(default_factory=Memory)

    def __post_init__(self) -> None:
        if self.workers is not None and (not isinstance(self.workers, Integral) or self.workers < 1):
            raise InputError(f"The number of workers must be a whole number from 1, not {self.workers!r}.")
        if not callable(self.progress):
            raise InputError(f"progress takes a function of the work done and the total, not {self.progress!r:.60}.")

    def for_part(self, start: float, width: float) -> "Runner":
        """Whose progress is that stretch of this one's."""
        return replace(
            self, progress=lambda done, total: self.progress(round(1000 * (start + width * done / total)), 1000)
        )

    def map(self, work: Callable[[Batch], Outcome], batches: Sequence[Batch]) -> list[Outcome]:
        outcomes: list[Outcome] = []
        self.progress(0, len(batches))
        stay_here = self.workers in (None, 1) and self.executor is process_pool
        while stay_here and len(outcomes) < len(batches):
            checkpoint()
            started = time.perf_counter()
            outcomes.append(_on_one_thread(work, batches[len(outcomes)]))
            self.progress(len(outcomes), len(batches))
            seconds_left = (time.perf_counter() - started) * (len(batches) - len(outcomes))
            stay_here = self.workers == 1 or seconds_left < 2 * POOL_START_SECONDS or core_count() == 1
        if len(outcomes) < len(batches):
            workers = self.workers or core_count()
            try:
                self._finish(self.executor(workers), workers, work, batches, outcomes)
            except BrokenExecutor:
                self._finish_apart(workers, work, batches, outcomes)
        return outcomes

    def _finish_apart(
        self, workers: int, work: Callable[[Batch], Outcome], batches: Sequence[Batch], outcomes: list[Outcome]
    ) -> None:
        """A worker's death breaks the pool for every job.

        In a pool of its own, only the job that caused it dies again.
        """
        from loky import ProcessPoolExecutor

        with ProcessPoolExecutor(workers, env=ONE_THREAD, initializer=_settle_in, initargs=(os.getpid(),)) as own:
            try:
                self._finish(own, workers, work, batches, outcomes)
            except BrokenExecutor:
                raise WorkerDied from None

    def _finish(
        self,
        executor: Executor,
        workers: int,
        work: Callable[[Batch], Outcome],
        batches: Sequence[Batch],
        outcomes: list[Outcome],
    ) -> None:
        waiting = deque(batches[len(outcomes) :])
        # Few batches are out at a time, so that stopping is quick and other jobs get their turn.
        running: deque[Future[Outcome]] = deque()
        try:
            while waiting or running:
                while waiting and len(running) < 2 * workers:
                    running.append(executor.submit(_on_one_thread, work, waiting.popleft()))
                with idling():
                    checkpoint()
                    is_done = wait([running[0]], timeout=1).done
                if is_done:
                    if running[0].cancelled():  # as Dask's are when its scheduler is lost
                        raise ClusterLost
                    if type(running[0].exception()).__name__ == "KilledWorker":  # Dask's, after it has tried others
                        raise WorkerDied
                    outcomes.append(running.popleft().result())
                self.progress(len(outcomes), len(batches))
        finally:
            for future in running:
                future.cancel()
