"""The paper's shapes in other engines. `peers.py NAME` prints the best time an image of NAME's settings.

Weights are random. A peer upsamples where the paper unpools, and skips the arg-max: both favour the peer.
"""

import json
import os
import statistics
import sys
import tempfile
import time
import tomllib
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from common import ROOT

HEIGHT, WIDTH = 32, 128
DICE = np.random.default_rng(0)

# A setting's name, the images in one call, and the call.
Setting = tuple[str, int, Callable[[], object]]
Run = Callable[[NDArray[Any]], object]


@dataclass
class Block:
    name: str
    inputs: int
    filters: int
    side: int
    pools: bool
    unpools: bool

    def weights(self) -> NDArray[np.float32]:
        shape = (self.filters, self.inputs, self.side, self.side)
        return np.asarray(DICE.standard_normal(shape) / self.side / self.inputs**0.5, np.float32)


def blocks() -> Iterator[Block]:
    inputs = 1
    for own in tomllib.loads((ROOT / "assets/recipes/paper.toml").read_text())["graph"]["blocks"]:
        yield Block(own["name"], inputs, own["channels"], own["kernel"], "pool" in own, "unpool" in own)
        inputs = own["channels"]


def ncnn_vulkan() -> Iterator[Setting]:
    import ncnn

    layers, weights = ["Input l0 0 1 t0"], b""
    for block in blocks():
        size = block.filters * block.inputs * block.side**2
        steps = [("Interp", "0=1 1=2.0 2=2.0")] * block.unpools
        steps += [("Convolution", f"0={block.filters} 1={block.side} 4={block.side // 2} 6={size} 9=1")]
        steps += [("Pooling", "0=0 1=2 2=2")] * block.pools
        for kind, options in steps:
            at = len(layers)
            layers.append(f"{kind} l{at} 1 1 t{at - 1} t{at} {options}")
        weights += bytes(4) + block.weights().tobytes()
    picture = DICE.random((1, HEIGHT, WIDTH), np.float32)
    if ncnn.get_gpu_count() == 0:
        return
    for half, winograd in [(False, True), (True, True), (False, False)]:
        net = ncnn.Net()
        net.opt.use_vulkan_compute = True
        net.opt.use_winograd_convolution = winograd
        net.opt.use_fp16_packed = net.opt.use_fp16_storage = net.opt.use_fp16_arithmetic = half
        with tempfile.TemporaryDirectory() as folder:
            Path(folder, "param").write_text(f"7767517\n{len(layers)} {len(layers)}\n" + "\n".join(layers))
            Path(folder, "bin").write_bytes(weights)
            assert net.load_param(f"{folder}/param") == 0 and net.load_model(f"{folder}/bin") == 0
        assert net.opt.use_vulkan_compute

        def run(net: ncnn.Net = net) -> None:
            with net.create_extractor() as extractor:
                extractor.input("t0", ncnn.Mat(picture))
                assert extractor.extract(f"t{len(layers) - 1}")[0] == 0

        yield f"{'fp16' if half else 'fp32'}{', Winograd' * winograd}", 1, run


def session(nodes: list[object], constants: dict[str, Any], kind: int, shape: Sequence[int | str]) -> Run:
    """One thread of ONNX Runtime, from the tensor t0 to the last node's, which is named by their number."""
    import onnxruntime
    from onnx import helper, numpy_helper

    graph = helper.make_graph(
        nodes,
        "peer",
        [helper.make_tensor_value_info("t0", kind, shape)],
        [helper.make_tensor_value_info(f"t{len(nodes)}", kind, None)],
        [numpy_helper.from_array(array, name) for name, array in constants.items()],
    )
    model = helper.make_model(graph, opset_imports=[helper.make_opsetid("", 17)], ir_version=9)
    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads, options.log_severity_level = 1, 3
    opened = onnxruntime.InferenceSession(model.SerializeToString(), options)
    return lambda pictures: opened.run(None, {"t0": pictures})


