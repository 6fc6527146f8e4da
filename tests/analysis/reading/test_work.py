"""What is costly to work out is worked out once."""

from unittest.mock import Mock

import numpy as np
import pytest
from scorelens.analysis.reading.detect import scores
from scorelens.analysis.reading.read import classify, labels

import scorelens


@pytest.fixture
def watch(monkeypatch):
    def calls_of(owner, name):
        monkeypatch.setattr(owner, name, watched := Mock(wraps=getattr(owner, name)))
        return watched

    return calls_of


@pytest.mark.parametrize(("is_list", "costly"), [(False, "find_symmetry"), (True, "mirror_each_other")])
def test_symmetry(made, watch, is_list, costly):
    frame = made.frame.fillna(0) @ made.frame.fillna(0).T
    calls = watch(classify, costly)
    given = frame.stack().rename_axis(["probe", "gallery"]).reset_index(name="score") if is_list else frame
    assert scorelens.load(given, subject_pattern="(.*)_").scores[0].symmetric
    assert calls.call_count == 1


def test_the_pairs_of_a_key(made, watch):
    calls = watch(labels.KeyPairs, "of")
    scorelens.load(made.frame, labels=made.pairs[["probe", "gallery", "label"]])
    assert calls.call_count == 1


@pytest.mark.parametrize("order", "CF")
def test_one_pass_finds_marks_and_samples_of_one_score(watch, order):
    values = np.random.default_rng(0).random((600, 600)) + np.eye(600)
    values[:-1, 7], values[:, 8] = -1, -1
    calls = watch(scores, "blocks")
    assert "1 sample scored -1 against all others" in " ".join(scorelens.load(values.copy(order)).assumptions)
    assert calls.call_count == 1
