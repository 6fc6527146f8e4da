"""A saved predictor decides only on its own algorithm, and only on scores like those that it learned from."""

import json
import tomllib
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from scorelens.analysis.meta.learned import Predictor

import scorelens
from scorelens import InputError, Study
from tests.support.simulated_matchers import Gallery
from tests.support.simulated_matchers import searches as simulated

FORMAT_1, FORMAT_2 = (Path(__file__).parent / f"predictor-format-{number}.json" for number in (1, 2))


@pytest.fixture(scope="module")
def helped(matrices, study_of):
    return scorelens.meta(study_of(matrices()), algorithm="B").predictor


@pytest.fixture(scope="module")
def alone(matrices, study_of):
    return scorelens.meta(study_of(matrices()), algorithm="B", alone=True).predictor


@pytest.fixture(scope="module")
def new(matrices, study_of, ids):
    return study_of(matrices(seed=5), "probe " + ids)


def searches(values, algorithm="B", **options):
    """A study without ground truth."""
    probes, gallery = (
        [f"{side}{number}" for number in range(size)] for side, size in zip("pg", values.shape, strict=True)
    )
    return Study.from_matrix(values, probes, gallery, algorithm=algorithm, **{"distance": False, **options})


def test_it_goes_to_its_own_algorithm_by_every_way(new, helped, alone, tmp_path):
    for predictor in (helped, alone):
        predictor.save(tmp_path / "saved.json")
        predictions = scorelens.predict(new, predictor=tmp_path / "saved.json")
        assert set(predictions.table.algorithm) == {"B"}
        # A report's own algorithm and tail are for its other sections.
        report = scorelens.report(new, sections="predict", predictor=tmp_path / "saved.json", algorithm="A", decision=1)
        assert (report.findings, report.chapters[0].title) == (predictions.findings, "Predicted failures: B")
        assert json.loads(report.as_file(".json"))["settings"]["predictor"]["algorithm"] == "B"


def test_another_algorithm_of_the_study_is_refused(new, helped, alone):
    with pytest.raises(InputError, match="It is for B, which this study has too"):
        scorelens.predict(new, predictor=alone, algorithm="A")
    assert set(scorelens.predict(new, predictor=alone, algorithm="A", force=True).table.algorithm) == {"A"}
    with pytest.raises(InputError, match="uses A only to check"):
        scorelens.predict(new, predictor=helped, algorithm="A", force=True)


def test_under_another_name_it_says_so_or_asks(matrices, alone):
    studies = {name: searches(values, name) for name, values in zip("CD", matrices(seed=5), strict=True)}
    assert "and C is taken to be that algorithm" in scorelens.predict(studies["C"], predictor=alone).notes[-1]
    with pytest.raises(InputError, match="Say which algorithm that is here: C, D"):
        scorelens.predict(scorelens.combine(studies), predictor=alone)
    assert set(scorelens.predict(scorelens.combine(studies), predictor=alone, algorithm="D").table.algorithm) == {"D"}


@pytest.mark.parametrize(
    ("changed", "cause"),
    [
        (lambda values: 100 * values, "with an SD of 100,"),
        (lambda values: values / 2, r"with an SD of 0\.501,"),
        (lambda values: values + 1, "score about 1"),
        (lambda values: values[:, :60], "has 60 candidates, and it learned on 300"),
        (lambda values: np.tile(values, 4), "has 1,200 candidates"),
    ],
)
def test_unlike_scores_are_refused_unless_forced(matrices, alone, changed, cause):
    study = searches(changed(matrices(seed=5)[1]))
    with pytest.raises(InputError, match=f"{cause}.*--force"):
        scorelens.predict(study, predictor=alone)
    assert "used all the same" in scorelens.predict(study, predictor=alone, force=True).notes[-1]


@pytest.mark.parametrize("kept", [np.s_[:1], np.s_[:20], np.s_[150:, :150], np.s_[:, :110]])
def test_like_scores_pass_however_few_and_whoever_has_a_mate(matrices, alone, kept):
    assumed, new = scorelens.predict(searches(matrices(seed=5)[1][kept]), predictor=alone).notes
    assert "every search has a mate" in assumed
    assert "judged without the gallery's side" in new


def test_the_other_algorithms_scores_are_checked_too(matrices, study_of, ids, helped):
    first, second = matrices(seed=5)
    with pytest.raises(InputError, match="In A the candidates score about"):
        scorelens.predict(study_of([first + 50, second]), predictor=helped)
    strangers = scorelens.combine({"A": searches(first), "B": study_of([second])})
    for lacking in (searches(second), strangers):
        with pytest.raises(InputError, match=r"also needs the scores of A for the same probes.*--alone"):
            scorelens.predict(lacking, predictor=helped, force=True)


def test_scores_that_run_the_other_way_cannot_be_forced(matrices, alone):
    with pytest.raises(InputError, match="run the other way"):
        scorelens.predict(searches(-matrices()[1], distance=True), predictor=alone, force=True)


@pytest.mark.parametrize(("name", "value"), [("decision", 1.0), ("tail", 20), ("rank", 5)])
def test_a_setting_that_the_predictor_would_overrule_is_refused(new, alone, name, value):
    with pytest.raises(InputError, match=f"--{name}") as refused:
        scorelens.predict(new, predictor=alone, **{name: value})
    assert refused.value.setting == name


