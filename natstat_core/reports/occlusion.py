"""Observers beside the ideal: Figures 8 to 12 of Geisler and Perry (2009)."""

from collections.abc import Callable, Iterator
from dataclasses import replace
from functools import partial

import numpy as np
from matplotlib.collections import LineCollection
from matplotlib.colors import LogNorm, Normalize
from matplotlib.figure import Figure
from numpy.typing import ArrayLike

from natstat_core import plot, psychophysics
from natstat_core.contours import comparison
from natstat_core.contours.comparison import OcclusionStudy
from natstat_core.contours.geometry import PairBins
from natstat_core.data.published import OCCLUSION_PEOPLE
from natstat_core.reports import names
from natstat_core.reports.captions import CaptionedFigure, Drawing, Withheld, safe_label

_NO_PHASE = ("all", "all trials")
_FEW_TRIALS = 900  # that showed polarity, as one observer of the paper had
_BY_BIN = "[diameter, phi, theta, same polarity]"
_STYLES = {
    "shown": {"color": plot.COLOURS["blue"], "marker": "o"},
    "hidden": {"color": plot.COLOURS["vermilion"], "marker": "s"},
}


def supported(study: OcclusionStudy) -> Iterator[Drawing | Withheld]:
    """Yield a way to draw each figure that the trials can bear, and for any other what it needs."""
    yield from (partial(practice, study), partial(rates, study))
    if shown := _with_polarity(study):
        yield from _outcome_drawings(study)
    else:
        yield Withheld("10 and 11", "trials that show polarity", "0")
    need = f"{_FEW_TRIALS} trials that show polarity: one long run, or 15 short ones"
    enough = shown >= _FEW_TRIALS
    yield partial(departures, study) if enough else Withheld("12", need, f"{shown:,}")


def practice(study: OcclusionStudy) -> CaptionedFigure:
    """Figure 8. Runs without phases stand apart, and the pooled line follows the same people."""
    counts, (_, phases) = comparison.outcome_counts(study.table, ["observer", "phase"])
    each, is_phase = -100 * comparison.shortfall(counts), ~phases.isin(_NO_PHASE)
    steps = np.argsort(np.argsort(~is_phase, kind="stable"))
    fig = Figure(figsize=(6.8, 3.3))
    ax = fig.add_subplot()
    pooled = np.full(len(phases), np.nan)
    over: list[str] = []
    for part in (is_phase, ~is_phase):
        if not part.any():
            continue
        for number, own in enumerate(each[: names.MOST_NAMED]):
            aside = 0.04 + 0.2 * (number + 1) / min(len(each), names.MOST_NAMED)
            ax.plot(steps[part] + aside, own[part], **names.style(number))
        done = np.isfinite(each[:, part]).sum(axis=1)
        fullest = np.array(study.observers)[done == done.max()]
        rows = study.table["observer"].isin(fullest) & study.table["phase"].isin(phases[part])
        group = replace(study, responses=study.responses[rows])
        found = group.estimate(lambda c: -100 * comparison.shortfall(c), "phase")
        at = phases.get_indexer(comparison.outcome_counts(group.table, ["phase"])[1][0])
        label = None if over else f"{study.who}, pooled"
        ax.plot(steps[at], found.value, "o-", color="black", label=label, zorder=3)
        ax.vlines(steps[at], found.low, found.high, "black")
        pooled[at] = found.value
        what = "who went through the most phases" if part is is_phase else "with no phases"
        over.append(f"the {len(fullest)} {what}, with 95% intervals over {group.resampled}")
    ax.axhline(0, color="0.4", lw=0.7, label="ideal observer")
    paper = -100 * OCCLUSION_PEOPLE["shortfall"]
    ax.axhline(paper, color="0.4", ls="--", label="the paper's people, overall")
    labels = ["no phases" if phase in _NO_PHASE else safe_label(phase) for phase in phases]
    every = len(phases) // 12 + 1
    ax.set_xticks(steps[::every], labels[::every])
    ax.set(ylabel="Accuracy minus the ideal's (points)", xlim=(-0.4, len(phases) - 0.5))
    fig.legend(loc="outside upper center", ncols=3)
    names.add_key(fig, study.observers)
    return CaptionedFigure(
        fig,
        "geisler2009-8",
        f"Accuracy of the {study.who} in each phase, less the ideal observer's. Black points pool "
        f"{'; and '.join(over)}.{names.cut_short(study.observers)}",
        study.source,
        f"One line for each of the {study.who} across the phases, with their mean and the paper's "
        "value.",
        {"each[observer, phase]": each, "pooled[phase]": pooled},
        axes={"observer": study.observers, "phase": phases},
    )


