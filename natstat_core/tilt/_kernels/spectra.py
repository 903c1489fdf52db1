"""The moments of every patch's amplitude spectrum."""

from natstat_core._support import Ints, Singles, bare_kernel, inlined
from natstat_core._support.lanes import LANES, Lanes, filled, item, load, root, store

Four = tuple[Lanes, Lanes, Lanes, Lanes]


@bare_kernel
def spectral_moments(
    padded: Singles,
    waves: Singles,
    weights: Singles,
    in_disc: Ints,
    lines: Singles,
    sums: Singles,
    moments: Singles,
) -> None:
    """Fill ``moments[:, row, x]`` with weighted sums of amplitude, over half of the Nyquist disc.

    The transform is separable, so patches that lie one above another share the horizontal one. The
    vertical one works on the even and the odd part of each patch, and gives ±fy at once.

    ``waves[frequency, step]`` is a cosine and a sine. ``weights[fx, fy]`` is what a constant adds
    to that frequency, and its weight in each of the three sums.
    """
    radius, pitch, (_, rows, width) = waves.shape[1] - 1, padded.shape[1], moments.shape
    for x in range(0, width, LANES):
        for fx in range(radius + 1):
            for y in range(len(padded)):
                c = s = filled(0.0)
                for k in range(radius + 1):
                    middle, wave = y * pitch + x + radius, 2 * (fx * (radius + 1) + k)
                    ahead, behind = load(padded, middle + k), load(padded, middle - k)
                    c += item(waves, wave) * (ahead + behind)
                    s += item(waves, wave + 1) * (ahead - behind)
                store(lines, 2 * y * LANES, c)
                store(lines, (2 * y + 1) * LANES, s)
            for y in range(rows):
                i = 4 * y * LANES
                stretch = shear = total = mean = filled(0.0)
                if fx:
                    stretch, shear = load(sums, i), load(sums, i + LANES)
                    total, mean = load(sums, i + 2 * LANES), load(sums, i + 3 * LANES)
                for fy in range(0, in_disc[fx], 2):
                    first, second = _down(lines, 2 * (y + radius) * LANES, waves, fy)
                    if fx == fy == 0:
                        mean = first[0]
                    j = 4 * (fx * len(waves) + fy)
                    stretch, shear, total = _add(first, mean, weights, j, stretch, shear, total)
                    stretch, shear, total = _add(
                        second, mean, weights, j + 4, stretch, shear, total
                    )
                store(sums, i, stretch)
                store(sums, i + LANES, shear)
                store(sums, i + 2 * LANES, total)
                store(sums, i + 3 * LANES, mean)
        for y in range(rows):
            for k in range(3):
                store(moments, (k * rows + y) * width + x, load(sums, (4 * y + k) * LANES))


@inlined
def _down(lines: Singles, middle: int, waves: Singles, fy: int) -> tuple[Four, Four]:
    """The four real sums of two frequencies, which share what they read."""
    count = waves.shape[1]
    a = e = 2 * item(waves, 0) * load(lines, middle)
    b = f = 2 * item(waves, 0) * load(lines, middle + LANES)
    c = d = g = h = filled(0.0)
    for k in range(1, count):
        below, above, wave = middle + 2 * k * LANES, middle - 2 * k * LANES, 2 * (fy * count + k)
        c0, c1 = load(lines, below), load(lines, above)
        s0, s1 = load(lines, below + LANES), load(lines, above + LANES)
        even_c, even_s, odd_c, odd_s = c0 + c1, s0 + s1, c0 - c1, s0 - s1
        cosine, sine = item(waves, wave), item(waves, wave + 1)
        a, b, c, d = a + cosine * even_c, b + cosine * even_s, c + sine * odd_c, d + sine * odd_s
        cosine, sine = item(waves, wave + 2 * count), item(waves, wave + 2 * count + 1)
        e, f, g, h = e + cosine * even_c, f + cosine * even_s, g + sine * odd_c, h + sine * odd_s
    return (a, b, c, d), (e, f, g, h)


@inlined
def _add(
    parts: Four, mean: Lanes, weights: Singles, j: int, stretch: Lanes, shear: Lanes, total: Lanes
) -> tuple[Lanes, Lanes, Lanes]:
    cc, cs, sc, ss = parts[0] - item(weights, j) * mean, parts[1], parts[2], parts[3]
    a, b, c, d = cc - ss, sc + cs, cc + ss, sc - cs
    falling, rising = root(a * a + b * b), root(c * c + d * d)
    return (
        stretch + item(weights, j + 1) * (rising + falling),
        shear + item(weights, j + 2) * (rising - falling),
        total + item(weights, j + 3) * (rising + falling),
    )
