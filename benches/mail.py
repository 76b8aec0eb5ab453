"""Mail pieces a second, beside RapidOCR on the same pictures. Each has one CPU thread."""

import argparse
import os
from functools import partial
from pathlib import Path

from common import BCEDNET, objects, table
from reading import measure, pictures, rapidocr


def bcednet(files: list[Path], threads: int) -> list[str]:
    command = [BCEDNET, "mail", "--json", "--device", "cpu", "--threads", threads]
    return [own["postcode"] or "" for own in objects(*command, *files)]


def row(folder: Path) -> list[str]:
    files = pictures(folder)
    one, all_cores = (measure(partial(bcednet, threads=n), files)[1] for n in [1, os.cpu_count() or 1])
    theirs = measure(rapidocr(crops=False), files)[1]
    return [
        f"`{folder.name}`",
        f"{one:.1f}",
        f"{theirs:.1f}",
        f"{one / theirs:.0f}×",
        f"{3600 * all_cores:,.0f}",
    ]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folders", nargs="+", type=Path, help="pictures of mail")
    header = ["Set", "bcednet, pieces a second", "RapidOCR", "Lead", "bcednet on all cores, pieces an hour"]
    table(header, map(row, parser.parse_args().folders))


if __name__ == "__main__":
    main()
