"""Figures and tables as HTML, and a page of them that needs no other file."""

import base64
import io
import warnings
from html import escape
from typing import Any

import pandas as pd
from matplotlib import rc_context
from matplotlib.font_manager import FontProperties, findfont, get_font
from matplotlib.text import Text
from PIL import Image

from natstat_core.reports.captions import DIAGRAM, PAPERS, CaptionedFigure

_STYLE = """
body { max-width: 54rem; margin: 2rem auto; padding: 0 1rem; font: 1rem/1.5 system-ui, sans-serif;
  color: #222; background: #fff; overflow-wrap: break-word; }
figure { margin: 2rem 0; } figcaption { font-size: 0.9em; color: #555; }
.natstat-table { overflow-x: auto; } figure > div { overflow-x: auto; }
table { border-collapse: collapse; font-size: 0.9em; }
th, td { padding: 0.15em 0.6em; text-align: right; font-variant-numeric: tabular-nums; }
tbody tr:nth-child(odd) { background: #f3f4f5; }
.cards :is(th, td):first-child { text-align: left; } .cards .beside { font-weight: 600; }
figure img { min-width: calc(0.85 * var(--width)); }
@media (max-width: 760px) {
  figcaption::before { content: "↔ Swipe to see all of the figure."; display: block; }
  .cards, .cards tbody { display: block; } .cards thead, .cards td:empty { display: none; }
  .cards tr { display: grid; grid-template-columns: repeat(3, 1fr); padding: 0.4em 0; }
  .cards td { text-align: left; overflow-wrap: anywhere; }
  .cards td:first-child { grid-column: 1 / -1; font-weight: 600; }
  .cards td + td::before { content: attr(data-label); display: block; font-size: 0.85em;
    font-weight: 400; color: #555; }
}
"""


def figure_html(captioned: CaptionedFigure, picture: Image.Image, links: str = "") -> str:
    """Return a drawn figure with its caption. It travels as WebP, a fraction of a PNG's size."""
    webp = io.BytesIO()
    picture.convert("RGB").save(webp, "WEBP", quality=92, method=0)
    return _figure(captioned, "webp", webp.getvalue(), links)


def named_figure_html(captioned: CaptionedFigure, dpi: int) -> str:
    """Draw a figure whose labels may be in any script, and return it with its caption.

    If Matplotlib's font cannot set them, it travels as SVG, whose text the browser sets.
    """
    known = get_font(findfont(FontProperties())).get_charmap()
    letters = set("".join(text.get_text() for text in captioned.fig.findobj(Text))) - {"\n"}
    if all(ord(letter) in known for letter in letters):
        return figure_html(captioned, drawn(captioned, dpi))
    svg = io.BytesIO()
    with warnings.catch_warnings(), rc_context({"svg.fonttype": "none"}):
        warnings.filterwarnings("ignore", "Glyph .* missing|Matplotlib currently does not support")
        captioned.fig.savefig(svg, format="svg", dpi=dpi)
    return _figure(captioned, "svg+xml", svg.getvalue())


def _figure(captioned: CaptionedFigure, kind: str, picture: bytes, links: str = "") -> str:
    source = "" if captioned.data == DIAGRAM else f" <em>Data: {escape(captioned.data)}.</em>"
    words = escape(captioned.caption) + source
    width = f"{captioned.fig.get_figwidth() * 100:.0f}px"
    paper, _, number = captioned.id.partition("-")
    if paper in PAPERS:
        words = f"<strong>After {PAPERS[paper]}, Figure {number.upper()}.</strong> {words}"
    return (
        f'<figure class="natstat-figure" id="{captioned.id}" style="--width: {width}">'
        f'<div tabindex="0"><img alt="{escape(captioned.alt)}" '
        f'src="data:image/{kind};base64,{base64.b64encode(picture).decode()}" '
        f'style="width: {width}; max-width: 100%"></div>'
        f"<figcaption>{words}{links}</figcaption></figure>"
    )


def drawn(captioned: CaptionedFigure, dpi: int) -> Image.Image:
    """Lay a figure out and draw it, once. Later saves keep that layout."""
    from matplotlib.backends.backend_agg import FigureCanvasAgg

    captioned.fig.set_dpi(dpi)
    canvas: Any = FigureCanvasAgg(captioned.fig)
    picture = Image.frombytes("RGBA", *canvas.print_to_buffer()[::-1])
    with rc_context({"figure.constrained_layout.use": False, "figure.autolayout": False}):
        captioned.fig.set_layout_engine(None)  # with any engine, even "none", a save draws twice
    return picture


def table_html(rows: pd.DataFrame, formats: Any = None, index: bool = True) -> str:
    """Return a table, with one format such as ``"{:.1%}"`` for all columns or one for each."""
    styled = rows.style.set_uuid("").format(formats, na_rep="–", escape="html", precision=2)
    for axis in (0, 1):
        styled = styled.format_index(escape="html", axis=axis, precision=0)
    html = (styled if index else styled.hide()).to_html(exclude_styles=True)
    return f'<div class="natstat-table" tabindex="0">{html}</div>'


def cards_html(cells: pd.DataFrame, beside: int = 0) -> str:
    """Return a table of text whose rows fold to fit a phone. The last ``beside`` stand out."""
    labels, lines = [escape(str(name)) for name in cells], []
    for number, row in enumerate(cells.itertuples(index=False), start=beside - len(cells)):
        pairs = zip(labels, map(escape, row), strict=True)
        line = "".join(f'<td data-label="{label}">{cell}</td>' for label, cell in pairs)
        lines.append(f'<tr class="beside">{line}</tr>' if number >= 0 else f"<tr>{line}</tr>")
    head = "".join(f"<th>{label}</th>" for label in labels)
    return (
        f'<div class="natstat-table" tabindex="0"><table class="cards"><thead><tr>{head}</tr>'
        f"</thead><tbody>{''.join(lines)}</tbody></table></div>"
    )


def page(title: str, body: str) -> str:
    """Return a whole page. It may run no script and fetch nothing."""
    policy = "default-src 'none'; img-src data:; style-src 'unsafe-inline'"
    return (
        '<!doctype html>\n<html lang="en"><head><meta charset="utf-8">'
        '<meta name="viewport" content="width=device-width, initial-scale=1">'
        f'<meta http-equiv="Content-Security-Policy" content="{policy}">'
        f'<link rel="icon" href="data:,"><title>{escape(title)}</title>'
        f"<style>{_STYLE}</style></head>"
        f"<body><main><h1>{escape(title)}</h1>\n{body}\n</main></body></html>\n"
    )
