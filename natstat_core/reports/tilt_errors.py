"""Errors, trial by trial and by the stimulus: Figures 6 to 9 of Kim and Burge (2018)."""

from functools import partial
from itertools import product
from typing import Any

import numpy as np
import pandas as pd
from matplotlib import colormaps
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from natstat_core import bayes
from natstat_core._support import Floats
from natstat_core.data.published import TILT_CHANGES, TILT_PEOPLE
from natstat_core.plot.curves import with_interval
from natstat_core.plot.style import COLOURS
from natstat_core.psychophysics.trial_tables import has_values
from natstat_core.reports import names, tilt_panels as panels
from natstat_core.reports.captions import CaptionedFigure, safe_label
from natstat_core.reports.tilt_panels import ALTERNATIVE, ARTIFICIAL, MODEL, NATURAL, PUBLISHED
from natstat_core.tilt import analysis, comparison
from natstat_core.tilt.comparison import NEAR_PLANAR, ErrorPairs, TiltStudy, errors_of, tally_of

_MOST_PAIRED = 3
_CORRECTION = {
    True: "Correcting for bias takes off the mean error at each true tilt.",
    False: f"Taking off each tilt's bias needs {panels.ENOUGH} natural trials from everyone.",
}
_SLOPE_ONLY = (
    " A dashed line is the approximate change that the paper states. Only its slope is the "
    "paper's: we start it at the model's error."
)
_CURVE_AXES = {"mean_of": ["factor", "absolute error"]}
_SIX_MODELS = ("three cues", "luminance", "texture", "disparity", "prior", "random")


def trial_by_trial(study: TiltStudy, with_model: bool = True) -> CaptionedFigure:
    """Figure 6, or without the model its supplement 1."""
    if not with_model and len(study.observers) > _MOST_PAIRED:
        return _agreement(study)
    named = study.observers[: names.MOST_NAMED]
    pairs_of = partial(study.model_pairs if with_model else study.observer_pairs, named)
    sets = {title: pairs_of(corrected) for title, corrected in _corrections(study).items()}
    count = max(len(sets["Raw"]), 1)
    height = 0.5 + 2.0 * panels.rows_for(count)
    fig = Figure(figsize=(min(8.6, 2.9 * count + 3.4), 0.3 + height * len(sets)))
    is_class = count > _MOST_PAIRED  # Its bars go below the scatters, and not beside them.
    if is_class:
        fig.set_figheight(fig.get_figheight() + (1 + 0.22 * count) * len(sets))
    values, estimates = [], iter(study.correlations(p for ps in sets.values() for p in ps.values()))
    parts = fig.subfigures(len(sets), squeeze=False)[:, 0]
    for corrected, (part, (title, pairs)) in enumerate(zip(parts, sets.items(), strict=True)):
        if is_class:
            above, below = part.subfigures(
                2, squeeze=False, height_ratios=[height, 1 + 0.22 * count]
            )[:, 0]
            row = [*panels.wrapped(above, count), below.add_subplot()]
        else:
            row = panels.wrapped(part, count + 1)
            row[-1].set_box_aspect(1)
        for ax, (two, pair) in zip(row, pairs.items(), strict=False):
            panels.dots(ax, pair[0], pair[1], (-90, 90), NATURAL["color"])
            *_, across, up = ("the model", *map(safe_label, two))
            ax.set(xlabel=f"Error of\n{across} (°)", ylabel=f"Error of {up} (°)")
            if is_class:
                ax.set(xlabel="Model's error (°)", ylabel="Error (°)")
                ax.set_title(up, size=9, loc="right")
        if not pairs:
            need = "the column model" if with_model else "two observers\nof the same stimuli"
            panels.lacking(row[0], f"needs {need}")
        found = {two: next(estimates) for two in pairs}
        values.append(_bars(row[-1], found))
        row[-1].set(xlabel="Circular correlation", title=title)
        if with_model and np.isfinite(between := study.agreement(named, bool(corrected))).any():
            label = f"mean between the {study.who}"
            row[-1].axvline(float(np.nanmean(between)), color="black", ls="--", lw=0.8, label=label)
    panels.finish(fig)
    whom = f"the model and each of the {study.who}" if with_model else f"pairs of the {study.who}"
    return CaptionedFigure(
        fig,
        "kim2018-6" if with_model else "kim2018-6s1",
        f"Errors of {whom} on the same natural stimuli. Bars have 95% intervals over stimuli. "
        f"{_CORRECTION[len(sets) > 1]}{names.cut_short(study.observers)}",
        study.source,
        "Scatter plots of each observer's errors against the model's, with bars of correlation."
        if with_model
        else "Scatter plots of one observer's errors against another's, and a bar for each pair.",
        {"correlation[errors, observers]": np.array(values)},
        axes={"errors": list(sets), "observers": [" and ".join(two) for two in sets["Raw"]]},
    )


