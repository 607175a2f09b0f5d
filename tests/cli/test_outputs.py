"""What every command does about files in its way, kills, and tight limits."""
import json
import os
import resource
import shutil
import subprocess
import unittest

from command_case import WEFT, CommandTest

BRIEF = ("--epochs", "1")
FOREIGN = b'WEFT: notes on "textures", <title> and all: \n' * 40


class ForeignFiles(CommandTest):
    def test_every_output_spares_a_foreign_file_and_replaces_its_own(self) -> None:
        model = {"asset": {"version": "2.0"}, "images": [{"uri": "wall/wall_Color.png"}], "textures": [{"source": 0}],
                 "materials": [{"name": "paint", "pbrMetallicRoughness": {"baseColorTexture": {"index": 0}}}]}
        (self.root / "m.gltf").write_text(json.dumps(model))
        batch = ("batch", "wall", "--cache", "cache", *BRIEF)
        code = ("codegen", "a.weft", "--target", "glsl", "--tiles", "--name", "x")
        cases = {
            "a.weft": ("compress", "wall", "-o", "a.weft", "--bpp", "20", *BRIEF),
            "a.d": ("compress", "wall", "-o", "b.weft", "--depfile", "a.d", *BRIEF),
            "m.glb": ("compress", "m.gltf", "-o", "model", "--gltf", "m.glb", *BRIEF),
            "packed.weft": ("pack", "a.weft", "-o", "packed.weft", "--layout", "dot4"),
            "mips/wall_Height.mip5.png": ("decompress", "a.weft", "-o", "mips", "--mip", "all"),
            "m.json": ("inspect", "wall", "--manifest", "m.json"),
            "code/x_tiles.comp": (*code, "-o", "code"),
            "page.html": ("compare", "wall", "a.weft", "--html", "page.html"),
            "cooked/wall.weft": (*batch, "-o", "cooked"),
            "copy.html": (*batch, "-o", "cooked", "--html", "copy.html"),
        }
        for name, command in cases.items():
            with self.subTest(name):
                path = self.root / name
                path.parent.mkdir(exist_ok=True)
                path.write_bytes(FOREIGN)
                self.assertRegex(self.weft(*command, status=1).stderr, f"{path.name}: Weft did not write.*--replace")
                self.assertEqual(path.read_bytes(), FOREIGN)
                self.weft(*command, "--replace")
                self.assertNotEqual(path.read_bytes(), FOREIGN)
                self.weft(*command)

    def test_the_refusal_comes_before_any_training(self) -> None:
        self.material("door", "wall")
        (self.root / "out").mkdir()
        (self.root / "out/wall.weft").write_bytes(FOREIGN)
        self.weft("compress", "wall", "-o", "out", *BRIEF, status=1)
        self.assertEqual(self.names("out"), ["wall.weft"])

    def test_a_damaged_weft_file_is_replaced(self) -> None:
        self.weft("compress", "wall", "-o", "a.weft", *BRIEF)
        good = (self.root / "a.weft").read_bytes()
        for damaged in (b"", good[:5], good[:100], good.replace(b"\r\n", b"\n"), good.replace(b"\n", b"\r\n")):
            (self.root / "b.weft").write_bytes(damaged)
            self.weft("pack", "a.weft", "-o", "b.weft", "--layout", "none")
            self.assertEqual((self.root / "b.weft").read_bytes(), good)


class Kills(CommandTest):
    def test_a_rerun_removes_what_a_kill_left(self) -> None:
        self.weft("compress", "wall", "-o", "a.weft", *BRIEF)
        command = ("decompress", "a.weft", "-o", "out", "--mip", "all")
        (self.root / "out").mkdir()
        # The kill races with the program's end, so it may take a few tries.
        for _ in range(200):
            with subprocess.Popen([WEFT, *command], cwd=self.root, stdout=subprocess.DEVNULL) as process:
                while process.poll() is None and len(self.unfinished()) < 3:
                    pass
                process.kill()
            if self.unfinished():
                break
        self.assertTrue(self.unfinished())
        self.weft(*command)
        self.assertEqual(self.unfinished(), [])

    def unfinished(self) -> list[str]:
        return [name for name in self.names("out") if name.startswith(".weft-")]


class Limits(CommandTest):
    def run_all_under(self, kind: int, limit: int, user: int | None = None) -> None:
        self.weft("compress", "wall", "-o", "free.weft", *BRIEF)
        # Another user may not be able to reach the build.
        program = shutil.copy(WEFT, self.root)
        self.root.chmod(0o777)
        many = ("--threads", "64")
        for command in (("compress", "wall", "-o", "a.weft", *BRIEF, *many), ("decompress", "a.weft", "-o", "out", *many),
                        ("inspect", "wall"), ("compare", "wall", "a.weft", *many),
                        ("batch", "wall", "-o", "cooked", "--cache", "cache", *BRIEF, *many)):
            result = subprocess.run([program, *command], cwd=self.root, capture_output=True, text=True, user=user,
                                    preexec_fn=lambda: resource.setrlimit(kind, (limit, limit)))
            self.assertEqual(result.returncode, 0, (command, result.stderr))
        self.assertEqual((self.root / "a.weft").read_bytes(), (self.root / "free.weft").read_bytes())

    @unittest.skipIf(os.environ.get("WEFT_SANITIZED") == "ON", "the sanitizer reserves more than the limit")
    def test_little_address_space_means_fewer_threads(self) -> None:
        self.run_all_under(resource.RLIMIT_AS, 1_000_000 << 10)

    @unittest.skipIf(os.environ.get("WEFT_SANITIZED") == "ON", "the sanitizer needs a thread of its own to exit")
    def test_a_limit_on_processes_means_fewer_threads(self) -> None:
        # The limit does not bind root.
        self.run_all_under(resource.RLIMIT_NPROC, 4, 65534 if os.getuid() == 0 else None)


if __name__ == "__main__":
    unittest.main()
