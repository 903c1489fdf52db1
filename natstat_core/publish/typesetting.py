"""A Sphinx extension that sets what a notebook cannot: minus signs, line breaks and solutions."""

import re
from typing import Any

from docutils import nodes

from natstat_core.publish.numbers import with_minus_signs

_SOLUTION = '<details class="natstat-solution">'
_TABLE_TEXT = re.compile(r"(?<=>)[^<]+")
_BEFORE_MATH, _AFTER_MATH = re.compile(r"[(\[“‘]*\Z"), re.compile(r"[.,;:!?)\]”’%°]*")


def setup(app: Any) -> dict[str, bool]:
    """Sphinx calls this."""
    app.connect("autodoc-skip-member", _skip_bare_field)
    app.connect("doctree-read", _fold_solutions)
    app.connect("doctree-resolved", _set_minus_signs)
    app.connect("doctree-resolved", _tie_punctuation)
    return {"parallel_read_safe": True}


def _skip_bare_field(app: Any, kind: str, name: str, member: Any, *_: Any) -> bool | None:
    """A named tuple describes its fields, and each would be listed again as "Alias for field"."""
    return str(member.__doc__).startswith("Alias for field") or None


def _fold_solutions(app: Any, page: Any) -> None:
    """Put a solution's code inside the fold of its prose, so that one click opens both."""
    for cell in list(page.findall(nodes.container)):
        if "tag_hide-cell" in cell["classes"]:
            cell.attributes.pop("hide_mode", None)
            siblings, place = cell.parent, cell.parent.index(cell)
            before = siblings[place - 1]
            if isinstance(before, nodes.raw) and before.astext().rstrip().endswith("</details>"):
                siblings[place - 1] = _html(before.astext().rstrip().removesuffix("</details>"))
            else:
                siblings.insert(place, _html(f"{_SOLUTION}<summary>Solution</summary>"))
            siblings.insert(siblings.index(cell) + 1, _html("</details>"))


def _set_minus_signs(app: Any, page: Any, name: str) -> None:
    for quote in list(page.findall(nodes.inline)):
        if "pasted-text" in quote["classes"]:
            quote[:] = [nodes.Text(with_minus_signs(quote.astext()))]
    for output in list(page.findall(nodes.raw)):
        if (html := output.astext()).startswith('<div class="natstat-table"'):
            output[:] = [nodes.Text(_TABLE_TEXT.sub(lambda text: with_minus_signs(text[0]), html))]


def _tie_punctuation(app: Any, page: Any, name: str) -> None:
    """A browser may break a line on either side of inline mathematics, even before a comma."""
    for math in list(page.findall(nodes.math)):
        siblings, place = math.parent, math.parent.index(math)
        before, after = (
            _take(siblings, place - 1, _BEFORE_MATH),
            _take(siblings, place + 1, _AFTER_MATH),
        )
        if before or after:
            siblings[place] = tied = nodes.inline(classes=["natstat-tied"])
            tied.extend([nodes.Text(before), math, nodes.Text(after)])


def _take(siblings: Any, place: int, marks: re.Pattern[str]) -> str:
    """Remove the first match from the text at a place, if there is text there, and return it."""
    if not (0 <= place < len(siblings) and isinstance(siblings[place], nodes.Text)):
        return ""
    text = str(siblings[place])
    siblings[place] = nodes.Text(marks.sub("", text, count=1))
    return str(marks.findall(text)[0])


def _html(text: str) -> nodes.raw:
    return nodes.raw("", text, format="html")
