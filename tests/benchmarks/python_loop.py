"""What a loop over a pipeline's frames costs in Python, with 20 objects in each.

The figure is all CPU time of the looping thread, the C++ API's share included. So it is more than
Python adds, and does not depend on the threads that run the model.
"""

import statistics
import sys
import tempfile
import time
from pathlib import Path

import numpy as np

import gst_npu

sys.path.append(str(Path(__file__).parents[1] / "pipelines/support"))
import tiny_onnx  # noqa: E402

OBJECTS, FRAMES, ROUNDS = 20, 2000, 5
TARGET_MS = 0.1


def write_model(path):
    """A detector with its own NMS that always finds the same objects."""
    rows = np.zeros((1, 300, 6), np.float32)
    for index in range(OBJECTS):
        x, y = 12 * (index % 5), 12 * (index // 5)
        rows[0, index] = x + 1, y + 1, x + 11, y + 11, 0.9 - index / 100, index
    nodes = [
        tiny_onnx.node("ReduceMean", ["x"], "mean", keepdims=0),
        tiny_onnx.node("Mul", ["mean", "zero"], "nothing"),
        tiny_onnx.node("Add", ["rows", "nothing"], "y"),
    ]
    return tiny_onnx.write(
        path,
        nodes,
        [tiny_onnx.value("x", "float32", [1, 3, 64, 64])],
        [tiny_onnx.value("y", "float32", rows.shape)],
        [tiny_onnx.constant("rows", rows), tiny_onnx.constant("zero", np.float32(0))],
    )


def read_nothing(frame):
    pass


def read_objects(frame):
    for found in frame.results.objects:
        _ = found.label, found.score, found.box, found.track_id


def read_objects_and_picture(frame):
    read_objects(frame)
    _ = frame.image


def milliseconds_a_frame(model, tracker, read):
    pipeline = gst_npu.Pipeline(
        f"videotestsrc pattern=black num-buffers={FRAMES} "
        "! video/x-raw,format=RGB,width=64,height=64 "
        f"! npudetect name=detector family=yolov10 threads=1 ! {tracker} ! appsink sync=false"
    )
    pipeline.set("detector", "model", model)
    pipeline.start()
    start = time.thread_time()
    for frame in pipeline:
        read(frame)
    spent = time.thread_time() - start
    assert len(frame.results.objects) == OBJECTS
    return 1000 * spent / FRAMES


def main():
    print(f"CPU milliseconds a frame: median, least and most of {ROUNDS} (target {TARGET_MS})")
    with tempfile.TemporaryDirectory() as folder:
        model = write_model(Path(folder, "twenty.onnx"))
        for title, tracker, read in [
            ("The loop alone", "identity", read_nothing),
            (f"Reading {OBJECTS} objects", "identity", read_objects),
            ("The same, tracked, with trails", "nputrack", read_objects),
            ("The same, and the picture", "nputrack", read_objects_and_picture),
        ]:
            times = [milliseconds_a_frame(model, tracker, read) for _ in range(ROUNDS)]
            print(f"{title:32}{statistics.median(times):.3f}  {min(times):.3f}  {max(times):.3f}")


if __name__ == "__main__":
    main()
