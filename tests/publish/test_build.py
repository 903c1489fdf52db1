"""The build, on a book of two small chapters."""

import itertools
import json
import os
import re
import shutil
import signal
import subprocess
import sys
import threading
import time
from functools import partial

import nbformat
import numpy as np
import psutil
import pytest
from bs4 import BeautifulSoup
from nbformat.v4 import new_code_cell, new_markdown_cell, new_notebook

from natstat_core import InputError, bayes, data, publish
from natstat_core.contours import simulation
from natstat_core.publish import install, sources
from natstat_core.publish.records import CLAIM, records_in
from tests.browser.lab import eventually

FIGURE = """import matplotlib.pyplot as plt
from natstat_core import bayes, publish
fig, ax = plt.subplots()
publish.figure(fig, "geisler2009-3", caption="A <b>.", data="none", alt="Axes", numbers={"g": gain})
publish.claim("geisler2009-gain", "Gain is high.", published="2", quantity="gain", data="none",
    measured=bayes.Estimate(gain, gain - 1, gain + 1), rule=publish.above(2))
publish.glue(gain=gain)"""


def write_chapter(source, name, *cells):
    parameters = new_code_cell("gain = 1.0\nfile = None", metadata={"tags": ["parameters"]})
    kernel = {"name": "python3", "language": "python", "display_name": "Python 3"}
    notebook = new_notebook(
        cells=[new_markdown_cell(f"# {name}"), parameters, *cells], metadata={"kernelspec": kernel}
    )
    nbformat.write(notebook, source / "notebooks" / f"{name}.ipynb")


@pytest.fixture
def source(tmp_path):
    source, real = tmp_path / "source", sources.source_folder()
    shutil.copytree(real / "book" / "_static", source / "book" / "_static")
    shutil.copy(real / "_config.yml", source)
    shutil.copy(real / "book" / "references.bib", source / "book")
    (source / "notebooks").mkdir()
    (source / "book" / "scorecard.md").write_text(
        "# Scorecard\n\n[It](../notebooks/one.ipynb#found) is "
        "{glue:text}`../notebooks/one.ipynb::gain:g`."
        "\n\n<!-- generated --><!-- end -->"
    )
    (source / "book" / "figures.md").write_text("# Figures\n\n<!-- generated --><!-- end -->")
    (source / "_toc.yml").write_text(
        "format: jb-book\nroot: book/scorecard\n"
        "chapters: [{file: notebooks/one}, {file: notebooks/two}, {file: book/figures}]"
    )
    prose = new_markdown_cell("## Found\nThe gain is {glue:text}`gain:.2f`. See [two](two.ipynb).")
    write_chapter(source, "one", new_code_cell(FIGURE), prose)
    write_chapter(source, "two", new_code_cell("x = 1"), new_code_cell("y = x / (gain - 7)"))
    return source


def contents(folder):
    return {file: file.read_bytes() for file in folder.rglob("*") if file.is_file()}


def test_a_build_publishes_and_a_failed_one_changes_nothing(source, tmp_path):
    out = tmp_path / "out"
    values = {"one.gain": 4, "gain": 2, "file": str(tmp_path / "mine.csv")}
    publish.build_book(out, parameters=values, source=source)
    (row,) = json.loads((out / "scorecard.json").read_text())
    assert (row["measured"], row["interval"], row["verdict"]) == (4, [3, 5], "reproduced")
    assert np.load(out / "figures" / "geisler2009-3.npz")["g"] == 4
    assert (out / "figures" / "geisler2009-3.pdf").read_bytes().startswith(b"%PDF")
    page = (out / "html" / "notebooks" / "one.html").read_text()
    assert ">4.00<" in page and 'alt="Axes"' in page and "A &lt;b&gt;." in page
    assert "Gain is high." in (out / "html" / "book" / "scorecard.html").read_text()
    assert "one.html#geisler2009-3" in (out / "html" / "book" / "figures.html").read_text()
    download = nbformat.read(out / "html" / "_sources" / "notebooks" / "one.ipynb", as_version=4)
    assert download.cells[-1].source == "## Found\nThe gain is 4.00. See two."
    code = [cell.source for cell in download.cells if cell.cell_type == "code"]
    assert code == ["gain = 1.0\nfile = None", FIGURE]
    before = contents(out)
    assert not [file for file, raw in before.items() if str(tmp_path).encode() in raw]

    with pytest.raises(InputError, match=r"chapter two failed in cell 4 \(`y = x.*ZeroDivision"):
        publish.build_book(out, only=["two"], parameters={"gain": 7}, source=source)
    assert contents(out) == before


