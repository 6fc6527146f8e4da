import re

from playwright.sync_api import expect


def test_a_slow_page_shows_its_progress_and_can_be_cancelled_or_left(page, add_files, examples, open_study, go_to):
    add_files(examples / "matrix.csv", examples / "samples.csv")
    open_study()
    page.goto(page.url.replace("/data", "/accuracy?bootstrap=100000"))
    slow = page.locator(".messages .slow")
    expect(slow).to_contain_text("Resampling the subjects")
    expect(slow.locator("progress")).to_have_attribute("value", re.compile(r"0\.\d+"))
    slow.get_by_role("button", name="Cancel").click()
    expect(page.locator("#content")).to_contain_text("This was cancelled")
    expect(slow).to_have_count(0)

    page.get_by_role("link", name="Run it again").click()
    expect(slow).to_be_visible()
    go_to("Data")
    expect(slow).to_have_count(0)


def test_the_complaint_goes_and_the_page_is_drawn_once_the_server_is_back(
    page, add_files, examples, open_study, errors
):
    add_files(examples / "matrix.csv", examples / "samples.csv")
    open_study()
    page.context.set_offline(True)
    page.locator("nav").get_by_text("Accuracy").click()
    expect(page.locator(".messages")).to_contain_text("The server does not answer")
    page.context.set_offline(False)
    expect(page.locator(".det")).to_be_visible()
    expect(page.get_by_role("textbox", name="Target false match rate")).to_be_visible()
    expect(page.locator(".messages .failed")).to_have_count(0)
    errors.clear()
