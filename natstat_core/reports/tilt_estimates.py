"""What observers answer at each tilt: Figures 2 to 5 of Kim and Burge (2018), and supplements."""

from collections.abc import Sequence

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from natstat_core import bayes, binning, plot
from natstat_core._support import Floats
from natstat_core.data.published import TILT_COMMONEST, TILT_MOST_VARIABLE
from natstat_core.psychophysics.trial_tables import has_values
from natstat_core.reports import names, tilt_panels as panels
from natstat_core.reports.captions import CaptionedFigure, safe_label
from natstat_core.reports.tilt_panels import (
    ALTERNATIVE,
    ARTIFICIAL,
    ENOUGH,
    MAX_TEXTURES,
    MODEL,
    NATURAL,
    PUBLISHED,
)
from natstat_core.tilt import analysis
from natstat_core.tilt.comparison import TiltStudy, as_model, of_observer, performance, tally_of
from natstat_core.tilt.experiment import SIGNED_BINS
from natstat_core.tilt.observer import CUE_AXIS, TiltObserver

_SUMMARIES = "raw responses, the counts of estimates, and their means and variances"
_TALLY_ENTRIES = [f"answers of {centre:g}°" for centre in analysis.BINS.centres]
_TALLY_ENTRIES += ["sum of cos 2e", "sum of sin 2e", "sum of absolute errors"]


def overview(study: TiltStudy) -> CaptionedFigure:
    """Figure 2, C to F."""
    if study.model_only:
        return _model_overview(study)
    fig, axes = panels.grid(2, 4, 4.6)
    numbers, models = {}, [study.model_tally, tally_of(study.model_planes)]
    tallies = _both_tallies(study)
    for row, (name, rows, style), tally, model in zip(
        axes, _both_kinds(study), tallies, models, strict=True
    ):
        numbers[name] = panels.summary_row(row, rows, f"{study.who}, {name}", style, tally)
        if not 0 < len(rows) < ENOUGH and (name == "natural" or has_values(rows, "model")):
            numbers[f"{name}_model"] = panels.summaries(row[1:], model, "model", MODEL)
    panels.finish(fig, axes[:, 0], ["Natural", "Rendered planes"])
    return CaptionedFigure(
        fig,
        "kim2018-2",
        f"Estimates of the {study.who} and the model. The count ratio is how often a tilt was "
        "answered, over how often it was shown. Only the first column keeps the sign of tilt.",
        study.source,
        f"For natural stimuli and for planes: {_SUMMARIES}.",
        panels.summary_numbers(numbers),
        axes=panels.SUMMARY_AXES,
    )


def _model_overview(study: TiltStudy) -> CaptionedFigure:
    """Figure 2 with no observers, and with marks for what the paper says of its people."""
    fig, axes = panels.grid(2, 4, 4.6)
    numbers = {
        f"{name}_model": panels.summary_row(row, rows, f"model, {name}", style, period=180)
        for row, (name, rows, style) in zip(axes, _both_kinds(study), strict=True)
    }
    for ax, tilts in ((axes[0, 1], [*TILT_COMMONEST, 180]), (axes[0, 3], TILT_MOST_VARIABLE)):
        _published_peaks(ax, tilts)
    panels.finish(fig, axes[:, 0], ["Natural", "Rendered planes"])
    return CaptionedFigure(
        fig,
        "kim2018-2",
        "The model's estimates, and their three summaries. Dashed lines are an observer with no "
        "favourites and no bias, which the paper's people nearly were on planes. Triangles mark "
        "where their curves peaked on natural stimuli; the paper states no heights.",
        panels.with_planes(study),
        f"For natural stimuli and for planes: {_SUMMARIES}.",
        panels.summary_numbers(numbers),
        axes=panels.SUMMARY_AXES,
    )


def _published_peaks(ax: Axes, places: Sequence[float]) -> None:
    along_top: panels.LineStyle = {"transform": ax.get_xaxis_transform(), "clip_on": False}
    label = "peaks of the paper's people"
    ax.plot(places, np.full(len(places), 0.97), label=label, **along_top, **PUBLISHED)


