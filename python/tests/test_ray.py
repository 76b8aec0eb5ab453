"""The Ray Data extra, on two workers on loopback."""

import importlib.util
import os
import shutil
import signal
from collections.abc import Callable, Iterator
from pathlib import Path

import pytest

import bcednet
from local_ray import local_ray
from samples import LINE, LINE_TEXT, WORD, WORD_TEXT

pytestmark = pytest.mark.skipif(not importlib.util.find_spec("ray"), reason="Ray is not installed")


@pytest.fixture(scope="module", autouse=True)
def cluster() -> Iterator[None]:
    with local_ray(cpus=2):
        importlib.import_module("bcednet.ray")
        yield


def test_no_page_is_lost_or_doubled_when_a_worker_is_killed(
    tmp_path: Path, document: Callable[[str], Path]
) -> None:
    import pyarrow.parquet
    import ray

    assert [node["NodeManagerAddress"] for node in ray.nodes()] == ["127.0.0.1"]
    scans, killed, three = tmp_path / "scans", tmp_path / "killed", document("three.pdf")
    scans.mkdir()
    expected = [("bad.png", 1, None)]
    (scans / "bad.png").write_text("no picture")
    for name in [f"{number:02}.pdf" for number in range(12)]:
        shutil.copy(three, scans / name)
        expected += [(name, 1, WORD_TEXT), (name, 2, LINE_TEXT), (name, 3, WORD_TEXT)]

    def die_once(pages: pyarrow.Table) -> pyarrow.Table:
        """Ray runs it in the process that has just read the pages, and has yet to write them."""
        if str(scans / "06.pdf") in pages["path"].to_pylist() and not killed.exists():
            from bcednet.ray import worker_engine

            killed.write_text(f"engines made: {worker_engine.cache_info().misses}")
            os.kill(os.getpid(), signal.SIGKILL)
        return pages

    pages = bcednet.ray.read(scans).map_batches(die_once, batch_format="pyarrow", batch_size=None)
    pages.write_parquet(str(tmp_path / "text"))
    rows = pyarrow.parquet.read_table(tmp_path / "text").to_pylist()
    assert killed.read_text() == "engines made: 1"
    assert sorted((Path(row["path"]).name, row["page"], row["text"]) for row in rows) == sorted(expected)
    assert [Path(row["path"]).name for row in rows if row["error"]] == ["bad.png"]


def test_paths_go_to_parquet_with_their_other_columns(tmp_path: Path, engine: bcednet.Engine) -> None:
    import pyarrow.parquet
    import ray

    files = ray.data.from_items(
        [{"id": id, "path": str(path)} for id, path in enumerate([LINE, "absent.png"])]
    )
    bcednet.ray.read(files, workers=1, threads=2).write_parquet(str(tmp_path))
    line, absent = pyarrow.parquet.read_table(tmp_path).sort_by("id").to_pylist()
    words = [(word.text, word.quad) for word in engine.read(LINE).words]
    assert [(word["text"], word["quad"]) for word in line["words"]] == words
    assert (line["text"], line["error"], absent["text"]) == (LINE_TEXT, None, None)
    assert "absent.png" in absent["error"]


def test_a_bad_option_is_refused_before_any_work() -> None:
    import ray

    with pytest.raises(bcednet.InputError, match="no model"):
        bcednet.ray.read(ray.data.from_items([{"path": str(WORD)}]), model="unknown")
