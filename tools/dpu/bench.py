"""How well a whole pipeline keeps an emulated DPU busy. Run it with ./run bench dpu."""

import os
import subprocess
import sys
import tempfile
from dataclasses import dataclass
from pathlib import Path

from quantize import ROOT, quantize, write_model

RUN_MS = 10
SECONDS = 5
# Each runner computes its first run, and only sleeps through the later ones.
WARM_UP_RUNS = 60
LEAST_BUSY, LEAST_GAIN = 0.97, 2.8


@dataclass
class Result:
    frame_rate: float
    busy: float


def measure(model: Path, cores: int, requests: int) -> Result:
    trace = model.with_name(f"{cores}-{requests}.trace")
    frames = WARM_UP_RUNS + cores * SECONDS * 1000 // RUN_MS
    picture = ROOT / "tests/data/codes/wide.jpg"
    chain = (
        "! jpegdec ! videoscale ! videoconvert ! video/x-raw,format=NV12,width=1920,height=1080 "
        f"! imagefreeze num-buffers={frames} ! npupreprocess ! npuinfer model={model} "
        f"requests={requests} ! npuyolodecode ! npupublish location=/dev/null ! npuoverlay "
        "! fakesink"
    )
    settings = {"CORES": cores, "RUN_MS": RUN_MS, "REPLAY": 1, "TRACE": trace}
    subprocess.run(
        ["gst-launch-1.0", "-q", "filesrc", f"location={picture}", *chain.split()],
        env=os.environ | {f"DPU_EMULATOR_{name}": str(value) for name, value in settings.items()},
        check=True,
    )
    runs = [line.split()[2:] for line in trace.read_text().splitlines()][WARM_UP_RUNS:]
    seconds = (max(int(end) for _, end in runs) - min(int(start) for start, _ in runs)) / 1e6
    return Result(len(runs) / seconds, len(runs) * RUN_MS / 1000 / seconds / cores)


def main() -> int:
    print(f"An emulated DPU that sleeps {RUN_MS} ms a run; 1080p NV12; the whole chain.\n")
    print("cores  requests  frames/s   busy")
    results = {}
    with tempfile.TemporaryDirectory() as folder:
        model = write_model(Path(folder, "codes.xmodel"), quantize().serialize())
        for cores, requests in [(1, 1), (1, 2), (3, 3), (3, 6)]:
            result = results[cores, requests] = measure(model, cores, requests)
            print(f"{cores:5}  {requests:8}  {result.frame_rate:8.1f}  {result.busy:5.1%}")

    busy, gain = results[1, 2].busy, results[3, 6].frame_rate / results[1, 2].frame_rate
    print(f"\nOne core is busy {busy:.1%} of the time; the target is {LEAST_BUSY:.0%}.")
    print(f"Three cores give {gain:.2f} times its frame rate; the target is {LEAST_GAIN}.")
    return 0 if busy >= LEAST_BUSY and gain >= LEAST_GAIN else 1


if __name__ == "__main__":
    sys.exit(main())
