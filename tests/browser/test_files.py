"""One file of each family through the Files page, and the Data page."""

import re
import shutil

import numpy as np
import pandas as pd
import pytest
from playwright.sync_api import expect

FAMILIES = {
    "bee": (["formats/bee/scores.mask", "formats/bee/scores.mtx"], "100 20 100 1,900"),
    "bob": (["formats/bob/scores-nonorm-openset-dev"], "100 10 50 950"),
    "kaldi": (
        [f"formats/kaldi/libri_test_f.{end}" for end in ("trials", "utt2dur", "scores", "spk2gender")],
        "734 16 548 11,196",
    ),
    "pyeer": (["formats/pyeer/exp1_false.txt", "formats/pyeer/exp1_true.txt"], "exp1 2,793 4,950"),
    "true pairs": (["formats/pyeer/cmc_true_pairs.txt", "formats/pyeer/cmc_scores.txt"], "85 257 85 21,760"),
    "matlab": (["formats/matlab/v5_iris_matchscore.mat"], "100 100 100 9,900"),
    "voxceleb": (
        ["voxceleb/resnetse34v2_H-eval_scores.csv.gz", "voxceleb/vox1_meta.csv"],
        "275,488 275,406 1,190 subjects",
    ),
}


def shows(page, cells):
    expect(page.locator("#preview")).to_contain_text(re.compile(r"\s*".join(cells.split())))


def answer(page, label):
    page.locator(".answers button", has_text=label).click()


def open_form(page, name):
    page.locator(".files").get_by_role("button", name=name, exact=True).click()
    expect(page.locator(".file h2")).to_have_text(name)


@pytest.mark.parametrize("family", FAMILIES)
def test_real_files_need_no_choice(page, add_files, open_study, reference, family):
    names, cells = FAMILIES[family]
    add_files(*(reference / "data" / name for name in names))
    shows(page, cells)
    open_study()


def test_gbu_from_one_archive(page, add_files, open_study, reference, tmp_path):
    (folder := tmp_path / "gbu").mkdir()
    for path in (reference / "data/gbu").iterdir():
        shutil.copyfile(path, folder / path.name)
    for name in ("Good", "Bad", "Ugly"):
        head = f"S2\nGBU_{name}_Target.xml\nGBU_{name}_Query.xml\nMF 1085 1085 xV4\x12\n".encode()
        (folder / f"PCA_{name}.mtx").write_bytes(head + (np.eye(1085) + np.arange(1085) % 2).astype("<f4").tobytes())
    add_files(shutil.make_archive(folder, "zip", folder))
    shows(page, " ".join(f"PCA {name} 1,085 1,085 3,297 1,173,928" for name in ("Good", "Bad", "Ugly")))
    open_study()


def test_what_is_ambiguous_is_asked_and_the_choices_work_in_a_command(
    page, add_files, pick, command, examples, tmp_path
):
    samples = pd.read_csv(examples / "samples.csv").assign(taken=["01/02/2024", "03/04/2024"] * 100)
    samples.to_excel(tmp_path / "samples.xlsx", index=False)
    people = np.random.default_rng(0).normal(size=(40, 8)).repeat(5, axis=0)
    vectors = people + np.random.default_rng(1).normal(size=(200, 8)) / 3
    np.savez(tmp_path / "net.npz", small=vectors[:, :4], large=vectors, ids=samples.iloc[:, 0].to_numpy(str))
    add_files(tmp_path / "net.npz", tmp_path / "samples.xlsx")
    expect(page.locator(".question")).to_contain_text("holds several parts")
    answer(page, "large")
    shows(page, "200 200 400 19,500")
    expect(page.locator(".files")).to_contain_text("Joins 200 of 200 samples")
    expect(page.locator(".files .unused")).to_contain_text("net.npz::small")
    expect(page.locator(".question")).to_contain_text("taken: 2024-02-01 to 2024-04-03")
    answer(page, "Day first")
    expect(page.locator("#preview")).to_contain_text(re.compile("Covariates:.*taken"))
    open_form(page, "net.npz::large")
    pick("Compare by", "Euclidean")
    expect(page.locator("#preview")).to_contain_text("compared by Euclidean distance")
    with page.expect_download() as saved:
        page.get_by_role("link", name="study.toml").click()
    saved.value.save_as(tmp_path / "study.toml")
    found = command("inspect", tmp_path / "study.toml", "--json")
    assert (found["scores"][0]["direction"], found["covariates"][-1]["values"]) == (
        "distance",
        "2024-02-01 to 2024-04-03",
    )


