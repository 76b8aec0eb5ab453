"""Braille pages a second, beside a bare ResNet-50 in ONNX Runtime at each page's size.

Each has one CPU thread. Our time runs from files to cells, and includes the start. The ResNet has random
weights, no head and no decoding.
"""

import argparse
import time
from pathlib import Path
from typing import Any

import numpy as np

from common import BCEDNET, objects, table
from peers import DICE, Run, session


def resnet50() -> Run:
    from onnx import TensorProto, helper

    nodes: list[object] = []
    constants = {}

    def add(kind: str, *inputs: str, **attributes: list[int]) -> str:
        nodes.append(helper.make_node(kind, inputs, [f"t{len(nodes) + 1}"], **attributes))
        return f"t{len(nodes)}"

    def convolve(source: str, inputs: int, filters: int, side: int, stride: int = 1) -> str:
        name, shape = f"w{len(nodes)}", (filters, inputs, side, side)
        constants[name] = (DICE.standard_normal(shape) / side / inputs**0.5).astype(np.float32)
        return add("Conv", source, name, pads=[side // 2] * 4, strides=[stride] * 2)

    last, inputs = add("Relu", convolve("t0", 3, 64, 7, 2)), 64
    last = add("MaxPool", last, kernel_shape=[3, 3], strides=[2, 2], pads=[1] * 4)
    for width, count in [(64, 3), (128, 4), (256, 6), (512, 3)]:
        for block in range(count):
            stride = 2 if block == 0 and width > 64 else 1
            shortcut = convolve(last, inputs, 4 * width, 1, stride) if block == 0 else last
            last = add("Relu", convolve(last, inputs, width, 1))
            last = add("Relu", convolve(last, width, width, 3, stride))
            last, inputs = add("Relu", add("Add", convolve(last, width, 4 * width, 1), shortcut)), 4 * width
    return session(nodes, constants, TensorProto.FLOAT, [1, 3, "height", "width"])


def row(folder: Path, peer: Run) -> list[str]:
    def ours() -> tuple[float, list[dict[str, Any]]]:
        start = time.perf_counter()
        pages = objects(BCEDNET, "braille", "--json", "--device", "cpu", "--threads", 1, folder)
        return time.perf_counter() - start, pages

    def theirs(page: dict[str, Any]) -> float:
        picture = DICE.random((1, 3, page["height"], page["width"]), np.float32)
        start = time.perf_counter()
        peer(picture)
        return time.perf_counter() - start

    seconds, pages = sorted((ours() for _ in range(3)), key=lambda run: run[0])[1]
    theirs(pages[0])
    rates = [len(pages) / seconds, len(pages) / sum(map(theirs, pages))]
    return [f"`{folder.name}`", *(f"{rate:.2f}" for rate in rates), f"{rates[0] / rates[1]:.0f}×"]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folders", nargs="+", type=Path, help="pictures of Braille")
    folders, peer = parser.parse_args().folders, resnet50()
    table(["Set", "bcednet, pages a second", "ResNet-50", "Lead"], (row(folder, peer) for folder in folders))


if __name__ == "__main__":
    main()
