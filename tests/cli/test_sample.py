"""The sample in data/, which every clone has, as a material, as a model's textures and in a batch."""
import json
import math
import shutil
import subprocess
import tempfile
import unittest
from pathlib import Path

from command_case import WEFT
from png_files import read_png

STONES = Path(__file__).resolve().parents[2] / "data/Stones"
OPTIONS = ("--bpp", "5", "--effort", "fast", "--device", "cpu", "--threads", "1")
# What these options reach, in dB. The slack is for processors with no fused multiply-add.
MARKS = {"Stones": 40.92, "paving": 43.10}
SLACK = 0.15

PAVING = {"pbrMetallicRoughness": {"baseColorTexture": {"index": 0}}, "normalTexture": {"index": 1}, "occlusionTexture": {"index": 2}}
MODEL = {"asset": {"version": "2.0"},
         "images": [{"uri": f"Stones_{name}.png"} for name in ("Color", "NormalGL", "AmbientOcclusion")],
         "textures": [{"source": i} for i in range(3)],
         "materials": [{"name": "paving", **PAVING}, {"name": "wet paving", **PAVING}]}


def channel_errors(first, second):
    """The mean squared error of each channel."""
    (depth, rows), (other_depth, other_rows) = read_png(first), read_png(second)
    assert depth == other_depth, second
    planes = [zip(*(texel for row in image for texel in row)) for image in (rows, other_rows)]
    return [(math.dist(a, b) / (2 ** depth - 1)) ** 2 / len(a) for a, b in zip(*planes, strict=True)]


class Sample(unittest.TestCase):
    @classmethod
    def setUpClass(cls):
        folder = tempfile.TemporaryDirectory()
        cls.addClassCleanup(folder.cleanup)
        cls.root = Path(folder.name)
        shutil.copytree(STONES, cls.root / "assets/Stones")
        (cls.root / "assets/yard").mkdir()
        for image in MODEL["images"]:
            shutil.copy(STONES / image["uri"], cls.root / "assets/yard")
        (cls.root / "assets/yard/yard.gltf").write_text(json.dumps(MODEL))
        [cls.material] = cls.report("compress", "assets/Stones", "-o", "made/Stones.weft", *OPTIONS)["materials"]
        cls.model = cls.report("compress", "assets/yard/yard.gltf", "-o", "made", "--gltf", "made/yard.gltf", *OPTIONS)["materials"]

    @classmethod
    def report(cls, *arguments):
        return json.loads(subprocess.run([WEFT, *arguments, "--json"], cwd=cls.root, stdout=subprocess.PIPE, check=True).stdout)

    def test_the_maps_come_back_with_the_quality_that_was_reported(self):
        self.assertLessEqual(8 * (self.root / "made/Stones.weft").stat().st_size, 5 * 512 * 512)
        self.report("decompress", "made/Stones.weft", "-o", "maps")
        errors = [error for source in STONES.iterdir() for error in channel_errors(source, self.root / "maps" / source.name)]
        psnr = -10 * math.log10(sum(errors) / len(errors))
        self.assertGreater(psnr, MARKS["Stones"] - SLACK)
        self.assertAlmostEqual(self.material["psnr"], psnr, delta=0.01)

    def test_a_models_materials_share_the_file_of_their_textures(self):
        self.assertEqual([made["name"] for made in self.model], ["paving"])
        self.assertLessEqual(self.model[0]["bpp"], 5)
        self.assertGreater(self.model[0]["psnr"], MARKS["paving"] - SLACK)
        written = json.loads((self.root / "made/yard.gltf").read_text())
        files = written["extensions"]["WEFT_compressed_textures"]["files"]
        self.assertEqual([files[material["extensions"]["WEFT_compressed_textures"]["sets"][0]["file"]]["uri"]
                          for material in written["materials"]], ["paving.weft", "paving.weft"])

    def test_a_batch_writes_the_same_files_and_builds_them_once(self):
        for built, cached in ((2, 0), (0, 2)):
            report = self.report("batch", "assets", "-o", "cooked", "--cache", "cache", *OPTIONS)
            self.assertEqual((report["built"], report["cached"], report["failed"]), (built, cached, 0))
        cooked, made = ({file.name: file.read_bytes() for file in (self.root / folder).rglob("*.weft")} for folder in ("cooked", "made"))
        self.assertEqual(sorted(cooked), sorted(made))
        self.assertEqual([name for name in made if cooked[name] != made[name]], [])
