import gc
import threading
import weakref
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest
from scorelens.analysis.fusion.fuse import fuse
from scorelens.analysis.fusion.settings import FusionSpec
from scorelens.analysis.reading.formats.folder import Folder
from scorelens.analysis.study.covariates import Band
from scorelens.analysis.study.filters import Filter
from scorelens.analysis.study.mapped import SMALLEST_MAP, MappedFile, owner_of, scratch_array
from scorelens.server.accounts import LOCAL_USER
from scorelens.server.cache import Cache

import scorelens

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


def test_a_shared_array_counts_once_and_goes_with_its_last_holder():
    cache, shared = Cache(), np.zeros(MB, np.uint8)
    for start in range(5):
        cache.recall(f"study {start % 2}", lambda start: {"part": shared[start:]}, start)
    assert MB <= cache.size < 1.1 * MB
    cache.forget("study 0")
    assert MB <= cache.size < 1.1 * MB
    cache.forget("study 1")
    assert cache.size == 0


def test_a_scratch_file_counts_in_full_and_goes_with_its_outcome():
    def fused(name):
        return {"scores": scratch_array(name, (20, MB), np.uint8, [np.ones((20, MB))])[1:]}

    cache = Cache(50 * MB)
    files = [weakref.ref(owner_of(cache.recall(name, fused, name)["scores"])) for name in "abcd"]
    assert [type(file()) for file in files] == [type(None)] * 2 + [MappedFile] * 2
    assert 40 * MB <= cache.size < 41 * MB


def test_a_studys_own_file_counts_little_and_can_be_released(tmp_path):
    np.save(tmp_path / "scores.npy", np.zeros((50, MB), np.uint8))
    cache, step = Cache(), Counted()
    cache.recall("study", lambda: Folder(tmp_path, tmp_path).open("scores.npy").values)
    cache.recall("study", step, "other")
    assert cache.size == pytest.approx(SMALLEST_MAP + MB, rel=0.01)
    cache.release(tmp_path / "scores.npy")
    assert cache.size == pytest.approx(MB, rel=0.01)


def test_an_outcome_that_has_grown_makes_room():
    cache, step = Cache(int(2.5 * MB)), Counted()
    cache.recall("other", step, "a")
    cache.recall("study", list).append(np.zeros(2 * MB, np.uint8))
    cache.recall("study", list)
    assert 2 * MB <= cache.size < 2.1 * MB


def test_a_change_of_bands_keeps_no_other_copy_of_the_scores(study, upload, examples):
    upload("again.csv", (examples / "matrix.csv").read_bytes(), study.entry.id)
    study.publish(study.draft)
    study.add_filter(Filter.parse("gender=female"))
    study.set_fusion(FusionSpec(rule="z_score"))
    before = study.load().scores
    shown = weakref.ref(study.recall(fuse, study.load(), FusionSpec(rule="hazard"))[0].scores[0].values)
    for end in (0.4, 0.5, 0.6):
        study.set_band(Band.typed("focus", str(end), ""))
        assert study.load().covariates.bands[0].up_to == (end,)
        assert all(now is then for now, then in zip(study.load().scores, before, strict=True))
    assert shown() is None


def test_a_subset_by_bands_follows_them_and_drops_the_old_one(study):
    study.set_band(Band.typed("focus", "0.5", "soft, sharp"))
    study.add_filter(Filter.parse("probe_focus_band=sharp"))
    old = weakref.ref(study.load().scores[0].values)
    study.set_band(Band.typed("focus", "0.6", "soft, sharp"))
    assert old() is None
    expected = scorelens.load(study.files / "matrix.csv", study.files / "samples.csv", where="probe_focus>0.6")
    for read in (study.load(), scorelens.load(study.files / "study.toml")):
        assert read.scores[0].probes.ids.tolist() == expected.scores[0].probes.ids.tolist()


def test_deleting_a_study_leaves_the_others_in_the_cache(workspace, study, upload, examples):
    loaded = study.load()
    other = workspace.open(LOCAL_USER, upload("pairs.csv", (examples / "pairs.csv").read_bytes())[0])
    its_scores = weakref.ref(other.load(other.draft).scores[0])
    other.delete()
    assert (study.load() is loaded, its_scores()) == (True, None)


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
