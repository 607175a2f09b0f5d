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


def unfilter(kind, row, above, step):
    """In place. Both rows start with a texel of zeros."""
    if kind == 0:
        return
    for i in range(step, len(row)):
        a, b = row[i - step], above[i]
        if kind == 4:
            c = above[i - step]
            from_a, from_b, from_c = abs(b - c), abs(a - c), abs(a + b - 2 * c)
            guess = a if from_b >= from_a <= from_c else b if from_b <= from_c else c
        else:
            guess = a if kind == 1 else b if kind == 2 else (a + b) // 2
        row[i] = (row[i] + guess) & 255


def read_png(path):
    """The bit depth, and rows of texels of samples."""
    data, at, packed = path.read_bytes(), 8, b""
    width, height, depth, color_type = struct.unpack_from(">IIBB", data, 16)
    while at < len(data):
        size, kind = struct.unpack_from(">I4s", data, at)
        packed += data[at + 8:at + 8 + size] if kind == b"IDAT" else b""
        at += 12 + size
    channels = next(count for count, kind in COLOR_TYPES.items() if kind == color_type)
    step = channels * depth // 8
    raw, above, rows = zlib.decompress(packed), bytes(step * (width + 1)), []
    for y in range(height):
        start = y * (1 + step * width)
        row = bytearray(step) + raw[start + 1:start + 1 + step * width]
        unfilter(raw[start], row, above, step)
        samples = iter(struct.unpack_from(f">{width * channels}{'B' if depth == 8 else 'H'}", row, step))
        rows.append(list(map(list, zip(*[samples] * channels))))
        above = row
    return depth, rows
