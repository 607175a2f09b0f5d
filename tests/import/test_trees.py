"""Which materials `weft batch` finds in a tree, and what it leaves unused."""
import json
import os
import struct
from pathlib import Path

from batch_case import QUICK, BatchCase, counts, files_under, model_of, write_json
from png_files import write_png

MER = "metalness+emissive+roughness"


class TreeCase(BatchCase):
    def images(self, names):
        for name in names.split():
            self.image(name)

    def tga(self, name, rgb=(10, 90, 200)):
        self.write(name, struct.pack("<3B9xHHBB", 0, 0, 2, 4, 4, 24, 0) + bytes(reversed(rgb)) * 16)

    def write(self, name, content):
        (self.assets / name).parent.mkdir(parents=True, exist_ok=True)
        (self.assets / name).write_bytes(content if isinstance(content, bytes) else content.encode())

    def audit(self, *arguments, status=0):
        """The roles of each output's images. Checks that every image is either in a material or unused."""
        self.report = self.batch("--dry-run", *arguments, status=status)
        self.unused = {self.in_tree(entry["file"]): entry["reason"] for entry in self.report["unused"]}
        rows = [row for row in self.report["materials"] if row["file"]]
        used = {self.in_tree(image["file"]) for row in rows for image in row["inputs"]}
        present = {self.in_tree(path) for path in self.assets.rglob("*") if path.suffix in (".png", ".tga", ".gif")}
        self.assertEqual(present - used, set(self.unused))
        self.assertTrue(all(self.unused.values()))
        self.failures = {row["name"] or Path(row["source"]).name: row["error"]
                         for row in self.report["materials"] if row["status"] == "failed"}
        return {str(Path(row["file"]).relative_to(self.cooked).with_suffix("")):
                {Path(image["file"]).name: "+".join(image["roles"]) for image in row["inputs"]}
                for row in rows if row["status"] != "failed"}

    def in_tree(self, path):
        return os.path.relpath(self.assets / path, self.assets)


