"""The last lines of scripts/test, from the reports of a real CTest."""
import subprocess
import sys
import tempfile
import unittest
from pathlib import Path

SUMMARY = Path(__file__).resolve().parents[2] / "scripts/summary.py"

CASES = '''
import unittest

class Some(unittest.TestCase):
    def test_passes(self):
        print("Much output. " * 500)

    def test_needs_a_card(self):
        """Its description comes between its name and its result."""
        self.skipTest("there's no card")

class Whole(unittest.TestCase):
    @classmethod
    def setUpClass(cls):
        raise unittest.SkipTest("nvcc is missing")

    def test_never_runs(self):
        pass

class Broken(Some):
    def test_fails(self):
        self.fail()

class Empty(unittest.TestCase):
    pass
'''

TESTS = r'''
add_test(Passes true)
add_test(Fails false)
add_test(NotBuilt ./absent)
add_test(Disabled false)
add_test(Status77 sh -c "echo starting; echo skipped: it needs root; exit 77")
add_test(Google printf "a_test.cpp:7: Skipped\\nthere is no GPU\\n[  SKIPPED ] A.B (0 ms)\\n")
set_tests_properties(Disabled PROPERTIES DISABLED ON)
set_tests_properties(Status77 PROPERTIES SKIP_RETURN_CODE 77)
set_tests_properties(Google PROPERTIES SKIP_REGULAR_EXPRESSION "\\[  SKIPPED \\]")
foreach(suite Some Whole Broken Empty)
  add_test(${suite} "PYTHON" -B -m unittest -v cases.${suite})
endforeach()
add_test(Terse "PYTHON" -B -m unittest cases.Some)
'''


class Summary(unittest.TestCase):
    def summary(self, tests, *options, steps="", status=0):
        with tempfile.TemporaryDirectory() as folder:
            Path(folder, "cases.py").write_text(CASES)
            Path(folder, "CTestTestfile.cmake").write_text(TESTS.replace("PYTHON", sys.executable))
            Path(folder, "steps.tsv").write_text(steps)
            subprocess.run(["ctest", "-R", f"^({tests})$", "--output-junit", "stage.1.xml", "--test-output-size-passed", "100000"],
                           cwd=folder, capture_output=True)
            result = subprocess.run([sys.executable, SUMMARY, folder, *options], capture_output=True, text=True)
        self.assertEqual(result.returncode, status, result.stdout + result.stderr)
        return result.stdout.splitlines()

    def test_every_kind_of_skip_is_named_with_its_reason_and_is_no_pass(self):
        self.assertEqual(self.summary("Passes|Disabled|Status77|Google|Some|Whole|Terse"), [
            "== skipped",
            "stage: Disabled: it is disabled, and runs only by hand",
            "stage: Status77: it needs root",
            "stage: Google: there is no GPU",
            "stage: Some test_needs_a_card: there's no card",
            "stage: Whole setUpClass: nvcc is missing",
            "stage: Terse: unittest gives the reason only when it is run with -v",
            "3 passed, 0 failed, 6 skipped"])

    def test_what_fails_or_never_runs_fails_the_run(self):
        lines = self.summary("Fails|NotBuilt|Broken|Empty", steps="passed\tstyle: mypy\nfailed\tstyle: flake8\n", status=1)
        self.assertEqual([line.split(": ")[1] for line in lines[lines.index("== failed") + 1:-1]],
                         ["flake8", "Fails", "NotBuilt", "Broken", "Empty"])
        self.assertEqual(lines[-1], "2 passed, 5 failed, 1 skipped")

    def test_a_tool_that_should_be_installed_may_not_be_missing(self):
        self.assertEqual(self.summary("Whole|Google", "--tools-installed", status=1)[-3:],
                         ["== failed", "stage: Whole setUpClass: nvcc is missing", "0 passed, 1 failed, 1 skipped"])
