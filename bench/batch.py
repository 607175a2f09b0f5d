"""Times `weft batch` with nothing to do, and from cold against `weft compress` on each material in turn.

Also compares the error of `--budget` with that of one `--bpp` for all.
"""
import argparse
import json
import math
import os
import random
import statistics
import struct
import subprocess
import tempfile
import time
from dataclasses import dataclass
from pathlib import Path
from typing import Any

ROLES = ("Color", "NormalGL", "Roughness", "AmbientOcclusion", "Displacement")


@dataclass
class Cost:
    seconds: float
    core_seconds: float

    def __str__(self) -> str:
        return f"{self.seconds:.2f} s, {self.core_seconds:.2f} core-s"

    def over(self, other: "Cost") -> str:
        return f"{self.seconds / other.seconds:.2f} in time, {self.core_seconds / other.core_seconds:.2f} in core time"


def cost_of(commands: list[list[object]], built: int | None = None) -> Cost:
    """Checks that a batch built that many materials."""
    cost = Cost(0, 0)
    for command in commands:
        start = time.perf_counter()
        with tempfile.TemporaryFile() as output:
            process = subprocess.Popen([*map(str, command), "--json"], stdout=output, stderr=subprocess.DEVNULL)
            _, status, usage = os.wait4(process.pid, 0)
            cost.seconds += time.perf_counter() - start
            cost.core_seconds += usage.ru_utime + usage.ru_stime
            output.seek(0)
            report = json.load(output)
        if status != 0 or report.get("built") != built:
            raise SystemExit(f"unexpected result from {command}: {str(report)[:500]}")
    return cost


def median_of(costs: list[Cost]) -> Cost:
    return Cost(statistics.median(cost.seconds for cost in costs), statistics.median(cost.core_seconds for cost in costs))


def write_tree(tree: Path, count: int, side: int, alike: bool = False) -> None:
    """Materials that are alike have one name and the same texels, so that only one of them is built."""
    header = struct.pack("<3B5x4H2B", 0, 0, 2, 0, 0, side, side, 24, 0)
    for i in range(count):
        folder = tree / f"level{i // 100}" / f"material{i}"
        folder.mkdir(parents=True)
        number = 0 if alike else i
        noise = random.Random(number)
        for role in ROLES:
            (folder / f"material{number}_{role}.tga").write_bytes(header + noise.randbytes(3 * side * side))


def batch_command(weft: Path, tree: Path, scratch: Path, epochs: int) -> list[object]:
    return [weft, "batch", tree, "-o", scratch / "cooked", "--cache", scratch / "cache", "--epochs", epochs]


def nothing_changed(weft: Path, scratch: Path) -> None:
    """The images are tiny, which saves only the first build: a run with nothing to do opens none."""
    commands = {}
    for count in (1000, 10000):
        write_tree(scratch / f"{count}/assets", count, 2, alike=True)
        commands[count] = batch_command(weft, scratch / f"{count}/assets", scratch / str(count), 1)
        cost_of([commands[count]], built=1)
    rounds = [[cost_of([command], built=0) for command in commands.values()] for _ in range(6)]
    small, large = (median_of(list(costs[1:])) for costs in zip(*rounds))
    print(f"nothing changed: 1,000 materials {small}; 10,000 {large}; ratio {large.over(small)}", flush=True)
    budgeted = [*commands[10000], "--budget", "1G"]
    cost_of([budgeted], built=1)
    print(f"nothing changed: 10,000 with a budget {median_of([cost_of([budgeted], built=0) for _ in range(5)])}", flush=True)


def from_cold(weft: Path, tree: Path, folders: list[Path], scratch: Path, epochs: int) -> None:
    singly: list[list[object]] = [[weft, "compress", folder, "-o", scratch / "one.weft", "--epochs", epochs] for folder in folders]
    # Half before and half after, so that a drift in the machine's speed cancels.
    first = cost_of(singly[::2])
    together = cost_of([batch_command(weft, tree, scratch, epochs)], built=len(folders))
    second = cost_of(singly[1::2])
    apart = Cost(first.seconds + second.seconds, first.core_seconds + second.core_seconds)
    print(f"cold, {len(folders)} materials: batch {together}; one by one {apart}; ratio {together.over(apart)}", flush=True)


def write_crops(materials: Path, tree: Path) -> None:
    for i, folder in enumerate(sorted(path for path in materials.iterdir() if path.is_dir())):
        side = (256, 384, 512)[i % 3]
        (tree / folder.name).mkdir(parents=True)
        for image in folder.iterdir():
            crop = tree / folder.name / f"{image.stem}.png"
            subprocess.run(["oiiotool", image, "--cut", f"{side}x{side}+320+0", "-o", crop], check=True)


def one_budget(weft: Path, materials: Path, scratch: Path, epochs: int) -> None:
    def report_of(*options: object) -> Any:
        command = [*batch_command(weft, scratch / "assets", scratch, epochs), *options, "--json"]
        return json.loads(subprocess.run(list(map(str, command)), capture_output=True, check=True).stdout)

    def summed_error(report: Any) -> float:
        return float(sum(row["width"] * row["height"] * 10 ** (-row["psnr"] / 10) for row in report["materials"]))

    write_crops(materials, scratch / "assets")
    for bpp in (2.5, 5, 8):
        even = report_of("--bpp", bpp)
        shared = report_of("--budget", even["gpu_bytes"], "--replan")
        ratio = summed_error(shared) / summed_error(even)
        rates = [row["bpp"] for row in shared["materials"]]
        print(f"the memory of --bpp {bpp}: --budget spends {shared['gpu_bytes'] / even['gpu_bytes']:.2%} of it, at "
              f"{min(rates):.2f} to {max(rates):.2f} bpp, for {ratio:.2f} of the error ({-10 * math.log10(ratio):+.2f} dB)", flush=True)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("materials", type=Path, nargs="?", help="a folder of folders, with one real material in each")
    parser.add_argument("--weft", type=lambda text: Path(text).resolve(),
                        default=Path(__file__).resolve().parents[1] / "build/weft")
    parser.add_argument("--epochs", type=int, default=8)
    parser.add_argument("--only", choices=("unchanged", "cold", "budget"))
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as folder:
        scratch = Path(folder)
        if options.only in (None, "unchanged"):
            nothing_changed(options.weft, scratch)
        if options.only in (None, "cold"):
            write_tree(scratch / "small/assets", 100, 64)
            from_cold(options.weft, scratch / "small/assets", sorted(scratch.glob("small/assets/*/*")), scratch / "small", options.epochs)
        if options.only in (None, "cold") and options.materials:
            folders = sorted(path for path in options.materials.iterdir() if path.is_dir())
            from_cold(options.weft, options.materials, folders, scratch / "real", options.epochs)
        if options.only in (None, "budget") and options.materials:
            one_budget(options.weft, options.materials, scratch / "budget", options.epochs)


if __name__ == "__main__":
    main()
