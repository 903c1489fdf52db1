"""Values that others have published, to set beside our own."""

import pandas as pd

OCCLUSION_PEOPLE = {
    "accuracy": 0.82,
    "shortfall": 0.04,
    "hits lost": 0.013,
    "false alarms gained": 0.086,
}
"""Geisler and Perry's (2009) seven people. The last two are the effects of hiding polarity."""

OCCLUSION_IDEAL = {
    "accuracy": OCCLUSION_PEOPLE["accuracy"] + OCCLUSION_PEOPLE["shortfall"],
    "hits lost": 0.005,
    "false alarms gained": 0.056,
}
"""Their ideal observer, on the same trials."""

TILT_PEOPLE = {"near-planar natural": 16.9, "planes": 18.1}
"""Mean unsigned errors in degrees, from Figure 8, supplement 1, of Kim and Burge (2018)."""

TILT_CHANGES = {"slant": (30, 60, -20), "distance": (3, 30, 15), "tilt_variance": (0, 1, 25)}
"""Their Figures 7 and 8: from one value of a factor to another, about how far the error moved."""

TILT_COMMONEST = (0, 90)
"""Their people's commonest answers to natural stimuli, in degrees."""

TILT_MOST_VARIABLE = (60, 120)
"""The true tilts near which those answers varied most."""

# By the elements' offset from the path, for path angles of 0°, 15°, 30° and so on.
_FIELD_ACCURACY = {
    0: (1.0, 0.99, 0.888, 0.881, 0.699, 0.629),
    15: (0.876, 0.818, 0.756, 0.657, 0.675),
    30: (0.559, 0.571, 0.594, 0.503, 0.607),
    90: (0.838, 0.727, 0.586, 0.501, 0.501),
}
_FIELD_EXPERIMENT = {0: 1, 90: 2, 15: 3, 30: 3}


def field_1993() -> pd.DataFrame:
    """Return the mean accuracy of the two people in Field, Hayes and Hess (1993).

    The columns are ``experiment, offset, angle, accuracy``; experiment 1 is at 1 s of viewing.
    A third party (github.com/salkhan23/contour_integration) read the values from the paper's
    figures, and we have not checked them against it.

    Returns
    -------
    DataFrame
        Offsets and path angles are degrees, and accuracy is a proportion.
    """
    rows = [
        (_FIELD_EXPERIMENT[offset], offset, 15 * step, accuracy)
        for offset, accuracies in _FIELD_ACCURACY.items()
        for step, accuracy in enumerate(accuracies)
    ]
    return pd.DataFrame(rows, columns=["experiment", "offset", "angle", "accuracy"])
