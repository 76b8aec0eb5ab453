"""Two Ray workers on this machine, from a folder to Parquet, beside the command on two threads."""

import argparse
import shutil
import tempfile
import time
from pathlib import Path

import numpy
from numpy.typing import NDArray

from common import BCEDNET, ROOT, objects, table
from local_ray import local_ray


def clocks() -> NDArray[numpy.float64]:
    """Elapsed seconds, and the CPU seconds of this process and its descendants."""
    import psutil  # Ray brings it.

    family = [psutil.Process(), *psutil.Process().children(recursive=True)]
    return numpy.array([time.perf_counter(), sum(sum(process.cpu_times()[:4]) for process in family)])


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path, help="pages")
    parser.add_argument("--copies", type=int, default=4, help="of each page")
    parser.add_argument("--rounds", type=int, default=3)
    parser.add_argument("--workers", type=int, help="a limit to pass; the two CPUs give two without it")
    args = parser.parse_args()

    with tempfile.TemporaryDirectory() as name, local_ray(cpus=2):
        from pyarrow import parquet

        import bcednet.ray

        scans = Path(name, "scans")
        scans.mkdir()
        pages = [path for path in args.folder.iterdir() if path.suffix in (".png", ".jpg")]
        for copy in range(args.copies):
            for page in pages:
                shutil.copy(page, scans / f"{copy}-{page.name}")

        # This starts the workers, each on a block of its own.
        bcednet.ray.read([str(ROOT / "assets/samples/line.png")] * 8).write_parquet(f"{name}/start")
        command, cluster = [], []
        for turn in range(args.rounds):
            start = clocks()
            printed = objects(BCEDNET, "read", scans, "--json", "--device", "cpu", "--threads", 2)
            middle = clocks()
            bcednet.ray.read(scans, workers=args.workers).write_parquet(f"{name}/{turn}")
            cluster.append(clocks() - middle)
            command.append(middle - start)
            texts = parquet.read_table(f"{name}/{turn}")["text"].to_pylist()
            assert sorted(texts) == sorted(page["text"] for page in printed)
    theirs, ours = numpy.median(command, axis=0), numpy.median(cluster, axis=0)
    rows = zip(["Elapsed", "CPU"], theirs, ours, strict=True)
    table(
        [f"Seconds for {len(printed)} pages", "Command", "Ray", "Ray's speed beside it"],
        [[title, f"{one:.1f}", f"{other:.1f}", f"{one / other:.2f}×"] for title, one, other in rows],
    )


if __name__ == "__main__":
    main()
