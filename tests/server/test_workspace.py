import gzip
import io
import zipfile

import pandas as pd
import pytest
from PIL import Image
from scorelens.analysis.parallel import Runner
from scorelens.analysis.study.covariates import Band
from scorelens.analysis.study.filters import Filter
from scorelens.analysis.study_file import StudySpec
from scorelens.components.pages.files.state import Draft
from scorelens.server import uploads
from scorelens.server.accounts import LOCAL_USER
from scorelens.server.draft_files import resolve_clash
from scorelens.server.jobs import Outdated
from scorelens.server.names import safe_name
from scorelens.server.photographs import PhotographJob
from scorelens.server.workspace import NoSuchStudy, Workspace

from scorelens import InputError


def test_an_upload_arrives_whole_and_survives_a_restart(workspace, study, examples):
    assert (study.files / "matrix.csv").read_bytes() == (examples / "matrix.csv").read_bytes()
    reopened = Workspace(workspace.folder).open(LOCAL_USER, study.entry.id)
    assert reopened.load().scores[0].cells.mated == 240
    assert reopened.entry.summary == "1 algorithm · 40 subjects · 9,600 scores · 3 covariates"


def test_a_study_is_its_owners(workspace, study):
    assert workspace.studies("someone else") == []
    with pytest.raises(NoSuchStudy):
        workspace.open("someone else", study.entry.id)


def test_deleting_leaves_nothing(workspace, study):
    study.delete()
    assert workspace.studies(LOCAL_USER) == list((workspace.folder / "studies").iterdir()) == []


def test_an_oversize_file_is_refused_before_the_transfer(workspace, client):
    answer = client.post("/api/uploads", json={"name": "huge.csv", "size": 25 * 10**9})
    assert answer.json["error"] == "huge.csv has 25.0 GB, and the limit is 20.0 GB."
    assert not any((workspace.folder / "studies").iterdir())


def test_a_wrong_file_is_refused_and_changes_nothing(client, study, upload):
    _, answer = upload("notes.bin", bytes(range(256)), study.entry.id)
    assert "notes.bin is in no format" in answer["error"]
    assert study.draft == study.spec
    assert not any((study.folder / "incoming").iterdir())


def test_an_abandoned_or_failed_first_upload_leaves_nothing(workspace, client):
    for content, size in ((b"probe,gallery", 1000), (gzip.compress(bytes(range(256))), None)):
        begun = client.post("/api/uploads", json={"name": "a.csv.gz", "size": size or len(content)}).json
        address = f"/api/studies/{begun['study']}/uploads/{begun['upload']}"
        client.put(f"{address}/0", data=content)
        assert client.delete(address).json == {"study": ""}
        assert not any((workspace.folder / "studies").iterdir())


def test_an_abandoned_upload_leaves_the_study_as_it_was(client, study):
    before = sorted(study.folder.rglob("*.*"))
    begun = client.post("/api/uploads", json={"study": study.entry.id, "name": "matrix.csv", "size": 99}).json
    assert client.delete(f"/api/studies/{study.entry.id}/uploads/{begun['upload']}").json["study"] == study.entry.id
    assert sorted(study.folder.rglob("*.*")) == before


def test_a_subset_is_kept_with_the_study_and_its_choices_work_in_a_command(client, study, command):
    study.add_filter(Filter.parse("gender=female"))
    assert len(study.load().subjects) < len(study.whole().subjects)
    (study.files / "downloaded.toml").write_bytes(client.get(f"/api/studies/{study.entry.id}/study.toml").data)
    assert command("inspect", study.files / "downloaded.toml", "--json")["subjects"] == len(study.load().subjects)
    with pytest.raises(InputError, match="No pair is left"):
        study.add_filter(Filter.parse("focus>99"))
    assert list(map(str, study.spec.filters)) == ["gender = female"]


def test_a_new_file_never_overwrites_one_in_use(client, study, upload):
    upload("matrix.csv", b"probe,gallery,score\na,b,oops\n", study.entry.id)
    resolve_clash(study, *study.waiting, "replace")
    assert study.draft.file_names == ["matrix (upload 2).csv", "samples.csv"]
    with pytest.raises(InputError):
        study.publish(study.draft)
    assert study.load().scores[0].cells.mated == 240


def test_a_file_can_be_replaced_again_and_shows_its_own_direction(client, study, examples, upload):
    scores = pd.read_csv(examples / "matrix.csv", index_col=0)
    for sign in (-1, 1, -1):
        upload("matrix.csv", (sign * scores).to_csv().encode(), study.entry.id)
        resolve_clash(study, *study.waiting, "replace")
        study.publish(Draft.of(study).proposed)
        assert [loaded.distance for loaded in study.load().scores] == [sign < 0]


def test_names_stay_inside_the_study(client, study, upload):
    assert [safe_name(name) for name in ("../../a.csv", "C:\\x\\b.csv", "..")] == ["a.csv", "b.csv", "file"]
    upload("study.toml", b'[[scores]]\nfile = "../../other/files/matrix.csv"\n', study.entry.id)
    assert study.draft.file_names == ["matrix.csv"]


def test_other_sites_are_refused(client):
    assert client.get("/healthz").status_code == 200
    assert client.get("/healthz", headers={"Host": "elsewhere.example"}).status_code == 403
    assert client.post("/api/uploads", json={}, headers={"Origin": "http://elsewhere.example"}).status_code == 403


def test_bands_are_kept_with_the_study(workspace, study):
    study.set_band(Band.typed("focus", "0,4; 0,6", ""))
    levels = Workspace(workspace.folder).open(LOCAL_USER, study.entry.id).load().covariates.per_sample.focus_band
    assert levels.cat.categories.tolist() == ["up to 0.4", "over 0.4 to 0.6", "over 0.6"]
    with pytest.raises(InputError, match="in one band"):
        study.set_band(Band.typed("focus", "300", ""))
    with pytest.raises(InputError, match="rising"):
        Band.typed("focus", "29, 23", "")


def test_files_of_one_name_in_two_folders_stay_two(workspace, tmp_path):
    for name, mated in {"A": 9, "B": 7}.items():
        (tmp_path / "data" / name).mkdir(parents=True)
        (tmp_path / "data" / name / "scores.csv").write_text(f"{mated},1\n2,8\n")
    named = (f'[[scores]]\nfile = "{name}/scores.csv"\nalgorithm = "{name}"\n' for name in "AB")
    (tmp_path / "data/study.toml").write_text("".join(named))
    study = workspace.create(LOCAL_USER)
    uploads.copy_in(study, tmp_path / "data", ["A/scores.csv", "B/scores.csv", "study.toml"], None)
    assert {scores.algorithm: scores.mated.scores[0] for scores in study.load(study.draft).scores} == {"A": 9, "B": 7}


def test_a_photograph_job_does_not_bring_back_a_zip_that_was_removed(workspace, upload):
    with zipfile.ZipFile(content := io.BytesIO(), "w") as archive:
        for number in range(3):
            with archive.open(f"{number}.png", "w") as stream:
                Image.effect_noise((64, 64), 40).save(stream, "PNG")
    study = workspace.open(LOCAL_USER, upload("faces.zip", content.getvalue())[0])
    with pytest.raises(Outdated):
        PhotographJob(study).run(Runner(1, lambda *_: study.save_draft(StudySpec())))
    assert study.draft == StudySpec()


def test_renaming_reads_no_file_again(study):
    before = study.load()
    study.rename("Another")
    assert (study.load().name, study.load().scores) == ("Another", before.scores)
