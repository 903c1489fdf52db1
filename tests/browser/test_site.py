import json
import re
from functools import cache
from urllib.parse import unquote, urlparse

import numpy as np
import pytest
from PIL import Image

from natstat_core._support.files import load_arrays
from natstat_core.publish import sources

pytestmark = pytest.mark.browser

SOURCE = sources.source_folder()
PAGES = [
    file.relative_to(SOURCE).with_suffix(".html").as_posix()
    for file in sorted([*SOURCE.glob("book/**/*.md"), *SOURCE.glob("notebooks/*.ipynb")])
]
PHONE = {"width": 390, "height": 800}


@cache
def anchors(file):
    return set(re.findall(r' id="([^"]+)"', file.read_text(encoding="utf-8")))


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
            parts = urlparse(link)
            target = html / unquote(parts.path).lstrip("/")
            assert target.exists(), link
            assert not parts.fragment or unquote(parts.fragment) in anchors(target), link


def test_the_contents_button_works_on_a_phone(visit):
    page = visit("book/index.html", viewport=PHONE)
    page.locator("button.primary-toggle:visible").click()
    page.locator(".bd-sidenav a:visible", has_text="Scorecard").click()
    page.wait_for_url("**/scorecard.html")


def test_the_scorecard_shows_every_claim_and_links_to_it(visit, html):
    rows = json.loads((html.parent / "scorecard.json").read_text())
    page = visit("book/scorecard.html")
    shown = page.locator(".natstat-scorecard tbody tr").evaluate_all(
        "all => all.map(row => [row.id.slice(4), row.dataset.verdict])"
    )
    assert rows and shown == [[row["id"], row["verdict"]] for row in rows]
    chapters = list(sources.chapter_defaults(SOURCE))
    assert rows == sorted(rows, key=lambda row: chapters.index(row["chapter"]))
    for row in rows:
        chapter = (html / "notebooks" / f"{row['chapter']}.html").read_text()
        assert f'id="{row["id"]}"' in chapter


def test_the_scorecard_filters_and_a_row_leads_to_its_figure_and_its_claim(visit, html):
    rows = json.loads((html.parent / "scorecard.json").read_text())
    page = visit("book/scorecard.html")
    page.get_by_label("Source").select_option(rows[0]["paper"])
    page.get_by_label("Verdict").select_option(rows[0]["verdict"])
    alike = [
        r for r in rows if (r["paper"], r["verdict"]) == (rows[0]["paper"], rows[0]["verdict"])
    ]
    visible = page.locator(".natstat-scorecard tbody tr:visible")
    assert visible.count() == len(alike) < len(rows)
    page.get_by_label("Words").fill(rows[0]["claim"].upper())
    assert visible.count() == 1
    assert visible.locator("a").first.get_attribute("href").endswith(f"#{rows[0]['figure']}")
    visible.locator("a").last.click()
    page.locator(f"#{rows[0]['id']} dl").wait_for(state="visible")


def test_every_array_of_a_figure_has_named_axes(html):
    unnamed = []
    for file in html.glob("figures/*.npz"):
        _, arrays, about = load_arrays(file)
        unnamed += [(file.stem, k) for k, a in arrays.items() if len(about["axes"][k]) != a.ndim]
    assert not unnamed


@pytest.mark.parametrize(
    ("query", "explains"), [("reverse phi", "motion"), ("polarity", "edges|pair|occlusion")]
)
def test_search_puts_the_chapter_that_explains_a_term_first(visit, query, explains):
    page = visit(f"search.html?q={query}")
    first = page.locator("#search-results li a").first.get_attribute("href")
    assert re.match(f"notebooks/.*({explains})", first)


def test_a_notebook_is_saved_from_disk_as_plain_markdown(browser, html):
    with browser.new_context() as context:
        page = context.new_page()
        page.goto((html / "notebooks" / "primer.html").as_uri())
        with page.expect_download() as saving:
            page.locator("a[href$='primer.ipynb']").dispatch_event("click")
        assert saving.value.suggested_filename == "primer.ipynb"
        text = saving.value.path().read_text(encoding="utf-8")
    assert json.loads(text)["cells"] and "{glue:" not in text


def test_on_a_phone_nothing_is_cut_off_unsaid_and_the_drawer_closes(visit):
    page = visit("notebooks/real_people.html", viewport={"width": 320, "height": 700})
    page.locator("div.math.scrolls").first.wait_for()
    page.locator("div.highlight.scrolls:visible").first.wait_for()
    picture = page.locator(".natstat-figure img").first
    assert picture.bounding_box()["width"] < 320
    picture.click()
    assert picture.bounding_box()["width"] > 600
    page.locator("button.secondary-toggle:visible").click()
    page.locator("dialog[open] a", has_text="Exercises").click()
    assert page.locator("dialog[open]").count() == 0


def test_one_click_opens_a_solution_and_its_code(visit):
    solution = visit("notebooks/gestalt.html").locator(".natstat-solution:has(pre)").first
    assert not solution.locator("pre").first.is_visible()
    solution.locator("summary").click()
    assert solution.locator("pre").first.is_visible()


def test_the_index_has_all_the_figures_of_the_papers(visit, html):
    published = {
        "geisler2009": [*range(1, 14), "s1"],
        "kim2018": [
            *range(1, 10),
            *["2s1", "2s2", "2s3", "2s4", "2s5", "4s1", "5s1", "6s1", "6s2", "8s1", "9s1"],
        ],
        "zheng1992": [2, 3],
        "grunewald1997": range(1, 6),
    }
    wanted = {f"{paper}-{number}" for paper, numbers in published.items() for number in numbers}
    links = visit("book/figures.html").locator("article td:first-child a")
    listed = set(links.evaluate_all("all => all.map(link => link.hash.slice(1))"))
    assert len(wanted) == 41 and wanted <= listed
    assert listed == {file.stem for file in html.glob("figures/*.png")}


def test_the_front_page_fits_a_screen_and_leads_on(visit):
    page = visit("book/index.html", viewport={"width": 1366, "height": 768})
    box = page.locator(".natstat-findings").bounding_box()
    assert box["y"] + box["height"] <= 768
    page.get_by_role("link", name="Play with an ideal observer").click()
    page.locator(".natstat-occluder").wait_for()


def test_the_cover_is_the_figure_that_the_book_draws(html):
    files = SOURCE / "book" / "_static" / "cover.webp", html / "figures" / "four-studies.png"
    cover, drawn = (np.asarray(Image.open(f).convert("RGB").reduce(8), float) for f in files)
    assert np.abs(cover - drawn).mean() < 2


def test_nothing_published_holds_a_path_of_this_machine(html):
    files = [file for file in html.parent.rglob("*") if file.suffix in (".html", ".ipynb", ".json")]
    assert files and not [file for file in files if f"{SOURCE}/" in file.read_text()]
