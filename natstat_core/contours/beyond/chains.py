"""Contour integration with soft links: every chain of elements is weighed, and none is cut."""

from collections.abc import Sequence

import numpy as np
from scipy.sparse import csr_array

from natstat_core._support import Floats, InputError, Seed, as_floats, check_range
from natstat_core.contours._kernels.chains import sum_chains
from natstat_core.contours._kernels.links import both_ways
from natstat_core.contours.integration import ContourLinks, TwoIntervalTrials
from natstat_core.contours.observer import OcclusionObserver
from natstat_core.contours.pairs import PairCounts
from natstat_core.contours.paths import PathStimulus
from natstat_core.contours.summaries import ASIDE


def chain_evidence(links: ContourLinks, weights: Floats, length: int) -> Floats:
    """Sum, over the chains that start at each element, the product of their links' weights.

    A chain turns by less than 90° at each step, so it cannot double back. There are very many
    chains, but they share their tails, so each further step costs one pass over the links.

    Parameters
    ----------
    links
        The pairs that may be steps.
    weights
        One for each pair, as ``[pair]`` or ``[pair, model]``.
    length
        The number of elements in a chain.

    Returns
    -------
    numpy.ndarray
        ``[element]`` or ``[element, model]``.

    Examples
    --------
    >>> from natstat_core import contours, data
    >>> row = contours.Edges(x=[0, 20, 40], y=[0, 0, 0], direction=[0, 0, 0])
    >>> links = contours.find_links(row, data.occlusion_observer(), reach=30)
    >>> chain_evidence(links, np.array([2.0, 3.0]), length=3).tolist()
    [6.0, 0.0, 6.0]
    """
    check_range("length", length, 2, 100)
    edges, weights, count = links.edges, as_floats(weights), len(links.first)
    if weights.shape[:1] != (count,):
        raise InputError(
            f"the weights have shape {weights.shape}: give one for each of {count} pairs"
        )
    ends = np.r_[links.first, links.second], np.r_[links.second, links.first]
    steps = csr_array((np.tile(np.arange(count), 2), ends), shape=(len(edges),) * 2)
    columns = np.ascontiguousarray(weights[:, None] if weights.ndim == 1 else weights)
    sums = sum_chains(
        edges.x, edges.y, steps.indptr, steps.indices, steps.data, columns, int(length)
    )
    return np.asarray(sums.reshape(len(edges), *weights.shape[1:]))


def soft_accuracy(
    stimulus: PathStimulus,
    observer: OcclusionObserver,
    all_pairs: PairCounts,
    noises: Sequence[float],
    ladders: Sequence[float],
    trials: int = 100,
    rng: Seed = None,
) -> Floats:
    """Return how often the display with the path has the more :func:`chain_evidence`.

    Chains are as long as the path, and their steps no longer than its longest. A link's weight is
    its likelihood ratio, or, for elements side by side, a power of how much commoner their turn is
    than the average turn among all pairs, if that is more. Polarity is not used.

    Parameters
    ----------
    stimulus
        The condition.
    observer, all_pairs
        The across-domain and the within-domain statistics.
    noises
        Standard deviations of the error in each element's orientation, in degrees.
    ladders
        Values of that power. At 0, only the likelihood ratio is used.
    trials
        Displays of each kind. Each of one kind is compared with all of the other.
    rng
        A seed or a generator.

    Returns
    -------
    numpy.ndarray
        The proportion correct, ``[noise, ladder]``.
    """
    rng, bins = np.random.default_rng(rng), all_pairs.bins
    counts = all_pairs.counts.sum(axis=-1)
    if not counts.all():
        raise InputError("some bins of all pairs are empty: count more pictures")
    beside = np.abs(bins.angle.centres)[:, None] > ASIDE
    parallel = np.where(beside, np.log(counts / counts.mean(axis=2, keepdims=True)), np.nan)
    links = TwoIntervalTrials.draw(stimulus, observer, trials, stimulus.layout.steps[1], rng).links
    edges, borders = links.edges, np.array(bins.distance_edges[1:-1])
    offset = np.diff((edges.x - 1j * edges.y)[np.array([links.first, links.second])], axis=0)[0]
    errors, bearing, weights = rng.normal(size=len(edges)), np.angle(offset, deg=True), []
    for noise in noises:
        seen = edges.direction + noise * errors
        ends = seen[links.first], seen[links.second]
        along = observer.mutual_log_ratio(offset, *ends, use_polarity=False)
        across = both_ways(parallel, borders, offset, bearing, *ends)
        weights += [np.fmax(along, power * across) if power else along for power in ladders]
    evidence = chain_evidence(links, np.exp(np.column_stack(weights)), stimulus.length)
    present, absent = evidence.reshape(trials, 2, -1, len(weights)).sum(axis=2).swapaxes(0, 1)
    wins = (np.sign(present[:, None] - absent).mean(axis=(0, 1)) + 1) / 2
    return np.asarray(wins.reshape(len(noises), len(ladders)))
