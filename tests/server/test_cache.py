import gc
import threading
import weakref
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest
from scorelens.server.cache import Cache

MB = 10**6


class Counted:
    """A step that gives a megabyte, and counts how often it is computed."""

    def __init__(self):
        self.calls = []

    def __call__(self, name):
        self.calls.append(name)
        return np.zeros(MB, np.uint8)


def test_the_least_recently_used_go_once_the_bytes_run_out():
    cache, step = Cache(int(3.5 * MB)), Counted()
    for name in "abcadab":
        cache.recall("study", step, name)
    assert step.calls == list("abcdb")
    assert 3 * MB <= cache.size <= 3.5 * MB


def test_a_shared_array_counts_once_and_a_mapped_file_not_at_all(tmp_path):
    cache, shared = Cache(), np.zeros(MB, np.uint8)
    mapped = np.memmap(tmp_path / "scores", np.uint8, "w+", shape=50 * MB)
    for start in range(5):
        cache.recall("study", lambda start: {"part": shared[start:], "scores": np.asarray(mapped)[start:]}, start)
    assert MB <= cache.size < 1.1 * MB


def test_the_study_in_use_stays_even_if_it_is_over_the_limit():
    cache, read, analyse = Cache(MB // 2), Counted(), Counted()
    for _ in range(2):
        cache.recall("large", read, "files")
        cache.recall("large", analyse, "rates")
    assert (read.calls, analyse.calls) == (["files"], ["rates"])
    cache.recall("other", read, "its files")
    assert cache.size < 2 * MB


def test_forgetting_one_study_keeps_the_others():
    cache, step = Cache(), Counted()
    for study in ("one", "other"):
        cache.recall(study, step, study)
    cache.forget("one")
    for study in ("one", "other"):
        cache.recall(study, step, study)
    assert step.calls == ["one", "other", "one"]


def test_a_key_keeps_no_argument_in_memory():
    cache, argument = Cache(), Counted()
    alive = weakref.ref(argument)
    cache.recall("study", id, argument)
    del argument
    gc.collect()
    assert alive() is None


def test_requests_at_the_same_time_share_one_computation():
    cache, calls, all_asked = Cache(), [], threading.Event()

    def slow():
        calls.append(all_asked.wait(30))
        return object()

    with ThreadPoolExecutor(5) as pool:
        answers = [pool.submit(cache.recall, "study", slow) for _ in range(5)]
        all_asked.set()
    assert (len(calls), len({answer.result() for answer in answers})) == (1, 1)


def test_an_error_is_not_kept():
    cache, divisors = Cache(), [1, 0]

    def step():
        return 1 / divisors.pop()

    with pytest.raises(ZeroDivisionError):
        cache.recall("study", step)
    assert cache.recall("study", step) == 1