def test_a_page_is_typeset_and_the_listings_keep_the_order_of_the_book(source, tmp_path):
    ours = FIGURE.replace("geisler2009", "beyond").replace('"none", alt', '"a diagram", alt')
    table = "import pandas; publish.table(pandas.DataFrame({'a-1': [-2.0, -0.001]}))"
    write_chapter(
        source,
        "one",
        new_code_cell(f"{ours}\n{table}\npublish.glue(low=-1.5, tiny=-0.001)"),
        new_markdown_cell("## Found\n{glue:text}`low:.1f`, {glue:text}`tiny:.2f` ($a$, $b$) $c$ d"),
        new_markdown_cell(
            '<details class="natstat-solution"><summary>S</summary>\n\nSo.\n\n</details>'
        ),
        new_code_cell("first = 1", metadata={"tags": ["hide-cell"]}),
        new_markdown_cell("Next."),
        new_code_cell("second = 2", metadata={"tags": ["hide-cell"]}),
    )
    write_chapter(source, "two", new_code_cell(FIGURE.replace("geisler2009-3", "a-figure")))
    publish.build_book(tmp_path / "out", source=source)
    one, two, scorecard, index = (
        (tmp_path / "out" / "html" / f"{name}.html").read_text("utf-8")
        for name in ("notebooks/one", "notebooks/two", "book/scorecard", "book/figures")
    )
    page = BeautifulSoup(one, "html.parser")
    assert [quote.text for quote in page.select(".pasted-text")] == ["−1.5", "0.00"]
    assert [cell.text for cell in page.select(".natstat-table td")] == ["−2.00", "0.00"]
    assert [tied.text for tied in page.select(".natstat-tied")] == [r"(\(a\),", r"\(b\))"]
    folds = [" ".join(fold.text.split()) for fold in page.select(".natstat-solution")]
    assert folds == ["S So. first = 1", "Solution second = 2"]
    assert not page.select(".natstat-solution details")
    assert "[PDF]" in page.text and ".npz" not in one and "a-figure.npz" in two
    assert re.findall('id="row-(.+?)"', scorecard) == ["beyond-gain", "geisler2009-gain"]
    assert re.findall('colspan="3">(.+?)<', index) == ["one", "two"]
    assert "−1.5, 0.00" in (tmp_path / "out" / "notebooks" / "one.ipynb").read_text("utf-8")


def test_a_check_names_what_moved_until_that_is_accepted(source, tmp_path):
    out, lines = tmp_path / "out", []
    build = partial(publish.build_book, out, only=["one"], source=source, report=lines.append)
    build(accept=True)
    before = contents(out)
    write_chapter(source, "one", new_code_cell("gain = 3.5"), new_code_cell(FIGURE))
    with pytest.raises(InputError, match=r"numbers moved in one.*--accept"):
        build(check=True)
    assert "figure geisler2009-3, g: was 1, and is 3.5" in lines[-1]
    assert "claim geisler2009-gain, verdict: was differs, and is reproduced" in lines[-1]
    assert contents(out) == before


@pytest.mark.parametrize("stop", [signal.SIGINT, signal.SIGTERM])
def test_an_interrupted_build_ends_its_kernels_and_leaves_the_last_site(source, tmp_path, stop):
    out, mark = tmp_path / "out", tmp_path / "kernel"
    install_files(tmp_path, "html/index.html")
    before = contents(out)
    waiting = f"import os, time\nprint(os.getpid(), file=open({str(mark)!r}, 'w'), flush=True)"
    write_chapter(source, "two", new_code_cell(f"{waiting}\ntime.sleep(600)"))
    program = (
        "import pathlib; from natstat_core import cli; from natstat_core.publish import sources\n"
        f"sources.source_folder = lambda: pathlib.Path({str(source)!r}); cli.main()"
    )
    build = subprocess.Popen(
        [sys.executable, "-c", program, "build", "--only", "two", "--out", out],
        stderr=subprocess.PIPE,
        start_new_session=True,
        preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL),
    )
    kernel = psutil.Process(eventually(lambda: int(mark.read_text())))
    # A terminal interrupts the whole group, and a scheduler just the command.
    (os.killpg if stop == signal.SIGINT else os.kill)(build.pid, stop)
    _, said = build.communicate(timeout=60)
    assert build.returncode and b"Traceback" not in said
    assert eventually(lambda: not kernel.is_running() or kernel.status() == psutil.STATUS_ZOMBIE)
    assert contents(out) == before and not list(out.glob(".natstat-*/"))


