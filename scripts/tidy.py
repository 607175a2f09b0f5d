"""Runs clang-tidy on every file in a build's compilation database: tidy.py BUILD_FOLDER.

Most of clang-tidy's time would go on library headers. So the common ones are precompiled, a target's files are
checked as one, and the version is the first that leaves the system's headers unchecked.
"""
import json
import os
import re
import shlex
import subprocess
import sys
import tempfile
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

VERSION = 22
SOURCE = Path(__file__).resolve().parents[1]
COMMON_FLAGS = ("-std=c++20", "-DFMT_SHARED", "-w")
# These change how whatever follows them is compiled.
NEEDS_TO_BE_ALONE = re.compile(r"WEFT_BEGIN_TARGET|foreach_target|SIMDE_")
# These use few of the common headers.
NOT_PRECOMPILED = re.compile(r"weft_(bcn|container|decoder)\.dir|\.c\.o$")

Flags = tuple[str, ...]


def check(flags: Flags, files: list[str]) -> bool:
    with tempfile.NamedTemporaryFile("w", suffix=Path(files[0]).suffix) as group:
        group.writelines(f'#include "{file}"\n' for file in files)
        group.flush()
        source = group.name if len(files) > 1 else files[0]
        command = [f"clang-tidy-{VERSION}", "--quiet", f"--config-file={SOURCE / '.clang-tidy'}", source, "--", *flags, "-w"]
        result = subprocess.run(command, capture_output=True, text=True)
    # The files of a target that is never built as one may share a private name.
    if len(files) > 1 and "error: redefinition" in result.stdout:
        return all([check(flags, files[0::2]), check(flags, files[1::2])])
    if result.returncode != 0:
        print(result.stdout or result.stderr, flush=True)
    return result.returncode == 0


def main() -> int:
    build = Path(sys.argv[1]).resolve()
    header = str(build / "common_headers.pch")
    subprocess.run([f"clang++-{VERSION}", *COMMON_FLAGS, "-fpch-instantiate-templates", "-x", "c++-header",
                    str(SOURCE / "cmake/common_headers.h"), "-o", header], check=True)
    groups: dict[tuple[Flags, str], list[str]] = {}
    for entry in json.loads((build / "compile_commands.json").read_text()):
        words, file = shlex.split(entry["command"]), entry["file"]
        output = words.index("-o")
        # What only steers the code generator would have to match the precompiled header.
        flags = tuple(word for word in words[1:output] if not re.match(r"-([fgO]|pthread)", word))
        alone = NEEDS_TO_BE_ALONE.search(Path(file).read_text())
        if not alone and not NOT_PRECOMPILED.search(words[output + 1]):
            flags += (*COMMON_FLAGS, "-include-pch", header)
        groups.setdefault((flags, file if alone else words[output + 1].split(".dir/")[0]), []).append(file)
    largest_first = sorted(groups.items(), key=lambda group: -len(group[1]))
    with ThreadPoolExecutor(os.cpu_count()) as pool:
        passed = all(list(pool.map(lambda group: check(group[0][0], group[1]), largest_first)))
    print(f"clang-tidy: {sum(map(len, groups.values()))} files, {'no findings' if passed else 'findings above'}")
    return 0 if passed else 1


if __name__ == "__main__":
    sys.exit(main())
