"""Real materials, from the folder that WEFT_CORPUS names. Exits 77, a skip, if there is none."""
import json
import os
import subprocess
import sys
import tempfile
import unittest
from pathlib import Path

CORPUS = Path(os.environ["WEFT_CORPUS"])


def compress(source, *options):
    with tempfile.TemporaryDirectory() as folder:
        command = [os.environ["WEFT"], "compress", source, "-o", folder, "--json", *options]
        return json.loads(subprocess.run(command, stdout=subprocess.PIPE, check=True).stdout)["materials"]


class Corpus(unittest.TestCase):
    def test_a_cut_out_keeps_its_quality_its_edge_and_its_mips(self):
        [leaves] = compress(CORPUS / "materials/LeafSet021", "--bpp", "5", "--alpha-cutoff", "0.5")
        self.assertLessEqual(leaves["bpp"], 5)
        self.assertGreater(leaves["psnr"], 44.21)
        self.assertLess(max(m.get("flipped_share", 0) for m in leaves["maps"]), 0.002)
        self.assertGreater(min(leaves["mip_psnr"][1:3]), leaves["psnr"] - 1)
        self.assertGreater(min(leaves["mip_psnr"][3:5]), leaves["psnr"] - 8)

    def test_a_model_gets_one_file_for_each_set_of_textures(self):
        materials = compress(CORPUS / "models/FlightHelmet/FlightHelmet.gltf", "--effort", "fast")
        self.assertEqual(len(materials), 5)
        self.assertGreater(min(material["psnr"] for material in materials), 28)


if __name__ == "__main__":
    if not CORPUS.is_dir():
        print(f"skipped: there is no corpus at {CORPUS}")
        sys.exit(77)
    unittest.main()
