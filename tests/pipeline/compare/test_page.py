"""The page of `compare --html`, in headless Chromium, as a reader uses it."""
import itertools
import json
import math
import random
import re
import shutil
import sys
import tempfile
import unittest
from pathlib import Path

from browser import PROGRAM, Browser
from command_case import CommandTest
from png_files import read_png, write_png

NAME = "</script><img src=x onerror=alert(1)><!--<script>&amp;{style}"
DESKTOP, PHONE = (1200, 800), (360, 640)
browser = None
kept = None


def setUpModule():
    global browser, kept
    browser = Browser()
    unittest.addModuleCleanup(browser.close)
    folder = tempfile.TemporaryDirectory()
    unittest.addModuleCleanup(folder.cleanup)
    kept = Path(folder.name)


def noise(channels, seed):
    generator = random.Random(seed)
    return lambda x, y: list(generator.randbytes(channels))


def overlap(a, b):
    return min(a["right"], b["right"]) > max(a["left"], b["left"]) + 1 and min(a["bottom"], b["bottom"]) > max(a["top"], b["top"]) + 1


class PageTest(CommandTest):
    screen = DESKTOP

    def write_page(self, source, *options, bpp=20):
        self.weft("compress", source, "-o", "a.weft", "--epochs", 2, "--bpp", bpp)
        return self.report("compare", source, "a.weft", "--html", "a.html", *options)

    def open(self, path="a.html"):
        browser.emulate(*self.screen, phone=self.screen == PHONE)
        browser.open(self.root / path)

    def open_wall(self):
        """Most tests share one page, with every mip's source and decoded texels."""
        if not (kept / "wall").exists():
            (self.root / "a.json").write_text(json.dumps(self.write_page(self.source)))
            self.weft("decompress", "a.weft", "-o", "out", "--mip", "all")
            shutil.copytree(self.root, kept / "wall")
        self.rows = json.loads((kept / "wall/a.json").read_text())["rows"]
        self.open(kept / "wall/a.html")
        browser.run("move({wipe: 0.5, lightX: 0.5})")
        browser.settle()

    def texels(self, name):
        return read_png(kept / "wall" / name)[1]

    def place(self):
        return browser.run("placement()")

    def on_screen(self, x, y):
        """Where the middle of a texel is."""
        place, box, scale = self.place(), browser.boxes("#picture")[0], browser.run("devicePixelRatio")
        return box["x"] + (place["x"] + (x + 0.5) * place["across"]) / scale, box["y"] + (place["y"] + (y + 0.5) * place["down"]) / scale

    def color_at(self, x, y):
        """What the canvas shows in the middle of a texel."""
        return browser.run(f"""(place => [...picture.getContext("2d").getImageData(
            place.x + {x + 0.5} * place.across, place.y + {y + 0.5} * place.down, 1, 1).data.slice(0, 3)])(placement())""")

    def readout(self):
        return [list(map(int, text.split())) for text in browser.texts("#probe b")]

    def regions(self):
        return [[int(n) for n in title.removeprefix("Go to texel ").split(", ")]
                for title in browser.run("[...$('worst').children].map((button) => button.title)")]

    def assert_apart(self, selector):
        boxes = [box for box in browser.boxes(selector) if box["width"]]
        self.assertGreater(len(boxes), 1, selector)
        for a, b in itertools.combinations(boxes, 2):
            self.assertFalse(overlap(a, b), (selector, a, b))


