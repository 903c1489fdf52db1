"""The picture that each result and observer gives of itself, by the name of its class."""

from collections.abc import Callable
from dataclasses import astuple
from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.collections import LineCollection
from matplotlib.colors import LogNorm, Normalize
from numpy.typing import ArrayLike

from natstat_core import bayes, contours, motion, plot, tilt
from natstat_core._support import Bools, Floats, InputError, Ints, Table, as_floats
from natstat_core.additive import Curves
from natstat_core.contours.geometry import join_polarity, split_polarity
from natstat_core.plot.kit_results import KIT_VIEWS, bars
from natstat_core.plot.ring_plots import RATIO_COLOURS
from natstat_core.plot.style import VIVID_COLOURS, axes_or_new, bare


def draw(result: Any, ax: Axes | None) -> Axes:
    """Do ``result.plot(ax)``."""
    for kind in type(result).__mro__:
        if view := VIEWS.get(kind.__name__):
            view(result, ax := axes_or_new(ax))
            return ax
    raise InputError(f"{result!r} has no picture of its own: plot its arrays")


def _curves(curves: Curves, names: Any, labels: tuple[str, str], ax: Axes) -> None:
    for index, (across, up, name) in enumerate(zip(*astuple(curves), names, strict=True)):
        ax.plot(
            across,
            up,
            ["o-", "s--", "^:"][index // 6 % 3],
            color=VIVID_COLOURS[index % 6],
            label=name,
        )
    ax.set(xlabel=labels[0], ylabel=labels[1])
    ax.legend(loc="center left", bbox_to_anchor=(1, 0.5))


def _pairs(phi: ArrayLike, theta: ArrayLike, groups: dict[str, Any], ax: Axes) -> None:
    for name, chosen in groups.items():
        points = as_floats(phi)[chosen], as_floats(theta)[chosen]
        ax.plot(*points, ".", ms=np.clip(150 / np.sqrt(np.size(phi) + 1), 1, 8), mew=0, label=name)
    ax.set(xlabel="Direction φ (°)", ylabel="Turn θ (°)", xlim=(-90, 90), ylim=(-90, 90), aspect=1)
    ax.legend(loc="lower center", bbox_to_anchor=(0.5, 1), ncols=3, markerscale=3)


def _either(same: Bools, what: str) -> dict[str, Bools]:
    return {f"different {what}": ~same, f"same {what}": same}


def _rule(rule: "contours.RivalRule", ax: Axes) -> None:
    phi, theta = np.mgrid[-90:90:2, -90:90:2].reshape(2, -1)
    linked = {f"linked at {d:g} px": rule.decide(d, phi, theta) for d in rule.limits}
    _pairs(phi, theta, dict(sorted(linked.items(), key=lambda item: -item[1].sum())), ax)


def _joins(x: Floats, y: Floats, first: Ints, second: Ints, ax: Axes) -> None:
    points = np.c_[x, y]
    bare(ax).add_collection(
        LineCollection(list(np.stack([points[first], points[second]], 1)), lw=0.8)
    )
    plot.groups(x, y, np.zeros(len(x), int), ax=ax, min_size=len(x) + 1)


def _contour_links(links: "contours.ContourLinks", ax: Axes) -> None:
    made = links.made(links.reach)
    _joins(links.edges.x, links.edges.y, links.first[made], links.second[made], ax)


def _accuracy_by_radius(trials: "contours.TwoIntervalTrials", ax: Axes) -> None:
    radii = np.linspace(0, trials.links.reach, 13)
    plot.with_interval(
        radii, bayes.mean(np.transpose([trials.scores(r) for r in radii]), rng=0), ax=ax
    )
    ax.set(xlabel="Radius (px)", ylabel="Model, share correct")


def _marked_bins(test: "contours.comparison.BinTest", ax: Axes) -> None:
    marked = test.shown | test.hidden[..., None]
    bins = contours.PairBins(tuple(range(1, len(marked) + 2)), marked.shape[1])
    plot.rings(np.where(marked, 1, np.nan), bins, ax=ax, names=(), norm=Normalize(0, 1.5))


def _regions(photograph: Any, ax: Axes) -> None:
    from skimage.segmentation import mark_boundaries

    plot.picture(mark_boundaries(photograph.pixels, photograph.regions), ax=ax)


def _set_ratios(found: "contours.SetComparison", ax: Axes) -> None:
    smooth = [
        [
            bayes.density(ring, bayes.Smoothing(0.7), [found.bins.angle, found.bins.turn])
            for ring in rings
        ]
        for rings in map(join_polarity, (found.first, found.second))
    ]
    ratios = split_polarity(np.divide(smooth[1], smooth[0]))
    reach = max(1.5, np.exp(np.quantile(np.abs(np.log(ratios)), 0.99)))
    norm = LogNorm(1 / reach, reach, clip=True)
    lines = plot.rings(
        ratios, found.bins, ax=ax, norm=norm, cmap=RATIO_COLOURS, on_top=np.abs(np.log(ratios))
    )
    plot.colour_bar(lines, "Probability in B, over that in A", ax=ax, ticks=[1 / reach, 1, reach])


def _tilts(found: Any, ax: Axes) -> None:
    tilts, reliability = np.atleast_2d(found.tilt), getattr(found, "reliability", None)
    rows = (-1, tilts.shape[-1])  # the slices of a cube go one above another
    weights = None if reliability is None else np.reshape(reliability, rows)
    plot.tilt_key(plot.tilt_map(tilts.reshape(rows), ax=ax, reliability=weights), ax=ax)


def _cues(cues: "tilt.Cues", ax: Axes) -> None:
    ax.set_axis_off()
    for index, (name, angles) in enumerate(zip(tilt.CUES, cues.angles, strict=True)):
        image = plot.tilt_map(angles, ax=ax.inset_axes((index / 3, 0, 0.32, 1), title=name))
    plot.tilt_key(image, ax=ax)


def _tally(tallies: Floats, ax: Axes) -> None:
    counts, bins = tilt.analysis.Tally.of(tallies).counts, tilt.analysis.BINS
    summed = np.nansum(counts.reshape(-1, len(bins), len(bins)), axis=0)
    ax.figure.colorbar(
        ax.pcolormesh(bins.centres, bins.centres, summed.T, cmap="bone_r"), label="Trials"
    )
    ax.set(xlabel="True tilt (°)", ylabel="Estimate (°)", aspect=1)


def _weights(neurons: Any, ax: Axes) -> None:
    from natstat_core.grouping.laws import LAWS

    bars({kind: neuron.weights for kind, neuron in neurons.items()}, LAWS, "Weight", ax)


def _response(response: "motion.Response", ax: Axes) -> None:
    net = np.subtract(*response.phase_insensitive)
    net = net if net.ndim == 2 else net[:, net.shape[1] // 2]
    image = plot.space_time(net, ax=ax, top=np.abs(net).max() or 1, signed=True)
    image.set_cmap("RdBu_r")
    ax.figure.colorbar(image, label="Phase-insensitive signal, forward minus backward")


def _spectrum(peak: "motion.rivals.FourierPeak", ax: Axes) -> None:
    ax.pcolormesh(peak.fx, peak.ft, peak.amplitude, cmap="bone_r", rasterized=True)
    ax.set(
        xlabel="Cycles a pixel",
        ylabel="Cycles a frame",
        title=f"Peak at {peak.velocity:.2f} px a frame",
    )


def _movie(movie: "motion.movies.Movie", ax: Axes) -> None:
    plot.picture((movie.frames[len(movie.frames) // 2] + 1) / 2, ax=ax)
    ax.plot(*movie.path.T, ".-", scalex=False, scaley=False)


def _speed_answers(table: "motion.tables.SpeedTable", ax: Axes) -> None:
    ahead = motion.log_speed(table.test_speed) - motion.log_speed(table.reference_speed)
    ax.hist([ahead, ahead], 40, weights=list(table.counts.T), label=["slower", "faster"])
    ax.set(xlabel="Test's log speed, less the reference's", ylabel="Trials")
    ax.legend(title="The test looked")


def _second_order_scores(table: "motion.tables.SecondOrderTable", ax: Axes) -> None:
    scores = motion.correlation_and_gain(table.moments.sum(axis=0))[0]
    models = motion.tables.MODELS.values()
    names = [*(f"Person {n + 1}" for n in range(len(scores) - len(models))), *models]
    bars({"": scores.mean(axis=1)}, names, "r with the true velocity", ax)


def _motion_maps(maps: "motion.MotionMaps", ax: Axes) -> None:
    plot.direction_arrows(maps, ax=ax)
    ax.legend(loc="upper left", bbox_to_anchor=(0, 0), ncols=2)


def _collinear_answers(table: "contours.tables.CollinearityTable", ax: Axes) -> None:
    answers = table.counts.sum(axis=(0, 3))
    names = [f"{level} px from fixation" for level in table.eccentricity]
    trials = answers.sum(axis=2)
    ax.plot(table.offset, bayes.ratio(answers[..., 1], trials * (trials >= 20)).T, label=names)
    ax.set(xlabel="Offset (px)", ylabel="Share of “collinear” answers")
    ax.legend()


def _pooling(table: "tilt.tables.PoolingTable", ax: Axes) -> None:
    errors = {name: tilt.analysis.mean_error(table[name].sum(0)) for name in ("plain", "weighted")}
    bars(errors, [f"Radius {radius} px" for radius in table.radii], "Tilt error (°)", ax)


def _scales(table: "tilt.tables.ScaleTable", ax: Axes) -> None:
    truths = [f"truth at {sigma:g} px" for sigma in table.truth_sigma]
    errors = dict(zip(truths, tilt.analysis.mean_error(table.tallies.sum(axis=2)), strict=True))
    bars(errors, [f"Cues at {sigma:g} px" for sigma in table.cue_sigma], "Tilt error (°)", ax)


def _tilt_histogram(table: Table, ax: Axes) -> None:
    ax.hist(as_floats(table["tilt"]) % 180, bins=36, range=(0, 180))
    ax.set(xlabel="Tilt (°)", ylabel="Samples")


def _dots(found: Any, ax: Axes) -> None:
    plot.groups(found.x, found.y, getattr(found, "groups", np.zeros(len(found.x), int)), ax=ax)


VIEWS: dict[str, Callable[[Any, Axes], object]] = {
    **KIT_VIEWS,
    "Photograph": lambda p, ax: plot.picture(p.pixels, ax=ax),
    "SegmentedPicture": _regions,
    # Contours
    "Edges": lambda edges, ax: plot.edge_elements(
        edges, ax=ax, length=1.5 if len(edges) > 999 else 10
    ),
    "Shape": lambda shape, ax: plot.edge_elements(shape.truth[::25], shape.image, ax=ax),
    "EdgeErrors": lambda errors, ax: bars(
        {"": astuple(errors)}, list(vars(errors)), "Share, px or degrees", ax
    ),
    "Outline": lambda outline, ax: plot.picture(outline.lines == 0, ax=ax),
    "PairGeometry": lambda g, ax: _pairs(g.phi, g.theta, _either(g.same_polarity, "polarity"), ax),
    "PairCounts": lambda counts, ax: plot.pair_probabilities(counts, ax=ax),
    "OcclusionObserver": lambda observer, ax: plot.likelihood_ratios(observer, ax=ax),
    "ExtendedObserver": lambda o, ax: _curves(
        o.curves, o.names, ("Measurement", "Added log odds"), ax
    ),
    "RivalRule": _rule,
    "SetComparison": _set_ratios,
    "BinTest": _marked_bins,
    "ContourLinks": _contour_links,
    "TwoIntervalTrials": _accuracy_by_radius,
    "PairTable": lambda table, ax: plot.pair_probabilities(table, ax=ax),
    "LabelledPairTable": lambda table, ax: table.observer().plot(ax),
    "CornerRuleTable": lambda table, ax: table.observers()[table.coherence[-1]].plot(ax),
    "BoundaryTable": lambda t, ax: bars(
        {
            "precision": t.near.sum(0) / t.elements.sum(0),
            "recall": t.covered.sum(0) / t.boundary.sum(0),
        },
        t.detectors,
        "Share",
        ax,
    ),
    "OrientationTable": lambda t, ax: bars(
        {"": t.counts[:, 0].mean(0)}, [f"{a:g}°" for a in t.angles], "Edge pixels a picture", ax
    ),
    "ChoiceTable": lambda t, ax: bars(
        {"": np.ptp(t.values.mean(0), (0, 1, 2))}, t.claims, "Range over our choices", ax
    ),
    "CollinearityTable": _collinear_answers,
    "TrialTable": lambda t, ax: _pairs(
        t["phi"], t["theta"], _either(t["same_contour"], "contour"), ax
    ),
    # Tilt
    **dict.fromkeys(
        ["Scene", "StereoPair"], lambda p, ax: plot.picture(np.hstack([p.left, p.right]), ax=ax)
    ),
    "Cues": _cues,
    **dict.fromkeys(["Orientation", "TiltEstimate", "SurfaceEstimate", "TiltMapTable"], _tilts),
    "TiltObserver": lambda observer, ax: plot.tilt_key(plot.cube_slice(observer, 90, ax=ax), ax=ax),
    "SurfaceObserver": lambda o, ax: _curves(
        o.tilt_error, ["tilt"], ("Reliability", "Expected error (°)"), ax
    ),
    "SurfaceCurveTable": lambda t, ax: ax.plot(t["unsigned_knots"].T, t["unsigned_values"].T),
    "SurfaceControlTable": lambda t, ax: bars(
        {"": tilt.analysis.mean_error(t.controls.sum(axis=0))}, t.names, "Tilt error (°)", ax
    ),
    "LearningTable": lambda t, ax: bars(
        {"": t.costs.mean(axis=0)}, [f"{n} places" for n in t.sizes], "Mean of 1 − cos 2ε", ax
    ),
    "Tally": _tally,
    **dict.fromkeys(["CubeTable", "SurfaceWeightTable"], lambda t, ax: t.observer().plot(ax)),
    **dict.fromkeys(["SampleTable", "SurfaceSampleTable"], _tilt_histogram),
    "PoolingTable": _pooling,
    "ScaleTable": _scales,
    # Grouping
    **dict.fromkeys(["Display", "Elements"], _dots),
    "Links": lambda k, ax: _joins(
        k.layout.points.real, -k.layout.points.imag, k.first, k.second, ax
    ),
    "Neuron": lambda neuron, ax: bars({"": neuron.weights}, None, "Weight", ax),
    "GroupingNetwork": lambda network, ax: _weights(network.neurons, ax),
    "LineSupport": lambda s, ax: plot.line_segments(s.segments, s.regions < 0, ax=ax),
    "Chain": lambda chain, ax: bare(ax).plot(chain.x, chain.y, "o-"),
    "SalienceModel": lambda model, ax: model.with_picture.plot(ax),
    "SalienceTable": lambda table, ax: table.model().plot(ax),
    "DotTable": lambda t, ax: ax.plot((t.correct.sum(0) / t.trials.sum(0)).reshape(8, -1).T, "o-"),
    "WeightTable": lambda table, ax: _weights(table.neurons(), ax),
    "ScoreTable": lambda t, ax: bars({"": t.scores.mean(0)}, t.methods, "Adjusted Rand index", ax),
    # Motion
    "Response": _response,
    "FourierPeak": _spectrum,
    **dict.fromkeys(
        ["DirectionMap", "VelocityField"], lambda m, ax: plot.direction_arrows(m, ax=ax)
    ),
    **dict.fromkeys(["MotionMaps", "SeenMotion"], _motion_maps),
    "Movie": _movie,
    "SpeedTable": _speed_answers,
    "SecondOrderTable": _second_order_scores,
    "MotionMapTable": lambda table, ax: table.maps().plot(ax),
}
