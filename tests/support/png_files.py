"""Just enough PNG for the tests: 8 or 16 bits, no palette, no interlacing."""
import struct
import zlib

COLOR_TYPES = {1: 0, 2: 4, 3: 2, 4: 6}


def write_png(path, width, height, texel, depth=8):
    """texel(x, y) gives a list of samples."""
    def chunk(kind, data):
        return struct.pack(">I", len(data)) + kind + data + struct.pack(">I", zlib.crc32(kind + data))

    rows = b"".join(b"\0" + b"".join(s.to_bytes(depth // 8, "big") for x in range(width) for s in texel(x, y))
                    for y in range(height))
    header = struct.pack(">IIBBBBB", width, height, depth, COLOR_TYPES[len(texel(0, 0))], 0, 0, 0)
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_bytes(b"\x89PNG\r\n\x1a\n" + chunk(b"IHDR", header) + chunk(b"IDAT", zlib.compress(rows)) + chunk(b"IEND", b""))


def read_png(path):
    """The bit depth, and rows of texels of samples."""
    data, at, packed = path.read_bytes(), 8, b""
    width, height, depth, color_type = struct.unpack_from(">IIBB", data, 16)
    while at < len(data):
        size, kind = struct.unpack_from(">I4s", data, at)
        packed += data[at + 8:at + 8 + size] if kind == b"IDAT" else b""
        at += 12 + size
    size = depth // 8
    step = size * next(count for count, kind in COLOR_TYPES.items() if kind == color_type)
    raw, above, rows = zlib.decompress(packed), bytes(step * (width + 1)), []
    for y in range(height):
        start = y * (1 + step * width)
        row = bytearray(step) + raw[start + 1:start + 1 + step * width]
        for i in range(step, len(row)):
            a, b, c = row[i - step], above[i], above[i - step]
            paeth = min((a, b, c), key=lambda guess: abs(a + b - c - guess))
            row[i] = (row[i] + (0, a, b, (a + b) // 2, paeth)[raw[start]]) % 256
        rows.append([[int.from_bytes(row[i:i + size], "big") for i in range(x, x + step, size)]
                     for x in range(step, len(row), step)])
        above = row
    return depth, rows
