"""A model through `--gltf`, with and without its textures, and back through `weft decompress`.

The textures are so small that Weft stores them exactly, so every slot must get its source's texels back.
"""
import base64
import json
import shutil
import struct
import unittest
from urllib.parse import quote, unquote

from batch_case import AWKWARD, BatchCase, files_under, write_json
from png_files import read_png, write_png

EXTENSION = "WEFT_compressed_textures"
EXACT = ("--bpp", 24, "--epochs", 1)
POSITIONS = struct.pack("<9f", 0, 0, 0, 1, 0, 0, 0, 1, 0)
COORDINATES = struct.pack("<6f", 0, 0, 1, 0, 0, 1)
IMAGES = {
    "color": lambda x, y: [40 + 90 * x, 200 - 70 * y, 30 * (x + y), 255 - 100 * x * y],
    "normal": lambda x, y: [128 + 40 * x, 100 - 30 * y, 245 - 6 * x - 9 * y],
    f"orm {AWKWARD}": lambda x, y: [250 - 30 * y, 20 + 60 * x, 200 * y + x],
    "coat": lambda x, y: [10 + 100 * x, 90 + 50 * y, 7],
    "glow": lambda x, y: [80 * x + 9 * y] * 3,
    "shine": lambda x, y: [1, 2, 3, 60 + 50 * x + 20 * y],
}
# Where each slot is in a material, its image, and the channels that it reads.
SLOTS = {
    "pbrMetallicRoughness/baseColorTexture": (0, "RGBA"), "normalTexture": (1, "RGB"), "occlusionTexture": (2, "R"),
    "pbrMetallicRoughness/metallicRoughnessTexture": (2, "GB"), "emissiveTexture": (4, "RGB"),
    "extensions/KHR_materials_clearcoat/clearcoatTexture": (3, "R"),
    "extensions/KHR_materials_clearcoat/clearcoatRoughnessTexture": (3, "G"),
    "extensions/KHR_materials_clearcoat/clearcoatNormalTexture": (1, "RGB"), "extensions/KHR_materials_specular/specularTexture": (5, "A"),
}


def at(owner, path):
    for key in path.split("/"):
        owner = owner.setdefault(key, {})
    return owner


class Model:
    """Reads a .gltf or .glb as a viewer would, and checks what glTF demands of its lists and buffers."""

    def __init__(self, path):
        self.path, data, self.chunk = path, path.read_bytes(), None
        if path.suffix == ".glb":
            magic, version, length, size, kind = struct.unpack_from("<4sIII4s", data)
            assert (magic, version, length, kind, size % 4, length % 4) == (b"glTF", 2, len(data), b"JSON", 0, 0)
            assert data[20 + size:28 + size] == struct.pack("<I4s", length - 28 - size, b"BIN\0")
            data, self.chunk = data[20:20 + size], data[28 + size:]
        self.root = json.loads(data)
        assert all(self.root.values()), "glTF allows no empty list"
        assert set(self.root.get("extensionsRequired", [])) <= set(self.root.get("extensionsUsed", []))

    def file(self, uri):
        return (self.path.parent / unquote(uri)).read_bytes()

    def view(self, index):
        view = self.root["bufferViews"][index]
        buffer, start = self.root["buffers"][view["buffer"]], view.get("byteOffset", 0)
        data = self.file(buffer["uri"]) if "uri" in buffer else self.chunk
        assert start + view["byteLength"] <= buffer["byteLength"] <= len(data) < buffer["byteLength"] + 4
        return data[start:start + view["byteLength"]]

    def geometry(self):
        assert all(self.root["bufferViews"][a["bufferView"]].get("byteOffset", 0) % 4 == 0 for a in self.root["accessors"])
        return [self.view(accessor["bufferView"]) for accessor in self.root["accessors"]]

    def image(self, index):
        image = self.root["images"][index]
        return self.file(image["uri"]) if "uri" in image else self.view(image["bufferView"])

    def texture(self, material, slot):
        return self.root["textures"][at(self.root["materials"][material], slot)["index"]]


