"""`weft batch` on farms. RealSlurm runs under tests/pipeline/batch/with_slurm.sh."""
import json
import os
import signal
import subprocess
import time
import unittest
from pathlib import Path

from batch_case import AWKWARD, BatchCase, counts, files_under, model_of, write_json


class Shards(BatchCase):
    def test_shards_split_the_work_alike_whenever_they_run_and_a_plain_run_gathers_it(self):
        for i, side in enumerate((64, 8, 8, 48, 8, 48, 8)):
            self.material(f"m{i}", side)
        planned = [set(self.built("--shard", f"{i}/3", "--dry-run")) for i in (0, 1, 2)]
        self.assertEqual(sorted(len(names & {"m0", "m3", "m5"}) for names in planned), [1, 1, 1])
        for i in (1, 2, 3):
            self.assertEqual(set(self.built("--shard", f"{i}/3", output=self.root / f"node{i}")), planned[i % 3])
        self.assertEqual(counts(self.batch()), (0, 7, 0))
        self.assertEqual(files_under(self.cooked), self.reference())


class ImitatedSlurm(BatchCase):
    """Faults that a real Slurm on one machine does not have. Its commands are scripts here."""

    def imitate(self, sbatch, squeue):
        for name, text in (("sbatch", f'for script; do :; done\n{sbatch}\necho "banner"; echo 42'), ("squeue", squeue),
                           ("scontrol", "echo MaxArraySize = 1"), ("scancel", "")):
            program = self.root / "bin" / name
            program.parent.mkdir(exist_ok=True)
            program.write_text(f"#!/bin/sh\nexport SLURM_ARRAY_TASK_ID=0\n{text}\n")
            program.chmod(0o755)
        self.environment["PATH"] = f"{self.root / 'bin'}:{os.environ['PATH']}"

    def test_results_that_show_late_are_waited_for_and_a_silent_controller_too(self):
        self.material("a")
        self.material("b")
        self.imitate('echo "$script" >>submitted', 'if mkdir asked; then echo "Unable to contact" >&2; exit 1; fi\n'
                     '(sleep 0.4; sh "$(cat submitted)") >/dev/null 2>&1 & echo COMPLETED 0')
        self.assertEqual(counts(self.batch("--slurm")), (2, 0, 0))
        self.assertEqual(len((self.root / "submitted").read_text().splitlines()), 1)
        self.assertEqual(files_under(self.cooked), self.reference())

    def test_tasks_that_keep_dying_or_never_answer_fail_their_materials(self):
        self.material("a")
        self.imitate('echo >>submitted; echo "last words" >"${script%.sh}.0.log"', "echo OUT_OF_MEMORY 0")
        [row] = self.batch("--slurm", "--retries", 1, status=1)["materials"]
        self.assertRegex(row["error"], "Slurm task 42_0 ended as OUT_OF_MEMORY; .*round2.0.log ends: last words")
        self.assertEqual((self.root / "submitted").read_text(), "\n\n")
        self.imitate("", "echo 'error: Invalid job id specified' >&2; exit 1")
        [row] = self.batch("--slurm", "--retries", 0, "--latency-wait", 0, status=1)["materials"]
        self.assertRegex(row["error"], "no result showed within 0 s; it left no log")

    def test_a_source_that_changes_in_the_queue_fails_alone(self):
        self.material("a")
        self.material("b")
        self.imitate('cp assets/a_Color.png assets/b_Color.png; sh "$script"', "echo COMPLETED 0")
        self.assertEqual(counts(self.batch("--slurm", status=1)), (1, 0, 1))
        self.assertIn("b: its source changed after the job was submitted", self.errors)

    def test_without_slurm_the_error_says_so(self):
        self.material("a")
        self.environment["PATH"] = str(self.root)
        self.assertIn("--slurm needs Slurm's commands", self.batch("--slurm", status=1)["error"])


def queue(*arguments):
    return subprocess.run(["squeue", "--noheader", "--array", *arguments], capture_output=True, text=True, check=True).stdout


@unittest.skipUnless(os.environ.get("WEFT_TEST_SLURM"), "needs the Slurm that tests/pipeline/batch/with_slurm.sh starts")
class RealSlurm(BatchCase):
    def running_task(self, batch):
        """The process of one of this batch's tasks, as soon as there is one."""
        while batch.poll() is None:
            for process in Path("/proc").glob("[0-9]*"):
                try:
                    if b"batch-task\0" + bytes(self.cooked) in (process / "cmdline").read_bytes():
                        return int(process.name)
                except OSError:
                    pass
            time.sleep(0.005)
        self.fail(batch.communicate())

    def test_an_array_gives_the_bytes_of_a_local_run_even_if_a_task_is_killed(self):
        self.assets, self.cooked = self.root / f"in {AWKWARD}", self.root / f"out {AWKWARD}"
        for name in ("a", f"{AWKWARD}/b $x%1", "deep/c", "deep/d"):
            self.material(name)
        self.image("car/body.png")
        write_json(self.assets / "car/car.gltf", model_of("body.png"))
        write_json(self.assets / "weft.json", {"rules": [{"match": "deep", "options": {"normals": "directx", "seed": 3}}]})
        options = ("--weight", "color=2", "--bpp", 20)
        longer = ("--epochs", 300)
        process = self.start_batch(*options, "--slurm", "--partition", "night", "--cache", f"cache {AWKWARD}", "--json", quick=longer)
        os.kill(self.running_task(process), signal.SIGKILL)
        self.assertEqual(counts(json.loads(self.finish(process))), (5, 0, 0))
        self.assertRegex(self.errors, r"(?s)of 3 tasks.*trying \d materials again: Slurm task \d+_\d ended as FAILED")
        self.assertIn("night", queue("--states=all", "--format=%P"))
        self.assertEqual(files_under(self.cooked), self.reference(*options, quick=longer))
        self.assertEqual(files_under(self.cooked, "*.html"), files_under(self.root / "reference", "*.html"))
        self.assertFalse((self.cooked / ".weft-batch/jobs").exists())
        self.assertEqual(counts(self.batch(*options, "--slurm", quick=longer)), (0, 5, 0))
        self.assertNotIn("submitted", self.errors)

    def test_with_a_gpu_asked_for_a_node_names_the_back_end_and_a_bad_material_is_not_retried(self):
        self.material("good")
        self.material("cut")
        cut = self.assets / "cut_Color.png"
        cut.write_bytes(cut.read_bytes()[:-20])
        report = self.batch("--slurm", "--gres", "gpu:1", "--threads", 2, "--shards", 1, "--sbatch=--comment=a b",
                            "--sbatch=--mem-per-cpu=300M", status=1)
        self.assertEqual(counts(report), (1, 0, 1))
        self.assertEqual(self.errors.count("submitted"), 2)
        self.assertRegex(queue("--states=all", "--format=%k,%b,%C,%m"), "a b,.*gpu:1,2,300M")
        self.assertIn("nvalid partition", self.batch("--slurm", "--partition", "none", status=1)["error"])

    def test_ctrl_c_cancels_the_jobs(self):
        self.material("slow")
        process = self.start_batch("--slurm", "--sbatch=--job-name=slow", quick=("--epochs", 100000))
        self.running_task(process)
        process.send_signal(signal.SIGINT)
        self.finish(process, status=130)
        self.assertIn(queue("--states=all", "--name=slow", "--format=%T").strip(), ("COMPLETING", "CANCELLED"))
