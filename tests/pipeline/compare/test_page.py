"""The page of `compare --html`, in headless Chromium."""
import json
import sys
import unittest

from browser import PROGRAM, Browser
from command_case import CommandTest
from png_files import read_png, write_png

NAME = "<img src=x onerror=alert(1)><!--<script>&amp;"


class Page(CommandTest):
    @classmethod
    def setUpClass(cls):
        cls.browser = Browser(1100, 700)
        cls.addClassCleanup(cls.browser.close)

    def show(self, source, bpp=20):
        self.weft("compress", source, "-o", "a.weft", "--epochs", 2, "--bpp", bpp)
        self.rows = self.report("compare", source, "a.weft", "--html", "a.html")["rows"]
        self.browser.open(self.root / "a.html")

    def color_at(self, x, y):
        """What the canvas shows in the middle of a texel."""
        return self.browser.run(f"""(place => [...picture.getContext("2d").getImageData(
            place.x + {x + 0.5} * place.across, place.y + {y + 0.5} * place.down, 1, 1).data.slice(0, 3)])(placement())""")

    def test_the_wipe_shows_the_source_and_the_codec_through_every_control(self):
        browser = self.browser
        self.show(self.source)
        self.weft("decompress", "a.weft", "-o", "out", "--mip", "all")
        source, decoded, smaller = (read_png(self.root / name)[1] for name in
                                    ("wall/wall_Color.png", "out/wall_Color.png", "out/wall_Color.mip1.png"))
        self.assertNotEqual(source[20][30], decoded[20][30])
        lit = self.color_at(20, 25)
        browser.drag(browser.middle("#light"), 300, 0)
        self.assertLess(sum(self.color_at(20, 25)), sum(lit))

        browser.click("[data-view=map]")
        browser.click("[data-zoom='0']")
        self.assertEqual([self.color_at(10, 20), self.color_at(30, 20)], [list(source[20][10]), list(decoded[20][30])])
        browser.drag(browser.middle("#wipe"), 200, 0)
        self.assertEqual(self.color_at(30, 20), list(source[20][30]))
        browser.drag(browser.middle("#wipe"), -500, 0)
        browser.select("mip", 1)
        self.assertEqual(self.color_at(15, 10), list(smaller[10][15]))
        browser.select("mip", 0)

        before = browser.run("placement()")
        browser.drag(browser.middle("#picture"), 40, -30)
        panned = browser.run("placement()")
        self.assertEqual((panned["x"] - before["x"], panned["y"] - before["y"]), (40, -30))
        browser.scroll(browser.middle("#picture"), -300)
        self.assertAlmostEqual(browser.run("placement().across"), 2 * before["across"])

        browser.select("right", 0)
        self.assertEqual(self.color_at(26, 20), list(source[20][26]))
        browser.click("[data-view=error]")
        self.assertEqual(self.color_at(26, 20), [0, 0, 0])
        browser.click("#plot .point circle")
        browser.select("range", 4)
        self.assertGreater(max(abs(a - b) for a, b in zip(source[20][30], decoded[20][30])), 4)
        self.assertEqual(self.color_at(30, 20), [255, 255, 210])
        self.assertIn(f"{self.rows[2]['psnr']:.1f} dB", browser.run("$('totals').innerText"))
        self.assertEqual(browser.run("$('plot').querySelectorAll('circle').length"), 5)

    def test_a_long_mip_keeps_its_worst_tile_and_jumps_there(self):
        write_png(self.root / "strip_Roughness.png", 4608, 8,
                  lambda x, y: [(x * 97 + y * y * 53) % 256 if 4480 <= x < 4512 else 128])
        self.show("strip_Roughness.png", bpp=5)
        tiles = self.browser.run("report.tiles[0]")
        self.assertEqual((sum(tiles), tiles[8], tiles[17]), (16, True, True))
        self.browser.click("#worst button")
        self.assertAlmostEqual(self.browser.run("state.centerX") * 4608, 4496)
        self.weft("compare", "strip_Roughness.png", "a.weft", "--html", "a.html", "--html-whole")
        self.browser.open(self.root / "a.html")
        self.assertEqual(self.browser.run("report.tiles[0]"), [True] * 18)

    def test_names_stay_text_and_nothing_is_fetched(self):
        (self.source / "m.json").write_text(json.dumps({"name": NAME, "textures": [
            {"fileName": "wall_Color.png", "name": NAME, "isSRGB": True}]}))
        self.show(self.source / "m.json")
        self.browser.click("[data-view=map]")
        for place in ("name", "map", "maps", "plot-subject"):
            self.assertIn(NAME, self.browser.run(f"$('{place}').textContent"))
        self.assertEqual(self.browser.run("document.images.length"), 0)
        self.assertEqual([event["request"]["url"] for event in self.browser.seen("Network.requestWillBeSent")],
                         [(self.root / "a.html").as_uri()])


if __name__ == "__main__":
    if not PROGRAM:
        print("Skipped: chromium is not installed")
        sys.exit(77)
    unittest.main()
