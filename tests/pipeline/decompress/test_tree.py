"""`weft decompress` of a cooked tree, and KTX2."""
import json
import os
import shutil
import unittest

from batch_case import AWKWARD, QUICK, BatchCase, files_under, write_json
from ktx2_reader import read_ktx2
from png_files import write_png


class Ktx2(BatchCase):
    def test_every_format_holds_the_blocks_of_the_dds_file_at_every_mip(self):
        formats = {"BC1_RGBA_SRGB": ("BC1", True), "BC1_RGBA_UNORM": ("BC1", False), "BC3_SRGB": ("BC3", True), "BC3_UNORM": ("BC3", False),
                   "BC4_UNORM": ("BC4", False), "BC5_UNORM": ("BC5", False), "BC6H_UFLOAT": ("BC6H", False), "BC7_SRGB": ("BC7", True),
                   "BC7_UNORM": ("BC7", False)}
        for n, name in enumerate(formats):
            write_png(self.assets / f"{name}.png", 37, 21, lambda x, y: [6 * x, 11 * y, 20 * n])
        write_json(self.assets / "all.json", {"textures": [
            {"fileName": f"{name}.png", "bcFormat": blocks, "isSRGB": srgb} for name, (blocks, srgb) in formats.items()]})
        self.weft("compress", self.assets / "all.json", "-o", "a.weft", *QUICK)
        for mip, size, count in ((0, (37, 21), 6), (2, (9, 5), 4)):
            for kind in ("dds", "ktx2"):
                self.weft("decompress", "a.weft", "-o", "out", "--format", kind, "--mip", mip)
            for name in formats:
                stem = name + (".mip2" if mip else "")
                file, dds = read_ktx2(self.root / f"out/{stem}.ktx2"), (self.root / f"out/{stem}.dds").read_bytes()
                self.assertEqual((file.format, (file.width, file.height), len(file.levels)), (name, size, count))
                self.assertEqual(b"".join(file.levels), dds[148 if dds[84:88] == b"DX10" else 128:], name)
                self.assertRegex(file.entries["KTXwriter"], b"^Weft.*\0$")
        self.weft("decompress", "a.weft", "-o", "out", "--format", "ktx2", "--no-srgb-tag")
        self.assertEqual(read_ktx2(self.root / "out/BC7_SRGB.ktx2").format, "BC7_UNORM")


class Tree(BatchCase):
    NAMES = ("top", "walls/brick", f"{AWKWARD}/deep/tile")

    def setUp(self):
        super().setUp()
        for name in self.NAMES:
            self.material(name)
        self.batch()
        self.out = self.root / "out"

    def export(self, *arguments, status=0, tree=None):
        return json.loads(self.weft("decompress", tree or self.cooked, "-o", self.out, *arguments, "--json", status=status))

    def counts(self, *arguments, **options):
        report = self.export(*arguments, **options)
        return report["written"], report["up_to_date"], report["failed"]

    def test_each_material_gets_the_files_that_it_would_alone(self):
        for kind in ("png", "dds", "ktx2"):
            report = self.export("--format", kind)
            for name in self.NAMES:
                self.weft("decompress", self.cooked / f"{name}.weft", "-o", self.root / "alone" / name, "--format", kind)
            expected = files_under(self.root / "alone", f"*.{kind}")
            self.assertEqual(files_under(self.out, f"*.{kind}"), expected)
            self.assertEqual(sorted(report["files"]), sorted(str(self.out / name) for name in expected))
            self.assertEqual(len(expected), 6)
        self.assertEqual([self.counts("--format", kind) for kind in ("png", "dds", "ktx2")], [(0, 3, 0)] * 3)

    def test_only_what_changed_is_written_again(self):
        self.assertEqual(self.counts(), (3, 0, 0))
        shutil.copytree(self.cooked, self.root / "checkout", copy_function=shutil.copyfile)
        self.assertEqual(self.counts(tree=self.root / "checkout"), (0, 3, 0))
        self.image("top_Color.png", changed=90)
        self.batch()
        self.assertEqual(self.export()["files"], [str(self.out / f"top/top_{name}.png") for name in ("Color", "NormalGL")])
        before = files_under(self.out, "*.png")
        (self.out / "walls/brick/brick_Color.png").unlink()
        (self.out / "top/top_Color.png").write_bytes(before["top/top_Color.png"][:-20])
        self.assertEqual(self.counts(), (2, 1, 0))
        self.assertEqual(files_under(self.out, "*.png"), before)
        for n, record in enumerate(files_under(self.out, "*.done")):
            (self.out / record).write_bytes((b"", b"\xff" * 40, b"\xa0")[n])
        self.assertEqual([self.counts(), self.counts()], [(3, 0, 0), (0, 3, 0)])

    def test_a_map_that_is_gone_goes_and_a_material_that_is_gone_waits_for_prune(self):
        self.export()
        for name in ("top_NormalGL", "walls/brick_Color", "walls/brick_NormalGL"):
            (self.assets / f"{name}.png").unlink()
        self.batch("--prune")
        edited = self.out / "walls/brick/brick_Color.png"
        edited.write_bytes(edited.read_bytes() + b"mine")
        report = self.export()
        self.assertEqual((report["stale"], report["pruned"]), ([str(self.out / "walls/brick/brick_NormalGL.png")], []))
        self.assertEqual(os.listdir(self.out / "top"), ["top_Color.png"])
        self.assertEqual(self.export("--prune")["pruned"], report["stale"])
        self.assertEqual((os.listdir(edited.parent), self.export()["stale"]), ([edited.name], []))

    def test_a_bad_file_or_an_artists_image_fails_only_its_own_material(self):
        (self.cooked / "cut.weft").write_bytes((self.cooked / "top.weft").read_bytes()[:200])
        (self.cooked / "._top.weft").write_bytes(b"what macOS leaves")
        (self.cooked / "walls/circle").symlink_to(self.cooked)
        (self.out / "top").mkdir(parents=True)
        shutil.copy(self.assets / "top_Color.png", self.out / "top")
        self.assertEqual(self.counts(status=1), (2, 0, 2))
        self.assertRegex(self.errors, r"(?s)cut.weft: .*truncated.*top_Color.png: .*--replace")
        self.assertEqual(files_under(self.out / "top", "*"), {"top_Color.png": (self.assets / "top_Color.png").read_bytes()})
        self.assertEqual(self.counts("--replace", status=1), (1, 2, 1))

    def test_a_small_material_gives_its_last_mip_and_the_output_may_lie_in_the_tree(self):
        self.out = self.cooked / "images"
        self.assertEqual(self.export("--mip", 9)["files"][-1], str(self.out / "walls/brick/brick_NormalGL.mip4.png"))
        self.assertIn("0 written, 3 up to date, 0 failed", self.weft("decompress", self.cooked, "-o", self.out, "--mip", 9))

    def test_a_request_that_cannot_work_is_refused_with_nothing_written(self):
        self.assertIn("has no .weft files", self.export(tree=self.assets, status=1)["error"])
        self.assertIn("--prune", self.export("--prune", tree=self.cooked / "top.weft", status=2)["error"])
        self.assertFalse(self.out.exists())
        self.out.write_text("mine")
        self.assertIn("is not a folder", self.export(status=1)["error"])


if __name__ == "__main__":
    unittest.main()