class Grouping(TreeCase):
    def test_a_sprite_stays_out_of_the_material_beside_it(self):
        self.images("robot_albedo.png robot_normal.png smoke.png")
        self.assertEqual(self.audit(), {"robot": {"robot_albedo.png": "color", "robot_normal.png": "normal"},
                                        "smoke": {"smoke.png": "color"}})

    def test_compress_keeps_a_folder_together_when_it_is_asked_for_one_file(self):
        self.images("robot_albedo.png robot_wear.png")
        self.weft("compress", self.assets, "-o", "one.weft", *QUICK)
        self.assertIn("robot_wear.png: its name gives no known role, so it is kept as data", self.errors)
        self.assertIn("robot_wear", self.weft("compare", self.assets, "one.weft", "--json"))
        self.image("door_normal.png")
        self.weft("compress", self.assets, "-o", "one.weft", *QUICK, status=1)
        self.assertIn("3 materials", self.errors)

    def test_images_with_no_role_are_each_srgb_color(self):
        self.images("grass.png cement.png")
        self.assertEqual(self.audit(), {"grass": {"grass.png": "color"}, "cement": {"cement.png": "color"}})
        materials = json.loads(self.weft("inspect", self.assets, "--json"))["materials"]
        self.assertEqual([material["maps"][0]["channels"][0]["srgb"] for material in materials], [True, True])

    def test_a_bare_name_is_the_color_of_its_normals(self):
        for name in ("wall", "wall_ddn", "pot", "pot_ddn"):
            self.tga(name + ".tga")
        self.assertEqual(self.audit(), {name: {f"{name}.tga": "color", f"{name}_ddn.tga": "normal"} for name in ("wall", "pot")})

    def test_minecraft_names(self):
        self.images("slab.png slab_mer.png slab_heightmap.png tuff.png tuff_mer.png")
        self.assertEqual(self.audit(), {"slab": {"slab.png": "color", "slab_mer.png": MER, "slab_heightmap.png": "height"},
                                        "tuff": {"tuff.png": "color", "tuff_mer.png": MER}})

    def test_texture_can_be_part_of_a_name(self):
        self.images("link_texture.png link_texture_normalGL.png link_albedo_texture.png")
        self.assertEqual(self.audit(), {"link": {"link_albedo_texture.png": "color"},
                                        "link_texture": {"link_texture.png": "color", "link_texture_normalGL.png": "normal"}})

    def test_whatever_is_left_out_is_listed_with_its_reason(self):
        self.images("crate_albedo.png crate_normalGL.png crate_normalDX.png cube.png .x.png Thumbs/a.png shots/preview.png"
                    " old.png wip_color.png anim.gif")
        write_json(self.assets / "weft.json", {"exclude": ["old.png", "wip"]})
        self.assertEqual(list(self.audit()), ["crate"])
        reasons = {"cube.png": "preview", "crate_normalDX.png": "another version", ".x.png": "hidden", "Thumbs/a.png": "Thumbs",
                   "shots/preview.png": "preview", "old.png": "excludes it", "wip_color.png": "excludes its material",
                   "anim.gif": "not supported"}
        self.assertEqual(set(self.unused), set(reasons))
        for name, reason in reasons.items():
            self.assertIn(reason, self.unused[name])

    def test_two_formats_of_one_map_are_a_guess_only_if_their_texels_differ(self):
        write_png(self.assets / "door_albedo.png", 4, 4, lambda x, y: [10, 90, 200])
        self.tga("door_albedo.tga")
        self.assertEqual(self.audit("--strict"), {"door": {"door_albedo.png": "color"}})
        self.tga("door_albedo.tga", (200, 90, 10))
        self.audit("--strict", status=1)
        self.assertRegex(self.failures["door"], "door_albedo.tga.*door_albedo.png.*differ")

    def test_gloss_in_the_alpha_of_normals(self):
        self.image("Tree_Albedo.png")
        write_png(self.assets / "Tree_Normal_Smoothness.png", 24, 24, lambda x, y: [128, 128, 255, 10 * x])
        self.assertEqual(self.audit(), {"Tree": {"Tree_Albedo.png": "color", "Tree_Normal_Smoothness.png": "normal+gloss"}})
        self.assertEqual(counts(self.batch()), (1, 0, 0))

    def test_a_metal_in_color_is_a_material(self):
        self.image("rusty_metal.png")
        self.assertEqual(self.audit(), {"rusty_metal": {"rusty_metal.png": "color"}})

    def test_a_picture_is_no_map_for_a_word_at_the_start_of_its_name(self):
        self.tga("height_marker.tga", (200, 90, 10))
        self.tga("height_cliff.tga", (90, 90, 90))
        self.assertEqual(self.audit(), {"height_marker": {"height_marker.tga": "color"}, "cliff": {"height_cliff.tga": "height"}})

    def test_normal_can_be_the_state_of_a_button(self):
        for name in ("ok", "ok_normal", "ok_hover", "knob", "knob_pressed"):
            self.tga(name + ".tga", (200, 90, 10))
        self.tga("knob_normal.tga", (128, 128, 255))
        self.assertEqual(self.audit(), {**{name: {name + ".tga": "color"} for name in ("ok", "ok_normal", "ok_hover", "knob_pressed")},
                                        "knob": {"knob.tga": "color", "knob_normal.tga": "normal"}})

    def test_a_picture_that_is_named_as_a_manifest_does_not_stop_the_tree(self):
        self.images("leaf_albedo.png Ivy.png")
        write_json(self.assets / "ivy.json", {"textures": [{"fileName": "leaf_albedo.png", "semantics": {"Albedo": "RGB"}}]})
        self.assertEqual(self.audit(), {"ivy": {"leaf_albedo.png": "color"}})
        self.assertIn("ivy.json has a material of its name", self.unused["Ivy.png"])

    def test_a_tile_with_a_groove_repeats(self):
        write_png(self.assets / "tile_color.png", 64, 64, lambda x, y: [30 if min(x, y) < 3 else 200 + (x * y) % 9] * 3)
        self.assertEqual(json.loads(self.weft("inspect", self.assets, "--json"))["materials"][0]["wrap"], ["repeat", "repeat"])

    def test_too_many_channels_fail_the_dry_run(self):
        self.images("wall_roughness.png " + " ".join(f"wall_color_{i}.png" for i in range(11)))
        self.audit(status=1)
        self.assertIn("the limit is 32", self.failures["wall"])


