import numpy as np
import pandas as pd
import pytest

import scorelens
from scorelens import InputError

SQUARE = "9,1,2\n2,8,1\n1,3,7\n"


def mated(write, scores, *tables, **options):
    paths = [write(text, name) for name, text in tables]
    return scorelens.mated_pairs(scorelens.load(write(scores), paths, **options))


def test_one_table_describes_both_axes_by_position(write):
    for table in ("id,gender\n1,f\n2,m\n3,x\n", "person,gender\nc,f\nb,m\na,x\n", "gender,age\nf,1\nm,1\nx,1\n"):
        assert mated(write, SQUARE, ("t.csv", table))[["score", "gender"]].to_numpy().tolist() == [
            [9, "f"],
            [8, "m"],
            [7, "x"],
        ]


def test_lists_of_subjects_in_the_order_of_the_axes(write, tmp_path):
    np.save(tmp_path / "gallery_labels.npy", [7, 5])
    study = scorelens.load(
        write("1.5,9\n2,8\n7,3\n"), [write("5\n5\n7\n", "probe_labels.txt"), tmp_path / "gallery_labels.npy"]
    )
    assert scorelens.mated_pairs(study).score.tolist() == [9, 8, 7]


@pytest.mark.parametrize(
    ("tables", "message"),
    [
        ([("t.csv", "id,gender\n1,f\n2,m\n")], r"None has a row for each of the probes \(t.csv has 2\)"),
        ([("a.csv", "subject\nx\ny\nz\n"), ("b.csv", "subject\nz\ny\nx\n")], "Either a.csv or b.csv"),
        ([("t.csv", "id,gender\n3,f\n1,m\n2,x\n")], "numbers the rows out of order"),
    ],
)
def test_a_doubtful_order_is_asked_about(write, tables, message):
    with pytest.raises(InputError, match=message):
        mated(write, SQUARE, *tables)


@pytest.mark.parametrize(("join", "wanted"), [("id", "mxf"), ("position", "fmx")])
def test_the_answer_to_a_doubtful_order(write, join, wanted):
    write(SQUARE), write("id,gender\n3,f\n1,m\n2,x\n", "t.csv")
    spec = write(f'[[scores]]\nfile = "scores.csv"\n[[covariates]]\nfile = "t.csv"\njoin = "{join}"', "study.toml")
    assert "".join(scorelens.mated_pairs(scorelens.load(spec)).gender) == wanted


@pytest.mark.parametrize("key", ["id", "subject"])
def test_each_side_may_say_its_own_of_one_id(write, key):
    tables = [
        (f"{side}.csv", f"{key},quality\na,{start}\nb,{start + 1}\n") for side, start in (("probes", 1), ("gallery", 5))
    ]
    pairs = mated(write, ",a,b\na,9,1\nb,2,8\n", *tables, ("people.csv", "subject,gender\na,f\nb,m\n"))
    assert pairs[["score", "probe_quality", "gallery_quality", "gender"]].to_numpy().tolist() == [
        [9, 1, 5, "f"],
        [8, 2, 6, "m"],
    ]


def test_ids_join_by_file_stem(write):
    table = "photo,subject\nC:\\shots\\a1.PNG,a\na2,a\nb1.png,b\nb2.png,b\nc1.png,c\n"
    study = scorelens.load(write(",g/a1.jpg,g/b1.jpg\np/a2.jpg,9,1\np/b2.jpg,2,8\n"), write(table, "t.csv"))
    found = scorelens.inspect(study)
    assert found.table.mated[0] == 2
    assert "joins 4 of 4 samples by the file stem of 'photo'" in found.joins[0]
    assert found.unjoined.id.tolist() == ["c1.png"]


@pytest.mark.parametrize(
    ("kind", "cells", "wanted"),
    [
        ("day_first", ["01/02/2024"], [pd.Timestamp("2024-02-01")]),
        ("month_first", ["01/02/2024"], [pd.Timestamp("2024-01-02")]),
        ("decimal_comma", ["1,250", "1.250"], [1.25, 1250]),
        ("number", ["1,250", "007", "unknown"], [1250, 7, None]),
        ("category", ["1", "2"], ["1", "2"]),
    ],
)
def test_a_type_that_the_user_chose(typed, kind, cells, wanted):
    values, notes = typed(cells, kind)
    assert values == wanted
    assert any("went missing" in note for note in notes) == (None in wanted)
