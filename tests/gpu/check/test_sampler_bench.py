"""The GLSL sampler's benchmark, on lavapipe or a card, with Vulkan's validation on."""
import os
import subprocess
import tempfile
import unittest
from pathlib import Path

WEFT = Path(os.environ["WEFT"])
FILE = Path(__file__).resolve().parents[2] / "fixtures/v1/mixed.weft"


def bench(weft_folder, *options):
    return subprocess.run([WEFT.parent / "tests/weft_gpu_sampler_bench", FILE, *options], capture_output=True, text=True,
                          env={**os.environ, "PATH": f"{weft_folder}:{os.environ['PATH']}"})


class SamplerBench(unittest.TestCase):
    def test_times_each_way_and_finds_its_pixels_right(self):
        result = bench(WEFT.parent, "150x99", "--software", "--validate")
        self.assertEqual((result.returncode, result.stderr), (0, ""))
        self.assertRegex(result.stdout, r"\| Hardware BC7, bilinear \| \d+\.\d+ \| 1\.0 \| All right \|\n"
                                        r"(\| Weft, .* \| All right \|\n){3}$")

    def test_a_shader_that_reads_the_wrong_texel_gets_no_time(self):
        with tempfile.TemporaryDirectory() as folder:
            wrong = Path(folder, "weft")
            wrong.write_text(f'#!/usr/bin/env bash\n"{WEFT}" "$@"\n'
                             'sed -i "s/uint(y) \\* about.x + uint(x)/uint(x)/" "${!#}"/*.glsl\n')
            wrong.chmod(0o755)
            result = bench(folder, "64x64", "--software")
        self.assertEqual(result.returncode, 1)
        self.assertIn("is wrong at pixel", result.stderr)
        self.assertNotIn("| Weft", result.stdout)


unittest.main()
