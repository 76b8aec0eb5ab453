"""The paper's network on each of our kernels, beside the peers and the machine's popcount peak."""

import argparse
import os
import subprocess
import sys
from pathlib import Path
from typing import Any

from common import BCEDNET, ROOT, objects, table
from peers import PEERS

Measurement = dict[str, Any]
GPU_PEERS = ["ncnn Vulkan", "PyTorch CUDA fp16"]


def bench(device: str, *options: object) -> Measurement:
    return objects(BCEDNET, "bench", "--json", "--device", device, *options)[0]


def peer(name: str) -> Measurement | None:
    python = Path(sys.prefix).with_name("larq") / "bin/python" if "Larq" in name else sys.executable
    try:
        found = objects(python, ROOT / "benches/peers.py", name)
    except (OSError, subprocess.CalledProcessError) as error:
        print(f"{name} failed: {error}", file=sys.stderr)
        return None
    return found[0] if found else None


def compare(ours: dict[str, Measurement], peers: list[str], peaks: dict[str, float]) -> None:
    """Each engine's time, and how many times as fast as it each of our XNOR kernels is."""
    work = sum(block["macs"] for block in next(iter(ours.values()))["blocks"]) / 1e6
    xnor = {name: own["ms_per_image"] for name, own in ours.items() if own["kernel"] == "xnor"}
    rows = []
    for name, own in [
        *((f"bcednet {name}", own) for name, own in ours.items()),
        *((n, peer(n)) for n in peers),
    ]:
        if own is None:
            print(f"{name} does not run here", file=sys.stderr)
            continue
        ms, peak = own["ms_per_image"], peaks.get(name.removeprefix("bcednet "))
        label = f"{name} ({own['setting']})" if "setting" in own else name
        share = f"{work / ms / peak:.0%} of {peak:.0f}" if peak else ""
        rows.append(
            [label, f"{ms:.2f}", f"{work / ms:.0f}", share, *(f"{ms / t:.1f}×" for t in xnor.values())]
        )
    table(["Engine", "ms an image", "GMAC/s", "Popcount peak", *(f"Lead of {name}" for name in xnor)], rows)


def peak_megabytes() -> float:
    child = subprocess.Popen([BCEDNET, "bench", "--device", "cpu"], stdout=subprocess.DEVNULL)
    with_peak = Path(f"/proc/{child.pid}/status")
    kibibytes = 0
    # A child's own `ru_maxrss` starts from its parent's.
    while child.poll() is None:
        lines = [line for line in with_peak.read_text().splitlines() if line.startswith("VmHWM")]
        kibibytes = int(lines[0].split()[1]) if lines else kibibytes
    return kibibytes * 1024 / 1e6


def scaling(has_gpu: bool) -> None:
    def cpu(threads: int, batch: int) -> float:
        return float(bench("cpu", "--threads", threads, "--batch", batch)["ms_per_image"])

    usual = cpu(2, 16)
    rows = [
        ["Speed of two threads beside one", f"{cpu(1, 16) / usual:.2f}×"],
        ["Time an image at batch 1 beside 16, two threads", f"{cpu(2, 1) / usual:.2f}×"],
        ["Time an image at batch 160 beside 16, two threads", f"{cpu(2, 160) / usual:.2f}×"],
        ["Peak memory at batch 16, CPU", f"{peak_megabytes():.0f} MB"],
    ]
    if has_gpu:
        large = bench("gpu", "--batch", 160)["ms_per_image"] / bench("gpu")["ms_per_image"]
        rows.append(["Time an image at batch 160 beside 16, GPU", f"{large:.2f}×"])
    table(["Scaling", "Measured"], rows)


def main() -> None:
    argparse.ArgumentParser(description=__doc__).parse_args()
    devices = objects(BCEDNET, "devices", "--json")
    peak_command = ["cargo", "bench", "--quiet", "--manifest-path", ROOT / "Cargo.toml", "--bench", "peak"]
    peaks = {own["device"]: own["peak"] for own in objects(*peak_command)}
    has_gpu = devices[0]["kind"] != "cpu"
    if has_gpu:
        print(f"\n{devices[0]['name']}, {devices[0]['driver']}, {os.cpu_count()} cores")
        gpu, floats = bench("gpu"), bench("gpu", "--kernel", "float")
        compare({"gpu": gpu, "gpu, float": floats}, GPU_PEERS, peaks)
    if devices[0]["kind"] == "gpu":
        subprocess.run([ROOT / "tests/run", "backends"], check=True)
        subprocess.run([BCEDNET, "bench", "--device", "gpu", "--sweep"], check=True)
    print("\nOne CPU thread")
    kernels = {own["device"]: bench(own["device"], "--threads", 1) for own in devices if own["kind"] == "cpu"}
    compare(kernels, [name for name in PEERS if name not in GPU_PEERS], peaks)
    scaling(has_gpu)


if __name__ == "__main__":
    main()
