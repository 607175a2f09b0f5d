"""What `weft batch` may remove or replace in its output folder, and what it must not."""
import json
import shutil

from batch_case import QUICK, BatchCase, counts, files_under, model_of, write_json


class Pruning(BatchCase):
    def pruned(self, *arguments, **options):
        report = self.batch("--prune", *arguments, **options)
        self.assertEqual(report["stale"], [])
        return [name.removeprefix(f"{self.cooked}/") for name in report["pruned"]]

    def test_a_broken_document_claims_only_the_files_that_it_names(self):
        self.material("Brick")
        for name in ("OldBrick_Color.png", "old/Brick_Color.png", "Old Brick_Color.png", "Brick_Color.png.bak", "../Brick_Color.png"):
            with self.subTest(name):
                (self.assets / "old.json").write_text('{"textures": [{"fileName": "%s"' % name)
                (self.assets / "old.gltf").write_text('{"images": [{"uri": "%s"' % name)
                self.assertEqual(counts(self.batch("--prune", output=self.root / "fresh", status=1))[2], 2)
                self.assertEqual(list(files_under(self.root / "fresh")), ["Brick.weft"])
                shutil.rmtree(self.root / "fresh")

    def test_what_a_broken_document_names_is_neither_built_nor_pruned(self):
        for name in ("maps/Old Brick", "maps/gone", "maps/other"):
            self.image(f"{name}_Color.png")
        self.batch()
        self.image("maps/Old Brick_Color.png", changed=1)
        (self.assets / "maps/gone_Color.png").unlink()
        (self.assets / "docs").mkdir()
        removed = []
        for name, text in (("a.json", r'{"textures": [{"fileName": "maps\\old brick_color.png"'),
                           ("a.json", '{"textures": [{"fileName": "./maps/Old Brick_Color.png,\n"isSRGB": true}]}'),
                           ("docs/a.manifest.json", "{'textures': [{'fileName': '../maps/Old Brick_Color.png'"),
                           ("maps/a.json", '{"textures": [{"fileName": "C:/art/Old Brick_Color.png"'),
                           ("a.gltf", '{"images": [{"uri": "maps/Old%20Brick_Color.png"')):
            with self.subTest(text):
                (self.assets / name).write_text(text)
                report = self.batch("--prune", status=1)
                (self.assets / name).unlink()
                self.assertEqual(counts(report), (0, 1, 1))
                removed += report["pruned"]
        self.assertEqual(removed, [str(self.cooked / "maps/gone.weft")])

    def test_a_manifest_that_names_a_missing_image_costs_no_output_that_it_would_take_the_place_of(self):
        def write_manifest(name, *images):
            write_json(self.assets / "all.json", {"materials": [{"name": name, "textures": [{"fileName": image} for image in images]}]})

        images = ("Brick_Color.png", "body.png", "leaf.png")
        for image in images:
            self.image(image)
        write_json(self.assets / "car.gltf", model_of("body.png"))
        write_manifest("ivy", "leaf.png")
        self.batch()
        good = files_under(self.cooked)
        write_manifest("new", *images, "missing.png")
        self.assertEqual(self.pruned(status=1), [])
        self.assertEqual(files_under(self.cooked), good)
        write_manifest("new", *images)
        self.assertEqual(self.pruned(), ["Brick.weft", "car/paint0.weft", "ivy.weft"])

    def test_a_written_model_stays_until_its_source_goes(self):
        for name in ("wall_Color.png", "car/body.png"):
            self.image(name)
        write_json(self.assets / "car/car.gltf", model_of("body.png"))
        self.batch("--gltf")
        self.assertEqual(self.pruned(), [])
        shutil.rmtree(self.assets / "car")
        self.assertEqual(self.pruned(), ["car/car/car.gltf", "car/car/paint0.weft"])

    def test_a_manifest_that_no_longer_looks_like_one_keeps_its_output(self):
        self.material("Brick")
        manifest = self.assets / "Brick.json"
        write_json(manifest, {"textures": [{"fileName": "Brick_Color.png"}]})
        self.batch()
        good = files_under(self.cooked)
        for text in ("", '{"textu', '{"texturs": [{"fileName": "Brick_Color.png"}]}', "\0" * 50):
            with self.subTest(text):
                manifest.write_text(text)
                self.assertEqual(self.pruned(status=1), [])
                self.assertRegex(self.errors, "Brick.json.*no longer a manifest, remove .*Brick.weft")
                self.assertEqual(files_under(self.cooked), good)
        (self.cooked / "Brick.weft").unlink()
        self.assertEqual(counts(self.batch()), (1, 0, 0))

    def test_the_outputs_of_a_linked_folder_stay_while_it_is_offline(self):
        self.material("wall")
        self.material("../share/deep/door")
        share, links = self.root / "share", ("library", "library.v2")
        for link in links:
            (self.assets / link).symlink_to(share)
            self.batch("--prune")
            good = files_under(self.cooked)
            self.assertEqual(sorted(good), [f"{link}/deep/door.weft", "wall.weft"])
            share.rename(self.root / "away")
            for leave, clear in ((lambda: None, lambda: None), (share.mkdir, share.rmdir),
                                 (lambda: share.symlink_to("share"), share.unlink)):
                leave()
                self.assertEqual(self.pruned(status=1), [])
                self.assertRegex(self.errors, f"assets/{link}: (cannot be reached|leads to an empty folder)")
                self.assertEqual(files_under(self.cooked), good)
                clear()
            (self.root / "away").rename(share)
            (self.assets / link).unlink()
        self.assertEqual(self.pruned(), ["library.v2/deep/door.weft"])

    def test_an_empty_folder_is_offline_unless_it_is_the_one_that_was_built_from(self):
        self.image("wall_Color.png")
        self.image("art/share/deep/door_Color.png")
        self.batch()
        good = files_under(self.cooked)
        for name in ("art", "art/share", "art/share/deep"):
            # As at an unmounting, another folder takes its place.
            folder = self.assets / name
            away = folder.rename(self.root / "away")
            write_json(folder / ".keep", "")
            self.assertEqual(self.pruned(status=1), [])
            self.assertIn(f"assets/{name}: leads to an empty folder", self.errors)
            self.assertEqual(files_under(self.cooked), good)
            shutil.rmtree(folder)
            away.rename(folder)
        (self.assets / "art/share/deep/door_Color.png").unlink()
        self.assertEqual(self.pruned(), ["art/share/deep/door.weft"])

    def test_a_dead_link_fails_a_first_build_only_if_it_may_be_a_folder(self):
        self.material("wall")
        (self.assets / "notes.txt").symlink_to("nowhere")
        self.assertEqual(counts(self.batch()), (1, 0, 0))
        (self.assets / "library").symlink_to("../nowhere")
        self.assertEqual(counts(self.batch(status=1)), (0, 1, 1))
        write_json(self.assets / "weft.json", {"exclude": ["library/"]})
        self.assertEqual(counts(self.batch()), (0, 1, 0))

    def test_what_a_second_batch_builds_meanwhile_stays(self):
        for name in ("wall", "gone", "back"):
            self.image(f"{name}_Color.png")
        self.batch()
        for name in ("gone", "back"):
            (self.assets / f"{name}_Color.png").unlink()
        # A warning longer than a pipe holds stops the batch after it has read the tree, and before it prunes.
        write_json(self.assets / "weft.json", {"options": {"plain": "x" * 200_000}})
        first = self.start_batch("--prune", "--json")
        self.assertIn("no map that", first.stderr.read(100))
        (self.assets / "weft.json").unlink()
        self.image("new/door_Color.png")
        self.image("back_Color.png", changed=1)
        self.assertEqual(counts(self.batch()), (2, 1, 0))
        self.assertIn("gone.weft", files_under(self.cooked))
        self.assertEqual(json.loads(self.finish(first))["pruned"], [str(self.cooked / "gone.weft")])
        self.assertEqual(sorted(files_under(self.cooked)), ["back.weft", "new/door.weft", "wall.weft"])

    def test_the_outputs_of_another_tree_stay_and_those_of_a_moved_one_do_not(self):
        self.material("wall")
        self.material("gone/roof")
        self.material("../second/door")
        self.batch()
        self.weft("batch", "second", "-o", self.cooked, "--prune", *QUICK)
        self.assertEqual(self.pruned(), [])
        self.assertRegex(self.errors, "also has outputs of .*second, which stay")
        self.assets = self.assets.rename(self.root / "moved")
        shutil.rmtree(self.assets / "gone")
        self.assertEqual(self.pruned(), ["gone/roof.weft"])
        self.assertEqual(sorted(files_under(self.cooked)), ["door.weft", "wall.weft"])


