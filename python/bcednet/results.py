"""What is read. The names are those of the command's JSON, and every result pickles."""

import weakref
from collections.abc import Iterable
from dataclasses import asdict, dataclass, field, fields
from typing import Any, TypeAlias

from . import notebook
from .errors import Error

Quad: TypeAlias = list[list[float]]
"""Four corners as `[x, y]` in pixels, clockwise from the top left of the text as it is read."""


@dataclass(slots=True)
class Word:
    """A word, and where it is."""

    text: str
    confidence: float
    """An estimate of the probability that all of it is right."""
    quad: Quad
    line: int
    """The place of its line in `Reading.lines`."""


@dataclass(slots=True)
class Line:
    """A line of text. The cells of a table's row are one line."""

    text: str
    confidence: float
    """The mean of its words' confidences."""
    quad: Quad
    block: int
    """Which column, table or heading of the picture it is in, from 0."""
    paragraph: int
    """Which paragraph of the picture it is in, from 0."""


@dataclass(slots=True)
class Cell:
    """A Braille cell."""

    cell: str
    """Its dots, as a Unicode character."""
    box: list[int]
    """Its left, top, right and bottom."""
    confidence: float
    line: int


@dataclass(kw_only=True)
class Result:
    """What all results have."""

    file: str | None = None
    """The path that was read, if it was a path."""
    page: int | None = None
    """In a PDF, or a TIFF with several pages, which one it is, from 1."""

    def __post_init__(self) -> None:
        self._in_memory: weakref.ref[Any] | None = None

    def __getstate__(self) -> dict[str, Any]:
        return vars(self) | {"_in_memory": None}

    def to_dict(self) -> dict[str, Any]:
        """A copy as plain data, like the object that the command prints with `--json`."""
        optional = {field.name for field in fields(self) if field.default is None}
        return {key: value for key, value in asdict(self).items() if value is not None or key not in optional}

    def _figure(self, width: int, height: int, marks: Iterable[notebook.Mark], text: str) -> str:
        picture = self._in_memory() if self._in_memory else self.file
        return notebook.figure(notebook.preview(picture, self.page), width, height, marks, text)


@dataclass(kw_only=True)
class Reading(Result):
    """The text of a picture. In a notebook, it shows as the picture with a box round each word."""

    width: int = 0
    height: int = 0
    text: str = ""
    """The lines, joined by line feeds."""
    confidence: float = 0.0
    """The mean of the words' confidences, or 0 without words."""
    lines: list[Line] = field(default_factory=list, repr=False)
    """In reading order."""
    words: list[Word] = field(default_factory=list, repr=False)
    """In reading order."""
    error: Error | None = None
    """In a batch, why this page could not be read."""

    def to_dict(self) -> dict[str, Any]:
        """A copy as plain data, like the object that `bcednet read --json` prints."""
        plain = super().to_dict()
        if self.error is None:
            return plain
        return {key: plain[key] for key in ("file", "page") if key in plain} | {"error": str(self.error)}

    def _repr_html_(self) -> str | None:
        marks = ((word.quad, word.confidence, word.text) for word in self.words)
        return None if self.error else self._figure(self.width, self.height, marks, self.text)


@dataclass(kw_only=True)
class Braille(Result):
    """The Braille of a picture."""

    width: int
    height: int
    braille: str
    """Unicode Braille, with U+2800 for blank cells."""
    text: str | None = None
    """The print text, or `None` without liblouis."""
    rotation: int
    """How many degrees the picture was turned clockwise to be read."""
    other_side_only: bool
    """Whether there are no cells because the picture shows only the other side's."""
    doubtful: bool
    """Whether most cells are in doubt, so that a person should check them."""
    cells: list[Cell] = field(repr=False)

    def _repr_html_(self) -> str:
        def mark(cell: Cell) -> notebook.Mark:
            left, top, right, bottom = cell.box
            return [[left, top], [right, top], [right, bottom], [left, bottom]], cell.confidence, cell.cell

        return self._figure(self.width, self.height, map(mark, self.cells), self.text or self.braille)


@dataclass(kw_only=True)
class Mail(Result):
    """What a mail piece says."""

    width: int
    height: int
    lines: list[str]
    """The destination's address, if one was found."""
    quads: list[Quad] = field(repr=False)
    """The box of each of those lines."""
    postcode: str | None
    """`None` where a person should look."""
    country: str | None
    reason: str | None = None
    """Why there is no postcode."""
    confidence: float
    """An estimate of the probability that the likeliest postcode is right, whether it is given or not."""
    rotation: int
    """How many degrees the picture was turned clockwise to be read."""

    def _repr_html_(self) -> str:
        marks = ((quad, self.confidence, line) for quad, line in zip(self.quads, self.lines, strict=True))
        return self._figure(self.width, self.height, marks, self.postcode or self.reason or "")


@dataclass(kw_only=True)
class Segmentation(Result):
    """What B-CEDNet makes of a word's crop."""

    text: str
    """The word, in lower case."""
    confidence: float
    letters: list[str] = field(repr=False)
    """The crop at 128×32, as a string for each row, with each pixel's letter or a space."""
