"""Prints the Ninja targets of the default build that are not tests."""

import json
import sys
from pathlib import Path


def product_targets(root: Path, build: Path) -> list[Path]:
    targets = json.loads((build / "meson-info/intro-targets.json").read_text())
    return [
        Path(output).relative_to(build)
        for target in targets
        if target["build_by_default"] and root / "tests" not in Path(target["defined_in"]).parents
        for output in target["filename"]
    ]


if __name__ == "__main__":
    print(*product_targets(Path(sys.argv[1]), Path(sys.argv[2]).resolve()), sep="\n")
