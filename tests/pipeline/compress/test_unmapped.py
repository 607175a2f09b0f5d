"""--discard-unmapped, through each command that takes it."""
import json
import math
import random
import struct
import unittest

from batch_case import QUICK, BatchCase, counts, model_of, write_json
from png_files import read_png, write_png

SIDE = 128
FLAG = "--discard-unmapped"
# A strip of a quarter of the width has a margin of 8 texels on one side.
DROPPED = 1 - (SIDE / 4 + 8) / SIDE


class Unmapped(BatchCase):
    def setUp(self):
        super().setUp()
        generator = random.Random(1)
        write_png(self.assets / "prop/noise.png", SIDE, SIDE, lambda x, y: list(generator.randbytes(3)))
        self.model = self.assets / "prop/prop.gltf"
        self.document = model_of("noise.png")
        self.document["textures"][0]["sampler"] = 0
        self.document.update(
            samplers=[{"wrapS": 33071, "wrapT": 33071}], buffers=[{"uri": "prop.bin", "byteLength": 36}],
            bufferViews=[{"buffer": 0, "byteLength": 32}],
            accessors=[{"bufferView": 0, "componentType": 5126, "count": 4, "type": "VEC2"}],
            meshes=[{"primitives": [{"attributes": {"TEXCOORD_0": 0}, "mode": 5, "material": 0}]}])
        write_json(self.model, self.document)
        self.write_strip(0.25)

    def write_strip(self, right, position=0):
        (self.assets / "prop/prop.bin").write_bytes(struct.pack("<9f", 0, 0, right, 0, 0, 1, right, 1, position))

    def compress(self, name, *options):
        return self.weft("compress", self.model, "-o", name, "--bpp", 8, "--epochs", 30, *options)

    def psnr_of_columns(self, name, columns):
        self.weft("decompress", name, "-o", "out")
        source, decoded = (read_png(path)[1] for path in (self.assets / "prop/noise.png", self.root / "out/noise.png"))
        errors = [(a - b) ** 2 for y in range(SIDE) for x in range(columns) for a, b in zip(source[y][x], decoded[y][x])]
        return 10 * math.log10(255 ** 2 * len(errors) / sum(errors))

    def test_the_used_texels_gain_and_only_they_are_scored(self):
        [whole] = json.loads(self.compress("whole.weft", "--json"))["materials"]
        [used] = json.loads(self.compress("used.weft", FLAG, "--json"))["materials"]
        self.assertNotIn("unmapped_share", whole)
        self.assertEqual(used["unmapped_share"], DROPPED)
        self.assertAlmostEqual(used["psnr"], self.psnr_of_columns("used.weft", 40), 2)
        self.assertGreater(used["psnr"], self.psnr_of_columns("whole.weft", 40) + 1)

        # The comparison finds out how the file was made, and can score another file in the same way.
        for name, options in (("used.weft", []), ("used.weft", [FLAG]), ("whole.weft", [FLAG])):
            report = json.loads(self.weft("compare", self.model, name, "--json", *options))
            self.assertEqual(report["unmapped_share"], DROPPED)
            self.assertAlmostEqual(report["rows"][0]["psnr"], self.psnr_of_columns(name, 40), 2)
        self.assertNotIn("unmapped", self.weft("compare", self.model, "whole.weft"))
        self.assertIn("68.8% of texels", self.weft("compare", self.model, "used.weft", "--html", "a.html"))
        page = (self.root / "a.html").read_text().split('id="report">')[1].split("</script>")[0]
        self.assertLess(max(x for x, _, _ in json.loads(page)["rows"][0]["mips"][0]["regions"]), 40)
        self.write_strip(0.75)
        self.weft("compare", self.model, "used.weft", status=1)
        self.assertIn("has other texels", self.errors)

    def test_the_share_is_shown_and_the_geometry_is_a_dependency(self):
        self.assertIn("68.8% of texels are dropped", self.compress("a.weft", FLAG, "--depfile", "a.d"))
        self.assertIn("prop.bin", (self.root / "a.d").read_text())
        self.assertIn("68.8% of texels are dropped", self.weft("inspect", self.model, FLAG))
        self.assertEqual(json.loads(self.weft("inspect", self.model, FLAG, "--json"))["materials"][0]["unmapped_share"], DROPPED)

    def test_compressed_geometry_gives_the_file_that_no_option_would(self):
        self.document["meshes"][0]["primitives"][0]["extensions"] = {"KHR_draco_mesh_compression": {}}
        write_json(self.model, self.document)
        report = json.loads(self.compress("kept.weft", FLAG, "--json"))
        self.assertEqual(report["materials"][0]["unmapped_share"], 0)
        self.assertRegex("".join(report["warnings"]), "paint0: .*keeps every texel.*KHR_draco_mesh_compression")
        self.compress("whole.weft")
        self.assertEqual((self.root / "kept.weft").read_bytes(), (self.root / "whole.weft").read_bytes())

    def test_a_batch_follows_the_coordinates_and_nothing_else_in_the_buffer(self):
        self.material("wall")
        self.assertEqual(counts(self.batch()), (2, 0, 0))
        report = self.batch(FLAG)
        self.assertEqual([(row["status"], row.get("unmapped_share")) for row in report["materials"]],
                         [("built", DROPPED), ("cached", None)])
        self.assertRegex("".join(report["warnings"]), "keeps every texel of wall")
        self.weft("compress", self.model, "-o", "alone.weft", *QUICK, FLAG)
        self.assertEqual((self.cooked / "prop/prop/paint0.weft").read_bytes(), (self.root / "alone.weft").read_bytes())

        write_json(self.assets / "weft.json", {"rules": [{"match": "*.gltf", "options": {"discard-unmapped": True}}]})
        self.write_strip(0.25, position=1)
        report = self.batch()
        self.assertEqual((counts(report), report["warnings"]), ((0, 2, 0), []))
        self.write_strip(0.5)
        self.assertEqual(self.built(), {"paint0": "its geometry changed"})
        self.write_strip(0.25)
        self.assertEqual(self.batch()["materials"][0]["reason"], "it is in the cache")


if __name__ == "__main__":
    unittest.main()
