"""Runs the viewer on lavapipe, with the validation layers on. WEFT_BUILD names a build."""
import json
import math
import os
import subprocess
import sys
import tempfile
import unittest
from pathlib import Path

SOURCE = Path(__file__).resolve().parents[3]
BUILD = Path(os.environ["WEFT_BUILD"])
sys.path.append(str(SOURCE / "tests/support"))
from png_files import read_png, write_png  # noqa: E402, F401

# The viewer's clear colour, once it is mapped to sRGB.
BACKGROUND = [68, 76, 89, 255]


def psnr(first, second):
    """Over the pixels where either picture shows the model."""
    misses = [(a[c] - b[c]) ** 2 for a, b in zip(first, second) if not a == b == BACKGROUND for c in range(3)]
    return 10 * math.log10(255 ** 2 * len(misses) / max(sum(misses), 1e-3))


class ViewerTest(unittest.TestCase):
    viewer = BUILD / "examples/viewer/weft_viewer"

    @classmethod
    def setUpClass(cls):
        folder = tempfile.TemporaryDirectory()
        cls.addClassCleanup(folder.cleanup)
        cls.root = Path(folder.name)
        drivers = ":".join(map(str, Path("/usr/share/vulkan/icd.d").glob("lvp_icd.*.json")))
        # The driver keeps memory to the end of the process.
        cls.environment = {**os.environ, "VK_ICD_FILENAMES": drivers, "MESA_SHADER_CACHE_DIR": folder.name,
                           "XDG_RUNTIME_DIR": folder.name, "ASAN_OPTIONS": "detect_leaks=0"}
        for name in ("DISPLAY", "WAYLAND_DISPLAY"):
            cls.environment.pop(name, None)

    @classmethod
    def run_here(cls, *command, status=0):
        result = subprocess.run([*map(str, command)], cwd=cls.root, env=cls.environment, capture_output=True, text=True)
        assert result.returncode == status, f"{command} gave {result.returncode}\n{result.stdout}{result.stderr}"
        return result

    @classmethod
    def make_sample(cls, side):
        cls.run_here(BUILD / "examples/viewer/weft_viewer_sample", SOURCE / "data/Stones", ".", side)

    @classmethod
    def compress(cls, model, *options):
        """Writes w/model.gltf."""
        cls.run_here(BUILD / "weft", "compress", model, "-o", "w", "--gltf", "w/model.gltf", "--device", "cpu", *options)

    @classmethod
    def report(cls, *options, model="w/model.gltf"):
        result = cls.run_here(cls.viewer, model, "--validate", "--json", *options)
        assert result.stderr == "", result.stderr
        return json.loads(result.stdout)

    @classmethod
    def draw(cls, mode, *options, **model):
        """The pixels, row after row, and the report on that mode."""
        report = cls.report("--mode", mode, "-o", "picture.png", *options, **model)
        return [pixel for row in read_png(cls.root / "picture.png")[1] for pixel in row], report["modes"][mode]

    @classmethod
    def edit(cls, model, change, name):
        content = json.loads((cls.root / model).read_text())
        change(content)
        (cls.root / name).write_text(json.dumps(content))
        return name
