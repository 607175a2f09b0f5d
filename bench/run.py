"""Measures Weft on a folder of materials, and adds what it finds to a JSON file of results."""
import argparse
import json
import math
import shlex
import shutil
import statistics
import subprocess
import sys
import tempfile
from pathlib import Path
from typing import Any, Callable, NamedTuple

import numpy as np
import OpenImageIO as oiio

BUILD = Path(__file__).resolve().parents[1] / "build"
GENERATED = Path("generated")
Row = dict[str, Any]


class Run(NamedTuple):
    output: str
    seconds: float
    core_seconds: float
    memory_mb: float


def timed(command: list[Any]) -> Run:
    # A child's peak memory starts from its parent's, so a small program stands between them.
    done = subprocess.run(["time", "-f", "%e %U %S %M", *map(str, command)], capture_output=True, text=True, check=False)
    if done.returncode != 0:
        sys.exit(f"failed: {shlex.join(map(str, command))}\n{done.stderr}")
    seconds, user, system, kilobytes = map(float, done.stderr.splitlines()[-1].split())
    return Run(done.stdout, seconds, user + system, kilobytes * 1024 / 1e6)


def report_of(command: list[Any]) -> Row:
    return dict(json.loads(timed(command).output))


class Bench:
    def __init__(self, options: argparse.Namespace, scratch: Path):
        self.options = options
        self.scratch = scratch
        self.file = scratch / "material.weft"
        self.threads = ["--threads", options.threads] if options.threads else []
        self.release_runs: dict[tuple[Path, str], Run] = {}

    def compress(self, source: Path, *options: Any) -> Row:
        run = timed([BUILD / "weft", "compress", source, "-o", self.file, "--json", *options])
        made = json.loads(run.output)["materials"][0]
        return {"bpp": round(made["bpp"], 3), "psnr": round(made["psnr"], 2), "seconds": round(run.seconds, 1),
                "core_seconds": round(run.core_seconds, 1), "memory_mb": round(run.memory_mb),
                "texels": made["width"] * made["height"], "shape": made["shape"],
                "mip_psnr": [round(psnr, 2) for psnr in made["mip_psnr"]]}

    def quality(self, source: Path, bpp: str, effort: str, *options: str) -> Row:
        row = self.compress(source, "--bpp", bpp, "--effort", effort, *(f"--{option}" for option in options), *self.threads)
        info = report_of([BUILD / "weft", "info", self.file, "--json"])
        row["multiply_adds"] = [info["shape"][key] for key in ("mean_multiply_adds", "multiply_adds")]
        row["tier_bytes"] = [tier["bytes"] for tier in info["tiers"]]
        del row["seconds"]  # Elapsed time is left to `speed`.
        if self.options.release:
            release = self.release_run(source, bpp)
            row["of_release"] = {"time": round(row["core_seconds"] / release.core_seconds, 2),
                                 "memory": round(row["memory_mb"] / release.memory_mb, 2)}
        if self.options.keep:
            kept = self.kept(source, bpp, effort, *options)
            kept.parent.mkdir(parents=True, exist_ok=True)
            shutil.copy(self.file, kept)
        if self.options.score:
            with tempfile.TemporaryDirectory(dir=self.scratch) as decoded:
                timed([BUILD / "weft", "decompress", self.file, "-o", decoded])
                row["psnr"] = report_of([self.options.score, source, decoded])["psnr"]
        if (bpp, effort, *options) == ("5", "default"):
            row["int8_error"] = self.unrounded_error(source)
        return row

    def release_run(self, source: Path, bpp: str) -> Run:
        """The older program at its default effort, run once for all the measures of a material."""
        if (source, bpp) not in self.release_runs:
            self.release_runs[source, bpp] = timed(
                [self.options.release, "compress", source, "-o", self.scratch / "release.weft", "--json", "--bpp", bpp, *self.threads])
        return self.release_runs[source, bpp]

    def kept(self, source: Path, *settings: str) -> Path:
        return Path(self.options.keep or self.scratch, "-".join(settings), f"{source.name}.weft")

    def decode(self, source: Path) -> Row:
        file = self.kept(source, "5", "default")
        if not file.exists():
            self.compress(source)
            file = self.file
        return report_of([BUILD / "bench/weft_decode_bench", source, file])

    def unrounded_error(self, source: Path) -> float:
        """The file's squared error summed over channels, before outputs are rounded to 8 bits."""
        with tempfile.TemporaryDirectory(dir=self.scratch) as folder:
            timed([BUILD / "weft", "inspect", source, "--dump", f"{folder}/wanted"])
            timed([BUILD / "weft", "decompress", self.file, "-o", f"{folder}/got", "--format", "exr"])
            pairs = [[oiio.ImageBuf(str(path)).get_pixels(oiio.FLOAT) for path in (got, Path(folder, "wanted", got.name))]
                     for got in Path(folder, "got").iterdir()]
            return sum(float(np.square(got - wanted, dtype=np.float64).mean(axis=(0, 1)).sum()) for got, wanted in pairs)

    def in_float(self, source: Path) -> Row:
        return report_of([BUILD / "bench/weft_train_bench", source])

    def speed(self, source: Path) -> Row:
        """Medians over rounds that each run everything in turn, since a shared machine's speed drifts."""
        runs = {"one_thread": ("--threads", 1), "fast": ("--threads", 2, "--effort", "fast"), "two_threads": ("--threads", 2)}
        rounds = [{name: self.compress(source, *options)["seconds"] for name, options in runs.items()}
                  | {name: timed(shlex.split(command)).seconds for name, command in self.options.baseline}
                  for _ in range(self.options.rounds)]

        def seconds(name: str) -> float:
            return float(round(statistics.median(times[name] for times in rounds), 1))

        def ratios(name: str) -> list[float]:
            return [round(times[name] / times["two_threads"], 2) for times in rounds]

        row: Row = {name: seconds(name) for name in runs}
        row |= {"scaling": statistics.median(ratios("one_thread")), "fast_share": statistics.median(ratios("fast"))}
        for name, _ in self.options.baseline:
            row[name] = {"seconds": seconds(name), "times_faster": statistics.median(ratios(name)), "each_round": ratios(name)}
        return row

    def target(self, source: Path, psnr: str) -> Row:
        found = self.compress(source, "--psnr", psnr, *self.threads)
        budgeted = self.compress(source, "--bpp", max(1, found["bpp"] + 0.001), *self.threads)
        ratio = found["core_seconds"] / budgeted["core_seconds"]
        return {"bpp": found["bpp"], "psnr": found["psnr"], "times_a_bpp_run": round(ratio, 2)}

    def size(self, effort: str) -> Row:
        runs = []
        for side in (1024, 4096):
            timed([BUILD / "bench/weft_generate", "stones", side, self.scratch / str(side)])
            runs.append(self.compress(self.scratch / str(side), "--effort", effort))
        small, large = (run["seconds"] / run["texels"] for run in runs)
        return {"memory_mb": runs[1]["memory_mb"], "seconds": runs[1]["seconds"], "time_per_texel_ratio": round(large / small, 2)}


