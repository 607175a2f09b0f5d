"""Draws docs/quality-by-size.svg and docs/quality-by-time.svg from bench/results.json."""
import json
from pathlib import Path
from typing import Any

import matplotlib.pyplot as plt

ROOT = Path(__file__).resolve().parents[1]
RESULTS = json.loads((ROOT / "bench/results.json").read_text())
Points = list[tuple[float, float]]

# A tiling material and an atlas. The yardstick's sizes are the middles of their ranges over eight materials.
YARDSTICK = {"MetalPlates013": [(2.41, 37.13), (4.87, 40.37), (9.40, 42.90)], "WaterBottle": [(2.41, 42.72), (4.87, 44.42), (9.40, 43.90)]}
BLOCK_FORMATS: dict[str, dict[str, tuple[float, float]]] = {
    "MetalPlates013": {"BC7": (24, 45.32), "BC1": (12, 38.25), "BC7, half size": (6, 32.81), "ASTC": (6, 36.74)},
    "WaterBottle": {"BC7": (32, 57.77), "BC1": (16, 46.14), "BC7, half size": (8, 39.65), "ASTC": (5.12, 43.71)},
}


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


def by_size() -> None:
    figure, panels = plt.subplots(1, len(YARDSTICK), figsize=(11, 4))
    for axes, material in zip(panels, YARDSTICK):
        rows = [RESULTS[f"quality:{bpp}:default"][material] for bpp in (2.5, 5, 9.5)]
        line(axes, [(row["bpp"], row["psnr"]) for row in rows], "Weft, all mips", "o-")
        line(axes, YARDSTICK[material], "yardstick, three mips", "s--")
        line(axes, list(BLOCK_FORMATS[material].values()), "block formats, mip 0 alone", "k^")
        for name, point in BLOCK_FORMATS[material].items():
            label_point(axes, name, point)
        finish(axes, material, "bits a texel", [2, 3, 5, 8, 13, 24, 40])
    save(figure, "quality-by-size.svg")


def by_time() -> None:
    axes = plt.figure(figsize=(7, 4)).gca()
    material = "MetalPlates013"
    speed = RESULTS["speed"][material]
    rows = {effort: {"seconds": seconds, "psnr": RESULTS[f"quality:5:{effort}"][material]["psnr"]}
            for effort, seconds in (("fast", speed["fast"]), ("default", speed["two_threads"]))}
    line(axes, [(row["seconds"], row["psnr"]) for row in rows.values()], "Weft, two threads", "o-")
    for effort, row in rows.items():
        label_point(axes, effort, (row["seconds"], row["psnr"]))
    psnr = YARDSTICK[material][1][1]
    baselines = {name: (run["seconds"], psnr) for name, run in speed.items() if isinstance(run, dict)}
    line(axes, list(baselines.values()), "yardstick, one thread", "s")
    for name, point in baselines.items():
        label_point(axes, name, point)
    finish(axes, f"{material} at 5 bpp", "seconds", [5, 10, 20, 50, 100, 200])
    save(axes.figure, "quality-by-time.svg")


if __name__ == "__main__":
    plt.rcParams.update({"svg.fonttype": "none", "svg.hashsalt": "weft"})
    by_size()
    by_time()
