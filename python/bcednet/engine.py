"""A device with its models, and the calls that read on it."""

import atexit
import functools
import itertools
import json
import logging
import os
import time
from collections import deque
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from typing import Any, TypeVar

from . import _native
from .errors import DeviceError, Error, InputError
from .pictures import Picture, Source, all_sources, as_several, source
from .results import Braille, Cell, Line, Mail, Reading, Result, Segmentation, Word

log = logging.getLogger("bcednet")

R = TypeVar("R", bound=Result)
Pictures = Iterable[Picture] | os.PathLike[str] | bytes


@dataclass(frozen=True)
class Options:
    """The arguments of `Engine`."""

    device: str
    threads: int | None
    model: str | os.PathLike[str]
    detector: str | os.PathLike[str]
    allow: str | None
    lexicon: tuple[str, ...] | None
    min_confidence: float
    max_side: int | None
    dpi: int | None


class Loaded:
    """One process's native engine, with the tasks that have been used on it."""

    def __init__(self, options: Options) -> None:
        self.process = os.getpid()
        self.engine = _native.Engine(options.device, options.threads or 0)
        self.photos, self.crops = self.engine.readers(options)
        self.braille = functools.lru_cache(4)(self.engine.braille)
        self.mail = functools.lru_cache(4)(self.engine.mail)
        self.segmenter = functools.cache(self.engine.segmenter)


class Engine:
    """A device, a pool of threads and the models. Make one and keep it.

    Its calls release the GIL, and any number of threads may make them at once. It pickles as its arguments,
    and after a fork it opens again.

    Args:
        device: `auto`, `cpu`, `gpu`, or an adapter's index or name. `auto` starts on the CPU, and adds a
            hardware GPU to a long job.
        threads: CPU threads. The default is all.
        model: The recogniser: `reader`, `handwriting` or a file.
        detector: What finds the lines: `detector` or a file.
        allow: Read only these characters and ranges, as in `A-F0-9`. Include a space to keep spaces.
        lexicon: Read only these words or lines.
        min_confidence: Drop a picture's words below this, from 0 to 1.
        max_side: Scale larger pictures down to this many pixels first. It is faster, and loses small text.
        dpi: Render PDFs at this resolution. The default is a scan's own, or else 300.

    Raises:
        DeviceError: No device matches.
        Error: A model cannot be opened, or an argument is out of range.
    """

    def __init__(
        self,
        device: str | int = "auto",
        threads: int | None = None,
        *,
        model: str | os.PathLike[str] = "reader",
        detector: str | os.PathLike[str] = "detector",
        allow: str | None = None,
        lexicon: Iterable[str] | None = None,
        min_confidence: float = 0.0,
        max_side: int | None = None,
        dpi: int | None = None,
    ) -> None:
        if isinstance(lexicon, str):
            raise TypeError("lexicon is a list of entries, not one string")
        _check_counts(threads=threads, max_side=max_side, dpi=dpi)
        _check_confidence(min_confidence)
        entries = None if lexicon is None else tuple(lexicon)
        self._options = Options(
            str(device), threads, model, detector, allow, entries, min_confidence, max_side, dpi
        )
        self._last_loaded = Loaded(self._options)

    @property
    def _loaded(self) -> Loaded:
        if self._last_loaded.process != os.getpid():
            self._last_loaded = Loaded(self._options)
        return self._last_loaded

    def __getstate__(self) -> Options:
        return self._options

    def __setstate__(self, options: Options) -> None:
        self._options, self._last_loaded = options, Loaded(options)

    def __repr__(self) -> str:
        return f"<bcednet.Engine on {self.device}>"

    @property
    def device(self) -> str:
        """The adapter's name, or `cpu` and its kernel's."""
        return self._loaded.engine.name

    def read(self, picture: Picture, *, page: int | None = None) -> Reading:
        """Finds and reads the text of a photograph, scan or screenshot.

        Args:
            picture: A file's path or contents, a Pillow image or a NumPy array.
            page: Which page of a PDF or TIFF, from 1. The default is the first, with a warning if there are
                more.

        Raises:
            FileError: The file cannot be read.
            PictureError: It is damaged, too large or no picture.
        """
        return self._read(source(picture, page))

    def _read(self, page: Source) -> Reading:
        return _reading(page, self._run(self._loaded.photos, page))

    def read_files(self, files: Pictures) -> Iterator[Reading]:
        """Reads every page of every file, lazily and in order, a few pages ahead.

        A file is anything that `read` takes, or a folder to search. A page that cannot be read is logged, and
        gives a reading with an `error` and no text.
        """
        loaded = self._loaded
        return self._stream(loaded.photos, all_sources(as_several(files)), 1, loaded.engine.photographs)

    def read_crops(self, crops: Pictures) -> list[Reading]:
        """Reads pictures that each show one word or line. Many in one call are faster than one at a time.

        A crop that cannot be read is logged, and gives a reading with an `error` and no text.
        """
        return list(self._stream(self._loaded.crops, map(source, as_several(crops)), _native.CROPS, 1))

    def braille(
        self,
        picture: Picture,
        *,
        page: int | None = None,
        table: str | None = None,
        rotate: int | None = None,
        reverse_side: bool = False,
    ) -> Braille:
        """Reads the Braille on a page or sign.

        Args:
            picture: As for `read`, and so is `page`.
            table: The liblouis table for print text. The default is `en-ueb-g2`, if it is installed.
            rotate: Turn the picture clockwise by 0, 90, 180 or 270 degrees, whatever its cells suggest.
            reverse_side: Read the dents, from the right: for a photograph of the back of a page.
        """
        origin, translator = source(picture, page), _table(table)
        found = self._run(self._loaded.braille(rotate, reverse_side), origin)
        found["cells"] = [Cell(**cell) for cell in found["cells"]]
        found["text"] = translator.translate(found["braille"]) if translator else None
        return _result(Braille, origin, found)

    def mail(
        self,
        picture: Picture,
        *,
        page: int | None = None,
        country: str | None = None,
        directory: str | os.PathLike[str] | None = None,
        min_confidence: float | None = None,
    ) -> Mail:
        """Reads the destination's postcode on an envelope or label, or says why a person should.

        Args:
            picture: As for `read`, and so is `page`.
            country: Read only postcodes of `US`, `CA`, `GB`, `DE` or `IN`.
            directory: A CSV file of the only postcodes and towns to accept. It is loaded at its first use.
            min_confidence: Withhold a postcode below this. The default is 0.8.
        """
        _check_confidence(min_confidence or 0.0)
        task = self._loaded.mail(country, None if directory is None else os.fspath(directory), min_confidence)
        origin = source(picture, page)
        return _result(Mail, origin, self._run(task, origin))

    def segment(self, crop: Picture) -> Segmentation:
        """Labels each pixel of a word's crop with its letter (B-CEDNet), and spells the word."""
        origin = source(crop)
        return _result(Segmentation, origin, self._run(self._loaded.segmenter(), origin))

    def _run(self, task: _native.Task, origin: Source) -> dict[str, Any]:
        [outcome] = task.start([origin.page], self._options.dpi).wait()
        if isinstance(outcome, Error):
            raise outcome
        found: dict[str, Any] = json.loads(outcome)
        return found

    def _stream(
        self, task: _native.Task, sources: Iterator[Source], batch: int, ahead: int
    ) -> Iterator[Reading]:
        """Keeps `ahead` batches at work behind the awaited one. Inputs are drawn on the caller's thread."""
        pending: deque[tuple[list[Source], _native.Job]] = deque()
        while (origins := list(itertools.islice(sources, batch))) or pending:
            if origins:
                pending.append((origins, task.start([origin.page for origin in origins], self._options.dpi)))
            if len(pending) > ahead or not origins:
                origins, job = pending.popleft()
                yield from map(_reading_or_failure, origins, job.wait())


