"""``natstat build``: stage the sources, run the chapters, and make the site."""

import json
import re
import shutil
from collections.abc import Callable, Mapping, Sequence
from pathlib import Path
from typing import Any

import nbformat

from natstat_core._support import InputError, PathLike, counted
from natstat_core.publish import downloads, listings, reference, scorecard, sources
from natstat_core.publish.cache import CachedChapter, held, sphinx_folder
from natstat_core.publish.execute import run_chapters
from natstat_core.publish.install import check_free, drafted
from natstat_core.publish.measurements import measurements_wanted, supply_data
from natstat_core.publish.pdf import find_browser, print_book
from natstat_core.publish.records import FIGURE, Row, claims_in, records_in
from natstat_core.publish.stage import copy_sources, fill_page, run_jupyter_book

_PDF_LINK = '<p class="natstat-files">The whole book is also <a href="../book.pdf">a PDF</a>.</p>'


def build_book(
    out: PathLike = "_site",
    data_dir: PathLike | None = None,
    only: Sequence[str] = (),
    parameters: Mapping[str, Any] | None = None,
    *,
    check: bool = False,
    accept: bool = False,
    pdf: bool = False,
    repository: str | None = None,
    cache: PathLike | None = None,
    source: Path | None = None,
    report: Callable[[str], None] = print,
) -> None:
    """Write ``html/``, ``notebooks/``, ``figures/`` and ``scorecard.json`` under ``out``.

    Nothing there changes until the whole build has succeeded.

    Parameters
    ----------
    data_dir
        Measure the tables again from the data sets in this folder, and show its photographs.
    only
        Run just these chapters. The others get a page that says so.
    parameters
        Values by ``NAME``, for every chapter that declares it, or by ``CHAPTER.NAME``.
    check
        Fail if a number or a verdict has moved from its reference value.
    accept
        Make this build's numbers the reference, in the chapters where one has moved.
    pdf
        Also write ``html/book.pdf``.
    repository
        The address of the book's repository on GitHub, for links to it and to Binder.
    cache
        A folder in which to keep executed chapters, so that a later build runs only those that
        have changed. ``check`` and ``accept`` run them all.
    """
    out, source, parameters = Path(out), source or sources.source_folder(), parameters or {}
    if accept and (check or parameters or data_dir is not None):
        raise InputError("--accept records the default build: drop --check, --data and -p")
    if repository and not re.fullmatch(r"https://github\.com/[\w.-]+/[\w.-]+/?", repository):
        raise InputError(f"--repository is {repository}: write https://github.com/OWNER/NAME")
    browser = find_browser() if pdf else None
    defaults = sources.chapter_defaults(source)
    values = sources.assign_parameters(defaults, only, parameters)
    wanted = measurements_wanted(defaults, values, parameters, data_dir)
    check_free(out, ["html/index.html", *(f"notebooks/{name}.ipynb" for name in values)])

    with drafted(out) as (scratch, finished), held(cache, scratch / "cache") as kept:
        stage, fresh = scratch / "stage", check or accept
        copy_sources(source, stage, [name for name in defaults if name not in values], repository)
        if data_dir is not None:
            supply_data(data_dir, wanted, defaults, values, scratch, report)
        chapters = {
            name: CachedChapter(kept, stage / "notebooks" / f"{name}.ipynb", given)
            for name, given in values.items()
        }
        runs = {n: one.fresh_run() for n, one in chapters.items() if fresh or not one.is_current()}
        if len(runs) < len(chapters):
            report(f"Kept {counted(len(chapters) - len(runs), 'unchanged chapter')} from {cache}")
        for name, seconds in run_chapters(runs):
            chapters[name].keep()
            report(f"Ran {name} in {seconds:.0f} s")
        notebooks = {name: one.deliver(finished / "figures") for name, one in chapters.items()}
        figures, claims = records_in(notebooks, FIGURE), claims_in(notebooks)
        moved = _compare(notebooks, finished, source, report) if fresh else {}
        if check and moved:
            raise InputError(
                f"numbers moved in {', '.join(moved)}, as listed above: "
                "if that is meant, run natstat build --accept"
            )
        _fill_pages(stage, notebooks, figures, claims, with_pdf=bool(browser))
        with sphinx_folder(kept, stage, fresh) as book:
            _make_site(book, finished, notebooks, claims, browser)
    if accept:
        reference.accept(moved, source / reference.FOLDER)
        report(f"Accepted the new numbers of {', '.join(moved) or 'no chapter'}")
    verdicts = scorecard.verdict_counts(claims)
    report(f"Built {len(figures)} figures and {verdicts}: {out / 'html/index.html'}")


def _compare(
    notebooks: Mapping[str, Any], finished: Path, source: Path, report: Callable[[str], None]
) -> dict[str, reference.Numbers]:
    """Report each quantity that moved, and return the numbers of the chapters that have one."""
    figures = finished / "figures"
    numbers = {name: reference.chapter_numbers(book, figures) for name, book in notebooks.items()}
    changes = reference.changes(numbers, source / reference.FOLDER, reference.near_ties(notebooks))
    for chapter, lines in changes.items():
        report("\n  ".join([f"Moved in {chapter}:", *lines]))
    if not changes:
        report(f"All {sum(map(len, numbers.values()))} quantities agree with the reference")
    return {chapter: numbers[chapter] for chapter in changes}


def _fill_pages(
    stage: Path,
    notebooks: Mapping[str, Any],
    figures: Sequence[Row],
    claims: Sequence[Row],
    with_pdf: bool,
) -> None:
    titles = {name: sources.title(notebook) for name, notebook in notebooks.items()}
    fill_page(stage / "book" / "figures.md", listings.index_markdown(figures, claims, titles))
    fill_page(stage / "book" / "scorecard.md", listings.scorecard_markdown(claims, titles))
    if with_pdf:
        fill_page(stage / "book" / "index.md", _PDF_LINK)


def _make_site(
    stage: Path,
    finished: Path,
    notebooks: Mapping[str, Any],
    claims: Sequence[Row],
    browser: str | None,
) -> None:
    shutil.move(run_jupyter_book(stage, "html"), html := finished / "html")
    for parts in finished.glob("figures/widgets"):  # which the pages load as they need them
        parts.rename(html / "_static" / "widgets")
    shutil.copytree(finished / "figures", html / "figures")
    (finished / "scorecard.json").write_text(json.dumps(claims, indent=1), encoding="utf-8")
    (finished / "notebooks").mkdir()
    for name, notebook in notebooks.items():
        file = Path("notebooks", f"{name}.ipynb")
        nbformat.write(plain := downloads.readable(notebook, stage), finished / file)
        downloads.write_download(plain, html / "_sources" / file)
    if browser:
        print_book(browser, single := run_jupyter_book(stage, "singlehtml"), html / "book.pdf")
        shutil.rmtree(single)
