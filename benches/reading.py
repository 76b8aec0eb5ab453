"""Accuracy and speed on labelled pictures, beside RapidOCR and Tesseract. Each has one CPU thread.

Time runs from files to text. It includes the start of bcednet and of Tesseract, but not RapidOCR's.
"""

import argparse
import os
import re
import statistics
import subprocess
import tempfile
import time
from collections import Counter
from collections.abc import Callable
from functools import partial
from pathlib import Path

from common import BCEDNET, objects, table

Engine = Callable[[list[Path]], list[str]]


def bcednet(files: list[Path], device: str, crops: bool = True) -> list[str]:
    command = [BCEDNET, "read", *["--crop"] * crops, "--json", "--device", device, "--threads", 1]
    return [own["text"] for own in objects(*command, *files)]


def rapidocr(crops: bool) -> Engine:
    from rapidocr import RapidOCR

    threads = {f"EngineConfig.onnxruntime.{kind}_op_num_threads": 1 for kind in ["intra", "inter"]}
    engine = RapidOCR(params={"Global.log_level": "error", **threads})
    steps = {"use_det": not crops, "use_cls": not crops}
    return lambda files: [" ".join(engine(file, **steps).txts or []) for file in files]


def tesseract(files: list[Path], mode: int) -> list[str]:
    with tempfile.NamedTemporaryFile("w", suffix=".txt") as listing:
        listing.writelines(f"{file}\n" for file in files)
        listing.flush()
        command = ["tesseract", listing.name, "-", "--psm", str(mode)]
        environment = os.environ | {"OMP_THREAD_LIMIT": "1"}
        done = subprocess.run(command, check=True, capture_output=True, text=True, env=environment)
    return [page.strip() for page in done.stdout.split("\f")][: len(files)]


def plain(text: str) -> str:
    return re.sub("[^0-9a-z]", "", text.lower())


def measure(engine: Engine, files: list[Path]) -> tuple[list[str], float]:
    """The texts, and the median of files a second over two seconds or one pass."""
    times: list[float] = []
    while sum(times) < 2:
        start = time.perf_counter()
        texts = engine(files)
        times.append(time.perf_counter() - start)
    return texts, len(files) / statistics.median(times)


def crops(folder: Path, device: str) -> list[str]:
    labels = [line.split("\t", 1) for line in (folder / "labels.tsv").read_text().splitlines()]
    files, truths = [folder / name for name, _ in labels], [text for _, text in labels]
    lines = statistics.mean(" " in truth for truth in truths) > 0.5
    engines: list[Engine] = [
        partial(bcednet, device=device),
        rapidocr(crops=True),
        partial(tesseract, mode=7 if lines else 8),
    ]
    results = [measure(engine, files) for engine in engines]

    def cell(texts: list[str], rate: float) -> str:
        right = statistics.mean(plain(a) == plain(b) for a, b in zip(texts, truths, strict=True))
        return f"{100 * right:.1f}%, {rate:,.0f}/s"

    return [*(cell(*result) for result in results), f"{results[0][1] / results[1][1]:.0f}×"]


def pictures(folder: Path) -> list[Path]:
    return sorted(path for path in folder.iterdir() if path.suffix in {".jpg", ".png"})


def pages(folder: Path, device: str) -> list[str]:
    """The F1 of the bags of words, in lower case and without punctuation, and the speed."""
    files = pictures(folder)
    engines: list[Engine] = [
        partial(bcednet, device=device, crops=False),
        rapidocr(crops=False),
        partial(tesseract, mode=3),
    ]
    results = [measure(engine, files) for engine in engines]

    def bag(texts: list[str]) -> Counter[tuple[int, str]]:
        words = ((page, plain(word)) for page, text in enumerate(texts) for word in text.split())
        return Counter(entry for entry in words if entry[1])

    truth = bag([file.with_suffix(".txt").read_text("utf-8") for file in files])

    def cell(texts: list[str], rate: float) -> str:
        given = bag(texts)
        return f"{200 * (truth & given).total() / (truth.total() + given.total()):.1f}%, {rate:.2f}/s"

    return [*(cell(*result) for result in results), f"{results[0][1] / results[1][1]:.1f}×"]


def photographs(folder: Path, device: str) -> list[str]:
    """Speed alone, since RapidOCR's boxes are of lines and the labels are of words."""
    files = pictures(folder)
    engines: list[Engine] = [partial(bcednet, device=device, crops=False), rapidocr(crops=False)]
    ours, theirs = (measure(engine, files)[1] for engine in engines)
    return [f"{ours:.1f}/s", f"{theirs:.1f}/s", "", f"{ours / theirs:.1f}×"]


def row(folder: Path, device: str) -> list[str]:
    if (folder / "labels.tsv").exists():
        return crops(folder, device)
    return (pages if pictures(folder)[0].with_suffix(".txt").exists() else photographs)(folder, device)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folders", nargs="+", type=Path, help="labelled crops or pages, or photographs")
    parser.add_argument("--device", default="cpu", help="bcednet's kernel, such as avx2")
    args = parser.parse_args()
    rows = ([f"`{folder.parent.name}/{folder.name}`", *row(folder, args.device)] for folder in args.folders)
    table(["Set", "bcednet", "RapidOCR", "Tesseract", "Speed beside RapidOCR"], rows)


if __name__ == "__main__":
    main()
