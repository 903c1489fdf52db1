"""Numbers as a reader gets them: set in the prose, or saved with their figure's axes."""

import re
from collections.abc import Mapping
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike

from natstat_core._support import InputError
from natstat_core._support.files import save_arrays
from natstat_core.data.text_tables import write_csv

_KEY = re.compile(r"([^[]+?)(?:\[(.+)\])?")
_MAX_TABULATED = 20_000  # values; a larger array is a picture
_NEGATIVE = re.compile(r"(?<![\w.%°)])-(\d+(?:[.,]\d+)*)")


def with_minus_signs(text: str) -> str:
    """Give negative numbers a minus sign for their hyphen, and none to one that rounded to zero.

    Examples
    --------
    >>> with_minus_signs("-0.25, -0.00% and 3-5")
    '−0.25, 0.00% and 3-5'
    """
    return _NEGATIVE.sub(lambda number: "−" * bool(number[1].strip("0.,")) + number[1], text)


class Numbers:
    """Arrays by name, from keys such as ``"error[observer, tilt]"``, and their axes' ``labels``."""

    def __init__(self, numbers: Mapping[str, ArrayLike], labels: Mapping[str, ArrayLike]) -> None:
        self.arrays: dict[str, np.ndarray] = {}
        self.axes: dict[str, dict[str, list[Any] | None]] = {}
        for key, values in numbers.items():
            if not (parts := _KEY.fullmatch(key)):
                raise InputError(f"the key {key!r} is not a name, or name[axis, axis]")
            name, named = parts[1], [axis.strip() for axis in (parts[2] or "").split(",") if axis]
            array = self.arrays[name] = np.asarray(values)
            if named and (len(set(named)) != array.ndim or {"quantity", "value"} & set(named)):
                raise InputError(f"{key} has shape {array.shape}: give each axis a name of its own")
            own = getattr(values, "axes", [None] * array.ndim)  # pandas carries its labels
            self.axes[name] = {}
            for axis, size, index in zip(named, array.shape, own, strict=False):
                given = labels.get(axis, index)
                listed = None if given is None else [np.asarray(label).tolist() for label in given]  # type: ignore[union-attr]
                if listed is not None and len(listed) != size:
                    raise InputError(
                        f"{key} has {size} along {axis}, which has {len(listed)} labels"
                    )
                self.axes[name][axis] = listed

    def table(self) -> pd.DataFrame:
        """Return a row for each value of the small arrays: ``quantity``, axes and ``value``."""
        parts = []
        for name, array in self.arrays.items():
            if array.size <= _MAX_TABULATED and len(self.axes[name]) == array.ndim:
                places = np.indices(array.shape).reshape(array.ndim, array.size)
                columns = {
                    axis: np.array(pd.Series(labels or range(size), dtype=object))[place]
                    for (axis, labels), size, place in zip(
                        self.axes[name].items(), array.shape, places, strict=True
                    )
                }
                parts.append(
                    pd.DataFrame(
                        {"quantity": name, **columns, "value": array.ravel().astype(object)}
                    )
                )
        rows = pd.concat(parts) if parts else pd.DataFrame(columns=["quantity", "value"])
        return rows[[*rows.columns.drop("value"), "value"]]

    def save(self, stem: Path, about: Mapping[str, str]) -> list[str]:
        """Write ``.npz``, and ``.csv`` if there is a table. Return the endings written."""
        save_arrays(stem.with_suffix(".npz"), "figure", self.arrays, {**about, "axes": self.axes})
        if len(rows := self.table()):
            write_csv(rows, stem.with_suffix(".csv"))
        return ["csv"] * bool(len(rows)) + ["npz"]
