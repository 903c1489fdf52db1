"""The merging of groups, from a few sums over each."""

import numpy as np

from natstat_core._support import Floats, Ints, bare_kernel, inlined

_PARAMETER_BITS = 3.0
_PRECISION = 0.25  # to which a place is stated, in spacings
_DECISIVE_BITS = 50.0
# Of 1, spacing, z, z², |z|², z|z|² and |z|⁴, where z is the place relative to the group's root.
_SUMS = 7


def merge(
    points: np.ndarray,
    spacing: Floats,
    first: Ints,
    second: Ints,
    activity: Floats,
    weight: float,
    truth: Ints,
    contours: bool,
) -> tuple[Ints, Floats, Floats]:
    """Go through links in the order given, and make each whose activity with simplicity is over 0.

    Simplicity is the saving in bits if the two groups are described as one, squashed into ±1, and
    it enters with ``weight``. With ``truth``, a label for each element, the right links are made
    instead, for a neuron to learn from. With ``contours``, a broad patch is no simple figure.

    Returns each element's group, and for each link its simplicity and the size of the smaller
    group. That is 0 where the two were one already.
    """
    count = len(points)
    parent, sums = np.arange(count), np.zeros((count, _SUMS), np.complex128)
    sums[:, 0], sums[:, 1] = 1, spacing
    simplicity, stake = np.zeros((2, len(first)))
    state = parent, sums, np.empty(count), np.zeros(_SUMS, np.complex128)
    _merge(points, first, second, activity, weight, truth, contours, *state, simplicity, stake)
    return parent, simplicity, stake


@bare_kernel
def _merge(
    points: np.ndarray,
    first: Ints,
    second: Ints,
    activity: Floats,
    weight: float,
    truth: Ints,
    contours: bool,
    parent: Ints,
    sums: np.ndarray,
    bits: Floats,
    union: np.ndarray,
    simplicity: Floats,
    stake: Floats,
) -> None:
    for i in range(len(points)):
        bits[i] = bits[0] if i else _bits(sums[0], contours)
    for k in range(len(first)):
        a, b = _root(parent, first[k]), _root(parent, second[k])
        if a == b:
            continue
        if sums[a, 0].real < sums[b, 0].real:
            a, b = b, a
        _add_shifted(sums[a], sums[b], points[b] - points[a], union)
        together = _bits(union, contours)
        saved = bits[a] + bits[b] - together
        simplicity[k], stake[k] = saved / (abs(saved) + _DECISIVE_BITS), sums[b, 0].real
        right = len(truth) > 0 and truth[first[k]] == truth[second[k]]
        if right if len(truth) else activity[k] + weight * simplicity[k] > 0:
            parent[b], bits[a] = a, together
            for part in range(_SUMS):
                sums[a, part] = union[part]
    for i in range(len(points)):
        parent[i] = _root(parent, i)


@inlined
def _root(parent: Ints, i: int) -> int:
    while parent[i] != i:
        parent[i] = parent[parent[i]]
        i = parent[i]
    return i


@inlined
def _add_shifted(own: np.ndarray, other: np.ndarray, shift: complex, total: np.ndarray) -> None:
    """Add the sums of a group whose origin lies at ``shift``."""
    n, z, zz, r, zr, rr = other[0], other[2], other[3], other[4], other[5], other[6]
    back, s = shift.conjugate(), shift.real**2 + shift.imag**2
    along = 2 * (back * z).real
    total[0], total[1] = own[0] + n, own[1] + other[1]
    total[2] = own[2] + z + n * shift
    total[3] = own[3] + zz + 2 * shift * z + n * shift * shift
    total[4] = own[4] + r + along + n * s
    total[5] = own[5] + zr + back * zz + shift * (2 * r + along + n * s) + s * z
    mixed = 4 * (back * zr).real + 2 * (back * back * zz).real
    total[6] = own[6] + rr + mixed + s * (4 * r + 2 * along + n * s)


@bare_kernel
def _bits(sums: np.ndarray, contours: bool) -> float:
    n = sums[0].real
    unit, mean = (_PRECISION * sums[1].real / n) ** 2, sums[2] / n
    # Moments about the mean.
    back, s, raw = mean.conjugate(), mean.real**2 + mean.imag**2, sums[4].real / n
    zz, r = sums[3] / n - mean * mean, raw - s
    zr = sums[5] / n - back * sums[3] / n - 2 * mean * raw + 2 * s * mean
    mixed = 2 * (back * back * sums[3]).real - 4 * (back * sums[5]).real
    rr = (sums[6].real + mixed) / n + 4 * s * raw - 3 * s * s
    stretch = np.sqrt(zz.real**2 + zz.imag**2)
    long, short = (r + stretch) / 2, max((r - stretch) / 2, 0.0)
    # A patch is never thinner than a spacing, and a line pays for its thinness with a parameter.
    patch = _figure_bits(4, n, long, short + unit / _PRECISION**2 / 12, unit, contours)
    least = min(patch, _figure_bits(5, n, long, 1.4 * short, unit, contours))
    if n > 4 and short > 1e-6 * long:
        centre = (r * zr - zz * zr.conjugate()) / (4 * long * short)  # by Kåsa's least squares
        radius = r + centre.real**2 + centre.imag**2
        scatter = max(rr - r * r - 2 * (centre.conjugate() * zr).real, 0.0) / (4 * radius)
        arc = r * (1 + 2.3 * (r / radius) ** 2)  # its variance along the curve, roughly
        least = min(least, _figure_bits(6, n, arc, 1.4 * scatter, unit, contours))
    return least


@bare_kernel
def _figure_bits(
    parameters: int, n: float, along: float, across: float, unit: float, contours: bool
) -> float:
    """The parameters, and n places in no order, among the cells of a strip with these variances."""
    length, width = np.sqrt(12 * along / unit + 1 / _PRECISION**2), np.sqrt(12 * across / unit + 1)
    # Order is saved for all the elements of a patch, but only for those that fit along a contour.
    abreast = min(n, 1.5 * _PRECISION * length) if contours else n
    return float(parameters * _PARAMETER_BITS + n * np.log2(1 + np.e * length * width / abreast))
