"""What one build keeps for the next: executed chapters, and the pages that Sphinx has read.

Each is stored under a digest of all that it was made from, which is written last. So whatever was
interrupted, or has changed since, is made again.
"""

# ruff: noqa: PTH111, PTH207
# These take any text, where pathlib refuses some.

import ast
import filecmp
import glob
import hashlib
import os
import re
import shutil
import sqlite3
import sys
from collections.abc import Iterator, Mapping
from contextlib import ExitStack, closing, contextmanager
from itertools import islice
from pathlib import Path
from typing import Any

import nbformat

from natstat_core._support import InputError, PathLike
from natstat_core.publish.execute import Run

_PACKAGE = Path(__file__).parents[1]
_MARK = "natstat.lock"
_MOST_FILES = 20_000  # under a folder that a chapter names; with more, the chapter always runs


@contextmanager
def held(folder: PathLike | None, otherwise: Path) -> Iterator[Path]:
    """Keep other builds out of a cache. Yield ``otherwise`` if it is in use, or read-only."""
    with ExitStack() as stack:
        if folder is not None:
            folder = Path(folder).resolve()
            if folder.is_file() or (any(folder.glob("*")) and not (folder / _MARK).exists()):
                raise InputError(f"{folder} is not a build's cache: move it, or use --no-cache")
            try:
                folder.mkdir(parents=True, exist_ok=True)
                # A lock that every system has, and that a killed build gives up.
                lock = stack.enter_context(closing(sqlite3.connect(folder / _MARK, timeout=0)))
                lock.execute("BEGIN EXCLUSIVE")
                (folder / ".gitignore").write_text("*\n")
            except (OSError, sqlite3.OperationalError):
                folder = None
        yield otherwise if folder is None else Path(folder)


class CachedChapter:
    """A staged notebook with the values of its parameters, and its place in a cache."""

    def __init__(self, cache: Path, notebook: Path, values: Mapping[str, Any]) -> None:
        self._folder, self._staged, self._values = (
            cache / "chapters" / notebook.stem,
            notebook,
            values,
        )
        self._source = nbformat.read(notebook, 4)
        self._digest = self._made_from()

    def is_current(self) -> bool:
        """Say whether it has been run as it now stands, whatever has become of its prose."""
        return _stamp(self._folder) == self._digest

    def fresh_run(self) -> Run:
        """Forget the last run, and return the next."""
        shutil.rmtree(self._folder, ignore_errors=True)
        (self._folder / "figures").mkdir(parents=True)
        copy = shutil.copyfile(self._staged, self._folder / "executed.ipynb")
        return Run(copy, dict(self._values), self._folder / "figures")

    def keep(self) -> None:
        """Mark the run as whole, unless something that it used changed meanwhile."""
        if self._made_from() == self._digest:
            (self._folder / "digest").write_text(self._digest)

    def deliver(self, figures: Path) -> Any:
        """Put the run's cells among the staged prose, copy its figures, and return the notebook."""
        notebook = nbformat.read(self._folder / "executed.ipynb", 4)
        code, cells = [cell for cell in notebook.cells if cell.cell_type == "code"], []
        for cell in self._source.cells:
            cells.append(code.pop(0) if cell.cell_type == "code" else cell)
            while code and "injected-parameters" in code[0].metadata.get("tags", []):
                cells.append(code.pop(0))
        notebook.cells = cells
        nbformat.write(notebook, self._staged)
        shutil.copytree(self._folder / "figures", figures, dirs_exist_ok=True)
        return notebook

    def _made_from(self) -> str:
        code = [cell for cell in self._source.cells if cell.cell_type == "code"]
        try:
            texts = [repr(dict(self._values)), *(cell.source for cell in code)]
            words = {"matplotlibrc", *(word for text in texts for word in _words(text))}
            files = sorted(state for word in words for state in _files_named(word))
        except (SyntaxError, OverflowError):  # a magic could read anything, so it always runs
            files = [os.urandom(16).hex()]
        return _digest(code, self._source.metadata, sorted(self._values.items()), files)


@contextmanager
def sphinx_folder(cache: Path, stage: Path, fresh: bool) -> Iterator[Path]:
    """Yield a copy of the stage in which only what has changed is new, so Sphinx reads only that.

    It still writes every page, so each has the present contents and the present numbers of others.
    """
    folder = cache / "book"
    files = {file.relative_to(stage) for file in stage.rglob("*") if file.is_file()}
    settings = [
        (stage / file).read_bytes() for file in sorted(files) if file.suffix in (".yml", ".bib")
    ]
    digest = _digest(folder, sorted(files), settings)
    if fresh or _stamp(folder) != digest:
        shutil.rmtree(folder, ignore_errors=True)
    (folder / "digest").unlink(missing_ok=True)  # Sphinx would not warn twice of the same page
    for file in files:
        if not ((folder / file).exists() and filecmp.cmp(stage / file, folder / file, False)):
            (folder / file).parent.mkdir(parents=True, exist_ok=True)
            shutil.copyfile(stage / file, folder / file)
            (folder / "_build/jupyter_execute" / file).with_suffix(".glue.json").unlink(True)
    yield folder
    (folder / "digest").write_text(digest)


def _stamp(folder: Path) -> str | None:
    return (folder / "digest").read_text() if (folder / "digest").exists() else None


def _digest(*parts: Any) -> str:
    """Of these parts, of the package with its tables, and of the libraries' versions."""
    libraries = sorted(found for path in sys.path for found in glob.glob("*-info", root_dir=path))
    digest = hashlib.sha256(repr((parts, sys.version, libraries)).encode())
    for file in sorted(_PACKAGE.rglob("*")):
        if file.is_file() and not {"__pycache__", "_book"} & {*file.relative_to(_PACKAGE).parts}:
            digest.update(f"{file.relative_to(_PACKAGE)} {file.stat().st_size}".encode())
            digest.update(file.read_bytes())
    return digest.hexdigest()


def _words(code: str) -> Iterator[str]:
    """The strings in some code, and the modules that it imports: any may name a reader's file."""
    for node in ast.walk(ast.parse(code)):
        if isinstance(node, ast.Constant) and isinstance(node.value, str):
            yield node.value
        elif isinstance(node, ast.Import | ast.ImportFrom):
            module = getattr(node, "module", None)
            for name in [module] if module else [alias.name for alias in node.names]:
                if (top := name.partition(".")[0]) != _PACKAGE.name:
                    yield from (top, f"{top}.py")


def _files_named(word: str) -> Iterator[str]:
    """The state of each file that a word names or matches, or that is in a folder that it does."""
    if not re.search(r"\w", word) or "\0" in word:
        return
    name = os.path.expanduser(word)
    for path in map(Path, {*glob.glob(glob.escape(name)), *glob.glob(name)}):
        files = [path, *islice(path.rglob("*"), _MOST_FILES)]
        if len(files) > _MOST_FILES:
            raise OverflowError(path)
        states = ((file, file.stat()) for file in files if file.is_file())
        yield from (f"{file.resolve()} {s.st_size} {s.st_mtime_ns}" for file, s in states)
