"""What `weft batch` builds again, and how it bears kills, damage and full disks."""
import fcntl
import json
import os
import random
import resource
import shutil
import signal
import subprocess
import time

from batch_case import BatchCase, counts, files_under, write_json
from png_files import write_png


class Incremental(BatchCase):
    def setUp(self):
        super().setUp()
        for name in ("a/wall", "a/door", "b/roof"):
            self.material(name)
        self.assertEqual(counts(self.batch()), (3, 0, 0))

    def test_touching_moving_and_spelling_out_a_default_rebuild_nothing(self):
        times = [(self.cooked / "index.html").stat().st_mtime_ns, (self.cooked / "a/wall.weft").stat().st_ino]
        for path in self.assets.rglob("*.png"):
            path.touch()
        self.assertEqual(counts(self.batch("--seed", 0, "--threads", 3, "--weight", "height=2")), (0, 3, 0))
        self.assets = self.assets.rename(self.root / "moved")
        self.assertEqual(counts(self.batch("--rehash")), (0, 3, 0))
        self.assertEqual([(self.cooked / "index.html").stat().st_mtime_ns, (self.cooked / "a/wall.weft").stat().st_ino], times)
        (self.assets / "b").rename(self.assets / "c")
        self.assertEqual(counts(self.batch(output=self.root / "elsewhere")), (0, 3, 0))
        self.assertEqual(files_under(self.root / "elsewhere")["c/roof.weft"], files_under(self.cooked)["b/roof.weft"])

    def test_one_texel_or_one_name_rebuilds_one_material(self):
        self.image("a/door_Color.png", changed=1)
        self.assertEqual(self.built(), {"door": "its images changed"})
        (self.assets / "a/wall_NormalGL.png").rename(self.assets / "a/wall_NormalDX.png")
        self.assertEqual(self.built(), {"wall": "its description changed"})
        self.assertEqual(files_under(self.cooked), self.reference())

    def test_the_index_is_not_fooled_by_a_change_that_keeps_size_and_time(self):
        header = bytes([0, 0, 3] + [0] * 9 + [2, 0, 2, 0, 8, 0])
        image = self.assets / "b/roof_Roughness.tga"
        image.write_bytes(header + b"abcd")
        time.sleep(2.1)  # Newer files are not indexed.
        self.batch()
        self.assertIn(b"roof_Roughness.tga", (self.cooked / ".weft-batch/file-index").read_bytes())
        self.assertEqual(self.built(), {})
        before = image.stat()
        image.write_bytes(header + b"abce")
        os.utime(image, ns=(before.st_atime_ns, before.st_mtime_ns))
        self.assertEqual(self.built(), {"roof": "its images changed"})

    def test_copies_are_trained_once(self):
        self.material("c/new")
        shutil.copytree(self.assets / "c", self.assets / "d")
        self.assertEqual(counts(self.batch()), (1, 4, 0))
        self.assertEqual((self.cooked / "c/new.weft").read_bytes(), (self.cooked / "d/new.weft").read_bytes())

    def test_damage_to_outputs_entries_and_records_is_repaired(self):
        good, entries = files_under(self.cooked), files_under(self.cache, "*")
        (self.cooked / "a/wall.weft").write_bytes(good["a/wall.weft"][:100] + b"damage")
        (self.cooked / "b/roof.weft").unlink()
        self.assertEqual(counts(self.batch()), (0, 3, 0))
        self.assertEqual(files_under(self.cooked), good)
        first, second, third = (self.cache / name for name in entries)
        for damage in (lambda data: data[:-1] + bytes([data[-1] ^ 1]), lambda data: data[:50], lambda data: third.read_bytes()):
            first.write_bytes(damage(first.read_bytes()))
            second.unlink()
            shutil.rmtree(self.cooked)
            self.assertEqual(sorted(self.built().values()), ["it is new", "its entry in the cache is damaged"])
            self.assertEqual((files_under(self.cooked), files_under(self.cache, "*")), (good, entries))
        for name in files_under(self.cooked / ".weft-batch", "*"):
            (self.cooked / ".weft-batch" / name).write_bytes(b"x" * 99)
        self.assertEqual(counts(self.batch()), (0, 3, 0))
        shutil.rmtree(self.cache)
        self.assertEqual(counts(self.batch()), (0, 3, 0))
        self.assertEqual(files_under(self.cache, "*"), entries)

    def test_prune_removes_only_what_weft_wrote_for_sources_that_are_gone(self):
        self.image("c/x.png")
        write_json(self.assets / "c/ivy.json", {"textures": [{"fileName": "x.png"}]})
        self.batch()
        (self.assets / "c/ivy.json").write_text('{"textures": [{"fileName": "x.png"')
        shutil.rmtree(self.assets / "a")
        shutil.rmtree(self.assets / "b")
        shutil.copy(self.cooked / "a/wall.weft", self.cooked / "a/mine.weft")
        (self.cooked / "a/door.weft").write_text("edited")
        before = files_under(self.cooked)
        stale = [str(self.cooked / name) for name in ("a/door.weft", "a/wall.weft", "b/roof.weft")]
        self.assertEqual(self.batch(status=1)["stale"], stale)
        self.assertEqual(self.batch("--prune", "--dry-run", status=1)["pruned"], stale[1:])
        self.assertEqual(files_under(self.cooked), before)
        self.assertEqual(self.batch("--prune", status=1)["pruned"], stale[1:])
        self.assertEqual(sorted(files_under(self.cooked)), ["a/door.weft", "a/mine.weft", "c/ivy.weft"])
        self.assertFalse((self.cooked / "b").exists())

    def test_the_cache_is_pruned_to_a_limit_by_last_use(self):
        old = files_under(self.cache, "*")
        self.batch("--seed", 1)
        for name in files_under(self.cache, "*"):
            os.utime(self.cache / name, (0, 1000 if name in old else 2000))
        self.batch()
        usage = json.loads(self.weft("cache", "--json"))
        self.assertEqual((usage["entries"], usage["bytes"]), (6, sum(map(len, files_under(self.cache, "*").values()))))
        write_json(self.cache / "00/notes.entry", "mine")
        self.assertIn("3 entries", self.weft("cache", self.cache, "--prune", sum(map(len, old.values()))))
        self.assertEqual(set(files_under(self.cache, "*")), {*old, "00/notes.entry"})
        self.assertEqual(json.loads(self.weft("cache", "--cache", self.cache, "--prune", 0, "--json"))["pruned_entries"], 3)
        self.assertIn("0 entries", self.weft("cache", "none yet"))

    def test_other_spellings_of_an_option_and_those_that_only_judge_rebuild_nothing(self):
        self.assertEqual(counts(self.batch("--layout", "none", "--seed", "00", "--min-psnr", 1, "--memory", "9G")), (0, 3, 0))
        self.assertEqual(counts(self.batch("--bpp", 20, "--layout", "dot4,sm_89")), (3, 0, 0))
        self.assertEqual(counts(self.batch("--bpp", "20.0", "--layout", "sm_89,dot4", "--strict")), (0, 3, 0))

    def test_strict_trains_nothing_again_and_still_fails_on_a_guess_from_the_texels(self):
        write_png(self.assets / "c/leaf_Color.png", 24, 24, lambda x, y: [9 * x, 9 * y, 50, 255 * (x > 9)])
        self.image("c/leaf_NormalGL.png", side=12)

        def leaf(*arguments, **options):
            report = self.batch(*arguments, "--strict", status=1, **options)
            self.assertEqual(counts(report), (0, 3, 1))
            self.assertRegex(report["materials"][3]["error"], r"--strict allows no guesses:\n.*leaf_Color.png: assumed to be a cut-out")
            return report["materials"][3]

        leaf()
        self.assertEqual(list(self.built()), ["leaf"])
        for arguments, output in (((), self.cooked), (("--dry-run",), self.cooked), ((), self.root / "fresh")):
            self.assertIn("resampled", "".join(leaf(*arguments, output=output)["warnings"]))
        self.assertNotIn("c/leaf.weft", files_under(self.root / "fresh"))
        self.assertEqual(counts(self.batch()), (0, 4, 0))
        shutil.copytree(self.assets / "c", self.assets / "d")
        write_json(self.assets / "c/weft.json", {"options": {"strict": True}})
        self.assertEqual([row["status"] for row in self.batch("--seed", 1, status=1)["materials"][3:]], ["failed", "built"])


