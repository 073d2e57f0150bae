"""Times the networks in pondwatch, ONNX Runtime and PyTorch: same weights, one thread.

See docs/models/model-speed.md.
"""
import io
import json
import statistics
import subprocess
import sys
import tempfile
import time
import warnings
from pathlib import Path

import numpy as np
import onnxruntime
import torch

from torch_networks import Shape, alert_loss, build, write_arrays

# The defaults follow level_shape() in models/alert and feed_network_shape() in models/feed.
DEFAULT_ALERT = Shape("cov-bilstm", inputs=5, steps=20, extras=44, hidden=32, outputs=5)
SHAPES = {
    "CovBiLSTM, default": DEFAULT_ALERT,
    "CovBiLSTM, published": Shape("cov-bilstm", inputs=3, steps=20, outputs=4),
    "CNN-LSTM-ATTN, default": Shape("cnn-lstm-attn", inputs=6, steps=7, extras=14, hidden=16, outputs=15),
    "CNN-LSTM-ATTN, published": Shape("cnn-lstm-attn", inputs=4, steps=7),
}
ROUNDS = 7  # The engines take turns and the median counts, so that a busy moment favours none of them.
TRAINING_EXAMPLES = 64_000
BATCH_SIZE = 64


def run_pondwatch(*arguments):
    return json.loads(subprocess.run([sys.argv[1], *arguments], check=True, stdout=subprocess.PIPE).stdout)


def microseconds(call, calls):
    start = time.thread_time()
    for _ in range(calls):
        call()
    return (time.thread_time() - start) / calls * 1e6


def onnx_session(network, example):
    model = io.BytesIO()
    torch.onnx.export(network, (example,), model, input_names=["x"], output_names=["y"], dynamo=False)
    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = options.inter_op_num_threads = 1
    return onnxruntime.InferenceSession(model.getvalue(), options, providers=["CPUExecutionProvider"])


def bound_call(session, example):
    """With its input and output bound in advance, which is the quickest way to call ONNX Runtime."""
    binding = session.io_binding()
    binding.bind_cpu_input("x", example.numpy())
    binding.bind_ortvalue_output("y", onnxruntime.OrtValue.ortvalue_from_numpy(
        session.run(None, {"x": example.numpy()})[0]))
    return lambda: session.run_with_iobinding(binding)


@torch.no_grad()
def compare_inference(name, shape, file):
    network = build(shape).eval()
    inputs = torch.randn(16, shape.input_size)
    example = inputs[:1]
    write_arrays(file, network, {"inputs": inputs})
    session = onnx_session(network, example)
    expected = network(inputs).numpy()
    for kernel in ("widest", "portable"):
        np.testing.assert_allclose(run_pondwatch("infer", file, kernel)["outputs"], expected.ravel(), atol=1e-4)
    np.testing.assert_allclose(session.run(None, {"x": example.numpy()})[0], expected[:1], atol=1e-4)

    onnx = bound_call(session, example)
    empty = bound_call(onnx_session(torch.nn.Identity(), example), example)
    traced = torch.jit.freeze(torch.jit.trace(network, example))
    rounds = [(run_pondwatch("infer", file, "widest")["us"], run_pondwatch("infer", file, "portable")["us"],
               microseconds(onnx, 2000), microseconds(empty, 2000), microseconds(lambda: traced(example), 200))
              for _ in range(ROUNDS)]
    ours, portable, onnx_us, empty_us, torch_us = map(statistics.median, zip(*rounds))
    net_us = onnx_us - empty_us
    print(f"| {name} | {ours:.1f} | {portable:.1f} | {onnx_us:.1f} | {net_us:.1f} | {torch_us:.0f} "
          f"| {net_us / ours:.1f} |", flush=True)


def train_in_pytorch(network, inputs, labels, costs):
    optimiser = torch.optim.Adam(network.parameters(), lr=3e-3, fused=True)
    total = 0
    start = time.thread_time()
    for batch in (torch.randperm(TRAINING_EXAMPLES) % len(labels)).split(BATCH_SIZE):
        optimiser.zero_grad()
        outputs = network(inputs[batch])
        warning = torch.nn.functional.binary_cross_entropy_with_logits(outputs[:, 4], (labels[batch] == 3).float())
        loss = alert_loss(outputs[:, :4], labels[batch], costs[batch], gamma=0.5) + warning
        loss.backward()
        torch.nn.utils.clip_grad_norm_(network.parameters(), 1, foreach=True)
        optimiser.step()
        total += loss.item() * len(batch)
    seconds = time.thread_time() - start
    peak_kb = int(Path("/proc/self/status").read_text().split("VmHWM:")[1].split()[0])
    return {"seconds": seconds, "peak_mb": peak_kb / 1024, "loss": total / TRAINING_EXAMPLES}


def compare_training(file):
    network = build(DEFAULT_ALERT)
    inputs = torch.randn(2000, DEFAULT_ALERT.input_size)
    labels = torch.bucketize(inputs[:, :100:5].mean(1), torch.tensor([-0.15, 0, 0.15]))
    costs = torch.rand(len(labels), 4)
    write_arrays(file, network, {"inputs": inputs, "labels": labels, "costs": costs, "examples": TRAINING_EXAMPLES,
                                 "batch_size": BATCH_SIZE})
    results = {"pondwatch": run_pondwatch("train", file, "widest"),
               "pondwatch, portable": run_pondwatch("train", file, "portable"),
               "PyTorch": train_in_pytorch(network, inputs, labels, costs)}
    print(f"\nTraining the default CovBiLSTM on {TRAINING_EXAMPLES:,} examples in batches of {BATCH_SIZE}\n")
    print("| | CPU seconds | Times as fast as PyTorch | Peak MB | Mean loss |\n|---|---|---|---|---|")
    for name, result in results.items():
        print(f"| {name} | {result['seconds']:.2f} | {results['PyTorch']['seconds'] / result['seconds']:.1f} "
              f"| {result['peak_mb']:.0f} | {result['loss']:.3f} |")


def main():
    warnings.simplefilter("ignore")  # The exporter's advice on batch sizes other than the one used here.
    torch.set_num_threads(1)
    torch.manual_seed(1)
    print(f"ONNX Runtime {onnxruntime.__version__}, PyTorch {torch.__version__}. CPU microseconds a call\n")
    print("| Network | pondwatch | Portable | ONNX Runtime | Less an empty call | PyTorch | Times as fast |")
    print("|---|---|---|---|---|---|---|")
    with tempfile.TemporaryDirectory() as folder:
        file = Path(folder) / "network.txt"
        for name, shape in SHAPES.items():
            compare_inference(name, shape, file)
        compare_training(file)


if __name__ == "__main__":
    main()
