from collections.abc import Callable
from pathlib import Path

import pytest
from PIL import Image

import bcednet
from samples import LINE, WORD


@pytest.fixture(scope="session")
def engine() -> bcednet.Engine:
    return bcednet.Engine(device="cpu", threads=2)


@pytest.fixture
def document(tmp_path: Path) -> Callable[[str], Path]:
    """Writes a TIFF or PDF of three pages: the word, the line and the word."""

    def write(name: str) -> Path:
        word, line = (Image.open(path).convert("L") for path in (WORD, LINE))
        word.save(tmp_path / name, save_all=True, append_images=[line, word], dpi=(150, 150))
        return tmp_path / name

    return write
