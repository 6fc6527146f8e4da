"""One search at a time gives what a batch and a study give."""

import subprocess
import sys
import timeit

import numpy as np
import pandas as pd
import pytest

import scorelens
from scorelens import InputError, Study
from tests.support.simulated_matchers import Gallery, searches

SIZE = 80
NAMES = [f"s{number}" for number in range(SIZE)]


@pytest.fixture(scope="module", params=[("zoo", 1, False), ("minutiae", 1, True), ("minutiae", 3, False)])
def case(request):
    """A predictor, and new searches with ties, failures, an outlier and a few subjects enrolled later."""
    (matcher, rank, distance), random = request.param, np.random.default_rng(0)
    gallery, whose, sign = Gallery.of(SIZE, random), np.arange(SIZE).repeat(5), -1 if distance else 1
    study = Study.from_matrix(
        sign * searches(matcher, gallery, whose, random), np.take(NAMES, whose), NAMES, distance=distance
    )
    new = searches(matcher, gallery, random.integers(-1, SIZE, 150), random)
    new[random.random(new.shape) < 0.02] = np.nan
    new[0], new[1], new[2, 5:], new[3, :20], new[4] = np.nan, 1, np.nan, np.nanmax(new[3]), 100 * new[4]
    predictor = scorelens.meta(study, rank=rank, risk=0.1, non_mated_share=0.2).predictor
    return predictor, sign * new, [*NAMES[:70], *map("new {}".format, range(10))]


def test_a_search_alone_gives_what_its_batch_and_a_study_give(case):
    predictor, scores, ids = case
    study = Study.from_matrix(scores, gallery_subjects=ids, distance=predictor.distance)
    table, batch = scorelens.predict(study, predictor=predictor).table, predictor.decide(scores, ids)
    singles = pd.DataFrame([vars(predictor.decide(row, ids)) for row in scores])
    assert 0 < batch.trusted.sum() < len(scores)
    for decisions in (batch, singles):
        np.testing.assert_allclose(decisions.probability, table.probability, rtol=1e-9)
        assert list(decisions.trusted) == table.predicted_success.tolist()
        assert pd.Series(decisions.top_match).fillna("").tolist() == table.top_match.fillna("").tolist()
    assert (batch.top_match[0], batch.probability[0], batch.trusted[:2].any()) == (None, 0, False)
    assert all("assumes that 20% of searches have no mate" in notes[0] for notes in singles.notes)
    assert "at most 10% of the trusted searches fail" in batch.notes[1]


def test_a_decision_does_not_change_with_the_other_searches_in_its_batch(case):
    (predictor, scores, ids), random = case, np.random.default_rng(1)
    whole = predictor.decide(scores, ids)
    for rows in ([7], [9] * 5, random.permutation(150)[:40], np.flatnonzero(~whole.trusted)):
        part = predictor.decide(scores[rows], ids)
        np.testing.assert_array_equal([part.probability, part.trusted], [whole.probability[rows], whole.trusted[rows]])


def test_each_search_may_list_its_candidates_in_its_own_order(case):
    predictor, scores, ids = case
    orders = np.random.default_rng(2).permuted(np.tile(np.arange(SIZE), (len(scores), 1)), axis=1)
    whole, listed = (
        predictor.decide(scores, ids),
        predictor.decide(np.take_along_axis(scores, orders, 1), np.take(ids, orders)),
    )
    np.testing.assert_allclose(listed.probability, whole.probability, rtol=1e-9)
    assert listed.top_match.tolist() == whole.top_match.tolist()


def test_unlike_searches_are_not_trusted_and_say_why(case):
    predictor, scores, ids = case
    surest = scores[5 + predictor.decide(scores[5:], ids).probability.argmax()]
    larger = np.append(surest, np.tile(np.full(SIZE, np.nanmedian(surest)), 3)), [*ids, *range(3 * SIZE)]
    for arguments, reason in (
        ((100 * surest, ids), "score far from"),
        (larger, "320 candidates, and it learned on 80"),
    ):
        decision = predictor.decide(*arguments)
        assert (decision.trusted, reason in decision.notes[-1]) == (False, True)
        assert predictor.decide(*arguments, force=True).trusted
    assert any("promise was made for 80 candidates" in note for note in predictor.decide(*larger).notes)


@pytest.fixture(scope="module")
def example(examples):
    """The example's scores under new probe ids, its table, a predictor, and its decisions on the example."""
    study, matrix = scorelens.load_example(), pd.read_csv(examples / "matrix.csv", index_col=0)
    predictor = scorelens.meta(study, non_mated_share=0.3).predictor
    known = scorelens.predict(study, predictor=predictor).table
    return matrix.rename(index="new {}".format), pd.read_csv(examples / "samples.csv"), predictor, known