class Ownership(BatchCase):
    def test_another_trees_output_of_the_same_name_is_kept(self):
        self.material("wall")
        self.batch()
        first, before = self.assets, files_under(self.cooked)
        self.assets = self.root / "second"
        self.image("wall_Color.png", changed=1)
        self.material("door")
        for arguments in (("--dry-run",), ()):
            self.assertEqual(counts(self.batch(*arguments, status=1)), (1, 0, 1))
            self.assertIn(f"wall.weft: is not replaced, since it was built from {first}", self.errors)
        self.assertEqual(files_under(self.cooked)["wall.weft"], before["wall.weft"])
        self.assertEqual(counts(self.batch("--replace")), (1, 1, 0))
        self.assertNotEqual(files_under(self.cooked)["wall.weft"], before["wall.weft"])

    def test_a_foreign_file_is_kept_and_costs_no_training(self):
        for name in ("text", "link", "empty", "good"):
            self.material(name)
        write_json(self.cooked / "text.weft", "my notes")
        (self.cooked / "link.weft").symlink_to("offline")
        (self.cooked / "empty.weft").touch()
        for arguments, expected in ((("--dry-run",), (2, 0, 2)), ((), (2, 0, 2)), (("--prune",), (0, 2, 2))):
            self.assertEqual(counts(self.batch(*arguments, status=1)), expected)
            self.assertIn("text.weft: Weft did not write", self.errors)
        self.assertEqual((self.cooked / "text.weft").read_text(), '"my notes"')
        self.assertTrue((self.cooked / "link.weft").is_symlink())
        self.assertEqual(len(files_under(self.cache, "*.entry")), 2)

    def test_a_foreign_file_that_has_taken_the_place_of_an_output_is_kept(self):
        for name in ("same", "changed", "link", "folder"):
            self.image(f"{name}_Color.png")
        self.batch()
        self.image("changed_Color.png", changed=1)
        for name in ("link", "folder"):
            (self.cooked / f"{name}.weft").unlink()
        for name in ("same.weft", "changed.weft", "folder.weft/notes.txt"):
            write_json(self.cooked / name, "my notes")
        (self.cooked / "link.weft").symlink_to("folder.weft/notes.txt")
        before = files_under(self.cooked)
        for arguments in (("--dry-run",), (), ("--prune",)):
            self.assertEqual(counts(self.batch(*arguments, status=1)), (0, 0, 4))
            self.assertIn("same.weft: Weft did not write", self.errors)
        self.assertEqual(files_under(self.cooked), before)
        self.assertEqual(len(files_under(self.cache, "*.entry")), 4)
        shutil.rmtree(self.cooked / "folder.weft")
        self.assertEqual(counts(self.batch("--replace")), (1, 3, 0))

    def test_a_link_in_place_of_an_output_is_not_pruned_and_a_dry_run_agrees(self):
        for name in ("wall", "gone"):
            self.image(f"{name}_Color.png")
        self.batch()
        (self.assets / "gone_Color.png").unlink()
        (self.cooked / "gone.weft").symlink_to((self.cooked / "gone.weft").rename(self.root / "kept.weft"))
        for arguments in (("--dry-run",), ()):
            self.assertEqual(self.batch("--prune", *arguments)["pruned"], [])
        self.assertTrue((self.cooked / "gone.weft").is_symlink())

    def test_a_file_from_compress_is_taken_over_only_if_it_has_the_same_bytes(self):
        for name, seed in (("same", 0), ("tuned", 1)):
            self.material(f"{name}/a", side=128)
            self.weft("compress", self.assets / name, "-o", self.cooked / name / "a.weft", "--seed", seed, *QUICK)
        before = files_under(self.cooked)
        for arguments, expected in (((), (1, 0, 1)), (("--dry-run",), (0, 1, 1))):
            self.assertEqual(counts(self.batch(*arguments, status=1)), expected)
            self.assertIn("tuned/a.weft: is not replaced, since no batch wrote it here", self.errors)
        self.assertEqual(files_under(self.cooked), before)
        self.assertEqual(counts(self.batch("--replace")), (0, 2, 0))
        self.assertNotEqual(files_under(self.cooked), before)

    def test_a_page_or_a_model_that_has_taken_the_place_of_wefts_is_kept(self):
        self.image("body.png")
        write_json(self.assets / "car.gltf", model_of("body.png"))
        page, model = self.cooked / "index.html", self.cooked / "car/car.gltf"
        for _ in ("with no record", "with one"):
            write_json(page, "my page")
            write_json(model, model_of("mine.png"))
            report = self.batch("--gltf", status=1)
            self.assertIn("index.html: Weft did not write", report["warnings"][0])
            self.assertIn("car.gltf: Weft did not write", report["errors"][0])
            self.assertEqual([json.loads(path.read_text()) for path in (page, model)], ["my page", model_of("mine.png")])
            page.unlink()
            model.unlink()
            self.batch("--gltf")


