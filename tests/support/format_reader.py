"""A decoder that follows docs/format.md and shares no code with Weft, to keep that page complete."""
import math
import operator
import struct
from collections import namedtuple

SLOT_BITS = {1: [8], 2: [4, 4], 3: [3, 3, 2], 4: [2, 2, 2, 2]}
Tier = namedtuple("Tier", "first mips weights class_planes slices")
Layer = namedtuple("Layer", "matrices biases rescales")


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
        magic, self.version, count = struct.unpack_from("<8sII", data)
        assert magic == b"WEFT\r\n\x1a\n" and self.version in (1, 2)
        self.sections = {}
        for i in range(count):
            tag, index, _, offset, size = struct.unpack_from("<4sHHQQ", data, 32 + 32 * i)
            self.sections[tag.decode(), index] = data[offset:offset + size]
        self.read_description(Cursor(self.sections["DESC", 0]))
        if ("SHAP", 0) in self.sections:
            self.read_shape(Cursor(self.sections["SHAP", 0]))
        self.weight_sets = {index: self.read_weights(Cursor(data)) for (tag, index), data in self.sections.items() if tag == "WGHT"}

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
            tiled = self.version == 2 and weights != 255
            self.tiers.append(Tier(first, mips, weights, *(description.read("4sI") if tiled else (None, 0))))
            first += mips

    def read_shape(self, shape):
        shape.name()
        if self.version == 1:
            self.fine, self.blended = [shape.read("BB") for _ in range(shape.byte())], 0
        else:
            planes, slots, self.blended = shape.read("BBB")
            self.fine = [(1, slots)] * planes
        self.coarse = [shape.read("BB") for _ in range(shape.byte())]
        self.synthesis = shape.byte()
        self.hidden = list(shape.take(shape.byte()))

    @staticmethod
    def fields(planes):
        return sum(size * slots for size, slots in planes)

    def read_weights(self, data):
        def layer(rows, columns, matrices=1, bias_sets=1):
            def array(count, layout):
                items = list(struct.iter_unpack("<" + layout, data.take(count * rows * struct.calcsize("<" + layout), 16)))
                return [items[i * rows:(i + 1) * rows] for i in range(count)]
            return Layer(array(matrices, f"{columns}b"), array(bias_sets, "i"), array(matrices, "HBB"))

        layers = []
        if self.synthesis:
            layers.append(self.blend() if self.blended else layer(self.synthesis, 4 * self.fields(self.fine), 21, 21))
        features = up((self.synthesis or self.fields(self.fine)) + self.fields(self.coarse), 4)
        for rows, columns in zip(self.hidden, [features, *self.hidden]):
            layers.append(layer(rows, columns, 1, 1 if layers else 21))
        return [*layers, layer(sum(c["storage"] == 1 for c in self.channels), features + sum(self.hidden))]

    def blend(self):
        matrices = []
        for depth in range(3):
            centres = [(2 * i + 1) << depth for i in range(4 >> depth)]
            for v in centres:
                for u in centres:
                    shares = [(8 - u) * (8 - v), u * (8 - v), (8 - u) * v, u * v]
                    matrices.append([[shares[column % 4] if column // 4 == row else 0 for column in range(4 * self.fields(self.fine))]
                                     for row in range(self.synthesis)])
        return Layer(matrices, [[(0,)] * self.synthesis] * 21, [[(1, 0, 3)] * self.synthesis] * 21)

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

    def tiled_inputs(self, tier, slices, table, x, y):
        """The centred fields of the cell (x, y), as synthesis reads them."""
        across, down = (up(side, 4) // 4 for side in self.size(tier.first))
        corners = []
        for k in range(4):
            i, j = (x + k % 2) % across, (y + k // 2) % down
            tile = j // 4 * (up(across, 4) // 4) + i // 4
            low, high, start = struct.unpack_from("<HHI", table, tile // 16 * 8)
            *before, held = (tier.class_planes[(low >> t & 1) + 2 * (high >> t & 1)] for t in range(tile % 16 + 1))
            corners.append([slices[16 * (start + sum(before) + plane) + 4 * (j % 4) + i % 4] for plane in range(held)])
        inputs = []
        for plane, (_, count) in enumerate(self.fine):
            shift = 0
            for bits in SLOT_BITS[count]:
                top = (1 << bits) - 1
                inputs += [2 * (record[plane] >> shift & top) - top if plane < len(record) else 0 for record in corners]
                shift += bits
        return inputs

    @staticmethod
    def run(layer, inputs, position, low=-128, high=127):
        outputs = []
        for weights, (bias,), (multiplier, pre, post) in zip(*(array[position % len(array)] for array in layer)):
            total = bias + sum(map(operator.mul, weights, inputs))
            outputs.append(min(high, max(low, (total >> pre) * multiplier + (1 << post - 1) >> post)))
        return outputs

    def network(self, data, tier, depth, x, y):
        """Leaves `data` at the tier's plain channels."""
        side = 4 >> depth
        position = (0, 16, 20)[depth] + y % side * side + x % side
        u, v = (2 * (x % side) + 1) << depth, (2 * (y % side) + 1) << depth
        x, y = x // side, y // side
        fine = self.corners(data, self.fine, tier.first, 4, x, y) if self.version == 1 else data.take(16 * tier.slices)
        coarse = self.corners(data, self.coarse, tier.first, 8, x // 2, y // 2)
        layers = list(self.weight_sets[tier.weights])
        if self.version == 2:
            tiles = math.prod(up(side, 16) // 16 for side in self.size(tier.first))
            table = data.take(up(tiles, 16) // 16 * 8, 16)
            inputs = self.run(layers.pop(0), self.tiled_inputs(tier, fine, table, x, y), position)
        elif self.synthesis:
            inputs = self.run(layers.pop(0), [field for _, corners in fine for corner in corners for field in corner], position)
        else:
            inputs = self.interpolate(fine, 2 * u, 2 * v)
        inputs += self.interpolate(coarse, 8 * (x % 2) + u, 8 * (y % 2) + v)
        inputs += [0] * (-len(inputs) % 4)
        everything = list(inputs)
        for layer in layers[:-1]:
            inputs = self.run(layer, inputs, position)
            everything += inputs
        return self.run(layers[-1], everything, position, 0, 65535)

    def codes(self, mip, x, y):
        index, tier = next((i, t) for i, t in enumerate(self.tiers) if mip < t.first + t.mips)
        data = Cursor(self.sections["TIER", index])
        outputs = None if tier.weights == 255 else self.network(data, tier, mip - tier.first, x, y)
        texels = [math.prod(self.size(m)) for m in range(tier.first, tier.first + tier.mips)]
        codes = []
        for channel in self.channels:
            if channel["storage"] == 0:
                code = channel["min"]
            elif channel["storage"] == 1 and outputs is not None:
                code = outputs.pop(0)
            else:
                samples = data.take(sum(texels) * channel["bytes"], 4)
                at = sum(texels[:mip - tier.first]) + y * self.size(mip)[0] + x
                code = 257 * samples[at] if channel["bytes"] == 1 else struct.unpack_from("<H", samples, 2 * at)[0]
            codes.append(min(channel["max"], max(channel["min"], code)))
        return codes

    def texel(self, mip, x, y):
        """Each map's values, by its name."""
        maps = {}
        for channel, code in zip(self.channels, self.codes(mip, x, y)):
            value = channel["offset"] + channel["scale"] * code / 65535
            maps.setdefault(channel["map"], []).append(channel["knee"] * math.sinh(value) if channel["curve"] else value)
        return maps
