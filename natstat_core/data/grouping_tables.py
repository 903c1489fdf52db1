"""The grouping study's tables, as the objects that analyses use."""

from functools import cache

from natstat_core._errors import InputError
from natstat_core._files import PathLike
from natstat_core.contours.observer import OcclusionObserver
from natstat_core.data.contour_tables import occlusion_observer
from natstat_core.data.tables import Table, from_table, measured_table
from natstat_core.grouping.network import KINDS, GroupingNetwork
from natstat_core.grouping.neuron import Neuron

GROUPING_WEIGHTS = "grouping weights"
GROUPING_SCORES = "grouping scores"


def grouping_network(
    source: PathLike | Table | None = None, observer: OcclusionObserver | None = None
) -> GroupingNetwork:
    """Return the shipped network, or one with the weights in a table from ``natstat measure``.

    ``observer`` supplies the contour statistics, if not the shipped ones.

    >>> grouping_network().group(x=[0, 1, 9, 10], y=[0, 0, 3, 3]).tolist()
    [0, 0, 1, 1]
    """
    if source is None:
        source = _shipped_weights()
    neurons = from_table(source, GROUPING_WEIGHTS, _neurons_of)
    return GroupingNetwork(neurons, observer or occlusion_observer())


def _neurons_of(table: Table) -> dict[str, Neuron]:
    if table["weights"].shape != _shipped_weights()["weights"].shape:
        raise InputError(f"the weights have shape {table['weights'].shape}: measure them again")
    rows = zip(KINDS, table["weights"], table["biases"], strict=True)
    return {kind: Neuron(weights, float(bias)) for kind, weights, bias in rows}


@cache
def _shipped_weights() -> Table:
    return measured_table("grouping-weights")
