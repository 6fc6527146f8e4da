"""Five evaluators' questions, each from its files to its answer, with no formula typed."""

import re

import pytest
from playwright.sync_api import expect
from scorelens.server.workspace import Workspace

from tests.support.client import Server

PROJECTOR = {"width": 1280, "height": 720}


@pytest.fixture
def offline_report(page, tmp_path):
    def download():
        with page.expect_download(timeout=120_000) as saved:
            page.get_by_text("Download the report").click(timeout=120_000)
        saved.value.save_as(tmp_path / "report.html")
        offline = page.context.browser.new_context(offline=True, viewport=page.viewport_size).new_page()
        offline.goto((tmp_path / "report.html").as_uri())
        return offline

    return download


def test_is_a_speaker_system_worse_for_women_or_some_nationalities(
    page, reference, add_files, open_study, go_to, tab, pick, offline_report, check_access
):
    add_files(*(reference / "data/voxceleb" / name for name in ("resnetse34v2_H-eval_scores.csv.gz", "vox1_meta.csv")))
    open_study()
    go_to("Accuracy")
    tab("Groups")
    expect(page.locator(".group-fmr .finding")).to_contain_text(re.compile("0.142% for f .* more than chance explains"))
    page.get_by_text("See whether the gap remains").click()
    answer = "differs by Nationality. The data cannot tell whether verification differs by Gender"
    expect(page.locator(".strata .finding")).to_contain_text(answer)
    go_to("Report")
    report = offline_report()
    expect(report.locator(".summary")).to_contain_text(answer)
    expect(report.locator(".summary")).to_contain_text(re.compile(r"91\.5% .* for UK and 73\.0% .* for Norway"))
    expect(report.locator(".summary .terms")).to_contain_text("same subject wrongly rejected")
    check_access(report)


def test_which_face_matcher_to_buy_and_under_which_poses_it_fails(
    page, reference, add_files, open_study, go_to, pick, check_access
):
    london = reference / "data/london"
    add_files(*sorted(london.glob("*smiling*")), london / "covariates.csv")
    open_study()
    go_to("Compare")
    expect(page.locator(".verdict .finding")).to_contain_text("dlib_resnet_smiling_x_neutral is better than lbp")
    pick("Condition", "Pose")
    expect(page.locator(".conditions-compared .finding")).to_contain_text(
        re.compile("from 0% for front/profile, profile/front, .* to 99.0% for front/front")
    )
    expect(page.locator(".conditions-compared .point")).to_have_count(18)
    check_access(page)
    go_to("Report")
    expect(page.locator("dl.findings")).to_contain_text("By pose, the observed verification rate", timeout=120_000)


def test_which_searches_to_check_and_whether_fusion_helps(page, reference, add_files, go_to, tab, check_access):
    add_files(*(reference / "data/bssr1" / name for name in ("face-C.csv", "finger-left.csv")))
    expect(page.locator("#preview")).to_contain_text("finger-left")
    face, finger = (page.locator(".question", has_text=name) for name in ("face-C.csv", "finger-left.csv"))
    expect(face).to_contain_text(re.compile("The rows.*rank-1 457 of 517The columns.*rank-1 461 of 517"))
    expect(page.get_by_role("button", name="Open the study")).to_be_disabled()
    check_access(page)
    for question in (face, finger):
        question.get_by_role("button", name="The columns").click()
        expect(question).to_have_count(0)
    page.get_by_role("button", name="Open the study").click()
    go_to("Failure prediction")
    expect(page.locator(".mret .finding")).to_contain_text("wrong in 56 of 517 searches")
    expect(page.locator(".ag-cell").first).to_be_visible()  # the grid's script loads late
    check_access(page)
    page.get_by_text("has a list of its own").click()
    expect(page.locator(".to-check .finding")).to_contain_text("of the 56 wrong top matches")
    check_access(page)
    tab("Algorithms and fusion")
    expect(page.locator(".fusion .finding")).to_contain_text("against 461 for face-C")
    page.get_by_role("button", name="Add it to the study").click()
    expect(page.locator(".mret h2")).to_contain_text("Fusion (auto)")
    go_to("Compare")
    expect(page.locator(".verdict .finding")).to_contain_text("Fusion (auto) is better than each of the others")


