"""The panels that the tilt figures are made of."""

from collections.abc import Iterable
from typing import Any

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.figure import Figure, FigureBase
from matplotlib.gridspec import GridSpec
from matplotlib.transforms import ScaledTranslation
from numpy.typing import ArrayLike

from natstat_core._support import Floats
from natstat_core.plot.style import COLOURS, panel_title
from natstat_core.tilt import analysis
from natstat_core.tilt.comparison import TiltStudy, tally_of

LineStyle = dict[str, Any]

NATURAL: LineStyle = {"color": COLOURS["blue"], "marker": "o", "ms": 3.5, "lw": 1}
ARTIFICIAL: LineStyle = {"color": COLOURS["vermilion"], "marker": "s", "ms": 3.2, "lw": 1}
ALTERNATIVE: LineStyle = {"color": COLOURS["green"], "marker": "^", "ms": 3.8, "lw": 1}
MODEL: LineStyle = {"color": "black", "lw": 1.3}
PUBLISHED: LineStyle = {"color": COLOURS["purple"], "marker": "v", "ms": 6, "lw": 0}
GUIDE: LineStyle = {"color": "0.6", "ls": "--", "lw": 0.7}

TILTS = np.append(analysis.BINS.centres, 180)
"""The bins' centres, with the first repeated so that a curve closes."""

SUMMARY_AXES = {"summary": ["count ratio", "mean estimate", "variance"], "tilt": TILTS}
"""The axes of the curves that :func:`summaries` returns."""

MAX_TEXTURES = 4
"""Figures with a panel for each texture show this many."""

ENOUGH = 5 * len(analysis.BINS)
"""The fewest trials from which a curve over tilt is drawn: five to a bin."""

_MAX_DOTS, _ACROSS = 4000, 4
_TITLE, _LEGEND_ROW = 0.3, 0.21  # inches
_SUMMARY_LABELS = [
    ("Estimated tilt (°)", "Count ratio"),
    ("True tilt (°)", "Mean estimate (°)"),
    ("True tilt (°)", "Circular variance"),
]


def grid(
    rows: int, columns: int, height: float, named: bool = False, **options: Any
) -> tuple[Figure, np.ndarray]:
    """Return a figure as wide as the page, and its panels as ``[row, column]``.

    Measuring labels takes longer than drawing them, so :func:`finish` gives the panels fixed
    margins, unless they are ``named`` with the observers' names, which may have any length.
    """
    size = min(8.6, 2.9 * columns + 0.5), height
    fig = Figure(figsize=size, layout="constrained") if named else unfitted(size)
    return fig, np.asarray(fig.subplots(rows, columns, squeeze=False, **options))


def unfitted(size: tuple[float, float]) -> Figure:
    """Return a figure whose panels stay where they are put."""
    return Figure(figsize=size, layout="none")  # type: ignore[arg-type]  # The stubs lack it.


def spaced(
    fig: Figure,
    rows: int,
    columns: int,
    margins: tuple[float, float, float],
    gaps: tuple[float, float],
    **options: Any,
) -> GridSpec:
    """Return cells with ``margins`` to the left, below and above, and ``gaps``, all in inches."""
    (width, height), (left, bottom, top) = fig.get_size_inches(), margins
    across = (width - left - 0.18 - (columns - 1) * gaps[0]) / columns
    down = (height - bottom - top - (rows - 1) * gaps[1]) / rows
    box = left / width, bottom / height, 1 - 0.18 / width, 1 - top / height
    return GridSpec(rows, columns, fig, *box, gaps[0] / across, gaps[1] / down, **options)


def wrapped(fig: FigureBase, count: int) -> list[Axes]:
    """Return ``count`` panels, in rows of four at the most."""
    cells = fig.add_gridspec(rows_for(count), min(count, _ACROSS))
    return [fig.add_subplot(cells[index]) for index in range(count)]


