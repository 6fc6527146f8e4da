import numpy as np
import pandas as pd
import pytest
from scorelens.analysis.intervals import rate_interval

import scorelens
from scorelens import InputError


@pytest.fixture
def study(examples):
    return scorelens.load([examples / "matrix.csv", examples / "pairs.csv"], examples / "samples.csv")


def test_rates_and_intervals_are_those_of_the_mated_pairs(study):
    rates = scorelens.conditions(study, "gender", 0.01, bootstrap=200).table
    for row in rates.itertuples():
        pairs = scorelens.mated_pairs(study, 0.01, row.algorithm)
        own = pairs[pairs.gender == row.level]
        assert (row.rate, row.pairs, row.subjects) == (own.verified.mean(), len(own), own.subject.nunique())
        by_subject = own.groupby("subject", observed=True).verified
        assert [row.lower, row.upper] == pytest.approx(rate_interval(by_subject.sum(), by_subject.size()), rel=1e-11)
    assert len(rates) == 4


def test_the_planted_condition_is_offered_first(study, command, examples):
    assert "glasses" in scorelens.conditions(study, bootstrap=0).by
    files = (examples / "matrix.csv", examples / "pairs.csv", "--covariates", examples / "samples.csv")
    assert command("compare", *files, "--by", "gender", "--json") == scorelens.conditions(study, "gender").to_dict()
    with pytest.raises(InputError, match="Did you mean 'gender'"):
        scorelens.conditions(study, "gendre")


def test_only_pairs_that_all_have_count_and_missing_values_are_counted(examples, write):
    matrix, samples = pd.read_csv(examples / "matrix.csv", index_col=0), pd.read_csv(examples / "samples.csv")
    samples.loc[samples.iloc[:, 0] == matrix.index[0], "glasses"] = None
    files = [examples / "matrix.csv", write(matrix.iloc[:60, ::-1].to_csv(), "half.csv")]
    study = scorelens.load(files, write(samples.to_csv(index=False), "samples.csv"))
    conditions = scorelens.conditions(study, "glasses", bootstrap=0)
    assert conditions.table.groupby("algorithm").pairs.sum().tolist() == [118, 118]
    assert "glasses_pair is missing: 2 of 120 pairs" in conditions.notes[-1]


def test_an_algorithm_that_is_ahead_under_one_condition_is_named(write):
    random, ids = np.random.default_rng(0), [f"s{number}" for number in range(90)]
    is_dark = np.arange(90) < 30
    lifts = {"A": np.where(is_dark, 0, 9), "B": np.where(is_dark, 9, 0)}
    matrices = {
        name: pd.DataFrame(random.normal(size=(90, 90)) + np.diag(lift), ids, ids) for name, lift in lifts.items()
    }
    table = write(
        pd.DataFrame({"subject": ids, "light": np.where(is_dark, "dark", "day")}).to_csv(index=False), "t.csv"
    )
    conditions = scorelens.conditions(
        scorelens.load([write(frame.to_csv(), f"{name}.csv") for name, frame in matrices.items()], table)
    )
    assert (conditions.best, conditions.table.query("ahead_of_best")[["algorithm", "level"]].values.tolist()) == (
        "A",
        [["B", "dark"]],
    )


def test_a_list_of_best_candidates_is_refused(examples, write):
    pairs = (
        pd.read_csv(examples / "matrix.csv", index_col=0)
        .stack()
        .rename_axis(["probe", "gallery"])
        .reset_index(name="score")
    )
    top = pairs.assign(rank=pairs.groupby("probe").score.rank("first", ascending=False).astype(int)).query("rank <= 3")
    with pytest.raises(InputError, match="lacks the mates that it missed"):
        scorelens.conditions(scorelens.load(write(top.to_csv(index=False)), examples / "samples.csv"))
