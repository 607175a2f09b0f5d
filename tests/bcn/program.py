"""Lets these tests use the helpers of the other tests of the program."""
import sys
from pathlib import Path

sys.path.insert(0, str(Path(__file__).resolve().parents[1] / "cli"))
from png_files import read_png, write_png  # noqa: E402
from test_commands import CommandTest  # noqa: E402

__all__ = ["CommandTest", "read_png", "write_png"]