def _agreement(study: TiltStudy) -> CaptionedFigure:
    """Figure 6, supplement 1, for more pairs than there is room to scatter."""
    named, sets = study.observers[: names.MOST_NAMED], _corrections(study)
    side, labels = min(8.6, 4.2 + 0.15 * len(named)), [safe_label(name) for name in named]
    fig = Figure(figsize=(side, (side - 1) * len(sets)))
    axes = fig.subplots(len(sets), squeeze=False)[:, 0]
    found = np.array([study.agreement(named, corrected) for corrected in sets.values()])
    for ax, title, table in zip(axes, sets, found, strict=True):
        image = ax.imshow(table, "RdBu_r", vmin=-1, vmax=1, aspect="auto")
        ax.set_xticks(range(len(named)), labels, rotation=40, ha="right", size=8.5)
        ax.set_yticks(range(len(named)), labels, size=8.5)
        ax.set_title(title)
        fig.colorbar(image, label="Circular correlation")
    return CaptionedFigure(
        fig,
        "kim2018-6s1",
        f"How far the errors of each two of the {study.who} go together, on the same natural "
        f"stimuli. {_CORRECTION[len(sets) > 1]}{names.cut_short(study.observers)}",
        study.source,
        "A table of colours, with the correlation of each pair of observers.",
        {"correlation[errors, first, second]": found},
        axes={"errors": list(sets), "first": named, "second": named},
    )


def _corrections(study: TiltStudy) -> dict[str, bool]:
    """A bias cannot be told from the errors of two or three trials."""
    counts = study.natural["observer"].value_counts()
    is_enough = (counts[counts > 0] >= panels.ENOUGH).all()
    return {"Raw": False, "Bias-corrected": True} if is_enough else {"Raw": False}


def models_compared(
    study: TiltStudy, errors: dict[str, ErrorPairs], scores: pd.DataFrame
) -> CaptionedFigure:
    """Figure 6, supplement 2, from ``study.model_scores``."""
    fig = panels.unfitted((8.6, 6.9))
    above = panels.spaced(fig, 2, 6, (0.66, 3.85, 0.55), (0.3, 0.2))
    rows: Any = above.subplots(sharex=True, sharey=True)
    for row, (kind, pairs) in zip(rows, errors.items(), strict=True):
        for ax, name in zip(row, _SIX_MODELS, strict=True):
            if (name,) in pairs:
                ours, theirs, _ = pairs[name,]
                panels.dots(ax, ours, theirs, (-90, 90), NATURAL["color"])
            else:
                panels.lacking(ax, "not in\nthe table")
                ax.set_box_aspect(1)
            ax.set_title(name if kind == "raw" else "", size=9)
        row[0].set_ylabel("Error (°)" if kind == "raw" else "Corrected (°)")
    fig.text(0.53, 0.49, f"The model's error (°), against that of the {study.who}", ha="center")
    below: Any = panels.spaced(fig, 1, 2, (1.45, 0.52, 3.8), (0.4, 0)).subplots(sharey=True)
    left, right = below
    places = np.arange(len(scores))
    for kind, shift, style in (("raw", -0.15, NATURAL), ("corrected", 0.15, ALTERNATIVE)):
        style = style | {"lw": 0, "ms": 5}
        left.hlines(places + shift, scores[f"{kind}_low"], scores[f"{kind}_high"], style["color"])
        left.plot(scores[kind], places + shift, label=f"{kind} errors", **style)
        right.plot(scores[f"{kind}_choice"], places + shift, **style)
    for ax, chance, label in (left, 0, "Circular correlation"), (right, 0.5, "Choice probability"):
        ax.axvline(chance, **panels.GUIDE)
        ax.set_xlabel(label)
    left.set_yticks(places, scores.index)
    left.invert_yaxis()
    panels.finish(fig)
    return CaptionedFigure(
        fig,
        "kim2018-6s2",
        f"How well each model's errors predict those of the {study.who}, pooled. The models named "
        "“cue” answer with the cue itself. Choice probability is how often the two errors share a "
        "sign.",
        study.source,
        "Scatter plots for six models, and each model's correlation and choice probability.",
        {f"{name}[model]": scores[name] for name in scores},
    )


