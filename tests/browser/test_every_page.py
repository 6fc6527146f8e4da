"""Each page and tab, in light and in dark."""

import re

from playwright.sync_api import expect
from scorelens.components.glossary import terms_in
from scorelens.components.pages import PAGES

EVERYDAY = {"CSV", "MATLAB", "BEE", "PDF", "PNG", "SVG", "AT"}


def test_every_page_is_accessible_and_explains_its_abbreviations(page, add_files, open_study, examples, check_access):
    def check():
        for scheme in ("dark", "light"):
            page.emulate_media(color_scheme=scheme)
            expect(page.locator("html")).to_have_attribute("data-mantine-color-scheme", scheme)
            check_access(page)
        for word in set(re.findall(r"\b(?:type )?[A-Z]{2,}\b", page.locator(".page").inner_text())) - EVERYDAY:
            assert terms_in(word), f"{word} is not explained on {page.url}"

    expect(page.locator(".drop-zone")).to_be_visible()
    check()
    add_files(examples / "matrix.csv", examples / "pairs.csv", examples / "samples.csv")
    open_study()
    study = page.url.removesuffix("/data")
    for slug, shown in PAGES.items():
        page.goto(f"{study}/{slug}?bootstrap=100")
        expect(page.locator("h1")).to_have_text(shown.title)
        for name in page.get_by_role("tab").all_inner_texts() or [None]:
            if name:
                page.get_by_role("tab", name=name).click()
                expect(page.get_by_role("tabpanel", name=name)).to_be_visible()
            expect(page.locator(".job, .problem, .working")).to_have_count(0)
            if page.locator(".mret").count():  # the script of its grid loads late
                expect(page.locator(".ag-cell").first).to_be_visible()
            check()
