"""Batches, options and the other jobs."""

import itertools
import shutil
from pathlib import Path

import numpy
import pytest

import bcednet
from bcednet import Engine
from samples import LINE, LINE_TEXT, SAMPLES, WORD, WORD_TEXT


def test_files_are_read_lazily_and_in_order(engine: Engine) -> None:
    drawn = itertools.count()
    endless = ([WORD, LINE][number % 2] for number in drawn)
    texts = [reading.text for reading in itertools.islice(engine.read_files(endless), 10)]
    assert texts == [WORD_TEXT, LINE_TEXT] * 5
    assert next(drawn) < 20


def test_a_bad_file_in_a_folder_fails_alone(
    engine: Engine, tmp_path: Path, caplog: pytest.LogCaptureFixture
) -> None:
    shutil.copy(WORD, tmp_path / "a é.png")
    shutil.copy(LINE, tmp_path / "c.png")
    (tmp_path / "b.png").write_text("no picture")
    (tmp_path / "notes.txt").write_text("not named as one")
    first, bad, last = engine.read_files(tmp_path)
    assert (first.text, bad.text, last.text) == (WORD_TEXT, "", LINE_TEXT)
    assert (first.error, type(bad.error)) == (None, bcednet.PictureError)
    assert bad.to_dict() == {"file": str(tmp_path / "b.png"), "error": str(bad.error)}
    assert "b.png" in caplog.text


def test_crops_keep_their_places_across_batches(engine: Engine) -> None:
    blank, empty = numpy.zeros((8, 8), "uint8"), numpy.zeros((0, 8), "uint8")
    readings = engine.read_crops([WORD, empty, *[blank] * 1100, "absent.png", LINE])
    assert [reading.text for reading in readings] == [WORD_TEXT, *[""] * 1102, LINE_TEXT]
    assert [place for place, reading in enumerate(readings) if reading.error] == [1, 1102]
    assert engine.read_crops([]) == []


def test_options_reach_the_reader() -> None:
    assert Engine(lexicon=iter(["Company", "harbour"])).read(WORD).text == "Company"
    assert Engine(allow="0-9").read_crops([LINE])[0].text.isdigit()
    assert Engine(max_side=4).read(LINE).text == ""
    assert Engine("portable").device == "cpu (portable)"


@pytest.mark.parametrize(
    ("options", "kind"),
    [
        ({"device": "no such adapter"}, bcednet.DeviceError),
        ({"threads": 0}, bcednet.InputError),
        ({"max_side": -1}, bcednet.InputError),
        ({"min_confidence": float("nan")}, bcednet.InputError),
        ({"model": "absent.safetensors"}, bcednet.MissingFileError),
        ({"model": WORD}, bcednet.ModelError),
        ({"lexicon": "words.txt"}, TypeError),
    ],
)
def test_a_bad_option_is_refused_at_once(options: dict[str, object], kind: type[Exception]) -> None:
    with pytest.raises(kind):
        Engine(**options)


def test_braille(engine: Engine) -> None:
    page = SAMPLES / "braille/page.jpg"
    found = engine.braille(page)
    assert found.braille.startswith("⠎⠕⠉⠊⠁⠇")
    assert found.cells[0].cell == "⠎"
    if shutil.which("lou_translate"):
        assert found.text.startswith("social")
    with pytest.raises(bcednet.InputError, match="rotate"):
        engine.braille(page, rotate=45)
    with pytest.raises(bcednet.InputError):
        engine.braille(page, table="no-such-table")


def test_mail(engine: Engine, tmp_path: Path) -> None:
    letter, directory = SAMPLES / "mail/letter.jpg", tmp_path / "codes.csv"
    found = engine.mail(letter)
    assert (found.postcode, found.country, found.reason) == ("71347", "US", None)
    directory.write_text("postcode,town\n60614,Chicago\n")
    for refused in [engine.mail(letter, country="GB"), engine.mail(letter, directory=directory)]:
        assert refused.reason
        assert refused.to_dict()["postcode"] is None


def test_segment(engine: Engine) -> None:
    found = engine.segment(WORD)
    assert found.text == "company"
    assert [len(row) for row in found.letters] == [128] * 32
    assert set("".join(found.letters)) >= set("company ")
