"""`compress --depfile`, read by the real Ninja and Make."""
import os
import shlex
import shutil
import subprocess
import time

from batch_case import AWKWARD, QUICK, WEFT, BatchCase, model_of, write_json

TARGET = "out é/a $x#1%'\".weft"
RULES = {
    "ninja": ("build.ninja", "rule cook\n  command = sh cook\n  depfile = a'.d\n  deps = gcc\n"
                             "build out$ é/a$ $$x#1%'\".weft: cook\n"),
    "make": ("Makefile", "out\\ é/a\\ $$x\\#1\\%'\".weft:\n\tsh cook\n-include a.d\n")}


def grey_tga(side):
    return bytes([0, 0, 3] + [0] * 9 + [side, 0, side, 0, 8, 0]) + bytes(range(side * side))


class Depfile(BatchCase):
    def cooks(self, tool, fails=False):
        """Whether the tool ran compress."""
        time.sleep(0.02)  # A tick of the file system's clock.
        result = subprocess.run([tool, self.target], cwd=self.root, capture_output=True, text=True)
        self.assertEqual(result.returncode != 0, fails, result.stdout + result.stderr)
        time.sleep(0.02)
        return "sh cook" in result.stdout

    def start_rule(self, tool, rules, target, *arguments):
        if not shutil.which(tool):
            self.skipTest(f"there is no {tool}")
        self.target = target
        (self.root / RULES[tool][0]).write_text(rules)
        (self.root / "cook").write_text(shlex.join([WEFT, "compress", *arguments, *QUICK]))
        self.assert_rebuilds_once(tool)

    def start_project(self, tool, source):
        (self.root / TARGET).unlink(missing_ok=True)
        self.start_rule(tool, RULES[tool][1], TARGET, source, "-o", TARGET, "--depfile", "a'.d" if tool == "ninja" else "a.d")

    def start_plain_rule(self, tool, source, target, output, depfile):
        rules = {"make": f"{target}:\n\tsh cook\n-include {depfile}\n",
                 "ninja": f"rule cook\n  command = sh cook\n  depfile = {depfile}\n  deps = gcc\nbuild {target}: cook\n"}
        self.start_rule(tool, rules[tool], target, f"assets/{source}", "-o", output, "--depfile", depfile)

    def assert_rebuilds_once(self, tool):
        self.assertEqual([self.cooks(tool), self.cooks(tool)], [True, False])

    def test_whatever_chose_the_images_counts(self):
        def model(tool):
            for name in "ab":
                self.image(f"{tool}/{name}.png")
            write_json(self.assets / tool / "m.gltf", model_of("a.png"))
            write_json(self.assets / tool / "m.json", {"textures": [{"fileName": "m.gltf", "modelImage": 0}]})
            yield "m.json", "m.weft"
            write_json(self.assets / tool / "m.gltf", model_of("b.png"))

        def tiles(tool):
            self.image(f"{tool}/udim/W.1001.png")
            write_json(self.assets / tool / "W.json", {"textures": [{"fileName": "udim/W.<UDIM>.png"}]})
            yield "W.json", "W.1001.weft"
            self.image(f"{tool}/udim/W.1002.png")

        def rival(tool):
            self.image(f"{tool}/maps/wall_Color.png", side=8)
            other = self.assets / tool / "maps/wall_Color.tga"
            other.write_bytes(grey_tga(2))
            yield "maps", "wall.weft"
            other.write_bytes(grey_tga(16))

        def letter_case(tool):
            self.image(f"{tool}/cased/A.png")
            write_json(self.assets / tool / "c.json", {"textures": [{"fileName": "cased/a.png"}]})
            yield "c.json", "c.weft"
            self.image(f"{tool}/cased/a.png")

        for tool in RULES:
            for case in (model, tiles, rival, letter_case):
                with self.subTest((tool, case.__name__)):
                    steps = case(tool)
                    source, file = next(steps)
                    self.start_plain_rule(tool, f"{tool}/{source}", f"{tool}/{file}", f"{tool}/", f"{tool}/{file}.d")
                    next(steps, None)
                    self.assert_rebuilds_once(tool)

    def test_the_folder_or_a_file_in_it_can_be_the_target(self):
        self.image("a.png")
        write_json(self.assets / "m.gltf", model_of("a.png"))
        for tool in RULES:
            for target, output, depfile in (("o", "o", "o.d"), ("o", "o/", "o/deps"), ("o/paint0.weft", "o", "o.d"),
                                            ("paint0", "paint0", "paint0.d")):
                with self.subTest((tool, target, output, depfile)):
                    shutil.rmtree(self.root / output, ignore_errors=True)
                    self.start_plain_rule(tool, "m.gltf", target, output, depfile)
                    os.utime(self.assets / "a.png")
                    self.assert_rebuilds_once(tool)

    def test_a_folder_that_failed_is_not_up_to_date(self):
        for name in "ab":
            self.image(f"{name}.png")
        write_json(self.assets / "m.gltf", model_of("a.png", "b.png"))
        for tool in RULES:
            self.start_plain_rule(tool, "m.gltf", tool, tool, f"{tool}.d")
            (self.assets / "b.png").write_text("broken")
            self.assertEqual([self.cooks(tool, fails=True), self.cooks(tool, fails=True)], [True, True])
            self.image("b.png")
            self.assert_rebuilds_once(tool)

    def test_a_rule_that_makes_the_folder_runs_once(self):
        self.material("wall")
        self.start_rule("make", "o/wall.weft: | o\n\tsh cook\no:\n\tmkdir o\n-include wall.d\n", "o/wall.weft",
                        "assets", "-o", "o", "--depfile", "wall.d")
        os.utime(self.assets / "wall_Color.png")
        self.assert_rebuilds_once("make")

    def test_changed_new_and_deleted_maps_rebuild_whatever_their_paths(self):
        for tool in RULES:
            for folder in (f"{tool} $x #é", f"{tool} {AWKWARD};=*\\"):
                with self.subTest(folder):
                    self.material(f"{folder}/wall")
                    self.image(f"{folder}/wall_100%'.png")
                    self.start_project(tool, f"assets/{folder}")
                    for change in (lambda: os.utime(self.assets / folder / "wall_Color.png"),
                                   lambda: self.image(f"{folder}/wall_Roughness.png"),
                                   lambda: (self.assets / folder / "wall_NormalGL.png").unlink()):
                        change()
                        self.assert_rebuilds_once(tool)

    def test_an_output_beside_its_input_is_up_to_date(self):
        self.material("wall")
        for _ in range(2):
            self.weft("compress", "assets", "-o", "assets/a.weft", "--depfile", "assets/a.d", *QUICK)
        rule = (self.assets / "a.d").read_text().replace("\\\n", "").splitlines()[0]
        self.assertEqual(rule.split(), ["assets/a.weft:", "assets/wall_Color.png", "assets/wall_NormalGL.png"])
        for taken in ("assets/wall_Color.png", "assets/a.weft"):
            self.weft("compress", "assets", "-o", "assets/a.weft", "--depfile", taken, status=1)

    def test_documents_and_their_images_are_listed(self):
        self.image("a b.png")
        write_json(self.assets / "m.gltf", model_of("a%20b.png"))
        write_json(self.assets / "m.json", {"textures": [{"fileName": "a b.png"}]})
        for document in ("assets/m.gltf", "assets/m.json"):
            self.weft("compress", document, "-o", "a.weft", "--depfile", "a.d", *QUICK)
            self.assertEqual((self.root / "a.d").read_text(),
                             f"a.weft: \\\n  assets/a\\ b.png \\\n  {document}\nassets/a\\ b.png:\n{document}:\n")
