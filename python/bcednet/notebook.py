"""A result as HTML: its picture, its boxes and its text."""

import base64
from collections.abc import Iterable
from html import escape

from . import pictures
from .errors import Error

SURE = 0.9
"""A box with less confidence is red."""

Mark = tuple[list[list[float]], float, str]
"""A box, its confidence and its label."""


def preview(picture: pictures.Picture | None, page: int | None) -> bytes | None:
    """A small JPEG of a page, unless the picture is gone."""
    try:
        return None if picture is None else pictures.source(picture, page or 1).page.preview()
    except Error:
        return None


def figure(jpeg: bytes | None, width: int, height: int, marks: Iterable[Mark], text: str) -> str:
    """The boxes over the picture, each with its label as a tooltip, and the text beside them."""
    size = f'width="{width}" height="{height}"'
    shapes = [f'<rect {size} fill="#eee"/>']
    if jpeg:
        address = "data:image/jpeg;base64," + base64.b64encode(jpeg).decode()
        shapes.append(f'<image {size} preserveAspectRatio="none" href="{address}"/>')
    for quad, confidence, label in marks:
        points = " ".join(f"{x:g},{y:g}" for x, y in quad)
        colour = "#090" if confidence >= SURE else "#d00"
        shapes.append(
            f'<polygon points="{points}" fill="{colour}" fill-opacity="0.08" stroke="{colour}" '
            f'vector-effect="non-scaling-stroke"><title>{escape(label)} ({confidence:.2f})</title></polygon>'
        )
    return (
        '<div style="display:flex;flex-wrap:wrap;gap:1em;align-items:flex-start">'
        f'<svg viewBox="0 0 {width} {height}" width="{min(width, 720)}" style="max-width:100%">'
        f'{"".join(shapes)}</svg><pre class="tex2jax_ignore mathjax_ignore">{escape(text)}</pre></div>'
    )
