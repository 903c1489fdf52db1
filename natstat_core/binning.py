"""Linear, circular and categorical axes, and tables of counts and sums over them."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from natstat_core._support import Floats, InputError, Ints, as_floats, check_range, unmasked

OUTSIDE = -1
"""The index of a value that is NaN or falls in no bin."""


@dataclass(frozen=True)
class LinearAxis:
    """Bins of a quantity, each closed on the left.

    Attributes
    ----------
    edges
        Increasing borders. A first of ``-inf``, or a last of ``inf``, makes an open end.

    Examples
    --------
    >>> LinearAxis((3, 7, 14)).index([2.9, 3, 7, 14])
    array([-1,  0,  1, -1])
    """

    edges: tuple[float, ...]

    def __post_init__(self) -> None:
        edges = np.asarray(self.edges)
        numbers = edges.ndim == 1 and edges.dtype.kind in "uif"
        if not (numbers and edges.size > 1 and (edges[1:] > edges[:-1]).all()):
            raise InputError(f"the bin edges are {self.edges}: give two or more that increase")
        object.__setattr__(self, "edges", tuple(edges.astype(float).tolist()))

    @classmethod
    def of_quantiles(cls, values: ArrayLike, size: int) -> "LinearAxis":
        """Return an axis with open ends, whose bins hold equal shares of some values.

        Parameters
        ----------
        values
            Training samples of the cue. NaN is left out.
        size
            The number of bins. Values that repeat can make it fewer.
        """
        check_range("size", size, 1, 1000)
        known = as_floats(values)[np.isfinite(as_floats(values))]
        if not known.size:
            raise InputError("there are no values to take quantiles of")
        return cls((-np.inf, *np.unique(np.quantile(known, np.arange(1, size) / size)), np.inf))

    def __len__(self) -> int:
        return len(self.edges) - 1

    @property
    def centres(self) -> Floats:
        """The middle of each bin. An open one is taken to be as wide as its neighbour."""
        closed = np.array([edge for edge in self.edges if np.isfinite(edge)] or [0.0])
        opened = np.isinf([self.edges[0], self.edges[-1]]).astype(int)
        return np.convolve(
            np.pad(closed, opened, "reflect", reflect_type="odd"), [0.5] * 2, "valid"
        )[: len(self)]

    def index(self, values: ArrayLike) -> Ints:
        """Return each value's bin, or ``OUTSIDE``."""
        index = np.searchsorted(self.edges, as_floats(values), side="right") - 1
        return np.where(index < len(self), index, OUTSIDE)


