"""Draws docs/quality-by-size.svg and docs/quality-by-time.svg from bench/results.json."""
import json
import statistics
from pathlib import Path
from typing import Any

import matplotlib.pyplot as plt

ROOT = Path(__file__).resolve().parents[1]
RESULTS = json.loads((ROOT / "bench/results.json").read_text())
Points = list[tuple[float, float]]

# Means over the eight materials. The yardstick's sizes are the middles of their ranges.
YARDSTICK = [(2.41, 38.58), (4.87, 42.00), (9.40, 44.46)]
BLOCK_FORMATS = {"BC7": (26.0, 47.55), "BC1": (13.0, 39.57), "BC7, half size": (6.5, 33.72), "ASTC": (5.78, 37.63)}
TIMED_MATERIAL, ITS_YARDSTICK_PSNR = "MetalPlates013", 40.37


def line(axes: Any, points: Points, label: str, style: str) -> None:
    axes.plot(*zip(*points), style, label=label)


def label_point(axes: Any, text: str, point: tuple[float, float]) -> None:
    axes.annotate(text, point, xytext=(6, -10), textcoords="offset points", fontsize=8)


def finish(axes: Any, title: str, x_label: str, ticks: list[float]) -> None:
    axes.set(xscale="log", title=title, xlabel=x_label, ylabel="PSNR, dB")
    axes.set_xticks(ticks, [f"{tick:g}" for tick in ticks])
    axes.minorticks_off()
    axes.grid(alpha=0.3)
    axes.margins(y=0.1)
    axes.legend(loc="best", fontsize=8)


def save(figure: Any, name: str) -> None:
    figure.savefig(ROOT / "docs" / name, metadata={"Date": None}, bbox_inches="tight")


def mean_point(measure: str) -> tuple[float, float]:
    rows = RESULTS[measure].values()
    return statistics.mean(row["bpp"] for row in rows), statistics.mean(row["psnr"] for row in rows)


def by_size() -> None:
    axes = plt.figure(figsize=(7, 4)).gca()
    line(axes, [mean_point(f"quality:{bpp}:default") for bpp in (2.5, 5, 8.67)], "Weft, all mips", "o-")
    line(axes, [mean_point(f"quality:{bpp}:default:format-version=1") for bpp in (2.5, 5, 9.5)], "Weft's format 1", "o:")
    line(axes, YARDSTICK, "yardstick, three mips", "s--")
    line(axes, list(BLOCK_FORMATS.values()), "block formats, mip 0 alone", "k^")
    for name, point in BLOCK_FORMATS.items():
        label_point(axes, name, point)
    finish(axes, "Mean of eight materials", "bits a texel", [2, 3, 5, 8, 13, 26, 40])
    save(axes.figure, "quality-by-size.svg")


def by_time() -> None:
    axes = plt.figure(figsize=(7, 4)).gca()
    rows = {effort: RESULTS[f"quality:5:{effort}:format-version=1"][TIMED_MATERIAL] for effort in ("fast", "default", "best")}
    points = {effort: (row["core_seconds"], row["psnr"]) for effort, row in rows.items()}
    line(axes, list(points.values()), "Weft's format 1", "o-")
    for effort, point in points.items():
        label_point(axes, effort, point)
    line(axes, [(RESULTS["speed in format 1"][TIMED_MATERIAL]["yardstick"]["seconds"], ITS_YARDSTICK_PSNR)], "yardstick", "s")
    finish(axes, f"{TIMED_MATERIAL} at 5 bpp", "seconds on one core", [5, 10, 20, 50, 100, 200, 400])
    save(axes.figure, "quality-by-time.svg")


if __name__ == "__main__":
    plt.rcParams.update({"svg.fonttype": "none", "svg.hashsalt": "weft"})
    by_size()
    by_time()
