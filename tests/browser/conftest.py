import os
import shutil

import pytest
from axe_playwright_python.sync_playwright import Axe
from playwright.sync_api import expect, sync_playwright

from tests.support.client import Server

QUIET = ["--disable-background-networking", "--disable-component-update", "--disable-sync"]


@pytest.fixture(scope="session")
def browser():
    names = filter(None, (os.environ.get("SCORELENS_CHROMIUM"), "chromium", "chromium-browser", "google-chrome"))
    path = next(filter(None, map(shutil.which, names)), None)
    if path is None:
        pytest.skip("no Chromium on the PATH, and none named in SCORELENS_CHROMIUM")
    expect.set_options(timeout=60_000)
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=path, args=QUIET)


@pytest.fixture(scope="session")
def link(browser, tmp_path_factory):
    """What the server prints, with its token."""
    with Server(tmp_path_factory.mktemp("workspace")) as server:
        yield server.link


@pytest.fixture
def address(link):
    return link.partition("?")[0]


@pytest.fixture
def errors():
    """What the browser's console complained of. A test that expects a complaint takes it out."""
    return []


@pytest.fixture
def page(browser, link, address, errors):
    context = browser.new_context(viewport={"width": 1366, "height": 768}, ignore_https_errors=True)
    page, requests = context.new_page(), []
    page.on("console", lambda message: message.type == "error" and errors.append(message.text))
    page.on("pageerror", lambda error: errors.append(str(error)))
    page.on("request", lambda request: requests.append(request.url))
    page.goto(link)
    yield page
    context.close()
    assert errors == []
    assert [url for url in requests if not url.startswith((address, "data:", "blob:"))] == []


@pytest.fixture
def add_files(page):
    def add(*paths):
        with page.expect_file_chooser() as chooser:
            page.locator(".drop-zone").click()
        chooser.value.set_files(paths)

    return add


@pytest.fixture
def open_study(page):
    def open_it():
        page.get_by_role("button", name="Open the study").click()
        expect(page.locator(".scores .scatterlayer .trace").first).to_be_attached()

    return open_it


@pytest.fixture
def pick(page):
    def choose(label, option):
        page.get_by_role("textbox", name=label).click()
        page.get_by_role("option", name=option, exact=True).click()
        page.keyboard.press("Escape")

    return choose


@pytest.fixture
def go_to(page):
    def go(title):
        page.locator("nav").get_by_text(title).click()
        expect(page.locator("h1")).to_have_text(title)

    return go


@pytest.fixture
def tab(page):
    return lambda name: page.get_by_role("tab", name=name).click()


@pytest.fixture
def check_access():
    """Fails on any serious or critical finding of axe-core."""

    def check(page):
        expect(page.locator("[data-dash-is-loading=true]")).to_have_count(0)
        # Or contrast would be measured halfway between two colours.
        page.add_style_tag(content="*, ::before, ::after { transition: none !important; }")
        found = Axe().run(page).response["violations"]
        serious = [violation for violation in found if violation["impact"] in ("serious", "critical")]
        faults = [f"{node['html']}: {node['failureSummary']}" for violation in serious for node in violation["nodes"]]
        assert faults == [], "\n".join(faults)

    return check