def rates(study: OcclusionStudy) -> CaptionedFigure:
    """Figure 9."""
    by, who = ("diameter", "polarity"), study.who
    _, (diameters, conditions) = comparison.outcome_counts(study.table, by)
    hits = study.estimate(lambda c: 100 * psychophysics.hit_rate(c), *by)
    false_alarms = study.estimate(lambda c: 100 * psychophysics.false_alarm_rate(c), *by)
    efficiency = study.estimate(comparison.efficiency, *by)
    by_observer, _ = comparison.outcome_counts(study.table, ["observer", "diameter"])
    each = comparison.efficiency(by_observer)

    fig = Figure(figsize=(8, 6.2))
    axes = a, b, c, d = fig.subplots(2, 2, sharex=True).ravel()
    for k, condition in enumerate(conditions):
        style = _STYLES[condition]
        for ax, found in ((a, hits), (b, false_alarms)):
            label = f"polarity {condition}"
            plot.with_interval(diameters, found[:, k, 0], ax=ax, label=f"{who}, {label}", **style)
            ideal = found.value[:, k, 1]
            ax.plot(diameters, ideal, "--", mfc="white", label=f"ideal, {label}", **style)
        plot.with_interval(diameters, efficiency[:, k], ax=c, **style)
    for number, own in enumerate(each[: names.MOST_NAMED]):
        d.plot(diameters, own, **names.style(number))
    names.add_key(fig, study.observers)
    for ax in (a, b):
        ax.set_ylim(np.clip(ax.get_ylim(), -3, 103))
    labels = ["Hits (%)", "False alarms (%)", "d′ over the ideal d′", "d′ over the ideal d′"]
    for index, title in enumerate(["Hits", "False alarms", "Efficiency", f"Each of the {who}"]):
        axes[index].set(ylabel=labels[index], xticks=diameters)
        plot.panel_title(axes[index], index, title)
    for ax, values in ((c, efficiency.value), (d, each)):
        # A ratio's interval from few trials can be so wide that it would flatten the curves.
        reach = np.nanmin(values, initial=0) - 0.5, np.nanmax(values, initial=1) + 0.5
        low, high = np.clip(ax.get_ylim(), *reach)
        ax.axhline(1, color="black", lw=0.7)
        ax.set(xlabel="Occluder diameter (px)", ylim=(min(0, low), max(1.15, high)))
    fig.legend(*a.get_legend_handles_labels(), loc="outside upper center", ncols=2)
    return CaptionedFigure(
        fig,
        "geisler2009-9",
        f"The {who} and the ideal observer. Bands are 95% intervals over {study.resampled}."
        + names.cut_short(study.observers),
        study.source,
        f"Hits, false alarms and efficiency of the {who} against the occluder's diameter.",
        {
            "diameter[diameter]": diameters,
            "each[observer, diameter]": each,
            "hits[diameter, polarity, who]": hits.value,
            "false_alarms[diameter, polarity, who]": false_alarms.value,
            "efficiency[diameter, polarity]": efficiency.value,
        },
        axes={
            "diameter": diameters,
            "observer": study.observers,
            "polarity": conditions,
            "who": [who, "ideal"],
        },
    )


