"""Response tables: people's trials, one a row."""

import re
import unicodedata
from collections.abc import Sequence
from itertools import chain
from typing import Any

import numpy as np
import pandas as pd

from natstat_core._support import Floats, InputError, PathLike, check_names, counted
from natstat_core._support.errors import left_out
from natstat_core.data import lab_tables, runs
from natstat_core.data.lab_tables import Names
from natstat_core.data.text_tables import (
    YES_AND_NO,
    TextTable,
    as_first_spelled,
    tidy_name,
    to_number,
)

CONDITIONS = {
    "occlusion": ("diameter", "phi", "theta", "same_polarity", "same_contour"),
    "tilt": ("tilt",),
    "path": ("path_angle", "path_interval"),
    "motion": ("kind", "moves"),
}
"""The columns that each task needs, besides ``observer`` and ``response``."""

ANSWERS = {
    "occlusion": ("different", "same"),
    "path": ("first", "second"),
    "motion": ("left", "right"),
}
"""The two answers of each task that has keys."""

_INTERVALS = {"1": 0.0, "first": 0.0, "num_1": 0.0, "2": 1.0, "second": 1.0, "num_2": 1.0}
_DIRECTIONS = {"left": 0.0, "arrowleft": 0.0, "right": 1.0, "arrowright": 1.0}
_MODELS = ("ideal_response", "first_order_response")
_TILT_NUMBERS = {
    "aperture": (0, 360),
    "slant": (-90, 90),
    "distance": (0, 999),
    "tilt_variance": (0, 1),
    "model": (-360, 360),
} | {
    f"{cue}_{part}": (-360, 360)
    for cue in ("luminance", "disparity", "texture")
    for part in ("cue", "model")
}
_OTHER_COLUMNS = ("observer", "response", "rt", "phase", "stimulus", "viewing", "place", *_MODELS)
_COUNTS = ("unanswered", "repeated", "other_rows")
_TRIALS_TO_JUDGE_UNITS, _MOST_TURNS = 20, 100


def read_occlusion_responses(
    path: PathLike, columns: Names | None = None, keys: Names | None = None
) -> pd.DataFrame:
    """Read a table of the occlusion task.

    Parameters
    ----------
    path
        A table with ``observer, diameter, phi, theta, same_polarity, same_contour, response``.
        The diameter is in pixels, and angles are degrees.
    columns
        The table's own names for any of ours, as in ``{"response": "key_resp.keys"}``.
    keys
        The keys for the answers, as in ``{"same": "f", "different": "j"}``.

    Returns
    -------
    DataFrame
        One answered trial a row. A true ``response`` means "the same contour". ``same_polarity``
        is 1, 0, or NaN where it was hidden. Columns that the task does not define are kept as
        text. ``attrs`` counts what was left out: ``unanswered`` and ``repeated`` trials, and
        ``other_rows``, such as those of instructions.
    """
    return read_responses(path, columns, keys, tasks=["occlusion"])[1]


def read_tilt_responses(
    path: PathLike, columns: Names | None = None, clockwise: bool = False
) -> pd.DataFrame:
    """Read a table of the tilt task.

    Parameters
    ----------
    path
        A table with ``observer, tilt, response``. Angles are degrees.
    columns
        The table's own names for any of ours, as in ``{"response": "probe.ori"}``.
    clockwise
        The responses run clockwise, as PsychoPy's ``ori`` does.

    Returns
    -------
    DataFrame
        One answered trial a row, with further columns and ``attrs`` as from
        :func:`read_occlusion_responses`.
    """
    return read_responses(path, columns, clockwise=clockwise, tasks=["tilt"])[1]


