"""Counts the test cases in Meson's JSON logs and pytest's JUnit files."""

import json
import re
import sys
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Literal
from xml.etree import ElementTree

Outcome = Literal["passed", "failed", "skipped"]

GTEST_OUTCOMES: dict[str, Outcome] = {"OK": "passed", "FAILED": "failed", "SKIPPED": "skipped"}
GTEST_START = re.compile(r"\[ RUN      \] (\S+)\n")
GTEST_END = re.compile(r"\[ +(OK|FAILED|SKIPPED) +\] .* \(\d+ ms\)$", re.MULTILINE)
SKIPS_NAMED = 3


@dataclass(frozen=True)
class Case:
    name: str
    outcome: Outcome
    reason: str = ""


def gtest_cases(program: str, output: str) -> Iterator[Case]:
    """Reads the console output, because a program that crashes writes no XML file."""
    parts = GTEST_START.split(output)
    for case, text in zip(parts[1::2], parts[2::2]):
        name = f"{program} {case}"
        end = GTEST_END.search(text)
        if not end:
            yield Case(name, "failed", "crashed or timed out")
        elif end[1] == "SKIPPED":
            reason = text[: end.start()].rpartition(": Skipped\n")[2]
            yield Case(name, "skipped", " ".join(reason.split()))
        else:
            yield Case(name, GTEST_OUTCOMES[end[1]])


def program_cases(log: str, entry: dict[str, Any]) -> list[Case]:
    name = f"{log}: {entry['name'].rpartition(' / ')[2]}"
    output = entry.get("stdout", "")
    cases = list(gtest_cases(name, output))
    if entry["result"] == "SKIP":
        return cases or [Case(name, "skipped", output.strip().rpartition("\n")[2])]
    if entry["result"] in ("OK", "EXPECTEDFAIL"):
        is_gtest = "[==========]" in output
        return cases if is_gtest else [Case(name, "passed")]
    # A leak, for one, fails the program after all of its cases have passed.
    if all(case.outcome != "failed" for case in cases):
        cases.append(Case(name, "failed", f"{entry['result']}, status {entry['returncode']}"))
    return cases


def meson_cases(path: Path) -> Iterator[Case]:
    for line in path.read_text().splitlines():
        yield from program_cases(path.stem, json.loads(line))


def pytest_cases(path: Path) -> Iterator[Case]:
    for case in ElementTree.parse(path).iter("testcase"):
        module = case.get("classname", "").rpartition(".")[2]
        name = f"{path.stem}: {module} {case.get('name')}"
        skipped = case.find("skipped")
        if case.find("failure") is not None or case.find("error") is not None:
            yield Case(name, "failed")
        elif skipped is not None:
            yield Case(name, "skipped", skipped.get("message", ""))
        else:
            yield Case(name, "passed")


def read_cases(path: Path) -> list[Case]:
    try:
        return list(meson_cases(path) if path.suffix == ".json" else pytest_cases(path))
    except (OSError, ValueError, ElementTree.ParseError):
        return [Case(path.stem, "failed", "the test runner did not finish")]


def summary(cases: list[Case]) -> Iterator[str]:
    skips: dict[str, list[str]] = {}
    for case in cases:
        if case.outcome == "skipped":
            skips.setdefault(case.reason or "no reason given", []).append(case.name)
    for reason, names in skips.items():
        yield f"Skipped: {reason}"
        yield from (f"    {name}" for name in names[:SKIPS_NAMED])
        if len(names) > SKIPS_NAMED:
            yield f"    and {len(names) - SKIPS_NAMED} more"
    for case in cases:
        if case.outcome == "failed":
            yield f"Failed: {case.name}" + (f" ({case.reason})" if case.reason else "")
    if not cases:
        yield "No test matches."
    counts = Counter(case.outcome for case in cases)
    yield f"{counts['passed']} passed, {counts['failed']} failed, {counts['skipped']} skipped"


def main(paths: list[str]) -> int:
    cases = [case for path in paths for case in read_cases(Path(path))]
    print("", *summary(cases), sep="\n")
    return 0 if cases and all(case.outcome != "failed" for case in cases) else 1


if __name__ == "__main__":
    sys.exit(main(sys.argv[1:]))
