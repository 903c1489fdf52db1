"""A copy of the book's sources, which the build fills in and hands to Jupyter Book."""

import os
import re
import shutil
import subprocess
import sys
from collections.abc import Sequence
from pathlib import Path

import nbformat
import yaml

from natstat_core._support import InputError
from natstat_core._support.building import COLLECT_SELDOM
from natstat_core.publish import sources

_SLOT = re.compile(r"<!-- generated -->.*<!-- end -->", re.DOTALL)


def copy_sources(source: Path, stage: Path, skipped: Sequence[str], repository: str | None) -> None:
    """Copy the sources. A ``skipped`` chapter becomes a page that says that it was not run."""
    # File by file, since a read-only installation's permissions must not come along.
    for name in sources.SOURCES:
        for file in (source / name, *(source / name).rglob("*")):
            place = file.relative_to(source)
            if file.is_file() and not any(part.startswith(".") for part in place.parts):
                (stage / place).parent.mkdir(parents=True, exist_ok=True)
                shutil.copyfile(file, stage / place)
    config = yaml.safe_load((stage / "_config.yml").read_text(encoding="utf-8"))
    config["execute"] = {"execute_notebooks": "off"}
    if repository:
        config["repository"] = {"url": repository.rstrip("/"), "branch": "HEAD"}
        config["html"]["use_repository_button"] = True
        binder = {"binderhub_url": "https://mybinder.org", "notebook_interface": "jupyterlab"}
        config["launch_buttons"] = binder
    (stage / "_config.yml").write_text(yaml.safe_dump(config), encoding="utf-8")
    for name in skipped:
        path = stage / "notebooks" / f"{name}.ipynb"
        notebook = nbformat.read(path, as_version=4)
        text = f"# {sources.title(notebook)}\n\nThis build did not run it."
        notebook.cells = [nbformat.v4.new_markdown_cell(text)]
        nbformat.write(notebook, path)
        # Its numbers and its sections are gone, and so must other pages' references to them be.
        for page in (stage / "book").rglob("*.md"):
            text = re.sub(rf"(/{name}\.ipynb)#[\w-]+", r"\1", page.read_text("utf-8"))
            text = re.sub(rf"\{{glue:text\}}`[^`]*/{name}\.ipynb::[^`]*`", "–", text)
            page.write_text(text, "utf-8")


def fill_page(page: Path, markdown: str) -> None:
    """Put text in a page's slot, in place of what a plain ``jupyter-book build`` shows there."""
    text = page.read_text(encoding="utf-8")
    page.write_text(_SLOT.sub(lambda _: markdown, text), encoding="utf-8")


def run_jupyter_book(stage: Path, builder: str) -> Path:
    """Build as ``html`` or ``singlehtml``, and return that folder. Any warning is an error."""
    program = f"{COLLECT_SELDOM}; from jupyter_book.cli.main import main; main()"
    command = [sys.executable, "-c", program, "build"]
    options = ["--builder", builder, "--warningiserror", "--keep-going", "--quiet"]
    result = subprocess.run(
        [*command, str(stage), *options],
        capture_output=True,
        encoding="utf-8",
        env={**os.environ, "PYTHONUTF8": "1"},
    )
    if result.returncode:
        without_colour = re.sub(r"\x1b\[[\d;]*m", "", result.stderr)
        lines = without_colour.replace(f"{stage}{os.sep}", "").splitlines()
        faults = [line for line in lines if re.search("WARNING|ERROR|CRITICAL", line)] or lines[-1:]
        raise InputError(f"Jupyter Book failed: {'; '.join(faults)}")
    return stage / "_build" / builder