def read_responses(
    path: PathLike,
    columns: Names | None = None,
    keys: Names | None = None,
    clockwise: bool = False,
    tasks: Sequence[str] = tuple(CONDITIONS),
) -> tuple[str, pd.DataFrame]:
    """Read a table of any of the ``tasks``, and return its task with it.

    For ``path`` and ``motion``, the truth and the answers are 0 for "first" or "left", and 1 for
    "second" or "right". A model that gave neither has 0.5.
    """
    check_names(
        "column", columns or {}, {*chain(*CONDITIONS.values(), _TILT_NUMBERS, _OTHER_COLUMNS)}
    )
    check_names("answer", keys or {}, {*chain(*ANSWERS.values())})
    whole = lab_tables.read_lab_table(path, [(*CONDITIONS[t], "response") for t in tasks], columns)
    task, *others = (task for task in tasks if set(CONDITIONS[task]) <= set(whole.cells))
    left_out(f"since {path} is read for the {task} task", [f"any {name} trials" for name in others])
    table = lab_tables.trial_rows(whole, CONDITIONS[task])
    # Without the columns whose name is empty or repeated.
    trials = table.cells[[name for name in table.cells.columns if " " not in name]]
    trials = trials.assign(observer=lab_tables.observers(table))
    if "rt" in trials:
        trials["rt"] = table.numbers("rt", 0, 1e9, optional=True)
    if task == "tilt":
        trials = _tilt(table, trials, clockwise)
    else:
        trials = (_occlusion if task == "occlusion" else _path_or_motion)(table, trials, keys, task)
    is_answered = trials["response"].notna().to_numpy()
    if not is_answered.any():
        raise InputError(f"{path} has no answered trial: fill in the column response")
    trials = trials if is_answered.all() else trials[is_answered]
    trials = trials.astype({"response": bool} if task == "occlusion" else {})
    trials.attrs = {
        "task": task,
        "file": str(path),
        "unanswered": int((~is_answered).sum()),
        "repeated": 0,
        "other_rows": len(whole.cells) - len(table.cells),
        "nameless": list(trials["observer"].unique()) if lab_tables.is_nameless(table) else [],
        "own_columns": [tidy_name(typed) for typed in whole.cells.attrs["headers"].values()],
    }
    return task, runs.apart(_once(trials, lab_tables.parts_of(table)[is_answered]))


def join_responses(tables: Sequence[pd.DataFrame], one_person: Sequence[str] = ()) -> pd.DataFrame:
    """Join tables of one task. A name, in any letter case, is one observer in all of them.

    Runs made in the book are the exception, since two students may share a name. If a name has
    several, each is called "name (code)", unless the name is in ``one_person``.
    """
    joined = pd.concat(tables, ignore_index=True)
    codes, names = pd.factorize(np.asarray(runs.typed_names(joined)))
    joined["observer"] = pd.Series(as_first_spelled(names.tolist())).array.take(codes)
    if "kind" in joined:
        joined["kind"] = joined["kind"].fillna("natural")
    if "phase" in joined and tables[0].attrs["task"] == "occlusion":
        orders = (t["phase"].cat.categories if "phase" in t else ["all"] for t in tables)
        phases = list(dict.fromkeys(chain(*orders)))
        joined["phase"] = pd.Categorical(joined["phase"].astype(object).fillna("all"), phases)
    joined.attrs = {name: sum(table.attrs[name] for table in tables) for name in _COUNTS}
    joined.attrs["task"] = tables[0].attrs["task"]
    joined.attrs["nameless"] = [name for table in tables for name in table.attrs["nameless"]]
    parts = np.repeat(np.arange(len(tables)), [len(table) for table in tables])
    return runs.apart(_once(joined, parts, [table.attrs["file"] for table in tables]), one_person)


def _once(trials: pd.DataFrame, parts: np.ndarray, files: Sequence[str] = ()) -> pd.DataFrame:
    """Count a trial once, though its file was copied, or its run in the book downloaded twice."""
    who, nameless = np.asarray(trials["observer"]), trials.attrs["nameless"]
    if nameless:
        who = np.where(trials["observer"].isin(nameless), "", who)
    again = lab_tables.copies(trials, [*CONDITIONS[trials.attrs["task"]], "response"], parts, who)
    if {"run", "trial"} <= set(trials):
        ours = (runs.codes(trials) != "").to_numpy() & ~again
        again[ours] = trials[ours].duplicated(["observer", "run", "trial", "response"])
    counts = zip(files, np.bincount(parts[again]).tolist(), strict=False)
    left_out(
        "as copies", [f"{counted(count, 'trial')} of {file}" for file, count in counts if count]
    )
    kept = (trials[~again] if again.any() else trials).reset_index(drop=True)
    kept.attrs["repeated"] += int(again.sum())
    return kept


def _occlusion(
    table: TextTable, cells: pd.DataFrame, keys: Names | None, task: str
) -> pd.DataFrame:
    trials = cells.assign(
        diameter=table.numbers("diameter", 1, 999),
        phi=table.numbers("phi", -360, 360),
        theta=table.numbers("theta", -92.5, 92.5),
        same_polarity=table.flags("same_polarity", optional=True),
        same_contour=table.flags("same_contour").astype(bool),
        response=lab_tables.answers(table, ANSWERS[task], YES_AND_NO | {"1": 1, "0": 0}, keys),
    )
    if "phase" in trials and (trials.pop("phase") != "").any():
        trials["phase"] = _phases(table)
    _refuse_radians(trials[["phi", "theta"]], np.pi, table.path)
    return trials


