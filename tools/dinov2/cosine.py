"""Prints the cosine between the first "embedding" of two JSON Lines files."""

import argparse
import json
import math
import sys
from pathlib import Path


def first_embedding(path: Path) -> list[float]:
    try:
        with path.open(encoding="utf-8") as lines:
            for record in map(json.loads, filter(str.strip, lines)):
                if "embedding" in record:
                    return [float(value) for value in record["embedding"]]
    except OSError as error:
        sys.exit(f"dinov2: cannot read {path}: {error.strerror}")
    except (ValueError, TypeError):
        sys.exit(f'dinov2: {path} is not JSON Lines with numbers under "embedding"')
    sys.exit(f'dinov2: no line of {path} has an "embedding"')


def main() -> None:
    parser = argparse.ArgumentParser(prog="dinov2 cosine", description=__doc__)
    parser.add_argument("reference", type=Path, help="the output of dinov2 embed")
    parser.add_argument("results", type=Path, help="the output of npupublish")
    parser.add_argument("--at-least", type=float, default=-math.inf, help="fail below this")
    args = parser.parse_args()
    a, b = first_embedding(args.reference), first_embedding(args.results)
    if len(a) != len(b):
        sys.exit(f"dinov2: the embeddings have {len(a)} and {len(b)} values")
    lengths = math.hypot(*a) * math.hypot(*b)
    if not 0 < lengths < math.inf:
        sys.exit("dinov2: an embedding is zero or not finite")
    cosine = sum(x * y for x, y in zip(a, b)) / lengths
    print(f"{cosine:.6f}")
    if cosine < args.at_least:
        sys.exit(f"dinov2: the cosine is below {args.at_least}")


if __name__ == "__main__":
    main()