def onnx_runtime(int8: bool) -> Iterator[Setting]:
    from onnx import TensorProto, helper

    nodes: list[object] = []
    constants = {"twice": np.array([1, 1, 2, 2], np.float32), "scale": np.array(0.02, np.float32)}
    constants |= {"zero": np.array(0, np.uint8), "signed_zero": np.array(0, np.int8)}

    def add(kind: str, *inputs: str, **attributes: object) -> None:
        nodes.append(
            helper.make_node(kind, [f"t{len(nodes)}", *inputs], [f"t{len(nodes) + 1}"], **attributes)
        )

    for block in blocks():
        pads = [block.side // 2] * 4
        if block.unpools:
            add("Resize", "", "twice", coordinate_transformation_mode="asymmetric", nearest_mode="floor")
        if int8:
            constants[block.name] = (block.weights() * 200).clip(-64, 64).astype(np.int8)
            add(
                "QLinearConv", "scale", "zero", block.name, "scale", "signed_zero", "scale", "zero", pads=pads
            )
        else:
            constants[block.name] = block.weights()
            add("Conv", block.name, pads=pads)
            add("Relu")
        if block.pools:
            add("MaxPool", kernel_shape=[2, 2], strides=[2, 2])
    for batch in [1, 16]:
        shape = [batch, 1, HEIGHT, WIDTH]
        run = session(nodes, constants, TensorProto.UINT8 if int8 else TensorProto.FLOAT, shape)
        pictures = DICE.integers(0, 255, shape).astype(np.uint8 if int8 else np.float32)
        yield f"batch {batch}", batch, partial(run, pictures)


def pytorch(device: str) -> Iterator[Setting]:
    import torch
    from torch import nn

    if device == "cuda" and not torch.cuda.is_available():
        return
    torch.set_num_threads(1)
    torch.set_grad_enabled(False)
    torch.backends.cudnn.benchmark = True
    layers = []
    for block in blocks():
        layers += [nn.Upsample(scale_factor=2)] * block.unpools
        layers += [nn.Conv2d(block.inputs, block.filters, block.side, padding=block.side // 2), nn.ReLU(True)]
        layers += [nn.MaxPool2d(2)] * block.pools
    kind = torch.float16 if device == "cuda" else torch.bfloat16
    network = nn.Sequential(*layers).to(device, kind, memory_format=torch.channels_last)

    def run(pictures: torch.Tensor) -> float:
        return float(network(pictures.to(device, memory_format=torch.channels_last))[0, 0, 0, 0])

    for batch in [1, 16]:
        yield f"batch {batch}", batch, partial(run, torch.rand(batch, 1, HEIGHT, WIDTH).to(kind))


def larq_compute_engine() -> Iterator[Setting]:
    os.environ["TF_USE_LEGACY_KERAS"] = "1"
    import larq
    import larq_compute_engine as engine
    import tf_keras as keras

    layers = [keras.Input((HEIGHT, WIDTH, 1))]
    for block in blocks():
        signs = {"input_quantizer": "ste_sign", "kernel_quantizer": "ste_sign", "pad_values": 1.0}
        options = signs if block.inputs > 1 else {}
        layers += [keras.layers.UpSampling2D()] * block.unpools
        layers += [
            larq.layers.QuantConv2D(block.filters, block.side, padding="same", use_bias=False, **options)
        ]
        layers += [keras.layers.BatchNormalization()] + [keras.layers.MaxPool2D()] * block.pools
    converted = engine.convert_keras_model(keras.Sequential(layers))
    picture = DICE.random((1, HEIGHT, WIDTH, 1), np.float32)
    for indirect in [False, True]:
        interpreter = engine.testing.Interpreter(converted, num_threads=1, use_indirect_bgemm=indirect)
        yield "indirect" if indirect else "im2col", 1, partial(interpreter.predict, picture)


PEERS: dict[str, Callable[[], Iterator[Setting]]] = {
    "ncnn Vulkan": ncnn_vulkan,
    "PyTorch CUDA fp16": partial(pytorch, "cuda"),
    "ONNX Runtime fp32": partial(onnx_runtime, False),
    "ONNX Runtime int8": partial(onnx_runtime, True),
    "PyTorch bf16": partial(pytorch, "cpu"),
    "Larq Compute Engine": larq_compute_engine,
}


def milliseconds(images: int, run: Callable[[], object]) -> float:
    """The median time an image over two seconds, after a call to warm up."""
    run()
    times: list[float] = []
    while sum(times) < 2:
        start = time.perf_counter()
        run()
        times.append(time.perf_counter() - start)
    return 1e3 * statistics.median(times) / images


if __name__ == "__main__":
    for ms, setting in sorted(
        (milliseconds(images, run), name) for name, images, run in PEERS[sys.argv[1]]()
    )[:1]:
        print(json.dumps({"setting": setting, "ms_per_image": ms}))
