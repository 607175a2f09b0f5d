"""The weft program, run as a user runs it."""
import json
import os
import pty
import resource
import signal
import subprocess
import unittest

from command_case import QUICK, WEFT, CommandTest, color
from format_reader import WeftFile
from png_files import read_png, write_png

OLD_OUTPUT = b"WEFT\r\n\x1a\nold"


class RoundTrip(CommandTest):
    def test_maps_come_back_with_their_names_channels_and_depth(self):
        made = self.report("compress", self.source, "-o", "a.weft", "--bpp", 20, "--epochs", 150)["materials"][0]
        self.assertEqual(made["bytes"], (self.root / "a.weft").stat().st_size)
        self.assertLessEqual(made["bpp"], 20)
        self.assertGreater(made["psnr"], 22)
        self.weft("decompress", "a.weft", "-o", "out")
        self.assertEqual(self.names("out"), self.names("wall"))
        shapes = {name: read_png(self.root / f"out/wall_{name}.png") for name in ("Color", "Roughness", "Height")}
        self.assertEqual({name: (depth, len(rows), len(rows[0]), len(rows[0][0])) for name, (depth, rows) in shapes.items()},
                         {"Color": (8, 40, 52, 3), "Roughness": (8, 40, 52, 1), "Height": (16, 40, 52, 1)})
        info = self.report("info", "a.weft")
        self.assertEqual((info["width"], info["mips"], info["shape"]["name"]), (52, 6, made["shape"]))
        self.assertAlmostEqual(info["psnr"], made["psnr"], delta=0.006)
        self.assertIn("checksums verified", self.weft("info", "a.weft").stdout)

    def test_a_decoder_written_from_the_format_page_agrees(self):
        for options in (("--shape", "cell-l-f9c6", "--plain", "roughness"), ("--shape", "uniform-l-f4c3", "--mips-per-tier", 2)):
            self.weft("compress", self.source, "-o", "a.weft", *QUICK, *options)
            self.weft("decompress", "a.weft", "-o", "out", "--mip", "all")
            file = WeftFile((self.root / "a.weft").read_bytes())
            for mip in range(6):
                width, height = file.size(mip)
                images = {name: read_png(self.root / "out" / f"{name}{f'.mip{mip}' if mip else ''}.png") for name in file.texel(0, 0, 0)}
                for x, y in {(i * 7 % width, i * 11 % height) for i in range(12)} | {(width - 1, height - 1)}:
                    for name, values in file.texel(mip, x, y).items():
                        depth, rows = images[name]
                        self.assertEqual([round(v * (2 ** depth - 1)) for v in values], rows[y][x], (options, name, mip, x, y))

    def test_inspect_shows_roles_and_writes_a_manifest_that_gives_the_same_file(self):
        self.assertRegex(self.weft("inspect", self.source).stdout, "wall_Roughness.*roughness")
        self.weft("inspect", self.source, "--manifest", "m.json", "--dump", "reference")
        self.assertIn("wall_Height.mip5.exr", self.names("reference"))
        self.weft("compress", self.source, "-o", "a.weft", *QUICK)
        self.weft("compress", "-", "-o", "b.weft", *QUICK, input=(self.root / "m.json").read_text())
        self.assertEqual((self.root / "a.weft").read_bytes(), (self.root / "b.weft").read_bytes())

    def test_files_of_one_name_in_two_folders_are_two_materials(self):
        for folder in ("wood", "stone"):
            write_png(self.root / folder / "color.png", 52, 40, color)
        self.weft("compress", "wood/color.png", "stone/color.png", "-o", "out", *QUICK)
        self.assertEqual(self.names("out"), ["stone.weft", "wood.weft"])

    def test_an_output_that_is_a_link_stays_one(self):
        (self.root / "link.weft").symlink_to("real.weft")
        self.weft("compress", self.source, "-o", "link.weft", *QUICK)
        self.assertTrue((self.root / "link.weft").is_symlink())
        self.weft("info", "real.weft")

    def test_layouts_count_against_the_budget(self):
        write_png(self.root / "floor_Color.png", 256, 256, color)
        made = self.report("compress", "floor_Color.png", "-o", "a.weft", "--bpp", 5, "--layout", "sm_89", "--epochs", 1)["materials"][0]
        self.assertEqual(made["bytes"], (self.root / "a.weft").stat().st_size)
        self.assertLessEqual(made["bpp"], 5)
        self.assertTrue(self.report("info", "a.weft")["layouts"])
        self.weft("pack", "a.weft", "-o", "b.weft", "--layout", "none")
        self.assertLess((self.root / "b.weft").stat().st_size, made["bytes"])

    def test_the_format_follows_its_option_or_the_shape(self):
        write_png(self.root / "floor_Color.png", 256, 256, color)
        for options, version, shape in ((("--bpp", 6.3), 2, "tiled-m"), (("--format-version", 1), 1, "cell-"),
                                        (("--shape", "cell-xs-f2c1"), 1, "cell-xs-f2c1"),
                                        (("--shape", "tiled-s", "--bpp", 6.3), 2, "tiled-s")):
            with self.subTest(options):
                self.weft("compress", "floor_Color.png", "-o", "a.weft", "--epochs", 1, *options)
                info = self.report("info", "a.weft")
                self.assertEqual((info["format_version"], info["shape"]["name"][:len(shape)]), (version, shape))
                if version == 2:
                    self.assertTrue(0.99 * 6.3 <= info["bpp"] <= 6.3, info["bpp"])
                    self.assertEqual(sum(group["tiles"] for group in info["tiers"][0]["classes"]), 16 * 16)
        for options, cause in ((("--shape", "cell-xs-f2c1", "--bpp", 3), "fixed size"),
                               (("--match", "bc1", "--shape", "cell-xs-f2c1"), "fixed size"),
                               (("--shape", "tiled-s", "--format-version", 1), "format version 2"),
                               (("--format-version", 3), "format-version")):
            self.assertIn(cause, self.weft("compress", "floor_Color.png", "-o", "b.weft", *options, status=2).stderr)
        self.assertEqual([shape["name"] for shape in self.report("shapes")["shapes"][:3]], ["tiled-m", "tiled-l", "tiled-xs"])

    def test_one_mip_as_exr(self):
        self.weft("compress", self.source / "wall_Color.png", "-o", "a.weft", *QUICK)
        report = self.report("decompress", "a.weft", "-o", "out", "--mip", 2, "--format", "exr")
        self.assertEqual(report["files"], ["out/wall_Color.mip2.exr"])
        self.assertIn("mips are 0 to 5", self.weft("decompress", "a.weft", "-o", "no", "--mip", 6, status=1).stderr)
        self.assertEqual(self.names(), ["a.weft", "out", "wall"])

    def test_a_constant_material_gives_valid_json(self):
        write_png(self.root / "flat/flat_Color.png", 1, 1, lambda x, y: [200, 100, 50])
        report = self.report("compress", "flat", "-o", "a.weft")
        self.assertEqual(report["materials"][0]["psnr"], 100)
        self.assertIn("smallest", report["warnings"][-1])

    def test_awkward_paths_work_and_change_no_byte_between_thread_counts(self):
        write_png(self.root / "my textures/漢字 é/a b#1%.png", 52, 40, color)
        for threads in (1, 7):
            self.weft("compress", "my textures/漢字 é", "-o", f"my textures/{threads} é.weft", "--bpp", 12, "--threads", threads, *QUICK)
        self.assertEqual(*[(self.root / f"my textures/{n} é.weft").read_bytes() for n in (1, 7)])
        self.weft("decompress", "my textures/1 é.weft", "-o", "out é")
        self.assertEqual(self.names("out é"), ["a b#1%.png"])

    def test_normals_and_cut_outs_get_their_own_measures(self):
        write_png(self.source / "wall_NormalGL.png", 52, 40, lambda x, y: [100 + x, 110 + y, 250])
        write_png(self.source / "wall_Opacity.png", 52, 40, lambda x, y: [255 * (x > y)])
        report = self.report("compress", self.source, "-o", "a.weft", "--bpp", 20, "--epochs", 150)
        maps = {m["name"]: m for m in report["materials"][0]["maps"]}
        self.assertTrue(0 < maps["wall_NormalGL"]["angular_error"]["mean_degrees"] < 5)
        self.assertLess(maps["wall_Opacity"]["flipped_share"], 0.02)
        self.assertEqual(set(maps["wall_Color"]), {"name", "psnr"})

    def test_a_model_gets_a_file_for_its_textures_and_a_copy_that_points_at_it(self):
        model = {"asset": {"version": "2.0"}, "images": [{"uri": "wall/wall_Color.png"}], "textures": [{"source": 0}],
                 "materials": [{"name": "paint", "pbrMetallicRoughness": {"baseColorTexture": {"index": 0}}}]}
        (self.root / "m.gltf").write_text(json.dumps(model))
        self.weft("compress", "m.gltf", "-o", "cooked", "--gltf", "cooked/m.gltf", *QUICK)
        self.assertEqual(self.names("cooked"), ["m.gltf", "paint.weft"])
        self.assertIn('"paint.weft"', (self.root / "cooked/m.gltf").read_text())