def test_without_a_browser_a_pdf_is_refused_at_once(natstat, monkeypatch):
    monkeypatch.setenv("NATSTAT_BROWSER", "no-such-browser")
    assert "set NATSTAT_BROWSER" in natstat("build", "--pdf", fails=True)


def test_a_failing_cell_has_the_same_number_without_parameters(source, tmp_path):
    write_chapter(source, "two", new_code_cell("x = 1"), new_code_cell("y = x / 0"))
    with pytest.raises(InputError, match="cell 4"):
        publish.build_book(tmp_path / "out", only=["two"], source=source)


def test_a_warning_fails_the_build_and_a_chapter_left_out_causes_none(source, tmp_path):
    write_chapter(source, "two", new_markdown_cell("[one](one.ipynb) [gone](gone.md)"))
    with pytest.raises(InputError, match=r"^Jupyter Book failed: notebooks/two[^;]*gone\.md[^;]*$"):
        publish.build_book(tmp_path / "out", only=["two"], source=source)


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        (["-p", "coherance", "0.5"], "the nearest is 'coherence'"),
        (["-p", "egdes.coherence", "0.5"], "the nearest is 'edges'"),
        (["-p", "introduction.coherence", "0.5"], "unknown parameter"),
        (["--only", "edge"], "the nearest is 'edges'"),
        (["-p", "n_resamples", "many"], "a whole number"),
        (["-p", "coherence", "0.8"], "--data"),
        (["-p", "distance_edges", "[3, 50]"], "--data"),
        (["--data", "nowhere"], "natstat fetch"),
        (["--accept", "-p", "seed", "1"], "records the default build"),
        (["--repository", "me/book"], "https://github.com/OWNER/NAME"),
    ],
)
def test_bad_arguments_are_refused_before_anything_runs(natstat, tmp_path, arguments, cause):
    assert cause in natstat("build", *arguments, fails=True)
    assert not list(tmp_path.iterdir())


def install_files(folder, *names, text="built"):
    (folder / "out").mkdir(exist_ok=True)
    for name in names:
        (folder / "new" / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / "new" / name).write_text(text)
    install.install(folder / "new", folder / "out")


@pytest.mark.parametrize("step", range(2))
def test_installing_finishes_wherever_it_is_interrupted(tmp_path, monkeypatch, step):
    install_files(tmp_path, "html/a", "html/b")
    steps, rename, main = itertools.count(), os.rename, threading.get_ident()
    before = signal.signal(signal.SIGINT, signal.default_int_handler)

    def interrupted(file, target):
        if next(steps) == step:
            time.sleep(0.05)  # until the main thread is waiting
            signal.pthread_kill(main, signal.SIGINT)
        rename(file, target)

    monkeypatch.setattr(os, "rename", interrupted)
    with pytest.raises(KeyboardInterrupt):
        install_files(tmp_path, "html/a", "html/c", text="built again")
    signal.signal(signal.SIGINT, before)
    site = {file.name: file.read_text() for file in (tmp_path / "out/html").iterdir()}
    assert site == {"a": "built again", "c": "built again"}


def test_installing_removes_its_own_stale_files_and_nobody_elses(tmp_path):
    build = partial(install_files, tmp_path)
    build("html/a", "html/b")
    (tmp_path / "out/html/CNAME").write_text("mine")
    build("html/a")
    assert sorted(file.name for file in (tmp_path / "out/html").iterdir()) == ["CNAME", "a"]
    with pytest.raises(InputError, match="not from a build"):
        build("html/CNAME")
    assert (tmp_path / "out/html/CNAME").read_text() == "mine"


@pytest.mark.parametrize(
    ("rule", "interval", "verdict"),
    [
        (publish.above(1), (1.1, 2), "reproduced"),
        (publish.above(1), (0.9, 2), "inconclusive"),
        (publish.above(1), (0.5, 0.9), "differs"),
        (publish.above(1), (1, 1), "differs"),
        (publish.below(1), (0.5, 1.1), "inconclusive"),
        (publish.at_most(1), (1, 1), "reproduced"),
        (publish.within(2, 3), (1, 4), "inconclusive"),
        (publish.within(2, 3), (3.1, 4), "differs"),
        (publish.within(0, 2), (0.1, 1.9), "reproduced"),
        (publish.within(0, 2), (-0.1, 1), "inconclusive"),
        (publish.reaches(1), (0.5, 1.6), "inconclusive"),
        (publish.above(1), None, "needs human data"),
    ],
)
def test_verdicts_follow_their_rule(capsys, rule, interval, verdict):
    measured = interval and bayes.Estimate(np.mean(interval), *interval)
    words = dict.fromkeys(["published", "quantity", "data"], "text")
    publish.claim("geisler2009-x", "Claim.", measured=measured, rule=rule, **words)
    assert f"geisler2009-x: {verdict}" in capsys.readouterr().out


