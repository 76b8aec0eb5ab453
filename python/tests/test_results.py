"""Results as data, and in a notebook."""

import base64
import io
import json
import pickle
import subprocess
import weakref
from xml.etree import ElementTree

import numpy
import pytest
from PIL import Image

from bcednet import Engine, Reading
from samples import ROOT, SAMPLES, SHOP, SHOP_LINE, WORD

COMMAND = ROOT / "target/release/bcednet"


@pytest.mark.skipif(not COMMAND.exists(), reason="the command is not built")
@pytest.mark.parametrize(
    ("job", "name"),
    [("read", "pages/shop.jpg"), ("braille", "braille/page.jpg"), ("mail", "mail/letter.jpg")],
)
def test_a_result_is_what_the_command_prints(engine: Engine, job: str, name: str) -> None:
    printed = subprocess.check_output([COMMAND, job, SAMPLES / name, "--json", "--device", "cpu"])
    assert getattr(engine, job)(SAMPLES / name).to_dict() == json.loads(printed)


def test_results_pickle_without_their_pictures(engine: Engine) -> None:
    pixels = numpy.asarray(Image.open(SHOP))
    for result in [engine.read(pixels), engine.braille(WORD), engine.mail(WORD), engine.segment(WORD)]:
        pickled = pickle.dumps(result)
        assert pickle.loads(pickled) == result
        assert len(pickled) < 20_000
    [failed] = pickle.loads(pickle.dumps(engine.read_crops(["absent.png"])))
    assert isinstance(failed.error, FileNotFoundError)


def shown(reading: Reading) -> ElementTree.Element:
    return ElementTree.fromstring(reading._repr_html_())


def test_a_reading_shows_as_its_picture_with_a_box_on_each_word(engine: Engine) -> None:
    for form in [lambda: SHOP, SHOP.read_bytes, lambda: Image.open(SHOP).convert("RGBA")]:
        reading = engine.read(form())
        figure = shown(reading)
        jpeg = base64.b64decode(figure.find("svg/image").get("href").partition(",")[2])
        picture = Image.open(io.BytesIO(jpeg))
        assert picture.width / picture.height == pytest.approx(reading.width / reading.height, rel=0.01)
        assert len(figure.findall("svg/polygon")) == len(reading.words)
        assert SHOP_LINE in figure.find("pre").text


def test_text_stays_text_in_a_notebook(engine: Engine) -> None:
    reading = engine.read(WORD)
    reading.text = reading.words[0].text = '</title><b a="1">&'
    figure = shown(reading)
    assert figure.find("pre").text == reading.text
    assert figure.find("svg/polygon/title").text.startswith(reading.text)


def test_readings_do_not_keep_a_videos_frames(engine: Engine) -> None:
    frames = [numpy.array(Image.open(WORD)) for _ in range(10)]
    first, readings = weakref.ref(frames[0]), engine.read_crops(frames)
    del frames
    assert first() is None
    assert shown(readings[0]).find("svg/image") is None
    assert shown(readings[0]).find("svg/polygon") is not None
