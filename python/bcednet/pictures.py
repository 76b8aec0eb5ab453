"""Whatever stands for a picture, as pages that remember where they came from."""

import os
import sys
import warnings
import weakref
from collections import deque
from collections.abc import Iterable, Iterator
from typing import Any, NamedTuple, Protocol, TypeAlias

from . import pixels
from ._native import Page
from .errors import InputError


class Pixels(Protocol):
    """A Pillow image or a NumPy array."""

    @property
    def __array_interface__(self) -> Any: ...  # noqa: ANN401


Picture: TypeAlias = str | os.PathLike[str] | bytes | bytearray | memoryview | Pixels
"""A file's path or contents, a Pillow image, or an array by row, column and perhaps channel."""

# Results refer weakly to pictures in memory, so that a video's readings do not keep its frames. The last few
# are kept here, for a notebook to show.
_recent: deque[object] = deque(maxlen=4)


class Source(NamedTuple):
    """A page to read, and its origin."""

    page: Page
    file: str | None
    in_memory: "weakref.ref[Any] | None"


def sources(picture: Picture) -> list[Source]:
    """Each of its pages, of which there is at least one."""
    file = in_memory = None
    if isinstance(picture, str | os.PathLike):
        file = os.fsdecode(picture)
        pages = Page.of_file(file)
    else:
        if isinstance(picture, bytes | bytearray | memoryview):
            contents = bytes(picture)
            # Unlike bytes, a view can be referred to weakly.
            pages, picture = Page.of_bytes(contents), memoryview(contents)
        else:
            pages = [_pixels(picture)]
        _recent.append(picture)
        in_memory = weakref.ref(picture)
    return [Source(page, file, in_memory) for page in pages]


def _pixels(picture: object) -> Page:
    pillow = sys.modules.get("PIL.Image")
    if pillow and isinstance(picture, pillow.Image):
        return pixels.of_image(picture)
    if hasattr(picture, "__array__"):
        return pixels.of_array(picture)
    kind = type(picture).__name__
    raise TypeError(f"a picture is a path, bytes, a Pillow image or a NumPy array, not {kind}")


def source(picture: Picture, number: int | None = None) -> Source:
    """The page with this number, or else the first, with a warning if that leaves others."""
    pages = sources(picture)
    if number is None:
        if len(pages) > 1:
            advice = f"only the first of {len(pages)} pages is read: pass `page`, or use `Engine.read_files`"
            warnings.warn(advice, stacklevel=3)
        return pages[0]
    if not 1 <= number <= len(pages):
        raise InputError(f"there is no page {number}: the pages are 1 to {len(pages)}")
    return pages[number - 1]


def all_sources(pictures: Iterable[Picture]) -> Iterator[Source]:
    """Each page of each picture, and of each file in each folder."""
    for picture in pictures:
        if isinstance(picture, str | os.PathLike) and os.path.isdir(picture):
            for file in Page.files_in(os.fsdecode(picture)):
                yield from sources(file)
        else:
            yield from sources(picture)


def as_several(pictures: Iterable[Picture] | os.PathLike[str] | bytes) -> Iterable[Picture]:
    """Keeps one path, or one file's contents, from being taken for a list of characters or bytes."""
    return [pictures] if isinstance(pictures, str | os.PathLike | bytes) else pictures
