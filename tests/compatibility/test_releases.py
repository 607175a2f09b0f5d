"""What a release offered is still offered. Its lists are never made again, and anything may be added beside them."""
import os
import tempfile
import unittest
from pathlib import Path

import interface

SOURCE = Path(__file__).resolve().parents[2]
RELEASES = SOURCE / "tests/fixtures/releases"
WEFT = Path(os.environ["WEFT"])
BUILD = WEFT.parent


def one_spelling(line):
    """These declare the same things."""
    for old, new in (("uint8_t", "unsigned char"), ("weft_gpu::Same<unsigned short>", "unsigned short"), ("__attribute__((unused)) ", ""),
                     ("int mip, x, y, width, height;", "int mip; int x; int y; int width; int height;")):
        line = line.replace(old, new)
    return line


class Releases(unittest.TestCase):
    def frozen(self, name):
        files = sorted(RELEASES.glob(f"*/{name}"))
        self.assertTrue(files, name)
        return files

    def assert_kept(self, name, offered):
        offered = set(map(one_spelling, offered))
        for file in self.frozen(name):
            if lost := [line for line in file.read_text().splitlines() if one_spelling(line) not in offered]:
                self.fail("\n  ".join([f"Weft {file.parent.name} had these, and they are gone or changed:", *lost]))

    def test_command_line_options(self):
        self.assert_kept("options.txt", interface.options(WEFT))

    def test_shapes(self):
        self.assert_kept("shapes.txt", interface.shapes(WEFT))

    def test_json_keys(self):
        self.assert_kept("json-keys.txt", interface.json_keys(WEFT, BUILD / "tests/libmock_vendor.so"))

    def test_generated_entry_points(self):
        self.assert_kept("generated-code.txt", interface.generated_code(WEFT))

    def test_c_functions_structs_and_constants(self):
        for program in self.frozen("library.c"):
            with tempfile.TemporaryDirectory() as folder:
                interface.output_of("cc", "-std=c11", "-Werror", f"-I{SOURCE}/decoder/include", program, f"-L{BUILD}/decoder",
                                    "-lweft_decoder", "-o", f"{folder}/program")
