"""An evaluator's day with a real server. `.ci/windows.sh` runs it under Wine, and pytest elsewhere only by its name.

The matrices are large enough to be mapped into memory, which on Windows locks their files.
"""

import io
import json
import subprocess
import sys
import time
import zipfile

import numpy as np
import pandas as pd
import pytest
import scipy.io
from scorelens.analysis.study.mapped import SMALLEST_MAP

import scorelens
from tests.support.client import Server

SIDE = 1_100
SUBJECTS = np.arange(SIDE) // 2
PAGES = ("data", "accuracy", "accuracy?accuracy_tab=searches", "failures", "covariates?model_bootstrap=0")


def scores(seed):
    values = np.random.default_rng(seed).normal(size=(SIDE, SIDE)) + 3 * (SUBJECTS[:, None] == SUBJECTS)
    assert values.nbytes > SMALLEST_MAP
    return values


def saved(save, values):
    save(stream := io.BytesIO(), values)
    return stream.getvalue()


def npy(seed):
    return saved(np.save, scores(seed))


def table(side):
    frame = pd.DataFrame(
        {"subject": [f"s{subject}" for subject in SUBJECTS], "gender": np.where(SUBJECTS % 2, "f", "m")}
    )
    return frame.rename(index=f"{side}{{}}".format).to_csv(index_label="id").encode()


TABLES = {"probes.csv": table("p"), "gallery.csv": table("g")}


@pytest.fixture(scope="module")
def home(tmp_path_factory):
    home = tmp_path_factory.mktemp("home")
    for name in ("data", "temp"):
        (home / name).mkdir()
    with pytest.MonkeyPatch.context() as patch:
        for variable in ("TMPDIR", "TEMP", "TMP"):
            patch.setenv(variable, str(home / "temp"))
        yield home


@pytest.fixture(scope="module")
def user(home):
    with Server(home / "workspace", "--data-folder", str(home / "data")) as server:
        user = server.user()
        user.patience = 600
        yield user


def page(user, study, address):
    while '"poll"' in (text := user.page(f"/studies/{study}/{address}")):
        time.sleep(0.5)
    assert '"problem"' not in text, text[:1000]
    return text


def exported(user, study):
    with zipfile.ZipFile(io.BytesIO(user.get(f"/api/studies/{study}/study.zip").content)) as archive:
        return {name: archive.read(name) for name in archive.namelist()}


def delete(user, home, study):
    user.delete(study)
    assert not (home / "workspace" / "studies" / study).exists()


def test_upload_analyse_export_and_delete(user, home):
    study = user.add_study({"a.npy": npy(0), "b.npy": npy(1), **TABLES})
    for address in (*PAGES, "compare", "failures?failures_tab=algorithms"):
        page(user, study, address)
    archive = user.get(f"/api/studies/{study}/study.zip").content
    delete(user, home, study)
    copy = user.upload({"export.zip": archive})
    page(user, copy, "accuracy")
    assert exported(user, copy)["b.npy"] == npy(1)
    delete(user, home, copy)
    assert not list((home / "temp").glob("scorelens-*"))


def test_a_bootstrap_and_a_report_run_as_jobs(user, home):
    study = user.add_study({"a.npy": npy(0), **TABLES})
    assert "gender" in page(user, study, "covariates?model_bootstrap=100")
    assert "Findings" in page(user, study, "report")
    delete(user, home, study)


@pytest.mark.parametrize("is_saved", [True, False], ids=["saved", "never saved"])
@pytest.mark.parametrize(("name", "save"), [("a.npy", np.save), ("a.npz", np.savez)], ids=["npy", "npz"])
def test_a_matrix_is_replaced(user, home, name, save, is_saved):
    study = user.upload({name: saved(save, scores(0)), **TABLES})
    if is_saved:
        page(user, user.save(study), "accuracy")
    for seed in (1, 2):
        user.upload({name: (content := saved(save, scores(seed)))}, study=study)
        user.press(study, "replace")
        page(user, user.save(study), "accuracy")
        files = home / "workspace" / "studies" / study / "files"
        assert [path.read_bytes() == content for path in files.glob("a*")] == [True]
    delete(user, home, study)


def test_a_name_of_a_device_is_a_name_like_any_other(user, home):
    study = user.add_study({"con.npy": npy(0), "aux.csv": TABLES["probes.csv"]})
    assert "550 subjects" in page(user, study, "data") + user.page("/")
    assert {"con (upload 1).npy", "aux (upload 1).csv"} < exported(user, study).keys()
    delete(user, home, study)


def test_a_file_of_the_data_folder_may_be_rewritten_afterwards(user, home):
    for name, content in {"a.npy": npy(0), **TABLES}.items():
        (home / "data" / name).write_bytes(content)
    study = user.save(user.add_from_data_folder(["a.npy", *TABLES]))
    page(user, study, "data")
    (home / "data" / "a.npy").write_bytes(b"")
    page(user, study, "accuracy")
    assert exported(user, study)["a.npy"] == npy(0)
    delete(user, home, study)


def test_matlab_excel_and_parquet_files_are_read(user, home):
    probes, gallery = (pd.read_csv(io.BytesIO(content)) for content in TABLES.values())
    files = {
        "a.mat": saved(scipy.io.savemat, {"scores": scores(0)}),
        "probes.xlsx": saved(lambda stream, frame: frame.to_excel(stream, index=False), probes),
        "gallery.parquet": saved(lambda stream, frame: frame.to_parquet(stream), gallery),
    }
    page(user, study := user.add_study(files), "accuracy")
    delete(user, home, study)


def test_a_command_leaves_no_copy_of_a_text_matrix_and_agrees_with_python(home, tmp_path):
    np.savetxt(tmp_path / "a.csv", scores(0), "%.4f", ",")
    for name, content in TABLES.items():
        (tmp_path / name).write_bytes(content)
    command = [
        sys.executable,
        "-m",
        "scorelens",
        "verify",
        "a.csv",
        "--json",
        *(f"--covariates={name}" for name in TABLES),
    ]
    printed = subprocess.run(command, cwd=tmp_path, capture_output=True, check=True).stdout
    assert not list((home / "temp").glob("scorelens-*"))
    study = scorelens.load(tmp_path / "a.csv", covariates=[tmp_path / name for name in TABLES])
    assert json.loads(printed)["algorithms"] == json.loads(json.dumps(scorelens.verify(study).to_dict()))["algorithms"]
