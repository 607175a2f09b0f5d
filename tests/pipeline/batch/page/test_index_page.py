"""The index of a batch: its figures and pictures against `compare` and `decompress`, and the page in Chromium."""
import base64
import json
import math
import random
import re
import shutil
import unittest

from batch_case import AWKWARD, BatchCase
from browser import PROGRAM, Browser
from png_files import read_png, write_png

DATA = re.compile(r'(<script type="application/json" id="materials">)(.*?)(</script>)', re.DOTALL)
HOSTILE = "<img src=x onerror=alert(1)><!--<script>"


class IndexCase(BatchCase):
    def entries(self):
        return json.loads(DATA.search((self.cooked / "index.html").read_text())[2])

    def speckled(self, name, rough):
        """Smooth, but for noise in one square of its roughness."""
        noise = random.Random(1)
        write_png(self.assets / f"{name}_Color.png", 96, 64, lambda x, y: [x + 40, y + 90, 120])
        write_png(self.assets / f"{name}_Roughness.png", 96, 64,
                  lambda x, y: [100 + (noise.randrange(-rough, rough) if x >= 64 and y >= 32 else x // 4)])


class Review(IndexCase):
    def test_the_figures_are_those_of_compare_and_the_picture_has_the_real_texels(self):
        self.speckled("wall", 100)
        row = self.batch(quick=("--epochs", 30))["materials"][0]
        entry, = self.entries()
        review = entry["review"]
        rows = {row["codec"]: row for row in json.loads(self.weft("compare", self.assets, self.cooked / "wall.weft", "--json"))["rows"]}
        self.assertAlmostEqual(row["bc7_psnr"], rows["bc7"]["psnr"])
        self.assertEqual(review["mip_psnr"], [round(mip["psnr"], 2) for mip in rows["weft"]["mips"]])
        self.assertEqual(review["maps"], [[ours["name"], round(ours["psnr"], 2), round(theirs["psnr"], 2)]
                                          for ours, theirs in zip(rows["weft"]["maps"], rows["bc7"]["maps"])])
        worst = review["worst"]
        self.assertEqual(review["mip_psnr"][worst["mip"]], min(review["mip_psnr"]))
        self.assertEqual(worst["bc7_psnr"], round(rows["bc7"]["mips"][worst["mip"]]["psnr"], 2))
        self.assertEqual([review["top"][key] for key in ("x", "y", "roles")], [64, 32, "roughness"])

        (self.root / "sheet.png").write_bytes(base64.b64decode(entry["png"]))
        sheet = read_png(self.root / "sheet.png")[1]
        self.weft("decompress", self.cooked / "wall.weft", "-o", "out")
        source, decoded = ([texel[0] for row in read_png(folder / "wall_Roughness.png")[1][32:] for texel in row[64:]]
                           for folder in (self.assets, self.root / "out"))
        shown = [[texel[1] for row in sheet[top:top + 32] for texel in row[96:128]] for top in (0, 32, 64)]
        self.assertEqual(shown[:2], [source, decoded])
        self.assertNotIn(shown[2], shown[:2])
        error = sum((a - b) ** 2 for a, b in zip(source, decoded)) / len(source) / 255 ** 2
        self.assertAlmostEqual(review["top"]["region_psnr"], -10 * math.log10(error), delta=0.01)
        self.assertEqual([row[:96] for row in sheet[16:80]], read_png(self.assets / "wall_Color.png")[1])

    def test_the_page_comes_whole_from_the_cache_and_from_shards(self):
        for name in ("a", "b/c", "d"):
            self.material(name)
        for shard in (0, 1):
            self.batch("--shard", f"{shard}/2", output=self.root / f"shard{shard}")
        self.assertEqual(self.batch("--html", "copy.html")["built"], 0)
        self.reference()
        page = (self.root / "reference/index.html").read_text()
        self.assertEqual((self.cooked / "index.html").read_text(), page)
        self.assertEqual((self.root / "copy.html").read_text(), page)
        self.assertEqual(len({entry["png"] for entry in self.entries()}), 3)
        shutil.rmtree(self.cooked / ".weft-batch/pictures")
        self.assertEqual(self.batch()["built"], 0)
        self.assertEqual((self.cooked / "index.html").read_text(), page)

    def test_whole_comparisons_are_made_once_for_the_worst_and_go_with_their_files(self):
        def pages():
            return {path.name: path.stat().st_ino for path in (self.cooked / ".weft-batch/comparisons").iterdir()}

        self.speckled("bad", 100)
        self.speckled("good", 2)
        self.batch("--compare", 1)
        first = pages()
        self.assertEqual({entry["name"]: entry.get("comparison") for entry in self.entries()}, {"bad.weft": min(first), "good.weft": None})
        for options in (("--compare", 1), ()):
            self.batch(*options)
            self.assertEqual(pages(), first)
        self.speckled("bad", 90)
        self.batch()
        self.assertEqual((pages(), [entry.get("comparison") for entry in self.entries()]), ({}, [None, None]))


@unittest.skipUnless(PROGRAM, "chromium is not installed")
class Page(IndexCase):
    @classmethod
    def setUpClass(cls):
        cls.browser = Browser()
        cls.addClassCleanup(cls.browser.close)

    def open(self, page=None):
        self.browser.open(page or self.cooked / "index.html")

    def names(self):
        return self.browser.run("[...document.querySelectorAll('.name a')].map((link) => link.title)")

    def search(self, text):
        self.browser.run("document.getElementById('search').select()")
        self.browser.call("Input.insertText", text=text)
        self.browser.settle()

    def wait_for_pictures(self):
        """An image that fails takes itself away."""
        self.browser.wait_for("[...document.images].every((image) => image.complete && image.naturalWidth > 0)")
        self.assertEqual(self.browser.boxes(".row:not(.failed) .crop:empty"), [])

    def test_totals_sorting_and_filtering(self):
        self.speckled("walls/rough", 100)
        self.speckled("walls/smooth", 2)
        self.material("props/crate", 40)
        (self.assets / "broken_Color.png").write_bytes(b"")
        report = self.batch(status=1)
        rows = {row["file"].removeprefix(f"{self.cooked}/"): row for row in report["materials"] if "psnr" in row}
        self.open()
        self.wait_for_pictures()

        def pooled(key):
            texels = [row["width"] * row["height"] for row in rows.values()]
            return -10 * math.log10(sum(n * 10 ** (-row[key] / 10) for n, row in zip(texels, rows.values())) / sum(texels))

        self.assertEqual(self.browser.text("#headline"), "4 materials, of which 1 failed")
        self.assertEqual(self.browser.texts("#memory .bars b"), [f"{report[key] / 1024:.1f} KiB" for key in ("gpu_bytes", "bcn_bytes")])
        for text, key in zip(self.browser.texts("#quality .bars b"), ("psnr", "bc7_psnr"), strict=True):
            self.assertAlmostEqual(float(text.split()[0]), pooled(key), delta=0.06)
        self.assertIn("is empty", self.browser.text(".of-cause"))

        def by(key):
            return sorted(rows, key=lambda name: key(rows[name]))

        self.assertEqual(self.names(), ["broken.weft", *by(lambda row: row["psnr"])])
        for column, key in (("psnr", lambda row: -row["psnr"]), ("mip", lambda row: min(row["mip_psnr"])),
                            ("gap", lambda row: row["psnr"] - row["bc7_psnr"]), ("memory", lambda row: -row["gpu_bytes"]),
                            ("name", lambda row: row["file"])):
            self.browser.click(f"#by-{column}")
            self.assertEqual(self.names(), ["broken.weft", *by(key)], column)
        self.browser.click("#kind-failed")
        self.assertEqual(self.names(), ["broken.weft"])
        self.browser.click("#kind-all")
        self.browser.click("#bins button:enabled")
        lowest = min(row["psnr"] for row in rows.values())
        self.assertEqual(self.names(), [name for name in sorted(rows) if rows[name]["psnr"] < max(25, lowest // 5 * 5 + 5)])
        self.browser.click("#kind-all")
        for text, names in (("WALLS\\", ["walls/rough.weft", "walls/smooth.weft"]), ("smo wall", ["walls/smooth.weft"]), ("(", [])):
            self.search(text)
            self.assertEqual(self.names(), names)
        self.assertEqual(self.browser.text("#shown"), "Nothing matches")

    def test_a_row_leads_to_its_comparison_and_names_stay_text(self):
        name = f"{HOSTILE}/script>{AWKWARD} &amp; 1+1=2"
        self.speckled(f"{name}/{HOSTILE}", 100)
        self.speckled("plain", 2)
        worst = min(self.batch("--compare", 1)["materials"], key=lambda row: row["psnr"])
        output = worst["file"].removeprefix(f"{self.cooked}/")
        self.assertIn(name, output)
        self.open()
        self.browser.click("#rows .of-psnr")
        self.browser.wait_for("document.getElementById('comparison').open")
        self.assertEqual(self.browser.text("#subject"), output)
        self.assertEqual(self.browser.texts("#maps td:first-child"), [map["name"] for map in worst["maps"]])
        self.assertEqual(self.browser.boxes("img:not(.crop > img)"), [])
        self.assertEqual(self.browser.run("document.scripts.length"), 3)
        address = self.browser.run("location.hash")
        self.browser.press("ArrowRight")
        self.assertEqual((self.browser.text("#subject"), self.browser.boxes("#whole")), ("plain.weft", []))
        self.browser.click("#close")
        self.browser.wait_for("location.hash === '' && !document.getElementById('comparison').open")

        self.browser.run(f"location.hash = {json.dumps(address)}")
        self.browser.wait_for("document.getElementById('whole')")
        self.browser.visit(self.browser.run("document.getElementById('whole').href"))
        self.assertEqual(self.browser.run("document.title"), f"{worst['name']}: Weft beside BCn")
        self.browser.visit((self.cooked / "index.html").as_uri() + address)
        self.assertEqual(self.browser.text("#subject"), output)

    def test_a_large_tree_shows_and_fetches_only_what_is_on_the_screen(self):
        for n in range(104):
            write_png(self.assets / f"m{n}_Color.png", 2, 2, lambda x, y: [n, 90 * x, 90 * y])
        self.cooked = self.root / AWKWARD
        copy = self.root / "reports/today.html"
        self.batch("--html", copy)
        linked = [entry for entry in self.entries() if "png" not in entry]
        self.assertEqual(len(linked), 4)
        many = [{**linked[n % 4], "name": f"m{n}.weft"} for n in range(10_000)]
        for page in (self.cooked / "index.html", copy):
            page.write_text(DATA.sub(lambda found: found[1] + json.dumps(many) + found[3], page.read_text()))
            self.open(page)
            self.wait_for_pictures()
            self.assertEqual(self.names()[0], "m0.weft")
            self.browser.run("scrollTo(0, document.body.scrollHeight)")
            self.browser.wait_for("document.querySelector('a[title=\"m9999.weft\"]')")
            self.wait_for_pictures()
            self.assertLess(len(self.names()), 20)
            self.assertLess(self.browser.boxes("#rows .row")[-1]["bottom"], 900)
        self.search("m123")
        self.assertEqual(self.names()[:2], ["m123.weft", "m1230.weft"])
        self.assertIn("11 materials", self.browser.text("#shown"))

    def test_it_fits_a_phone_and_a_tree_of_failures(self):
        self.addCleanup(self.browser.emulate, 1440, 900)
        self.assets.mkdir()
        (self.assets / f"{'long' * 50}_Color.png").write_bytes(b"")
        for _ in range(2):
            self.batch(status=1)
            self.browser.emulate(390, 800, phone=True)
            self.open()
            self.assertEqual(self.browser.run("document.documentElement.scrollWidth"), 390)
            self.assertNotIn("NaN", self.browser.run("document.body.innerText"))
            self.material("a")


if __name__ == "__main__":
    unittest.main()
