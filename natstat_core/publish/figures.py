"""The one way to publish a figure, a table, or a number in the prose."""

import os
import re
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

import matplotlib.pyplot as plt
import numpy as np
import pandas as pd
from IPython.display import display
from matplotlib.figure import Figure
from numpy.typing import ArrayLike
from PIL import Image

from natstat_core._support import InputError, check_names
from natstat_core._support.building import FIGURE_FOLDER_VARIABLE
from natstat_core.publish.numbers import Numbers
from natstat_core.publish.records import FIGURE, GLUE_PREFIX, GLUE_TYPE
from natstat_core.reports import page
from natstat_core.reports.captions import DIAGRAM, CaptionedFigure
from natstat_core.widgets.embedding import is_interactive

_DPI = 180


def figure(
    fig: Figure,
    id: str,
    *,
    caption: str,
    data: str,
    alt: str,
    numbers: Mapping[str, ArrayLike],
    axes: Mapping[str, Any] | None = None,
    near_ties: Sequence[str] = (),
    tuned: bool = False,
) -> None:
    """Show a figure with its caption. In a build, also save it as PNG and PDF, with its numbers.

    Parameters
    ----------
    fig, caption
        The figure, and what to say under it.
    id
        ``geisler2009-5`` for a figure that answers a published one, which the caption then
        names; otherwise a few words with hyphens.
    data
        What it was measured on.
    alt
        What the picture shows, for someone who cannot see it.
    numbers
        The values that are plotted. The key of an array names its axes, as in
        ``"error[observer, tilt]"``.
    axes
        The labels or the values along those axes, by name. One that has none is numbered.
    near_ties
        The names of any ``numbers`` in which rounding decides between far-apart values, as in a
        stereo match. The build's check lets a few of their values stray.
    tuned
        Whether the model was tuned to give this figure, which the caption then says.
    """
    caption += " The model was tuned to give this figure." * tuned
    show(CaptionedFigure(fig, id, caption, data, alt, numbers, near_ties, axes or {}))


def show(captioned: CaptionedFigure) -> None:
    """Do :func:`figure` for one of those that the book shares with ``natstat analyze``."""
    id = captioned.id
    if not re.fullmatch(r"[a-z0-9]+(-[a-z0-9]+)+", id):
        raise InputError(f"the figure id {id!r} must be lower-case words joined by hyphens")
    if not (captioned.caption and captioned.data and captioned.alt and captioned.numbers):
        raise InputError(f"figure {id} needs a caption, its data, alt text and its numbers")
    numbers = Numbers(captioned.numbers, captioned.axes)
    check_names("number", captioned.near_ties, numbers.arrays)
    plt.close(captioned.fig)
    picture, links = page.drawn(captioned, _DPI), ""
    if folder := os.environ.get(FIGURE_FOLDER_VARIABLE):
        _save(captioned, picture, stem := Path(folder, id))
        about = {"caption": captioned.caption, "data": captioned.data}
        kinds = ["png", "pdf", *numbers.save(stem, about)]
        if captioned.data == DIAGRAM:  # whose numbers tell nothing
            kinds = kinds[:2]
        links = "".join(f' [<a href="../figures/{id}.{k}">{k.upper()}</a>]' for k in kinds)
        links = f'<span class="natstat-files">{links}</span>'
    html = page.figure_html(captioned, picture, links)
    shown = {"text/html": html, "text/plain": f"Figure {id}: {captioned.caption}"}
    record = {
        "id": id,
        "data": captioned.data,
        "alt": captioned.alt,
        "near_ties": list(captioned.near_ties),
    }
    display(shown, raw=True, metadata={FIGURE: record})


def table(rows: pd.DataFrame, formats: str | Mapping[str, str] | None = None) -> None:
    """Show a table.

    Parameters
    ----------
    rows
        What to show, with its index.
    formats
        One format such as ``"{:.1%}"`` for all columns, or one for each by name.
    """
    display({"text/html": page.table_html(rows, formats), "text/plain": rows.to_string()}, raw=True)


def glue(**values: Any) -> None:
    """Name numbers or words for the prose, where ``{glue:text}`name:.2f``` prints one.

    JupyterLab cannot fill in the prose, so there each is printed beside its name.
    """
    for name, value in values.items():
        plain = np.asarray(value).item()
        scrapbook = {"name": name, "mime_prefix": GLUE_PREFIX}
        display({GLUE_TYPE: repr(plain)}, raw=True, metadata={"scrapbook": scrapbook})
        if is_interactive():
            print(f"{name} = {plain:.4g}" if isinstance(plain, float) else f"{name} = {plain}")


def _save(captioned: CaptionedFigure, picture: Image.Image, stem: Path) -> None:
    stem.parent.mkdir(parents=True, exist_ok=True)
    picture.convert("RGB").save(stem.with_suffix(".png"), compress_level=2, dpi=(_DPI, _DPI))
    captioned.fig.savefig(stem.with_suffix(".pdf"), metadata={"CreationDate": None})
