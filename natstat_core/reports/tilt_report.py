"""Which tilt figures a table of responses can bear, and two that even one sitting can."""

from collections.abc import Callable, Iterator
from functools import partial

import numpy as np
import pandas as pd

from natstat_core._support import Floats
from natstat_core.psychophysics.trial_tables import has_values
from natstat_core.reports import (
    names,
    tilt_errors as errors,
    tilt_estimates as estimates,
    tilt_panels as panels,
)
from natstat_core.reports.captions import CaptionedFigure, Drawing, Withheld, safe_label
from natstat_core.reports.tilt_panels import ARTIFICIAL, ENOUGH, MAX_TEXTURES, NATURAL
from natstat_core.tilt.comparison import TiltStudy, as_model, near_planar, performance
from natstat_core.tilt.observer import TiltObserver

_Draw = Callable[[TiltStudy], CaptionedFigure]
_TO_CORRELATE, _LOOKED_AT = 12, 20_000


def supported(
    study: TiltStudy, prior: Floats, observer: TiltObserver
) -> Iterator[Drawing | Withheld]:
    """Yield what draws each figure that the trials can bear, and for the others what they need."""
    natural, planes = study.natural, study.artificial

    def different(rows: pd.DataFrame, *columns: str) -> int:
        if not has_values(rows, *columns):
            return 0
        numbers = study.stimulus_numbers(rows.dropna(subset=list(columns)))
        return int(numbers.max()) + 1

    stimuli, bumpy = different(natural, "tilt"), different(natural, "tilt_variance")
    placed = max(different(natural, "slant"), different(natural, "distance"))
    modelled = different(natural, "model")
    named = natural.dropna(subset="stimulus") if "stimulus" in natural else natural[:0]
    sharing = int(named.groupby("stimulus")["observer"].nunique().max()) if len(named) else 0
    most = int(study.natural_tallies.counts.sum(axis=(1, 2)).max())
    by_texture = int(planes["kind"].value_counts().min()) if len(planes) else 0
    flat = min(different(near_planar(natural), "tilt"), len(planes))

    def given(
        count: int, least: int, what: str, numbers: str, *figures: _Draw
    ) -> Iterator[Drawing | Withheld]:
        if count < least:
            yield Withheld(numbers, f"{least} {what}", f"{count:,}")
        else:
            yield from (partial(draw, study) for draw in figures)

    yield from (partial(scores, study), partial(answers, study))
    trials, sizes = max(len(natural), len(planes)), max(len(study.aperture_trials()), 1)
    yield from given(trials, ENOUGH, "natural trials, or trials of planes", "2", estimates.overview)
    yield from given(sizes, 2, "sizes of aperture", "2S1", estimates.apertures)
    if len(study.observers) > 1:
        what = "natural trials by one observer"
        yield from given(most, ENOUGH, what, "2S2", estimates.each_observer)
    yield from given(by_texture, ENOUGH, "trials of every texture", "2S3", estimates.each_texture)
    yield partial(estimates.signed_counts, study, prior)
    wide = len(study.full_field)
    yield from given(wide, ENOUGH, "trials in full field", "2S5", estimates.full_field)
    spreads = [partial(estimates.distributions, given=name) for name in ("tilt", "estimate")]
    fit, what = partial(estimates.model_fit, observer=observer), "different natural stimuli"
    numbers = "3, 4, 4S1 and 5"
    yield from given(stimuli, ENOUGH, what, numbers, *spreads, estimates.distribution_maps, fit)
    yield from given(len(natural), 1, "natural trial", "5S1", estimates.beside_the_model)
    with_model, with_variance = f"{what} with a model's answer", f"{what} with a tilt variance"
    yield from given(modelled, _TO_CORRELATE, with_model, "6", errors.trial_by_trial)
    between = partial(errors.trial_by_trial, with_model=False)
    yield from given(sharing, 2, "observers of the same named stimuli", "6S1", between)
    yield from given(
        modelled,
        ENOUGH,
        with_model,
        "6S2",
        lambda s: errors.models_compared(s, *s.model_scores(prior)),
    )
    with_slant = f"{what} with a slant or a distance"
    yield from given(placed, ENOUGH, with_slant, "7", errors.slant_and_distance)
    yield from given(bumpy, ENOUGH, with_variance, "8", errors.tilt_variance)
    planar = f"{what} that are near-planar, and as many trials of planes"
    yield from given(flat, ENOUGH, planar, "8S1", errors.near_planar)
    yield from given(bumpy, 5 * ENOUGH, with_variance, "9", errors.by_quintile)


