"""``natstat sweep``: one chapter under many values of its parameters."""

import json
import math
import shutil
from collections.abc import Callable, Iterator, Mapping
from itertools import product
from pathlib import Path
from typing import Any

import nbformat
import pandas as pd

from natstat_core._support import InputError, PathLike, check_names, counted
from natstat_core.data.text_tables import write_csv
from natstat_core.publish import downloads, sources
from natstat_core.publish.execute import Run, run_chapters
from natstat_core.publish.install import check_free, drafted
from natstat_core.publish.measurements import measurements_wanted, supply_data
from natstat_core.publish.records import CLAIM, Row, glued_in, records_in
from natstat_core.publish.sources import Values
from natstat_core.reports.sweeps import sweep_figure

MAX_RUNS = 500
_COLUMNS = ["quantity", "value", "low", "high", "verdict", "run"]


def sweep(
    chapter: PathLike,
    parameters: Mapping[str, Any],
    out: PathLike,
    data_dir: PathLike | None = None,
    report: Callable[[str], None] = print,
) -> pd.DataFrame:
    """Run a chapter for each combination of some values, and collect what it measures.

    ``out`` gets ``sweep.csv``, ``sweep.png``, and a folder for each run with its figures and its
    notebook. Nothing there changes unless every run succeeds.

    Parameters
    ----------
    chapter
        A chapter's name, or a notebook of your own with a cell tagged ``parameters``.
    parameters
        A list of values for each name. A single value is given to every run.
    out
        The folder to write in.
    data_dir
        Measure the tables again from the data sets in this folder, as a build does.

    Returns
    -------
    DataFrame
        A row for each run and each number that it glues or claims: the parameters, ``quantity``
        and ``value``; a claim's ``low``, ``high`` and ``verdict``; and the ``run``'s folder.
    """
    notebook, out = _notebook(chapter), Path(out)
    declared = sources.notebook_defaults(notebook)
    check_names("parameter", parameters, declared)
    combinations = _combinations(parameters, declared)
    values = {
        f"run-{k + 1:0{len(str(len(combinations)))}}": one for k, one in enumerate(combinations)
    }
    chosen, defaults = (
        {run: dict(one) for run, one in values.items()},
        dict.fromkeys(values, declared),
    )
    wanted = measurements_wanted(defaults, values, {}, data_dir)
    check_free(
        out,
        ["sweep.csv", "sweep.png", *(f"{run}/notebooks/{notebook.name}" for run in values)],
        "sweep",
    )

    with drafted(out, "sweep") as (scratch, finished):
        runs = {}
        if data_dir is not None:
            supply_data(data_dir, wanted, defaults, values, scratch, report)
        for run, given in values.items():
            for part in ("notebooks", "figures"):
                (finished / run / part).mkdir(parents=True)
            copied = shutil.copyfile(notebook, finished / run / "notebooks" / notebook.name)
            words = ", ".join(f"{name} = {value}" for name, value in chosen[run].items())
            runs[f"{notebook.stem} with {words}"] = Run(copied, given, finished / run / "figures")
        for name, seconds in run_chapters(runs):
            report(f"Ran {name} in {seconds:.0f} s")
        rows = []
        for run, given in chosen.items():
            executed = nbformat.read(file := finished / run / "notebooks" / notebook.name, 4)
            shown = {name: _cell(value) for name, value in given.items()}
            rows += [{**shown, **row, "run": run} for row in _measured(executed)]
            nbformat.write(downloads.readable(executed, sources.source_folder()), file)
        table = pd.DataFrame(rows, columns=[*parameters, *_COLUMNS])
        write_csv(table, finished / "sweep.csv")
        sweep_figure(table, list(parameters)).savefig(finished / "sweep.png", dpi=150)
    numbers = f"{counted(len(table), 'number')} from {counted(len(runs), 'run')}"
    report(f"Collected {numbers}: {out / 'sweep.csv'}")
    return table


def _notebook(chapter: PathLike) -> Path:
    if Path(chapter).suffix == ".ipynb" and Path(chapter).is_file():
        return Path(chapter)
    folder = sources.source_folder() / "notebooks"
    check_names("chapter", [Path(chapter).stem], [file.stem for file in folder.glob("*.ipynb")])
    return folder / f"{Path(chapter).stem}.ipynb"


def _combinations(parameters: Mapping[str, Any], declared: Values) -> list[Values]:
    levels = {}
    for name, given in parameters.items():
        if name in _COLUMNS:
            raise InputError(f"{name} is a column of sweep.csv: rename that parameter")
        # Where one value is itself a list, several are a list of lists.
        several = isinstance(given, list) and not (
            isinstance(declared[name], list) and not any(isinstance(one, list) for one in given)
        )
        levels[name] = list({repr(one): one for one in (given if several else [given])}.values())
        for value in levels[name]:
            sources.check_type(name, value, declared[name])
    runs = math.prod(map(len, levels.values()))
    if not levels or not runs:
        raise InputError('there is nothing to sweep: give -p NAME "[V1, V2]"')
    if runs > MAX_RUNS:
        raise InputError(
            f"that makes {runs:,} runs, and the limit is {MAX_RUNS}: give fewer values"
        )
    return [dict(zip(levels, one, strict=True)) for one in product(*levels.values())]


def _cell(value: Any) -> Any:
    return json.dumps(value) if value is None or isinstance(value, list | dict) else value


def _measured(notebook: Any) -> Iterator[Row]:
    for name, value in glued_in(notebook).items():
        if isinstance(value, int | float):
            yield {"quantity": name, "value": float(value)}
    for claim in records_in({"": notebook}, CLAIM):
        low, high = claim["interval"] or (None, None)
        numbers = {"value": claim["measured"], "low": low, "high": high}
        yield {"quantity": claim["id"], **numbers, "verdict": claim["verdict"]}
