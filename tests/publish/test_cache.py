"""A later build runs only what has changed, and leaves nothing stale."""

import os
from functools import partial

import nbformat
import pytest
from nbformat.v4 import new_code_cell, new_markdown_cell

from natstat_core import InputError, publish
from natstat_core.publish import cache
from tests.publish.test_build import FIGURE, source, write_chapter  # noqa: F401


def test_a_rebuild_has_the_present_prose_numbers_and_figures(source, tmp_path):  # noqa: F811
    out, lines = tmp_path / "out", []
    build = partial(
        publish.build_book, out, source=source, cache=tmp_path / "cache", report=lines.append
    )

    def ran(**options):
        lines.clear()
        build(**options)
        return sorted(line.split()[1] for line in lines if line.startswith("Ran "))

    def page(name):
        return (out / "html" / f"{name}.html").read_text()

    assert ran(parameters={"two.gain": 2}) == ["one", "two"]

    renamed = FIGURE.replace("geisler2009-3", "geisler2009-4")
    write_chapter(
        source, "one", *map(new_code_cell, ["gain = 6.5", renamed]), new_markdown_cell("## Found")
    )
    two = nbformat.read(file := source / "notebooks" / "two.ipynb", 4)
    two.cells[0].source = "# Another title"
    two.cells.insert(2, new_markdown_cell("More prose."))
    nbformat.write(two, file)
    assert ran(parameters={"two.gain": 2}) == ["one"]
    assert ">6.5<" in page("book/scorecard") and "Another title" in page("book/scorecard")
    assert "More prose." in page("notebooks/two")
    assert {file.stem for file in out.rglob("geisler2009-*")} == {"geisler2009-4"}
    cells = nbformat.read(out / "notebooks" / "two.ipynb", 4).cells
    assert [cell.source[-5:] for cell in cells] == [
        "title",
        " None",
        "n = 2",
        "rose.",
        "x = 1",
        " - 7)",
    ]

    # A page that Sphinx has once read, and warned of, must fail again.
    (source / "book" / "figures.md").write_text("# Figures\n\n### Too deep")
    for _ in range(2):
        with pytest.raises(InputError, match="header level"):
            build(parameters={"two.gain": 2})


@pytest.fixture
def is_kept(source, tmp_path, monkeypatch):  # noqa: F811
    """Whether a chapter with this code is still current after a change."""
    monkeypatch.chdir(tmp_path)
    (tmp_path / "package").mkdir()
    monkeypatch.setattr(cache, "_PACKAGE", tmp_path / "package")
    for name in ("package/table.npz", "mine/a.csv", "helper.py"):
        (tmp_path / name).parent.mkdir(exist_ok=True)
        (tmp_path / name).write_text("1")

    def check(code, change, before=None, after=None):
        write_chapter(source, "one", new_code_cell(code))
        chapter = partial(cache.CachedChapter, tmp_path / "cache", source / "notebooks/one.ipynb")
        chapter(before or {}).fresh_run()
        assert not chapter(before or {}).is_current()
        chapter(before or {}).keep()
        (tmp_path / change).write_text("22")
        return chapter(after or before or {}).is_current()

    return check


@pytest.mark.parametrize(
    ("code", "change"),
    [
        ("x = 1", "package/table.npz"),
        ("x = 1", "package/new.py"),
        ("x = 1", "matplotlibrc"),
        ("open('mine/a.csv')", "mine/a.csv"),
        ("open(f'mine/{name}')", "mine/b.csv"),
        ("glob('mine/*.csv')", "mine/a.csv"),
        ("from helper import x", "helper.py"),
        ("%run helper", "unrelated"),
    ],
)
def test_a_chapter_runs_again_when_what_it_may_read_changes(is_kept, code, change):
    assert is_kept("x = '/', '.', '*', 'a\\0'", "unrelated")
    assert not is_kept(code, change)


def test_parameters_count_and_so_do_the_files_that_they_name(is_kept, tmp_path):
    folder = {"file": str(tmp_path / "mine")}
    assert is_kept("x = 1", "unrelated", folder)
    assert not is_kept("x = 1", "mine/a.csv", folder)
    assert not is_kept("x = 1", "unrelated", {"gain": 1}, {"gain": 2})


def test_a_cache_in_use_or_out_of_reach_is_done_without(tmp_path):
    wanted, other = tmp_path / "cache", tmp_path / "other"
    with cache.held(wanted, other) as first, cache.held(wanted, other) as second:
        assert (first, second) == (wanted, other)
    with cache.held(wanted, other) as again, cache.held(f"{os.devnull}/cache", other) as none:
        assert (again, none) == (wanted, other)


def test_a_folder_that_is_no_cache_is_left_alone(tmp_path):
    (tmp_path / "book").mkdir()
    with pytest.raises(InputError, match="not a build's cache"), cache.held(tmp_path, tmp_path):
        pass