def mtlx_of(**files):
    return "<materialx>\n" + "".join(
        f'<image name="i_{name}" type="color3"><input name="file" type="filename" value="{file}"/></image>\n'
        f'<gltf_pbr name="{name}" type="surfaceshader"><input name="base_color" nodename="i_{name}"/></gltf_pbr>\n'
        for name, file in files.items()) + "</materialx>\n"


class MaterialFiles(TreeCase):
    def setUp(self):
        super().setUp()
        self.images("maps/red.png maps/blue.png maps/cloth_ddn.png maps/oak.png blocks/slab.png blocks/slab_x.png")
        self.write("hall.mtl", "".join(f"newmtl {name}\nmap_Kd maps/{name}.png\nmap_Disp maps/cloth_ddn.png\n"
                                       for name in ("red", "blue")))
        self.write("chess/board.mtlx", mtlx_of(oak="../maps/oak.png"))
        write_json(self.assets / "blocks/slab.texture_set.json",
                   {"minecraft:texture_set": {"color": "slab", "metalness_emissive_roughness": "slab_x"}})
        self.expected = {"hall/red": {"red.png": "color", "cloth_ddn.png": "normal"},
                         "hall/blue": {"blue.png": "color", "cloth_ddn.png": "normal"},
                         "chess/board/oak": {"oak.png": "color"}, "blocks/slab": {"slab.png": "color", "slab_x.png": MER}}

    def test_they_claim_their_images_and_serve_every_command(self):
        self.assertEqual(self.audit(), self.expected)
        self.batch()
        made = files_under(self.cooked)
        for source, output in (("hall.mtl", "hall/red.weft"), ("chess/board.mtlx", "chess/board/oak.weft"),
                               ("blocks/slab.texture_set.json", "blocks/slab.weft")):
            self.weft("compress", self.assets / source, "-o", f"alone/{Path(output).parent}/", "--depfile", "d", *QUICK)
            self.assertIn(source, (self.root / "d").read_text())
            self.assertIn(Path(output).stem + ".png", (self.root / "d").read_text())
            self.weft("compare", self.assets / source, self.cooked / output)
        self.assertEqual(sorted(files_under(self.root / "alone")), sorted(made))
        self.image("maps/cloth_ddn.png", changed=9)
        self.assertEqual(sorted(self.built()), ["blue", "red"])

    def test_a_fault_fails_its_own_materials_and_keeps_their_images_from_others(self):
        (self.assets / "maps/red.png").unlink()
        self.write("chess/board.mtlx", mtlx_of(oak="oak.png").replace("<materialx>", '<materialx fileprefix="../maps/">')[:-30])
        self.write("blocks/slab.texture_set.json", '{"minecraft:texture_set": {"color": "slab", "normal": "slab_x",')
        self.write("cry.mtl", "<Material/>")
        self.assertEqual(self.audit(status=1), {"hall/blue": self.expected["hall/blue"]})
        self.assertEqual(len(self.failures), 3)
        for place in ("hall.mtl: line 2: .*red.png", "board.mtlx: line 3", "slab.texture_set.json: line 1"):
            self.assertRegex("\n".join(self.failures.values()), place)
        self.assertIn("has an error", self.unused["maps/oak.png"])
        (self.assets / "maps/blue.png").rename(self.assets / "maps/sky blue.png")
        self.write("hall.mtl", "newmtl\u00a0blue\nmap_Kd maps/sky blue.png\nbump -bm 2 maps/cloth_ddn.png\n")
        self.assertEqual(self.audit(status=1), {})

    def test_one_asset_in_several_formats_is_built_once(self):
        write_json(self.assets / "chess/board.gltf", model_of("../maps/oak.png"))
        self.write("chess/board.mtl", "newmtl paint0\nmap_Kd ../maps/oak.png\n")
        self.assertEqual([name for name in self.audit() if "chess" in name], ["chess/board/paint0"])
        self.image("maps/ash.png")
        self.write("chess/board.mtl", "newmtl paint0\nmap_Kd ../maps/ash.png\n")
        self.assertEqual([name for name in self.audit() if "chess" in name], ["chess/board/paint0", "chess/board_mtl/paint0"])

    def test_a_loose_image_does_not_take_the_name_of_a_set(self):
        write_json(self.assets / "blocks/slab.texture_set.json", {"minecraft:texture_set": {"color": "slab_x"}})
        found = self.audit()
        self.assertEqual((found["blocks/slab"], found["blocks/slab_2"]), ({"slab_x.png": "color"}, {"slab.png": "color"}))