def test_the_commands_save_refuse_force_and_repeat(matrices, ids, write, command, tmp_path):
    def files(each, suffix=""):
        frames = (pd.DataFrame(values, ids + suffix, ids) for values in each)
        return [write(frame.to_csv(), f"{name}.csv") for name, frame in zip("AB", frames, strict=False)]

    saved = tmp_path / "saved.json"
    assert "add --alone" in command("meta", *files(matrices()), "--algorithm=B", "--save-predictor", saved)
    scaled = [*files([100 * values for values in matrices()], "p"), "--similarity", "--predictor", saved]
    assert "--force" in command("predict", *scaled, status=2)
    assert "no decision point" in command("predict", *scaled, "--force", "--decision=1", status=2)
    assert {row["algorithm"] for row in command("predict", *scaled, "--force", "--json")["rows"]} == {"B"}

    study = scorelens.load(scaled[:2], distance=False)
    report = scorelens.report(study, sections="predict", predictor=saved, force=True)
    assert tomllib.loads(report.spec.to_toml())["report"]["predictor"]["others"] == ["A"]
    assert scorelens.report(scorelens.load(write(report.spec.to_toml(), "study.toml"))).findings == report.findings


def test_a_study_toml_cannot_name_a_predictors_file(write, examples, alone, tmp_path):
    alone.save(tmp_path / "saved.json")
    text = f"[[scores]]\nfile = '{examples / 'matrix.csv'}'\n[report]\npredictor = '{tmp_path / 'saved.json'}'"
    with pytest.raises(InputError, match="takes what meta learned"):
        scorelens.load(write(text, "study.toml"))


def test_format_1_gives_its_numbers_and_is_saved_again_in_the_newest(tmp_path):
    Predictor.read(FORMAT_1).save(tmp_path / "migrated.json")
    migrated, stored = (json.loads(path.read_text()) for path in (tmp_path / "migrated.json", FORMAT_1))
    assert (stored.pop("format"), migrated["format"]) == (1, 3)
    assert stored.items() <= migrated.items()
    for path in (FORMAT_1, tmp_path / "migrated.json"):
        predictions = scorelens.predict(scorelens.load_example(), predictor=path)
        table = predictions.table.set_index("probe")
        assert (len(table), table.predicted_success.sum()) == (120, 114)
        assert (table.probability.mean(), table.probability["S01_3"]) == pytest.approx((0.852876, 0.975893), abs=5e-7)
        assert "earlier format" in predictions.notes[-1]


def test_format_2_gives_its_numbers_in_a_study_and_one_search_at_a_time(matrices, new, ids):
    """The file and its probabilities are those of the last version that wrote this format."""
    table, (first, second) = scorelens.predict(new, predictor=FORMAT_2).table, matrices(seed=5)
    assert (table.probability.mean(), *table.probability[:2]) == pytest.approx(
        (0.5199155250047, 0.0058913135427, 0.9992601025131), abs=1e-12
    )
    assert table.predicted_success.equals(table.probability > 0.5)
    predictor = scorelens.load_predictor(FORMAT_2)
    decisions = [predictor.decide(own, ids, others={"A": other}) for own, other in zip(second, first, strict=True)]
    assert [decision.probability for decision in decisions] == pytest.approx(table.probability.tolist(), abs=1e-9)
    assert "does not record what share" in decisions[0].notes[0]


def test_it_says_when_the_gallery_has_other_people_under_the_same_names():
    def study(gallery):
        return Study.from_matrix(simulated("zoo", gallery, range(200), random), range(200), range(200))

    random = np.random.default_rng(0)
    known, others = (Gallery.of(200, random) for _ in range(2))
    predictor = scorelens.meta(study(known)).predictor
    assert len(scorelens.predict(study(known), predictor=predictor).notes) == 1
    assert "If they are other people" in scorelens.predict(study(others), predictor=predictor).notes[-1]


def test_format_1_still_refuses_other_units(examples):
    values = pd.read_csv(examples / "matrix.csv", index_col=0).to_numpy()
    for unlike in (values / 100, values * 10, values + 40):
        with pytest.raises(InputError, match=r"learned on top scores of about 55\.42"):
            scorelens.predict(searches(unlike), predictor=FORMAT_1)


def test_a_later_format_asks_for_an_upgrade(write):
    with pytest.raises(InputError, match="saved by a newer scorelens"):
        Predictor.read(write('{"format": 4, "trees": []}', "later.json"))


@pytest.mark.parametrize("is_format_1", [False, True])
def test_bssr1s_predictors_suit_new_searches_of_their_own_matcher_only(bssr1, is_format_1):
    face, finger = (scores.values for scores in bssr1.scores)
    for own, other in ((face, finger), (finger, face)):
        predictor = scorelens.meta(Study.from_matrix(own[:317, :317], algorithm="B")).predictor
        predictor = predictor.changed(learned_on=()) if is_format_1 else predictor
        decisions = scorelens.predict(searches(own[317:, 317:]), predictor=predictor).table
        is_right = scorelens.meta(Study.from_matrix(own[317:, 317:])).predictions.table.correct
        assert (decisions.predicted_success == is_right).mean() > max(is_right.mean(), 0.92)
        with pytest.raises(InputError, match="does not suit"):
            scorelens.predict(searches(other[317:, 317:]), predictor=predictor)
