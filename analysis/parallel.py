"""Running batches of work on an executor, with progress."""

import time
from collections import deque
from collections.abc import Callable, Sequence
from concurrent.futures import Executor, Future
from dataclasses import dataclass
from functools import cache
from typing import Any, TypeVar

from threadpoolctl import ThreadpoolController

from .errors import InputError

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

    pool: Executor = get_reusable_executor(workers, timeout=600, env=ONE_THREAD)
    return pool


@dataclass(frozen=True)
class Runner:
    """Where batches run. By default a short job stays in this process, and a long one moves to all cores."""

    workers: int | None = None
    progress: Progress = no_progress
    executor: Callable[[int], Executor] = process_pool

    def __post_init__(self) -> None:
        if self.workers is not None and self.workers < 1:
            raise InputError(f"The number of workers must be at least 1, not {self.workers}.")

    def map(self, work: Callable[[Batch], Outcome], batches: Sequence[Batch]) -> list[Outcome]:
        outcomes: list[Outcome] = []
        self.progress(0, len(batches))
        stay_here = self.workers in (None, 1)
        while stay_here and len(outcomes) < len(batches):
            started = time.perf_counter()
            with one_blas_thread():
                outcomes.append(work(batches[len(outcomes)]))
            self.progress(len(outcomes), len(batches))
            seconds_left = (time.perf_counter() - started) * (len(batches) - len(outcomes))
            stay_here = self.workers == 1 or seconds_left < 2 * POOL_START_SECONDS or core_count() == 1
        if len(outcomes) < len(batches):
            self._finish_on_executor(work, batches, outcomes)
        return outcomes

    def _finish_on_executor(
        self, work: Callable[[Batch], Outcome], batches: Sequence[Batch], outcomes: list[Outcome]
    ) -> None:
        workers = self.workers or core_count()
        executor = self.executor(workers)
        waiting = deque(batches[len(outcomes) :])
        # Few batches are out at a time, so that stopping is quick and other jobs get their turn.
        running: deque[Future[Outcome]] = deque()
        try:
            while waiting or running:
                while waiting and len(running) < 2 * workers:
                    running.append(executor.submit(work, waiting.popleft()))
                outcomes.append(running.popleft().result())
                self.progress(len(outcomes), len(batches))
        finally:
            for future in running:
                future.cancel()
