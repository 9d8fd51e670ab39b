"""Small pieces of HTML that `style.css` dresses. Arguments named `html` must be escaped already."""

import base64
from html import escape

from dermapp.benchmarks import Table
from dermapp.images import Pixels, to_jpeg


def data_url(rgb: Pixels) -> str:
    """A JPEG that travels inside the page, so that it arrives with its result and has no address on the server."""
    return f"data:image/jpeg;base64,{base64.b64encode(to_jpeg(rgb)).decode()}"


def figure(rgb: Pixels, alt: str, caption_html: str, title_html: str = "") -> str:
    title = f"<h5>{title_html}</h5>" if title_html else ""
    image = f'<img src="{data_url(rgb)}" alt="{escape(alt)}">'
    return f"<figure>{title}{image}<figcaption>{caption_html}</figcaption></figure>"


def gallery(*figures_html: str, kind: str = "gallery") -> str:
    """A `gallery` has equal widths; a `strip` has equal heights."""
    return f'<div class="{kind}">{"".join(figures_html)}</div>'


def note(kind: str, sign: str, html: str) -> str:
    """A line with a sign before it. `kind` is warning, error or quiet."""
    return f'<div class="note {kind}"><span class="sign" aria-hidden="true">{sign}</span><p>{html}</p></div>'


def bar(name_html: str, share: float, marked: bool, *cells: str) -> str:
    """A row of a `model` card's table."""
    track = f'<span class="track"><i style="width:{share:.1%}"></i></span>'
    rest = "".join(f"<td>{escape(cell)}</td>" for cell in cells)
    return f'<tr class="{"label" if marked else ""}"><th>{name_html}</th><td>{track}</td>{rest}</tr>'


def figures(table: Table) -> str:
    """Each value with its interval."""
    headings, lines = table.laid_out("<b>{}</b> <small>{}</small>".format)
    heads = "".join(f"<th>{escape(heading)}</th>" for heading in headings)
    rows = "".join(f"<tr><th>{escape(name)}</th><td>{'</td><td>'.join(row)}</td></tr>" for name, row in lines.items())
    title = f"<h5>{escape(table.title)}</h5><small>{escape(table.method)}</small>"
    return f'<div class="card facts wide">{title}<table><tr><td></td>{heads}</tr>{rows}</table></div>'
