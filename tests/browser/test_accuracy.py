from playwright.sync_api import expect


def test_from_rates_to_groups_to_the_model_and_a_verdict(page, add_files, open_study, pick, reference, tab):
    london = reference / "data/london"
    add_files(*sorted(london.glob("*smiling*")), london / "covariates.csv")
    open_study()
    page.locator("nav").get_by_text("Accuracy").click()
    expect(page.locator(".operating")).to_contain_text("1,878")
    page.get_by_text("ROC", exact=True).click()
    expect(page.locator(".det h2")).to_contain_text("Receiver operating")
    page.get_by_role("textbox", name="Target false match rate").fill("2,5%")
    expect(page.locator(".det .finding")).to_contain_text("FMR of 2.5%")
    pick("The threshold is set by", "A fixed value")
    page.get_by_role("textbox", name="Threshold", exact=True).fill("0.9644")
    page.keyboard.press("Enter")
    expect(page.locator(".det .finding")).to_contain_text("At the threshold 0.9644")

    tab("Searches")
    page.get_by_text("Search without the mates").click()
    expect(page.locator(".open-set .point")).to_have_count(4)  # two algorithms at two FPIRs
    tab("Quality")
    expect(page.locator(".discard .finding")).to_contain_text("predicts failure")
    tab("Groups")
    pick("Group by", "pose")
    expect(page.locator(".group-fnmr .point")).to_have_count(3)
    expect(page.locator(".between .hm image").first).to_be_attached()
    page.get_by_text("See whether the gap remains").click()
    expect(page.locator(".model code")).to_contain_text("pose_pair")

    page.locator("nav").get_by_text("Compare").click()
    expect(page.locator(".verdict .finding")).to_contain_text("Neither is better throughout")  # at dlib's threshold
    pick("The threshold is set by", "A target false match rate")
    expect(page.locator(".verdict .finding")).to_contain_text("dlib_resnet_smiling_x_neutral is better than lbp")
    expect(page.locator(".disagreement .point").first).to_be_attached()
