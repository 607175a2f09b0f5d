"""What `weft batch` says of a tree: its dry run, its warnings, and the textures that its models share."""
import base64
import json
from pathlib import Path

from batch_case import BatchCase, counts, files_under, model_of, write_json


class DryRun(BatchCase):
    def test_it_shows_images_roles_guesses_unused_files_and_the_time(self):
        for name in ("wall_Color.png", "wall_Normal.png", "wall_ORM.png", "wip/door_Color.png"):
            self.image(name)
        write_json(self.assets / "weft.json", {"exclude": "door_*"})
        report = self.batch("--dry-run")
        [row] = report["materials"]
        self.assertEqual({Path(image["file"]).name: image["roles"] for image in row["inputs"]}, {
            "wall_Color.png": ["color"], "wall_Normal.png": ["normal"], "wall_ORM.png": ["occlusion", "roughness", "metalness"]})
        self.assertRegex("".join(row["guesses"]), "wall_Normal.png")
        self.assertEqual(report["unused"], [{"file": str(self.assets / "wip/door_Color.png"), "reason": "weft.json excludes it"}])
        longer = self.batch("--dry-run", quick=("--epochs", 400, "--bpp", 20))
        self.assertGreater(longer["estimated_seconds"], 10 * report["estimated_seconds"])
        self.assertRegex(self.finish(self.start_batch("--dry-run")),
                         r"(?s)wall_ORM.png: occlusion, roughness, metalness.*guess: .*unused .*door_Color.png.*takes roughly")
        self.batch()
        again = self.batch("--dry-run")
        self.assertEqual((again["estimated_seconds"], again["materials"][0]["inputs"]), (0, row["inputs"]))


class Warnings(BatchCase):
    def setUp(self):
        super().setUp()
        for i in range(12):
            self.image(f"part{i % 2}/wall{i}_Normal.png", side=4)

    def group(self, report):
        return next((group for group in report["warning_groups"] if group["code"] == "assumed-normals"), None)

    def test_they_are_grouped_and_printed_only_when_a_material_is_built(self):
        for printed in (4, 0):
            report = self.batch(quick=())
            self.assertEqual(self.errors.count("[assumed-normals]"), printed)
            self.assertEqual("12 in all" in self.errors, printed > 0)
            self.assertEqual((self.group(report)["count"], len(self.group(report)["examples"])), (12, 3))

    def test_settings_silence_a_code_or_make_it_an_error_and_train_nothing(self):
        write_json(self.assets / "weft.json", {"warnings": {"assumed-normals": "ignore"}})
        self.assertIsNone(self.group(self.batch(quick=())))
        self.assertNotIn("assumed-normals", self.errors)
        write_json(self.assets / "part1/weft.json", {"warnings": {"assumed-normals": "error"}})
        for arguments in (("--dry-run",), ()):
            self.assertEqual(counts(self.batch(*arguments, quick=(), status=1)), (0, 6, 6))
            self.assertRegex(self.errors, r"wall1_Normal.png: .*\[assumed-normals\], which weft.json makes an error")

    def test_an_error_can_be_one_of_training_or_of_the_whole_tree(self):
        write_json(self.assets / "weft.json", {"warnings": {"training": "error", "idle-rule": "error"}, "rules": [
            {"match": "wall0", "options": {"bpp": 1}}, {"match": "nothing", "options": {"seed": 1}}]})
        for expected in ((11, 0, 1), (0, 11, 1)):
            self.assertEqual(counts(self.batch(quick=(), status=1)), expected)
            self.assertRegex(self.errors, r"(?s)too few for any file.*\[training\].*\[idle-rule\]")
        self.assertNotIn("part0/wall0.weft", files_under(self.cooked))


class SharedTextures(BatchCase):
    def write_models(self, uri, **names):
        for file, name in names.items():
            model = model_of(uri)
            model["materials"][0]["name"] = name
            write_json(self.assets / f"{file}.gltf", model)

    def file_of(self, model):
        [file] = json.loads((self.cooked / model / f"{model}.gltf").read_text())["extensions"]["WEFT_compressed_textures"]["files"]
        return (self.cooked / model / file["uri"]).resolve()

    def test_they_are_trained_stored_and_counted_once(self):
        self.image("trim.png")
        embedded = "data:;base64," + base64.b64encode((self.assets / "trim.png").read_bytes()).decode()
        for uri in ("trim.png", embedded):
            self.write_models(uri, arch="Trim", beam="Wood", column="Other")
            report = self.batch("--gltf", "--prune")
            [row] = report["materials"]
            self.assertEqual((counts(report), report["gpu_bytes"]), ((1, 0, 0), row["gpu_bytes"]))
            self.assertEqual([sharer["name"] for sharer in row["shared_by"]], ["Wood", "Other"])
            self.assertEqual(list(files_under(self.cooked)), ["arch/Trim.weft"])
            self.assertEqual({self.file_of(model) for model in ("arch", "beam", "column")}, {(self.cooked / "arch/Trim.weft").resolve()})
            (self.assets / "trim.png").unlink(missing_ok=True)

    def test_a_model_with_other_options_has_its_own_and_takes_over_from_one_that_goes(self):
        self.image("trim.png")
        self.write_models("trim.png", arch="Trim", beam="Wood", column="Other")
        write_json(self.assets / "weft.json", {"rules": [{"match": "column.gltf", "options": {"seed": 1}}]})
        self.batch("--gltf")
        self.assertEqual(sorted(files_under(self.cooked)), ["arch/Trim.weft", "column/Other.weft"])
        (self.assets / "arch.gltf").unlink()
        self.batch("--gltf", "--prune")
        self.assertEqual(sorted(files_under(self.cooked)), ["beam/Wood.weft", "column/Other.weft"])
        self.assertEqual(self.file_of("beam").name, "Wood.weft")

    def test_a_stripped_model_names_no_original(self):
        self.image("trim.png")
        self.write_models("trim.png", arch="Trim")
        for _ in ("new", "again"):
            self.assertEqual(self.batch("--gltf", "--strip-textures", "--prune")["pruned"], [])
            self.assertNotIn("trim.png", (self.cooked / "arch/arch.gltf").read_text())