@dataclass(frozen=True)
class CircularAxis:
    """Equal bins round a circle.

    Attributes
    ----------
    size
        The number of bins.
    period
        In degrees: 360 for directions, and 180 for orientations.
    first
        The centre of the first bin.

    Examples
    --------
    >>> CircularAxis(36, period=180, first=-90).index([0, 2.4, 2.5, 88])
    array([18, 18, 19,  0])
    """

    size: int
    period: float
    first: float = 0.0

    def __post_init__(self) -> None:
        if self.size not in range(1, 10**6) or not 0 < self.period < np.inf:
            raise InputError(f"{self} needs a whole number of bins, and a period above 0")
        for name, kind in (("size", int), ("period", float), ("first", float)):
            object.__setattr__(self, name, kind(getattr(self, name)))

    def __len__(self) -> int:
        return self.size

    @property
    def edges(self) -> Floats:
        """The borders of the bins, once round."""
        return self.first + self.width * (np.arange(self.size + 1) - 0.5)

    @property
    def width(self) -> float:
        """The width of one bin."""
        return self.period / self.size

    @property
    def centres(self) -> Floats:
        """The middle of each bin."""
        return self.first + self.width * np.arange(self.size, dtype=float)

    def index(self, values: ArrayLike) -> Ints:
        """Return each angle's bin, or ``OUTSIDE`` where it is unknown."""
        steps = np.floor((as_floats(values) - self.first) / self.width + 0.5)
        known = np.isfinite(steps)
        whole = np.where(known, steps, 0).astype(np.intp)
        return np.where(known, whole - whole // self.size * self.size, OUTSIDE)  # faster than %


@dataclass(frozen=True)
class CategoricalAxis:
    """A bin for each of some categories, which have no order and are never blurred together.

    Attributes
    ----------
    levels
        Words, numbers, or true and false.

    Examples
    --------
    >>> CategoricalAxis(("indoor", "outdoor")).index(["outdoor", "forest"])
    array([ 1, -1])
    """

    levels: tuple[Any, ...]

    def __post_init__(self) -> None:
        levels = tuple(np.asarray(level).item() for level in self.levels)
        if not levels or len(set(levels)) < len(levels):
            raise InputError(f"the levels are {levels}: give one or more, each once")
        object.__setattr__(self, "levels", levels)

    def __len__(self) -> int:
        return len(self.levels)

    def index(self, values: ArrayLike) -> Ints:
        """Return each value's bin, or ``OUTSIDE``."""
        given = np.asarray(values, object)
        return np.select([given == level for level in self.levels], list(range(len(self))), OUTSIDE)


Axis = LinearAxis | CircularAxis | CategoricalAxis


def histogram(axes: Sequence[Axis], values: Sequence[ArrayLike]) -> Ints:
    """Count samples in the cells of a table, leaving out those that fall in none.

    Parameters
    ----------
    axes
        One for each cue.
    values
        An array of samples for each axis, in shapes that broadcast.

    Returns
    -------
    ndarray
        Counts, with one dimension for each axis.
    """
    return np.asarray(sums(axes, values, [None])[0])


def sums(
    axes: Sequence[Axis], values: Sequence[ArrayLike], terms: Sequence[Floats | None]
) -> np.ndarray:
    """Sum some terms over the samples of each cell.

    Parameters
    ----------
    axes
        One for each cue.
    values
        An array of samples for each axis, in shapes that broadcast.
    terms
        Each has a number for each sample, or is ``None`` to count them.

    Returns
    -------
    ndarray
        ``[term, *axes]``.

    Examples
    --------
    >>> sums([LinearAxis((0, 1, 2))], [[0.2, 0.4, 1.5]], [None, np.array([1.0, 2.0, 7.0])])
    array([[2., 1.],
           [3., 7.]])
    """
    found = cells(axes, values)
    shape, inside = [len(axis) for axis in axes], found != OUTSIDE
    weights = (None if term is None else unmasked(term)[inside] for term in terms)
    return np.reshape(
        [np.bincount(found[inside], w, math.prod(shape)) for w in weights], (-1, *shape)
    )


def look_up(table: Floats, axes: Sequence[Axis], values: Sequence[ArrayLike]) -> Floats:
    """Return the table's entry for each sample, or NaN where it falls in no cell.

    Parameters
    ----------
    table
        With one dimension for each axis.
    axes
        One for each cue.
    values
        An array of samples for each axis, in shapes that broadcast.

    Returns
    -------
    ndarray
        In the samples' shape.
    """
    found = cells(axes, values)
    return np.where(found != OUTSIDE, unmasked(table).ravel()[found], np.nan)


def cells(axes: Sequence[Axis], values: Sequence[ArrayLike]) -> Ints:
    """Return each sample's cell.

    Parameters
    ----------
    axes
        One for each cue.
    values
        An array of samples for each axis, in shapes that broadcast.

    Returns
    -------
    ndarray
        Places in the flattened table, or ``OUTSIDE``.
    """
    indices = np.broadcast_arrays(*(a.index(v) for a, v in zip(axes, values, strict=True)))
    flat = np.ravel_multi_index(indices, [len(axis) for axis in axes], mode="clip")
    return np.where(np.min(indices, axis=0) == OUTSIDE, OUTSIDE, flat)
