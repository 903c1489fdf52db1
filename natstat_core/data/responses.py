"""Response tables: people's trials, one a row."""

from typing import Any

import numpy as np
import pandas as pd

from natstat_core._errors import InputError
from natstat_core._files import PathLike
from natstat_core.data.text_tables import TextTable, read_text_table

_OCCLUSION = ("observer", "diameter", "phi", "theta", "same_polarity", "same_contour", "response")
_TILT = ("observer", "tilt", "response")
_TILT_NUMBERS = {
    "aperture": (0, 360),
    "slant": (-90, 90),
    "distance": (0, 999),
    "tilt_variance": (0, 1),
    "model": (-360, 360),
    "rt": (0, 1e9),
} | {
    f"{cue}_{part}": (-360, 360)
    for cue in ("luminance", "disparity", "texture")
    for part in ("cue", "model")
}
_TRIALS_TO_JUDGE_UNITS = 20


def read_occlusion_responses(path: PathLike) -> pd.DataFrame:
    """Read a CSV of the occlusion task.

    Unanswered trials are left out, and counted in ``attrs["unanswered"]``. ``same_polarity`` is 1,
    0, or NaN where it was hidden. Columns that the task does not define are kept as text.
    """
    table = read_text_table(path, _OCCLUSION)
    trials = table.cells.assign(
        observer=table.names("observer"),
        diameter=table.numbers("diameter", 1, 999),
        phi=table.numbers("phi", -360, 360),
        theta=table.numbers("theta", -92.5, 92.5),
        same_polarity=table.flags("same_polarity", optional=True),
        same_contour=table.flags("same_contour").astype(bool),
        response=table.flags("response", optional=True),
    )
    if "rt" in trials:
        trials["rt"] = table.numbers("rt", 0, 1e9, optional=True)
    if "phase" in trials and (trials.pop("phase") != "").any():
        trials["phase"] = _phases(table)
    _refuse_radians(trials[["phi", "theta"]], np.pi, path)
    return _answered(trials, path).astype({"response": bool})


def _refuse_radians(angles: pd.DataFrame, limit: float, path: PathLike) -> None:
    if angles.count().min() >= _TRIALS_TO_JUDGE_UNITS and 0 < angles.abs().max().max() <= limit:
        names = " or ".join(angles.columns)
        raise InputError(f"{path} has no large {names}, as if in radians: give degrees")


def _answered(trials: pd.DataFrame, path: PathLike) -> pd.DataFrame:
    answered = trials[trials["response"].notna()].reset_index(drop=True)
    if answered.empty:
        raise InputError(f"{path} has no answered trial: fill in the column response")
    answered.attrs["unanswered"] = len(trials) - len(answered)
    return answered


def _phases(table: TextTable) -> "pd.Categorical[Any]":
    """Numbered phases run in order of number, and named ones as they first appear."""
    names = table.names("phase")
    try:
        numbers = table.numbers("phase", -999, 999)
    except InputError:
        return pd.Categorical(names, pd.unique(names))
    levels, codes = np.unique(numbers, return_inverse=True)
    return pd.Categorical.from_codes(codes, pd.Index([f"{level:g}" for level in levels]))


def read_tilt_responses(path: PathLike) -> pd.DataFrame:
    """Read a CSV of the tilt task.

    Unanswered trials are left out, and counted in ``attrs["unanswered"]``. Columns that the task
    does not define are kept as text.
    """
    table = read_text_table(path, _TILT)
    trials = table.cells.assign(
        observer=table.names("observer"),
        tilt=table.numbers("tilt", -360, 360),
        response=table.numbers("response", -360, 360, optional=True),
    )
    for name, (low, high) in _TILT_NUMBERS.items():
        if name in trials:
            trials[name] = table.numbers(name, low, high, optional=True)
    if "kind" in trials and (trials.pop("kind") != "").any():
        trials["kind"] = pd.Series(table.names("kind"), trials.index).str.lower()
    if "stimulus" in trials:
        trials["stimulus"] = trials["stimulus"].str.strip().where(lambda name: name != "")
    for name in ("tilt", "response"):
        _refuse_radians(trials[[name]], 2 * np.pi, path)
    return _answered(trials, path)