class Naming(TreeCase):
    def test_patterns_give_names_and_roles(self):
        self.images("tx-Wall-01.png tx-Wall-02_v3.png Wall_Height.png deep/tx-Rock-01.1001.png deep/tx-Rock-02.1001.png")
        write_json(self.assets / "weft.json", {"naming": [
            {"match": "TX-{material}-01", "roles": "color"},
            {"match": "tx-{material}-02*", "roles": ["roughness", "unused", "metalness"]},
            {"match": "{material}.nothing", "roles": "data"}]})
        write_json(self.assets / "deep/weft.json", {"naming": {"match": "tx-{material}-02", "roles": "normal", "normals": "dx"}})
        self.assertEqual(self.audit("--strict"), {
            "Wall": {"tx-Wall-01.png": "color", "tx-Wall-02_v3.png": "roughness+metalness", "Wall_Height.png": "height"},
            "deep/Rock.1001": {"tx-Rock-01.1001.png": "color", "tx-Rock-02.1001.png": "normal"}})
        self.assertRegex("".join(self.report["warnings"]), r"naming\[2\]: names no image")

    def test_a_changed_pattern_rebuilds_its_materials(self):
        self.images("wall_p.png door_color.png")
        for more, rebuilt in (({}, ["door", "wall"]), ({"srgb": False}, ["wall"]), ({"srgb": False}, [])):
            write_json(self.assets / "weft.json", {"naming": [{"match": "{material}_p.png", "roles": "color", **more}]})
            self.assertEqual(sorted(self.built()), rebuilt)

    def test_a_farm_task_reads_names_as_the_plan_did(self):
        self.images("p-wall.png slab.png x.png y.png")
        write_json(self.assets / "weft.json", {"naming": [{"match": "p-{material}", "roles": "color", "srgb": False}]})
        write_json(self.assets / "slab.texture_set.json", {"minecraft:texture_set": {"color": "x"}})
        self.write("car.mtlx", mtlx_of(paint="x.png"))
        self.write("car.mtl", "newmtl paint\nmap_Kd y.png\n")
        (self.root / "bin").mkdir()
        for name, text in (("sbatch", 'for script; do :; done; SLURM_ARRAY_TASK_ID=0 sh "$script" >&2; echo 42'),
                           ("squeue", "echo COMPLETED 0"), ("scontrol", "echo MaxArraySize = 1")):
            (self.root / "bin" / name).write_text(f"#!/bin/sh\n{text}\n")
            (self.root / "bin" / name).chmod(0o755)
        self.environment["PATH"] = f"{self.root / 'bin'}:{os.environ['PATH']}"
        self.assertEqual(counts(self.batch("--slurm")), (5, 0, 0))
        self.assertEqual(files_under(self.cooked), self.reference())

    def test_a_bad_pattern_is_an_error_that_says_what_is_expected(self):
        self.image("wall_p.png")
        for change, message in (({"match": "{name}_p"}, "with {material} in it"), ({"roles": "shiny"}, "one of data"),
                                ({"roles": ["mask"] * 5}, "each of R, G, B and A"), ({"roles": ["unused"]}, "that is used"),
                                ({"normals": "dx"}, "role is normal"), ({"role": "mask"}, 'did you mean "roles"')):
            write_json(self.assets / "weft.json", {"naming": [{"match": "{material}_p", "roles": "mask", **change}]})
            error = self.batch("--dry-run", status=1)["error"]
            self.assertIn("weft.json: naming[0]", error)
            self.assertIn(message, error)