def slant_and_distance(study: TiltStudy) -> CaptionedFigure:
    """Figure 7."""
    fig, axes = panels.grid(1, 2, 3.5, sharey=True)
    numbers = {}
    for ax, factor in zip(axes[0], ("slant", "distance"), strict=True):
        if not study.model_only:
            numbers[factor] = _error_curve(ax, study, factor, study.natural, study.who, NATURAL)
        numbers[f"{factor}_model"] = _error_curve(ax, study, factor, study.model, "model", MODEL)
        if study.model_only:
            _published_change(ax, factor, numbers[f"{factor}_model"])
    axes[0, 0].set(xlabel="Slant (°)", ylabel="Mean absolute error (°)")
    axes[0, 1].set(xlabel="Distance (m)")
    panels.finish(fig, axes[0], ["Slant", "Distance"])
    return CaptionedFigure(
        fig,
        "kim2018-7",
        f"Error of {_whose(study)} on natural stimuli, by quintile, with 95% bands."
        + _SLOPE_ONLY * study.model_only,
        study.source,
        "Error against slant, and against distance.",
        {f"{name}[mean_of, quintile]": curve for name, curve in numbers.items()},
        axes=_CURVE_AXES,
    )


def tilt_variance(study: TiltStudy) -> CaptionedFigure:
    """Figure 8."""
    fig, axes = panels.grid(1, 3, 3.7)
    (first, second, third), factor = axes[0], "tilt_variance"
    sets = {
        "observers": (study.natural, study.who, NATURAL),
        "model": (study.model, "model", MODEL),
    }
    if study.model_only:
        del sets["observers"]
    numbers = {key: _error_curve(first, study, factor, *each) for key, each in sets.items()}
    who, planes = _planes(study)
    if len(planes):
        error = np.nanmean(np.abs(errors_of(planes)))
        first.plot(0, error, label=f"{who}, planes", clip_on=False, **ARTIFICIAL | {"ms": 6})
    if study.model_only:
        _published_change(first, factor, numbers["model"])
        label = "the paper's people, planes"
        first.plot(0, TILT_PEOPLE["planes"], label=label, clip_on=False, **PUBLISHED)
    rows = study.model if has_values(study.model, factor) else study.stimuli
    by_tilt = comparison.mean_by_tilt(rows, factor)
    second.plot(panels.TILTS, panels.closed(by_tilt), "o-", color="0.35")
    for centre in (45, 135):
        second.axvspan(centre - 22.5, centre + 22.5, color="0.92", lw=0)
    second.set(xlabel="True tilt (°)", ylabel="Tilt variance", xticks=[0, 90, 180], ylim=(0, None))
    colours = {"cardinal": COLOURS["orange"], "oblique": ALTERNATIVE["color"]}
    for name, (key, (trials, who, style)) in product(colours, sets.items()):
        chosen = trials[analysis.is_cardinal(trials["tilt"]) == (name == "cardinal")]
        label, style = f"{who}, {name}", style | {"color": colours[name]}
        numbers[f"{name}_{key}"] = _error_curve(third, study, factor, chosen, label, style)
    for ax in (first, third):
        ax.set(xlabel="Tilt variance", ylabel="Mean absolute error (°)", xlim=(0, None))
    panels.finish(fig, axes[0], ["All tilts", "The stimuli", "Cardinal and oblique"], columns=3)
    return CaptionedFigure(
        fig,
        "kim2018-8",
        f"Error of {_whose(study)} against the bumpiness of the surface, by quintile, with 95% "
        f"bands. Oblique tilts are shaded in b.{_SLOPE_ONLY * study.model_only}",
        panels.with_planes(study),
        "Error against tilt variance, tilt variance against tilt, and error for two classes of "
        "tilt.",
        {f"{name}[mean_of, quintile]": curve for name, curve in numbers.items()}
        | {"by_tilt[tilt]": by_tilt},
        axes={"tilt": analysis.BINS.centres, **_CURVE_AXES},
    )


def near_planar(study: TiltStudy) -> CaptionedFigure:
    """Figure 8, supplement 1."""
    fig, axes = panels.grid(2, 4, 4.6)
    model, (who, planes) = comparison.near_planar(study.model), _planes(study)
    flat = model if study.model_only else comparison.near_planar(study.natural)
    sets = {
        "model" if study.model_only else "natural": (flat, f"{who}, near-planar", NATURAL),
        "planes": (planes, f"{who}, planes", ARTIFICIAL),
    }
    sets.setdefault("model", (model, "model, near-planar", MODEL))
    numbers = {}
    for name, (rows, label, style) in sets.items():
        tally, period = tally_of(rows), 180 if study.model_only else 360
        if name == next(iter(sets)):
            numbers[name] = panels.summary_row(axes[0], rows, label, style, tally, period)
        else:
            numbers[name] = panels.summaries(axes[0, 1:], tally, label, style)
        panels.conditional_row(axes[1], tally, "tilt", style)
    panels.finish(fig, axes[0], ["Near-planar"])
    noun = "stimuli" if study.model_only else "trials"
    return CaptionedFigure(
        fig,
        "kim2018-8s1",
        f"The {who} on the {len(flat):,} natural {noun} whose tilt variance is at most "
        f"{NEAR_PLANAR}, beside rendered planes. Above are the estimates of those natural {noun}, "
        "and the three summaries; below, the errors at four true tilts. The paper's people were "
        f"{TILT_PEOPLE['near-planar natural']}° wrong on such stimuli, and "
        f"{TILT_PEOPLE['planes']}° on planes.",
        panels.with_planes(study),
        "Raw responses, counts, means, variances and error distributions for near-planar stimuli.",
        panels.summary_numbers(numbers),
        axes=panels.SUMMARY_AXES,
    )


