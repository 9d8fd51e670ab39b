"""Small pieces of HTML that `style.css` dresses. Arguments named `html` must be escaped already."""

from html import escape

from dermapp.images import Pixels
from dermapp.ui.overlays import data_url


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
