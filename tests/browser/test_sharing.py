"""A lab's server behind the real nginx, and a report that leaves it."""

import re
import shutil
import socket
import subprocess
from pathlib import Path

import pytest
from playwright.sync_api import expect
from scorelens.server.workspace import Workspace

from tests.support.client import Server

PASSWORD = "correct horse"
ODD = "<i>A</i> $x$ </script>"


@pytest.fixture(scope="module")
def link(browser, tmp_path_factory):
    """With the location block that the docs give."""
    nginx = shutil.which("nginx") or shutil.which("nginx", path="/usr/sbin")
    if nginx is None:
        pytest.skip("nginx is not installed")
    folder = tmp_path_factory.mktemp("lab")
    for name in ("ana", "ben"):
        Workspace(folder / "workspace").accounts.add(name, PASSWORD)
    root = Path(__file__).parents[2]
    location = re.search(r"location /scorelens/ \{.*?\}", (root / "docs/server.md").read_text(), re.DOTALL)[0]
    with Server(folder / "workspace", "--prefix", "/scorelens", "--data-folder", str(root / "data/examples")) as server:
        with socket.create_server(("127.0.0.1", 0)) as free:
            port = free.getsockname()[1]
        location = location.replace("http://127.0.0.1:8050", server.address.removesuffix("/scorelens"))
        scratch = " ".join(
            f"{kind}_temp_path {folder};" for kind in ("client_body", "proxy", "fastcgi", "uwsgi", "scgi")
        )
        site = f"access_log off; {scratch} server {{ listen 127.0.0.1:{port}; {location} }}"
        (folder / "nginx.conf").write_text(
            f"daemon off; master_process off; pid {folder}/pid; events {{}} http {{ {site} }}"
        )
        with subprocess.Popen([nginx, "-e", "stderr", "-c", folder / "nginx.conf"]) as proxy:
            try:
                while not (folder / "pid").exists():
                    assert proxy.poll() is None
                yield f"http://127.0.0.1:{port}/scorelens/"
            finally:
                proxy.terminate()


def log_in(page, name):
    page.get_by_label("Name").fill(name)
    page.get_by_label("Password").fill(PASSWORD)
    page.keyboard.press("Enter")
    expect(page.get_by_role("button", name="Log out")).to_be_visible()


def test_upload_share_and_report_under_a_prefix(
    page, address, add_files, open_study, pick, examples, tmp_path, check_access
):
    log_in(page, "ana")
    add_files(examples / "matrix.csv")
    page.get_by_label("Algorithm").fill(ODD)
    page.get_by_label("Algorithm").blur()
    expect(page.locator("#preview")).to_contain_text(ODD)
    page.get_by_text("Or take large files").click()
    pick("Files on the server", "samples.csv")
    check_access(page)
    page.get_by_role("button", name="Add", exact=True).click()
    expect(page.locator("#preview")).to_contain_text("glasses")
    open_study()
    with page.expect_download() as numbers:
        page.locator(".cells").get_by_text("CSV").click()
    assert "9360" in numbers.value.path().read_text()
    link = page.url.replace("/data", "/report?fmr=0.01&bootstrap=100")

    page.get_by_title("Rename, share or export").click()
    page.get_by_label("Study name").fill(f"Trial {ODD}")
    page.get_by_role("button", name="Rename").click()
    expect(page.locator(".study-name")).to_contain_text("Trial")
    pick("Account", "ben")
    page.get_by_role("button", name="Share", exact=True).click()
    expect(page.locator(".conditions")).to_contain_text("ben may read")
    check_access(page)
    page.get_by_role("button", name="Log out").click()
    expect(page.get_by_label("Password")).to_be_visible()

    page.goto(link)
    log_in(page, "ben")
    expect(page.locator("dl.findings")).to_contain_text(f"At a target FMR of 1%, {ODD} verifies")
    expect(page.locator("nav")).not_to_contain_text("Files")
    page.get_by_label("Failure prediction").uncheck()
    expect(page.locator("dl.findings")).not_to_contain_text("Failure prediction")
    with page.expect_download() as saved:
        page.get_by_text("Download the report").click()
    saved.value.save_as(tmp_path / "report.html")

    offline = page.context.browser.new_context(offline=True).new_page()
    complaints = []
    offline.on("pageerror", complaints.append)
    offline.goto((tmp_path / "report.html").as_uri())
    expect(offline.locator("h1")).to_have_text(f"Trial {ODD}")
    expect(offline.locator(".plot.js-plotly-plot")).to_have_count(offline.locator(".plot").count())
    expect(offline.locator(".legendtext", has_text=ODD).first).to_be_visible()
    assert len(offline.pdf()) > 50_000
    offline.get_by_role("button", name="Present").click()
    for _ in range(2):
        offline.keyboard.press("ArrowRight")
    expect(offline.locator(".current .finding")).to_contain_text("At a target FMR of 1%")
    offline.keyboard.press("Escape")
    expect(offline.locator(".summary")).to_be_visible()
    offline.context.close()
    assert complaints == []
