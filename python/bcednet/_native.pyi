"""The Rust library. It is no part of the package's interface."""

from typing import final

from _typeshed import ReadableBuffer

from .engine import Options
from .errors import Error

VERSION: str
CROPS: int
MAX_PIXELS: int

def is_trying_a_gpu() -> bool:
    """Whether a thread that nothing waits for may be inside a GPU's driver."""

@final
class Page:
    """One picture to read, or the cause for which it cannot be."""

    @staticmethod
    def files_in(folder: str) -> list[str]: ...
    @staticmethod
    def of_file(path: str) -> list[Page]: ...
    @staticmethod
    def of_bytes(bytes: bytes) -> list[Page]: ...
    @staticmethod
    def of_pixels(samples: ReadableBuffer, width: int, height: int) -> Page:
        """From 1 to 4 bytes a pixel, row by row, which are copied."""
    @staticmethod
    def unreadable(cause: str) -> Page: ...
    @property
    def number(self) -> int | None:
        """In a PDF, or a TIFF with several pages, which one it is, from 1."""
    def preview(self) -> bytes:
        """A small JPEG."""

@final
class Job:
    def wait(self) -> list[str | Error]:
        """For each page, its result as JSON. It can be called once."""

@final
class Task:
    def start(self, pages: list[Page], dpi: int | None) -> Job: ...

@final
class Table:
    def __new__(cls, name: str | None) -> Table: ...
    def translate(self, braille: str) -> str: ...

@final
class Engine:
    def __new__(cls, device: str, threads: int) -> Engine: ...
    @property
    def name(self) -> str: ...
    @property
    def photographs(self) -> int:
        """How many pictures to work on at once."""
    def readers(self, options: Options) -> tuple[Task, Task]:
        """One for whole pictures, and one for crops."""
    def braille(self, degrees: int | None, reverse_side: bool) -> Task: ...
    def mail(self, country: str | None, directory: str | None, min_confidence: float | None) -> Task: ...
    def segmenter(self) -> Task: ...
