"""How long a user of the demo waits in a real browser: `python -m benchmarks.speed.waiting`.

The first run has an empty workspace and no compiled code, neither Python's nor numba's. The second has both.
"""

import os
import shutil
import tempfile
import time
from collections.abc import Callable, Iterator
from pathlib import Path

from playwright.sync_api import Page, expect, sync_playwright

from tests.support.client import Server

QUIET = ["--disable-background-networking", "--disable-component-update"]


def waits(page: Page, workspace: Path) -> Iterator[tuple[str, float]]:
    def wait(act: Callable[[], object], place: str, text: str) -> float:
        started = time.perf_counter()
        act()
        shown = "([place, text]) => [...document.querySelectorAll(place)].some((e) => e.textContent.includes(text))"
        page.wait_for_function(shown, arg=[place, text], timeout=120_000)
        return time.perf_counter() - started

    def settled() -> None:
        expect(page.locator(".job, [data-dash-is-loading=true]")).to_have_count(0, timeout=120_000)
        page.wait_for_timeout(1_000)

    def typing(label: str, value: str) -> Callable[[], None]:
        page.get_by_role("textbox", name=label).fill(value)
        return lambda: page.keyboard.press("Enter")

    started = time.perf_counter()
    with Server(workspace, "--demo") as server:
        wait(lambda: page.goto(server.link), "h1", "Find out")
        yield "The first page", time.perf_counter() - started
        yield "The demo's strata plot", wait(page.get_by_text("Open the synthetic").click, ".strata .legend", "Ugly")
        yield "Its 2,000 replicates", wait(lambda: None, ".strata .caption", "2,000 resamples")
        page.locator("nav").get_by_text("Report").click()
        wait(lambda: None, "h2", "Findings")
        page.wait_for_timeout(20_000)  # the rest of the demo's preparation
        page.locator("nav").get_by_text("Covariates").click()
        settled()
        yield "Another partition's maps", wait(page.locator(".section").get_by_text("Bad").click, ".map h2", "in Bad")
        page.get_by_text("Estimation").click()
        seed = str(time.time_ns() % 10**6)
        reseeded = wait(typing("Seed", seed), ".strata .job", "Resampling")
        yield "2,000 new replicates", reseeded + wait(lambda: None, ".strata .caption", "2,000 resamples")
        yield "Failure prediction", wait(page.locator("nav").get_by_text("Failure").click, ".mret .legend", "Weibull")
        settled()
        yield "Another decision point", wait(typing("Decision point", "1"), ".decision .finding", "= 0.934")
        yield "Accuracy", wait(page.locator("nav").get_by_text("Accuracy").click, ".det .legend", "Matcher A")
        settled()
        yield "The ROC in place of the DET", wait(page.get_by_text("ROC", exact=True).click, ".det h2", "Receiver")


def main() -> None:
    with tempfile.TemporaryDirectory() as folder, sync_playwright() as playwright:
        os.environ |= {"NUMBA_CACHE_DIR": f"{folder}/numba", "PYTHONPYCACHEPREFIX": f"{folder}/python"}
        os.environ.pop("PYTHONDONTWRITEBYTECODE", None)
        browser = playwright.chromium.launch(executable_path=shutil.which("chromium"), args=QUIET)
        for run in ("First run", "Second run"):
            print(run)
            page = browser.new_page(viewport={"width": 1366, "height": 768})
            for what, seconds in waits(page, Path(folder, "workspace")):
                print(f"  {what:30}{seconds:6.2f} s", flush=True)
            page.close()


if __name__ == "__main__":
    main()
