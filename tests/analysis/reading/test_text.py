import gzip
import re

import pandas as pd
import pytest
from scorelens.analysis.reading.formats import text as sheet

import scorelens
from scorelens import InputError

MATRIX = "probe,a_1,b_1,ü_1\na_2,0.9,0.25,0.1\nb_2,0.3,0.8,\nü_2,0.15,0.2,0.7\n"
LIST = "probe,gallery,score\na_2,a_1,0.9\na_2,b_1,0.25\nb_2,a_1,0.3\nb_2,b_1,0.8\nü_2,a_1,\nü_2,ü_1,0.7\n"
SAMPLES = """image,subject,pose,focus
a_1,a,front,0.5
a_2,a,side,1.5
b_1,b,front,2
b_2,b,front,
ü_1,ü,side,3.25
ü_2,ü,front,4
"""


def each_line(change):
    return lambda text: "".join(f"{change(line)}\n" for line in text.splitlines())


SAVED_AS = {
    "tabs": lambda text: text.replace(",", "\t"),
    "semicolons and decimal commas": lambda text: text.replace(",", ";").replace(".", ","),
    "tabs and decimal commas": lambda text: text.replace(",", "\t").replace(".", ","),
    "byte-order mark": lambda text: text.encode("utf-8-sig"),
    "Windows": lambda text: text.replace("\n", "\r\n").encode("cp1252"),
    "Unicode text": lambda text: text.replace(",", "\t").replace("\n", "\r\n").encode("utf-16"),
    "title": lambda text: f"Vendor trial\n\n{text}",
    "Excel's line that names the delimiter": lambda text: f"sep=;\n{text.replace(',', ';')}",
    "padded title": lambda text: f"Vendor trial{',' * text.splitlines()[0].count(',')}\n{text}",
    "empty rows": lambda text: text.replace("\nb_2", "\n\n,,,\n  \nb_2") + ",,\n",
    "stray spaces": lambda text: text.replace(",", " , "),
    "quotes": each_line(lambda line: ",".join(f'"{cell}"' for cell in line.split(","))),
    "trailing delimiter": each_line(lambda line: f"{line},"),
    "no final newline": str.rstrip,
    "NA": lambda text: text.replace(",\n", ",NA\n"),
}


def pairs_of(write, scores, samples=SAMPLES, name="scores.csv"):
    study = scorelens.load(write(scores, name), covariates=write(samples, "samples.csv"))
    return scorelens.mated_pairs(study, 0.3), scorelens.inspect(study).table


@pytest.mark.parametrize("scores", [MATRIX, LIST], ids=["matrix", "list"])
@pytest.mark.parametrize("way", SAVED_AS)
def test_files_as_people_save_them(write, scores, way):
    clean = pairs_of(write, scores)
    assert clean[0].score.tolist() == [0.9, 0.8, 0.7]
    assert clean[0].gallery_focus.tolist() == [0.5, 2, 3.25]
    for found, wanted in zip(pairs_of(write, SAVED_AS[way](scores), SAVED_AS[way](SAMPLES)), clean, strict=True):
        pd.testing.assert_frame_equal(found, wanted)


def test_gzip_and_the_corner_that_r_leaves_out(write):
    wanted = pairs_of(write, MATRIX)[0]
    pd.testing.assert_frame_equal(pairs_of(write, gzip.compress(MATRIX.encode()), name="scores.csv.gz")[0], wanted)
    pd.testing.assert_frame_equal(pairs_of(write, MATRIX.removeprefix("probe,"))[0], wanted)


@pytest.mark.parametrize("encoding", ["utf-8", "utf-16"])
def test_a_file_longer_than_its_head_and_a_batch(write, monkeypatch, encoding):
    monkeypatch.setattr(sheet, "HEAD_BYTES", 301)
    monkeypatch.setattr(sheet, "BATCH_LETTERS", 256)
    text = "id,ü0,ü1\n" + "".join(f"ü{row},{row}.5,0\n" for row in range(500))
    study = scorelens.load(write(text.encode(encoding)), distance=False)
    assert study.scores[0].values[:, 0].tolist() == [row + 0.5 for row in range(500)]


@pytest.mark.parametrize("scores", [MATRIX, LIST], ids=["matrix", "list"])
@pytest.mark.parametrize(
    ("comments", "said"), [("% old\n", "1 line starting with %,"), ("% old\n# new\n", "2 lines starting with # or %,")]
)
def test_skipped_comments_are_named_by_their_mark(write, scores, comments, said):
    study = scorelens.load(write(scores + comments), subject_pattern="(.)_")
    assert f"skipped {said}" in " ".join(study.assumptions)