def test_every_chapter_is_listed_free_of_output_and_has_parameters():
    source = sources.source_folder()
    defaults = sources.chapter_defaults(source)
    assert set(defaults) == {file.stem for file in (source / "notebooks").glob("*.ipynb")}
    for name, parameters in defaults.items():
        notebook = nbformat.read(source / "notebooks" / f"{name}.ipynb", as_version=4)
        assert parameters and not any(cell.get("outputs") for cell in notebook.cells)


def run_chapter(name, folder, *parameters):
    chapter = sources.source_folder() / "notebooks" / f"{name}.ipynb"
    command = [sys.executable, "-m", "papermill", chapter, "out.ipynb", "-p", *parameters]
    subprocess.run(command, cwd=folder, check=True, capture_output=True)
    return nbformat.read(folder / "out.ipynb", as_version=4)


def test_a_small_table_of_responses_gets_the_verdicts_that_it_can_support(tmp_path):
    trials, observer = data.occlusion_trials(), data.occlusion_observer()
    made = simulation.simulated_responses(trials, observer, [0], repeats=20, rng=0)
    # Renamed, so that the chapter takes the simulated table for a person's.
    made = made[made.same_polarity.notna()].assign(observer="<b>A", phase="$x^$")
    made.to_csv(tmp_path / "mine.csv", sep=";", decimal=",", index=False)
    notebook = run_chapter("occlusion_analyses", tmp_path, "occlusion_responses", "mine.csv")
    rows = {
        row["id"].partition("people-")[2]: row
        for row in records_in({"occlusion_analyses": notebook}, CLAIM)
    }
    assert rows["accuracy"]["measured"] == pytest.approx(
        100 * (made.response == made.same_contour).mean()
    )
    assert (rows["near-ideal"]["measured"], rows["near-ideal"]["verdict"]) == (0, "differs")
    waiting = {name for name, row in rows.items() if row["verdict"] == "needs human data"}
    assert waiting == {"practice", "polarity", "polarity-hits"}


def test_plain_papermill_runs_a_chapter_and_it_writes_nothing_else(tmp_path):
    run_chapter("introduction", tmp_path, "diameter", "90")
    assert [file.name for file in tmp_path.iterdir()] == ["out.ipynb"]
    assert "two edges 90 px apart" in (tmp_path / "out.ipynb").read_text(encoding="utf-8")


@pytest.mark.parametrize("name", sources.chapter_defaults(sources.source_folder()))
def test_a_chapter_asks_shows_and_ends_with_exercises(name):
    file = sources.source_folder() / "notebooks" / f"{name}.ipynb"
    cells = nbformat.read(file, as_version=4).cells
    assert re.match(r"# .+\n\n\*\*[^*]+\?\*\*", cells[0].source)
    pictures = [re.search(r"publish\.(figure|show)\(|widgets\.", cell.source) for cell in cells]
    first = next(index for index, found in enumerate(pictures) if found)
    assert not any("$$" in cell.source for cell in cells[:first])
    exercises = next(k for k, cell in enumerate(cells) if "## Exercises" in cell.source)
    folded = [
        "natstat-solution" in c.source or "hide-cell" in c.metadata.get("tags", []) for c in cells
    ]
    assert sum(folded[exercises:]) >= 2
    assert not any("plt." in c.source and not c.metadata.get("tags") for c in cells)


def test_an_interval_stops_at_what_its_quantity_cannot_pass(capsys):
    about = {"published": "", "quantity": "a share", "data": "", "rule": publish.at_most(1)}
    for limits, verdict in [((0, 2), "inconclusive"), ((0, 1), "met")]:
        share = bayes.Estimate(0.9, 0.7, 1.1)
        publish.claim("beyond-share", "It is.", measured=share, limits=limits, **about)
        assert f"beyond-share: {verdict}" in capsys.readouterr().out
