"""The links of the checkout's docs. tests/package follows those of the installed ones."""
import tempfile
import unittest
from pathlib import Path

from links import broken_links

SOURCE = Path(__file__).resolve().parents[2]


class Links(unittest.TestCase):
    maxDiff = None

    def test_every_link_leads_somewhere(self):
        self.assertEqual(broken_links(SOURCE, [SOURCE / "README.md", *SOURCE.glob("docs/**/*.md")]), [])

    def test_a_lost_file_or_heading_is_noticed(self):
        with tempfile.TemporaryDirectory() as folder:
            page = Path(folder, "a.md")
            page.write_text("# The `weft` file's end\n[1](a.md#the-weft-files-end) [2](#start) ![3](b.png) [4](..) `f[5](x)`\n")
            self.assertEqual(broken_links(page.parent, [page]), ["a.md: #start", "a.md: b.png", "a.md: .."])
