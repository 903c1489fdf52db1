"""Runs of the book's experiments. Each has a code, which tells apart students who share a name."""

from collections.abc import Sequence

import pandas as pd

from natstat_core.data.text_tables import as_first_spelled


def codes(trials: pd.DataFrame) -> "pd.Series[str]":
    """Return the code of each trial's run, or "" for a trial that was not made in the book."""
    if not {"run", "trial"} <= set(trials):
        return pd.Series("", trials.index)
    run = trials["run"].fillna("")
    return run.str.removeprefix("run ").where(run.str.startswith("run "), "")


def apart(trials: pd.DataFrame, one_person: Sequence[str] = ()) -> pd.DataFrame:
    """Add its code to the name of each run whose name is shared, unless that is ``one_person``."""
    if "run" not in trials or ((code := codes(trials)) == "").all():
        return trials
    names = trials["observer"]
    joined = as_first_spelled([*names.unique(), *one_person])[names.nunique() :]
    shared = (code.groupby(names).transform("nunique") > 1) & (code != "") & ~names.isin(joined)
    return trials.assign(observer=names.mask(shared, names + " (" + code + ")"))


def typed_names(trials: pd.DataFrame) -> "pd.Series[str]":
    """Undo :func:`apart`."""
    if "run" not in trials or ((code := codes(trials)) == "").all():
        return trials["observer"]
    pairs = zip(trials["observer"], code, strict=True)
    return pd.Series([name.removesuffix(f" ({own})") for name, own in pairs], trials.index)