class Desktop(PageTest):
    def test_the_wipe_shows_the_source_and_the_codec(self):
        self.open_wall()
        source, decoded, smaller = map(self.texels, ("wall/wall_Color.png", "out/wall_Color.png", "out/wall_Color.mip1.png"))
        self.assertNotEqual(source[20][30], decoded[20][30])
        browser.click("[data-view=map]")
        browser.click("[data-zoom='0']")
        self.assertEqual([self.color_at(10, 20), self.color_at(30, 20)], [source[20][10], decoded[20][30]])
        browser.drag(browser.middle("#wipe"), 200, 0)
        self.assertEqual(self.color_at(30, 20), source[20][30])
        browser.drag(browser.middle("#wipe"), -500, 0)
        browser.select("mip", 1)
        self.assertEqual(self.color_at(15, 10), smaller[10][15])

    def test_the_mouse_and_the_keys_pan_and_zoom(self):
        self.open_wall()
        start = self.place()
        browser.drag(self.on_screen(10, 20), 40, -30)
        before = self.place()
        self.assertEqual((before["x"] - start["x"], before["y"] - start["y"]), (40, -30))
        # The drag has given the picture the focus.
        for key, axis, sign in (("ArrowRight", "x", -1), ("ArrowLeft", "x", 1), ("ArrowDown", "y", -1), ("ArrowUp", "y", 1)):
            browser.press(key)
            self.assertGreater(sign * (self.place()[axis] - before[axis]), 20, key)
            before = self.place()
        for key, factor in (("+", 2), ("-", 1), ("=", 2), ("-", 1)):
            browser.press(key)
            self.assertAlmostEqual(self.place()["across"], factor * start["across"])
        self.assertEqual(browser.run("scrollY"), 0)
        browser.scroll(browser.middle("#picture"), -300)
        browser.wait_for(f"placement().across === {2 * start['across']}")

        browser.press("Tab", "ArrowRight")
        self.assertEqual(browser.run("$('wipe').getAttribute('aria-valuenow')"), "52")
        light = browser.middle("#light")
        browser.press("Tab", "ArrowDown")
        self.assertGreater(browser.middle("#light")[1], light[1])

    def test_the_readout_follows_the_map_the_mip_and_the_codec(self):
        self.open_wall()
        browser.point(self.on_screen(12, 30))
        self.assertEqual(self.readout(), [self.texels(f"{folder}/wall_Color.png")[30][12] for folder in ("wall", "out")])
        browser.select("map", [m["name"] for m in self.rows[0]["maps"]].index("wall_Roughness"))
        self.assertEqual(self.readout(), [[2 * (12 + 30)], self.texels("out/wall_Roughness.png")[30][12][:1]])
        browser.select("mip", 1)
        self.assertIn("Texel 6, 15 of wall_Roughness", browser.text("#probe"))
        self.assertEqual(self.readout(), [[86], self.texels("out/wall_Roughness.mip1.png")[15][6][:1]])
        browser.select("right", 0)
        self.assertEqual(self.readout(), [[86], [86]])
        self.assertNotIn("Weft", browser.text("#probe"))

    def test_the_readout_is_in_view_on_a_small_laptop(self):
        self.screen = (1366, 650)
        self.open_wall()
        self.assertLess(browser.boxes("#status")[0]["bottom"], self.screen[1])

    def test_every_figure_is_of_the_chosen_mip(self):
        self.open_wall()
        browser.select("mip", 2)
        weft, bc7 = (self.rows[row]["mips"][2] for row in (0, 2))
        psnr = f"{weft['psnr']:.1f} dB"
        self.assertNotEqual(psnr, f"{self.rows[0]['psnr']:.1f} dB")
        self.assertRegex(browser.text("#verdict-subject"), f"{psnr} .* mip 2")
        self.assertIn(f"{abs(weft['psnr'] - bc7['psnr']):.1f} dB", browser.text("#verdicts div"))
        for place in ("#right-side p", "#legend", "#totals"):
            self.assertIn(psnr, browser.text(place))
        for place in ("#plot-subject", "#worst-subject", "#totals th", "#maps th"):
            self.assertIn("mip 2", browser.text(place).lower())

    def test_no_view_changes_a_sides_codec(self):
        self.open_wall()
        source, decoded = map(self.texels, ("wall/wall_Color.png", "out/wall_Color.png"))
        for left in (0, 4):
            browser.select("left", left)
            names = browser.texts(".side b")
            for view in ("error", "map", "lit"):
                browser.click(f"[data-view={view}]")
                self.assertEqual(browser.texts(".side b"), names)
        browser.select("left", 0)
        browser.click("[data-view=error]")
        browser.select("range", 4)
        self.assertGreater(max(abs(a - b) for a, b in zip(source[20][30], decoded[20][30])), 4)
        self.assertEqual([self.color_at(10, 20), self.color_at(30, 20)], [[0, 0, 0], [255, 255, 210]])

    def test_the_light_can_be_dragged_from_wherever_it_was_left(self):
        self.open_wall()
        lit = self.color_at(20, 25)
        width, height = self.screen
        covers = [browser.middle(part) for part in ("#left-side", "#right-side", "#wipe span")]
        for x, y in [*covers, (1, height - 1), (width - 1, height - 1)]:
            start = browser.middle("#light")
            browser.drag(start, x - start[0], y - start[1])
            self.assertGreater(math.dist(start, browser.middle("#light")), 50)
            self.assertEqual(browser.run(f"document.elementFromPoint{browser.middle('#light')}.id"), "light")
        self.assertLess(sum(self.color_at(20, 25)), sum(lit))

    def test_psnr_is_explained_and_a_codec_has_one_name(self):
        self.open_wall()
        self.assertRegex(browser.text("#psnr-help"), r"(?s)PSNR.*decibels \(dB\).*Higher is better")
        self.assertLess(browser.boxes("#psnr-help")[0]["bottom"], browser.boxes("#stage")[0]["top"])
        labels = [row["label"] for row in self.rows]
        for place in ("#left option + option", "#right option + option", "#legend b", "#totals tbody th", "#maps thead th + th",
                      "#mips thead th + th", "#glossary dt"):
            self.assertCountEqual(browser.texts(place), labels, place)
        self.assertTrue(all(browser.texts("#glossary dd")))
        for label in labels:
            self.assertIn(label, browser.text("header"))
        printed = self.weft("compare", kept / "wall/wall", kept / "wall/a.weft").stdout
        for text in (printed, browser.run("document.body.innerText")):
            self.assertNotRegex(text, "bc7|bc1|weft-to-bcn")

    def test_names_stay_text_and_nothing_is_fetched(self):
        (self.source / "m.json").write_text(json.dumps({"name": NAME, "textures": [
            {"fileName": "wall_Color.png", "name": NAME, "isSRGB": True}]}))
        self.write_page(self.source / "m.json")
        self.open()
        browser.click("[data-view=map]")
        browser.point(self.on_screen(12, 30))
        for place in ("title", "#name", "#map", "#maps", "#plot-subject", "#worst-subject", "#probe"):
            self.assertIn(NAME, browser.text(place))
        self.assertEqual(browser.run("document.images.length"), 0)
        self.assertEqual([event["request"]["url"] for event in browser.seen("Network.requestWillBeSent")],
                         [(self.root / "a.html").as_uri()])


