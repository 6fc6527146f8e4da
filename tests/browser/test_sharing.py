"""A lab's server behind the real nginx with TLS, and a report that leaves it."""

import re
import shutil
import socket
import subprocess
from pathlib import Path

import pytest
from playwright.sync_api import expect
from scorelens.server.workspace import Workspace

from tests.support.client import Server, User

PASSWORD = "correct horse"
ODD = "<i>A</i> $x$ </script>"


@pytest.fixture(scope="module")
def certificate(tmp_path_factory):
    """A self-signed one for loopback, in one file with its key."""
    path = tmp_path_factory.mktemp("tls") / "lab.pem"
    request = "req -x509 -newkey ec -pkeyopt ec_paramgen_curve:prime256v1 -nodes -days 1 -subj /CN=lab"
    command = ["openssl", *request.split(), "-addext", "subjectAltName=IP:127.0.0.1", "-keyout", path, "-out", path]
    subprocess.run(command, check=True, capture_output=True)
    return path


@pytest.fixture(scope="module")
def link(browser, certificate, tmp_path_factory):
    """With the server block that the docs give."""
    nginx = shutil.which("nginx") or shutil.which("nginx", path="/usr/sbin")
    if nginx is None:
        pytest.skip("nginx is not installed")
    folder = tmp_path_factory.mktemp("lab")
    for name in ("ana", "ben"):
        Workspace(folder / "workspace").accounts.add(name, PASSWORD)
    root = Path(__file__).parents[2]
    site = re.search(r"```nginx(.*?)```", (root / "docs/server.md").read_text(), re.DOTALL)[1]
    with Server(folder / "workspace", "--prefix", "/scorelens", "--data-folder", str(root / "data/examples")) as server:
        with socket.create_server(("127.0.0.1", 0)) as free:
            port = free.getsockname()[1]
        ours = {
            "listen 443": f"listen 127.0.0.1:{port}",
            "http://127.0.0.1:8050": server.address.removesuffix("/scorelens"),
            "/etc/ssl/lab.pem": str(certificate),
            "/etc/ssl/lab.key": str(certificate),
        }
        for documented, own in ours.items():
            assert documented in site
            site = site.replace(documented, own)
        scratch = " ".join(
            f"{kind}_temp_path {folder};" for kind in ("client_body", "proxy", "fastcgi", "uwsgi", "scgi")
        )
        (folder / "nginx.conf").write_text(
            f"daemon off; master_process off; pid {folder}/pid; events {{}} http {{ access_log off; {scratch} {site} }}"
        )
        with subprocess.Popen([nginx, "-e", "stderr", "-c", folder / "nginx.conf"]) as proxy:
            try:
                while not (folder / "pid").exists():
                    assert proxy.poll() is None
                yield f"https://127.0.0.1:{port}/scorelens/"
            finally:
                proxy.terminate()


def test_a_login_stays_on_tls_and_the_proxy_tells_visitors_apart(link, certificate):
    def visitor(source):
        session = User(link).session
        session.verify = str(certificate)
        session.get_adapter(link).init_poolmanager(1, 1, source_address=(source, 0))
        return session

    user, stranger = visitor("127.0.0.1"), visitor("127.0.0.2")
    assert [user.get(link + path).status_code for path in ("healthz", "_dash-layout")] == [200, 401]
    form = user.get(f"{link}studies/1/data?fmr=1%25", headers={"Accept": "text/html"}).url
    assert form.startswith(f"{link}login?next=")
    guesses = [
        stranger.post(form, {"name": "ana", "password": "guess"}, headers={"X-Forwarded-For": f"192.0.2.{number}"})
        for number in range(6)
    ]
    assert [guess.status_code for guess in guesses] == [401] * 5 + [429]
    entered = user.post(form, {"name": "ana", "password": PASSWORD})
    assert (entered.status_code, entered.url) == (200, f"{link}studies/1/data?fmr=1%25")
    assert {(cookie.secure, cookie.path) for cookie in user.cookies} == {(True, "/scorelens")}


def log_in(page, name):
    page.get_by_label("Name").fill(name)
    page.get_by_label("Password").fill(PASSWORD)
    page.keyboard.press("Enter")
    expect(page.get_by_role("button", name="Log out")).to_be_visible()
    expect(page.locator("header").get_by_text(name, exact=True)).to_be_visible()


def test_upload_share_and_report_under_a_prefix(
    page, address, add_files, open_study, pick, examples, tmp_path, check_access
):
    log_in(page, "ana")
    add_files(examples / "matrix.csv")
    page.get_by_label("Algorithm").fill(ODD)
    page.get_by_label("Algorithm").blur()
    expect(page.locator("#preview")).to_contain_text(ODD)
    page.get_by_text("Or copy large files").click()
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
    for _ in range(2):  # picking the same name again must not clear the box
        pick("Account", "ben")
    page.get_by_text("May edit", exact=True).click()
    page.get_by_role("button", name="Share", exact=True).click()
    expect(page.locator(".conditions")).to_have_text("ben may edit")
    pick("Account", "ben")
    page.get_by_text("May read", exact=True).click()
    page.get_by_role("button", name="Share", exact=True).click()
    expect(page.locator(".conditions")).to_have_text("ben may read")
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