class Models(BatchCase):
    def source(self, kind="files", change=lambda root: None):
        """Images lie between the parts of the geometry, unless they are files."""
        files = [self.assets / f"{name}.png" for name in IMAGES]
        for file, texel in zip(files, IMAGES.values()):
            write_png(file, 2, 2, texel)
        parts = [POSITIONS, *(file.read_bytes() for file in files if kind != "files"), COORDINATES]
        views, data = [], b""
        for part in parts:
            views.append({"buffer": 0, "byteOffset": len(data), "byteLength": len(part)})
            data += part + bytes(-len(part) % 4)
        paint = {"name": "paint", "alphaMode": "BLEND"}
        for slot, (image, _) in SLOTS.items():
            at(paint, slot)["index"] = image
        # It shares a texture with `paint`, but not a set.
        trim = {"name": "trim", "occlusionTexture": {"index": 2, "extensions": {"KHR_texture_transform": {"scale": [2, 3]}}}}
        root = {
            "asset": {"version": "2.0", "copyright": "theirs"}, "materials": [paint, trim], "samplers": [{"wrapS": 33071}],
            "extensionsUsed": ["KHR_materials_clearcoat", "KHR_materials_specular", "KHR_texture_transform"],
            "images": [{"uri": quote(file.name)} if kind == "files" else {"bufferView": n + 1, "mimeType": "image/png"}
                       for n, file in enumerate(files)],
            "textures": [{"source": n, "sampler": 0} for n in range(len(files))],
            "meshes": [{"primitives": [{"attributes": {"POSITION": 0, "TEXCOORD_0": 1}, "material": m} for m in (0, 1)]}],
            "accessors": [{"bufferView": 0, "componentType": 5126, "count": 3, "type": "VEC3", "min": [0, 0, 0], "max": [1, 1, 0]},
                          {"bufferView": len(views) - 1, "componentType": 5126, "count": 3, "type": "VEC2"}],
            "bufferViews": views, "buffers": [{"byteLength": len(data)}]}
        change(root)
        if kind == "glb":
            text = json.dumps(root).encode()
            text += b" " * (-len(text) % 4)
            (self.assets / "car.glb").write_bytes(struct.pack("<4sIII4s", b"glTF", 2, 28 + len(text) + len(data), len(text), b"JSON")
                                                  + text + struct.pack("<I4s", len(data), b"BIN\0") + data)
            return self.assets / "car.glb"
        (self.assets / "car.bin").write_bytes(data)
        as_text = "data:application/octet-stream;base64," + base64.b64encode(data).decode()
        root["buffers"][0]["uri"] = as_text if kind == "text" else "car.bin"
        write_json(self.assets / "car.gltf", root)
        return self.assets / "car.gltf"

    def cook(self, source, name, *options):
        self.weft("compress", source, "-o", self.cooked, "--gltf", self.cooked / name, *EXACT, *options)
        return self.cooked / name

    def restore(self, model, *options, status=0):
        return json.loads(self.weft("decompress", model, "-o", "out", *options, "--json", status=status))

    def check_standard(self, name):
        # It must need nothing outside its folder.
        shutil.copytree(self.root / "out", self.root / "else/where", dirs_exist_ok=True)
        model = Model(self.root / "else/where" / name)
        self.assertNotIn(EXTENSION, json.dumps(model.root))
        self.assertEqual(model.geometry(), [POSITIONS, COORDINATES])
        self.assertEqual(model.root["asset"]["copyright"], "theirs")
        self.assertEqual(model.root["materials"][1]["occlusionTexture"]["extensions"], {"KHR_texture_transform": {"scale": [2, 3]}})
        for material, slot in [(0, slot) for slot in SLOTS] + [(1, "occlusionTexture")]:
            texture, (image, letters) = model.texture(material, slot), SLOTS[slot]
            (self.root / "slot.png").write_bytes(model.image(texture["source"]))
            rows, expected = read_png(self.root / "slot.png")[1], list(IMAGES.values())[image]
            places = [(x, y, "RGBA".index(letter)) for x in (0, 1) for y in (0, 1) for letter in letters]
            self.assertEqual([rows[y][x][c] for x, y, c in places], [expected(x, y)[c] for x, y, c in places], slot)
            self.assertEqual(texture["sampler"], 0)
        return model

    def clear(self):
        for folder in list(self.root.iterdir()):
            shutil.rmtree(folder) if folder.is_dir() else folder.unlink()

    def test_every_slot_comes_back_whatever_the_packing_and_conventions(self):
        for options in ((), ("--pack", "separate", "--normals", "directx"), ("--pack", "MGO"), ("--microsurface", "gloss")):
            with self.subTest(options):
                self.restore(self.cook(self.source(), "car.gltf", *options))
                model = self.check_standard("car.gltf")
                shares = model.texture(0, "occlusionTexture") == model.texture(0, "pbrMetallicRoughness/metallicRoughnessTexture")
                self.assertEqual(shares, "separate" not in options)
            self.clear()

    def test_a_stripped_model_has_no_image_and_needs_no_source(self):
        for kind, name in (("files", "car.gltf"), ("files", "car.glb"), ("buffer", "car.gltf"), ("text", "car.glb"), ("glb", "car.glb"),
                           ("glb", "car.gltf")):
            with self.subTest(kind=kind, name=name):
                stripped = Model(self.cook(self.source(kind), name, "--strip-textures"))
                shutil.rmtree(self.assets)
                self.assertEqual((stripped.root.get("images"), stripped.root["extensionsRequired"]), (None, [EXTENSION]))
                self.assertEqual(stripped.geometry(), [POSITIONS, COORDINATES])
                self.assertLess(stripped.root["buffers"][0]["byteLength"], len(POSITIONS + COORDINATES) + 8)
                self.assertEqual(stripped.texture(0, "normalTexture"), {"sampler": 0})
                self.restore(stripped.path)
                self.check_standard(name)
            self.clear()

    def test_a_kept_original_does_not_come_back_beside_its_replacement(self):
        self.restore(self.cook(self.source("glb"), "car.glb"))
        model = self.check_standard("car.glb")
        self.assertTrue(all(b"Weft" in model.image(n) for n in range(len(model.root["images"]))))

    def test_an_image_that_something_else_uses_stays(self):
        def use_glow(root):
            root["materials"][1]["extensions"] = {"ACME_materials_layers": {"layers": [{"index": 4}]}}
            root["extensionsUsed"].append("ACME_materials_layers")

        model = Model(self.cook(self.source(change=use_glow), "car.glb", "--strip-textures"))
        self.assertEqual((len(model.root["images"]), model.root["textures"][4]["source"]), (1, 0))
        self.restore(model.path)
        self.assertEqual(self.check_standard("car.glb").image(0), (self.assets / "glow.png").read_bytes())

    def test_under_an_unknown_extension_images_and_views_keep_their_numbers(self):
        def add_icon(root):
            root["images"].append({"uri": "coat.png"})
            root["extensions"] = {"ACME_catalogue": {"icon": 6, "table": 7}}
            root["extensionsUsed"].append("ACME_catalogue")

        model = Model(self.cook(self.source("glb", add_icon), "car.glb", "--strip-textures"))
        self.assertEqual((model.image(6), model.view(7)), ((self.assets / "coat.png").read_bytes(), COORDINATES))
        self.assertNotIn((self.assets / "color.png").read_bytes(), model.chunk)
        self.restore(model.path)
        self.check_standard("car.glb")

    def test_compressed_geometry_and_other_image_formats_are_followed(self):
        def extend(root):
            root["buffers"].append({"byteLength": 24, "extensions": {"EXT_meshopt_compression": {"fallback": True}}})
            root["bufferViews"][-1] = {"buffer": 1, "byteLength": 24, "extensions": {"EXT_meshopt_compression": root["bufferViews"][-1]}}
            root["textures"][0] = {"sampler": 0, "extensions": {"EXT_texture_webp": {"source": 0}}}
            root["extensionsRequired"] = ["EXT_meshopt_compression", "EXT_texture_webp"]
            root["extensionsUsed"] += root["extensionsRequired"]

        model = Model(self.cook(self.source("glb", extend), "car.glb", "--strip-textures"))
        view = model.root["bufferViews"][1]
        start = view["extensions"]["EXT_meshopt_compression"]["byteOffset"]
        self.assertEqual((model.chunk[start:start + 24], model.root["buffers"][view["buffer"]]["byteLength"]), (COORDINATES, 24))
        self.assertNotIn("EXT_texture_webp", json.dumps(model.root))

    def test_a_tree_brings_its_models_up_to_date_with_their_files(self):
        self.source()
        self.batch("--gltf", "--strip-textures", quick=EXACT)
        self.assertEqual([self.restore(self.cooked)["written"] for _ in range(2)], [3, 0])
        self.check_standard("car/car.gltf")
        write_png(self.assets / "glow.png", 2, 2, lambda x, y: [x, y, 9])
        self.batch("--gltf", "--strip-textures", quick=EXACT)
        self.assertEqual(self.restore(self.cooked)["written"], 2)
        self.assertEqual(read_png(self.root / "out/car/car.gltf.images/glow.png")[1][1][1], [1, 1, 9])

    def test_with_a_format_of_blocks_the_model_keeps_png_and_its_files_are_written_beside_it(self):
        self.restore(self.cook(self.source(), "car.gltf"), "--format", "ktx2")
        self.check_standard("car.gltf")
        self.assertIn("paint/normal.ktx2", files_under(self.root / "out", "*.ktx2"))

    def test_faults_are_named_and_nothing_is_replaced(self):
        source = self.source()
        self.assertIn("give a model that --gltf wrote", self.restore(source, status=1)["error"])
        self.weft("compress", source, "-o", self.cooked, "--strip-textures", status=2)
        model = self.cook(source, "car.gltf")
        before = files_under(self.root, "*")
        for folder, cause in ((self.assets, "--replace"), (self.cooked, "is an input")):
            self.weft("decompress", model, "-o", folder, status=1)
            self.assertIn(cause, self.errors)
        self.assertEqual(files_under(self.root, "*"), before)
        shutil.copy(self.cooked / "trim.weft", self.cooked / "paint.weft")
        self.assertRegex(self.restore(model, status=1)["errors"][0], r"paint.weft: has no map for .*baseColorTexture")
        (self.cooked / "paint.weft").write_bytes(before["cooked/paint.weft"])
        (self.assets / "car.bin").write_bytes(POSITIONS)
        self.assertRegex(self.restore(model, status=1)["errors"][0], "car.bin: is shorter")
        (self.cooked / "paint.weft").unlink()
        self.assertRegex(self.restore(model, status=1)["errors"][0], "paint.weft: cannot read")
        self.assertFalse((self.root / "out").exists())


if __name__ == "__main__":
    unittest.main()
