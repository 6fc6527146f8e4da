import re

import pandas as pd
from playwright.sync_api import expect


def test_london_from_upload_to_mret(page, add_files, reference, open_study, go_to):
    london = reference / "data/london"
    add_files(london / "dlib_resnet_smiling_x_neutral.csv", london / "covariates.csv")
    expect(page.locator("#preview")).to_contain_text("257,550")
    open_study()

    go_to("Covariates")
    expect(page.locator(".strata .finding")).to_contain_text("differs by pose")
    sharpness = page.locator(".map", has_text="Effect of sharpness")
    expect(sharpness.locator(".contourfill path").first).to_be_attached()

    formula = (
        "verified ~ probe_pose + gallery_pose + gender + poly(probe_sharpness, gallery_sharpness, 2) + (1|subject)"
    )
    page.locator("#formula").fill(formula)
    page.get_by_role("button", name="Fit this model").click()
    expect(page.locator(".model code")).to_have_text(formula)
    expect(page.locator(".strata")).to_contain_text("from 2,000 resamples of the subjects")
    expect(page.locator(".strata .scatterlayer .point")).to_have_count(8)
    expect(sharpness.locator(".contourfill path").first).to_be_attached()

    go_to("Failure prediction")
    expect(page.locator(".mret .scatterlayer .js-line")).to_have_count(8)  # seven predictors and a band
    cell = page.locator('#probes [row-index="4"] [col-id="probe"]')
    cell.click()
    expect(page.locator(".tail h2")).to_have_text(f"Tail of probe {cell.inner_text()}")
    title = page.locator(".tail h2").inner_text()
    page.reload()
    expect(page.locator(".tail h2")).to_have_text(title)


def test_the_demo_is_one_click_away_and_its_bootstrap_can_be_cancelled(page):
    page.get_by_role("button", name="Open the synthetic demo").click()
    expect(page.locator(".top .badge")).to_have_text("Synthetic")
    expect(page.locator(".map")).to_have_count(2)
    page.goto(f"{page.url}?model_bootstrap=100000")
    expect(page.locator(".strata")).to_contain_text("intervals from the model")
    page.reload()
    expect(page.get_by_role("progressbar")).to_have_attribute("aria-valuenow", re.compile(r"0\.\d+|[1-9]"))
    page.get_by_role("button", name="Cancel").click()
    expect(page.locator(".job")).to_contain_text("was cancelled")
    page.locator(".section").get_by_text("Bad").click()
    expect(page.locator(".map h2").first).to_contain_text("in Bad")

    with page.expect_download() as picture:
        page.locator(".strata .save-svg").click()
    assert "synthetic data" in picture.value.path().read_text()
    with page.expect_download() as numbers:
        page.locator(".strata").get_by_text("CSV").click()
    assert set(pd.read_csv(numbers.value.path()).by.dropna()) == {"Good", "Bad", "Ugly"}


def test_the_address_holds_the_settings(page, add_files, examples, open_study, pick, go_to):
    add_files(examples / "matrix.csv", examples / "samples.csv")
    open_study()
    go_to("Accuracy")
    pick("Target false match rate", "1%")
    expect(page.locator(".det .finding")).to_contain_text("FMR of 1%")
    assert page.url.endswith("fmr=1%25")
    page.go_back()
    expect(page.locator(".det .finding")).to_contain_text("FMR of 0.1%")
    expect(page.get_by_role("textbox", name="Target false match rate")).to_have_value("0.1%")


def test_settings_are_kept_until_they_are_reset(page, add_files, examples, open_study, pick, go_to):
    add_files(examples / "matrix.csv", examples / "samples.csv")
    open_study()
    go_to("Covariates")
    page.locator("#formula").fill("verified ~ gender + (1|subject)")
    expect(page.locator(".stale")).to_be_visible()
    page.get_by_role("button", name="Fit this model").click()
    expect(page.locator(".model code")).to_have_text("verified ~ gender + (1|subject)")
    expect(page.locator(".stale")).to_be_hidden()

    page.goto(page.url.partition("?")[0])
    expect(page.locator(".model code")).to_have_text("verified ~ gender + (1|subject)")
    page.get_by_role("button", name="Reset my settings").click()
    expect(page.locator(".model code")).to_contain_text("glasses_pair")


