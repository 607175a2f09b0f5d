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


class Depfile(BatchCase):
    def cooks(self, tool):
        """Whether the tool ran compress."""
        time.sleep(0.02)  # A tick of the file system's clock.
        result = subprocess.run([tool, TARGET], cwd=self.root, capture_output=True, text=True)
        self.assertEqual(result.returncode, 0, result.stdout + result.stderr)
        time.sleep(0.02)
        return "sh cook" in result.stdout

    def start_project(self, tool, source):
        if not shutil.which(tool):
            self.skipTest(f"{tool} is missing")
        (self.root / RULES[tool][0]).write_text(RULES[tool][1])
        depfile = "a'.d" if tool == "ninja" else "a.d"
        (self.root / "cook").write_text(shlex.join([WEFT, "compress", source, "-o", TARGET, "--depfile", depfile, *QUICK]))
        (self.root / TARGET).unlink(missing_ok=True)
        self.assertEqual([self.cooks(tool), self.cooks(tool)], [True, False])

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
                        self.assertEqual([self.cooks(tool), self.cooks(tool)], [True, False])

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