def rows_for(count: int) -> int:
    """Return the number of rows that :func:`wrapped` takes."""
    return -(-count // _ACROSS)


def closed(values: Floats) -> Floats:
    """Repeat the first bin at the end."""
    return np.concatenate([values, values[..., :1]], axis=-1)


def dots(ax: Axes, x: ArrayLike, y: ArrayLike, limits: tuple[int, int], colour: str) -> None:
    """Draw angles against angles: at most a few thousand, chosen at random."""
    low, high = limits
    across, up = np.asarray(x, float), np.asarray(y, float)
    chosen = np.random.default_rng(0).choice(len(up), min(len(up), _MAX_DOTS), replace=False)
    if np.isnan(across[chosen] + up[chosen]).any():
        known = np.flatnonzero(~np.isnan(across + up))
        chosen = np.random.default_rng(0).choice(known, min(len(known), _MAX_DOTS), replace=False)
    shown = (np.array([across[chosen], up[chosen]]) - low) % (high - low) + low
    size, alpha = (
        (1.8, 0.45) if shown.shape[1] > 500 else (4.5 if shown.shape[1] > 100 else 6.5, 0.8)
    )
    ax.plot(*shown, ".", ms=size, mew=0, color=colour, alpha=alpha, rasterized=True)
    ticks = np.linspace(low, high, 3)
    ax.set(xlim=limits, ylim=limits, xticks=ticks, yticks=ticks, box_aspect=1)


def raw_responses(ax: Axes, rows: pd.DataFrame, style: LineStyle, period: int = 360) -> None:
    """Draw each response against the truth."""
    dots(ax, rows["tilt"], rows["response"], (0, period), style["color"])
    ax.set(xlabel="True tilt (°)", ylabel="Estimate (°)")
    if rows.empty:
        lacking(ax, "no such trials")


def summaries(axes: np.ndarray, tally: analysis.Tally, label: str, style: LineStyle) -> Floats:
    """Draw counts, means and variances on three panels, and return the three curves."""
    measures = analysis.count_ratio, analysis.bias, analysis.variance
    curves = closed(np.array([measure(tally) for measure in measures]))
    curves[1] += TILTS
    if np.isnan(curves).any():  # A value between two gaps has no line.
        style = {"marker": "+"} | style
    if not axes[0].lines:
        axes[0].axhline(1, **GUIDE)
        axes[1].axline((0, 0), slope=1, **GUIDE)
    for ax, curve, (across, up) in zip(axes, curves, _SUMMARY_LABELS, strict=True):
        shown = label if tally.counts.any() else None
        ax.plot(TILTS, curve, label=shown, clip_on=ax is axes[1], **style)
        ax.set(xlabel=across, ylabel=up, xlim=(0, 180), xticks=[0, 90, 180], box_aspect=1)
    highest = max(np.nanmax(line.get_ydata(), initial=0) for line in axes[0].lines)
    axes[0].set_ylim(0, max(3.5, 1.05 * highest))
    means = axes[1].dataLim
    axes[1].set(ylim=(min(-15, means.ymin - 8), max(195, means.ymax + 8)), yticks=[0, 90, 180])
    axes[2].set_ylim(0, 1)
    return curves


def summary_numbers(curves: dict[str, Floats]) -> dict[str, Floats]:
    """Name the axes of some :func:`summaries`, for a figure's numbers."""
    return {f"{name}[summary, tilt]": values for name, values in curves.items()}


def summary_row(
    axes: np.ndarray,
    rows: pd.DataFrame,
    label: str,
    style: LineStyle,
    tally: analysis.Tally | None = None,
    period: int = 360,
) -> Floats:
    """Draw the raw responses, and their :func:`summaries` if there are enough, on four panels."""
    raw_responses(axes[0], rows, style, period)
    if 0 < len(rows) < ENOUGH:
        if not axes[1].lines:
            for ax in axes[1:]:
                lacking(ax, f"needs {ENOUGH} trials,\nand has {len(rows)}")
        tally = tally_of(rows[:0])
    return summaries(axes[1:], tally_of(rows) if tally is None else tally, label, style)


def conditional(ax: Axes, tally: Floats, index: int, given: str, **style: Any) -> Floats:
    """Draw one bin's distribution: of errors ``given`` "tilt", or of tilts given "estimate"."""
    x, values = conditional_values(tally, given)
    if not ax.lines:
        ax.set(xlim=(x[0], x[-1]), xticks=x[::6])
    ax.plot(x, values[index], **style)
    return np.asarray(values[index])


def conditional_row(axes: np.ndarray, tally: Floats, given: str, style: LineStyle) -> None:
    """Draw :func:`conditional` at 0°, 45°, 90° and 135°, on four panels with one scale."""
    for ax, index in zip(axes, (0, 3, 6, 9), strict=True):
        conditional(ax, tally, index, given, **style)
        name, across = ("True tilt", "Error") if given == "tilt" else ("Estimate", "True tilt")
        ax.set_xlabel(f"{across} (°)")
        ax.set_title(f"{name} {15 * index}°", size=9)
    highest = np.nan_to_num([line.get_ydata() for ax in axes for line in ax.lines]).max()
    for ax in axes:
        ax.set_ylim(0, max(0.7, 1.05 * float(highest)))
    axes[0].set_ylabel("Probability")


def conditional_values(tallies: Floats, given: str) -> tuple[Floats, Floats]:
    """Return the abscissa and the probabilities that :func:`conditional` draws, for every bin."""
    if given == "tilt":
        return TILTS - 90, closed(analysis.errors_given_tilt(tallies))
    return TILTS, closed(analysis.tilts_given_estimate(tallies))


def lacking(ax: Axes, reason: str) -> None:
    """Say why a panel is empty."""
    ax.text(0.5, 0.5, reason, transform=ax.transAxes, ha="center", va="center", size=8.5)


def with_planes(study: TiltStudy) -> str:
    """The data of a figure that also shows planes, in words."""
    planes = f", and on the {len(study.model_planes):,} rendered planes for which it has an answer"
    return study.source + planes * study.model_only


def finish(
    fig: Figure, axes: Any = (), titles: Iterable[str] = (), columns: int = 4, below: float = 0.52
) -> None:
    """Letter some panels, gather every labelled curve into one legend, and place the labels.

    The panels of a :func:`grid` get ``below`` inches under them.
    """
    for index, (ax, title) in enumerate(zip(axes, titles, strict=False)):
        panel_title(ax, index, title)
    entries: dict[str, Any] = {}
    for ax in fig.axes:
        for handle, label in zip(*ax.get_legend_handles_labels(), strict=True):
            entries.setdefault(label, handle)
    is_fitted = fig.get_constrained_layout()
    if entries:
        place: Any = "outside upper center" if is_fitted else "upper center"
        fig.legend(entries.values(), entries, loc=place, ncols=columns)
    pin_labels(fig)
    cells: Any = fig.axes[0].get_gridspec()
    if not is_fitted and cells.left is None:
        first, last = fig.axes[0], fig.axes[-1]
        across = 0.3 if first.get_shared_y_axes().joined(first, last) else 0.68
        down = 0.36 if first.get_shared_x_axes().joined(first, last) else 0.76
        top = _TITLE + _LEGEND_ROW * -(-len(entries) // columns) + 0.1 * bool(entries)
        fixed = spaced(fig, cells.nrows, cells.ncols, (0.66, below, top), (across, down))
        sides = ("left", "bottom", "right", "top", "wspace", "hspace")
        fig.subplots_adjust(*(getattr(fixed, side) for side in sides))


def pin_labels(fig: Figure) -> None:
    """Put titles and labels at fixed distances from their panels, so that no tick is measured."""
    left = ScaledTranslation(-0.42, 0, fig.dpi_scale_trans)
    down = ScaledTranslation(0, -0.27, fig.dpi_scale_trans)
    for ax in fig.axes:
        ax.set_title(ax.get_title("center"), loc="center", y=1)
        ax.xaxis.set_label_coords(0.5, 0, ax.transAxes + down)
        ax.yaxis.set_label_coords(0, 0.5, ax.transAxes + left)