def apertures(study: TiltStudy) -> CaptionedFigure:
    """Figure 2, supplement 1."""
    fig, axes = panels.grid(1, 3, 3.3, named=True)
    pair, named = study.aperture_trials(), study.observers[: names.MOST_NAMED]
    means = np.full((2, 2, len(named)), np.nan)
    for ax, period, by_size in zip(axes[0], (360, 180), means, strict=False):
        column = "mean_signed_error" if period == 360 else "mean_error"
        for shown, style, values in zip(pair, (NATURAL, ALTERNATIVE), by_size, strict=False):
            scores = performance(shown[["observer", "tilt", "response"]]).set_index("observer")
            values[:] = scores[column].reindex(named)
            label = f"{study.who}, {shown['aperture'].iloc[0]:g}° aperture"
            ax.plot(values, label=label, **(style | {"lw": 0, "ms": 7, "mfc": "none"}))
        ax.axhline(period / 4, label="chance", **panels.GUIDE)
        ax.set_xticks(
            range(len(named)),
            [safe_label(name) for name in named],
            rotation=20 if len(named) < 6 else 90,
        )
        ax.set(
            ylabel="Mean absolute error (°)", ylim=(0, period / 3.7), xlim=(-0.5, len(named) - 0.5)
        )
    if pair and has_values(study.natural, "stimulus"):
        small, large = study.errors_by_aperture()
        panels.dots(axes[0, 2], small, large, (-90, 90), NATURAL["color"])
    else:
        panels.lacking(axes[0, 2], "needs each stimulus\nthrough two apertures")
    axes[0, 2].set(xlabel="Error, small aperture (°)", ylabel="Error, large aperture (°)")
    panels.finish(fig, axes[0], ["Signed tilt", "Unsigned tilt", "Trial by trial"])
    return CaptionedFigure(
        fig,
        "kim2018-2s1",
        f"Errors of the {study.who} on natural stimuli, through the smallest and largest aperture."
        + names.cut_short(study.observers),
        study.source,
        "Signed and unsigned errors for two apertures, and a scatter of one against the other.",
        {"mean_error[sign, aperture, observer]": means},
        axes={"sign": ["signed", "unsigned"], "aperture": ["small", "large"], "observer": named},
    )


def each_observer(study: TiltStudy) -> CaptionedFigure:
    """Figure 2, supplement 2."""
    named = study.observers[: names.MOST_NAMED]
    fig, axes = panels.grid(len(named), 4, 0.4 + 2.15 * len(named))
    curves, labels = [], []
    for row, observer in zip(axes, named, strict=True):
        for kind, rows, style in _both_kinds(study):
            if len(rows):
                is_natural = rows is study.natural
                own = study.natural_of(observer) if is_natural else of_observer(observer, rows)
                tally = study.natural_tally(observer) if is_natural else None
                curves.append(panels.summary_row(row, own, f"{study.who}, {kind}", style, tally))
                labels.append(f"{observer}, {kind}")
        row[0].set_title(safe_label(observer))
    panels.finish(fig)
    return CaptionedFigure(
        fig,
        "kim2018-2s2",
        f"A row for each of the {study.who}. A curve needs {ENOUGH} trials."
        f"{names.cut_short(study.observers)}",
        study.source,
        f"For each observer: {_SUMMARIES}.",
        {"curves[trials, summary, tilt]": np.reshape(curves, (-1, 3, len(panels.TILTS)))},
        axes={"trials": labels, **panels.SUMMARY_AXES},
    )


def each_texture(study: TiltStudy) -> CaptionedFigure:
    """Figure 2, supplement 3."""
    planes = study.artificial
    kinds = list(planes.groupby("kind"))[:MAX_TEXTURES] if len(planes) else [("Planes", planes)]
    fig, axes = panels.grid(len(kinds), 4, 0.4 + 2.15 * len(kinds))
    curves = []
    for row, (_, rows) in zip(axes, kinds, strict=True):
        curves.append(panels.summary_row(row, rows, study.who, ARTIFICIAL))
        if has_values(rows, "model"):
            panels.summaries(row[1:], tally_of(as_model(rows)), "model", MODEL)
    panels.finish(fig, axes[:, 0], [safe_label(kind) for kind, _ in kinds])
    return CaptionedFigure(
        fig,
        "kim2018-2s3",
        f"The {study.who} and the model, on rendered planes of each texture.",
        study.source,
        f"For each texture: {_SUMMARIES}.",
        {"curves[texture, summary, tilt]": np.array(curves)},
        axes={"texture": [kind for kind, _ in kinds], **panels.SUMMARY_AXES},
    )


