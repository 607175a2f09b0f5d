"""Lists what a build of Weft offers its users, as one promise a line.

    PYTHONPATH=tests/support python3 tests/compatibility/interface.py SOURCE BUILD MOCK_VENDOR FOLDER

freezes a release's lists in a new folder of tests/fixtures/releases. MOCK_VENDOR is the tests' mock of NVIDIA's libraries.
"""
import json
import os
import re
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path

from png_files import write_png

FILE = Path(__file__).resolve().parents[1] / "fixtures/v1/mixed.weft"

# The names in generated code that docs/codegen.md and docs/tile-shaders.md give, less their prefix.
FUNCTIONS = """accepts channel_count code decode_main decode_rectangle decode_texel fetch find_role first_mip height launch_rectangle
    launch_samples launch_texels linear lod mip_count nearest_point random rectangle_kernel release sample sample_kernel sample_level
    sample_main sample_stochastic stochastic_point texel_kernel upload upload_file value whole_mip width wrap""".split()
STRUCTS = "Gradients Job Lookup Material Point Rectangle".split()
OPAQUE_STRUCTS = "Texel Uploaded".split()
CONSTANTS = "BILINEAR BINDING CHANNELS MAX_ANISOTROPY NEAREST SET SPACE STOCHASTIC TEXTURE_BINDING TILE_TEXTURES TRILINEAR".split()


def output_of(*command, status=0, **options):
    result = subprocess.run([*map(str, command)], capture_output=True, text=True, **options)
    assert result.returncode == status, f"{command} gave {result.returncode}\n{result.stdout}{result.stderr}"
    return result.stdout


def one_line(text):
    return " ".join(text.split())


def without_comments(code):
    return re.sub(r"//[^\n]*|/\*.*?\*/", "", code, flags=re.S)


def options(weft):
    """Each spelling of each option, whether it takes a value, and the words that it takes."""
    overview = output_of(weft, "--help")
    for command in [[], *([name] for name in re.findall(r"^  ([a-z][\w-]*) ", overview, re.M))]:
        for spellings, value in re.findall(r"^  (-[\w,-]+)( (?!Excludes:|Needs:)\S+)?", output_of(weft, *command, "--help"), re.M):
            words = re.findall(r"\{(.*)\}", value)[0].split(",") if "{" in value else re.findall(r"(?<=[ |])[a-z]+\b", value)
            for spelling in spellings.split(","):
                yield " ".join(["weft", *command, spelling, *(["VALUE"] if value else [])])
                yield from (" ".join(["weft", *command, spelling, word]) for word in words)


def shapes(weft):
    for shape in json.loads(output_of(weft, "shapes", "--json"))["shapes"]:
        yield " ".join(str(shape[key]).replace(" ", "") for key in ("name", "family", "fine", "coarse", "synthesis", "hidden"))


def typed_keys(value, path):
    if isinstance(value, dict):
        for key, member in value.items():
            yield from typed_keys(member, f"{path}.{key}")
    elif isinstance(value, list):
        yield f"{path} array"
        for item in value:
            yield from typed_keys(item, f"{path}[]")
    elif value is not None:
        yield f"{path} {({bool: 'boolean', str: 'string'}).get(type(value), 'number')}"


def write_inputs(root):
    write_png(root / "tree/leaf_Color.png", 32, 24, lambda x, y: [8 * x, 9 * y, x * y % 200, 255 * (x > y)])
    write_png(root / "tree/leaf_NormalGL.png", 32, 24, lambda x, y: [112 + x, 116 + y, 253])
    write_png(root / "tree/leaf_Height.png", 32, 24, lambda x, y: [700 * x + 13 * y], depth=16)
    write_png(root / "tree/car/paint.png", 32, 24, lambda x, y: [8 * x, 9 * y, 7])
    (root / "tree/car/car.gltf").write_text(json.dumps({
        "asset": {"version": "2.0"}, "images": [{"uri": "paint.png"}], "textures": [{"source": 0}],
        "materials": [{"name": "paint", "pbrMetallicRoughness": {"baseColorTexture": {"index": 0}}}]}))


def json_keys(weft, mock_vendor):
    """Each key of each command's report, with its type. The runs are chosen to bring out the optional ones."""
    leaf = "tree/leaf_Color.png tree/leaf_NormalGL.png tree/leaf_Height.png --alpha-cutoff 0.5"
    batch = "batch tree -o cooked --cache cache --epochs 2 --bpp 24 --gltf"
    with tempfile.TemporaryDirectory() as folder:
        root = Path(folder)

        def keys(line, status=0, cuda=root / "absent"):
            libraries = {"WEFT_CUDA_LIBRARY": str(cuda), "WEFT_NVRTC_LIBRARY": str(cuda), "WEFT_HIP_LIBRARY": str(root / "absent")}
            report = output_of(weft, *line.split(), "--json", status=status, cwd=root, env={**os.environ, **libraries})
            return typed_keys(json.loads(report), f"{line.split()[0]} ")

        write_inputs(root)
        shutil.copy(FILE, root)
        for line in (f"inspect {leaf} --min-psnr height=20 --manifest",
                     "inspect tree/car/car.gltf --dump dumped",
                     f"compress {leaf} -o leaf.weft --epochs 2 --shape cell-xs-f2c1 --keep-bcn normal=bc5 --layout dot4",
                     "compress tree/car/car.gltf -o car --gltf car/car.gltf --epochs 2 --bpp 24",
                     "info leaf.weft", "info mixed.weft", "shapes", "devices",
                     "decompress leaf.weft -o maps",
                     f"compare {leaf} leaf.weft --html page.html",
                     "codegen mixed.weft --target glsl -o code --dump-graph",
                     "pack mixed.weft -o packed.weft --layout dot4",
                     f"{batch} --dry-run", batch):
            yield from keys(line)
        (root / "tree/car/car.gltf").unlink()
        (root / "tree/cut_Color.png").write_bytes(b"\x89PNG")
        yield from keys(batch, status=1)
        yield from keys(f"{batch} --prune", status=1)
        yield from keys("cache cache --prune 0")
        yield from keys("info absent.weft", status=1)
        yield from keys("devices", cuda=mock_vendor)


