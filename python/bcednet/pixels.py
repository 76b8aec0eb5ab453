"""Pillow images and arrays as 8-bit samples. Neither library is imported unless its objects are given."""

import math
from typing import TYPE_CHECKING, Any

from ._native import MAX_PIXELS, Page

if TYPE_CHECKING:
    from numpy.typing import NDArray
    from PIL.Image import Image


def of_image(image: "Image") -> Page:
    """The current frame of an image in any mode."""
    try:
        _check_size(*image.size)
        if image.mode.startswith(("I", "F")):
            deep = image.convert("F")
            extrema: Any = deep.getextrema()
            low, scale = _stretch(*extrema)
            image = deep.point(lambda level: (level - low) * scale + 0.5).convert("L")
        elif image.has_transparency_data:
            image = image if image.mode in ("LA", "RGBA") else image.convert("RGBA")
        elif image.mode not in ("L", "RGB"):
            image = image.convert("L" if image.mode == "1" else "RGB")
        return Page.of_pixels(image.tobytes(), *image.size)
    except (OSError, ValueError) as cause:
        return Page.unreadable(str(cause))


def of_array(picture: object) -> Page:
    """An array of any stride, by row, column and perhaps channel."""
    import numpy

    array = numpy.asarray(picture)
    try:
        if array.ndim < 2 or array.shape[2:] not in [(), (1,), (2,), (3,), (4,)]:
            raise ValueError(f"its shape is {array.shape}, not (height, width) or (height, width, 1 to 4)")
        height, width = array.shape[:2]
        _check_size(width, height)
        return Page.of_pixels(numpy.ascontiguousarray(_as_bytes(array)).data, width, height)
    except ValueError as cause:
        return Page.unreadable(str(cause))


def _as_bytes(array: "NDArray[Any]") -> "NDArray[Any]":
    if array.dtype == "uint8":
        return array
    if array.dtype.kind not in "biuf":
        raise ValueError(f"its elements are {array.dtype}, not real numbers")
    low, scale = _stretch(float(array.min()), float(array.max()))
    levels: NDArray[Any] = (array.astype("float32") - low) * scale + 0.5
    return levels.astype("uint8")


def _stretch(low: float, high: float) -> tuple[float, float]:
    """The offset and scale that spread these levels over 0 to 255."""
    if not math.isfinite(high - low):
        raise ValueError("some of its pixels are not finite")
    return low, 255 / (high - low or 1)


def _check_size(width: int, height: int) -> None:
    if width * height == 0:
        raise ValueError(f"{width}×{height} has no pixels")
    if width * height > MAX_PIXELS:
        raise ValueError(f"{width}×{height} is over {MAX_PIXELS // 1_000_000} megapixels")
