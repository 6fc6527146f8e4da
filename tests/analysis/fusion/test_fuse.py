import numpy as np
import pandas as pd
import pytest
from scorelens.analysis.fusion.inputs import Inputs

import scorelens
from scorelens import InputError, Study


@pytest.mark.parametrize("seed", [0, 1])
def test_the_default_fusion_is_the_better_of_two_rules(matrices, study_of, rank_one, seed):
    study = study_of([np.exp(seed * values) + values for values in matrices(seed, lifts=(2.6, 2.4))])
    rivals = [rank_one(scorelens.fuse(study, rule)) for rule in ("hazard", "z_score")]
    assert rivals[0] != rivals[1]
    assert rank_one(scorelens.fuse(study)) == max(rivals)


def test_a_gallery_too_small_for_tail_fits_is_fused_by_default(matrices, rank_one):
    study = scorelens.load({name: values[:4, :4] for name, values in zip("AB", matrices(lifts=(9, 9)), strict=True)})
    assert rank_one(scorelens.fuse(study)) == [4]
    with pytest.raises(InputError, match="enough different scores for the hazard rule"):
        scorelens.fuse(study, "hazard")


def test_a_fusion_is_an_algorithm_like_any_other(examples, write, command):
    files = "".join(f"[[scores]]\nfile = '{examples / name}'\n" for name in ("matrix.csv", "pairs.csv"))
    path = write(
        f"{files}[[covariates]]\nfile = '{examples / 'samples.csv'}'\n[[fusions]]\nname = 'Both'\n", "study.toml"
    )
    study = scorelens.load(path)
    assert scorelens.verify(study).table.set_index("algorithm").mated.to_dict() == {
        "matrix": 240,
        "pairs": 240,
        "Both": 240,
    }
    assert "glasses_pair" in scorelens.mated_pairs(study, algorithm="Both")
    printed = command("fuse", path, "--json")
    assert [algorithm["name"] for algorithm in printed["algorithms"]] == ["Fusion (auto)", "matrix", "pairs"]
    assert sum(printed["weights"].values()) == pytest.approx(1)
    assert "at least two" in command("fuse", examples / "matrix.csv", status=2)


def test_fusion_keeps_self_comparisons_and_failures_apart(ids):
    random, subjects = np.random.default_rng(0), np.repeat(np.arange(30), 2).astype(str).astype(object)
    each = [noise + noise.T + 4 * (subjects[:, None] == subjects) for noise in random.normal(size=(2, 60, 60))]
    for values in each:
        values[0, 5] = values[5, 0] = np.nan
    studies = {name: Study.from_matrix(values, subjects, subjects) for name, values in zip("AB", each, strict=True)}
    cells = scorelens.inspect(scorelens.fuse(scorelens.combine(studies))).table.iloc[0]
    assert (cells.self_comparisons, cells.mated, cells.failed_non_mated) == (60, 60, 2)


def test_the_default_fusion(bssr1, reference):
    assert scorelens.identify(scorelens.fuse(bssr1)).table.rank1_correct[0] >= 510
    london = reference / "data/london"
    study = scorelens.load(sorted(london.glob("*_probes_x_frontal_gallery.csv")), london / "covariates.csv")
    assert scorelens.identify(scorelens.fuse(study)).table.rank1_correct[0] >= 530 - 5


@pytest.mark.parametrize("rule", ["hazard", "w_score"])
def test_the_gallerys_order_changes_no_learned_weight(reference, write, rule):
    tables = [pd.read_csv(reference / "data/bssr1" / name, index_col=0).T for name in ("face-C.csv", "finger-left.csv")]
    notes = [
        scorelens.fuse(
            scorelens.load(
                [write(table.iloc[:, ::step].to_csv(), f"{name}.csv") for name, table in zip("AB", tables, strict=True)]
            ),
            rule,
        ).notes
        for step in (1, -1)
    ]
    assert notes[0] == notes[1]


@pytest.mark.parametrize("rule", ["hazard", "z_score"])
def test_lists_are_fused_as_if_each_had_a_place_for_every_gallery_sample(rule, monkeypatch):
    random, lists = np.random.default_rng(0), {}
    for name, first in (("A", 0), ("B", 10)):  # the second lacks some probes
        probes, gallery = np.nonzero((random.random((80, 80)) < 0.3) | np.eye(80, dtype=bool))
        pairs = pd.DataFrame({"probe": probes, "gallery": gallery})[probes >= first]
        scores = random.normal(size=len(pairs)) + 2 * (pairs.probe == pairs.gallery)
        lists[name] = ("s" + pairs.astype(str) + ["_p", "_g"]).assign(score=scores)
    study = scorelens.load(lists, subject_pattern=r"(?P<subject>s\d+)_")
    listed, learned = scorelens.fuse(study, rule, weights="equal"), scorelens.fusion(study, rule=rule).weights
    monkeypatch.setattr(Inputs, "_listed_cells", Inputs._all_cells)
    whole = scorelens.fuse(study, rule, weights="equal")
    np.testing.assert_array_equal(*(each.scores[0].cells_of(slice(None)) for each in (listed, whole)))
    # Where a list lacks a probe, its shortlist is filled with other idle cells.
    assert learned == pytest.approx(scorelens.fusion(study, rule=rule).weights, abs=1e-4)
