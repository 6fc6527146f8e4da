from playwright.sync_api import expect


def test_from_a_preset_to_a_plan_and_a_report(page, add_files, open_study, pick, tab, examples, check_access):
    add_files(examples / "matrix.csv", examples / "samples.csv")
    open_study()
    page.locator("nav").get_by_text("Requirements").click()
    pick("Preset", "FIDO, BioLevel 2+")
    expect(page.locator(".judged.fail .finding")).to_contain_text("with 80% confidence")
    expect(page.get_by_role("textbox", name="Highest FMR")).to_have_value("0.01%")
    page.get_by_role("textbox", name="Highest FMR").fill("20%")
    expect(page.locator(".judged.pass .point")).to_have_count(2)
    expect(page.locator(".limits .notes")).to_contain_text("with changes to max_fmr")
    check_access(page)

    tab("Plan a study")
    for label, value in (("Limit", "5%"), ("Expected rate", "0")):
        page.get_by_role("textbox", name=label, exact=True).fill(value)
        page.keyboard.press("Enter")
    expect(page.locator(".plan .finding")).to_contain_text("subjects, with 1 pair each")

    page.goto(page.url.partition("/requirements")[0] + "/report?sections=data")
    expect(page.locator(".findings dd").first).to_contain_text("Pass: with 80% confidence")
