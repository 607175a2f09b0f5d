"""The examples in examples/networks, by the three commands that each one's first comment gives."""
import os
import re
import shutil
import subprocess
import tempfile
import unittest
from pathlib import Path

import numpy
import OpenImageIO

ROOT = Path(__file__).resolve().parents[3]


def pixels(path):
    return OpenImageIO.ImageBuf(str(path)).get_pixels()[:, :, :3]


def error(a, b):
    return numpy.sqrt(numpy.mean((a - b) ** 2))


class Examples(unittest.TestCase):
    def picture_from(self, source):
        with tempfile.TemporaryDirectory() as temporary:
            folder = shutil.copytree(ROOT / "examples/networks", Path(temporary, "networks"))
            commands = re.findall(r"^//   (.+)$", (folder / source).read_text(), re.MULTILINE)
            self.assertEqual(len(commands), 3)
            path = f"{Path(os.environ['WEFT']).parent}:{os.environ['PATH']}"
            for command in commands:
                subprocess.run(command, shell=True, check=True, cwd=folder, env={**os.environ, "PATH": path}, stdout=subprocess.DEVNULL)
            return pixels(folder / commands[-1].split()[-1])

    def test_the_fused_network_paints_the_corner_that_it_learned(self):
        picture = self.picture_from("stones.cpp")
        nearest = ((numpy.arange(160) + 0.5) * len(picture) / 160).astype(int)
        corner = pixels(ROOT / "data/Stones/Stones_Color.png")[:160, :160]
        self.assertLess(error(picture[nearest][:, nearest], corner), 0.5 * error(corner.mean((0, 1)), corner))

    def test_the_convolutions_take_the_noise_from_the_sky(self):
        noisy, clean = (half[4:40, 4:-4] for half in numpy.split(self.picture_from("denoise.cpp"), 2, axis=1))
        sky = numpy.array([0.3, 0.45, 0.7]) + numpy.arange(4, 40)[:, None, None] / 700
        self.assertLess(error(clean, sky), 0.5 * error(noisy, sky))


unittest.main()