def signed_counts(study: TiltStudy, prior: Floats) -> CaptionedFigure:
    """Figure 2, supplement 4. ``prior`` is a sample of natural tilts."""
    fig, axes = panels.grid(1, 3, 2.9, sharey=True)
    sets = [rows["response"].to_numpy() for _, rows, _ in _both_kinds(study)]
    counts = np.array([binning.histogram([SIGNED_BINS], [angles]) for angles in (*sets, prior)])
    shares = bayes.ratio(counts, counts.sum(axis=1, keepdims=True))
    labels = [f"{study.who}, natural", f"{study.who}, artificial", "ground truth"]
    styles = (NATURAL, ARTIFICIAL, MODEL)
    for ax, share, style, label in zip(axes[0], shares, styles, labels, strict=True):
        tilts = np.append(SIGNED_BINS.centres, 360)
        ax.bar(tilts, panels.closed(share), 13, color=style["color"], label=label)
        ax.axhline(1 / len(SIGNED_BINS), **panels.GUIDE)
        ax.set(xticks=range(0, 361, 90), xlabel="Estimate (°)")
    axes[0, 0].set_ylabel("Probability")
    axes[0, 0].locator_params("y", nbins=4, steps=[1, 2, 5])
    axes[0, 2].set_xlabel("True tilt (°)")
    panels.finish(fig, axes[0], ["Natural", "Rendered planes", "The scenes"])
    return CaptionedFigure(
        fig,
        "kim2018-2s4",
        f"Signed estimates of the {study.who}, beside the tilts of the scenes themselves.",
        study.source,
        "Three histograms over 360 degrees.",
        {"shares[source, tilt]": shares},
        axes={"source": labels, "tilt": SIGNED_BINS.centres},
    )


def full_field(study: TiltStudy) -> CaptionedFigure:
    """Figure 2, supplement 5."""
    fig, axes = panels.grid(3, 4, 6.7)
    groups = {
        "aperture": (study.natural_tally(), NATURAL),
        "full field": (tally_of(study.full_field), ALTERNATIVE),
    }
    panels.raw_responses(axes[0, 0], study.full_field, ALTERNATIVE)
    numbers = {}
    for name, (tally, style) in groups.items():
        curves = panels.summaries(axes[0, 1:], tally, f"{study.who}, {name}", style)
        numbers[name.replace(" ", "_")] = curves
        for row, given in zip(axes[1:], ("tilt", "estimate"), strict=True):
            panels.conditional_row(row, tally, given, style)
    panels.finish(fig, axes[0], ["Full field"])
    return CaptionedFigure(
        fig,
        "kim2018-2s5",
        f"The {study.who} with and without an aperture, on natural stimuli.",
        study.source,
        f"With and without an aperture: {_SUMMARIES}, and conditional distributions.",
        panels.summary_numbers(numbers),
        axes=panels.SUMMARY_AXES,
    )


