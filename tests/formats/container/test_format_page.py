"""docs/format.md says enough to decode the frozen files of version 2, and to shuffle their weights."""
import itertools
import struct
from pathlib import Path

import command_case
from format_reader import WeftFile, up

FIXTURES = Path(__file__).resolve().parents[2] / "fixtures/v2"
# Of every mip's codes, as in tests/decoder/fixtures_test.cpp.
DIGESTS = {"tiled": 0xBCF0BB0C, "blended": 0x7E7219E6, "plain": 0xE4076166, "extreme": 0x0ED51F01}

IN_BLOCK = {
    2: lambda i, j: (8 * (i // 4) + 4 * (i % 2) + j // 4) * 8 + i // 2 % 2 * 4 + j % 4,
    3: lambda i, j: (i + 16 * (j // 4)) * 4 + j % 4,
    4: lambda i, j: (i % 8 * 2 + i // 8) * 16 + j,
    5: lambda i, j: (i + 16 * (j // 8)) * 8 + j % 8,
}


def crc32c(data):
    crc = 0xFFFFFFFF
    for byte in data:
        crc ^= byte
        for _ in range(8):
            crc = crc >> 1 ^ 0x82F63B78 * (crc & 1)
    return crc ^ 0xFFFFFFFF


def scalars(layer, room):
    """A layer's biases, rescales and roundings, padded to where its weights start."""
    data = b""
    for array, pack in ((layer.biases, lambda bias: struct.pack("<i", bias)),
                        (layer.rescales, lambda multiplier, pre, post: struct.pack("<BBH", pre, post, multiplier)),
                        (layer.rescales, lambda multiplier, pre, post: struct.pack("<I", 1 << post - 1))):
        words = [bytes(4)] * room * len(array)
        for p, rows in enumerate(array):
            for r, item in enumerate(rows):
                words[(r // 4 * len(array) + p) * 4 + r % 4] = pack(*item)
        data += b"".join(words)
    return data.ljust(up(len(data), 64), b"\0")


def placed(layer, size, place):
    """A layer's weights, where place(m, r, column) says. It gives None for a column that is left out."""
    data = bytearray(up(size, 64))
    for m, matrix in enumerate(layer.matrices):
        for r, row in enumerate(matrix):
            for column, weight in enumerate(row):
                if (at := place(m, r, column)) is not None:
                    data[at] = weight & 255
    return data


def synthesis_weights(file, layer, layout):
    slots, height = file.fine[0][1], up(file.synthesis, 16 if layout in IN_BLOCK else 4)

    def place(m, r, column):
        p, s, c = column // 4 // slots, column // 4 % slots, column % 4
        if layout in IN_BLOCK:
            return 256 * (((p // 4 * 21 + m) * height + r) // 16 * slots + s) + IN_BLOCK[layout](r % 16, 4 * c + p % 4)
        return (((p * slots + s) * (height // 4) + r // 4) * 21 + m) * 16 + r % 4 * 4 + c
    return placed(layer, 21 * height * 4 * slots * up(len(file.fine), 4 if layout in IN_BLOCK else 1), place)


def later_layer(layer, runs, layout, is_output):
    """A negative run is the features' own padding."""
    blocked, by_rows = layout in IN_BLOCK, is_output or layout == 1
    padded, width = [], 0
    for run in runs:
        padded += [None] * -run + list(range(width, width + run))
        width += up(max(run, 0), 16 if blocked else 4)
    width = up(width, 16 if by_rows else 1)
    height = 32 if is_output else up(len(layer.matrices[0]), 16 if blocked else 4)

    def place(_, r, column):
        if (k := padded[column]) is None:
            return None
        if blocked:
            return 256 * (r // 16 * (width // 16) + k // 16) + IN_BLOCK[layout](r % 16, k % 16)
        return r * width + k if by_rows else (r // 4 * (width // 4) + k // 4) * 16 + r % 4 * 4 + k % 4
    return scalars(layer, height) + placed(layer, height * width, place)


def shuffled(file, weight_set, layout):
    synthesis, *hidden, output = file.weight_sets[weight_set]
    coarse = file.fields(file.coarse)
    features = [file.synthesis, coarse, -(-coarse % 4)]
    data = scalars(synthesis, up(file.synthesis, 16 if layout in IN_BLOCK else 4))
    for layer, runs in zip(hidden, [features, *([units] for units in file.hidden)]):
        data += later_layer(layer, runs, layout, False)
    return data + later_layer(output, features + file.hidden, layout, True) + synthesis_weights(file, synthesis, layout)


class FormatPage(command_case.CommandTest):
    def test_the_frozen_files_decode_to_their_digests(self):
        for name, digest in DIGESTS.items():
            file = WeftFile((FIXTURES / f"{name}.weft").read_bytes())
            codes = []
            for mip in range(sum(tier.mips for tier in file.tiers)):
                width, height = file.size(mip)
                for y, x in itertools.product(range(height), range(width)):
                    codes += file.codes(mip, x, y)
            self.assertEqual(crc32c(struct.pack(f"<{len(codes)}H", *codes)), digest, name)

    def test_pack_stores_the_layouts_that_the_page_defines(self):
        for name in ("tiled", "blended", "extreme"):
            self.weft("pack", FIXTURES / f"{name}.weft", "-o", "packed.weft", "--layout", "all")
            self.assertEqual(len(self.report("info", "packed.weft")["layouts"]), 6)
            file = WeftFile((self.root / "packed.weft").read_bytes())
            for layout, weight_set in itertools.product(range(6), file.weight_sets):
                self.assertTrue(file.sections["SHUF", 16 * layout + weight_set] == shuffled(file, weight_set, layout), (name, layout))
            self.weft("pack", "packed.weft", "-o", "packed.weft", "--layout", "none")
            self.assertEqual((self.root / "packed.weft").read_bytes(), (FIXTURES / f"{name}.weft").read_bytes())
