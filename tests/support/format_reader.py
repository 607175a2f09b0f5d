"""A decoder that follows docs/format.md and shares no code with Weft, to keep that page complete."""
import math
import struct

SLOT_BITS = {1: [8], 2: [4, 4], 3: [3, 3, 2], 4: [2, 2, 2, 2]}


def up(value, multiple):
    return -(-value // multiple) * multiple


class Cursor:
    def __init__(self, data):
        self.data, self.at = data, 0

    def take(self, count, align=1):
        start = self.at
        self.at = up(start + count, align)
        return self.data[start:start + count]

    def read(self, layout):
        return struct.unpack("<" + layout, self.take(struct.calcsize("<" + layout)))

    def byte(self):
        return self.take(1)[0]

    def name(self):
        return self.take(self.byte()).decode()


class WeftFile:
    def __init__(self, data):
        magic, version, count = struct.unpack_from("<8sII", data)
        assert (magic, version) == (b"WEFT\r\n\x1a\n", 1)
        self.sections = {}
        for i in range(count):
            tag, index, _, offset, size = struct.unpack_from("<4sHHQQ", data, 32 + 32 * i)
            self.sections[tag.decode(), index] = data[offset:offset + size]
        self.read_description(Cursor(self.sections["DESC", 0]))
        if ("SHAP", 0) in self.sections:
            shape = Cursor(self.sections["SHAP", 0])
            shape.name()
            self.fine, self.coarse = ([shape.read("BB") for _ in range(shape.byte())] for _ in range(2))
            self.synthesis = shape.byte()
            self.hidden = list(shape.take(shape.byte()))

    def read_description(self, description):
        self.width, self.height, _, _, _ = description.read("HHBBf")
        description.name()
        self.channels = []
        for _ in range(description.byte()):
            name = description.name()
            count, source, _, _, _, _ = description.read("BBBBff")
            for _ in range(count):
                keys = ("role", "srgb", "storage", "curve", "min", "max", "offset", "scale", "knee")
                self.channels.append(dict(zip(keys, description.read("BBBBHHfff")), map=name, bytes=2 if source else 1))
        self.tiers, first = [], 0
        for _ in range(description.byte()):
            mips, weights = description.read("BB")
            self.tiers.append((first, mips, weights))
            first += mips

    def size(self, mip):
        return max(1, self.width >> mip), max(1, self.height >> mip)

    def corners(self, data, planes, mip, span, x, y):
        """For each slot of each plane: its largest value, and each corner's fields."""
        width, height = (up(side, span) // span + 1 for side in self.size(mip))
        slots = []
        for size, count in planes:
            plane, shift = data.take(width * height * size, 16), 0
            starts = [((y + k // 2) * width + x + k % 2) * size for k in range(4)]
            for bits in SLOT_BITS[count]:
                top = (1 << bits) - 1
                slots.append((top, [[byte >> shift & top for byte in plane[at:at + size]] for at in starts]))
                shift += bits
        return slots

    @staticmethod
    def interpolate(slots, u, v):
        shares = [(16 - u) * (16 - v), u * (16 - v), (16 - u) * v, u * v]
        return [(sum(s * f for s, f in zip(shares, field)) * (255 // top) + 128 >> 8) - 128
                for top, corners in slots for field in zip(*corners)]

    @staticmethod
    def layer(weights, inputs, rows, position, matrices, bias_sets, low, high):
        columns = len(inputs)
        matrix = weights.take(matrices * rows * columns, 16)[position % matrices * rows * columns:]
        biases = weights.take(4 * bias_sets * rows, 16)[4 * (position % bias_sets) * rows:]
        rescales = weights.take(4 * matrices * rows, 16)[4 * (position % matrices) * rows:]
        outputs = []
        for row in range(rows):
            total = struct.unpack_from("<i", biases, 4 * row)[0]
            total += sum(w * i for w, i in zip(struct.unpack_from(f"{columns}b", matrix, row * columns), inputs))
            multiplier, pre, post = struct.unpack_from("<HBB", rescales, 4 * row)
            outputs.append(min(high, max(low, (total >> pre) * multiplier + (1 << post - 1) >> post)))
        return outputs

    def network(self, data, weights, first, depth, x, y):
        side = 4 >> depth
        position = (0, 16, 20)[depth] + y % side * side + x % side
        u, v = (2 * (x % side) + 1) << depth, (2 * (y % side) + 1) << depth
        x, y = x // side, y // side
        fine = self.corners(data, self.fine, first, 4, x, y)
        coarse = self.corners(data, self.coarse, first, 8, x // 2, y // 2)
        if self.synthesis:
            columns = [field for _, corners in fine for corner in corners for field in corner]
            inputs = self.layer(weights, columns, self.synthesis, position, 21, 21, -128, 127)
        else:
            inputs = self.interpolate(fine, 2 * u, 2 * v)
        inputs += self.interpolate(coarse, 8 * (x % 2) + u, 8 * (y % 2) + v)
        inputs += [0] * (-len(inputs) % 4)
        everything = list(inputs)
        for i, units in enumerate(self.hidden):
            inputs = self.layer(weights, inputs, units, position, 1, 21 if i == 0 and not self.synthesis else 1, -128, 127)
            everything += inputs
        return self.layer(weights, everything, sum(c["storage"] == 1 for c in self.channels), position, 1, 1, 0, 65535)

    def texel(self, mip, x, y):
        """Each map's values, by its name."""
        index, (first, mips, weights) = next((i, t) for i, t in enumerate(self.tiers) if mip < t[0] + t[1])
        data = Cursor(self.sections["TIER", index])
        outputs = None if weights == 255 else self.network(data, Cursor(self.sections["WGHT", weights]), first, mip - first, x, y)
        texels = [math.prod(self.size(m)) for m in range(first, first + mips)]
        maps = {}
        for channel in self.channels:
            if channel["storage"] == 0:
                code = channel["min"]
            elif channel["storage"] == 1 and outputs is not None:
                code = outputs.pop(0)
            else:
                samples = data.take(sum(texels) * channel["bytes"], 4)
                at = sum(texels[:mip - first]) + y * self.size(mip)[0] + x
                code = 257 * samples[at] if channel["bytes"] == 1 else struct.unpack_from("<H", samples, 2 * at)[0]
            value = channel["offset"] + channel["scale"] * min(channel["max"], max(channel["min"], code)) / 65535
            maps.setdefault(channel["map"], []).append(channel["knee"] * math.sinh(value) if channel["curve"] else value)
        return maps
