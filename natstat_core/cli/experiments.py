"""The commands that export an experiment's stimuli, and analyse its responses."""

from collections.abc import Iterator
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Annotated, Any

import typer
from typer import Argument, Option

from natstat_core import _support, data, pipelines, plot, psychophysics, reports
from natstat_core._support import InputError, check_names, counted
from natstat_core.cli.options import ContourFile, check_outputs

app = typer.Typer()


@app.command()
def stimuli(
    task: Annotated[str, Argument(help="occlusion, tilt, path or motion.")],
    folder: Annotated[Path, Option("--output", "-o", help="A new folder.")],
    repeats: Annotated[int | None, Option(help="Trials of each condition.")] = None,
    pixels_per_degree: Annotated[float, Option(help="Of your display.")] = 60,
    gamma: Annotated[float, Option(help="Of your display; 1 if it is linearised.")] = 2.2,
    seed: int = 0,
    scenes: Annotated[Path | None, Option("--data", help="For tilt: use these data sets.")] = None,
) -> None:
    """Write balanced stimuli for an experiment, with a table of conditions for PsychoPy."""
    import numpy as np

    check_names("task", [task], pipelines.export.TASKS)
    draw, usual = pipelines.export.TASKS[task]
    _support.check_range("--repeats", repeats := usual if repeats is None else repeats, 1, 500)
    _support.check_range("--pixels-per-degree", pixels_per_degree, 20, 150)
    _support.check_range("--gamma", gamma, 0.5, 4)
    _support.check_range("--seed", seed, 0, 2**32)
    if scenes and task != "tilt":
        raise InputError(f"the {task} task needs no data set: leave out --data")
    if folder.exists() and (folder.is_file() or any(folder.iterdir())):
        raise InputError(f"{folder} is in use, and responses may depend on it: name a new folder")
    folder.resolve().parent.mkdir(parents=True, exist_ok=True)
    with TemporaryDirectory(dir=folder.resolve().parent, prefix=".natstat-") as scratch:
        screen = pipelines.export.Screen(Path(scratch), pixels_per_degree, gamma)
        (screen.folder / "images").mkdir()
        rng = np.random.default_rng(seed)
        table = draw(screen, repeats, rng, scenes).sample(frac=1, random_state=rng)
        table = table.assign(pixels_per_degree=pixels_per_degree, gamma=gamma)
        data.text_tables.write_csv(table, screen.folder / "conditions.csv")
        folder.mkdir(exist_ok=True)
        for name in ("images", "conditions.csv"):
            (screen.folder / name).rename(folder / name)
    typer.echo(f"{counted(len(table), 'trial')} of the {task} task: {folder / 'conditions.csv'}")


def _key(answer: str) -> Any:
    return Option(metavar="KEY", help=f"The key that means {answer}.")


@app.command()
def analyze(
    responses: Annotated[list[Path], Argument(help="CSV or Excel tables, of any task.")],
    folder: Annotated[Path, Option("--output", "-o", help="The folder to write in.")],
    observer: ContourFile = None,
    column: Annotated[
        list[str] | None, Option(metavar="NAME YOURS", help="Your table's name for a column.")
    ] = None,
    same: Annotated[list[str] | None, _key("one contour")] = None,
    different: Annotated[list[str] | None, _key("two contours")] = None,
    first: Annotated[list[str] | None, _key("the first interval")] = None,
    second: Annotated[list[str] | None, _key("the second interval")] = None,
    left: Annotated[list[str] | None, _key("leftward")] = None,
    right: Annotated[list[str] | None, _key("rightward")] = None,
    clockwise: Annotated[
        bool, Option("--clockwise", help="Tilt responses are PsychoPy's ori.")
    ] = False,
    join: Annotated[
        list[str] | None, Option(metavar="NAME", help="This name's runs are one person's.")
    ] = None,
) -> None:
    """Compare people's responses with the ideal observer, in report.html and summary.csv."""
    import pandas as pd

    files = list({path.resolve(): path for path in responses}.values())
    report, summary = folder / "report.html", folder / "summary.csv"
    for target in (report, summary):
        check_outputs(files, target)
    pressed = {"same": same, "different": different, "first": first, "second": second}
    keys = {name: own for name, own in (pressed | {"left": left, "right": right}).items() if own}
    columns = _columns(column or [])
    tables = {f: data.responses.read_responses(f, columns, keys, clockwise) for f in files}
    _check_used(
        list(tables.values()),
        columns,
        [*keys, *["observer"] * bool(observer), *["clockwise"] * clockwise],
    )
    names = [n for _, rows in tables.values() for n in data.runs.typed_names(rows).unique()]
    spelled = data.text_tables.as_first_spelled([*names, *(join or [])])
    check_names("observer", spelled[len(names) :], dict.fromkeys(names))
    plot.use_style()
    sections: list[reports.sections.Section] = []
    for task in dict.fromkeys(task for task, _ in tables.values()):
        own = [rows for name, rows in tables.values() if name == task]
        trials = data.responses.join_responses(own, join or [])
        sections += _sections(task, trials, observer)
    with _support.replacing(report) as draft:
        # A file's name may be in no encoding at all.
        draft.write_text(reports.sections.report(sections, tables), "utf-8", "replace")
        data.text_tables.write_csv(pd.concat(section.summary for section in sections), summary)
    typer.echo("\n".join([*(s.trials for s in sections), f"Wrote {report} and {summary}"]))


def _columns(pairs: list[str]) -> dict[str, list[str]]:
    columns: dict[str, list[str]] = {}
    for pair in pairs:
        name, _, theirs = pair.partition("=")
        if not theirs:
            raise InputError(f"--column {name} lacks your name for it: write --column NAME YOURS")
        columns.setdefault(name, []).append(theirs)
    return columns


def _check_used(
    tables: list[tuple[str, Any]], columns: dict[str, list[str]], options: list[str]
) -> None:
    tasks = {task for task, _ in tables}
    owners = {name: task for task, names in data.responses.ANSWERS.items() for name in names}
    for name in options:
        if (task := (owners | {"observer": "occlusion", "clockwise": "tilt"})[name]) not in tasks:
            raise InputError(
                f"--{name} is for the {task} task, and no table is of it: leave it out"
            )
    found = {name for _, trials in tables for name in trials.attrs["own_columns"]}
    theirs = [data.text_tables.tidy_name(name) for own in columns.values() for name in own]
    check_names("column", theirs, found)


def _sections(task: str, trials: Any, observer: Path | None) -> Iterator[Any]:
    """Simulated observers get a section of their own, after the people's."""
    progress = partial(pipelines.collection.with_progress, title="report", unit="figure")
    is_simulated = psychophysics.trial_tables.simulated_rows(trials)
    is_mixed = is_simulated.any() and not is_simulated.all()
    groups = [trials[~is_simulated], trials[is_simulated]] if is_mixed else [trials]
    for number, rows in enumerate(groups):
        rows = rows.reset_index(drop=True)
        rows.attrs = {} if number else trials.attrs  # What was left out is told once.
        if task == "tilt":
            samples, cube = data.tilt_samples(), data.tilt_observer()
            yield reports.sections.tilt_section(rows, samples, cube, progress)
        elif task == "occlusion":
            yield reports.sections.occlusion_section(
                rows, data.occlusion_observer(observer), progress
            )
        else:
            yield reports.sections.choice_section(task, rows)
