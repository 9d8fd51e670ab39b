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
    """Each value over its interval."""
    heads = "".join(f"<th>{escape(column)}</th>" for column in (*table.columns, "Images"))
    rows = ""
    for row in table.rows:
        cells = (row.cells.get(column) for column in table.columns)
        texts = (f"<b>{f.value:.3f}</b> <small>({f.low:.3f} to {f.high:.3f})</small>" if f else "" for f in cells)
        rows += f"<tr><th>{escape(row.name)}</th>{''.join(f'<td>{text}</td>' for text in texts)}<td>{row.n:,}</td></tr>"
    title = f"<h5>{escape(table.title)}</h5><small>{escape(table.method)}</small>"
    return f'<div class="card facts wide">{title}<table><tr><td></td>{heads}</tr>{rows}</table></div>'