def distributions(study: TiltStudy, given: str) -> CaptionedFigure:
    """Figure 3, ``given`` "tilt", or Figure 4, given "estimate"."""
    fig, axes = panels.grid(3, 4, 5.6, sharex=True, sharey=True)
    lines = {} if study.model_only else {"model": (study.model_tally, MODEL | {"label": "model"})}
    who = "model" if study.model_only else study.who
    for (name, rows, style), tally in zip(_both_kinds(study), _both_tallies(study), strict=True):
        label = f"{who}, {name}" if len(rows) else None
        lines[name] = tally, style | {"lw": 1 if study.model_only else 0.6, "label": label}
    curves, (x, repeated) = [], panels.conditional_values(study.repeats, given)
    for index, ax in enumerate(axes.flat):
        known = repeated[np.isfinite(repeated[:, index]).all(axis=1), index]
        if len(known):
            band = np.percentile(known, [2.5, 97.5], axis=0)
            ax.fill_between(x, *band, color="0.8", lw=0, label="model, 95% of experiments")
        curves.append(
            [panels.conditional(ax, t, index, given, **style) for t, style in lines.values()]
        )
        ax.set_title(f"{'True tilt' if given == 'tilt' else 'Estimate'} {15 * index}°", size=9)
    axes[0, 0].set_ylim(bottom=0)
    whose = f"the {study.who}. The model is on natural stimuli, and its band is"
    marks = ""
    if study.model_only:
        whose = "the model. The band is for natural stimuli,"
        if given == "tilt":
            _published_peaks(axes.flat[4], [answer - 60 for answer in TILT_COMMONEST])
            marks = " Triangles mark the two commonest errors of the paper's people at 60°."
    fig.supxlabel("Error (°)" if given == "tilt" else "True tilt (°)", size=9.5)
    fig.supylabel("Probability", size=9.5)
    panels.finish(fig, columns=2, below=0.56)
    what = "errors at each true tilt" if given == "tilt" else "true tilts behind each estimate"
    across = "error" if given == "tilt" else "tilt"
    return CaptionedFigure(
        fig,
        "kim2018-3" if given == "tilt" else "kim2018-4",
        f"The {what}, for {whose} from {study.n_resamples:,} simulated experiments.{marks}",
        panels.with_planes(study),
        f"Twelve panels with the distribution of the {what}.",
        {f"model_natural_artificial[{given}, source, {across}]": np.array(curves)},
        axes={
            given: analysis.BINS.centres,
            "source": [f"model, {name}" for name in lines] if study.model_only else list(lines),
            across: x,
        },
    )


def distribution_maps(study: TiltStudy) -> CaptionedFigure:
    """Figure 4, supplement 1."""
    fig, axes = panels.grid(2, 4, 4.9)
    numbers = {}
    for row, (name, rows, _) in zip(axes, _both_kinds(study), strict=True):
        for pair, axis in zip((row[:2], row[2:]), (analysis.BINS, SIGNED_BINS), strict=True):
            counts = binning.histogram([axis, axis], [rows["response"], rows["tilt"]])
            sign = "signed_" if axis is SIGNED_BINS else ""
            numbers[f"{name}_{axis.period:g}[{sign}estimate, {sign}tilt]"] = counts
            for along, (ax, given) in enumerate(zip(pair, ("truth", "estimate"), strict=True)):
                scaled = bayes.ratio(counts, counts.max(axis=along, keepdims=True))
                span = (-axis.width / 2, axis.period - axis.width / 2)
                image = ax.imshow(scaled, "bone_r", vmin=0, vmax=1, origin="lower", extent=span * 2)
                ticks = [0, axis.period / 2]
                ax.set(xticks=ticks, yticks=ticks, xlabel="True tilt (°)")
                ax.set_title(f"{name.capitalize()}, given {given}", size=8.5)
        row[0].set_ylabel("Estimate (°)")
    label = f"Probability over its peak, {study.who}"
    panels.finish(fig, below=1.2)
    bar = fig.add_axes((0.33, 0.1, 0.4, 0.025))
    fig.colorbar(image, bar, label=label, orientation="horizontal")
    return CaptionedFigure(
        fig,
        "kim2018-4s1",
        f"Figures 3 and 4 as pictures, for the {study.who}: unsigned tilt on the left, and signed "
        "on the right. Each column is scaled to its peak given the truth, and each row given the "
        "estimate.",
        study.source,
        "Eight grey-level maps of estimate against true tilt.",
        numbers,
        axes=dict.fromkeys(["estimate", "tilt"], analysis.BINS.centres)
        | dict.fromkeys(["signed_estimate", "signed_tilt"], SIGNED_BINS.centres),
    )


