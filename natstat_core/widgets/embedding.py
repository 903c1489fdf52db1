"""One view, served two ways: live beside a kernel, and as plain HTML in a static page."""

import base64
import io
import json
import os
import zlib
from pathlib import Path
from typing import Any, ClassVar

import anywidget
import numpy as np
import traitlets
from IPython.core.getipython import get_ipython
from numpy.typing import ArrayLike
from PIL import Image

from natstat_core._support.building import FIGURE_FOLDER_VARIABLE

# What a view needs of anywidget's model, where there is no kernel to talk to.
_WITHOUT_A_KERNEL = """
const el = document.querySelector(".natstat-widget:not([data-drawn])");
el.dataset.drawn = "";
const values = JSON.parse(el.querySelector("script").textContent);
// Back returns to what the reader chose. A browser would restore the controls and not the picture.
const key = `${location.pathname} ${document.querySelectorAll("[data-drawn]").length}`;
try {
  const isReturn = performance.getEntriesByType("navigation")[0].type === "back_forward";
  const store = sessionStorage;
  if (isReturn && store[key]) values.state = JSON.parse(store[key]);
  addEventListener("pagehide", () => (store[key] = JSON.stringify(values.state)));
} catch {} // a reader may forbid storage
const [get, set] = [(name) => values[name], (name, value) => (values[name] = value)];
render({ el, model: { get, set, save_changes() {}, on() {} } });
for (const control of el.querySelectorAll("input, select")) control.autocomplete = "off";
"""


class View(anywidget.AnyWidget):
    """A widget whose module, ``<name>.js``, exports ``render`` and reads two values.

    Attributes
    ----------
    tables
        All that Python computed for it. The book keeps any ``parts`` of it in files of their own.
    state
        What the reader has chosen. Beside a kernel it can be read, set and observed.
    """

    name: ClassVar[str]
    uses: ClassVar[tuple[str, ...]] = ()  # other scripts, which go before its own
    first_part: str | None = None  # stays in the page, to be drawn at once
    tables = traitlets.Dict().tag(sync=True)
    state = traitlets.Dict().tag(sync=True)

    def __init__(self, tables: dict[str, Any], state: dict[str, Any]) -> None:
        folder = Path(__file__).parent
        scripts = (folder / f"{name}.js" for name in (*self.uses, self.name))
        self._esm = "\n".join(script.read_text(encoding="utf-8") for script in scripts)
        self._css = (folder / "widgets.css").read_text(encoding="utf-8")
        super().__init__(tables=tables, state=state)

    def html(self, folder: Path | None = None, address: str = ".") -> str:
        """Return the view as HTML that needs no kernel and no other host.

        Parameters
        ----------
        folder
            Where to write the bulky parts, which the page then loads as it needs them. By default
            the HTML holds them all.
        address
            Of that folder, from the page.
        """
        tables = dict(self.tables)
        if folder is not None and "parts" in tables:
            tables["parts"] = {
                key: part if key == self.first_part else f"{address}/{self._saved(part, folder)}"
                for key, part in tables["parts"].items()
            }
        values = json.dumps({"tables": tables, "state": self.state}).replace("<", "\\u003c")
        # Sphinx marks the words of a search in any text but that of this class, even in code.
        return (
            f'<style class="nohighlight">{self._css}</style><div class="natstat-widget">'
            f'<script class="nohighlight" type="application/json">{values}</script></div>'
            f'<script class="nohighlight" type="module">{self._esm}{_WITHOUT_A_KERNEL}</script>'
        )

    def _saved(self, part: Any, folder: Path) -> str:
        """Write a part as a script. Its name changes with it, so that no cache is out of date."""
        detail = json.dumps(part, separators=(",", ":"))
        event = f'new CustomEvent("part", {{ detail: {detail} }})'
        script = f"document.currentScript.dispatchEvent({event});"
        name = f"{self.name}-{zlib.crc32(script.encode()):08x}.js"
        Path(folder).mkdir(parents=True, exist_ok=True)
        Path(folder, name).write_text(script, encoding="utf-8")
        return name

    def _repr_mimebundle_(self, **options: Any) -> Any:
        if is_interactive():
            return super()._repr_mimebundle_(**options)
        build = os.environ.get(FIGURE_FOLDER_VARIABLE)
        html = self.html(Path(build, "widgets"), "../_static/widgets") if build else self.html()
        return {"text/html": html, "text/plain": f"The {self.name} widget"}


def packed(values: ArrayLike, dtype: str) -> str:
    """Return an array's bytes as base64, for a typed array in JavaScript."""
    return base64.b64encode(np.asarray(values).astype(dtype).tobytes()).decode()


def picture_url(pixels: np.ndarray, format: str = "PNG", quality: int = 92, effort: int = 4) -> str:
    """Return 8-bit pixels as a picture's address. Less ``effort`` makes a larger WebP, sooner."""
    file = io.BytesIO()
    Image.fromarray(pixels).save(file, format, quality=quality, method=effort)
    return f"data:image/{format.lower()};base64,{base64.b64encode(file.getvalue()).decode()}"


def is_interactive() -> bool:
    """A live front end lets the kernel ask for input. Papermill and Jupyter Book do not."""
    request = getattr(get_ipython(), "parent_header", {})
    return bool(request.get("content", {}).get("allow_stdin"))