def scores(study: TiltStudy) -> CaptionedFigure:
    """Each observer's mean error, with and without the sign."""
    shown = study.observers[: names.MOST_NAMED]
    fig, axes = panels.grid(1, 2, 1.5 + 0.32 * len(shown), named=True, sharey=True)
    fig.set_figwidth(8)
    kinds = (
        (study.natural, "natural", NATURAL, -0.15),
        (study.artificial, "planes", ARTIFICIAL, 0.15),
    )
    for rows, kind, style, shift in (each for each in kinds if len(each[0])):
        found = performance(rows.filter(["observer", "tilt", "response", "model"]), intervals=True)
        found, places = found.set_index("observer").reindex(shown), np.arange(len(shown)) + shift
        for ax, name in zip(axes[0], ("mean_error", "mean_signed_error"), strict=True):
            ax.plot(found[name], places, label=kind, clip_on=False, **style | {"lw": 0, "ms": 5})
            ax.hlines(places, found[f"{name}_low"], found[f"{name}_high"], style["color"])
        if has_values(rows, "model"):
            axes[0, 0].plot(found["model_mean_error"], places, "k|", ms=7, mew=1.5, label="model")
    for ax, most in zip(axes[0], (90, 180), strict=True):
        ax.axvline(most / 2, label="a guess", **panels.GUIDE)
        ax.set(xlabel="Mean error (°)", xlim=(0, most), xticks=np.linspace(0, most, 7))
    axes[0, 0].set_yticks(range(len(shown)), [safe_label(name) for name in shown])
    axes[0, 0].set_ylim(len(shown) - 0.5, -0.5)
    panels.finish(fig, axes[0], ["Sign ignored", "Sign counted"])
    caption = f"The errors of each of the {study.who}, with 95% intervals over trials."
    alt = "For each observer, mean errors on natural stimuli and on planes, beside the model's."
    caption += names.cut_short(study.observers)
    return CaptionedFigure(fig, "tilt-scores", caption, study.source, alt, {})


def answers(study: TiltStudy) -> CaptionedFigure:
    """Every answer to each kind of stimulus, with the model's."""
    trials = study.trials
    kinds = list(trials.groupby("kind")) if "kind" in trials else [("natural", trials)]
    kinds = sorted(kinds, key=lambda each: each[0] != "natural")[: 1 + MAX_TEXTURES]
    fig, axes = panels.grid(2, len(kinds), 4.9 if len(kinds) < 4 else 4.4)
    for (above, below), (kind, rows) in zip(axes.T, kinds, strict=True):
        for ax, period in ((above, 360), (below, 180)):
            panels.raw_responses(ax, rows, NATURAL if kind == "natural" else ARTIFICIAL, period)
            ax.axline((0, 0), slope=1, **panels.GUIDE)
        if has_values(rows, "model"):
            each = as_model(rows[:: -(-len(rows) // _LOOKED_AT)])[["tilt", "response"]]
            model = each.sample(min(len(each), 200), random_state=0).to_numpy().T % 180
            below.plot(*model, "k+", ms=5, mew=0.8, label="model", clip_on=False)
        above.set_title(safe_label(kind))
    panels.finish(fig)
    caption = (
        f"Answers of the {study.who}, as dots: with the sign of tilt above, and without it below, "
        "where crosses are the model's for up to 200 stimuli. The dashed line is the truth."
    )
    alt = "For each kind of stimulus, scatters of estimate against true tilt."
    return CaptionedFigure(fig, "tilt-answers", caption, study.source, alt, {})
