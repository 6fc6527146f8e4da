import threading
import time
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from dataclasses import dataclass

import pytest
import requests
from scorelens.analysis.lazy import cached_property
from scorelens.analysis.progress import Watcher, checkpoint, tracked, watched_by
from scorelens.server import turns
from scorelens.server.cache import Cache
from scorelens.server.turns import Cancelled, Work, requests_of

import scorelens
from scorelens.commands import terminal
from tests.support.client import Server


@pytest.fixture
def start(monkeypatch):
    """Runs something as a user's request. All work is slow at once, and one runs at a time."""
    for name, value in {"QUICK_SECONDS": -1, "AT_ONCE": 1, "GRACE_SECONDS": 0.5, "TURN_SECONDS": 0.05}.items():
        monkeypatch.setattr(turns, name, value)
    monkeypatch.setattr(turns, "NAP_SECONDS", 0.005)

    def as_request(action, user, gone):
        with Work(user, "window", gone.is_set).running():
            return action()

    with ThreadPoolExecutor(60) as pool:
        yield lambda action, user="one", gone=None: pool.submit(as_request, action, user, gone or threading.Event())
        for work in [*requests_of("one"), *requests_of("other")]:
            work.cancel()


def until(event, runs=None):
    if runs is not None:
        runs.append(1)
    while not event.wait(0.002):
        checkpoint()
    return "the outcome"


def test_a_user_with_eight_slow_requests_gets_no_more_than_one_with_one(start, wait_until):
    rounds, ticks = Counter(), set()

    def work(user):
        while True:
            checkpoint()
            if (tick := int(time.monotonic() / turns.TURN_SECONDS)) not in ticks and len(requests_of("one")) == 8:
                ticks.add(tick)
                rounds[user] += 1
            time.sleep(0.002)

    for user in ["other", *["one"] * 8]:
        start(lambda user=user: work(user), user)
    wait_until(lambda: rounds.total() >= 30)
    assert rounds["other"] > rounds.total() / 3


def test_reloads_share_one_computation_which_ends_when_the_last_page_goes(start, wait_until):
    cache, never, runs = Cache(), threading.Event(), []

    def step():
        return until(never, runs)

    first = start(lambda: cache.recall("study", step), gone=(gone := threading.Event()))
    wait_until(lambda: runs)
    for _ in range(30):
        gone.set()
        start(lambda: cache.recall("study", step), gone=(gone := threading.Event()))
        time.sleep(0.03)
    wait_until(lambda: len(requests_of("one")) == 2)
    assert (len(runs), first.done()) == (1, False)
    gone.set()
    assert isinstance(first.exception(30), Cancelled)


def test_one_users_cancel_does_not_fail_another_who_waits_for_the_same(start, wait_until):
    cache, ready, runs = Cache(), threading.Event(), []

    def step():
        return until(ready, runs)

    first = start(lambda: cache.recall("study", step))
    wait_until(lambda: runs)
    second = start(lambda: cache.recall("study", step), "other")
    wait_until(lambda: any(work.awaited for work in requests_of("other")))
    requests_of("one")[0].cancel()
    assert isinstance(first.exception(30), Cancelled)
    ready.set()
    assert second.result(30) == "the outcome"


def test_a_user_holds_only_so_many_threads_and_their_computation_goes_on(start, wait_until):
    cache, ready, runs = Cache(), threading.Event(), []

    def step():
        return until(ready, runs)

    asked = [start(lambda: cache.recall("study", step)) for _ in range(50)]
    wait_until(lambda: sum(each.done() for each in asked) >= 50 - turns.MOST_PER_USER)
    ready.set()
    assert 1 <= sum(each.exception(30) is None for each in asked) <= turns.MOST_PER_USER
    assert len(runs) == 1


def test_a_change_is_not_lost_when_its_page_goes(start, study):
    gone, ready = threading.Event(), threading.Event()

    def change():
        with study.changing():
            gone.set()
            return until(ready)

    changing = start(change, gone=gone)
    assert gone.wait(30)
    assert isinstance(start(change, gone=gone).exception(30), Cancelled)  # which only waited for the lock
    time.sleep(2 * turns.GRACE_SECONDS)
    ready.set()
    assert changing.result(30) == "the outcome"


def test_one_objects_slow_property_holds_up_no_other():
    @dataclass(frozen=True)
    class Slow:
        barrier: threading.Barrier

        @cached_property
        def value(self):
            return self.barrier.wait(10)

    barrier = threading.Barrier(2)
    both = [Slow(barrier), Slow(barrier)]
    with ThreadPoolExecutor(2) as pool:
        assert sorted(pool.map(lambda each: each.value, both)) == sorted(each.value for each in both) == [0, 1]


def test_the_progress_is_of_the_outermost_loop_with_many_rounds():
    steps = []
    with watched_by(watcher := Watcher()):
        for _ in tracked("ab", "Outer"):
            for _ in tracked(range(10), "Middle"):
                steps += [watcher.step for _ in tracked(range(100), "Inner")][:1]
    assert steps[4::10] == [("Middle (1 of 2)", 0.4), ("Middle (2 of 2)", 0.4)]
    assert watcher.step == ("Working", None)


def test_a_command_shows_its_progress_on_a_terminal(monkeypatch, capsys):
    monkeypatch.setenv("TTY_COMPATIBLE", "1")
    monkeypatch.setenv("TERM", "xterm")
    monkeypatch.setattr(terminal, "PATIENCE_SECONDS", 0)
    with terminal.progress_bar("A title"):
        scorelens.verify(scorelens.load_example(), bootstrap=1000)
    out, err = capsys.readouterr()
    assert (out, "%" in err) == ("", True)


@pytest.mark.parametrize("name", [name for name in scorelens.ANALYSES if name not in ("inspect", "distributions")])
def test_every_analysis_can_be_stopped(name):
    work = Work("one")
    work.cancel()
    study = scorelens.load_example("two_algorithms")
    options = {"groups": {"by": "gender"}, "check": {"max_fmr": 0.01, "max_fnmr": 0.1}}.get(name, {})
    with work.running(), pytest.raises(Cancelled):
        getattr(scorelens, name)(study, **options)


@pytest.mark.slow
def test_a_server_answers_through_reloads_of_a_slow_page_and_stops_it_when_they_end(tmp_path, examples, wait_until):
    with Server(tmp_path) as server:
        user, reloading = server.user(), server.user()
        study = user.add_study({name: (examples / name).read_bytes() for name in ("matrix.csv", "samples.csv")})
        reloading.page(f"/studies/{study}/data")
        reloading.session.headers["X-Scorelens-Window"], reloading.patience = "w", 0.1
        targets = "&".join(f"fmr={percent}%25" for percent in range(1, 60))  # so that it outlasts the test
        slow = f"/studies/{study}/accuracy?bootstrap=100000&{targets}"
        for _ in range(40):
            with suppress(requests.Timeout):
                reloading.page(slow)
        step = user.get("/api/work/w").json()
        assert (step["label"], 0 < step["share"] < 1) == ("Resampling the subjects", True)
        assert (user.get("/healthz").text, "Mated" in user.page(f"/studies/{study}/data")) == ("ok", True)
        wait_until(lambda: not user.get("/api/work/w").json())
        with pytest.raises(requests.Timeout):  # so it was stopped, and did not end
            reloading.page(slow)
