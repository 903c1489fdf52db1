"""Measured tables: arrays that record their format, their data and their parameters."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any, TypeVar

import numpy as np

from natstat_core._errors import InputError, unknown_name
from natstat_core._files import PathLike, damaged_table, load_arrays, save_arrays

SHIPPED = Path(__file__).with_name("measured")
Built = TypeVar("Built")


@dataclass(frozen=True, eq=False)
class Table:
    """What was measured, and how.

    Attributes
    ----------
    kind
        Says which ``arrays`` there are.
    data
        The data set and split, in words that a caption can use.
    images
        Image ``i`` is counted in fold ``i`` modulo the number of folds.
    """

    kind: str
    arrays: dict[str, np.ndarray]
    data: str
    images: list[str]
    parameters: dict[str, Any]

    def __getitem__(self, name: str) -> np.ndarray:
        return self.arrays[name]

    def save(self, path: PathLike) -> None:
        """Write the table as ``.npz``, whole or not at all."""
        about = {"data": self.data, "images": self.images, "parameters": self.parameters}
        save_arrays(path, self.kind, self.arrays, about)

    def require(self, parameters: Mapping[str, Any]) -> None:
        """Refuse parameters other than those that the table was measured with."""
        for name, wanted in parameters.items():
            if name not in self.parameters:
                raise unknown_name("parameter", name, self.parameters)
            if not np.array_equal(wanted, self.parameters[name]):
                raise InputError(
                    f"the tables were measured with {name} = {self.parameters[name]}, so "
                    f"{wanted} needs the pixels: use natstat build --data DIR"
                )


def read_table(path: PathLike, kind: str | None = None) -> Table:
    """Read a table that ``natstat`` wrote, and refuse one of another ``kind``."""
    found, arrays, about = load_arrays(path)
    if kind not in (None, found):
        raise InputError(f"{path} holds {found}: give a file of {kind}")
    parts = {"data": str, "images": list, "parameters": dict}
    if not all(isinstance(about.get(name), expected) for name, expected in parts.items()):
        raise InputError(f"{path} holds {found}, but no whole table: open it with numpy.load")
    return Table(found, arrays, about["data"], about["images"], about["parameters"])


def table_of(source: PathLike | Table, kind: str) -> Table:
    """Return a table or read its file, and refuse one of another kind."""
    if not isinstance(source, Table):
        return read_table(source, kind)
    if source.kind != kind:
        raise InputError(f"the table holds {source.kind}: give one of {kind}")
    return source


def from_table(source: PathLike | Table, kind: str, build: Callable[[Table], Built]) -> Built:
    """Build an object from a table or its file, and refuse a file that has the wrong contents."""
    table = table_of(source, kind)
    if isinstance(source, Table):
        return build(table)
    if not all(a.dtype.kind in "uif" and np.isfinite(a).all() for a in table.arrays.values()):
        raise damaged_table(source)
    try:
        return build(table)
    except (LookupError, TypeError, ValueError) as error:
        raise damaged_table(source) from error


def measured_table(name: str, folder: PathLike | None = None, **parameters: Any) -> Table:
    """Return one of the book's tables, shipped or from a ``folder`` of ``natstat measure``.

    Any ``parameters`` must be those that it was measured with.
    """
    path = Path(folder or SHIPPED, f"{name}.npz")
    if not path.is_file():
        if folder is None:
            raise unknown_name("table", name, (file.stem for file in SHIPPED.glob("*.npz")))
        raise InputError(f"{path} is missing: write it with natstat measure --out {folder}")
    table = read_table(path)
    table.require(parameters)
    return table