def beside_the_model(study: TiltStudy) -> CaptionedFigure:
    """Figure 5, supplement 1."""
    named = study.observers[: names.MOST_NAMED]
    sets = [*map(study.natural_of, named), study.model]
    tallies = [*map(study.natural_tally, named), study.model_tally]
    size = min(8.6, 2.9 * len(sets)), 0.1 + 2.2 * panels.rows_for(len(sets))
    fig = panels.unfitted(size)
    for ax, rows, name in zip(panels.wrapped(fig, len(sets)), sets, [*named, "model"], strict=True):
        panels.raw_responses(ax, rows, MODEL if rows is study.model else NATURAL, period=180)
        ax.set_title(safe_label(name), size=9, loc="right")
    panels.finish(fig)
    return CaptionedFigure(
        fig,
        "kim2018-5s1",
        f"Unsigned estimates of natural stimuli, by the {study.who} and by the model."
        + names.cut_short(study.observers),
        study.source,
        "A scatter of estimates against true tilt for each observer, and for the model.",
        {"tallies[observer, tilt, entry]": np.array(tallies)},
        axes={
            "observer": [*named, "model"],
            "tilt": analysis.BINS.centres,
            "entry": _TALLY_ENTRIES,
        },
    )


def _both_kinds(study: TiltStudy) -> list[tuple[str, pd.DataFrame, panels.LineStyle]]:
    """The observers' trials, or if there are none the model's."""
    natural = study.model if study.model_only else study.natural
    planes = study.model_planes if study.model_only else study.artificial
    return [("natural", natural, NATURAL), ("artificial", planes, ARTIFICIAL)]


def _both_tallies(study: TiltStudy) -> list[analysis.Tally]:
    natural = study.model_tally if study.model_only else study.natural_tally()
    return [natural, tally_of(_both_kinds(study)[1][1])]


def model_fit(study: TiltStudy, observer: TiltObserver) -> CaptionedFigure:
    """Figure 5."""
    pooled = analysis.r_squared(study.natural_tally(), study.model_tally)
    fig = Figure(figsize=(8.4, 6.7))
    upper, lower = fig.subfigures(2, 1, squeeze=False)[:, 0]
    slices = upper.subplots(1, 4, sharey=True)
    for ax, texture in zip(slices, (0, 45, 90, 135), strict=True):
        image = plot.cube_slice(observer, texture, ax=ax)
        ax.set_title(f"Texture cue {texture}°", size=9)
        ax.label_outer()
    plot.tilt_key(image, ax=list(slices), label="The cube's estimate (°)")
    left, right = lower.subplots(1, 2, width_ratios=[1, 1.5])
    panels.raw_responses(left, study.model, panels.MODEL, period=180)
    right.barh(list(pooled), list(pooled.values()), 0.6, color="0.8", label="pooled")
    for k, name in enumerate(study.observers[: names.MOST_NAMED]):
        if (tally := study.natural_tally(name)).counts.any():
            fit = list(analysis.r_squared(tally, study.model_tally).values())
            right.plot(fit, list(pooled), ls="", **names.style(k))
    names.add_key(fig, study.observers)
    right.set(xlabel=f"R² of the model with the {study.who}", xlim=(0, 1.03), ylim=(4.5, -0.5))
    right.legend(loc="lower right", bbox_to_anchor=(1, 0.98), ncols=2)
    titles = {slices[0]: "Texture cue 0°", left: "The model's estimates", right: "Agreement"}
    for index, (ax, title) in enumerate(titles.items()):
        plot.panel_title(ax, index, title)
    panels.pin_labels(fig)
    return CaptionedFigure(
        fig,
        "kim2018-5",
        "Slices of the cube, its answers to the natural stimuli, and how much of five measures of "
        f"the {study.who} it explains. Means enter as biases, since raw means would agree "
        f"trivially.{names.cut_short(study.observers)}",
        study.source,
        "Four coloured slices of the cube, a scatter of estimates against tilt, and bars of R "
        "squared.",
        {
            "r_squared[summary]": list(pooled.values()),
            "slices[luminance, disparity, texture]": observer.cube.tilt[..., ::16],
        },
        axes={
            "summary": list(pooled),
            "luminance": CUE_AXIS.centres,
            "disparity": CUE_AXIS.centres,
            "texture": CUE_AXIS.centres[::16],
        },
    )
