"""Contour integration: link pairs, group them transitively, and choose the longest group."""

import numpy as np
from scipy.spatial import KDTree

from natstat_core._support import Bools, Floats, Ints, Result, Seed, check_range, map_threads
from natstat_core.contours._kernels.chains import joined, near_pairs
from natstat_core.contours.elements import Edges
from natstat_core.contours.observer import OcclusionObserver
from natstat_core.contours.paths import PathStimulus

_PAIRS_A_BATCH = 30_000  # keeps the temporary arrays in the cache


class ContourLinks(Result):
    """The pairs of ``edges`` that might be linked, each once.


    Attributes
    ----------
    edges, reach
        The elements, and the greatest distance that was searched, in pixels.
    first, second
        The indices of each pair's elements.
    distance
        Between them, in pixels.
    ratio
        The geometric mean of the pair's two likelihood ratios, one from each end.
    prior_ratio
        β at the pair's distance.
    """

    edges: Edges
    reach: float
    first: Ints
    second: Ints
    distance: Floats
    ratio: Floats
    prior_ratio: Floats

    def made(self, radius: float, criterion: float | None = 1.0) -> Bools:
        """Mark the pairs nearer than ``radius`` whose ratio exceeds ``criterion``, or else β.

        Parameters
        ----------
        radius
            Only pairs nearer than this are linked, in pixels.
        criterion
            The likelihood ratio that a link must exceed. ``None`` is β(d), the paper's equation 2.

        Returns
        -------
        numpy.ndarray
            True for each pair that is linked.
        """
        check_range("radius", radius, 0, self.reach)
        limit = self.prior_ratio if criterion is None else criterion
        return (self.distance < radius) & (self.ratio > limit)

    def groups(self, radius: float, criterion: float | None = 1.0) -> Ints:
        """Return a group number for each element. Those joined by a chain of links share one.

        Parameters
        ----------
        radius
            Only pairs nearer than this are linked, in pixels.
        criterion
            The likelihood ratio that a link must exceed. ``None`` is β(d), the paper's equation 2.

        Returns
        -------
        numpy.ndarray
            Numbers from 0. An element with no link is a group of its own.
        """
        return joined(len(self.edges), self.first, self.second, self.made(radius, criterion))


def find_links(
    edges: Edges, observer: OcclusionObserver, reach: float, use_polarity: bool = True
) -> ContourLinks:
    """Score every pair of elements within ``reach`` pixels.

    Parameters
    ----------
    edges
        A display's or a picture's elements.
    observer
        Gives the likelihood ratios.
    reach
        In pixels, and no further than the observer's outermost ring.
    use_polarity
        False for elements that have no bright side.

    Returns
    -------
    ContourLinks
        The scored pairs, to be grouped under any radius and criterion.

    Examples
    --------
    >>> from natstat_core import data
    >>> edges = Edges(x=[0, 20, 40, 20], y=[0, 0, 0, 15], direction=[0, 0, 0, 90])
    >>> find_links(edges, data.occlusion_observer(), reach=30).groups(30).tolist()
    [0, 0, 0, 1]
    """
    check_range("reach", reach, 0, observer.bins.distance_edges[-1])
    tree = KDTree(np.column_stack([edges.x, edges.y]), balanced_tree=False)
    pairs = tree.query_pairs(reach, output_type="ndarray")
    return _scored(edges, pairs, observer, reach, use_polarity)


def _scored(
    edges: Edges, pairs: Ints, observer: OcclusionObserver, reach: float, use_polarity: bool
) -> ContourLinks:
    places = edges.x - 1j * edges.y

    def score(batch: Ints) -> Floats:
        i, j = batch.T
        offset = places[j] - places[i]
        distance, directions = np.abs(offset), (edges.direction[i], edges.direction[j])
        ratio = np.exp(observer.mutual_log_ratio(offset, *directions, use_polarity))
        prior = observer.prior_ratio(distance)
        return np.array([distance, np.where(np.isnan(prior), np.nan, ratio), prior])

    batches = np.array_split(pairs, 1 + len(pairs) // _PAIRS_A_BATCH)
    scored = np.hstack(list(map_threads(score, batches)))
    return ContourLinks(edges, reach, *pairs.T, *scored)


class TwoIntervalTrials(Result):
    """Trials of one condition, ready to be scored under any radius and criterion.

    Attributes
    ----------
    trials
        How many there are. Each has a display with the path, and then one without.
    links
        Of all the displays, laid side by side.
    """

    trials: int
    links: ContourLinks

    @classmethod
    def draw(
        cls,
        stimulus: PathStimulus,
        observer: OcclusionObserver,
        trials: int,
        reach: float,
        rng: Seed = None,
    ) -> "TwoIntervalTrials":
        """Draw a display with the path and one without, for each trial.

        Parameters
        ----------
        stimulus
            The condition.
        observer
            Gives the likelihood ratios.
        trials
            How many to draw.
        reach
            The largest radius that will be scored, in pixels.
        rng
            A seed or a generator.

        Returns
        -------
        TwoIntervalTrials
            With every pair in reach scored.
        """
        check_range("trials", trials, 1, 5000)
        rng = np.random.default_rng(rng)
        check_range("reach", reach, 0, observer.bins.distance_edges[-1])
        displays = [stimulus.elements(present, rng) for present in (True, False) * trials]
        x, y, direction = (np.array(column) for column in zip(*displays, strict=True))
        # Side by side and out of each other's reach, they are one set of elements.
        x += (stimulus.layout.size + 2 * reach) * np.arange(len(displays))[:, None]
        together = Edges(x.ravel(), y.ravel(), direction.ravel())
        pairs = near_pairs(x, y, float(reach))
        return cls(trials, _scored(together, pairs, observer, reach, stimulus.polarity != "hidden"))

    def scores(self, radius: float, criterion: float | None = 1.0) -> Floats:
        """Return 1 for each trial whose path display has the longer group, and ½ for a tie.

        A group's length is its number of elements. ``criterion=None`` uses natural priors.

        Parameters
        ----------
        radius
            Only pairs nearer than this are linked, in pixels.
        criterion
            The likelihood ratio that a link must exceed. ``None`` is β(d), the paper's equation 2.

        Returns
        -------
        numpy.ndarray
            One score a trial. Their mean is the proportion correct.
        """
        groups = self.links.groups(radius, criterion)
        longest = np.bincount(groups)[groups].reshape(self.trials, 2, -1).max(axis=2)
        return np.asarray((np.sign(longest[:, 0] - longest[:, 1]) + 1) / 2)
