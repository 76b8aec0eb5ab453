"""Accuracy and speed on labelled crops, beside RapidOCR and Tesseract. Each has one CPU thread.

Time runs from files to text. It includes the start of bcednet and of Tesseract, but not RapidOCR's.
"""

import argparse
import os
import re
import statistics
import subprocess
import tempfile
import time
from collections.abc import Callable
from functools import partial
from pathlib import Path

from common import BCEDNET, objects, table

Engine = Callable[[list[Path]], list[str]]


def bcednet(files: list[Path]) -> list[str]:
    command = [BCEDNET, "read", "--crop", "--json", "--device", "cpu", "--threads", 1]
    return [own["text"] for own in objects(*command, *files)]


def rapidocr() -> Engine:
    from rapidocr import RapidOCR

    threads = {f"EngineConfig.onnxruntime.{kind}_op_num_threads": 1 for kind in ["intra", "inter"]}
    engine = RapidOCR(params={"Global.log_level": "error", **threads})
    return lambda files: ["".join(engine(file, use_det=False, use_cls=False).txts or []) for file in files]


def tesseract(files: list[Path], lines: bool) -> list[str]:
    with tempfile.NamedTemporaryFile("w", suffix=".txt") as listing:
        listing.writelines(f"{file}\n" for file in files)
        listing.flush()
        command = ["tesseract", listing.name, "-", "--psm", "7" if lines else "8"]
        environment = os.environ | {"OMP_THREAD_LIMIT": "1"}
        done = subprocess.run(command, check=True, capture_output=True, text=True, env=environment)
    return [page.strip() for page in done.stdout.split("\f")][: len(files)]


def plain(text: str) -> str:
    return re.sub("[^0-9a-z]", "", text.lower())


def measure(engine: Engine, files: list[Path], truths: list[str]) -> tuple[float, float]:
    """The share of crops that are right, and the median of crops a second over two seconds or one pass."""
    times: list[float] = []
    while sum(times) < 2:
        start = time.perf_counter()
        texts = engine(files)
        times.append(time.perf_counter() - start)
    right = [plain(text) == plain(truth) for text, truth in zip(texts, truths, strict=True)]
    return statistics.mean(right), len(files) / statistics.median(times)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folders", nargs="+", type=Path, help="crops with a labels.tsv")
    rapid, rows = rapidocr(), []
    for folder in parser.parse_args().folders:
        labels = [line.split("\t", 1) for line in (folder / "labels.tsv").read_text().splitlines()]
        files, truths = [folder / name for name, _ in labels], [text for _, text in labels]
        lines = statistics.mean(" " in truth for truth in truths) > 0.5
        engines: list[Engine] = [bcednet, rapid, partial(tesseract, lines=lines)]
        scores = [measure(engine, files, truths) for engine in engines]
        cells = [f"{100 * right:.1f}%, {rate:,.0f}/s" for right, rate in scores]
        rows.append([f"`{folder.name}`", *cells, f"{scores[0][1] / scores[1][1]:.0f}×"])
    table(["Set", "bcednet", "RapidOCR", "Tesseract", "Speed beside RapidOCR"], rows)


if __name__ == "__main__":
    main()
