"""The network as an observer that chooses which of two fields of dots holds a contour."""

from collections.abc import Iterable, Sequence
from itertools import product

import numpy as np

from natstat_core._support import Floats, Ints
from natstat_core.grouping.chains import ChainSearch
from natstat_core.grouping.displays import Display
from natstat_core.grouping.layout import Layout, nearest
from natstat_core.grouping.neuron import Neuron

PARAMETERS = ("proximity", "continuation", "bias", "closure", "noise")
"""Of a model. Proximity's weight is 1 or 0, since only ratios matter, so four are fitted."""

STATISTICS = ("dots", "on the contour", "mean step", "spread of steps", "gap in the ground")
"""What :func:`display_statistics` measures."""

# The biases to try with each weight of proximity and continuation. More would link all the ground.
_BIASES = {
    (1, 0): (0, 0.02, 0.05),
    (1, 0.02): (0.08, 0.16),
    (1, 0.045): (0.15, 0.22, 0.3),
    (1, 0.07): (0.15, 0.22, 0.3),
    (1, 0.11): (0.15, 0.22, 0.3),
    (0, 0.045): (0.05, 0.12, 0.25),
}
_SEARCHES = [(*weights, bias) for weights, biases in _BIASES.items() for bias in biases]
_CLOSURES, _NOISES = (0, 1, 2, 4, 8), (0.05, 0.1, 0.17, 0.24, 0.31, 0.39, 0.48, 0.6, 0.8, 1.2)
MODELS = np.array([(*first, *rest) for first in _SEARCHES for rest in product(_CLOSURES, _NOISES)])
"""The grid on which the parameters are fitted, as ``[model, parameter]``."""


def neuron_of(model: Sequence[float] | Floats) -> Neuron:
    """Return the neuron that has a model's weights, given in the order of :data:`PARAMETERS`."""
    proximity, continuation, bias, closure, _ = model
    return Neuron(np.array([proximity, 0, continuation, closure, 0, 0]), float(bias))


def evidence_under(displays: Iterable[Display], models: Floats) -> Floats:
    """Return ``[display, model]``: the evidence for a contour under each row of ``models``."""
    searches, which = np.unique(models[:, :3], axis=0, return_inverse=True)
    neurons, evidence = [neuron_of([*search, 0, 0]) for search in searches], []
    for display in displays:
        search = ChainSearch.of(Layout.of(display.x, display.y))
        chains = [search.strongest(neuron) for neuron in neurons]
        activity, closure = np.array([(chain.activity, chain.closure) for chain in chains])[which].T
        evidence.append(activity + models[:, 3] * closure)
    return np.array(evidence)


def share_correct(contour: Floats, ground: Floats, noise: Floats | float) -> Floats:
    r"""Return how often an observer with internal noise chooses the field with the contour.

    It chooses evidence :math:`a` over :math:`b` with probability
    :math:`\sigma(\ln(a / b) / \text{noise})`.

    Parameters
    ----------
    contour, ground
        ``[display, ...]``: the evidence in fields with a contour, and in fields without.
    noise
        Broadcast against the further axes.

    Returns
    -------
    ndarray
        The mean over all pairs of displays.
    """
    first, second = (np.log(np.maximum(e, 1e-3), dtype=np.float32) for e in (contour, ground))
    leads = [np.tanh((a - second) / (2 * noise)).mean(axis=0) for a in first]
    return np.asarray((1 + np.mean(leads, axis=0)) / 2)


def held_out(models: Floats, people: Floats, folds: Ints) -> Floats:
    """Predict each fold of conditions by the model that best fits the others.

    Parameters
    ----------
    models
        ``[model, condition]``: each candidate's share correct.
    people
        Their share correct in each condition.
    folds
        The fold of each condition, from 0.

    Returns
    -------
    ndarray
        The predicted share correct in each condition.
    """
    errors = (models - people) ** 2 @ (folds[:, None] != np.arange(folds.max() + 1))
    return np.asarray(models[errors.argmin(axis=0)[folds], np.arange(len(folds))])


def display_statistics(display: Display) -> list[float]:
    """Return the :data:`STATISTICS` of a display with a contour. Lengths are pixels."""
    points, on = display.x + 1j * display.y, display.groups > 0
    steps, gaps = np.abs(np.diff(points[on])), nearest(points, 1)[1][~on]
    return [len(points), int(on.sum()), steps.mean(), steps.std(), gaps.mean()]
