"""Searchable PDF from a folder of scanned pages: accuracy, speed beside OCRmyPDF, size and memory."""

import argparse
import os
import re
import subprocess
import tempfile
import time
from collections import Counter
from dataclasses import dataclass
from pathlib import Path

import img2pdf
from PIL import Image

from common import BCEDNET, objects, table

DPI = 300


@dataclass
class Cost:
    seconds: float
    cpu_seconds: float


def cost(*command: object) -> Cost:
    start, before = time.perf_counter(), os.times()
    subprocess.run([str(word) for word in command], check=True, stdout=subprocess.DEVNULL)
    after = os.times()
    cpu = after.children_user + after.children_system - before.children_user - before.children_system
    return Cost(time.perf_counter() - start, cpu)


def bind(pictures: list[Path], path: Path) -> Path:
    """A scanner's PDF: JPEGs keep their bytes, and black and white TIFFs their Group 4 code."""
    layout = img2pdf.get_fixed_dpi_layout_fun((DPI, DPI))
    path.write_bytes(img2pdf.convert([str(picture) for picture in pictures], layout_fun=layout))
    return path


def read(*inputs: Path) -> list[str]:
    return [page["text"] for page in objects(BCEDNET, "read", "--json", "--device", "cpu", *inputs)]


def extracted(path: Path) -> list[str]:
    return subprocess.check_output(["pdftotext", path, "-"], text=True).split("\f")[:-1]


def word_f1(pictures: list[Path], texts: list[str]) -> str:
    """With case and punctuation. Quotes and dashes are plain, and a hyphen at a line's end is joined."""

    def bag(text: str) -> Counter[str]:
        text = text.translate(str.maketrans("\u201c\u201d\u2018\u2019\u2014\u2013", "\"\"''--", "_"))
        text = re.sub(r"(?<=[a-z])-\s*\n\s*(?=[a-z])", "", text).replace("--", "-")
        return Counter(re.sub(r" +([;:!?])", r"\1", text).split())

    truths = (bag(picture.with_suffix(".txt").read_text("utf-8")) for picture in pictures)
    pairs = list(zip(truths, map(bag, texts), strict=True))
    return f"{200 * sum((a & b).total() for a, b in pairs) / sum((a + b).total() for a, b in pairs):.1f}%"


def saved(pictures: list[Path], folder: Path, ending: str, mode: str, **options: object) -> list[Path]:
    paths = [folder / picture.with_suffix(ending).name for picture in pictures]
    for picture, path in zip(pictures, paths, strict=True):
        Image.open(picture).convert(mode).save(path, None, **options)
    return paths


def compare(pictures: list[Path], folder: Path) -> None:
    scans = bind(saved(pictures, folder, ".tif", "1", compression="group4"), folder / "scans.pdf")
    ours, theirs = folder / "ours.pdf", folder / "theirs.pdf"
    own = cost(BCEDNET, "read", "--device", "cpu", scans, "--pdf", ours)
    peer = cost("ocrmypdf", "--quiet", "--output-type", "pdf", "--optimize", 0, scans, theirs)
    texts = {
        "The pictures": read(*pictures),
        "Their PDF": read(scans),
        "`pdftotext` of its searchable copy": extracted(ours),
        "`pdftotext` of OCRmyPDF's copy": extracted(theirs),
    }
    table(["Text from", "Word F1"], ([name, word_f1(pictures, pages)] for name, pages in texts.items()))
    times = {"Seconds": (own.seconds, peer.seconds), "CPU seconds": (own.cpu_seconds, peer.cpu_seconds)}
    rows = ([name, f"{a:.1f}", f"{b:.1f}", f"{b / a:.1f}×"] for name, (a, b) in times.items())
    table(["Searchable copy", "bcednet", "OCRmyPDF", "Lead"], rows)


def size(pictures: list[Path], folder: Path) -> None:
    scans = bind(saved(pictures, folder, ".jpg", "L", quality=75), folder / "jpeg.pdf")
    cost(BCEDNET, "read", "--device", "cpu", scans, "--pdf", folder / "copy.pdf")
    before, after = scans.stat().st_size, (folder / "copy.pdf").stat().st_size
    row = [f"{before / 1e6:.2f} MB", f"{after / 1e6:.2f} MB", f"{after / before:.3f}×"]
    table(["JPEG scans", "Copy", "Ratio"], [row])


def memory(picture: Path, folder: Path) -> None:
    """Small pages, since a page's own memory would hide any growth."""
    page, strip, peak = Image.open(picture), folder / "strip.jpg", folder / "peak"
    x, y = page.width // 2, page.height // 2
    page.convert("L").crop((x - 200, y - 60, x + 200, y + 60)).save(strip)

    def row(count: int) -> list[str]:
        scans = bind([strip] * count, folder / "long.pdf")
        command = [BCEDNET, "read", "--device", "cpu", scans, "--pdf", folder / "long-copy.pdf"]
        cost("/usr/bin/time", "--format", "%M", "--output", peak, *command)
        return [f"{count:,}", f"{(1024 * int(peak.read_text()) - scans.stat().st_size) / 1e6:.1f} MB"]

    table(["Pages", "Peak memory, less the file's size"], map(row, [100, 1000]))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path, help="black and white PNGs of 300 dpi, each with NAME.txt")
    pictures = sorted(parser.parse_args().folder.glob("*.png"))
    with tempfile.TemporaryDirectory() as folder:
        compare(pictures, Path(folder))
        size(pictures, Path(folder))
        memory(pictures[0], Path(folder))


if __name__ == "__main__":
    main()
