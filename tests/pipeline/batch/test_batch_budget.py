"""`weft batch --budget`, and the sizes of small materials."""
import functools
import json
import random
import re
import shutil

from batch_case import BatchCase, counts, files_under, write_json
from png_files import write_png

SIDE = 128
BUDGET = 60_000


@functools.cache
def texels(grain, side, seed):
    noise = random.Random(seed)
    return [[[(base + noise.randint(0, grain)) % 256 for base in (x * 100 // side, y * 100 // side, 60)]
             for x in range(side)] for y in range(side)]


def summed_error(report):
    return sum(row["width"] * row["height"] * 10 ** (-row["psnr"] / 10) for row in report["materials"])


def column(report, key):
    return {row["name"]: row[key] for row in report["materials"]}


class BudgetCase(BatchCase):
    def grainy(self, name, grain, side=SIDE, seed=0):
        rows = texels(grain, side, seed)
        write_png(self.assets / f"{name}_Color.png", side, side, lambda x, y: rows[y][x])

    def start_batch(self, *arguments, **options):
        return super().start_batch(*arguments, **{"quick": ("--epochs", 8), **options})


class Budget(BudgetCase):
    def setUp(self):
        super().setUp()
        for name, grain in (("clean", 1), ("fine", 6), ("coarse", 40), ("noisy", 120)):
            self.grainy(name, grain)

    def locked(self):
        return {entry["file"]: entry["gpu_bytes"] for entry in json.loads((self.cooked / "weft.lock").read_text())["materials"]}

    def test_it_is_filled_with_less_error_than_one_rate_for_all(self):
        trained = ("--epochs", 48)
        even = self.batch("--bpp", 5, quick=trained)
        shared = self.batch("--budget", even["gpu_bytes"], quick=trained)
        self.assertLessEqual(shared["gpu_bytes"], even["gpu_bytes"])
        self.assertGreaterEqual(shared["gpu_bytes"], 0.98 * even["gpu_bytes"])
        self.assertLess(summed_error(shared), summed_error(even))
        rates = column(shared, "bpp")
        self.assertGreater(rates["noisy"], 1.5 * rates["clean"])
        for row in shared["materials"]:
            self.assertTrue(2.4 <= row["bpp"] <= 10, rates)
            self.assertLessEqual(row["gpu_bytes"], row["bcn_bytes"])
        self.weft("compress", self.assets / "fine_Color.png", "-o", "fine.weft", *trained, "--gpu-bytes", self.locked()["fine.weft"])
        self.assertEqual((self.root / "fine.weft").read_bytes(), files_under(self.cooked)["fine.weft"])

    def test_an_edit_trains_no_other_and_a_new_material_few(self):
        for i in range(4):
            self.grainy(f"more{i}", 40, seed=i + 1)
        budget = ("--budget", 2 * BUDGET)
        self.batch(*budget)
        self.assertEqual(self.built(*budget), {})
        self.grainy("fine", 120, seed=9)
        self.assertEqual(list(self.built(*budget)), ["fine"])
        self.grainy("new", 40, seed=10)
        report = self.batch(*budget)
        self.assertLessEqual(report["gpu_bytes"], 2 * BUDGET)
        self.assertGreaterEqual(report["cached"], 4)
        kept = self.locked()
        (self.assets / "noisy_Color.png").unlink()
        self.assertEqual(self.built(*budget), {})
        for other in ((*budget, "--replan"), ("--budget", 2 * BUDGET + 20_000)):
            plan = self.batch(*other, "--plan-only")
            self.assertGreaterEqual(plan["planned_gpu_bytes"], 0.98 * plan["budget"])
            self.assertNotEqual(self.locked()["fine.weft"], kept["fine.weft"])

    def test_one_that_cannot_be_met_gives_the_least_that_can(self):
        least = int(re.search(r"the least that can is (\d+) bytes", self.batch("--budget", "1K", status=1)["error"])[1])
        self.assertFalse(self.cooked.exists())
        self.batch("--budget", least - 1, status=1)
        self.assertLessEqual(self.batch("--budget", least)["gpu_bytes"], least)

    def test_rules_weigh_materials_and_fix_their_sizes(self):
        self.batch("--budget", BUDGET, "--plan-only")
        self.assertEqual(files_under(self.cooked), {})
        before = self.locked()
        write_json(self.assets / "weft.json", {"rules": [{"match": "fine", "options": {"budget-weight": 1000}},
                                                         {"match": "clean", "options": {"budget-spread": 8}},
                                                         {"match": "noisy", "options": {"bpp": 3}}]})
        report = self.batch("--budget", BUDGET, "--replan")
        self.assertGreater(self.locked()["fine.weft"], before["fine.weft"])
        self.assertLess(self.locked()["clean.weft"], before["clean.weft"])
        self.assertLessEqual(column(report, "bpp")["noisy"], 3)
        self.assertLessEqual(report["gpu_bytes"], BUDGET)

    def test_floors_hold(self):
        floor = round(column(self.batch("--budget", BUDGET), "psnr")["fine"] + 0.5, 2)
        for option, value in (("psnr", floor), ("min-psnr", floor), ("min-psnr", {"color": floor})):
            write_json(self.assets / "weft.json", {"rules": [{"match": "fine", "options": {option: value}}]})
            report = self.batch("--budget", BUDGET)
            self.assertGreaterEqual(column(report, "psnr")["fine"], floor)
            self.assertLessEqual(report["gpu_bytes"], BUDGET)
            self.assertEqual(self.built("--budget", BUDGET), {})

    def test_shards_read_the_lock_file_and_agree_without_one(self):
        lock = self.root / "sizes.lock"
        self.batch("--budget", BUDGET, "--lock", lock, "--plan-only")
        plan = json.loads(lock.read_text())
        plan["materials"][-1]["gpu_bytes"] -= 2000
        lock.write_bytes(json.dumps(plan, indent=1).replace("\n", "\r\n").encode("utf-16"))
        for options, total in ((("--lock", lock), sum(entry["gpu_bytes"] for entry in plan["materials"])), ((), None)):
            for shard in (1, 2):
                self.batch("--budget", BUDGET, *options, "--shard", f"{shard}/2", output=self.root / f"shard{shard}")
            gathered = self.batch("--budget", BUDGET, *options)
            self.assertEqual(counts(gathered), (0, 4, 0))
            self.assertEqual(gathered["planned_gpu_bytes"], total or sum(self.locked().values()))

    def test_a_dry_run_writes_nothing_and_a_damaged_lock_file_is_named(self):
        sizes = column(self.batch("--budget", BUDGET, "--dry-run"), "allowed_gpu_bytes")
        self.assertEqual([path.name for path in self.root.iterdir()], ["assets"])
        self.batch("--budget", BUDGET, "--plan-only")
        self.assertEqual({f"{name}.weft": size for name, size in sizes.items()}, self.locked())
        lock = self.cooked / "weft.lock"
        lock.write_text(lock.read_text()[:-20])
        self.assertRegex(self.batch("--budget", BUDGET, status=1)["error"], "weft.lock.*--replan")
        self.batch("--budget", BUDGET, "--plan-only", "--replan")
        write_json(lock, "my notes")
        self.batch("--budget", BUDGET, "--replan", status=1)
        self.assertEqual(lock.read_text(), '"my notes"')

    def test_a_bad_material_stops_no_other_and_copies_count_twice(self):
        cut = self.assets / "noisy_Color.png"
        cut.write_bytes(cut.read_bytes()[:200])
        (self.assets / "copy").mkdir()
        shutil.copy(self.assets / "fine_Color.png", self.assets / "copy")
        report = self.batch("--budget", BUDGET, status=1)
        self.assertEqual(counts(report), (3, 1, 1))
        self.assertTrue(0.98 * BUDGET <= report["gpu_bytes"] <= BUDGET)


class SmallMaterials(BudgetCase):
    def test_none_is_both_lossy_and_larger_than_bcn(self):
        for side in (4, 16, 64, 88, 96, 128):
            self.grainy(f"side{side}", 40, side)
        for arguments in ((), ("--budget", "75K"), ("--budget", "100K")):
            report = self.batch(*arguments)
            for row in report["materials"]:
                self.assertTrue(row["psnr"] == 100 or row["gpu_bytes"] <= row["bcn_bytes"], row)
                self.assertEqual(row["warnings"], [])
            self.assertLess(column(report, "psnr")["side128"], 100)
        self.assertLess(column(self.batch("--bpp", 8), "psnr")["side64"], 100)

    def test_too_few_gpu_bytes_are_an_error_that_gives_the_least(self):
        self.grainy("wall", 40, 32)
        self.weft("compress", self.assets, "-o", "wall.weft", "--gpu-bytes", "1K", status=1)
        least = int(re.search(r"wall.*at least (\d+) bytes", self.errors)[1])
        made = json.loads(self.weft("compress", self.assets, "-o", "wall.weft", "--gpu-bytes", least, "--epochs", 1, "--json"))
        self.assertLessEqual(made["materials"][0]["gpu_bytes"], least)