class Start(PageTest):
    def assert_starts_on_the_patch(self):
        """The material is 1024x32, with all that is worth a look from 800 to 864."""
        self.write_page("patch", bpp=10)
        self.open()
        stage = browser.boxes("#stage")[0]
        for x in (800, 863):
            self.assertTrue(stage["left"] < self.on_screen(x, 16)[0] < stage["right"])
        self.assertIn(self.regions()[0], ([800, 0], [832, 0]))
        mark = browser.boxes("#marks div")[0]
        self.assertLess(math.dist((mark["x"], mark["y"]), self.on_screen(self.regions()[0][0] - 0.5, -0.5)), 1)
        self.assertTrue(overlap(mark, stage))
        self.assertTrue(self.on_screen(800, 0)[0] < browser.middle("#wipe")[0] < self.on_screen(863, 0)[0])

    def test_an_atlas_starts_on_an_island(self):
        busy = noise(3, 1)
        write_png(self.root / "patch/patch_Color.png", 1024, 32, lambda x, y: busy(x, y) if 800 <= x < 864 else [0, 0, 0])
        self.assert_starts_on_the_patch()

    def test_a_cut_out_starts_on_what_can_be_seen(self):
        busy = noise(3, 1)
        write_png(self.root / "patch/patch_Color.png", 1024, 32, lambda x, y: [v // 2 if x > 700 else v for v in busy(x, y)])
        write_png(self.root / "patch/patch_Opacity.png", 1024, 32, lambda x, y: [255 * (800 <= x < 864)])
        self.assert_starts_on_the_patch()


class Phone(PageTest):
    screen = PHONE

    def test_a_pinch_zooms_the_picture_and_not_the_page(self):
        self.open_wall()
        browser.run("$('stage').scrollIntoView()")
        before = self.place()["across"]
        # One finger lands on the wipe.
        x, y = browser.middle("#stage")
        browser.touch([(x, y), (x + 30, y)], [(x - 60, y), (x - 90, y)])
        self.assertAlmostEqual(self.place()["across"], 2 * before)
        self.assertEqual(browser.run("[visualViewport.scale, state.wipe]"), [1, 0.5])

    def test_a_tap_on_a_worst_region_brings_it_into_view(self):
        self.open_wall()
        browser.run("$('worst').scrollIntoView()")
        self.assertLess(browser.boxes("#stage")[0]["bottom"], 0)
        browser.tap("#worst button")
        browser.wait_for("$('stage').getBoundingClientRect().top >= 0")
        stage = browser.boxes("#stage")[0]
        self.assertLessEqual(stage["bottom"], PHONE[1] + 1)
        self.assertTrue(overlap(browser.boxes("#marks div")[0], stage))

    def test_tables_keep_their_rows_names_as_they_scroll(self):
        self.open_wall()
        self.assertEqual(browser.run("document.documentElement.scrollWidth"), PHONE[0])
        for table in ("totals", "maps", "mips"):
            before = browser.boxes(f"#{table} tbody th")
            self.assertGreater(browser.run(f"(box => (box.scrollLeft = 1000, box.scrollLeft))($('{table}').parentNode)"), 100)
            self.assertEqual(browser.boxes(f"#{table} tbody th"), before)
            self.assertLess(before[0]["right"], PHONE[0] / 2)
            self.assertEqual([box["height"] % 1 for box in before], [0] * len(before))
        self.assertEqual(browser.run("breakableName('Wall_AmbientOcclusion_GL').innerHTML").split("<wbr>"),
                         ["Wall_", "Ambient", "Occlusion_", "GL", ""])

    def test_labels_stay_apart(self):
        self.open_wall()
        for side in ("left", "right"):
            browser.select(side, 5)
        browser.click("[data-view=error]")
        for labels in (".side b, .side p, #range-tool, #overview", ".tools button, .tools select", "#verdicts div",
                       "#plot text, #legend b, #legend span"):
            self.assert_apart(labels)


class Classes(PageTest):
    def open_patch(self):
        """The material is 200x72. It is flat but for noise from 128 across and 32 down."""
        if not (kept / "patch").exists():
            busy = noise(3, 1)
            write_png(self.root / "patch/patch_Color.png", 200, 72, lambda x, y: busy(x, y) if x >= 128 and y >= 32 else [200, 40, 40])
            self.write_page("patch", bpp=8)
            (self.root / "a.json").write_text(json.dumps(self.report("info", "a.weft")))
            shutil.copytree(self.root, kept / "patch")
        self.tiers = json.loads((kept / "patch/a.json").read_text())["tiers"]
        self.planes = [each["planes"] for each in self.tiers[0]["classes"]]
        self.open(kept / "patch/a.html")
        browser.run("zoomTo(0); move({marked: false})")
        browser.settle()

    def planes_at(self, x, y):
        browser.point(self.on_screen(x, y))
        return int(browser.text("#probe-class").split()[2])

    def test_each_tile_has_the_colour_of_its_class_and_the_readout_names_it(self):
        self.open_patch()
        self.assertGreater(len(self.planes), 1)
        browser.click("[data-view=map]")
        plain = self.color_at(8, 8)
        browser.click("#classes")
        swatches = browser.run("[...document.querySelectorAll('#class-list i')].map((i) => getComputedStyle(i).backgroundColor)")
        colors = {planes: [int(part) for part in swatch[4:-1].split(",")] for planes, swatch in zip(self.planes, swatches)}
        self.assertEqual([self.planes_at(8, 8), self.planes_at(168, 56)], [self.planes[0], self.planes[-1]])
        for x, y in ((8, 8), (8, 56), (168, 8), (168, 56), (197, 68)):
            # What is left once the class's colour is taken away is grey.
            under = [shown - 0.6 * own for shown, own in zip(self.color_at(x, y), colors[self.planes_at(x, y)])]
            self.assertLess(max(under) - min(under), 3, (x, y))
        row = [self.planes_at(x, 40) for x in range(8, 200, 32)]
        browser.select("mip", 2)
        self.assertEqual([self.planes_at(x // 4, 10) for x in range(8, 200, 32)], row)
        browser.select("mip", 0)
        browser.click("#classes")
        self.assertEqual((self.color_at(8, 8), browser.texts("#probe-class")), (plain, []))

    def test_the_legend_has_the_files_figures_for_the_chosen_mip(self):
        self.open_patch()
        browser.click("#classes")
        coarse_bits = browser.run("report.tiers[0].classes[0].bits") - self.planes[0] / 2
        self.assertIn(coarse_bits, (0.25, 0.375, 0.5))
        self.assertEqual({tier["network"] for tier in self.tiers}, {True, False})
        for tier in self.tiers:
            browser.select("mip", tier["first_mip"] + tier["mips"] - 1)
            classes = tier.get("classes", [])
            tiles = sum(each["tiles"] for each in classes)
            self.assertEqual([re.sub(r"(plane|bit)s", r"\1", text) for text in browser.texts("#class-list li")], [
                f"{each['planes']} plane {each['planes'] / 2 + coarse_bits:g} bit a texel, {100 * each['tiles'] / tiles:.3g}% of tiles"
                for each in classes])
            self.assertIn(f"of mip {tier['first_mip']}" if classes else "has no classes", browser.text("#class-note"))

    def test_the_keys_turn_them_on_and_read_them(self):
        self.open_patch()
        browser.run("document.querySelector('[data-view=error]').focus()")
        browser.press("Tab", "Enter")
        self.assertEqual(browser.run("$('classes').getAttribute('aria-pressed')"), "true")
        browser.run("picture.focus()")
        browser.press("ArrowLeft")
        self.assertIn(f"Class of {self.planes[0]} plane", browser.text("#probe"))

    def test_they_fit_a_phone(self):
        self.screen = PHONE
        self.open_patch()
        browser.run("$('viewer').scrollIntoView()")
        browser.tap("#classes")
        browser.touch([self.on_screen(168, 56)] * 2)
        self.assertIn(f"Class of {self.planes[-1]} plane", browser.text("#probe"))
        self.assertEqual(browser.run("document.documentElement.scrollWidth"), PHONE[0])
        self.assert_apart(".tools button, .tools select, #stage, #class-list li, #class-note, #probe")

    def test_a_file_of_format_1_offers_none(self):
        self.weft("compress", self.source, "-o", "a.weft", "--epochs", 1, "--bpp", 20, "--format-version", 1)
        self.weft("compare", self.source, "a.weft", "--html", "a.html")
        self.open()
        self.assertEqual([box["width"] for box in browser.boxes("#classes, #class-legend")], [0, 0])


class Size(PageTest):
    def test_a_page_that_lacks_texels_says_so_and_has_the_whole_materials_figures(self):
        source = self.root / "noisy"
        write_png(source / "noisy_Color.png", 300, 130, noise(3, 1))
        write_png(source / "noisy_Roughness.png", 300, 130, noise(1, 2))
        small = self.write_page(source, "--html-mb", 1, bpp=8)
        self.assertEqual(small["html_bytes"], (self.root / "a.html").stat().st_size)
        self.assertTrue(950_000 < small["html_bytes"] <= 1_000_000)
        self.assertTrue(0 < small["html_coverage"][0] < 1)
        self.open()
        self.assertIn(f"{100 * small['html_coverage'][0]:.3g}% of mip 0", browser.run("$('holding').innerText"))
        figures = browser.texts("header, footer")
        x, y = self.regions()[0]
        browser.click("#worst button")
        browser.point(self.on_screen(x + 3, y + 3))
        self.assertEqual(self.readout()[0], read_png(source / "noisy_Color.png")[1][y + 3][x + 3])
        browser.click("[data-zoom='0']")
        x, y = browser.run("(({x, y}) => [x, y])(tilesUnder({...levels[0], x: 0, y: 0}).find((tile) => !isHeld(tile)))")
        browser.point(self.on_screen(x + 1, y + 1))
        self.assertIn("is not in this page", browser.text("#probe"))
        browser.run("move({zoom: 0.2})")
        browser.settle()
        self.assert_apart("#marks .rank")

        whole = self.report("compare", source, "a.weft", "--html", "a.html", "--html-whole")
        self.assertEqual((whole["rows"], set(whole["html_coverage"])), (small["rows"], {1}))
        self.open()
        self.assertEqual(browser.texts("header, footer"), figures)
        self.assertTrue(browser.run("$('holding').hidden"))

    def test_the_limit_holds_with_the_most_maps_and_the_longest_names(self):
        names = [f"{m}{'<' * 250}" for m in range(32)]
        for m in range(32):
            write_png(self.root / f"many/{m}.png", 128, 64, noise(1, m))
        (self.root / "many/m.json").write_text(json.dumps({"textures": [
            {"fileName": f"{m}.png", "name": name} for m, name in enumerate(names)]}))
        self.weft("compress", "many/m.json", "-o", "a.weft", "--epochs", 1, "--bpp", 20)
        printed = self.weft("compare", "many/m.json", "a.weft", "--html", "a.html", "--html-mb", 1).stdout
        self.assertRegex(printed, r"figures of the whole material, and pictures of [\d.]+% of mip 0")
        self.assertLessEqual((self.root / "a.html").stat().st_size, 1_000_000)
        self.open()
        self.assertEqual(browser.texts("#maps tbody th"), names)

    def test_the_default_limit_is_under_20_mb(self):
        self.assertRegex(self.weft("compare", "--help").stdout, r"--html-mb N.*=1\d\b")


if __name__ == "__main__":
    if not PROGRAM:
        print("Skipped: chromium is not installed")
        sys.exit(77)
    unittest.main()
