"""Files and folders dragged onto the page, by the browser's own handling of a drag from outside."""

import re
import shutil

import pytest
from playwright.sync_api import expect


@pytest.fixture
def drop(page):
    def drag_in(*paths):
        box, browser = page.locator(".drop-zone").bounding_box(), page.context.new_cdp_session(page)
        data = {"items": [], "files": list(map(str, paths)), "dragOperationsMask": 1}
        for kind in ("dragEnter", "dragOver", "drop"):
            browser.send(
                "Input.dispatchDragEvent", {"type": kind, "x": box["x"] + 20, "y": box["y"] + 20, "data": data}
            )
            if kind == "dragOver":
                expect(page.locator("body.dragging")).to_be_attached()

    return drag_in


def test_dropped_files_make_a_study(page, drop, open_study, examples):
    drop(examples / "matrix.csv", examples / "samples.csv")
    expect(page.locator("#preview")).to_contain_text("9,360")
    open_study()


def test_a_dropped_folder_gives_its_files_and_those_of_its_folders(page, drop, examples, tmp_path):
    (empty := tmp_path / "empty").mkdir()
    drop(empty)
    expect(page.locator(".messages .failed")).to_contain_text("The folder holds no files.")
    for matcher, example in (("old", "pairs.csv"), ("new", "matrix.csv")):
        (tmp_path / "trial" / matcher).mkdir(parents=True)
        shutil.copy(examples / example, tmp_path / "trial" / matcher / "scores.csv")
    shutil.copy(examples / "samples.csv", tmp_path / "trial")
    (tmp_path / "trial" / ".DS_Store").write_bytes(b"\0\0\0\1Bud1")
    named = (f'[[scores]]\nfile = "{name}/scores.csv"\nalgorithm = "{name}"\n' for name in ("old", "new"))
    (tmp_path / "trial" / "study.toml").write_text("".join(named) + '[[covariates]]\nfile = "samples.csv"\n')
    drop(tmp_path / "trial")
    expect(page.locator(".files td:first-child")).to_have_text(["old_scores.csv", "new_scores.csv", "samples.csv"])
    expect(page.locator("#preview")).to_contain_text(re.compile(r"old.*1,178.*new.*9,360"))
    expect(page.locator(".messages > div")).to_have_count(0)