def declarations(code):
    code = without_comments(code).replace("[[maybe_unused]]", "")
    names = "|".join(["main", "sample_main", *(f"NAME_{name}" for name in FUNCTIONS)])
    for result, signature in re.findall(rf"^(?![\s#])([^=;{{\n]*?)\b((?:{names})\([^{{;]*?\))\s*\{{", code, re.M):
        yield one_line(re.sub(r"WEFT_DEVICE|inline|\S*KERNEL\S*", "", result) + signature).replace("( ", "(")
    for struct in re.findall(rf"\bNAME_(?:{'|'.join(STRUCTS)}) \{{[^}}]*;\s*\}}", code):
        yield f"struct {one_line(struct)}"
    yield from re.findall(rf"^struct NAME_(?:{'|'.join(OPAQUE_STRUCTS)})\b", code, re.M)
    yield from map(one_line, re.findall(rf"^#define NAME_(?:{'|'.join(CONSTANTS)}) .*", code, re.M))
    yield from re.findall(r"\bbinding = \d+\) \w+|register\(\w+", code)


def generated_code(weft):
    """The files of each target, and the declarations of their documented names."""
    for target, *more in (["cuda"], ["hip"], ["metal"], ["glsl", "--tiles"], ["hlsl", "--tiles"], ["glsl", "--latents", "textures"]):
        with tempfile.TemporaryDirectory() as folder:
            output_of(weft, "codegen", FILE, "--target", target, "--name", "NAME", "-o", folder, *more)
            for file in Path(folder).iterdir():
                yield from (f"{file.name}: {line}" for line in declarations(file.read_text()))


def c_program(include):
    """A C program that builds only while each function, struct, enumerator and constant of these headers is as it is now."""
    headers = sorted(include.glob("weft/*.h"))
    code = without_comments("".join(header.read_text() for header in headers))
    includes = [f"#include <weft/{header.name}>" for header in headers]
    functions = re.findall(r"^\w[^;{(\n]*\b(weft_\w+)\([^)]*\);", code, re.M)
    numbers = re.findall(r"\b(WEFT_\w+) =", code) + re.findall(r"^#define (WEFT_\w+) \S", code, re.M) + ["WEFT_LAYOUT_BIT(3)"]
    fields = []
    for struct, body in re.findall(r"typedef struct (\w+) \{(.*?)\}", code, re.S):
        numbers.append(f"sizeof({struct})")
        for member in body.split(";")[:-1]:
            kind, names = re.fullmatch(r"(.*?[\w*]) (\w+(?:\[\d+\])?(?:, \w+)*)", one_line(member)).groups()
            for name, length in re.findall(r"(\w+)(\[\d+\])?", names):
                fields.append(f"FIELD({struct}, {name}, {kind}{length});")
                numbers.append(f"offsetof({struct}, {name})")
    with tempfile.TemporaryDirectory() as folder:
        prints = [f'printf("%lld ", (long long)({number}));' for number in numbers]
        program = "\n".join([*includes, "#include <stdio.h>", "int main(void) {", *prints, "}"])
        output_of("cc", f"-I{include}", "-x", "c", "-", "-o", f"{folder}/values", input=program)
        values = output_of(f"{folder}/values").split()
    return [*includes,
            '#define HOLDS(promise) _Static_assert(promise, #promise)',
            "#define FIELD(in, name, type) HOLDS(__builtin_types_compatible_p(__typeof__(((in*)0)->name), type))",
            *(one_line(re.search(rf"^\w[^;{{(\n]*\b{name}\([^)]*\);", code, re.M)[0]) for name in functions),
            *fields,
            *(f"HOLDS({number} == {value});" for number, value in zip(numbers, values, strict=True)),
            "void (*const functions[])(void) = {", *(f"  (void (*)(void)){name}," for name in functions), "};",
            "int main(void) { return 0; }"]


if __name__ == "__main__":
    source, build, mock, frozen = (Path(argument).resolve() for argument in sys.argv[1:])
    frozen.mkdir(parents=True)
    for name, lines in {"options.txt": sorted(set(options(build / "weft"))),
                        "shapes.txt": shapes(build / "weft"),
                        "json-keys.txt": sorted(set(json_keys(build / "weft", mock))),
                        "generated-code.txt": sorted(set(generated_code(build / "weft"))),
                        "library.c": c_program(source / "decoder/include")}.items():
        (frozen / name).write_text("".join(f"{line}\n" for line in lines))
