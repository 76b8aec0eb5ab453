"""The Python package beside the Rust calls. The two take turns, so that both meet the same load."""

import argparse
import statistics
import subprocess
import time
from collections.abc import Callable
from pathlib import Path

import numpy
from PIL import Image

import bcednet
from common import ROOT, table


def pixels(path: Path) -> bcednet.Picture:
    image = Image.open(path)
    return numpy.asarray(image.convert("L") if image.mode == "1" else image)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path, help="pages")
    parser.add_argument("--crop", type=Path, default=ROOT / "assets/samples/word.png")
    parser.add_argument("--threads", type=int, default=2)
    parser.add_argument("--rounds", type=int, default=5)
    args = parser.parse_args()

    paths = sorted(path.resolve() for path in args.folder.iterdir() if path.suffix in (".png", ".jpg"))
    engine, crop, pages = bcednet.Engine("cpu", args.threads), pixels(args.crop), list(map(pixels, paths))
    # A title, the call, the pictures in it, the calls in a turn, and the turns.
    jobs: dict[str, tuple[str, Callable[[], object], int, int, int]] = {
        "crop": ("One crop, as an array", lambda: engine.read_crops([crop]), 1, 20, 40 * args.rounds),
        "arrays": ("Pages, as arrays", lambda: list(engine.read_files(pages)), len(paths), 1, args.rounds),
        "files": ("Pages, as files", lambda: list(engine.read_files(paths)), len(paths), 1, args.rounds),
    }
    cargo = "cargo bench --quiet --locked --package bcednet-python --bench calls --"
    command = [*cargo.split(), str(args.threads), args.crop.resolve(), *paths]
    with subprocess.Popen(
        command, cwd=ROOT, stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True
    ) as rust:
        assert rust.stdin and rust.stdout
        rows = []
        for name, (title, call, pictures, repeats, turns) in jobs.items():
            ours, theirs = [], []
            for _ in range(turns):
                print(name, repeats, file=rust.stdin, flush=True)
                theirs.append(float(rust.stdout.readline()))
                start = time.perf_counter()
                for _ in range(repeats):
                    call()
                ours.append(time.perf_counter() - start)
            times = [f"{1e3 * statistics.median(side) / repeats / pictures:.3g}" for side in (theirs, ours)]
            ratio = statistics.median(python / rust for python, rust in zip(ours, theirs, strict=True))
            rows.append([title, *times, f"{ratio:.2f}×"])
    table(["Input", "Rust, ms a picture", "Python", "Python's time beside Rust's"], rows)


if __name__ == "__main__":
    main()