def by_quintile(study: TiltStudy, of_model: bool = False) -> CaptionedFigure:
    """Figure 9, or for the model its supplement 1."""
    fig, axes = panels.grid(1, 3, 3.5, named=True)
    rows, who = (study.model, "model") if of_model else (study.natural, study.who)
    curves = []
    if has_values(rows, "tilt_variance"):
        rows = rows.dropna(subset="tilt_variance")
        quintiles = analysis.quantile_of(rows["tilt_variance"].to_numpy(), 5)
        for quintile in np.unique(quintiles):
            chosen = rows[quintiles == quintile]
            style = NATURAL | {"color": colormaps["viridis"](quintile / 4.6)}
            label = f"{chosen['tilt_variance'].mean():.2f}"
            curves.append(panels.summaries(axes[0], tally_of(chosen), label, style))
    else:
        panels.lacking(axes[0, 0], "needs the column\ntilt_variance")
    panels.finish(fig, axes[0], ["Counts", "Means", "Variances"], columns=5)
    for legend in fig.legends:
        legend.set_title(f"Mean tilt variance of the quintile ({who})")
    return CaptionedFigure(
        fig,
        "kim2018-9s1" if of_model else "kim2018-9",
        f"Estimates of the {who}, in each quintile of tilt variance.",
        study.stimulus_source if of_model else study.source,
        f"Counts, means and variances of the estimates of the {who}, with a curve for each "
        "quintile of tilt variance.",
        {"curves[quintile, summary, tilt]": np.reshape(curves, (-1, 3, len(panels.TILTS)))},
        axes=panels.SUMMARY_AXES,
    )


def _whose(study: TiltStudy) -> str:
    return "the model" if study.model_only else f"the {study.who} and the model"


def _planes(study: TiltStudy) -> tuple[str, pd.DataFrame]:
    """Whose trials of planes there are to show, and those trials."""
    return ("model", study.model_planes) if study.model_only else (study.who, study.artificial)


def _published_change(ax: Axes, factor: str, curve: Floats) -> None:
    start, end, change = TILT_CHANGES[factor]
    known = curve[:, np.isfinite(curve).all(axis=0)]
    level = np.interp(start, known[0], known[1])
    style: panels.LineStyle = PUBLISHED | {"marker": "", "ls": "--", "lw": 1.5}
    ax.plot([start, end], [level, level + change], label="the paper's change", **style)
    ax.set_ylim(0, np.clip(ax.dataLim.ymax, 60, 90))


def _error_curve(
    ax: Axes, study: TiltStudy, factor: str, rows: pd.DataFrame, label: str, style: panels.LineStyle
) -> Floats:
    ax.set_ylim(0, 60)
    if not has_values(rows, factor):
        return np.zeros((2, 0))
    curve = study.bootstrap(analysis.error_curve, study.error_by(factor, rows))
    with_interval(curve.value[0], curve[1], ax=ax, label=label, **({"marker": ""} | style))
    ax.set_ylim(0, np.clip(ax.dataLim.ymax, 60, 90))
    return np.asarray(curve.value)


def _bars(ax: Axes, estimates: dict[tuple[str, ...], bayes.Estimate]) -> Floats:
    value, low, high = np.reshape([list(vars(e).values()) for e in estimates.values()], (-1, 3)).T
    places, labels = range(len(value)), [",\n".join(map(safe_label, key)) for key in estimates]
    ax.barh(places, value, 0.6, color=NATURAL["color"])
    ax.hlines(places, low, high, "black")
    ax.set_yticks(places, labels, size=8)
    ax.set(xlim=(min(0, np.nanmin(low, initial=0)), 1))
    spare = max(3 - len(value), 0) / 2 + 0.5
    ax.set_ylim(len(value) - 1 + spare, -spare)
    return np.asarray(value)
