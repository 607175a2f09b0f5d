"""Reads a KTX 2.0 file of BCn blocks, and holds it to the specification. It shares nothing with Weft's writer."""
import ctypes
import struct
from types import SimpleNamespace

# VkFormat: its name, a block's bytes, the colour model, and the channel of each sample.
FORMATS = {
    133: ("BC1_RGBA_UNORM", 8, 128, [1]), 134: ("BC1_RGBA_SRGB", 8, 128, [1]),
    137: ("BC3_UNORM", 16, 130, [15, 0]), 138: ("BC3_SRGB", 16, 130, [15, 0]),
    139: ("BC4_UNORM", 8, 131, [0]), 141: ("BC5_UNORM", 16, 132, [0, 1]), 143: ("BC6H_UFLOAT", 16, 133, [0]),
    145: ("BC7_UNORM", 16, 134, [0]), 146: ("BC7_SRGB", 16, 134, [0]),
}


def inflate(frame, size):
    zstd, out = ctypes.CDLL("libzstd.so.1"), ctypes.create_string_buffer(size)
    zstd.ZSTD_decompress.restype = ctypes.c_size_t
    assert zstd.ZSTD_decompress(out, ctypes.c_size_t(size), frame, ctypes.c_size_t(len(frame))) == size
    return out.raw


def check_descriptor(data, vk_format):
    name, block_bytes, model, channels = FORMATS[vk_format]
    srgb, floats = name.endswith("SRGB"), name.endswith("FLOAT")
    assert struct.unpack_from("<IIHH", data) == (len(data), 0, 2, len(data) - 4) and len(data) == 28 + 16 * len(channels)
    assert (data[12], data[14], data[15]) == (model, 2 if srgb else 1, 0) and data[13] in ((1,) if srgb else (0, 1))
    assert data[16:28] == bytes([3, 3, 0, 0, block_bytes]) + bytes(7)
    bits = 8 * block_bytes // len(channels)
    for n, channel in enumerate(channels):
        qualifiers = 0x80 if floats else 0x10 if srgb and channel == 15 else 0
        assert struct.unpack_from("<HBBIII", data, 28 + 16 * n) == (
            n * bits, bits - 1, channel | qualifiers, 0, 0, 0x3F800000 if floats else 0xFFFFFFFF)


def read_entries(data):
    entries = {}
    while data:
        size, = struct.unpack_from("<I", data)
        key, value = data[4:4 + size].split(b"\0", 1)
        assert data[4 + size:][:-size % 4] == bytes(-size % 4)
        entries[key.decode()], data = value, data[4 + size + -size % 4:]
    assert list(entries) == sorted(entries)
    return entries


def read_ktx2(path):
    data = path.read_bytes()
    assert data[:12] == bytes.fromhex("AB4B5458203230BB0D0A1A0A")
    vk_format, type_size, width, height, depth, layers, faces, count, scheme = struct.unpack_from("<9I", data, 12)
    assert (type_size, depth, layers, faces, scheme) == (1, 0, 0, 1, 2)
    descriptor_at, descriptor_size, entries_at, entries_size, *global_data = struct.unpack_from("<4I2Q", data, 48)
    assert (descriptor_at, entries_at, global_data) == (80 + 24 * count, descriptor_at + descriptor_size, [0, 0])
    check_descriptor(data[descriptor_at:entries_at], vk_format)
    at, levels = entries_at + entries_size, []
    for mip in reversed(range(count)):
        offset, size, inflated = struct.unpack_from("<3Q", data, 80 + 24 * mip)
        across, down = ((max(1, side >> mip) + 3) // 4 for side in (width, height))
        assert (offset, inflated) == (at, across * down * FORMATS[vk_format][1])
        levels.insert(0, inflate(data[at:at + size], inflated))
        at += size
    assert at == len(data)
    return SimpleNamespace(format=FORMATS[vk_format][0], width=width, height=height, levels=levels,
                           entries=read_entries(data[entries_at:entries_at + entries_size]))