def read(picture: Picture, *, page: int | None = None) -> Reading:
    """Finds and reads a picture's text, as `Engine.read` does, on an engine with the defaults."""
    return _default_engine()._read(source(picture, page))


_default_engine = functools.cache(Engine)


@functools.cache
def _table(name: str | None) -> _native.Table | None:
    try:
        return _native.Table(name)
    except Error as error:
        if name is not None:
            raise
        log.warning("no print text: %s", error)
        return None


def _check_counts(**counts: int | None) -> None:
    for name, count in counts.items():
        if count is not None and count < 1:
            raise InputError(f"{name} must be 1 or more, not {count}")


def _check_confidence(confidence: float) -> None:
    if not 0 <= confidence <= 1:
        raise InputError(f"min_confidence must be from 0 to 1, not {confidence}")


def _result(kind: type[R], origin: Source, found: dict[str, Any]) -> R:
    result = kind(file=origin.file, page=origin.page.number, **found)
    result._in_memory = origin.in_memory
    return result


def _reading(origin: Source, found: dict[str, Any]) -> Reading:
    found["lines"] = [Line(**line) for line in found["lines"]]
    found["words"] = [Word(**word) for word in found["words"]]
    return _result(Reading, origin, found)


def _reading_or_failure(origin: Source, outcome: str | Error) -> Reading:
    if isinstance(outcome, str):
        return _reading(origin, json.loads(outcome))
    if isinstance(outcome, DeviceError):
        raise outcome
    log.warning("%s%s", outcome, f" (page {origin.page.number})" if origin.page.number else "")
    return _result(Reading, origin, {"error": outcome})


@atexit.register
def _wait_for_driver() -> None:
    """A driver's exit handlers would free what its compiler is using."""
    while _native.is_trying_a_gpu():
        time.sleep(0.01)


if hasattr(os, "register_at_fork"):
    os.register_at_fork(after_in_child=lambda: atexit.unregister(_wait_for_driver))
