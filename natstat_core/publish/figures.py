"""The one way to publish a figure, a table, or a number in the prose."""

import base64
import io
import os
import re
from collections.abc import Mapping
from html import escape
from pathlib import Path
from typing import Any

import matplotlib.pyplot as plt
import numpy as np
import pandas as pd
from IPython.display import display
from matplotlib.figure import Figure
from numpy.typing import ArrayLike
from PIL import Image

from natstat_core._errors import InputError
from natstat_core._files import save_arrays
from natstat_core.publish.execute import FIGURE_FOLDER_VARIABLE
from natstat_core.publish.papers import PAPERS
from natstat_core.reports.exhibit import Exhibit

_GLUE_TYPE = "application/papermill.record/text/plain"


def figure(
    fig: Figure, id: str, *, caption: str, data: str, alt: str, numbers: Mapping[str, ArrayLike]
) -> None:
    """Show a figure with its caption. In a build, also save it as PNG, PDF and ``.npz``.

    Parameters
    ----------
    id
        ``geisler2009-5`` for a figure that answers a published one, which the caption then
        names; otherwise a few words with hyphens.
    data
        What it was measured on.
    alt
        What the picture shows, for someone who cannot see it.
    numbers
        The values that are plotted.
    """
    if not re.fullmatch(r"[a-z0-9]+(-[a-z0-9]+)+", id):
        raise InputError(f"the figure id {id!r} must be lower-case words joined by hyphens")
    if not (caption and data and alt and numbers):
        raise InputError(f"figure {id} needs a caption, its data, alt text and its numbers")
    png = io.BytesIO()
    fig.savefig(png, format="png")
    words = f"{escape(caption)} <em>Data: {escape(data)}.</em>"
    paper, _, number = id.partition("-")
    if paper in PAPERS:
        words = f"<strong>After {PAPERS[paper]}, Figure {number.upper()}.</strong> {words}"
    if folder := os.environ.get(FIGURE_FOLDER_VARIABLE):
        _save(fig, png.getvalue(), Path(folder, id), numbers, {"caption": caption, "data": data})
        links = {"png": "PNG", "pdf": "PDF", "npz": "numbers"}
        words += "".join(f' [<a href="../figures/{id}.{k}">{v}</a>]' for k, v in links.items())
    plt.close(fig)
    html = (
        f'<figure class="natstat-figure" id="{id}"><img src="{_data_url(png)}" alt="{escape(alt)}"'
        f' style="width: {fig.get_figwidth() * 100:.0f}px; max-width: 100%">'
        f"<figcaption>{words}</figcaption></figure>"
    )
    display({"text/html": html, "text/plain": f"Figure {id}: {caption}"}, raw=True)


def show(exhibit: Exhibit) -> None:
    """Publish one of the figures that the book shares with ``natstat analyze``."""
    figure(**vars(exhibit))


def table(rows: pd.DataFrame, formats: str | Mapping[str, str] | None = None) -> None:
    """Show a table, with one format such as ``"{:.1%}"`` for all columns or one for each."""
    given: Any = formats
    styled = rows.style.set_uuid("").format(given, na_rep="–", escape="html", precision=2)
    for axis in (0, 1):
        styled = styled.format_index(escape="html", axis=axis, precision=0)
    html = f'<div class="natstat-table" tabindex="0">{styled.to_html(exclude_styles=True)}</div>'
    display({"text/html": html, "text/plain": rows.to_string()}, raw=True)


def glue(**values: Any) -> None:
    """Name numbers or words for the prose, where ``{glue:text}`name:.2f``` prints one."""
    for name, value in values.items():
        scrapbook = {"name": name, "mime_prefix": _GLUE_TYPE.removesuffix("text/plain")}
        text = repr(np.asarray(value).item())
        display({_GLUE_TYPE: text}, raw=True, metadata={"scrapbook": scrapbook})


def _save(
    fig: Figure, png: bytes, stem: Path, numbers: Mapping[str, ArrayLike], about: dict[str, str]
) -> None:
    try:
        with stem.with_suffix(".png").open("xb") as file:
            file.write(png)
    except FileExistsError as error:
        raise InputError(f"two figures have the id {stem.name}: rename one") from error
    # The first save settled the layout.
    fig.set_layout_engine("none")
    fig.savefig(stem.with_suffix(".pdf"), metadata={"CreationDate": None})
    save_arrays(stem.with_suffix(".npz"), "figure", numbers, about)


def _data_url(png: io.BytesIO) -> str:
    """The picture travels inside the notebook, as WebP, which is a fraction of the PNG's size."""
    webp = io.BytesIO()
    Image.open(png).convert("RGB").save(webp, "WEBP", quality=92, method=2)
    return f"data:image/webp;base64,{base64.b64encode(webp.getvalue()).decode()}"
