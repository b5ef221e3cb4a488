"""The ways in which users get gst-npu: packages, meson install, and a Meson subproject."""

import re
import shutil
from pathlib import Path

import pytest

from clean_root import CleanRoot
from downloads import need
from launching import BUNDLED_MODEL
from sample import EXPECTED, PHOTO, assert_finds_the_codes
from workshop import CACHE, JOBS, SETUP_ARGUMENTS, SOURCE, run

EXAMPLE = SOURCE / "pipelines/embedding"
INSTALLED_MODEL = "/usr/share/gst-npu/models/codes.onnx"
AROUND_THE_PLUGIN = "gstreamer1.0-plugins-good gstreamer1.0-tools libgstreamer1.0-dev"
FOR_CHECKING = "g++ man-db systemd"


def readme_line():
    """With a photo for the camera, the bundled model, and no window."""
    text = (SOURCE / "README.md").read_text().replace("\\\n", "")
    line = re.search(r"gst-launch-1\.0 v4l2src .*", text)[0]
    for pattern, replacement in {
        "v4l2src": f"filesrc location={PHOTO.name} ! jpegdec",
        r"model=\S+": f"model={INSTALLED_MODEL}",
        "autovideosink": "fakesink",
    }.items():
        line, count = re.subn(pattern, replacement, line)
        assert count == 1, line
    return line


def assert_example_finds_the_codes(printed):
    assert len(re.findall(r"^0\t", printed, re.M)) == len(EXPECTED["objects"]), printed


def check_the_plugin(root):
    assert_finds_the_codes(root.shell(f"rm -f out.jsonl; {readme_line()}; cat out.jsonl"))
    assert "qr" in root.shell(f"gst-npu inspect {INSTALLED_MODEL}").lower()


def check_the_example_and_the_unit(root):
    flags = "$(pkg-config --cflags --libs gst-npu-1.0)"
    root.shell(f"g++ -std=c++17 embedding/main.cpp {flags} -o find-objects")
    assert_example_finds_the_codes(root.shell(f"./find-objects {INSTALLED_MODEL} {PHOTO.name}"))
    assert root.shell("systemd-analyze verify gst-npu@display.service") == ""


def check_the_boards_overrides(root):
    folder = "/etc/systemd/system/gst-npu@board.service.d"
    root.shell(f"mkdir -p {folder}; ln -sf true /usr/bin/xmutil")
    root.shell(
        f"for f in /usr/share/gst-npu/examples/*.override; do cp $f {folder}/${{f##*/}}.conf; done"
    )
    assert root.shell(f"systemd-analyze verify gst-npu@board.service; rm -r {folder}") == ""


@pytest.fixture(scope="module")
def root(tmp_path_factory):
    folder = tmp_path_factory.mktemp("root")
    root = CleanRoot(folder)
    root.copy_in(PHOTO, EXAMPLE)
    yield root
    shutil.rmtree(folder)


def linked_packages(build):
    """Those whose libraries a build links, which a user who builds has installed."""
    paths = set(re.findall(r"(?<= )/usr/lib/\S+\.so\b", (build / "build.ninja").read_text()))
    owners = run("dpkg", "--search", *(f"*/{Path(path).resolve().name}" for path in paths))
    return " ".join(set(re.findall(r"^[^:\n]+", owners, re.M)))


def test_packages_in_a_clean_root(root):
    root.copy_in(*re.findall(r"^/.*\.deb$", run(SOURCE / "run", "package"), re.M))
    root.apt("install /root/gst-npu_*.deb")
    assert "libopencv" not in root.shell("dpkg --list")
    assert root.shell("grep -rlF .cache/gst-npu/ /usr/lib/*/gst-npu-1.0 || true") == ""
    assert "gst-npu-onnxruntime" in root.shell(f"! {readme_line()}")

    for runtime in "gst-npu-onnxruntime", "gst-npu-opencv":
        root.apt(f"install /root/{runtime}_*.deb")
        check_the_plugin(root)
        root.apt(f"purge {runtime}")

    root.apt(f"install /root/gst-npu-*.deb {FOR_CHECKING}")
    check_the_example_and_the_unit(root)
    check_the_boards_overrides(root)

    root.apt("purge 'gst-npu*'")
    assert root.shell("find /etc /usr -name '*gst-npu*' -o -name 'libgstnpu*'") == ""


def test_meson_install_from_a_fresh_clone(root, tmp_path):
    need("git")
    clone = tmp_path / "gst-npu"
    run("git", "clone", SOURCE.as_uri(), clone)
    # Only so that ccache knows the sources again in their new place.
    env = {"CCACHE_BASEDIR": clone}
    options = "--prefix=/usr", "-Dtests=disabled", *SETUP_ARGUMENTS
    run("meson", "setup", "build", *options, cwd=clone, env=env)
    run("ninja", "-C", "build", f"-j{JOBS}", cwd=clone, env=env)

    root.apt(f"install {linked_packages(clone / 'build')} {AROUND_THE_PLUGIN} {FOR_CHECKING}")
    run("meson", "install", "-C", "build", "--destdir", root.folder, cwd=clone, env=env)
    shutil.rmtree(clone)
    root.shell("ldconfig")
    check_the_plugin(root)
    check_the_example_and_the_unit(root)


def test_subproject_through_a_git_wrap():
    need("git")
    project = CACHE / "subproject"
    shutil.rmtree(project, ignore_errors=True)
    shutil.copytree(EXAMPLE, project)
    (project / "subprojects").mkdir()
    (project / "subprojects/gst-npu.wrap").write_text(
        f"[wrap-git]\nurl = {SOURCE.as_uri()}\nrevision = head\n\n"
        "[provide]\ndependency_names = gst-npu-1.0, gst-npu-network-1.0\n"
    )
    options = "--optimization=0", "--auto-features=disabled", "-Dgst-npu:opencv=enabled"
    run("meson", "setup", "build", "--force-fallback-for=gst-npu", *options, cwd=project)
    run("ninja", "-C", "build", f"-j{JOBS}", cwd=project)
    program = "meson", "devenv", "-C", "build", "./find-objects", BUNDLED_MODEL, PHOTO
    env = {"GST_REGISTRY": project / "registry.bin"}
    assert_example_finds_the_codes(run(*program, cwd=project, env=env))
