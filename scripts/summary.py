"""Ends a run of scripts/test: names what was skipped and why, names what failed, and counts."""
import argparse
import re
import sys
from collections import Counter
from pathlib import Path
from typing import Iterator, NamedTuple
from xml.etree import ElementTree

# How a test says that it lacks a program or a library.
MISSING_TOOL = re.compile(r"\b(is|are) (missing|not installed|not on PATH)")


class Result(NamedTuple):
    outcome: str
    name: str
    reason: str = ""
    tests: int = 1


def reason_for_skip(output: str) -> str:
    """GoogleTest's message, or else the last words of a program that exited with status 77."""
    if messages := re.findall(r": Skipped\n(?!\[)(.+)", output):
        return "; ".join(dict.fromkeys(messages))
    if "[  SKIPPED ]" in output or not output.strip():
        return "it gave no reason"
    return re.sub("(?i)^skipped: ", "", output.strip().splitlines()[-1])


def unittest_results(name: str, output: str) -> Iterator[Result]:
    """To CTest a run of unittest is one test, which passes even if all of it was skipped."""
    ran = sum(map(int, re.findall(r"^Ran (\d+) tests? in ", output, re.M)))
    totals = " ".join(re.findall(r"^(?:OK|FAILED) \((.*)\)$", output, re.M))
    skipped = sum(map(int, re.findall(r"skipped=(\d+)", totals)))
    failed = sum(map(int, re.findall(r"(?<!expected )(?:failures|errors)=(\d+)", totals)))
    not_passed = skipped + failed
    case = name
    for line in output.splitlines():
        if start := re.match(r"\s*(\w+) \([\w.]+\)", line):
            case = f"{name} {start[1]}"
        if skip := re.search(r"(?:^|\.\.\. )skipped ['\"](.*)['\"]$", line):
            skipped -= 1
            # A class that skips itself is not among the tests that ran.
            not_passed -= case.endswith((" setUpClass", " setUpModule"))
            yield Result("skipped", case, skip[1])
    if skipped > 0:
        yield Result("skipped", name, "unittest gives the reason only when it is run with -v", skipped)
    if not (ran or totals):
        yield Result("failed", name, "it ran no test")
    yield Result("passed", name, tests=max(0, ran - not_passed))


def ctest_results(stage: str, report: str) -> Iterator[Result]:
    for case in ElementTree.fromstring(report).iter("testcase"):
        name, status, output = f"{stage}: {case.get('name')}", case.get("status"), case.findtext("system-out", "")
        not_run = "".join(element.get("message", "") for element in case.iter("skipped"))
        if status == "disabled":
            yield Result("skipped", name, "it is disabled, and runs only by hand")
        elif not_run.startswith("SKIP_"):
            yield Result("skipped", name, reason_for_skip(output))
        else:
            if status != "run":
                yield Result("failed", name, not_run)
            if re.search(r"^Ran \d+ tests? in ", output, re.M):
                yield from unittest_results(name, output)
            elif status == "run":
                yield Result("passed", name)


def read_results(folder: Path) -> Iterator[Result]:
    for line in (folder / "steps.tsv").read_text().splitlines():
        outcome, name = line.split("\t")
        yield Result(outcome, name)
    for file in sorted(folder.glob("*.xml")):
        # CTest leaves no report when it cannot start, which is among the steps.
        if report := file.read_text(errors="replace"):
            yield from ctest_results(file.name.split(".")[0], report)


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path, help="holds steps.tsv, and CTest's JUnit reports as STAGE.*.xml")
    parser.add_argument("--tools-installed", action="store_true", help="a test that skips for lack of a tool has failed")
    options = parser.parse_args()
    results = [result._replace(outcome="failed") if options.tools_installed and MISSING_TOOL.search(result.reason) else result
               for result in read_results(options.folder)]
    totals: Counter[str] = Counter()
    for result in results:
        totals[result.outcome] += result.tests
    for outcome in ("skipped", "failed"):
        if totals[outcome]:
            print(f"== {outcome}")
        for result in results:
            if result.outcome == outcome:
                print(f"{result.name}: {result.reason}" if result.reason else result.name)
    print(f"{totals['passed']} passed, {totals['failed']} failed, {totals['skipped']} skipped")
    return 1 if totals["failed"] else 0


if __name__ == "__main__":
    sys.exit(main())
