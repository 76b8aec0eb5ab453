"""Every form of a picture reads alike, and a bad one raises its own exception."""

import random
from collections.abc import Callable
from pathlib import Path

import numpy
import pytest
from PIL import Image

import bcednet
from bcednet import Engine
from samples import LINE, LINE_TEXT, WORD, WORD_TEXT


def test_paths_bytes_images_and_arrays_give_the_same_words(engine: Engine) -> None:
    contents, image = LINE.read_bytes(), Image.open(LINE)
    expected = bcednet.read(LINE)
    assert (expected.text, expected.file, expected.page) == (LINE_TEXT, str(LINE), None)
    for form in [str(LINE), contents, bytearray(contents), memoryview(contents), image, numpy.asarray(image)]:
        assert engine.read(form).words == expected.words


@pytest.mark.parametrize("seed", range(12))
def test_an_array_reads_alike_at_any_stride(engine: Engine, seed: int) -> None:
    rng = random.Random(seed)
    pixels = numpy.asarray(Image.open(WORD).convert(rng.choice(["L", "LA", "RGB", "RGBA"])))
    steps = [rng.choice([-3, -1, 1, 2]) for _ in pixels.shape]
    shape = [side * abs(step) for side, step in zip(pixels.shape, steps, strict=True)]
    view = numpy.zeros(shape, "uint8", order=rng.choice("CF"))[
        tuple(slice(None, None, step) for step in steps)
    ]
    view[...] = pixels
    strided, plain = engine.read_crops([view, pixels])
    assert strided == plain
    assert strided.text == WORD_TEXT


@pytest.mark.parametrize(
    ("dtype", "scale", "offset"),
    [("uint16", 16, 0), (">u2", 257, 0), ("int64", 1, 0), ("float32", 1 / 255, 0), ("float64", 1 / 128, -1)],
)
def test_other_numbers_are_stretched(engine: Engine, dtype: str, scale: float, offset: float) -> None:
    levels = numpy.asarray(Image.open(WORD).convert("L"), "float64")
    assert engine.read_crops([(levels * scale + offset).astype(dtype)])[0].text == WORD_TEXT


@pytest.mark.parametrize("mode", ["L", "LA", "P", "PA", "RGBA", "RGBX", "CMYK", "YCbCr", "HSV", "I", "F"])
def test_an_image_reads_in_any_mode(engine: Engine, mode: str) -> None:
    image = (
        Image.open(WORD)
        .convert("RGB")
        .convert(mode, dither=Image.Dither.NONE, palette=Image.Palette.ADAPTIVE)
    )
    assert engine.read_crops([image])[0].text == WORD_TEXT


def test_one_and_sixteen_bits_read(engine: Engine) -> None:
    levels = numpy.asarray(Image.open(WORD).convert("L"))
    bits, deep = levels > (int(levels.min()) + int(levels.max())) // 2, levels.astype("uint16") * 200
    pictures = [bits, *map(Image.fromarray, [bits, deep, deep.astype(">u2")])]
    assert [reading.text for reading in engine.read_crops(pictures)] == [WORD_TEXT] * 4


@pytest.mark.parametrize(
    ("picture", "message"),
    [
        (b"", "empty"),
        (b"plain text", "it is not a"),
        (b"%PDF-1.7 and no more", "unreadable PDF"),
        (LINE.read_bytes()[:200], "unreadable"),
        (numpy.zeros((0, 5), "uint8"), "no pixels"),
        (Image.new("L", (0, 0)), "no pixels"),
        (numpy.zeros(5, "uint8"), "shape"),
        (numpy.zeros((3, 40, 40), "uint8"), "shape"),
        (numpy.full((9, 9), numpy.nan), "not finite"),
        (numpy.full((9, 9), "a"), "not real numbers"),
        (numpy.broadcast_to(numpy.uint8(0), (200_000, 200_000)), "megapixels"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_a_bad_picture_names_its_cause(engine: Engine, picture: bcednet.Picture, message: str) -> None:
    with pytest.raises(bcednet.PictureError, match=message):
        engine.read(picture)


def test_a_missing_file_and_a_wrong_type_raise_pythons_own_kinds(engine: Engine) -> None:
    with pytest.raises(FileNotFoundError, match="absent.png") as caught:
        engine.read("absent.png")
    assert isinstance(caught.value, bcednet.Error)
    with pytest.raises(TypeError, match="not int"):
        engine.read(7)


@pytest.mark.parametrize("name", ["three.tif", "three.pdf"])
def test_each_page_of_a_document_can_be_read(
    engine: Engine, document: Callable[[str], Path], name: str
) -> None:
    path = document(name)
    for form in [path, path.read_bytes()]:
        pages = [(reading.page, reading.text) for reading in engine.read_files([form])]
        assert pages == [(1, WORD_TEXT), (2, LINE_TEXT), (3, WORD_TEXT)]
    assert engine.read(path, page=2).text == LINE_TEXT
    with pytest.warns(UserWarning, match="first of 3 pages") as warned:
        assert bcednet.read(path).page == 1
    assert warned[0].filename == __file__
    for page in [0, 4]:
        with pytest.raises(bcednet.InputError, match="1 to 3"):
            engine.read(path, page=page)


def test_a_pdf_has_its_scans_resolution_unless_another_is_chosen(engine: Engine, tmp_path: Path) -> None:
    scan, path = Image.open(LINE).convert("L"), tmp_path / "one.pdf"
    scan.save(path, dpi=(100, 100))
    own, finer = engine.read(path), Engine("cpu", dpi=200).read(path)
    assert (own.page, own.width, own.text) == (1, scan.width, LINE_TEXT)
    assert finer.width == pytest.approx(2 * scan.width, abs=1)
