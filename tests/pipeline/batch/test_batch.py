"""What `weft batch` finds, which options each material gets, and what it reports."""
import base64
import json
import re

from batch_case import QUICK, BatchCase, counts, files_under, model_of, write_json

# A use of each of compress's options that changes the file.
SAMPLES = {
    "format-version": 1, "gpu-bytes": "64K",
    "bpp": 20, "psnr": 30, "shape": "cell-l-f9c6", "mips-per-tier": 1, "effort": "fast", "epochs": 5, "perceptual": True,
    "seed": 7, "source-normals": "directx", "normals": "directx", "microsurface": "gloss", "pack": "ORM",
    "wrap": "repeat", "alpha-cutoff": 0.25, "discard-hidden": True, "weight": "normal=2", "min-psnr": "normal=20",
    "plain": "normal", "match": "bc1", "keep-bcn": "normal=bc5", "layout": "dot4,sm_89"}
# These say where files go or how the machine is used, and are not for one material.
OF_THE_RUN = {"help", "output", "gltf", "strip-textures", "json", "device", "threads"}


class Finding(BatchCase):
    def test_the_output_mirrors_folders_manifests_and_models_and_matches_compress(self):
        self.material("walls/brick")
        self.material("walls/stone")
        self.material("walls/old/moss")
        self.image("shared/ivy_Color.png")
        self.image("shared/ivy_NormalDX.png")
        self.image("cars/maps/body.png")
        write_json(self.assets / "plants/ivy.json", {"textures": [{"fileName": "../shared/ivy_Color.png", "isSRGB": True}]})
        embedded = "data:;base64," + base64.b64encode((self.assets / "cars/maps/body.png").read_bytes()).decode()
        write_json(self.assets / "cars/van.gltf", model_of("maps/body.png"))
        write_json(self.assets / "cars/bus.gltf", model_of(embedded))
        write_json(self.assets / "cars/manifest.json", {"dependencies": {}})
        for clutter in (".git/a_Color.png", "__MACOSX/a_Color.png", "shots/screenshot.png"):
            self.image(clutter)
        report = self.batch("--bpp", 20)
        made = files_under(self.cooked)
        self.assertEqual(sorted(made), ["cars/bus/paint0.weft", "cars/van/paint0.weft", "plants/ivy.weft",
                                        "walls/brick.weft", "walls/old/moss.weft", "walls/stone.weft"])
        self.assertEqual(counts(report), (6, 0, 0))
        self.assertRegex("".join(report["warnings"]), "ivy_NormalDX.png: skipped")
        for source, output in (("walls", "walls/"), ("cars/bus.gltf", "cars/bus/"), ("plants/ivy.json", "plants/")):
            self.weft("compress", self.assets / source, "-o", f"alone/{output}", "--bpp", 20, *QUICK)
        alone = files_under(self.root / "alone")
        self.assertEqual(len(alone), 4)
        self.assertEqual(alone, {name: made[name] for name in alone})

    def test_a_manifest_takes_the_place_of_the_model_that_it_was_written_from(self):
        self.image("car/body.png")
        write_json(self.assets / "car/car.gltf", model_of("body.png"))
        self.weft("inspect", self.assets / "car/car.gltf", "--manifest", self.assets / "car/edited.json")
        self.assertEqual([row["source"] for row in self.batch()["materials"]], [str(self.assets / "car/edited.json")])

    def test_models_are_written_on_request(self):
        self.image("car/body.png")
        write_json(self.assets / "car/car.gltf", model_of("body.png"))
        self.assertEqual(self.batch("--gltf")["gltf"], [str(self.cooked / "car/car/car.gltf")])
        model = json.loads((self.cooked / "car/car/car.gltf").read_text())
        self.assertEqual(model["extensions"]["WEFT_compressed_textures"]["files"], [{"uri": "paint0.weft"}])
        self.assertEqual(model["images"], [{"uri": "../../../assets/car/body.png"}])
        self.assertIn("is the input", self.batch("--gltf", output=self.assets, status=1)["error"])

    def test_one_output_for_two_materials_is_an_error_before_any_work(self):
        self.material("a/wall")
        self.material("b/door")
        self.image("a/other/x.png")
        write_json(self.assets / "a/Wall.json", {"textures": [{"fileName": "other/x.png"}]})
        self.assertRegex(self.batch(status=1)["error"], r"one output.*\n.*a/wall.weft: from .*Wall.json and from .*assets/a")
        self.assertEqual([path.name for path in self.root.iterdir()], ["assets"])

    def test_loops_of_links_and_an_output_inside_the_input_do_no_harm(self):
        self.material("a/wall")
        self.material("../library/door")
        for link, target in (("a/top", ".."), ("a/self", "self"), ("above", ".."), ("twin", "a"), ("linked", "../library"),
                             ("../library/back", "../assets"), ("../library/round", ".")):
            (self.assets / link).symlink_to(target)
        self.cooked = self.assets / "cooked"
        self.image("cooked/left_Color.png")
        for expected in ((2, 0, 0), (0, 2, 0)):
            self.assertEqual(counts(self.batch("--cache", self.assets / "cache")), expected)
        self.assertEqual(sorted(files_under(self.cooked)), ["a/wall.weft", "linked/door.weft"])

    def test_an_empty_tree_is_an_error_and_prunes_nothing(self):
        self.material("wall")
        self.batch()
        self.assets = self.root / "not mounted"
        self.assertIn("not a folder", self.batch("--prune", status=1)["error"])
        self.assets.mkdir()
        self.assertIn("holds no materials", self.batch("--prune", status=1)["error"])
        self.assertEqual(list(files_under(self.cooked)), ["wall.weft"])


