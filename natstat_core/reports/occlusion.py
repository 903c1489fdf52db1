"""Observers beside the ideal: Figures 8 to 12 of Geisler and Perry (2009)."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
import pandas as pd
from matplotlib.colors import LogNorm, Normalize
from matplotlib.figure import Figure

from natstat_core import bayes, plot, psychophysics
from natstat_core.contours import comparison
from natstat_core.contours.observer import OcclusionObserver
from natstat_core.data.published import OCCLUSION_PEOPLE
from natstat_core.reports.exhibit import Exhibit, plain

_ENOUGH_OBSERVERS, _BLOCKS, _MAX_UNITS, _MAX_LINES = 5, 40, 400, 60
_LOOKS = {
    "shown": {"color": plot.COLOURS["blue"], "marker": "o"},
    "hidden": {"color": plot.COLOURS["vermilion"], "marker": "s"},
}


@dataclass(frozen=True, eq=False)
class OcclusionStudy:
    """Anyone's ``responses``, and the ideal ``observer`` that is scored on the same trials."""

    responses: pd.DataFrame
    observer: OcclusionObserver
    n_resamples: int = 1000
    seed: int = 0

    @cached_property
    def table(self) -> pd.DataFrame:
        """The trials, with the ideal's answers, a ``phase``, and the ``unit`` that is resampled."""
        table = comparison.with_ideal(self.responses, self.observer)
        unit = pd.factorize(table["observer"], sort=True)[0] % _MAX_UNITS
        if self.count < _ENOUGH_OBSERVERS:  # too few to resample, so blocks stand in for them
            unit = np.random.default_rng(self.seed).integers(_BLOCKS, size=len(table))
        return table.assign(unit=unit, phase=table.get("phase", "all trials"))

    @cached_property
    def count(self) -> int:
        """Of observers."""
        return self.responses["observer"].nunique()

    @cached_property
    def simulated(self) -> bool:
        """Whether the table can support no claim about people."""
        return psychophysics.is_simulated(self.responses)

    @property
    def who(self) -> str:
        """What legends call the observers."""
        return "simulated observers" if self.simulated else "people"

    @property
    def units(self) -> str:
        """What the intervals are over."""
        return self.who if self.count >= _ENOUGH_OBSERVERS else "random blocks of trials"

    @property
    def source(self) -> str:
        """The data, in words."""
        return f"{len(self.responses):,} trials by {self.who} (n = {self.count})"

    def estimate(self, statistic: bayes.Statistic, *by: str) -> bayes.Estimate:
        """Return a statistic of counts ``[*by, who, truth, answer]``, with its interval."""
        counts, _ = comparison.outcome_counts(self.table, ["unit", *by])
        return bayes.bootstrap(statistic, counts, n_resamples=self.n_resamples, rng=self.seed)


def practice(study: OcclusionStudy) -> Exhibit:
    """Figure 8."""
    counts, (_, phases) = comparison.outcome_counts(study.table, ["observer", "phase"])
    each, steps = -100 * comparison.shortfall(counts), np.arange(len(phases))
    pooled = study.estimate(lambda c: -100 * comparison.shortfall(c), "phase")
    fig = Figure(figsize=(6.8, 3.3))
    ax = fig.add_subplot()
    ax.plot(steps, each[:_MAX_LINES].T, ".-", color="0.7", lw=0.9)[0].set_label(
        f"{study.who}, each"
    )
    plot.with_interval(steps, pooled, ax=ax, label=f"{study.who}, pooled", zorder=3)
    ax.axhline(0, color="black", lw=0.7, label="ideal observer")
    paper = -100 * OCCLUSION_PEOPLE["shortfall"]
    ax.axhline(paper, color=plot.COLOURS["vermilion"], ls="--", label="the paper's people, overall")
    every = len(phases) // 12 + 1
    ax.set_xticks(steps[::every], [plain(phase) for phase in phases[::every]])
    ax.set(ylabel="Accuracy minus the ideal's (points)", xlim=(-0.3, len(phases) - 0.7))
    ax.legend(loc="center left", bbox_to_anchor=(1, 0.5))
    return Exhibit(
        fig,
        "geisler2009-8",
        f"Accuracy of the {study.who} in each phase. The band is a 95% interval over "
        f"{study.units}.",
        study.source,
        f"One line for each of the {study.who} across the phases, with their mean and the paper's "
        "value.",
        {"each": each, "pooled": pooled.value},
    )