def _phases(table: TextTable) -> "pd.Categorical[Any]":
    """Numbered phases run in order of number, and named ones as they first appear."""
    names = table.names("phase")
    try:
        numbers = table.numbers("phase", -999, 999)
    except InputError:
        return pd.Categorical(names, pd.unique(names))
    levels, codes = np.unique(numbers, return_inverse=True)
    return pd.Categorical.from_codes(codes, pd.Index([f"{level:g}" for level in levels]))


def _path_or_motion(
    table: TextTable, cells: pd.DataFrame, keys: Names | None, task: str
) -> pd.DataFrame:
    words, cure = (
        (_INTERVALS, "give 1 or 2") if task == "path" else (_DIRECTIONS, "give left or right")
    )
    level, truth = CONDITIONS[task]
    trials = cells.assign(response=lab_tables.answers(table, ANSWERS[task], words, keys))
    trials[level] = table.numbers(level, -180, 180) if task == "path" else table.names(level)
    trials[truth] = table.choices(truth, words, cure)
    for name in set(_MODELS) & set(trials):
        trials[name] = table.choices(name, words | {"0": 0.5, "neither": 0.5}, cure, optional=True)
    return trials


def _tilt(table: TextTable, cells: pd.DataFrame, clockwise: bool) -> pd.DataFrame:
    trials = cells.assign(tilt=table.numbers("tilt", -360, 360), response=_probe(table, clockwise))
    for name, (low, high) in _TILT_NUMBERS.items():
        if name in trials:
            trials[name] = table.numbers(name, low, high, optional=True)
    if "kind" in trials and (trials.pop("kind") != "").any():
        trials["kind"] = pd.Series(table.names("kind"), trials.index).str.lower()
        for kind in trials["kind"].unique():
            if kind != "natural" and re.match("nat|real|photo|scene", kind):
                raise InputError(
                    f"{table.path} has the kind {kind!r}, which counts as a texture: write natural"
                )
    if "slant" in trials:
        trials["slant"] = trials["slant"].abs()  # with unsigned tilt, slant carries the sign
    if "stimulus" in trials:
        codes, typed = table.distinct("stimulus")
        names = pd.Series([unicodedata.normalize("NFC", cell.strip()) for cell in typed])
        known = np.where(table.is_unknown("stimulus"), -1, codes)
        trials["stimulus"] = names.array.take(known, allow_fill=True)
    for name in ("tilt", "response"):
        _refuse_radians(trials[[name]], 2 * np.pi, table.path)
    _refuse_mirrored(trials[["tilt", "response"]].dropna(), clockwise, table.path)
    return trials


def _probe(table: TextTable, clockwise: bool) -> Floats:
    """A probe can be turned round and round."""
    cure, most = "give an angle in degrees", 360 * _MOST_TURNS
    angles = table.converted("response", to_number, cure, True, lambda v: np.abs(v) <= most)
    if (is_code := np.isin(np.abs(angles), (999, 9999))).any():
        raise table.fault("response", is_code, "leave a missing answer empty, or give 0 to 360")
    return -angles % 360 if clockwise else np.where(np.abs(angles) > 360, angles % 360, angles)


def _refuse_radians(angles: pd.DataFrame, limit: float, path: PathLike) -> None:
    if angles.count().min() >= _TRIALS_TO_JUDGE_UNITS and 0 < angles.abs().max().max() <= limit:
        names = " or ".join(angles.columns)
        raise InputError(f"{path} has no large {names}, as if in radians: give degrees")


def _refuse_mirrored(trials: pd.DataFrame, clockwise: bool, path: PathLike) -> None:
    """Refuse answers that follow the mirror image of tilt, far better than tilt or chance."""
    tilt, response = (np.radians(2 * trials[n].to_numpy(np.float32)) for n in ("tilt", "response"))
    turns = response - tilt, response + tilt
    as_given, mirrored = (np.hypot(np.cos(turn).sum(), np.sin(turn).sum()) for turn in turns)
    if mirrored > 2 * as_given and mirrored**2 > 12 * len(trials):  # Rayleigh's p is under 1e-5
        cure = "leave out --clockwise" if clockwise else "give --clockwise, or negate them"
        raise InputError(f"{path} has responses that turn the other way from tilt: {cure}")