class Settings(BatchCase):
    def options_of(self, command):
        return set(re.findall(r"^  (?:-\w,)?--([a-z-]+)", self.weft(command, "--help"), re.MULTILINE))

    def test_a_budget_replaces_a_shape_of_format_1_and_goes_with_a_tiled_one(self):
        self.material("wall", side=64)
        for shape, made in (("cell-s-f4c3", "tiled-xs"), ("tiled-s", "tiled-s")):
            write_json(self.assets / "weft.json",
                       {"options": {"epochs": 1, "shape": shape}, "rules": [{"match": "wall", "options": {"bpp": 14}}]})
            [row] = self.batch(quick=())["materials"]
            self.assertEqual(row["shape"], made)
            self.assertLessEqual(row["bpp"], 14)

    def test_options_that_disagree_name_the_material(self):
        self.material("wall", side=8)
        write_json(self.assets / "weft.json",
                   {"options": {"format-version": 1}, "rules": [{"match": "wall", "options": {"shape": "tiled-xs"}}]})
        self.assertRegex(self.start_batch(quick=()).communicate()[1], "wall.*weft.json.*format version 2")

    def test_every_option_of_compress_works_on_the_command_line_and_in_the_file_and_is_in_the_key(self):
        self.assertEqual(self.options_of("compress") - OF_THE_RUN - {"depfile", "replace", "strict", "discard-unmapped"}, set(SAMPLES),
                         "give each option a sample")
        self.assertLessEqual(OF_THE_RUN, self.options_of("batch"))
        self.material("wall", side=8)
        write_json(self.assets / "weft.json", {"options": {"epochs": 1}})
        self.batch(quick=())
        for name, value in SAMPLES.items():
            with self.subTest(name):
                write_json(self.assets / "weft.json", {"options": {"epochs": 1}})
                first = self.start_batch(f"--{name}", *([] if value is True else [value]), "--json", quick=())
                [row] = json.loads(first.communicate()[0])["materials"]
                self.assertRegex(row["reason"], "its (options|description) changed")
                write_json(self.assets / "weft.json", {"options": {"epochs": 1}, "rules": [{"match": "wall", "options": {name: value}}]})
                [again] = json.loads(self.start_batch("--json", quick=()).communicate()[0])["materials"]
                self.assertEqual(again["reason"], "it is up to date")
                write_json(self.assets / "weft.json", {"options": {"epochs": 1}})
                self.assertEqual(counts(self.batch(quick=())), (0, 1, 0))

    def test_later_rules_deeper_files_and_the_command_line_override(self):
        for name in ("a", "hero/b", "hero/c", "hero/deep/d", "hero/wip/e", "hero/draft", "f"):
            self.material(name)
        write_json(self.assets / "f.json", {"bpp": 24, "textures": [{"fileName": "f_Color.png", "isSRGB": True}]})
        write_json(self.assets / "weft.json", {"options": {"shape": "cell-l-f9c6"}, "exclude": ["wip/", "hero/dra*t"], "rules": [
            {"match": "hero/**", "options": {"shape": "uniform-l-f4c3"}},
            {"match": "c_Color.png", "options": {"bpp": 1}},
            {"match": "heroes", "options": {"plain": "hieght"}}]})
        write_json(self.assets / "hero/deep/weft.json", {"options": {"shape": "cell-l-f9c6", "plain": "hieght"}})

        def shapes(*arguments):
            return {row["name"]: row["shape"] for row in self.batch(*arguments)["materials"]}

        found = shapes()
        self.assertNotIn(found.pop("c"), ("cell-l-f9c6", "uniform-l-f4c3"))
        self.assertEqual(found, {"a": "cell-l-f9c6", "f": "cell-l-f9c6", "b": "uniform-l-f4c3", "d": "cell-l-f9c6"})
        self.assertRegex(self.errors, r"(?s)rules\[2\]: matches no material.*--plain: no map .*hieght")
        self.assertEqual(set(shapes("--shape", "uniform-l-f4c3").values()), {"uniform-l-f4c3"})

    def test_bad_settings_stop_the_batch_before_any_work(self):
        self.material("a/wall")
        for options, cause in (({"bpp": 99}, "--bpp: expected a number from 1 to 24"), ({"bpp": 4, "psnr": 40}, "excludes"),
                               ({"mipsPerTier": 1}, 'did you mean "mips-per-tier"'), ({"wrap": ["repeat", "clamp"]}, "not an array")):
            write_json(self.assets / "a/weft.json", {"options": options})
            self.assertRegex(self.batch(status=1)["error"], f"a/weft.json: options.*{cause}")
        for usage in (("--bpp", 99), ("--shard", "3/2"), ("--shard", "1"), ("--shard", "1/"), ("--shard", "0/2", "--prune"),
                      ("--memory", "lots"), ("--partition", "night"), ("--cache", "")):
            self.assertIn(usage[0], self.batch(*usage, status=2)["error"])
        self.assertFalse(self.cooked.exists())