class Records(BatchCase):
    def setUp(self):
        super().setUp()
        self.material("a/wall")
        self.material("b/gone")
        self.image("body.png")
        write_json(self.assets / "car.gltf", model_of("body.png"))
        self.batch("--gltf")
        shutil.copy(self.cooked / "a/wall.weft", self.cooked / "a/mine.weft")
        shutil.rmtree(self.assets / "b")
        self.image("a/wall_Color.png", changed=1)
        write_json(self.assets / "car.gltf", {**model_of("body.png"), "extras": "changed"})

    def truncate(self):
        for i, record in enumerate((self.cooked / ".weft-batch/records").iterdir()):
            record.write_bytes(record.read_bytes()[:40 * i])

    def assert_whole(self, *others):
        self.assertEqual(self.batch("--gltf", "--prune")["warnings"], [])
        made = files_under(self.cooked)
        for name in ("a/mine.weft", *others):
            del made[name]
        self.assertEqual(made, self.reference("--gltf"))
        for pattern in ("*.html", "*.gltf"):
            self.assertEqual(files_under(self.cooked, pattern), files_under(self.root / "reference", pattern))

    def test_damaged_records_give_one_warning_and_are_made_anew(self):
        self.truncate()
        before = files_under(self.cooked, "*")
        for arguments in (("--dry-run",), ()):
            self.assertEqual(files_under(self.cooked, "*"), before)
            report = self.batch("--gltf", *arguments)
            self.assertRegex("\n".join(report["warnings"]), r"^[^\n]*records: has 5 damaged[^\n]*$")
            self.assertEqual(report["stale"], [str(self.cooked / "b/gone.weft")])
        self.assert_whole()

    def test_an_output_whose_source_is_forgotten_stays_while_any_source_is_unreadable(self):
        self.truncate()
        (self.assets / "car.gltf").write_text("{")
        for _ in range(2):
            self.assertEqual(self.batch("--gltf", "--prune", status=1)["pruned"], [])

    def test_a_folder_that_has_lost_its_records_is_built_on_and_nothing_is_pruned(self):
        shutil.rmtree(self.cooked / ".weft-batch")
        self.assertIn("records: is missing", self.batch("--gltf", "--prune")["warnings"][0])
        self.assert_whole("b/gone.weft")
