"""Draws docs/quality-by-size.svg and docs/quality-by-time.svg from bench/results.json."""
import json
import statistics
from pathlib import Path
from typing import Any

import matplotlib.pyplot as plt

ROOT = Path(__file__).resolve().parents[1]
RESULTS = json.loads((ROOT / "bench/results.json").read_text())
Points = list[tuple[float, float]]

# Mean PSNR over the same eight materials. A network's size is the middle of its range over them.
YARDSTICK = [(2.41, 38.58), (4.87, 42.00), (9.40, 44.46)]
OTHERS = {"BC7 set": (26, 47.55), "BC1 set": (13, 39.57), "BC7 set at half size": (6.5, 33.72), "ASTC": (5.78, 37.63),
          "published network shape": (5.08, 39.80)}


def mean(measure: str, key: str) -> float:
    return float(statistics.mean(row[key] for row in RESULTS[measure].values()))


def line(axes: Any, points: Points, label: str, style: str) -> None:
    axes.plot(*zip(*points), style, label=label)


def label_point(axes: Any, text: str, point: tuple[float, float]) -> None:
    axes.annotate(text, point, xytext=(6, -10), textcoords="offset points", fontsize=8)


def save(axes: Any, name: str, x_label: str, ticks: list[float]) -> None:
    axes.set(xscale="log", xlabel=x_label, ylabel="PSNR, dB")
    axes.set_xticks(ticks, [f"{tick:g}" for tick in ticks])
    axes.minorticks_off()
    axes.grid(alpha=0.3)
    axes.legend(loc="upper left")
    axes.figure.savefig(ROOT / "docs" / name, metadata={"Date": None}, bbox_inches="tight")


def by_size() -> None:
    axes = plt.figure(figsize=(7, 4)).gca()
    measures = [f"quality:{bpp}:default" for bpp in (2.5, 5, 9.5)]
    line(axes, [(mean(measure, "bpp"), mean(measure, "psnr")) for measure in measures], "Weft, all mips", "o-")
    line(axes, YARDSTICK, "yardstick, three mips", "s--")
    line(axes, list(OTHERS.values()), "others, mip 0 alone", "k^")
    for name, point in OTHERS.items():
        label_point(axes, name, point)
    save(axes, "quality-by-size.svg", "bits a texel (mean of eight materials)", [2, 3, 5, 8, 13, 26, 40])


def by_time() -> None:
    axes = plt.figure(figsize=(7, 4)).gca()
    material = "MetalPlates013"
    speed = RESULTS["speed"][material]
    rows = {effort: {"seconds": seconds, "psnr": RESULTS[f"quality:5:{effort}"][material]["psnr"]}
            for effort, seconds in (("fast", speed["fast"]), ("default", speed["two_threads"]))}
    line(axes, [(row["seconds"], row["psnr"]) for row in rows.values()], "Weft, two threads", "o-")
    for effort, row in rows.items():
        label_point(axes, effort, (row["seconds"], row["psnr"]))
    baselines = {name: (run["seconds"], 40.37) for name, run in speed.items() if isinstance(run, dict)}
    line(axes, list(baselines.values()), "yardstick, one thread", "s")
    for name, point in baselines.items():
        label_point(axes, name, point)
    save(axes, "quality-by-time.svg", f"seconds for {material} at 5 bpp", [5, 10, 30, 100, 300, 1000])


if __name__ == "__main__":
    plt.rcParams.update({"svg.fonttype": "none", "svg.hashsalt": "weft"})
    by_size()
    by_time()
