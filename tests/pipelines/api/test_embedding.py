"""Programs that are built outside the tree, against the installed headers and libraries."""

import json
import os
import re
import shutil
import subprocess

import pytest

from installing import install, option
from launching import (
    BUILD,
    BUNDLED_MODEL,
    CODES,
    PATIENCE_S,
    SOURCE,
    environment,
    iou,
    launch,
    quoted,
)

BUILD_SYSTEMS = {
    "meson": ["meson setup out", "meson compile -C out"],
    "cmake": ["cmake -G Ninja -B out", "cmake --build out"],
}

WITHOUT_GSTREAMER = """
#include <iostream>
#include <npu/network.h>

int main(int, char** argv) {
    const std::string pixels(std::istreambuf_iterator<char>(std::cin), {});
    const npu::Image image = npu::image_of(npu::PixelFormat::RGB, {640, 480}, pixels.data());
    for (const npu::Object& object : npu::Network(argv[1]).run(image).objects)
        std::cout << object.box.x1 << ' ' << object.box.y1 << ' ' << object.box.x2 << ' '
                  << object.box.y2 << '\\n';
}
"""


class Installed:
    def __init__(self, root):
        prefix = install(root)
        libraries = prefix / option("libdir")
        for description in libraries.glob("pkgconfig/*.pc"):
            text = description.read_text()
            description.write_text(re.sub("^prefix=.*", f"prefix={prefix}", text))
        self.model = prefix / "share/gst-npu/models/codes.onnx"
        self.environment = os.environ | {
            "GST_PLUGIN_PATH": "",
            "GST_REGISTRY": str(root / "registry.bin"),
            "LD_LIBRARY_PATH": str(libraries),
            "PKG_CONFIG_PATH": str(libraries / "pkgconfig"),
        }

    def shell(self, folder, line, status=0):
        done = subprocess.run(
            line,
            shell=True,
            cwd=folder,
            env=self.environment
            | {"MODEL": str(self.model), "PHOTO": str(CODES / "landscape.jpg")},
            capture_output=True,
            text=True,
            timeout=PATIENCE_S,
            check=False,
        )
        assert done.returncode == status, done.stdout + done.stderr
        return done.stderr if status else done.stdout


@pytest.fixture(scope="module")
def installed(tmp_path_factory, cpu):
    return Installed(tmp_path_factory.mktemp("installed"))


def assert_boxes_of_the_photo(printed):
    boxes = [[float(word) for word in line.split()[-4:]] for line in printed.splitlines()]
    expected = json.loads((CODES / "expected.json").read_text())["pictures"][0]["objects"]
    assert len(boxes) == len(expected)
    assert all(iou(box, known["box"]) > 0.9 for box, known in zip(boxes, expected, strict=True))


@pytest.mark.parametrize("system", BUILD_SYSTEMS)
def test_the_example_builds_and_finds_objects(installed, tmp_path, system):
    shutil.copytree(SOURCE / "pipelines/embedding", tmp_path, dirs_exist_ok=True)
    for line in BUILD_SYSTEMS[system]:
        installed.shell(tmp_path, line)
    assert_boxes_of_the_photo(installed.shell(tmp_path, 'out/find-objects "$MODEL" "$PHOTO"'))
    assert "absent.onnx" in installed.shell(tmp_path, 'out/find-objects absent.onnx "$PHOTO"', 1)


def test_the_example_builds_before_it_is_installed(cpu, tmp_path):
    flags = "$(pkg-config --cflags --libs gst-npu-1.0)"
    script = f'cd "$0" && c++ -std=c++17 "$1" {flags} && ./a.out "$2" "$3"'
    files = SOURCE / "pipelines/embedding/main.cpp", BUNDLED_MODEL, CODES / "landscape.jpg"
    command = "meson", "devenv", "-C", BUILD, "sh", "-c", script, tmp_path, *files
    env = environment({"GST_PLUGIN_PATH": "", "GST_REGISTRY": str(tmp_path / "registry.bin")})
    assert_boxes_of_the_photo(subprocess.check_output(command, env=env, text=True))


def test_a_network_needs_no_gstreamer(installed, tmp_path):
    (tmp_path / "main.cpp").write_text(WITHOUT_GSTREAMER)
    installed.shell(
        tmp_path, "c++ -std=c++17 main.cpp $(pkg-config --cflags --libs gst-npu-network-1.0)"
    )
    assert "libgstreamer" not in installed.shell(tmp_path, "ldd a.out")
    decode = (
        'gst-launch-1.0 -q filesrc location="$PHOTO" ! jpegdec ! videoconvert '
        "! video/x-raw,format=RGB ! fdsink"
    )
    assert_boxes_of_the_photo(installed.shell(tmp_path, f'{decode} | ./a.out "$MODEL"'))


def test_the_example_decoders_objects_are_tracked_and_drawn(installed, tmp_path):
    shutil.copytree(SOURCE / "pipelines/decoder", tmp_path, dirs_exist_ok=True)
    for line in BUILD_SYSTEMS["meson"]:
        installed.shell(tmp_path, line)
    module = {"GST_NPU_DECODER_PATH": str(tmp_path / "out")}
    module["LD_LIBRARY_PATH"] = installed.environment["LD_LIBRARY_PATH"]
    source = (
        f"filesrc location={quoted(CODES / 'landscape.jpg')} ! jpegdec ! imagefreeze num-buffers=5"
    )
    pictures = {}
    for name, overlay in {"plain": "identity", "drawn": "npuoverlay"}.items():
        run = launch(
            f"{source} ! npudetect model={quoted(installed.model)} family=example ! nputrack "
            f"! {{publish}} ! {overlay} ! filesink location={quoted(tmp_path / name)}",
            module,
        ).succeeded()
        pictures[name] = (tmp_path / name).read_bytes()
    objects = run.frames[-1]["objects"]
    assert_boxes_of_the_photo("\n".join(" ".join(map(str, each["box"])) for each in objects))
    assert len({each["track_id"] for each in objects}) == len(objects)
    assert all(each["attributes"][0]["name"] == "stride" for each in objects)
    assert pictures["plain"] != pictures["drawn"]
