"""Nothing that is dropped on a study is lost, and nothing takes another file's place unasked."""

import gzip
import io
import os
import zipfile
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from PIL import Image
from scorelens.analysis.reading.detect.parts import with_file
from scorelens.components.pages.files.actions import enter
from scorelens.components.pages.files.listing import files_table
from scorelens.components.pages.files.questions import question_cards
from scorelens.components.pages.files.state import Draft
from scorelens.server.accounts import LOCAL_USER
from scorelens.server.draft_files import resolve_clash
from scorelens.server.uploads import copy_in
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
    assert (study.draft.file_names, study.draft.report["sections"]) == (names, ["data"])


@pytest.mark.parametrize(("answer", "non_mated"), [("replace", [1178]), ("add", [9360, 1178]), ("drop", [9360])])
def test_a_file_of_the_same_name_waits_for_an_answer(study, upload, examples, answer, non_mated):
    upload("matrix.csv", (examples / "matrix.csv").read_bytes(), study.entry.id)
    assert not study.has_unsaved_changes
    upload("matrix.csv", (examples / "pairs.csv").read_bytes(), study.entry.id)
    assert (study.draft, study.has_unsaved_changes, Draft.of(study).is_answered) == (study.spec, True, False)
    resolve_clash(study, *study.waiting, answer)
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
    resolve_clash(study, *study.waiting, "replace")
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


def test_an_export_never_takes_the_place_of_a_saved_study(study, upload):
    study.save_draft(study.draft.changed(scores=(), covariates=()))
    assert upload("export.zip", EXPORT, study.entry.id)[1]["apart"]
    study.discard()
    assert study.spec.file_names == study.stored_files == ["matrix.csv", "samples.csv"]


def test_a_report_that_follows_its_inputs_is_about_them(workspace, upload, examples):
    names = ["matrix.csv", "samples.csv"]
    report = scorelens.report(scorelens.load(*(examples / name for name in names)), sections=["data"])
    study = workspace.open(LOCAL_USER, upload(names[0], (examples / names[0]).read_bytes())[0])
    upload("report.zip", report.to_zip(), study.entry.id)
    assert (Draft.of(study).missing, study.draft.report["sections"]) == (names[1:], ["data"])


def test_a_replaced_file_keeps_its_algorithms_name(study, upload, examples):
    upload("matrix.csv", (examples / "pairs.csv").read_bytes(), study.entry.id)
    resolve_clash(study, *study.waiting, "replace")
    assert study.load(study.draft).algorithms == ["matrix"]


def test_namesakes_wait_in_their_order_and_each_once(study, upload, examples):
    lines = (examples / "pairs.csv").read_bytes().splitlines(keepends=True)
    contents = [b"".join(lines[:count]) for count in (900, 500, 700, 600)]
    for content in (*contents, contents[1]):
        upload("matrix.csv", content, study.entry.id)
    assert [path.read_bytes() for path in study.waiting] == contents


def test_a_waiting_file_whose_rival_was_removed_is_not_offered_as_its_replacement(study, upload, examples):
    upload("matrix.csv", (examples / "pairs.csv").read_bytes(), study.entry.id)
    study.save_draft(study.draft.changed(scores=()))
    (card,) = map(str, question_cards(Draft.of(study)))
    assert ("was removed" in card, "Replace it" in card) == (True, False)


def test_a_study_toml_that_names_nothing_changes_nothing(study, upload):
    assert "names no files" in upload("empty.toml", b"# nothing\n", study.entry.id)[1]["error"]
    assert not study.has_unsaved_changes


def test_a_removed_file_can_be_used_again(study):
    study.save_draft(study.draft.changed(covariates=()))
    assert list(Draft.of(study).unused) == ["samples.csv"]


def test_files_from_the_data_folder_are_added_all_or_none(study, examples, tmp_path):
    (folder := tmp_path / "data").mkdir()
    (folder / "pairs.csv").write_bytes((examples / "pairs.csv").read_bytes())
    (folder / "torn.xlsx").write_bytes(workbook(One=pd.DataFrame({"a": [1]}))[:200])
    with pytest.raises(InputError, match=r"torn\.xlsx"):
        copy_in(study, folder, ["pairs.csv", "torn.xlsx"], lambda: study)
    assert not study.has_unsaved_changes


def photographs(size):
    with zipfile.ZipFile(content := io.BytesIO(), "w") as archive:
        for number in range(3):
            with archive.open(f"{number}.png", "w") as stream:
                Image.effect_noise((size, size), 40).save(stream, "PNG")
    return content.getvalue()


@pytest.mark.parametrize(("answer", "kept"), [("replace", "b.zip"), ("drop", "a.zip")])
def test_a_second_zip_of_photographs_waits_for_an_answer(workspace, upload, answer, kept):
    study = workspace.open(LOCAL_USER, upload("b.zip", photographs(60), upload("a.zip", photographs(64))[0])[0])
    assert study.draft.photographs.file == "a.zip"
    resolve_clash(study, *study.waiting, answer)
    assert study.draft.photographs.file == kept


@pytest.mark.parametrize("name", ["s.csv", "S.CSV"])
def test_a_new_file_leaves_a_removed_namesake_usable_in_a_study_that_was_never_saved(workspace, upload, name):
    study = workspace.open(LOCAL_USER, upload("s.csv", b"9.5,1\n2,8.5\n")[0])
    for content in (b"7.5,1\n2,6.5\n", b"7.5,1\n2,6.5\n"):  # the second time there is nothing to lose
        study.save_draft(study.draft.changed(scores=()))
        upload(name, content, study.entry.id)
    assert list(Draft.of(study).unused) == ["s (removed).csv"]
    both = study.load(with_file(study.draft, "s (removed).csv", study.reader))
    assert {scores.algorithm: scores.mated.scores[0] for scores in both.scores} == {name[0]: 7.5, "s (removed)": 9.5}


