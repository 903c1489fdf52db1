"""Chapters as notebooks that stand alone, away from Jupyter Book and the book's other files."""

import copy
import json
import re
from collections.abc import Mapping
from functools import cache
from pathlib import Path
from typing import Any

import nbformat
from pybtex.database import parse_file

from natstat_core._support import PathLike, check_names, replacing
from natstat_core.publish import reference, sources
from natstat_core.publish.numbers import with_minus_signs
from natstat_core.publish.records import glued_in

_QUOTE = re.compile(r"\{glue:text\}`(\w+):?([^`]*)`")
_CITATION = re.compile(r"\{cite:([tp])\}`([^`]+)`")
_TERM = re.compile(r"\{term\}`([^`<]+?)\s*(?:<[^`]*>)?`")
_LINK_TO_A_PAGE = re.compile(r"\[([^\]]+)\]\((?!https?:)[^)]+\.(md|ipynb)[^)]*\)")
_NOTE = (
    "*This chapter of* Natural Scene Statistics and Ideal Observers *needs the package "
    "`natstat_core`; the book's manual says how to install it. The numbers in its text are "
    "those of the published page.*"
)


def readable(chapter: Any, source: Path, values: Mapping[str, Any] | None = None) -> Any:
    """Return a chapter whose prose is plain Markdown, with its numbers and citations written in.

    The numbers are the ``values``, or else those that the executed chapter glued.
    """
    notebook, numbers = copy.deepcopy(chapter), values or glued_in(chapter)
    works = _works(source)

    def cited(found: re.Match[str]) -> str:
        check_names("reference", keys := re.split(r",\s*", found[2]), works)
        chosen = [works[key] for key in keys]
        if found[1] == "t":
            return ", ".join(f"{_authors(work)} ({work.fields['year']})" for work in chosen)
        return f"({'; '.join(f'{_authors(work)}, ' + work.fields['year'] for work in chosen)})"

    def quoted(found: re.Match[str]) -> str:
        return with_minus_signs(format(numbers[found[1]], found[2]))

    for cell in notebook.cells:
        if cell.cell_type == "markdown":
            text = _QUOTE.sub(quoted, cell.source)
            cell.source = _TERM.sub(r"\1", _CITATION.sub(cited, text))
    return notebook


def write_download(notebook: Any, path: Path) -> None:
    """Write a :func:`readable` chapter that is ready to run anywhere, with its defaults.

    Beside it goes the same as a script, which is all that a page on disk may read.
    """
    fresh = _fresh(notebook, keep_links=False)
    nbformat.write(fresh, path)
    arguments = f"{json.dumps(path.name)}, {json.dumps(nbformat.writes(fresh))}"
    path.with_name(f"{path.name}.js").write_text(f"saveNotebook({arguments});\n", encoding="utf-8")


def copy_chapters(folder: PathLike, source: Path | None = None) -> tuple[list[Path], list[Path]]:
    """Give a student the chapters to work in, with the published numbers in their prose.

    Parameters
    ----------
    folder
        Where to put them. A file that is already there is never replaced.

    Returns
    -------
    written, kept
        The new files, and those that were there.
    """
    source = source or sources.source_folder()
    files = [Path(folder, f"{name}.ipynb") for name in sources.chapter_defaults(source)]
    kept = [file for file in files if file.exists()]
    for file in (written := [file for file in files if file not in kept]):
        stored = reference.stored(source / reference.FOLDER, file.stem)
        values = {
            name.removeprefix("text, "): a.item() for name, a in stored.items() if a.ndim == 0
        }
        chapter = readable(nbformat.read(source / "notebooks" / file.name, 4), source, values)
        with replacing(file) as draft:
            nbformat.write(_fresh(chapter, keep_links=True), draft)
    return written, kept


def _fresh(chapter: Any, keep_links: bool) -> Any:
    """Without outputs or a build's parameters. Links to other chapters stay if those come too."""
    notebook = copy.deepcopy(chapter)
    notebook.metadata.pop("papermill", None)
    cells = notebook.cells
    notebook.cells = [c for c in cells if "injected-parameters" not in c.metadata.get("tags", [])]
    for cell in notebook.cells:
        if cell.cell_type == "markdown":
            cell.source = _LINK_TO_A_PAGE.sub(
                lambda link: link[0 if keep_links and link[2] == "ipynb" else 1], cell.source
            )
        else:
            cell.outputs, cell.execution_count = [], None
    notebook.cells.insert(1, nbformat.v4.new_markdown_cell(_NOTE, id="note"))
    return notebook


@cache
def _works(source: Path) -> dict[str, Any]:
    bibliographies = (parse_file(file, "bibtex") for file in source.glob("book/*.bib"))
    return {key: work for one in bibliographies for key, work in one.entries.items()}


def _authors(work: Any) -> str:
    names = [
        " ".join(map(str, p.rich_prelast_names + p.rich_last_names)) for p in work.persons["author"]
    ]
    return (
        " and ".join(names) if len(names) <= 2 and "others" not in names else f"{names[0]} et al."
    )
