"""The contour study's jobs."""

from collections.abc import Iterator
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
import phasepack

from benchmarks.inputs import photographs
from benchmarks.timing import Job
from natstat_core import circular, contours, data
from natstat_core.contours import comparison, simulation
from natstat_core.contours.edges import _filter_bank

_SIZES = [((128, 128), 8), ((321, 481), 8), ((1080, 1920), 2), ((4000, 6000), 1)]


def edges() -> Iterator[Job]:
    def congruency(image: np.ndarray) -> np.ndarray:
        # With one scale, phasepack divides by zero in a weight that the orientation does not use.
        with np.errstate(all="ignore"):
            return phasepack.phasecong(image.astype(float), nscale=1, norient=12)[2]

    def first_call(image: np.ndarray) -> contours.Edges:
        _filter_bank.cache_clear()
        return contours.extract_edges(image)

    def orientations_agree(ours: list[contours.Edges], peers: list[np.ndarray]) -> str:
        apart = []
        for found, normals in zip(ours, peers, strict=True):
            strong = found[found.energy > 3]
            normal = normals[strong.y.round().astype(int), strong.x.round().astype(int)]
            apart.extend(circular.distance(strong.direction + 90, normal, 180))
        return f"strong edges {np.median(apart):.1f}° apart"

    def operations(image: np.ndarray) -> float:
        return 12 * 5 * 18 * image.size  # twelve transforms, at 5 log₂ N a pixel

    for (rows, columns), count in _SIZES:
        size, cases = (
            f"{count} of {columns} × {rows}",
            [(p,) for p in photographs(count, (rows, columns))],
        )
        peer = (congruency, orientations_agree) if rows < 2000 else ()
        yield Job("Edges", size, cases, contours.extract_edges, *peer, operations=operations)
        if rows == 321:
            yield Job("Edges, building the filters", size, cases, first_call, *peer)


def pairs() -> Iterator[Job]:
    def counts_agree(ours: list[contours.PairCounts], peers: list[np.ndarray]) -> str:
        moved = contours.plain.share_moved(np.array([c.counts for c in ours]), np.array(peers))
        return f"{moved:.3%} in another bin"

    def total(found: contours.Edges) -> int:
        return contours.count_pairs(found).counts.sum()

    for shape, count in _SIZES:
        cases = [(contours.extract_edges(picture),) for picture in photographs(count, shape)]
        size = f"{count} of about {np.median([total(*case) for case in cases]) / 1e6:,.0f} million"
        peer = (contours.plain.count_pairs, counts_agree) if shape[0] < 1000 else ()
        yield Job(
            "Pairs", size, cases, contours.count_pairs, *peer, operations=lambda e: 25 * total(e)
        )


def occlusion() -> Iterator[Job]:
    scene = data.labelled_photographs()[0]
    labelled = contours.label_edges(contours.extract_edges(scene.pixels), scene.tracing)
    observer = data.occlusion_observer()

    def draw_and_score(count: int) -> np.ndarray:
        trials = contours.draw_trials(labelled, -(-count // 6), rng=0)
        return observer.decide(trials.diameter, trials.phi, trials.theta, trials.same_polarity)

    for count in (1000, 100_000):
        yield Job("Draw and score trials", f"{count:,}", [(count,)], draw_and_score)

    def analyse(path: Path) -> object:
        table = comparison.with_ideal(data.read_occlusion_responses(path), observer)
        bins, _ = comparison.stimulus_bins(table)
        return comparison.performance(table), comparison.inefficient_bins(table, bins)

    with TemporaryDirectory() as folder:
        for repeats in (40, 4000):
            made = simulation.simulated_responses(
                data.occlusion_trials(), observer, [8] * 7, repeats=repeats, rng=0
            )
            made.round(3).to_csv(path := Path(folder, "responses.csv"), index=False)
            yield Job("Read and analyse responses", f"{len(made):,} rows", [(path,)], analyse)

    def integrate(count: int) -> np.ndarray:
        return contours.TwoIntervalTrials.draw(
            contours.field_path(30), observer, count, 50, 0
        ).scores(50)

    for count in (100, 2000):
        yield Job("Integration model", f"{count:,} trials", [(count,)], integrate)

    links = contours.TwoIntervalTrials.draw(contours.field_path(30), observer, 100, 44, 0).links
    yield Job("Weigh chains", "100 trials", [(links, links.ratio, 12)], contours.chain_evidence)


GROUPS = [edges, pairs, occlusion]
