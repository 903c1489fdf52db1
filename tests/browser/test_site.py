import json
from urllib.parse import unquote, urlparse

import pytest

from natstat_core.publish import chapters

pytestmark = pytest.mark.browser

SOURCE = chapters.source_folder()
PAGES = [
    file.relative_to(SOURCE).with_suffix(".html").as_posix()
    for file in sorted([*SOURCE.glob("book/**/*.md"), *SOURCE.glob("notebooks/*.ipynb")])
]
PHONE = {"width": 390, "height": 800}


@pytest.mark.parametrize("name", PAGES)
def test_a_page_is_whole_and_fits_a_phone(visit, html, address, name):
    page = visit(name, viewport=PHONE)
    page.wait_for_function(
        "[...document.querySelectorAll('.math')].every(m => m.querySelector('mjx-container'))"
    )
    assert page.locator("mjx-merror, .output.stderr, .output.traceback").count() == 0
    assert page.evaluate("[...document.images].every(i => i.naturalWidth > 0 && i.alt)")
    assert page.evaluate("document.documentElement.scrollWidth") <= PHONE["width"]
    links = page.eval_on_selector_all("article a[href]", "links => links.map(link => link.href)")
    for link in links:
        if link.startswith(address):
            assert (html / unquote(urlparse(link).path).lstrip("/")).exists(), link


def test_the_contents_button_works_on_a_phone(visit):
    page = visit("book/index.html", viewport=PHONE)
    page.locator("button.primary-toggle:visible").click()
    page.locator(".bd-sidenav a:visible", has_text="Scorecard").click()
    page.wait_for_url("**/scorecard.html")


def test_the_scorecard_shows_every_claim_and_links_to_it(visit, html):
    rows = json.loads((html.parent / "scorecard.json").read_text())
    page = visit("book/scorecard.html")
    shown = page.locator(".natstat-claim").evaluate_all(
        "all => all.map(card => [card.id, card.querySelector('.verdict').innerText])"
    )
    assert rows and sorted(shown) == sorted([row["id"], row["verdict"]] for row in rows)
    assert shown[-1][0].startswith("beyond-")
    for row in rows:
        chapter = (html / "notebooks" / f"{row['chapter']}.html").read_text()
        assert f'id="{row["id"]}"' in chapter


def test_nothing_published_holds_a_path_of_this_machine(html):
    files = [file for file in html.parent.rglob("*") if file.suffix in (".html", ".ipynb", ".json")]
    assert files and not [file for file in files if f"{SOURCE}/" in file.read_text()]
