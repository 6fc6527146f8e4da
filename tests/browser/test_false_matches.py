from playwright.sync_api import expect


def test_each_kind_of_error_keeps_its_own_model(page, add_files, examples, open_study, pick, go_to, check_access):
    add_files(examples / "matrix.csv", examples / "samples.csv")
    open_study()
    go_to("Covariates")
    formula, fitted = page.locator("#formula"), page.locator(".model code")
    formula.fill("verified ~ gender + (1|subject)")
    page.get_by_role("button", name="Fit this model").click()
    expect(fitted).to_have_text("verified ~ gender + (1|subject)")

    pick("Errors to explain", "False matches")
    expect(fitted).to_contain_text("matched ~ ")
    expect(page.get_by_role("tab")).to_have_text(["Rates", "Tests and differences", "What if", "Subjects"])
    check_access(page)
    formula.fill("matched ~ gender")
    page.get_by_role("button", name="Fit this model").click()
    expect(page.locator("#panel")).to_contain_text("two values of 'gender'")
    formula.fill("matched ~ same_gender")
    formula.blur()
    expect(page.locator(".terms").first).to_contain_text("same_gender")
    pick("Conditions", "glasses_pair")
    expect(formula).to_have_value("matched ~ same_gender + glasses_pair")
    page.get_by_role("button", name="Fit this model").click()
    expect(fitted).to_have_text("matched ~ same_gender + glasses_pair")

    pick("Errors to explain", "False non-matches")
    expect(fitted).to_have_text("verified ~ gender + (1|subject)")
    pick("Errors to explain", "False matches")
    expect(formula).to_have_value("matched ~ same_gender + glasses_pair")