def test_ids_are_text(write):
    ids = ["007", "7", "1e3", "NA", "None"]
    rows = [",".join([name, *(str(9 if i == j else i) for j in range(5))]) for i, name in enumerate(ids)]
    study = scorelens.load(write("\n".join([",".join(["", *ids]), *rows])))
    assert sorted(study.subjects) == sorted(ids)
    assert study.scores[0].cells.mated == 5


def test_an_unlabelled_square_matrix_has_its_mates_on_the_diagonal(write):
    assert scorelens.mated_pairs(scorelens.load(write("0.9,0.1\n0.2,0.8\n"))).score.tolist() == [0.9, 0.8]


def test_probes_in_columns(write):
    study = scorelens.load(write(MATRIX), probes="columns", subject_pattern="(.)_")
    assert scorelens.predict(study).table.probe.tolist() == ["a_1", "b_1", "ü_1"]


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("", "is empty"),
        (bytes(range(256)) * 9, "in no format"),
        ("Dear colleague\nhere are the scores\n", "not clear which column"),
        ("probe,gallery,score\n", "no rows"),
        (SAMPLES, "add it as covariates"),
        (MATRIX.replace("0.3,0.8,", "0.3,0.8"), "Line 3 .* has 3 cells, but should have 4"),
        (MATRIX.replace("0.7", "0.7,0.1"), "Line 4 .* has 5 cells"),
        (MATRIX.replace("0.25", "high"), "Line 2 .* 'high' under 'b_1'"),
        (MATRIX.replace("b_1", "a_1"), "more than one column is named 'a_1'"),
        (MATRIX.replace("b_2", "a_2"), "more than one probe sample has the id 'a_2'"),
        (MATRIX.replace("b_2", ""), "has no id"),
        (LIST.replace("b_2,b_1", "b_2,"), "nothing under 'gallery'"),
        ("probe\tgallery\tscore\na\ta\t1,250\na\tb\t2,500\n", "decimal comma or a thousands separator"),
        ("probe,gallery,first,second\na,a,1.5,2.5\n", "not clear which column"),
    ],
)
def test_bad_score_files(write, content, message):
    with pytest.raises(InputError, match=message):
        scorelens.load(write(content))


@pytest.mark.parametrize("form", ["({})", "{}-", "{}%"])
@pytest.mark.parametrize(
    "text",
    [
        "probe,a_1,b_1\na_2,{0},{0}\nb_2,{0},0.8\n",
        "a_2 a_1 {0}\na_2 b_1 {0}\nb_2 a_1 {0}\nb_2 b_1 0.8\n",
        "probe,gallery,arcface\na_2,a_1,{0}\na_2,b_1,{0}\nb_2,b_1,0.8\n",
        "{0},{0}\n{0},0.8\n",
    ],
)
def test_a_score_that_is_written_as_no_number_is_named(write, text, form):
    cell = form.format(0.5)
    with pytest.raises(InputError, match=f"Line . of scores.csv has '{re.escape(cell)}' under"):
        scorelens.load(write(text.format(cell)))


def test_missing_and_damaged_files(write, tmp_path):
    with pytest.raises(InputError, match="no file"):
        scorelens.load(tmp_path / "absent.csv")
    with pytest.raises(InputError, match="cannot be read"):
        scorelens.load(write(gzip.compress(MATRIX.encode())[:40], "cut.csv.gz"))


@pytest.mark.parametrize(
    ("samples", "message"),
    [
        (SAMPLES.replace("b_2,b,front,\n", ""), "1 id of the scores has no row .* 'b_2'"),
        (SAMPLES.replace("_", "-"), "does not join the scores"),
        (SAMPLES + "a_1,b,front,0.5\n", "several different rows with 'a_1'"),
        (SAMPLES.replace("focus", "pose"), "more than one column is named 'pose'"),
        (SAMPLES.replace("subject", "who"), "no mated pairs"),
    ],
)
def test_tables_that_do_not_join(write, samples, message):
    with pytest.raises(InputError, match=message):
        pairs_of(write, MATRIX, samples)


