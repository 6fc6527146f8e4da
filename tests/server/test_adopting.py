"""Nothing that is dropped on a study is lost, and nothing takes another file's place unasked."""

import io
import zipfile
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from scorelens.components.pages.files.state import Draft
from scorelens.server.accounts import LOCAL_USER
from scorelens.server.adopting import settle
from scorelens.server.workspace import Workspace

import scorelens
from scorelens import InputError

STORED = Path(__file__).parent / "stored"
EXPORT = (STORED / "0.1.0-export.zip").read_bytes()


def workbook(**sheets):
    with pd.ExcelWriter(content := io.BytesIO()) as book:
        for name, frame in sheets.items():
            frame.to_excel(book, sheet_name=name, index=False)
    return content.getvalue()


def test_an_export_dropped_on_a_study_becomes_a_study_of_its_own(workspace, study, upload):
    _, answer = upload("export.zip", EXPORT, study.entry.id)
    assert workspace.open(LOCAL_USER, answer["apart"]).entry.name == "Bands and predictor"
    assert not study.has_unsaved_changes
    assert study.stored_files == ["matrix.csv", "samples.csv"]


def test_two_exports_dropped_together_are_two_studies(workspace, upload):
    upload("other.zip", (STORED / "export-1.zip").read_bytes(), upload("one.zip", EXPORT)[0])
    assert {entry.name for entry in workspace.studies(LOCAL_USER)} == {"Bands and predictor", "Synthetic trial"}


def test_a_report_asks_for_its_inputs(workspace, upload, examples):
    names = ["matrix.csv", "samples.csv"]
    report = scorelens.report(scorelens.load(*(examples / name for name in names)), sections=["data"])
    study = workspace.open(LOCAL_USER, upload("report.zip", report.to_zip())[0])
    assert Draft.of(study).missing == names
    for name in names:
        upload(name, (examples / name).read_bytes(), study.entry.id)
    assert Draft.of(study).is_answered
    assert (study.draft.file_names, study.draft.report.sections) == (names, ("data",))


@pytest.mark.parametrize(("answer", "non_mated"), [("replace", [1178]), ("add", [9360, 1178]), ("drop", [9360])])
def test_a_file_of_the_same_name_waits_for_an_answer(study, upload, examples, answer, non_mated):
    upload("matrix.csv", (examples / "matrix.csv").read_bytes(), study.entry.id)
    assert not study.has_unsaved_changes
    upload("matrix.csv", (examples / "pairs.csv").read_bytes(), study.entry.id)
    assert (study.draft, study.has_unsaved_changes, Draft.of(study).is_answered) == (study.spec, True, False)
    settle(study, *study.waiting, answer)
    assert [scores.cells.non_mated for scores in study.load(study.draft).scores] == non_mated
    study.discard()
    assert (study.has_unsaved_changes, study.stored_files) == (False, ["matrix.csv", "samples.csv"])


def test_a_replaced_workbook_may_gain_a_sheet_and_lose_a_typed_column(study, upload, examples):
    extra = pd.read_csv(examples / "samples.csv")[["image_id"]].assign(camera=np.arange(200) % 2, room="a")
    upload("more.xlsx", workbook(Extra=extra), study.entry.id)
    study.publish(
        study.draft.with_keys(("covariates", 1), {"id": "image_id", "types": {"camera": "category", "room": "unused"}})
    )
    upload(
        "more.xlsx",
        workbook(Notes=pd.DataFrame({"about": ["a", "b"]}), Extra=extra.drop(columns="room")),
        study.entry.id,
    )
    settle(study, *study.waiting, "replace")
    read = study.load(study.draft)
    assert read.covariates.per_sample.camera.dtype == "category"
    assert "Notes has none of the scores' ids" in " ".join(read.notes)


def test_tables_that_disagree_are_both_named(study, upload, examples):
    upload("again.csv", (examples / "samples.csv").read_bytes().replace(b"0.55", b"0.56"), study.entry.id)
    with pytest.raises(InputError, match=r"samples\.csv and again\.csv disagree on 'focus' of 'S\d\d_\d'"):
        study.load(study.draft)


def test_joining_by_id_needs_no_chosen_column(workspace, upload):
    study = workspace.open(LOCAL_USER, upload("s.csv", b"9.5,1,2\n2,8.5,1\n1,3,7.5\n")[0])
    upload("t.csv", b"gender,nr\nf,3\nm,1\nx,2\n", study.entry.id)
    read = study.load(study.draft.with_keys(("covariates", 0), {"join": "id"}))
    assert "".join(scorelens.mated_pairs(read).gender) == "mxf"


@pytest.mark.parametrize(
    ("study_id", "rows"),
    [
        ("1a57165bfb7d", [(240, 9360, 47.7, 93, 125, 0.14167, 78)]),
        ("5008632435b8", [(240, 9360, 38.4, 92, 44, 0.05429, 115)]),
        (
            "70e91a3483bf",
            [
                (240, 9360, 38.4, 92, 44, 0.05429, 115),
                (240, 1178, 39.9, 11, 57, 0.05381, 119),
                (240, 9360, 0.774376, 93, 9, 0.02788, 119),
            ],
        ),
        ("f18121a8bc6c", [(96, 1440, 38.4, 14, 16, 0.05013, 48)]),
    ],
)
def test_what_release_0_1_0_stored_gives_its_numbers(tmp_path, study_id, rows):
    with zipfile.ZipFile(STORED / "0.1.0-workspace.zip") as stored:
        stored.extractall(tmp_path)
    study = Workspace(tmp_path).open("bob" if study_id == "f18121a8bc6c" else "alice", study_id)
    for read in (study.load(), scorelens.load(study.files / "study.toml")):
        table = scorelens.verify(read, 0.01).table[
            ["mated", "non_mated", "threshold", "false_matches", "false_non_matches", "eer"]
        ]
        np.testing.assert_allclose(table.assign(first=scorelens.identify(read).table.rank1_correct), rows, atol=5e-6)
        assert read.assumptions == []
