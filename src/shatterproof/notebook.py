"""Pieces of HTML for a result's ``_repr_html_``. All text is escaped, and kept from a notebook's MathJax."""

from collections.abc import Mapping, Sequence
from html import escape


def notebook_html(claim: str, rows: Sequence[Mapping[str, object]] = (), listing: str = "") -> str:
    """Return a sentence, then a table with a column for each key of `rows`, then preformatted text.

    >>> notebook_html("1 < 2")
    '<div class="tex2jax_ignore mathjax_ignore"><p>1 &lt; 2</p></div>'
    """
    parts = [_element("p", claim)]
    if rows:
        columns = list(dict.fromkeys(key for row in rows for key in row))
        lines = ["".join(_element("th", column.replace("_", " ")) for column in columns)]
        lines += ["".join(_element("td", row.get(column, "")) for column in columns) for row in rows]
        parts += ["<table>", *(f"<tr>{line}</tr>" for line in lines), "</table>"]
    if listing:
        parts.append(f'<pre style="white-space: pre-wrap">{escape(listing)}</pre>')
    return f'<div class="tex2jax_ignore mathjax_ignore">{"".join(parts)}</div>'


def _element(tag: str, content: object) -> str:
    return f"<{tag}>{escape(str(content))}</{tag}>"
