"""Runs clang-tidy on the sources that are, or include, the files given.

A source is skipped when it has passed before with the same tool, configuration, flags and
contents, those of every header included.
"""

import argparse
import hashlib
import json
import os
import re
import shlex
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from functools import cache
from pathlib import Path

CLANG_TIDY = "clang-tidy-22"
# Without the precompiled header, a source that lacks an include fails.
DROPPED = ("-c", "-MD", "-fpch-preprocess")
DROPPED_WITH_VALUE = ("-o", "-MF", "-MQ", "-include", "-include-pch")


@dataclass(frozen=True)
class Source:
    name: str  # As the compiler is given it, from the build folder.
    command: list[str]  # Without its outputs.


def without_outputs(command: str) -> list[str]:
    words = shlex.split(command)
    if Path(words[0]).name in ("ccache", "sccache"):
        del words[0]
    return [
        word
        for before, word in zip(["", *words], words)
        if word not in DROPPED + DROPPED_WITH_VALUE and before not in DROPPED_WITH_VALUE
    ]


def read_sources(build: Path) -> list[Source]:
    """One entry per file, though several targets may compile it."""
    entries = json.loads((build / "compile_commands.json").read_text())
    commands = {
        entry["file"]: entry["command"] for entry in entries if "/pch/" not in entry["file"]
    }
    return [Source(name, without_outputs(command)) for name, command in commands.items()]


@cache
def resolve(build: Path, name: str) -> Path:
    return (build / name).resolve()


class Tidy:
    def __init__(self, build: Path, passed: Path, chosen: set[Path]) -> None:
        self.build = build
        self.passed = passed
        self.chosen = chosen
        self.has_headers = any(path.suffix == ".h" for path in chosen)
        self.version = self.run(CLANG_TIDY, "--version").stdout
        self.digests: dict[Path, str] = {}

    def digest(self, path: Path) -> str:
        if path not in self.digests:
            self.digests[path] = hashlib.sha256(path.read_bytes()).hexdigest()
        return self.digests[path]

    def run(self, *command: str) -> subprocess.CompletedProcess[str]:
        return subprocess.run(command, cwd=self.build, capture_output=True, text=True, check=False)

    def inputs(self, source: Source) -> list[str]:
        """Asks the compiler, because Ninja knows only what it has already built."""
        rule = self.run(*source.command, "-M").stdout.partition(": ")[2].replace("\\\n", " ")
        return [name.replace("\\ ", " ") for name in re.findall(r"(?:\\ |\S)+", rule)]

    def stamp(self, source: Source, inputs: list[str]) -> Path:
        folders = resolve(self.build, source.name).parents
        configs = [folder / ".clang-tidy" for folder in folders]
        facts = [
            self.version,
            [self.digest(config) for config in configs if config.exists()],
            source.command,
            [(name, self.digest(resolve(self.build, name))) for name in inputs],
        ]
        return self.passed / hashlib.sha256(json.dumps(facts).encode()).hexdigest()

    def check(self, source: Source) -> str:
        """Returns passed, unchanged, failed or ignored."""
        path = resolve(self.build, source.name)
        if path not in self.chosen and not self.has_headers:
            return "ignored"
        inputs = self.inputs(source)
        if self.chosen.isdisjoint([path, *(resolve(self.build, name) for name in inputs)]):
            return "ignored"
        stamp = self.stamp(source, inputs)
        if inputs and stamp.exists():
            return "unchanged"

        # GCC's warning options and Clang's differ, and the build itself reports warnings.
        flags = [word for word in source.command[1:] if word != source.name]
        result = self.run(CLANG_TIDY, "--quiet", source.name, "--", *flags, "-w")
        if result.returncode != 0:
            print(f"{os.path.relpath(path)}:\n{result.stdout}{result.stderr}", flush=True)
            return "failed"
        self.passed.mkdir(parents=True, exist_ok=True)
        stamp.touch()
        return "passed"


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--build", type=Path, required=True)
    parser.add_argument("--passed", type=Path, required=True, help="where passes are remembered")
    parser.add_argument("--jobs", type=int, default=1)
    parser.add_argument("files", type=Path, nargs="+")
    options = parser.parse_args()

    tidy = Tidy(options.build, options.passed, {path.resolve() for path in options.files})
    with ThreadPoolExecutor(options.jobs) as pool:
        outcomes = list(pool.map(tidy.check, read_sources(options.build)))
    clean, unchanged, failed = map(outcomes.count, ("passed", "unchanged", "failed"))
    print(f"Sources: {clean} clean, {unchanged} unchanged since they passed, {failed} with errors")
    return 1 if failed else 0


if __name__ == "__main__":
    sys.exit(main())