class Reports(BatchCase):
    def test_bad_materials_are_named_and_stop_no_other(self):
        for name in ("good", "cut", "empty", "big/huge"):
            self.material(name)
        cut = self.assets / "cut_Color.png"
        cut.write_bytes(cut.read_bytes()[:100])
        (self.assets / "empty_Color.png").write_bytes(b"")
        write_json(self.assets / "lost.json", {"textures": [{"fileName": "nowhere.png"}]})
        write_json(self.assets / "big/huge.json", {"width": 4096, "height": 4096, "textures": [{"fileName": "huge_Color.png"}]})
        (self.assets / "broken.glb").write_bytes(b"glTF")
        report = self.batch("--memory", "100M", status=1)
        self.assertEqual(counts(report), (1, 0, 5))
        errors = {row["name"]: row.get("error") for row in report["materials"]}
        for name, cause in (("cut", "cut_Color.png: .*truncated"), ("empty", "is empty"), ("lost", "nowhere.png: no such file"),
                            ("broken.glb", "truncated"), ("huge", "needs about .* MB of memory")):
            self.assertRegex(errors[name], cause)
            self.assertRegex(self.errors, cause)
        self.assertEqual(list(files_under(self.cooked)), ["good.weft"])

    def test_a_dry_run_says_why_and_writes_nothing(self):
        self.material("a")
        self.material("b", side=32)
        self.assertIn("a.weft: it is new", self.finish(self.start_batch("--dry-run")))
        self.assertEqual([path.name for path in self.root.iterdir()], ["assets"])
        self.assertRegex(self.finish(self.start_batch("--threads", 1)), r"(?s)built .*b.weft: 32x32.*built .*a.weft.*2 built, 0 cached")
        self.image("a_Color.png", changed=1)
        before = files_under(self.root, "*")
        self.assertEqual(self.built("--dry-run"), {"a": "its images changed"})
        self.assertEqual(self.built("--dry-run", "--seed", 1), {"a": "its images and its options changed", "b": "its options changed"})
        self.assertEqual(files_under(self.root, "*"), before)

    def test_a_quality_gate_and_a_missed_target_fail_every_time_without_training_again(self):
        self.material("rough", side=128)
        self.image("flat_Color.png", side=1)
        self.batch()
        report = self.batch("--min-psnr", 90, status=1)
        self.assertEqual([(row["status"], row["reason"]) for row in report["materials"]],
                         [("cached", "it is up to date"), ("failed", "it is up to date")])
        self.assertRegex(self.errors, r"rough.weft: reached \d+\.\d\d dB, below --min-psnr 90")
        self.weft("compress", self.assets / "rough_Color.png", "-o", "a.weft", "--min-psnr", 90, *QUICK, status=1)
        for reason in ("its options changed", "it is up to date"):
            row = self.batch("--psnr", 99, status=1)["materials"][1]
            self.assertEqual((row["reason"], row["target_met"]), (reason, False))

    def test_an_index_that_weft_did_not_write_is_kept(self):
        self.material("a")
        write_json(self.cooked / "index.html", "mine")
        self.assertIn("Weft did not write it", self.batch()["warnings"][0])
        self.assertEqual((self.cooked / "index.html").read_text(), '"mine"')