def test_lists_and_formula_follow_each_other_and_a_bad_formula_stays(
    page, add_files, examples, open_study, pick, go_to
):
    add_files(examples / "pairs.csv", examples / "samples.csv")
    open_study()
    go_to("Covariates")
    formula = page.locator("#formula")
    formula.fill("verified ~ gender + same_glasses + (1|subject)")
    formula.blur()
    expect(page.locator(".terms").first).to_contain_text("same_glasses")
    pick("Interactions", "gender × same_glasses")
    expect(formula).to_have_value("verified ~ gender + same_glasses + gender:same_glasses + (1|subject)")
    page.get_by_role("button", name="Fit this model").click()
    expect(page.locator(".model code")).to_contain_text("gender:same_glasses")
    go_to("Accuracy")
    go_to("Covariates")
    expect(page.locator(".model code")).to_contain_text("gender:same_glasses")

    for text, message in {
        "verified ~ gendre": "Did you mean 'gender'",
        "verified ~ eval('1')": "never run as code",
    }.items():
        formula.fill(text)
        page.get_by_role("button", name="Fit this model").click()
        expect(page.locator(".problem")).to_contain_text(message)
        expect(formula).to_have_value(text)
    page.goto(f"{page.url.partition('?')[0]}?fmr=0.99&saved=no")
    expect(page.locator(".problem")).to_contain_text("is constant")


def test_bad_files_get_one_message_and_what_was_entered_stays(page, add_files, examples, write, errors, open_study):
    add_files(write(bytes(range(256)), "notes.bin"))
    expect(page.locator(".messages .failed")).to_contain_text("notes.bin is in no format")
    assert "400" in errors.pop()

    distances = (100 - pd.read_csv(examples / "matrix.csv", index_col=0)).to_csv()
    add_files(write(distances, "distances.csv"))
    expect(page.locator("#preview")).to_contain_text("has no mated pairs")
    page.get_by_label("Algorithm").fill("Vendor <b>A</b>")
    page.get_by_label("Algorithm").blur()
    expect(page.locator("#preview")).to_contain_text("Vendor <b>A</b>")

    samples = (examples / "samples.csv").read_text()
    add_files(write(samples.replace("S07_3", "S07-3"), "samples.csv"))
    expect(page.locator(".problem")).to_contain_text("starting with 'S07_3'")
    expect(page.get_by_role("button", name="Open the study")).to_be_disabled()
    page.reload()
    expect(page.locator(".files")).to_contain_text("Vendor <b>A</b>")

    add_files(write(samples, "samples.csv"))
    page.get_by_role("button", name="Replace it").click()
    expect(page.locator(".answers .chosen")).to_contain_text(
        "Lower is better (chosen)240 mated and 9,360 non-mated pairs, EER 5.43%"
    )
    open_study()
    expect(page.locator(".scores")).to_contain_text("Distance (lower is more alike)")


def test_a_study_without_covariates_says_where_to_add_them(page, add_files, examples, open_study, go_to):
    add_files(examples / "matrix.csv")
    page.get_by_label("Subject pattern").fill("^(S..)_")
    page.get_by_label("Study name").fill("To delete")
    page.get_by_label("Study name").blur()
    expect(page.locator("#preview")).to_contain_text("40 subjects")
    open_study()
    go_to("Covariates")
    page.get_by_role("link", name="Add files").click()
    expect(page.locator("h1")).to_have_text("Files")
    add_files(examples / "samples.csv")
    expect(page.locator("#preview")).to_contain_text("glasses")
    page.get_by_title("Remove samples.csv").click()
    expect(page.locator("#preview")).to_contain_text("Covariates: none")

    page.locator("nav").get_by_text("Studies").click()
    page.once("dialog", lambda dialog: dialog.accept())
    page.get_by_title("Delete To delete").click()
    expect(page.get_by_title("Delete To delete")).to_have_count(0)


def test_the_rest_of_the_covariate_study(page, add_files, examples, open_study, pick, tab):
    add_files(examples / "matrix.csv", examples / "pairs.csv", examples / "samples.csv")
    open_study()
    page.goto(page.url.replace("/data", "/covariates?model_bootstrap=200"))
    page.get_by_role("button", name="As in the paper").click()
    expect(page.locator(".said")).to_contain_text("Changed the method")
    expect(page.locator(".strata")).to_contain_text("averaged over subjects")
    expect(page.locator(".strata")).to_contain_text("from 200 resamples")
    tab("Tests and differences")
    expect(page.locator(".tests")).to_contain_text("Kenward-Roger")
    page.locator(".section").get_by_text("Glasses").click()
    expect(page.locator(".differences")).to_contain_text("no/yes")

    tab("What if")
    before = page.locator(".rate td").first.inner_text()
    pick("Glasses", "no/yes")
    expect(page.locator(".rate td").first).not_to_have_text(before)
    expect(page.locator(".curve .js-line").first).to_be_attached()
    tab("Subjects and places")
    expect(page.locator(".ranking .point")).to_have_count(40)
    tab("Checks")
    expect(page.locator(".checks")).to_contain_text("Dispersion")

    tab("Select terms")
    expect(page.get_by_label("Use glasses_pair", exact=True)).to_be_checked()
    page.get_by_label("Use gender", exact=True).check()
    page.get_by_role("button", name="Use the ticked terms").click()
    expect(page.locator(".strata")).to_contain_text("optimistic")
    expect(page.locator("#formula")).to_have_value(re.compile("glasses_pair.*gender"))
    tab("Select terms")
    expect(page.get_by_label("Use gender", exact=True)).to_be_checked()
    tab("Rates")

    page.get_by_text("Cut a number into bands").click()
    page.get_by_label("Bands end at").fill("0.5")
    page.get_by_role("textbox", name="Names").fill("soft, sharp")
    page.get_by_role("button", name="Use these bands").click()
    expect(page.locator(".strata")).to_contain_text("soft/sharp")
    expect(page.locator(".model")).to_contain_text("soft is up to 0.5")
    page.get_by_text("Make partitions").click()
    page.get_by_role("textbox", name="Good, Bad and Ugly").click()
    page.get_by_role("option", name="From all algorithms' scores").click()
    expect(page.locator(".strata .legend")).to_contain_text("Ugly")
    expect(page.locator("#formula")).to_have_value(re.compile(r"\+ partition"))
    tab("What carries over")
    expect(page.locator(".carry-over")).to_contain_text("p: pairs")
    expect(page.locator(".universality")).to_contain_text("glasses_pair")


