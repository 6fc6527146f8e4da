import shutil

from playwright.sync_api import expect


def test_from_a_zip_of_photographs_to_thumbnails(page, add_files, open_study, reference, tmp_path, check_access):
    def has_loaded(selector):
        page.wait_for_function("selector => document.querySelector(selector)?.naturalWidth > 0", arg=selector)

    add_files(shutil.make_archive(tmp_path / "london", "zip", reference / "data/london/photos"))
    page.get_by_label("The probes are").fill("expression=smilng")
    page.get_by_role("button", name="Run", exact=True).click()
    expect(page.locator(".job")).to_contain_text("Did you mean 'smiling'")
    check_access(page)
    page.get_by_label("The probes are").fill("expression=smiling")
    page.get_by_role("button", name="Run", exact=True).click()
    expect(page.locator("#preview")).to_contain_text("LRPCA")
    open_study()
    has_loaded(".suspects .thumbnails img")
    check_access(page)
    page.get_by_role("tab", name="How LRPCA sees a face").click()
    expect(page.locator(".regions img")).to_have_count(14 * 7)
    check_access(page)
    page.locator("nav").get_by_text("Failure prediction").click()
    has_loaded("#probes .thumbnails img")
    check_access(page)


def test_the_real_demo_is_one_click_away(page):
    page.get_by_role("button", name="Or open a real one").click()
    expect(page.locator(".verdict .finding")).to_contain_text("PCA")