def summarise(results: dict[str, Row]) -> None:
    for name, rows in results.items():
        if name.startswith("quality"):
            rate = 1e6 * sum(row["core_seconds"] for row in rows.values()) / sum(row["texels"] for row in rows.values())
            print(f"{name}: mean {statistics.mean(row['psnr'] for row in rows.values()):.2f} dB over {len(rows)} materials, "
                  f"{rate:.1f} core-seconds a million texels")
    for name, row in results.get("float", {}).items():
        if name in results.get("quality:5:default", {}):
            loss = 10 * math.log10(results["quality:5:default"][name]["int8_error"] / row["float_error"])
            print(f"{name}: {loss:.2f} dB lost from float to int8")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("measures", nargs="+", help="quality:BPP:EFFORT[:OPTION=VALUE], float, decode, speed, target:DB or size:EFFORT")
    parser.add_argument("--materials", nargs="+", type=Path, default=[BUILD.parent / "data/Stones"], help="folders of maps")
    parser.add_argument("--score", help="an independent scorer: SCORE SOURCE DECODED prints JSON with a psnr")
    parser.add_argument("--baseline", nargs=2, action="append", default=[], metavar=("NAME", "COMMAND"), help="timed by speed")
    parser.add_argument("--release", help="an older weft, against whose default effort quality gives the time and memory")
    parser.add_argument("--rounds", type=int, default=5, help="for speed")
    parser.add_argument("--threads", type=int, help="for quality and target")
    parser.add_argument("--keep", type=Path, help="a folder for the files that quality makes, where decode finds them")
    parser.add_argument("--results", type=Path, default=BUILD / "results.json")
    options = parser.parse_args()
    results = json.loads(options.results.read_text()) if options.results.exists() else {}
    with tempfile.TemporaryDirectory() as scratch:
        bench = Bench(options, Path(scratch))
        measures: dict[str, Callable[..., Row]] = {"quality": bench.quality, "float": bench.in_float, "speed": bench.speed,
                                                   "decode": bench.decode, "target": bench.target,
                                                   "size": lambda _, effort: bench.size(effort)}
        # A material's measures run together, since a shared machine's speed drifts.
        for source in [*options.materials, GENERATED]:
            for measure in options.measures:
                kind, *settings = measure.split(":")
                if (kind == "size") != (source == GENERATED):
                    continue
                row = measures[kind](source, *settings)
                results.setdefault(measure, {})[source.name] = row
                print(measure, source.name, json.dumps(row), flush=True)
                options.results.write_text("{\n" + ",\n".join(
                    f' "{name}": {{\n' + ",\n".join(f"  {json.dumps(key)}: {json.dumps(value)}" for key, value in rows.items()) + "\n }"
                    for name, rows in results.items()) + "\n}\n")
    summarise(results)


if __name__ == "__main__":
    main()
