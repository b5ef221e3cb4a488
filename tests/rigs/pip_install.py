"""Installs gst_npu as docs/python.md says, and runs a model with it.

A `shell` runs a script and returns what that printed, as CleanRoot.shell does.
"""

import json
import re
import shlex

from workshop import JOBS, SOURCE

DETECT = """
import json, sys, gst_npu
pipeline = gst_npu.Pipeline("filesrc name=photo ! jpegdec ! npudetect name=detector ! appsink")
pipeline.set("detector", "model", sys.argv[1])
pipeline.set("photo", "location", sys.argv[2])
labels = [found.label for frame in pipeline for found in frame.results.objects]
mapped = {line.split(maxsplit=5)[-1].strip() for line in open("/proc/self/maps")}
libraries = [name for name in mapped if "npu" in name or "onnxruntime" in name]
print("Found:", json.dumps({"labels": labels, "libraries": libraries}))
"""


def documented_packages():
    page = (SOURCE / "docs/python.md").read_text()
    return re.search(r"sudo apt-get install (.*)", page)[1]


def commit_all(shell, folder):
    """Makes a repository of a copy of the checkout, and gives its URL for pip."""
    author = "-c user.name=test -c user.email=test@example.invalid"
    folder = shlex.quote(str(folder))
    shell(f"cd {folder}; git init -q; git add -A; git {author} commit -qm Test")
    return f"git+file://{folder}"


def pip_install(shell, url, venv="venv"):
    jobs = f"--config-settings compile-args=-j{JOBS}"
    shell(f"python3 -m venv {venv}; {venv}/bin/pip install {jobs} {url}")


def labels_found(shell, model, photo, venv="venv"):
    """Also checks that all of gst-npu and ONNX Runtime came from the environment."""
    printed = shell(shlex.join([f"{venv}/bin/python", "-c", DETECT, str(model), str(photo)]))
    found = json.loads(re.search(r"^Found: (.*)", printed, re.M)[1])
    assert all(f"/{venv}/lib" in library for library in found["libraries"]), found
    assert any("capi/libonnxruntime.so" in library for library in found["libraries"]), found
    return found["labels"]