def test_the_gallery_may_be_named_by_sample_or_by_subject(example):
    scores, _, predictor, known = example
    for ids in (scores.columns, scores.columns.str[:3].tolist()):
        decisions = predictor.decide(scores, ids)
        np.testing.assert_allclose(decisions.probability, known.probability)
        assert decisions.top_match.tolist() == known.top_match.tolist()


@pytest.mark.parametrize(
    "load",
    [
        lambda scores, _: scorelens.load(scores),
        lambda scores, samples: scorelens.load(scores, samples),
        lambda scores, _: scorelens.load(scores.reset_index(drop=True), diagonal="none"),
        lambda scores, _: scorelens.load(scores, subject_pattern="^(S..)_"),
        lambda scores, _: Study.from_matrix(scores.to_numpy(), gallery_ids=scores.columns),
        lambda scores, _: Study.from_matrix(scores.to_numpy(), gallery_subjects=scores.columns.str[:3]),
    ],
)
def test_new_scores_need_no_subjects_for_their_probes(example, load):
    scores, samples, predictor, known = example
    columns = ["top_match", "probability", "predicted_success"]
    pd.testing.assert_frame_equal(
        scorelens.predict(load(scores, samples), predictor=predictor).table[columns], known[columns]
    )


def test_an_array_of_new_searches_needs_no_ids_at_all(values):
    with pytest.raises(InputError, match="--diagonal none"):
        scorelens.load(values[:20])
    for rows in (20, 60):
        study = Study.from_matrix(values[:rows], diagonal="none")
        assert scorelens.inspect(study).table.mated[0] == 0
        assert scorelens.predict(study).table.top_match.tolist() == list(map(str, values[:rows].argmax(axis=1)))
    with pytest.raises(InputError, match="same id on both sides"):
        Study.from_matrix(values, probe_ids=range(60), gallery_ids=range(60), diagonal="none")


def test_only_all_probes_together_may_lack_a_subject(example):
    scores, samples, *_ = example
    assert "taken as new searches" in scorelens.load(scores, samples).notes[0]
    for options in ({"covariates": samples}, {"subject_pattern": "^(S..)_"}):
        with pytest.raises(InputError, match="119 ids"):
            scorelens.load(scores.rename(index={"new S01_3": "S01_3"}), **options)


@pytest.mark.parametrize("settings", [{}, {"tail": 10, "distribution": "gev", "rank": 2, "decision": 1}])
def test_the_plain_fit_decides_as_in_a_study(values, settings):
    table, ids = scorelens.predict(Study.from_matrix(values), **settings).table, list(map(str, range(60)))
    batch, one = scorelens.decide(-values, ids, distance=True, **settings), scorelens.decide(values[7], ids, **settings)
    np.testing.assert_allclose([*batch.log_hazard, one.log_hazard], [*table.log_hazard, table.log_hazard[7]], atol=1e-6)
    assert (batch.trusted.tolist(), one.top_match) == (table.predicted_success.tolist(), table.top_match[7])


@pytest.mark.parametrize(
    ("scores", "ids", "message"),
    [
        ([1, 2, 3], ["a", "b"], "3 scores, and gallery_ids names 2"),
        ([[1, 2], [3]], ["a", "b"], "a row of one length"),
        ([[1, 2]] * 3, [["a", "b"]] * 2, "3 rows, and gallery_ids has 2"),
        ([1, 2], "ab", "takes a sequence"),
        ([1, 2], ["a", {}], "a name or a number"),
        ([], [], "has the shape"),
    ],
)
def test_scores_and_ids_that_do_not_fit_are_refused(example, scores, ids, message):
    for decide in (scorelens.decide, example[2].decide):
        with pytest.raises(InputError, match=message):
            decide(scores, ids)


def test_deciding_imports_neither_dash_nor_scikit_learn(example, tmp_path):
    example[2].save(tmp_path / "saved.json")
    script = f"""import sys, scorelens
for scores in (range(40), [range(40)] * 2):
    scorelens.load_predictor({str(tmp_path / "saved.json")!r}).decide(scores, range(40))
    scorelens.decide(scores, range(40))
print(sorted({{"dash", "flask", "plotly", "sklearn", "numba", "statsmodels"}} & set(sys.modules)))"""
    assert subprocess.check_output([sys.executable, "-c", script], text=True).strip() == "[]"


@pytest.mark.slow
def test_a_decision_among_1000_candidates_takes_under_a_fifth_of_a_millisecond():
    random, names = np.random.default_rng(0), [f"s{number}" for number in range(1000)]
    scores = searches("zoo", Gallery.of(1000, random), range(500), random)
    predictor = scorelens.meta(Study.from_matrix(scores, names[:500], names)).predictor
    assert min(timeit.repeat(lambda: predictor.decide(scores[0], names), number=100, repeat=10)) / 100 < 2e-4