def test_a_talk_on_the_demo(page, go_to, offline_report):
    def fits_the_screen(shown, selector):
        box = shown.locator(selector).first.bounding_box()
        return box["x"] + box["width"] <= PROJECTOR["width"] and box["y"] + box["height"] <= PROJECTOR["height"]

    page.set_viewport_size(PROJECTOR)
    page.get_by_role("button", name="Open the synthetic demo").click()
    expect(page.locator(".strata")).to_contain_text("from 2,000 resamples", timeout=120_000)
    page.get_by_title("Hide or show the settings").click()
    page.wait_for_function("document.querySelector('.strata .main-svg')?.clientWidth > 1150")
    assert fits_the_screen(page, ".strata .main-svg")
    go_to("Failure prediction")
    expect(page.locator(".mret .point")).to_be_visible()
    assert fits_the_screen(page, ".mret .main-svg")

    go_to("Report")
    slides = offline_report()
    slides.get_by_role("button", name="Present").click()
    count = slides.locator(".slide").count()
    for number in range(2, count + 1):
        slides.keyboard.press("ArrowRight")
        expect(slides.locator("#place")).to_have_text(f"{number} / {count}")
        expect(slides.locator(".current figcaption")).to_contain_text("synthetic")
        assert fits_the_screen(slides, ".current .main-svg")
        assert slides.locator(".current .main-svg").first.bounding_box()["height"] > 400


def test_a_shared_link_by_keyboard_in_the_dark(browser, examples, tmp_path, check_access):
    workspace = Workspace(tmp_path)
    for name in ("owner", "colleague"):
        workspace.accounts.add(name, "correct horse")
    page = browser.new_context(color_scheme="dark", viewport={"width": 1280, "height": 800}).new_page()

    def reach(target, key="Tab"):
        expect(target).to_be_visible()
        for _ in range(60):
            if target.evaluate("element => element === document.activeElement"):
                return
            page.keyboard.press(key)
        pytest.fail(f"{key} never reaches {target}")

    with Server(tmp_path) as server:
        files = {name: (examples / name).read_bytes() for name in ("matrix.csv", "samples.csv")}
        study = server.user("owner", "correct horse").add_study(files)
        workspace.open("owner", study).share("colleague", "read")
        page.goto(f"{server.address}/studies/{study}/accuracy?fmr=0.01")
        check_access(page)
        reach(page.get_by_label("Name"))
        page.keyboard.type("colleague")
        page.keyboard.press("Tab")
        page.keyboard.type("correct horse\n")
        expect(page.locator(".det .finding")).to_contain_text("FMR of 1%")
        expect(page.locator("html")).to_have_attribute("data-mantine-color-scheme", "dark")
        expect(page).to_have_title("Accuracy · matrix · scorelens")

        page.keyboard.press("Tab")
        page.keyboard.press("Enter")  # skips to the results
        page.keyboard.press("Tab")
        expect(page.get_by_role("tab", name="Error rates")).to_be_focused()
        reach(groups := page.get_by_role("tab", name="Groups"), "ArrowRight")
        page.keyboard.press("Enter")
        expect(page.locator(".group-fnmr")).to_be_visible()
        expect(groups).to_be_focused()
        expect(groups).to_have_css("outline-style", "solid")

        reach(terms := page.locator(".group-fnmr .terms-button"))
        page.keyboard.press("Enter")
        expect(page.locator(".glossary")).to_contain_text("wrongly rejected")
        expect(page.locator(".glossary dl")).to_be_focused()
        check_access(page)
        page.keyboard.press("Escape")
        expect(terms).to_be_focused()
        reach(page.locator(".group-fnmr").get_by_text("CSV"))
        with page.expect_download():
            page.keyboard.press("Enter")

        reach(page.get_by_role("textbox", name="Target false match rate"), "Shift+Tab")
        page.keyboard.press("Control+A")
        page.keyboard.type("5%")
        page.wait_for_url("**fmr=5*")
        reach(link := page.locator("nav").get_by_text("Failure prediction"), "Shift+Tab")
        page.keyboard.press("Enter")
        expect(link).to_have_attribute("aria-current", "page")
        expect(link).to_be_focused()
        reach(page.locator('#probes .ag-header-cell[col-id="probe"]'))
        for _ in range(3):
            page.keyboard.press("ArrowDown")
        page.keyboard.press("Space")
        expect(page.locator(".tail h2")).to_have_text("Tails of 2 probes")
        check_access(page)
    page.context.close()
