"""A finished figure, with all that is needed to publish it."""

from collections.abc import Callable, Mapping, Sequence
from types import MappingProxyType
from typing import Any, NamedTuple

from matplotlib.figure import Figure
from numpy.typing import ArrayLike

DIAGRAM = "a diagram"
"""The ``data`` of a figure that shows none."""

PAPERS = {
    "geisler2009": "Geisler and Perry (2009)",
    "kim2018": "Kim and Burge (2018)",
    "zheng1992": "Zheng (1992)",
    "grunewald1997": "Grunewald and Neumann (1997)",
}
"""Each paper's name, by the key that begins the ids of its figures and claims."""


class CaptionedFigure(NamedTuple):
    """The arguments of ``publish.figure``, which describes them."""

    fig: Figure
    id: str
    caption: str
    data: str
    alt: str
    numbers: Mapping[str, ArrayLike]
    near_ties: Sequence[str] = ()
    axes: Mapping[str, Any] = MappingProxyType({})


Drawing = Callable[[], CaptionedFigure]
"""A figure that is yet to be made."""


class Withheld(NamedTuple):
    """Figures that are not drawn, what each ``needs``, and what the table ``has`` of that."""

    figures: str
    needs: str
    has: str


def safe_label(name: object) -> str:
    """Return a user's name as a label that Matplotlib shows as it is. A long one keeps its ends."""
    text = str(name)
    return (text if len(text) <= 24 else f"{text[:13]}…{text[-10:]}").replace("$", r"\$")