def test_meta_recognition_fusion_and_a_saved_predictor(
    page, address, add_files, reference, write, open_study, go_to, tab
):
    files = [reference / "data/bssr1" / name for name in ("face-C.csv", "finger-left.csv")]
    transposed = {path.name: pd.read_csv(path, index_col=0).T for path in files}
    add_files(*(write(frame.to_csv(), name) for name, frame in transposed.items()))
    open_study()
    go_to("Failure prediction")
    expect(page.locator(".best .finding")).to_contain_text("From the scores of face-C alone")
    before = page.locator(".decision .finding").inner_text()
    expect(page.locator(".mret .point")).to_be_visible()
    spot = page.locator(".mret .point").bounding_box()
    page.mouse.click(spot["x"] + spot["width"] / 2, spot["y"] + spot["height"] / 2 - 60, delay=100)
    expect(page.locator(".decision .finding")).not_to_have_text(before)
    page.locator(".probes").scroll_into_view_if_needed()
    for row in (3, 9):
        page.locator(f'#probes [row-index="{row}"] [col-id="probe"]').click(modifiers=["Control"])
    expect(page.locator(".tail h2")).to_have_text("Tails of 3 probes")

    tab("Tail size and fit")
    expect(page.locator(".sweep .finding")).to_contain_text("chosen on other subjects")
    tab("Learned predictor")
    page.locator(".referral .nsewdrag").click()
    expect(page.locator(".rules h2")).to_have_text("The promised error rate")
    page.get_by_label("What share of its searches will have no mate?").fill("1%")
    with page.expect_download() as saved:
        page.get_by_role("button", name="Save this predictor").click()
    expect(page.locator("#predictor-saved")).to_contain_text("assumes that 1% of searches have no mate")
    assert saved.value.suggested_filename == "face-C-predictor.json"
    tab("Algorithms and fusion")
    expect(page.locator(".fusion .finding")).to_contain_text("against 461 for face-C")
    page.get_by_role("button", name="Add it to the study").click()
    expect(page.locator(".mret h2")).to_contain_text("Fusion (auto)")
    go_to("Accuracy")
    expect(page.locator(".det h2")).to_contain_text("Fusion (auto)")

    page.goto(address)
    add_files(*(write(frame.rename(index="probe {}".format).to_csv(), name) for name, frame in transposed.items()))
    open_study()
    go_to("Failure prediction")
    tab("Learned predictor")
    page.locator("#predictor-upload input").set_input_files(write(saved.value.path().read_bytes(), "predictor.json"))
    expect(page.locator(".saved .finding")).to_contain_text("learned on face-C")
    tab("Which to distrust")
    with page.expect_download() as decisions:
        page.locator(".probes").get_by_text("CSV").click()
    assert 450 < pd.read_csv(decisions.value.path()).probability.gt(0.5).sum() < 470


def test_a_button_that_fails_says_why(page, add_files, write, open_study, go_to, tab, errors):
    rows = [f"{probe},{','.join(str(7 * place % 11) for place in range(12))}" for probe in ("p1", "p2", "q1", "q2")]
    head = "probe," + ",".join(f"g{place}" for place in range(12))
    add_files(write("\n".join([head, *rows[:2]]), "one.csv"), write("\n".join([head, *rows[2:]]), "other.csv"))
    open_study()
    go_to("Failure prediction")
    tab("Algorithms and fusion")
    page.get_by_role("button", name="Add it to the study").click()
    expect(page.locator(".messages .failed")).to_contain_text("no probe in common")
    expect(page.get_by_role("button", name="Add it to the study")).to_be_enabled()
    page.close()  # so that no complaint about the refusal comes later
    errors.clear()