def test_the_data_page_zooms_crosses_and_filters(page, add_files, open_study, pick, reference):
    london = reference / "data/london"
    add_files(london / "dlib_resnet_smiling_x_neutral.csv", london / "covariates.csv")
    open_study()
    expect(page.locator(".cells")).to_contain_text("260,100")
    expect(page.locator(".suspects tbody tr")).to_have_count(20)

    page.get_by_role("tab", name="Matrix").click()
    expect(page.locator(".matrix .finding")).to_contain_text("best of up to 3 × 3")
    expect(page.locator(".matrix .hm image")).to_be_visible()
    box = page.locator(".matrix .nsewdrag").bounding_box()
    page.mouse.move(box["x"] + 30, box["y"] + 20)
    page.mouse.down()
    page.mouse.move(box["x"] + 130, box["y"] + 80, steps=10)
    page.mouse.up()
    expect(page.locator(".matrix .finding")).to_contain_text("Each tile is one comparison")
    page.reload()
    page.get_by_role("button", name="Show the whole matrix").click()
    expect(page.locator(".matrix .finding")).to_contain_text("best of up to 3 × 3")

    page.get_by_role("tab", name="Covariates and ids").click()
    expect(page.locator(".joins")).to_contain_text("Every id joined")
    pick("column", "pose")
    pick("across", "by gender")
    expect(page.locator(".counts h2")).to_have_text("pose by gender")

    pick("Keep only a subset", "gender")
    pick("Values", "female")
    page.get_by_role("button", name="Keep this subset").click()
    expect(page.locator(".top .subset")).to_have_text("Subset: gender = female")
    page.locator("nav").get_by_text("Accuracy").click()
    expect(page.locator(".det h2")).to_contain_text("(gender = female)")
    page.locator(".top .subset").click()
    page.get_by_title("Remove gender = female").click()
    expect(page.locator(".top .subset")).to_have_count(0)


def test_a_list_is_read_by_naming_its_columns_and_labels(page, add_files, pick, write, check_access):
    rows = (f"{'ja' if number % 2 else 'nein'};{number % 2 + number / 100:.2f};{number}" for number in range(40))
    add_files(write("\n".join(["Güte;Maß;Größe", *rows]), "Prüfung.csv"))
    pick("Its form", "A list of pairs")
    pick("Score columns", "Maß")
    pick("Label column", "Güte")
    expect(page.locator(".question")).to_contain_text("20 mated and 20 non-mated pairs, EER 0.00%")
    check_access(page)
    answer(page, "'ja' is mated")
    shows(page, "20 20")
    expect(page.locator(".file")).to_contain_text("ja")


def test_no_change_is_used_or_lost_without_a_word(page, add_files, open_study, go_to, examples, write, check_access):
    add_files(examples / "matrix.csv", examples / "samples.csv")
    open_study()
    go_to("Files")
    expect(page.locator(".files tbody tr")).to_have_count(2)
    expect(page.locator(".unsaved")).to_have_count(0)
    add_files(write((examples / "pairs.csv").read_text(), "matrix.csv"))
    expect(page.locator(".question")).to_contain_text("Replace or add?")
    answer(page, "Add it")
    shows(page, "240 9,360.* 240 1,178")
    page.get_by_title("Remove samples.csv").click()
    expect(page.locator("#preview")).to_contain_text("Saving deletes what the study no longer uses: samples.csv")
    go_to("Data")
    expect(page.locator(".unsaved")).to_contain_text("not saved")
    check_access(page)
    page.get_by_role("button", name="Discard").click()
    expect(page.locator(".unsaved")).to_have_count(0)
    go_to("Files")
    expect(page.locator(".files td:first-child")).to_have_text(["matrix.csv", "samples.csv"])


def test_a_condition_with_any_characters_can_be_removed(page, add_files, open_study, pick, examples, write):
    table = pd.read_csv(examples / "samples.csv").rename(columns={"focus": "Schärfe"})
    add_files(examples / "matrix.csv", write(table.to_csv(index=False), "samples.csv"))
    open_study()
    pick("Keep only a subset", "Schärfe")
    page.get_by_label("Value", exact=True).fill("0.4")
    page.get_by_role("button", name="Keep this subset").click()
    expect(page.locator(".top .subset")).to_have_text("Subset: Schärfe ≥ 0.4")
    page.get_by_title("Remove Schärfe ≥ 0.4").click()
    expect(page.locator(".top .subset")).to_have_count(0)
