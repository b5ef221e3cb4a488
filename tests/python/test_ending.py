"""Ctrl-C, the garbage collector, fork() and the interpreter's exit, each in its own process."""

import signal

import pytest

from binding import APPSINK, echo_model, finish, gst_npu, pattern, run_script, start_script
from launching import BUNDLED_MODEL, quoted

LIVE = pattern().replace("videotestsrc", "videotestsrc is-live=true")


def recording(path):
    return f"jpegenc ! qtmux ! filesink async=false location={quoted(path)}"


def frames_in(path):
    """A file that was not closed has no index, and raises."""
    line = f"filesrc location={quoted(path)} ! qtdemux ! jpegdec ! {APPSINK}"
    return len(list(gst_npu.Pipeline(line)))


@pytest.mark.parametrize(
    ("branch", "blocking"),
    [
        ("", "pipeline.wait()"),
        ("appsrc ! appsink async=false", "for frame in pipeline: pass"),
        (
            "appsrc ! appsink max-buffers=1 sync=false async=false",
            "while True: pipeline.push(numpy.zeros((4, 4), 'uint8'))",
        ),
    ],
    ids=["wait", "loop", "push"],
)
def test_ctrl_c_ends_a_wait_and_the_recording_is_whole(tmp_path, branch, blocking):
    file = tmp_path / "out.mov"
    process = start_script(
        f"""
        import itertools, os, signal, sys, numpy, gst_npu
        signal.signal(signal.SIGINT, signal.default_int_handler)
        pipeline = gst_npu.Pipeline(sys.argv[1])
        count = itertools.count()
        pipeline.on_frame(lambda _: next(count) == 5 and print(flush=True), "tap")
        try:
            {blocking}
        except KeyboardInterrupt:
            os._exit(42)
        """,
        f"{LIVE} ! identity name=tap ! {recording(file)} {branch}",
    )
    process.stdout.readline()
    process.send_signal(signal.SIGINT)
    assert finish(process) == (42, "", "")
    assert frames_in(file) >= 5


@pytest.mark.parametrize("ending", ["pass", "del pipeline; os._exit(0)"], ids=["exit", "del"])
def test_a_pipeline_that_is_left_running_closes_its_recording(tmp_path, ending):
    file = tmp_path / "out.mov"
    run_script(
        f"""
        import os, sys, threading, gst_npu
        gst_npu.register_decoder("mine", lambda *_: [])
        pipeline = gst_npu.Pipeline(sys.argv[1])
        frames = threading.Semaphore(0)
        pipeline.on_frame(lambda _: frames.release())
        pipeline.start()
        for _ in range(3):
            frames.acquire()
        {ending}
        """,
        f"{LIVE} ! npudetect family=mine model={quoted(echo_model(tmp_path))} ! {recording(file)}",
    )
    assert frames_in(file) >= 3


def test_daemon_threads_do_not_upset_the_exit():
    run_script(
        """
        import sys, threading, numpy, gst_npu
        gst_npu.register_decoder("mine", lambda *_: [])
        busy = threading.Semaphore(0)

        def infer(family):
            network = gst_npu.Network(sys.argv[1], family=family)
            busy.release()
            try:
                while True:
                    network.run(numpy.zeros((64, 64), "uint8"))
            except gst_npu.Error as error:
                assert "exiting" in str(error)

        def play():
            pipeline = gst_npu.Pipeline("appsrc ! appsink")
            busy.release()
            while True:
                pipeline.pull(0.001)

        for work in play, lambda: infer("mine"), lambda: infer(None):
            threading.Thread(target=work, daemon=True).start()
            busy.acquire()
        """,
        BUNDLED_MODEL,
    )


def test_a_callback_may_drop_its_own_pipeline():
    run_script(
        """
        import sys, threading, gst_npu
        owners = [gst_npu.Pipeline(sys.argv[1])]
        started, dropped = threading.Event(), threading.Event()
        owners[0].on_frame(lambda _: (started.wait(), owners.clear(), dropped.set()))
        owners[0].start()
        started.set()
        dropped.wait()
        """,
        f"{pattern()} ! {APPSINK}",
    )


def test_an_exception_that_nobody_saw_is_printed_at_the_exit():
    script = """
        import sys, threading, numpy, gst_npu
        pipeline, called = gst_npu.Pipeline("appsrc ! appsink"), threading.Event()
        pipeline.on_frame(lambda _: called.set() or 1 / 0)
        pipeline.push(numpy.zeros((4, 4), "uint8"))
        called.wait()
        """
    assert "ZeroDivisionError" in finish(start_script(script))[2]


def test_the_child_of_a_fork_is_refused_and_exits():
    printed = run_script(
        """
        import os, sys, warnings, gst_npu
        warnings.simplefilter("ignore", DeprecationWarning)
        pipeline = gst_npu.Pipeline(sys.argv[1])
        frame = pipeline.pull()
        if os.fork() == 0:
            try:
                pipeline.pull()
            except gst_npu.Error as error:
                print(frame.image.shape, error)
            sys.exit()
        assert os.wait()[1] == 0 and pipeline.pull()
        """,
        f"{pattern()} ! {APPSINK}",
    )
    assert printed.startswith("(48, 64, 3) This process was forked")
