"""The types of arrays, and the check on a setting."""

from numbers import Real
from typing import Any

import numpy as np
from numpy.typing import NDArray

from natstat_core._errors import InputError

Floats = NDArray[np.floating[Any]]
Singles = NDArray[np.float32]
Ints = NDArray[np.integer[Any]]
Bools = NDArray[np.bool_]


def check_range(name: str, value: object, low: float, high: float) -> None:
    """Refuse a setting that is not a number from ``low`` to ``high``."""
    if not (isinstance(value, Real) and low <= float(value) <= high):
        raise InputError(f"{name} is {value!r}: give a number from {low:g} to {high:g}")