def outcomes(study: OcclusionStudy) -> Iterator[CaptionedFigure]:
    """Figures 10 and 11, on one colour scale."""
    return (draw() for draw in _outcome_drawings(study))


def _outcome_drawings(study: OcclusionStudy) -> list[Drawing]:
    bins, rings = _stimulus_rings(study)
    both = [comparison.outcome_histograms(study.table, bins, who) for who in ("response", "ideal")]
    most = max(2, *(pile.max() for piles in both for pile in piles.values()))
    norm = LogNorm(0.4, most)

    def draw(number: int, piles: dict[str, np.ndarray], name: str) -> CaptionedFigure:
        fig = Figure(figsize=(8.4, 7.8))
        axes = fig.subplots(2, 2)
        for index, (ax, (outcome, pile)) in enumerate(zip(axes.flat, piles.items(), strict=True)):
            lines = rings(np.where(pile, pile, np.nan), ax=ax, norm=norm)
            plot.panel_title(ax, index, f"{outcome.capitalize()} ({pile.sum():,})")
        ticks = range(1, int(most) + 1) if most < 10 else ()
        plot.colour_bar(lines, f"Trials in the bin, {name}", ax=axes, ticks=ticks)
        fig.axes[-1].set_xlim(left=1)
        return CaptionedFigure(
            fig,
            f"geisler2009-{number}",
            f"The stimuli behind each outcome, for the {name}. "
            "A segment's place and turn are those of the second element.",
            _polarity_source(study),
            "Four ring plots of the hits, misses, false alarms and correct rejections of the "
            f"{name}.",
            {outcome.replace(" ", "_") + _BY_BIN: pile for outcome, pile in piles.items()},
            axes=_bin_axes(study),
        )

    return [partial(draw, 10, both[0], study.who), partial(draw, 11, both[1], "ideal observer")]


def departures(study: OcclusionStudy) -> CaptionedFigure:
    """Figure 12."""
    bins, rings = _stimulus_rings(study)
    scores = comparison.z_scores(study.table, bins)
    fig = Figure(figsize=(8.4, 4.3))
    axes = fig.subplots(1, 2)
    for index, (ideal_says_same, z) in enumerate(scores.items()):
        shown = np.where(z > 0, np.minimum(z, 5), np.nan)
        lines = rings(shown, ax=axes[index], norm=Normalize(0, 5))
        said = "different" if ideal_says_same else "same"
        plot.panel_title(axes[index], index, f"Said “{said}”, against the ideal")
    plot.colour_bar(lines, f"Z of the {study.who} (5 and over, or infinite, in black)", ax=axes)
    return CaptionedFigure(
        fig,
        "geisler2009-12",
        f"Equation 3, in every bin where the {study.who} departed from the ideal answer.",
        _polarity_source(study),
        "Two ring plots of Z scores, one for each kind of departure from the ideal answer.",
        {f"said_different{_BY_BIN}": scores[True], f"said_same{_BY_BIN}": scores[False]},
        axes=_bin_axes(study),
    )


def _stimulus_rings(study: OcclusionStudy) -> tuple[PairBins, Callable[..., LineCollection]]:
    """Bins with a ring for each diameter, and the plot of a table over them."""
    bins, sizes = comparison.stimulus_bins(study.table)
    labels = [f"{size:g}" for size in sizes]
    width = 1.6 if _with_polarity(study) < _FEW_TRIALS else 0.6
    return bins, partial(plot.rings, bins=bins, names=labels, width=width, half=True)


def _bin_axes(study: OcclusionStudy) -> dict[str, ArrayLike]:
    bins, sizes = comparison.stimulus_bins(study.table)
    angles = bins.angle.centres
    return {"diameter": sizes, "phi": angles, "theta": angles, "same polarity": [False, True]}


def _with_polarity(study: OcclusionStudy) -> int:
    return int(study.table["same_polarity"].count())


def _polarity_source(study: OcclusionStudy) -> str:
    return f"the {_with_polarity(study):,} trials that showed polarity, out of {study.source}"
