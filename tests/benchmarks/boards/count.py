"""Counts the instructions of a frame's work on the boards' processors, and estimates its time."""

import argparse
import json
import subprocess
import sys
from pathlib import Path

HERE = Path(__file__).resolve().parent
sys.path += [str(HERE.parents[1] / "rigs"), str(HERE.parents[2] / "tools/cross")]

import cycles  # noqa: E402
import targets  # noqa: E402
from blocks import instructions_of  # noqa: E402
from cores import CORES, Core, Counts  # noqa: E402

OURS = "gst-npu"
RECORD = HERE / "counts.json"


class Report:
    def __init__(self) -> None:
        self.missed = 0

    def verdict(self, target: str, is_met: bool) -> str:
        self.missed += not is_met
        return f"  target {target}: {'met' if is_met else 'MISSED'}"

    def print(self, core: Core, counts: Counts) -> None:
        our_cycles: list[float] = []
        for (title, contender), blocks in counts.items():
            millions = instructions_of(blocks) / 1e6
            estimates = cycles.estimate(core.name, blocks) if core.name in cycles.MODELS else []
            times = sorted({estimate / core.megahertz / 1e3 for estimate in estimates})
            time = "-".join(f"{time:.2f}" for time in times) + " ms" if times else ""
            line = f"  {contender:8} {millions:7.3f} M {time:>16}"
            if contender == OURS:
                print(f"{core.name}: {title}")
                our_cycles = estimates
                if most := targets.most_instructions(title, core.name):
                    line += self.verdict(f"{most} M", millions <= most)
            else:
                lead = min(theirs / ours for theirs, ours in zip(estimates, our_cycles))
                line += f" {lead:6.2f}x"
                if least := targets.least_lead(title, contender):
                    line += self.verdict(f"{least}x", lead >= least)
            print(line.rstrip(), flush=True)


def our_instructions(counts: Counts) -> dict[str, int]:
    return {
        title: instructions_of(blocks)
        for (title, contender), blocks in counts.items()
        if contender == OURS
    }


def record(core: Core, counts: Counts) -> None:
    recorded = json.loads(RECORD.read_text())
    recorded[core.name] = recorded.get(core.name, {}) | our_instructions(counts)
    RECORD.write_text(json.dumps(recorded, indent=2) + "\n")


def main() -> int:
    parser = argparse.ArgumentParser(prog="./run bench boards", description=__doc__)
    parser.add_argument("--core", action="append", choices=[core.name for core in CORES])
    parser.add_argument("--record", action="store_true", help="keep the counts for the rig")
    parser.add_argument("titles", nargs="*", help="run only the cases whose title has one of these")
    arguments = parser.parse_args()

    print("Millions of instructions are counted. Times and their ratios are estimated.\n")
    report = Report()
    for core in CORES:
        if core.name in (arguments.core or [core.name]):
            counts = core.count(arguments.titles)
            report.print(core, counts)
            if arguments.record:
                record(core, counts)
    print(f"\n{report.missed} targets missed")
    return 1 if report.missed else 0


if __name__ == "__main__":
    try:
        sys.exit(main())
    except (AssertionError, OSError, subprocess.CalledProcessError) as error:
        sys.exit(f"bench: {error}")
