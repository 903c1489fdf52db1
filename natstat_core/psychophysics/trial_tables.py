"""From a table with one trial a row to arrays of counts."""

from collections.abc import Sequence

import numpy as np
import pandas as pd

from natstat_core._support import Bools, InputError, Ints

MAX_CELLS = 20_000_000


def tally(
    trials: pd.DataFrame, by: Sequence[str], truth: str, answer: str
) -> tuple[Ints, list[pd.Index]]:
    """Count trials as ``[*by, truth, answer]``, and return the levels of each column in ``by``.

    Levels are sorted, unless the column is categorical and so has an order of its own.

    >>> trials = pd.DataFrame({"size": [9, 9, 4], "signal": [1, 0, 1], "said": [1, 1, 0]})
    >>> counts, (sizes,) = tally(trials, ["size"], "signal", "said")
    >>> sizes.tolist(), counts[1].tolist()
    ([4, 9], [[0, 1], [0, 1]])
    """
    factors = [pd.factorize(trials[name], sort=True, use_na_sentinel=False) for name in by]
    shape = (*(len(levels) for _, levels in factors), 2, 2)
    cells = int(np.prod(shape, dtype=float))
    if cells > MAX_CELLS:
        raise InputError(f"{' and '.join(by)} have too many values to tabulate: round them")
    for name in (truth, answer):
        if trials[name].dtype != bool and not trials[name].astype(float).isin([0, 1]).all():
            raise InputError(f"{name} has values other than 0 and 1: drop or round those trials")
    outcomes = [trials[name].to_numpy(np.intp) for name in (truth, answer)]
    flat = np.ravel_multi_index([*(codes for codes, _ in factors), *outcomes], shape)
    levels = [pd.Index(levels, name=name) for (_, levels), name in zip(factors, by, strict=True)]
    return np.bincount(flat, minlength=cells).reshape(shape), levels


def simulated_rows(responses: pd.DataFrame) -> Bools:
    """Mark the trials of observers whose name begins with "simulated", as ours do."""
    codes, names = pd.factorize(np.asarray(responses["observer"]))
    theirs = [str(name).lower().startswith("simulated") for name in names]
    return np.array([*theirs, False])[codes]  # A missing name has the code -1.


def is_simulated(responses: pd.DataFrame) -> bool:
    """Tell whether every observer's name begins with "simulated"."""
    return bool(simulated_rows(responses).all())


def has_values(rows: pd.DataFrame, *columns: str) -> bool:
    """Whether some trial has a value in all of these columns."""
    if not set(columns) <= set(rows):
        return False
    # The first row nearly always settles it.
    return any(
        np.all([part[name].notna().to_numpy() for name in columns], axis=0).any()
        for part in (rows.iloc[:1], rows)
    )
