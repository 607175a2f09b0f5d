"""Times the network of mlp.onnx in PyTorch, as the baseline for gpu_network_bench.cu, and prints its milliseconds.

    gpu_network_bench.py DEVICE ROWS RUNS
    gpu_network_bench.py --export mlp.onnx

On a card the weights, inputs and outputs are all halves, which is PyTorch's quickest way without compiling.
"""
import sys
import time

import torch
from torch import nn


def milliseconds(network: nn.Module, device: torch.device, rows: int, runs: int) -> float:
    on_card = device.type == "cuda"
    precision = torch.float16 if on_card else torch.float32
    network = network.to(device, precision)
    inputs = torch.randn(rows, 64, device=device, dtype=precision)
    times = []
    with torch.inference_mode():
        for _ in range(5):
            start = time.perf_counter()
            for _ in range(runs):
                network(inputs)
            if on_card:
                torch.cuda.synchronize(device)
            times.append(1000 * (time.perf_counter() - start) / runs)
    return min(times)


def main() -> None:
    torch.manual_seed(1)
    hidden = [layer for _ in range(3) for layer in (nn.Linear(64, 64), nn.ReLU(inplace=True))]
    network = nn.Sequential(*hidden, nn.Linear(64, 16))
    if sys.argv[1] == "--export":
        torch.onnx.export(network, torch.zeros(1, 64), sys.argv[2], input_names=["input"], output_names=["output"],
                          dynamic_axes={"input": {0: "batch"}, "output": {0: "batch"}})
    else:
        print(f"{milliseconds(network, torch.device(sys.argv[1]), int(sys.argv[2]), int(sys.argv[3])):.4f}")


if __name__ == "__main__":
    main()
