"""The motion widget's cases: what each model makes of a stimulus, and pictures of typical ones."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Any, NamedTuple

import numpy as np

from natstat_core import bayes, motion
from natstat_core._support import Floats
from natstat_core.motion import rivals
from natstat_core.motion.stages import blur
from natstat_core.widgets.embedding import picture_url

INHIBITIONS = (0, 0.25, 1)
"""By which the model's weight of inhibition can be multiplied."""

_RIVALS = ("Energy", "Reichardt", "Filter-rectify-filter")
MODELS = (*_RIVALS, "Phase-insensitive", "Phase-sensitive")
_SILENT = 0.01  # of a model's response to the first-order bar
_SHOWN = 3


class Sample(NamedTuple):
    """A display, its unoriented signal, and ``[model, direction, time, x]``.

    The last model, the phase-sensitive stage, comes once for each of ``INHIBITIONS``.
    """

    display: Floats
    unoriented: Floats
    signals: Floats

    @classmethod
    def of(cls, display: Floats, parameters: motion.Parameters) -> "Sample":
        """Run every model on a display."""
        free = motion.detect(display, replace(parameters, inhibition=0))
        # Inhibition is the model's last step, so one run serves for every strength of it.
        opposite = free.phase_insensitive[::-1, None, :, None]
        hold = parameters.inhibition * blur(opposite, parameters.spread)[..., 0, :]
        reichardt = rivals.opposed(rivals.reichardt(display))
        signals = [
            4 * reichardt,  # which is the opponent energy, for any display
            reichardt,
            rivals.opposed(rivals.filter_rectify_filter(display)),
            free.phase_insensitive,
            *(np.maximum(free.phase_sensitive - k * hold, 0).sum(axis=1) for k in INHIBITIONS),
        ]
        return cls(display, free.on - free.off, np.array(signals, np.float32))

    @property
    def totals(self) -> Floats:
        """``[model, rightward or leftward]``."""
        return np.asarray(self.signals.sum(axis=(2, 3), dtype=float))


def case(
    displays: Sequence[Floats], parameters: motion.Parameters, bar: Sample, fineness: float
) -> dict[str, Any]:
    """Return the mean answers to samples of one stimulus, and the few that are nearest to them.

    Responses are relative to those for the first-order ``bar``, so that a faint one looks faint.
    The spectrum is shown out to the frequency ``fineness`` at least.
    """
    is_random = any(not np.array_equal(displays[0], other) for other in displays)
    samples = [Sample.of(display, parameters) for display in displays[: None if is_random else 1]]
    totals = np.array([sample.totals for sample in samples])
    totals /= _of_the_whole_model(bar.totals.sum(axis=1))[:, None]
    stride = min(4, 2 ** max(0, int(np.ceil(np.log2(fineness / 0.1)))))
    return {
        "count": len(samples),
        "mean": _readings(totals.mean(axis=0)),
        "reach": stride / 8,
        "samples": [
            {"readings": _readings(totals[k]), **_drawn(samples[k], bar, stride)}
            for k in _most_typical_first(totals)[:_SHOWN]
        ],
    }


def _of_the_whole_model(sizes: Floats) -> Floats:
    """Give every strength of inhibition the scale of the last, which is the model's own."""
    own = np.r_[sizes[: -len(INHIBITIONS)], [sizes[-1]] * len(INHIBITIONS)]
    return np.asarray(np.maximum(own, 1e-12))


def _index_and_strength(totals: Floats) -> tuple[Floats, Floats]:
    right, left = np.moveaxis(totals, -1, 0)
    strength = right + left
    return np.where(strength >= _SILENT, bayes.ratio(right - left, strength), np.nan), strength


def _readings(totals: Floats) -> list[list[float | None]]:
    return [
        [None if np.isnan(index) else round(float(index), 2), float(f"{strength:.2g}")]
        for index, strength in zip(*_index_and_strength(totals), strict=True)
    ]


def _most_typical_first(totals: Floats) -> list[int]:
    """By distance from the mean, in each model's index and in its strength."""
    index, strength = _index_and_strength(totals)
    usual_index, usual_strength = _index_and_strength(totals.mean(axis=0))
    turned = np.abs(np.nan_to_num(index) - np.nan_to_num(usual_index))
    scaled = np.abs(np.log((strength + _SILENT) / (usual_strength + _SILENT)))
    distance = (turned + scaled / 4 + (np.isnan(index) != np.isnan(usual_index))) ** 2
    # The two stages, as the model has them, count most: they are what is pictured.
    distance[:, [len(_RIVALS), -1]] *= 10
    return [int(k) for k in distance.sum(axis=1).argsort(kind="stable")]


def _drawn(sample: Sample, bar: Sample, stride: int) -> dict[str, Any]:
    peak, stages = rivals.fourier_peak(sample.display), slice(len(_RIVALS), None)
    rows, columns = (
        padded // 2 + stride * (np.arange(size) - size // 2)
        for padded, size in zip(peak.amplitude.shape, sample.display.shape, strict=True)
    )
    scales = _of_the_whole_model(bar.signals[stages].max(axis=(1, 2, 3))).astype(np.float32)
    nets = (sample.signals[stages, 0] - sample.signals[stages, 1]) / scales[:, None, None]
    panels = [
        1 - 2 * peak.amplitude[rows][:, columns] / (peak.amplitude.max() or 1),
        sample.unoriented / np.abs(bar.unoriented).max(),
        *(np.sign(nets) * np.sqrt(np.abs(nets))),
    ]
    return {
        "pictures": [
            picture_url(_grey(sample.display)),
            picture_url(_grey(np.vstack(panels)), "WEBP", quality=60, effort=2),
        ],
        "peak": None if np.isnan(peak.velocity) else round(peak.velocity, 2),
    }


def _grey(signed: Floats) -> np.ndarray:
    return np.asarray(np.round(127.5 * (np.clip(signed, -1, 1) + 1)), np.uint8)
