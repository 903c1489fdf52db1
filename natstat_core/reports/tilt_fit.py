"""How well the model accounts for the observers: Figure 5 of Kim and Burge (2018)."""

import numpy as np
import pandas as pd
from matplotlib.figure import Figure

from natstat_core import circular, plot
from natstat_core.reports import tilt_panels as panels
from natstat_core.reports.exhibit import Exhibit
from natstat_core.reports.tilt_study import TiltStudy, has, tally_of
from natstat_core.tilt import analysis
from natstat_core.tilt.observer import TiltObserver

_MAX_DOTS = 40


def model_fit(study: TiltStudy, observer: TiltObserver) -> Exhibit:
    """Figure 5."""
    rows, model = study.natural, tally_of(study.model)
    each = analysis.tally(rows["tilt"], rows["response"], rows["observer"])
    pooled = analysis.r_squared(each.sum(axis=0), model)
    fig = Figure(figsize=(8.4, 6.3))
    halves = fig.add_gridspec(2, 1)
    upper, lower = (fig.add_subfigure(halves[index]) for index in range(2))
    slices = upper.subplots(1, 4, sharey=True)
    for ax, texture in zip(slices, (0, 45, 90, 135), strict=True):
        image = plot.cube_slice(observer, texture, ax=ax)
        ax.set_title(f"Texture cue {texture}°", size=9)
        ax.label_outer()
    plot.tilt_key(image, ax=list(slices), label="The cube's estimate (°)")
    left, right = lower.subplots(1, 2, width_ratios=[1, 1.5])
    panels.raw_responses(left, study.model, panels.MODEL, period=180)
    right.barh(list(pooled), list(pooled.values()), 0.6, label="pooled")
    for k, tally in enumerate(each[:_MAX_DOTS]):
        fit = list(analysis.r_squared(tally, model).values())
        right.plot(fit, list(pooled), "o", color="black", mfc="white", label=None if k else "each")
    right.set(xlabel=f"R² of the model with the {study.who}", xlim=(0, 1.03), ylim=(4.5, -0.5))
    right.legend(loc="lower right", bbox_to_anchor=(1, 0.98), ncols=2)
    titles = {slices[0]: "Texture cue 0°", left: "The model's estimates", right: "Agreement"}
    for index, (ax, title) in enumerate(titles.items()):
        plot.panel_title(ax, index, title)
    return Exhibit(
        fig,
        "kim2018-5",
        "Slices of the cube, its answers to the natural stimuli, and how much of five measures of "
        f"the {study.who} it explains. Means enter as biases, since raw means would agree "
        "trivially.",
        study.source,
        "Four coloured slices of the cube, a scatter of estimates against tilt, and bars of R "
        "squared.",
        {"r_squared": list(pooled.values()), "slices": observer.cube.tilt[..., ::16]},
    )


def performance(responses: pd.DataFrame) -> pd.DataFrame:
    """Return each observer's mean errors in each condition, beside the model's on those trials."""
    by = [name for name in ("observer", "kind", "aperture", "viewing") if has(responses, name)]
    tilt = responses["tilt"]
    errors = {
        "mean_error": circular.distance(responses["response"], tilt, 180),
        "mean_signed_error": circular.distance(responses["response"], tilt, 360),
        "model_mean_error": circular.distance(responses.get("model", np.nan), tilt, 180),
    }
    groups = responses[by].assign(**errors).groupby(by, dropna=False)
    return pd.concat([groups.size().rename("trials"), groups.mean()], axis=1).reset_index()
