"""The inner loops of closure and symmetry."""

import numpy as np

from natstat_core._support import Floats, Ints, bare_kernel, inlined

_MIN_ELEMENTS, _MAX_PIECES = 4, 4
_SHARPEST_TURN = -0.2  # its cosine: a little over a right angle
_MAX_MISMATCH = 0.25


def string_chains(points: np.ndarray, first: Ints, second: Ints) -> tuple[Ints, Ints]:
    count = len(points)
    members, starts = np.empty(count, np.intp), np.zeros(count + 1, np.intp)
    chains = _string(
        points, first, second, np.full((count, 2), -1), np.arange(count), members, starts
    )
    return members[: starts[chains]], starts[: chains + 1]


@bare_kernel
def _string(
    points: np.ndarray,
    first: Ints,
    second: Ints,
    beside: Ints,
    far_end: Ints,
    members: Ints,
    starts: Ints,
) -> int:
    for k in range(len(first)):
        i, j = first[k], second[k]
        free = beside[i, 1] < 0 and beside[j, 1] < 0 and far_end[i] != j
        for here, there in ((i, j), (j, i)):
            if free and beside[here, 0] >= 0:
                turn = (points[there] - points[here]) / (points[here] - points[beside[here, 0]])
                free = turn.real > _SHARPEST_TURN * abs(turn)
        if free:
            beside[i, int(beside[i, 0] >= 0)], beside[j, int(beside[j, 0] >= 0)] = j, i
            a, b = far_end[i], far_end[j]
            far_end[a], far_end[b] = b, a
    chains = filled = 0
    for end in range(len(points)):
        if beside[end, 1] < 0 and far_end[end] > end:
            previous, here = -1, end
            while here >= 0:
                members[filled], filled = here, filled + 1
                previous, here = here, beside[here, int(beside[here, 0] == previous)]
            if filled - starts[chains] >= _MIN_ELEMENTS:
                chains += 1
                starts[chains] = filled
            filled = starts[chains]
    return chains


def ring_scores(
    points: np.ndarray, members: Ints, starts: Ints, ends: np.ndarray, near: Ints
) -> Floats:
    count, chain = len(starts) - 1, points[members]
    owner = np.repeat(np.arange(count), np.diff(starts))
    within = owner[:-1] == owner[1:]
    lengths, forward = (
        np.bincount(owner[1:][within], steps[within], count).astype(float)
        for steps in (np.abs(np.diff(chain)), (chain[:-1].conj() * chain[1:]).imag)
    )
    # Entered at end e, a fragment adds this to the shoelace sum, and is left at end e ^ 1.
    swept = np.outer(forward, [1.0, -1.0]).ravel()
    bulges = np.abs(forward + (ends[1::2].conj() * ends[::2]).imag)
    best, partner = np.zeros(count), np.full(2 * count, -1)
    stacks = np.zeros((2, _MAX_PIECES), np.intp), np.zeros((3, _MAX_PIECES))
    _best_rings(ends, near, lengths, swept, bulges, *stacks, best, partner)
    own = np.arange(2 * count)[:, None]
    is_agreed = (partner[own] == near) & (partner[near] == own)
    return np.where(is_agreed, np.minimum(best[own // 2], best[near // 2]), 0)


@bare_kernel
def _best_rings(
    ends: np.ndarray,
    near: Ints,
    lengths: Floats,
    swept: Floats,
    bulges: Floats,
    choices: Ints,
    totals: Floats,
    best: Floats,
    partner: Ints,
) -> None:
    """Fill in the score of each fragment's best ring, and the ends that it joins."""
    (entered, tried), (area, drawn, gaps) = (
        (choices[0], choices[1]),
        (totals[0], totals[1], totals[2]),
    )
    count, width = len(best), near.shape[1]
    for k in range(count):
        depth, entered[0], tried[0], area[0], drawn[0] = 0, 2 * k, 0, swept[2 * k], lengths[k]
        while depth >= 0:
            if tried[depth] == width:
                depth -= 1
                continue
            left = entered[depth] ^ 1
            end, tried[depth] = near[left, tried[depth]], tried[depth] + 1
            gap = gaps[depth] + abs(ends[end] - ends[left])
            total = area[depth] + (ends[left].conjugate() * ends[end]).imag
            if end == 2 * k:
                outline = drawn[depth] + gap
                covered, compact = drawn[depth] / outline, 2 * np.pi * abs(total) / outline**2
                score = _ramp(covered, 0.6, 0.75) * _ramp(compact, 0.55, 0.75)
                score *= 0.9 + compact / 10
                # Two straight rows side by side close nothing.
                bulge = bulges[k] + depth * bulges[entered[depth] // 2]
                if score > best[k] and (depth > 1 or bulge > 0.2 * abs(total)):
                    best[k], partner[2 * k] = score, left
                    partner[2 * k + 1] = entered[1] if depth else end
            elif depth + 1 < _MAX_PIECES:
                fresh = True
                for level in range(depth + 1):
                    fresh &= entered[level] // 2 != end // 2
                if fresh:
                    depth += 1
                    entered[depth], tried[depth], gaps[depth] = end, 0, gap
                    area[depth] = total + swept[end]
                    drawn[depth] = drawn[depth - 1] + lengths[end // 2]


@inlined
def _ramp(value: float, low: float, high: float) -> float:
    return min(max((value - low) / (high - low), 0.0), 1.0)


def mirror_scores(shapes: np.ndarray, own: Ints, other: Ints) -> Floats:
    centres, scores = shapes.mean(axis=1), np.zeros(len(own))
    _mirror(shapes, centres, own, other, scores)
    return scores


@bare_kernel
def _mirror(
    shapes: np.ndarray, centres: np.ndarray, own: Ints, other: Ints, scores: Floats
) -> None:
    for k in range(len(own)):
        a, b = shapes[own[k]], shapes[other[k]]
        centre, apart = centres[own[k]], centres[other[k]] - centres[own[k]]
        spread, stretch = 0.0, 0j
        for point in a:
            offset = point - centre
            spread, stretch = spread + (offset * offset.conjugate()).real, stretch + offset * offset
        # The squared distance from the best line, which for a line is only the noise.
        wiggle = (spread - abs(stretch)) / 2
        if apart == 0 or wiggle < 0.002 * spread:
            continue
        flip = -apart / apart.conjugate()
        for order in (1, -1):
            missed = 0.0
            for m in range(len(a)):
                image = centre + apart + flip * (a[m] - centre).conjugate()
                miss = image - b[m if order == 1 else -1 - m]
                missed += (miss * miss.conjugate()).real
            scores[k] = max(scores[k], 1 - missed / (_MAX_MISMATCH * wiggle))