def test_replacing_a_file_spares_the_namesake_that_was_added_beside_it(workspace, upload):
    study = workspace.open(LOCAL_USER, upload("s.csv", b"9.5,1\n2,8.5\n")[0])
    study.publish(study.draft)
    study = workspace.open(LOCAL_USER, study.entry.id)
    for first, answer in ((b"7.5", "add"), (b"5.5", "replace")):
        upload("s.csv", first + b",1\n2,8.5\n", study.entry.id)
        resolve_clash(study, *study.waiting, answer)
    assert [scores.mated.scores[0] for scores in study.load(study.draft).scores] == [5.5, 7.5]


def signature_set(side, subjects):
    signatures = (
        f'<biometric-signature name="{subject}"><presentation name="{side}{place}"/></biometric-signature>'
        for place, subject in enumerate(subjects)
    )
    return f"<biometric-signature-set>{''.join(signatures)}</biometric-signature-set>".encode()


@pytest.mark.parametrize("is_saved", [True, False])
def test_a_bee_matrix_finds_a_signature_set_that_was_replaced(workspace, upload, client, write, is_saved):
    values = np.array([[9, 1, 6], [2, 8, 3], [7, 0, 5]], "<f4")
    study_id, _ = upload("s.mtx", b"S2\ntarget.xml\nquery.xml\nMF 3 3 \x78\x56\x34\x12\n" + values.tobytes())
    for name in ("target", "query"):
        upload(f"{name}.xml", signature_set(name, "abc"), study_id)
    study = workspace.open(LOCAL_USER, study_id)
    assert study.load(study.draft).scores[0].mated.scores.tolist() == [9, 8, 5]
    if is_saved:
        study.publish(study.draft)
        study = workspace.open(LOCAL_USER, study_id)
    upload("query.xml", signature_set("query", "cba"), study_id)
    resolve_clash(study, *study.waiting, "replace")
    assert Draft.of(study).is_answered
    study.publish(Draft.of(study).proposed)
    study = workspace.open(LOCAL_USER, study_id)
    export = write(client.get(f"/api/studies/{study_id}/study.zip").data, "export.zip")
    for read in (study.load(), scorelens.load(export)):
        assert (read.scores[0].mated.scores.tolist(), read.scores[0].probes.ids[0]) == ([6, 8, 7], "query0")
    assert len(study.stored_files) == 3


def test_the_listing_offers_only_parts_that_can_be_used(study, upload):
    with pd.ExcelWriter(content := io.BytesIO()) as book:
        for name in ("Shown", "Old"):
            pd.DataFrame({"image_id": ["S01_1", "S01_2"], name: [1, 2]}).to_excel(book, sheet_name=name, index=False)
        book.book["Old"].sheet_state = "hidden"
        book.book.create_sheet("table)")  # which its title ends with
    upload("more.xlsx", content.getvalue(), study.entry.id)
    draft = Draft.of(study)
    assert {part.title: part.is_usable for part in draft.unused.values()} == {
        "more.xlsx::Old (hidden)": True,
        "more.xlsx::table) (no table)": False,
    }
    listing = str(files_table(draft, None))
    assert (listing.count("Use it"), "Joins 200 of 200 samples by 'image_id'" in listing) == (1, True)


def test_a_large_file_is_replaced_while_another_request_reads_it(workspace, upload):
    """On Windows that request locks it."""

    def matrix(best):
        np.save(
            content := io.BytesIO(),
            np.random.default_rng(0).random((1_100, 1_100)) * (1 - np.eye(1_100)) + best * np.eye(1_100),
        )
        return content.getvalue()

    study = workspace.open(LOCAL_USER, upload("s.npy", matrix(2), chunk=10**7)[0])
    being_read = study.load(study.draft)
    upload("s.npy", matrix(3), study.entry.id, chunk=10**7)
    resolve_clash(study, *study.waiting, "replace")
    study.publish(study.draft)
    for read, best in ((being_read, 2), (workspace.open(LOCAL_USER, study.entry.id).load(), 3)):
        assert (read.algorithms, read.scores[0].values[-1, -1]) == (["s"], best)


@pytest.mark.parametrize(("owner", "key"), [("file", "file"), ("file", "labels"), ("study", "pictures")])
@pytest.mark.parametrize("is_relative", [True, False])
def test_a_form_names_only_files_of_its_own_study(study, write, owner, key, is_relative):
    elsewhere = write("9,1\n2,8\n", "elsewhere.csv")
    fields = {"study": {}, "file": {}}
    fields[owner][key] = os.path.relpath(elsewhere, study.files) if is_relative else str(elsewhere)
    drawn = {"opened": ("scores", 0), "file": "matrix.csv", "columns": []}
    with pytest.raises(InputError, match="is not a file of this study"):
        enter(study, drawn, fields["study"], fields["file"])
    assert not study.has_unsaved_changes


def test_discarding_a_waiting_file_removes_what_was_unpacked_from_it(study, upload):
    before = set(study.cache.iterdir())
    upload("matrix.csv", gzip.compress(b"9,1\n2,8\n"), study.entry.id)
    assert set(study.cache.iterdir()) > before
    study.discard()
    assert (set(study.cache.iterdir()), study.waiting) == (before, [])
