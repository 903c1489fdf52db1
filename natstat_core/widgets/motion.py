"""The motion widget: a stimulus, its spectrum, and what each stage makes of it."""

from collections.abc import Sequence
from itertools import product
from typing import Any

import ipywidgets
import numpy as np
from matplotlib import colormaps

from natstat_core import motion
from natstat_core.widgets.embedding import View, is_interactive
from natstat_core.widgets.motion_cases import INHIBITIONS, MODELS, Sample, case

CONTRASTS = (0.1, 0.25, 0.5, 1.0)
_FIRST = "contrast-reversing bar"
_LEVELS = 31  # each side of zero
# Of a random stimulus. At 1 px a frame and 8 px they are the very ones of the book's table.
_SAMPLES, _TABLED_SAMPLES = 5, 20

_FORWARD, _BACKWARD = "People see it move the way it goes.", "People see it run backward."
_ABOUT = {
    "first-order bar": ("A white bar jumps by its own width.", "First order", _FORWARD),
    "contrast-reversing bar": (
        "The bar swaps white for black at each jump.",
        "Second order",
        _FORWARD,
    ),
    "grating": ("A sine wave of luminance drifts smoothly.", "First order", _FORWARD),
    "reverse phi": (
        "In reverse phi a pattern, here of stripes, swaps white for black at each small jump.",
        "First order backward, second order forward",
        _BACKWARD,
    ),
    "missing fundamental": (
        "A square wave without its lowest sine jumps by a quarter of its period.",
        "First order backward, second order forward",
        _BACKWARD,
    ),
    "contrast-modulated noise": (
        "Specks stay still, while a wave of their contrast drifts over them.",
        "Second order",
        _FORWARD,
    ),
    "drift-balanced bar": (
        "The bar is white or black at random after each jump.",
        "Second order",
        _FORWARD,
    ),
    "flicker-defined motion": (
        "Specks are drawn afresh inside bands that drift, and stay still between them.",
        "Second order",
        _FORWARD,
    ),
}


class MotionWidget(View):
    """Every stimulus at each of the ``speeds`` and ``widths``, computed in advance.

    The model is mirror-symmetric and scales with contrast, so the view draws leftward motion and
    lower contrasts from the same pictures. Its ``state`` has ``stimulus``, ``leftward``, ``speed``,
    ``width``, ``contrast``, ``inhibition`` (0, 0.25 or 1 times the model's) and ``sample``.

    Each model's answer to a random stimulus is a mean over samples. The three that are nearest to
    that mean can be shown, and ``sample`` 0 is the nearest.

    Parameters
    ----------
    speeds
        In pixels a frame.
    widths
        In pixels.
    parameters
        The model's, if not the default ones.
    """

    name, uses = "motion", ("common",)

    def __init__(
        self,
        speeds: Sequence[float] = (0.25, 0.5, 0.75, 1, 1.5, 2, 3),
        widths: Sequence[float] = (2, 4, 6, 8, 12, 16, 24),
        parameters: motion.Parameters | None = None,
    ) -> None:
        self.parameters = parameters or motion.Parameters()
        state = {
            "stimulus": _FIRST,
            "leftward": False,
            "speed": speeds[len(speeds) // 2],
            "width": widths[len(widths) // 2],
            "contrast": 1,
            "inhibition": 1,
            "sample": 0,
        }
        self.first_part = f"{list(motion.STIMULI).index(_FIRST)}-{len(speeds) // 2}"
        super().__init__(_tables(speeds, widths, self.parameters), state)

    def show(self, speed: float, width: float) -> None:
        """Compute and show one speed and width, whatever they are.

        Parameters
        ----------
        speed
            In pixels a frame.
        width
            In pixels.
        """
        with self.hold_sync():
            self.tables = _tables([speed], [width], self.parameters)
            self.state = {**self.state, "speed": speed, "width": width, "sample": 0}


def motion_explorer(parameters: motion.Parameters | None = None) -> Any:
    """Return the widget. Beside a kernel it has sliders, and Python computes each value afresh.

    Parameters
    ----------
    parameters
        The model's, if not the default ones.

    Returns
    -------
    Widget
        A :class:`MotionWidget`, or beside a kernel a box that holds one.
    """
    if not is_interactive():
        return MotionWidget(parameters=parameters)
    view = MotionWidget([1], [8], parameters)
    speed = ipywidgets.FloatSlider(1, min=0, max=3, step=0.05, description="Speed")
    width = ipywidgets.IntSlider(8, min=1, max=24, description="Width")
    for slider in (speed, width):
        slider.continuous_update = False
        slider.observe(lambda _: view.show(speed.value, width.value), "value")
    return ipywidgets.VBox([ipywidgets.HBox([speed, width]), view])


def _tables(
    speeds: Sequence[float], widths: Sequence[float], parameters: motion.Parameters
) -> dict[str, Any]:
    bar = Sample.of(motion.stimulus("first-order bar"), parameters)
    parts: dict[str, list[Any]] = {}
    for (place, speed), width in product(enumerate(speeds), widths):
        rng = np.random.default_rng(0)
        is_tabled = (speed, width) == (1, 8) or len(speeds) * len(widths) == 1
        count = _TABLED_SAMPLES if is_tabled else _SAMPLES
        for row, name in enumerate(motion.STIMULI):
            drawn = [motion.stimulus(name, speed=speed, width=width, rng=rng) for _ in range(count)]
            found = case(drawn, parameters, bar, fineness=max(speed, 1) / (2 * width))
            parts.setdefault(f"{row}-{place}", []).append(found)
    levels = np.linspace(-1, 1, 2 * _LEVELS + 1)
    return {
        "stimuli": {
            name: dict(zip(("what", "order", "seen"), _ABOUT[name], strict=True))
            for name in motion.STIMULI
        },
        "speeds": list(speeds),
        "widths": list(widths),
        "contrasts": CONTRASTS,
        "inhibitions": INHIBITIONS,
        "models": MODELS,
        "parts": parts,
        # For each contrast, the colour of each level. Responses are stored as square roots.
        "palettes": {
            name: [colormaps[name]((1 + c * levels) / 2, bytes=True).tolist() for c in CONTRASTS]
            for name in ("gray", "PuOr_r", "RdBu_r")
        },
    }