def rates(study: OcclusionStudy) -> Exhibit:
    """Figure 9."""
    by, who = ("diameter", "polarity"), study.who
    _, (diameters, conditions) = comparison.outcome_counts(study.table, by)
    hits = study.estimate(lambda c: 100 * psychophysics.hit_rate(c), *by)
    false_alarms = study.estimate(lambda c: 100 * psychophysics.false_alarm_rate(c), *by)
    efficiency = study.estimate(comparison.efficiency, *by)
    each = comparison.efficiency(
        comparison.outcome_counts(study.table, ["observer", "diameter"])[0]
    )

    fig = Figure(figsize=(8, 6.2))
    axes = a, b, c, d = fig.subplots(2, 2, sharex=True).ravel()
    for k, condition in enumerate(conditions):
        look = _LOOKS[condition]
        for ax, found in ((a, hits), (b, false_alarms)):
            label = f"polarity {condition}"
            plot.with_interval(diameters, found[:, k, 0], ax=ax, label=f"{who}, {label}", **look)
            ax.plot(
                diameters, found.value[:, k, 1], "--", mfc="white", label=f"ideal, {label}", **look
            )
        plot.with_interval(diameters, efficiency[:, k], ax=c, **look)
    d.plot(diameters, each[:_MAX_LINES].T, ".-", color="0.45", lw=0.9)
    labels = ["Hits (%)", "False alarms (%)", "d′ over the ideal d′", "d′ over the ideal d′"]
    for index, title in enumerate(["Hits", "False alarms", "Efficiency", f"Each of the {who}"]):
        axes[index].set(ylabel=labels[index], xticks=diameters)
        plot.panel_title(axes[index], index, title)
    for ax in (c, d):
        low, high = ax.get_ylim()
        ax.axhline(1, color="black", lw=0.7)
        ax.set(xlabel="Occluder diameter (px)", ylim=(min(0, low), max(1.15, high)))
    fig.legend(*a.get_legend_handles_labels(), loc="outside upper center", ncols=2)
    return Exhibit(
        fig,
        "geisler2009-9",
        f"The {who} and the ideal observer. Bands are 95% intervals over {study.units}.",
        study.source,
        f"Hits, false alarms and efficiency of the {who} against the occluder's diameter.",
        {
            "diameter": diameters,
            "hits": hits.value,
            "false_alarms": false_alarms.value,
            "efficiency": efficiency.value,
            "each": each,
        },
    )


def outcomes(study: OcclusionStudy) -> list[Exhibit]:
    """Figures 10 and 11, on one colour scale."""
    bins, sizes = comparison.stimulus_bins(study.table)
    both = [
        comparison.outcome_histograms(study.table, bins, answer) for answer in ("response", "ideal")
    ]
    norm = LogNorm(0.4, max(2, *(pile.max() for piles in both for pile in piles.values())))
    exhibits = []
    for number, piles, name in zip((10, 11), both, (study.who, "ideal observer"), strict=True):
        fig = Figure(figsize=(8.4, 7.8))
        axes = fig.subplots(2, 2)
        for index, (ax, (outcome, pile)) in enumerate(zip(axes.flat, piles.items(), strict=True)):
            shown, names = np.where(pile, pile, np.nan), [f"{size:g}" for size in sizes]
            lines = plot.rings(shown, bins, ax=ax, norm=norm, names=names, width=0.6, half=True)
            plot.panel_title(ax, index, f"{outcome.capitalize()} ({pile.sum():,})")
        plot.colour_bar(lines, f"Trials in the bin, {name}", ax=axes)
        fig.axes[-1].set_xlim(left=1)
        exhibits.append(
            Exhibit(
                fig,
                f"geisler2009-{number}",
                f"The stimuli behind each outcome, for the {name}. Each segment starts at its bin.",
                study.source,
                "Four ring plots of the hits, misses, false alarms and correct rejections of the "
                f"{name}.",
                {outcome.replace(" ", "_"): pile for outcome, pile in piles.items()},
            )
        )
    return exhibits


def departures(study: OcclusionStudy) -> Exhibit:
    """Figure 12."""
    bins, sizes = comparison.stimulus_bins(study.table)
    scores, names = comparison.z_scores(study.table, bins), [f"{size:g}" for size in sizes]
    fig = Figure(figsize=(8.4, 4.3))
    axes = fig.subplots(1, 2)
    for index, (ideal_says_same, z) in enumerate(scores.items()):
        shown, norm = np.where(z > 0, np.minimum(z, 5), np.nan), Normalize(0, 5)
        lines = plot.rings(
            shown, bins, ax=axes[index], norm=norm, names=names, width=0.6, half=True
        )
        said = "different" if ideal_says_same else "same"
        plot.panel_title(axes[index], index, f"Said “{said}”, against the ideal")
    plot.colour_bar(lines, f"Z of the {study.who} (5 and over, or infinite, in black)", ax=axes)
    return Exhibit(
        fig,
        "geisler2009-12",
        f"Equation 3, in every bin where the {study.who} departed from the ideal answer.",
        study.source,
        "Two ring plots of Z scores, one for each kind of departure from the ideal answer.",
        {"said_different": scores[True], "said_same": scores[False]},
    )