def after_mounting(*arguments):
    """A prefix for a command, which then alone sees this mount. None where mounting is not allowed."""
    prefix = ["unshare", "--mount", "sh", "-c", 'mount "$1" "$2" "$3" "$4" && shift 4 && exec "$@"', "sh", *map(str, arguments)]
    allowed = shutil.which("unshare") and subprocess.run([*prefix, "true"], capture_output=True).returncode == 0
    return prefix if allowed else None


class Faults(BatchCase):
    def materials(self, count):
        for i in range(count):
            self.material(f"set{i % 3}/m{i}")

    def test_after_a_kill_nothing_is_half_written_and_only_the_rest_is_built(self):
        self.materials(36)
        outputs, entries = self.reference(), files_under(self.root / "reference-cache", "*.entry")
        moments = random.Random(8)
        for _ in range(10):
            with self.start_batch() as process:
                if moments.random() < 0.8:
                    process.stdout.readline()
                time.sleep(moments.uniform(0, 0.01))
                process.kill()
            self.assertLessEqual(files_under(self.cache, "*.entry").items(), entries.items())
            shipped = {name: data for name, data in files_under(self.cooked, "*").items() if name.startswith("set")}
            self.assertLessEqual(shipped.items(), outputs.items())
            done = len(files_under(self.cache, "*.entry"))
            self.assertEqual(counts(self.batch("--dry-run")), (36 - done, done, 0))
        self.assertGreater(done, 0)
        self.assertEqual(counts(self.batch()), (36 - done, done, 0))
        self.assertEqual(files_under(self.cooked), outputs)

    def test_ctrl_c_stops_at_once_and_keeps_what_is_finished(self):
        self.material("quick")
        self.material("slow")
        write_json(self.assets / "weft.json", {"options": {"epochs": 1, "bpp": 20},
                                               "rules": [{"match": "slow", "options": {"epochs": 100000}}]})
        process = self.start_batch("--threads", 2, quick=())
        self.assertIn("quick.weft", process.stdout.readline())
        process.send_signal(signal.SIGINT)
        self.finish(process, status=130)
        self.assertEqual(list(files_under(self.cooked)), ["quick.weft"])

    def test_batches_at_once_on_one_cache_all_succeed(self):
        self.materials(9)
        for process in [self.start_batch(output=self.root / name) for name in ("one", "two", "two")]:
            self.finish(process)
        self.assertEqual([files_under(self.root / "one"), files_under(self.root / "two")], [self.reference()] * 2)

    def test_an_image_that_changes_during_the_build_does_not_poison_the_cache(self):
        self.material("first", side=32)
        self.material("second")
        # A full pipe holds the batch at its line about the first material.
        reader, writer = os.pipe()
        self.addCleanup(os.close, reader)
        size = os.write(writer, bytes(fcntl.fcntl(writer, fcntl.F_GETPIPE_SZ)))
        process = self.start_batch("--threads", 1, stdout=writer)
        os.close(writer)
        while not (self.cooked / "first.weft").exists() and process.poll() is None:
            time.sleep(0.005)
        self.image("second_Color.png", changed=9)
        os.read(reader, size)
        self.finish(process, status=1)
        self.assertIn("changed while it was being built", self.errors)
        self.assertEqual(len(files_under(self.cache, "*.entry")), 1)

    def test_a_read_only_cache_is_used_and_left_alone(self):
        self.materials(2)
        self.batch(output=self.root / "first")
        self.material("new")
        entries = files_under(self.cache, "*")
        prefix = after_mounting("-o", "bind,ro", self.cache, self.cache)
        if not prefix:
            if os.geteuid() == 0:
                self.skipTest("nothing is read-only to root without a mount")
            subprocess.run(["chmod", "-R", "a-w", self.cache], check=True)
        for expected in ((1, 2, 0), (0, 3, 0)):
            report = self.batch(prefix=prefix or ())
            self.assertEqual(counts(report), expected)
            self.assertIn("read-only", "".join(report["warnings"]))
        self.assertEqual(files_under(self.cache, "*"), entries)

    def test_a_full_disk_is_named_and_stops_work_that_would_be_lost(self):
        self.materials(9)
        small = self.root / "small"
        small.mkdir()
        prefix = after_mounting("-ttmpfs", "-osize=24k", "weft", small)
        options = {"prefix": prefix} if prefix else {"preexec_fn": lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (400, 400))}
        report = self.batch("--cache", small / "cache", "--threads", 1, output=small / "cooked", status=1, **options)
        self.assertRegex(self.errors, r"cooked/set\d/m\d.weft: cannot write: (No space left|File too large).*free some space")
        self.assertIn("not built, since the disk is full", report["materials"][-1]["error"])
        if prefix:
            report = self.batch("--cache", small / "cache", status=1, **options)
            self.assertEqual(counts(report), (9, 0, 0))
            self.assertRegex(report["errors"][0], "small/cache: cannot write: No space left")