def test_tables_of_probes_gallery_and_subjects_together(write):
    header, *rows = SAMPLES.splitlines()
    tables = [write("\n".join([header, *rows[side::2]]), f"side{side}.csv") for side in (0, 1)]
    people = write("Person\tage\na\t30\nü\t50\n", "people.tsv")
    study = scorelens.load(write(MATRIX), covariates=[people, *tables])
    pairs = scorelens.mated_pairs(study)
    assert pairs.pose_pair.tolist() == ["front/side", "front/front", "side/front"]
    assert pairs.age.fillna(0).tolist() == [30, 0, 50]
    assert "people.tsv has no row for 1 subject (such as 'b')." in study.notes


@pytest.mark.parametrize(("pattern", "message"), [("(", "not a regular expression"), ("^(a)_", "no subject in 4 ids")])
def test_bad_patterns(write, pattern, message):
    with pytest.raises(InputError, match=message):
        scorelens.load(write(MATRIX), subject_pattern=pattern)


def test_labels_of_a_list(write):
    text = "enrol,test,llr,label\nx_1,x_2,3,target\nx_1,y_2,1,nontarget\ny_1,y_2,2,target\n"
    assert scorelens.mated_pairs(scorelens.load(write(text))).subject.tolist() == ["x_1", "y_1"]
    text += "z_1,z_2,4,target\n"  # z may be x or y, for all that the list says
    assert list(scorelens.load(write(text.replace("_", "/"))).subjects) == ["x", "y", "z"]
    unknown_subjects = scorelens.load(write(text))
    assert scorelens.verify(unknown_subjects).table.mated[0] == 3
    with pytest.raises(InputError, match="whose each sample is"):
        scorelens.mated_pairs(unknown_subjects)
    with pytest.raises(InputError, match="contradict"):
        scorelens.load(write(text), subject_pattern="_(.)")


def test_a_list_names_its_own_subjects_algorithms_and_covariates(write):
    header = "algorithm,probe_id,probe_subject,gallery_id,gallery_subject,distance,room\n"
    rows = "{0},1,a,2,a,0.1,lab\n{0},1,a,3,b,0.9,lab\n{0},4,b,3,b,0.2,hall\n"
    study = scorelens.load(write(header + rows.format("X") + rows.format("Y")))
    assert study.algorithms == ["X", "Y"]
    pairs = scorelens.mated_pairs(study, algorithm="Y")
    assert pairs[["verified", "subject", "room"]].to_numpy().tolist() == [[1, "a", "lab"], [1, "b", "hall"]]


def test_study_toml(write):
    write(MATRIX, "good.csv"), write(MATRIX, "ugly.csv"), write(SAMPLES, "samples.csv")
    files = "".join(
        f'[[scores]]\nfile = "{name.lower()}.csv"\nalgorithm = "A"\npartition = "{name}"\n' for name in ("Ugly", "Good")
    )
    bands = '[[bands]]\ncolumn = "focus"\nup_to = [2]\nnames = ["soft", "sharp"]\n'
    text = f'name = "Trial"\n{files}[[covariates]]\nfile = "samples.csv"\n{bands}'
    study = scorelens.load(write(text, "study.toml"))
    assert (study.name, study.algorithms, study.partitions) == ("Trial", ["A"], ["Good", "Ugly"])
    assert scorelens.mated_pairs(study).gallery_focus_band.tolist() == ["soft", "soft", "sharp"] * 2
    with pytest.raises(InputError, match="'scores 1 partitoin' is not a known key"):
        scorelens.load(write(text.replace("partition", "partitoin"), "study.toml"))


@pytest.mark.parametrize(
    ("cells", "wanted"),
    [
        (["1,234.5", "2", "n/a"], [1234.5, 2, None]),
        (["1.234,5", "0,25"], [1234.5, 0.25]),
        (["007", "7"], ["007", "7"]),
        (["１２．５", "－３", "7"], [12.5, -3, 7]),
        (["١٢٫٥", "३०"], [12.5, 30]),
        (["１班", "２班"], ["１班", "２班"]),
        (["9999-12-31", "2024-01-05"], [pd.Timestamp("9999-12-31"), pd.Timestamp("2024-01-05")]),
        (["45123", "45124"], [45123, 45124]),
        (["None", "Dark", "dark ", "Dark"], ["None", "Dark", "Dark", "Dark"]),
        (["13/01/2024", "02/03/2024"], [pd.Timestamp("2024-01-13"), pd.Timestamp("2024-03-02")]),
        (["01/13/2024", "02/03/2024"], [pd.Timestamp("2024-01-13"), pd.Timestamp("2024-02-03")]),
    ],
)
def test_types_of_covariates(typed, cells, wanted):
    assert typed(cells)[0] == wanted