class Failures(CommandTest):
    def test_bad_usage_exits_2(self):
        for options in (("--bpp", 0.5), ("--bpp", 25), ("--bpp", "nan"), ("--bpp", 5, "--psnr", 40), ("--shape", "round"),
                        ("--effort", "some"), ("--threads", 0), ("--mips-per-tier", 4)):
            self.assertIn(options[0], self.report("compress", self.source, "-o", "a.weft", *options, status=2)["error"])
        self.weft("compress", self.source, "-o", "", status=2)
        self.assertIn("squeeze is not a command", self.weft("squeeze", status=2).stderr)
        self.assertEqual(self.names(), ["wall"])

    def test_a_damaged_file_is_refused_by_name_and_cause(self):
        self.weft("compress", self.source, "-o", "a.weft", *QUICK)
        good = (self.root / "a.weft").read_bytes()
        for data, cause in ((good[:-1], "truncated"), (good[:-1] + bytes([good[-1] ^ 1]), "checksum"), (b"", "empty"),
                            (good[:8] + b"\3" + good[9:], "version 3 is newer"), (b"GIF89a" * 99, "not a .weft file")):
            (self.root / "b.weft").write_bytes(data)
            for command in (("info", "b.weft"), ("decompress", "b.weft", "-o", "out")):
                self.assertRegex(self.weft(*command, status=1).stderr, f"b.weft: .*{cause}")
        self.assertRegex(self.weft("info", "c.weft", status=1).stderr, "c.weft: .*No such file")
        self.assertNotIn("out", self.names())

    def test_a_missed_target_writes_the_best_file_and_exits_1(self):
        report = self.report("compress", self.source, "-o", "a.weft", "--psnr", 90, *QUICK, status=1)
        self.assertFalse(report["materials"][0]["target_met"])
        self.assertIn("short of the target", report["errors"][0])
        self.weft("info", "a.weft")

    def test_one_bad_material_does_not_stop_the_others(self):
        self.material("door", "wall")
        broken = self.source / "door_Color.png"
        broken.write_bytes(broken.read_bytes()[:200])
        self.assertIn("give -o a folder", self.weft("compress", self.source, "-o", "a.weft", status=1).stderr)
        self.assertIn("door_Color.png", self.weft("compress", self.source, "-o", "out", *QUICK, status=1).stderr)
        self.assertEqual(self.names("out"), ["wall.weft"])

    def test_no_command_overwrites_its_input(self):
        before = (self.source / "wall_Color.png").read_bytes()
        self.assertIn("is an input", self.weft("compress", self.source, "-o", "wall/../wall/wall_Color.png", status=1).stderr)
        self.assertEqual((self.source / "wall_Color.png").read_bytes(), before)
        self.weft("compress", self.source, "-o", "out/wall_Color.png", *QUICK)
        self.assertIn("is an input", self.weft("decompress", "out/wall_Color.png", "-o", "out", status=1).stderr)
        self.assertEqual(self.names("out"), ["wall_Color.png"])

    def test_decompress_replaces_its_own_images_and_spares_the_sources(self):
        def contents():
            return {path.name: path.read_bytes() for path in self.source.iterdir()}
        self.weft("compress", self.source, "-o", "a.weft", *QUICK)
        sources = contents()
        self.assertRegex(self.weft("decompress", "a.weft", "-o", self.source, status=1).stderr, r"wall_\w+.png: .*--replace")
        self.assertEqual(contents(), sources)
        self.weft("decompress", "a.weft", "-o", self.source, "--replace")
        self.assertNotEqual(contents(), sources)
        for kind in ("png", "exr", "dds"):
            command = ("decompress", "a.weft", "-o", kind, "--format", kind)
            self.weft(*command)
            self.weft(*command)
            image = self.root / kind / f"wall_Height.{kind}"
            image.write_bytes(image.read_bytes().replace(b"Weft", b"Else"))
            self.assertIn(image.name, self.weft(*command, status=1).stderr)

    def test_an_original_is_spared_whatever_its_content_and_by_a_dump_too(self):
        self.weft("compress", self.source, "-o", "a.weft", *QUICK)
        original = self.root / "out/wall_Color.exr"
        original.parent.mkdir()
        jpeg = b"\xff\xd8\xff\xe0 under the wrong extension"
        for command in (("decompress", "a.weft", "-o", "out", "--format", "exr"), ("inspect", self.source, "--dump", "out")):
            original.write_bytes(jpeg)
            self.assertIn("wall_Color.exr: Weft did not write", self.weft(*command, status=1).stderr)
            self.assertEqual(original.read_bytes(), jpeg)
            self.weft(*command, "--replace")
            self.assertNotEqual(original.read_bytes(), jpeg)
            self.weft(*command)

    def test_a_stored_name_cannot_leave_the_output_folder(self):
        (self.root / "m.json").write_text(json.dumps({"textures": [{"fileName": "wall/wall_Color.png", "name": "../up"}]}))
        self.weft("compress", "m.json", "-o", "a.weft", *QUICK)
        self.weft("decompress", "a.weft", "-o", "out")
        self.assertEqual(self.names(), ["a.weft", "m.json", "out", "wall"])
        self.assertEqual(len(self.names("out")), 1)

    def test_a_full_disk_leaves_the_old_output_whole(self):
        (self.root / "a.weft").write_bytes(OLD_OUTPUT)
        result = self.weft("compress", self.source, "-o", "a.weft", *QUICK, status=1,
                           preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (500, 500)))
        self.assertIn("a.weft: cannot write", result.stderr)
        self.assertEqual((self.root / "a.weft").read_bytes(), OLD_OUTPUT)
        self.assertEqual(self.names(), ["a.weft", "wall"])

    @unittest.skipIf(os.environ.get("WEFT_SANITIZED") == "ON", "the sanitizer reserves more than the limit")
    def test_a_job_too_large_for_memory_is_refused_with_its_need(self):
        (self.root / "m.json").write_text(json.dumps({"width": 16384, "height": 16384, "textures": [{"fileName": "wall/wall_Color.png"}]}))
        result = self.weft("compress", "m.json", "-o", "a.weft", "--threads", 2, status=1,
                           preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_AS, (1 << 30, 1 << 30)))
        self.assertRegex(result.stderr, r"needs about \d{5} MB of memory")

    def test_the_bar_shows_time_left_and_a_signal_leaves_the_old_output_whole(self):
        (self.root / "a.weft").write_bytes(OLD_OUTPUT)
        for sent, status in ((signal.SIGINT, 130), (signal.SIGKILL, -signal.SIGKILL)):
            screen, terminal = pty.openpty()
            with subprocess.Popen([WEFT, "compress", "wall", "-o", "a.weft", "--bpp", "20", "--epochs", "100000"],
                                  cwd=self.root, stderr=terminal) as process:
                os.close(terminal)
                shown = b""
                while b" left" not in shown:
                    shown += os.read(screen, 4096)
                process.send_signal(sent)
                self.assertEqual(process.wait(), status)
            os.close(screen)
            self.assertRegex(shown.decode(), r"wall training \[[# ]+\] +\d+%, \w+ left")
            self.assertEqual((self.root / "a.weft").read_bytes(), OLD_OUTPUT)
            self.assertEqual(self.names(), ["a.weft", "wall"])
