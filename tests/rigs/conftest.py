"""The rigs share the pipeline tests' helpers, the tool that makes sysroots, and the counter."""

import sys
from pathlib import Path

SOURCE = Path(__file__).resolve().parents[2]
sys.path += [str(SOURCE / "tests/pipelines"), str(SOURCE / "tools/cross")]
sys.path.append(str(SOURCE / "tests/benchmarks/boards"))