@pytest.mark.parametrize("text", ['image,focus,size\na_1,0.5,"1,037"\n', "image;focus;size\na_1;0,5;1.037\n"])
def test_other_columns_tell_what_separates_thousands(write, text):
    study = scorelens.load(write(MATRIX), write(text, "samples.csv"), subject_pattern="(.)_")
    assert study.covariates.per_sample["size"]["a_1"] == 1037


@pytest.mark.parametrize("second", ["45124.5", '"45124,5"', "2023-07-17 12:00"])
def test_a_spreadsheets_day_counts_under_a_header_that_names_a_date(write, second):
    files = write(MATRIX), write(f"image,CaptureDate\na_1,45123\nb_1,{second}\n", "t.csv")
    study = scorelens.load(*files, subject_pattern="(.)_")
    dates = study.covariates.per_sample.CaptureDate.dropna().tolist()
    assert dates == [pd.Timestamp("2023-07-16"), pd.Timestamp("2023-07-17 12:00")]
    assert "t.csv:types.CaptureDate=number" in " ".join(study.assumptions)
    told = scorelens.load(*files, subject_pattern="(.)_", file_options={"t.csv": {"types": {"CaptureDate": "number"}}})
    assert told.covariates.per_sample.CaptureDate["a_1"] == 45123


def test_an_ambiguous_date_is_not_guessed(typed):
    values, notes = typed(["01/02/2024", "03/04/2024"])
    assert values is None
    assert "day or the month first" in " ".join(notes)


NUMBERED = "id,1,3\n2,9,1\n4,2,8\n"


def test_row_numbers_are_not_taken_for_numeric_ids(write):
    table = ",photo,client,subject\n1,4,web,2\n2,1,web,1\n3,3,app,2\n4,2,web,1\n"
    study = scorelens.load(write(NUMBERED), [write(table, "photos.csv"), write("id,gender\n1,f\n2,m\n", "people.csv")])
    assert scorelens.mated_pairs(study)[["score", "gender"]].to_numpy().tolist() == [[9, "f"], [8, "m"]]
    with pytest.raises(InputError, match="either 'order' or 'photo'"):
        scorelens.load(write(NUMBERED), write(f"order{table}", "photos.csv"))


def test_a_value_of_one_sample_is_not_given_to_the_subjects_others(write):
    table = write("photo,subject,quality\n1,a,0.5\n2,a,\n3,b,0.7\n4,b,\n", "photos.csv")
    pairs = scorelens.mated_pairs(scorelens.load(write(NUMBERED), table))
    assert (pairs.gallery_quality.tolist(), pairs.probe_quality.isna().all()) == ([0.5, 0.7], True)


@pytest.mark.parametrize("header", ["", "enrollee,claimant,result\n"])
def test_a_list_of_numbers_alone(write, header):
    study = scorelens.load(write(header + "0,0,0.9\n0,1,0.1\n1,0,0.2\n1,1,0.8\n2,2,0.7\n"))
    assert scorelens.mated_pairs(study).score.tolist() == [0.9, 0.8, 0.7]


def test_lists_with_subject_columns(write):
    own_numbering = "probe_id,probe_subject,gallery_id,gallery_subject,score\n0,a,0,a,9\n1,a,0,a,8\n1,a,1,b,1\n"
    assert scorelens.load(write(own_numbering)).scores[0].cells.mated == 2
    with pytest.raises(InputError, match="contradict"):
        scorelens.load(write("probe_subject,gallery_subject,score,match\na,a,0.4,0\na,b,0.6,1\n"))
    with pytest.raises(InputError, match="an id of its own"):
        scorelens.identify(scorelens.load(write("probe_subject,gallery_subject,score\n" + "a,a,0.9\na,b,0.1\n" * 2)))


@pytest.mark.parametrize("cell", ["Null", "NONE", "n/A", " Na"])
def test_a_list_and_a_matrix_spell_a_failure_alike(write, cell):
    """It stands below the first lines, from which the columns are learned."""
    rows = [(f"p{number}", cell if number == 150 else "0.5") for number in range(200)]
    matrix = "probe,a,b\n" + "".join(f"{probe},0.25,{score}\n" for probe, score in rows)
    listed = "probe,gallery,score\n" + "".join(f"{probe},b,{score}\n" for probe, score in rows)
    for text in (matrix, listed):
        assert scorelens.load(write(text)).scores[0].failures == (0, 1)
