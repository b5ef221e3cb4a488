"""./run package on a Debian root that is made to resemble a Kria's Ubuntu 22.04.

It has that release's GCC, Meson, GStreamer and build flags, a Highway that is too old, and VART in
packages of the shape that AMD's have.
"""

import configparser
import json
import shutil
import sys

import pytest

import dpu
from clean_root import NETWORK, CleanRoot
from downloads import need, unpack_alone, unpack_sources
from launching import launch, quoted
from releases import environment, pkg_config_path, prefix_of
from sample import PHOTO, assert_finds_the_codes
from workshop import JOBS, SOURCE, cached, run

MESON = "0.61.2"
GSTREAMER = "1.20"
VART = {
    "libunilog": "libboost-filesystem1.74.0, libgoogle-glog0v6",
    "libxir": "libprotobuf32, libunilog",
    "libvart": "libjson-c5, libxir, libxrt1",
}


def pack(tree, version, depends):
    """As CPack does it: a control file, and no shlibs file."""
    architecture = run("dpkg", "--print-architecture").strip()
    (tree / "DEBIAN").mkdir()
    (tree / "DEBIAN/control").write_text(
        f"Package: {tree.name}\nVersion: {version}\nArchitecture: {architecture}\n"
        f"Depends: {depends}\nMaintainer: nobody\nDescription: for a test\n"
    )
    run("dpkg-deb", "--build", "-Znone", tree, tree.with_suffix(".deb"))
    return tree.with_suffix(".deb")


def amds_vart(folder):
    """Debian's files, with each library and its headers in one package, and in /usr/lib."""
    architecture = run("dpkg", "--print-architecture").strip()
    for name, depends in VART.items():
        tree = folder / name
        tree.mkdir()
        unpack_alone(tree, architecture, "bookworm", [f"{name}2", f"{name}-dev"])
        for library in list(tree.glob("usr/lib/*-linux-*/lib*")):
            library.rename(tree / "usr/lib" / library.name)
        yield pack(tree, "2.5.0", depends)


def old_highway(folder):
    """Nothing of it may be used, so it needs only a version."""
    tree = folder / "libhwy-dev"
    for path, text in {
        "usr/share/pkgconfig/libhwy.pc": "Name: hwy\nDescription: old\nVersion: 0.16.0\n",
        "usr/include/hwy/highway.h": "#error This Highway is too old\n",
    }.items():
        (tree / path).parent.mkdir(parents=True)
        (tree / path).write_text(text)
    # The epoch keeps apt from replacing it with Debian's.
    return pack(tree, "1:0.16.0", "libc6")


def serve_highways_wrap(root):
    """Git takes Debian's copy of the source for the repository that the wrap names."""
    wrap = configparser.ConfigParser()
    wrap.read(SOURCE / "subprojects/highway.wrap")
    unpack_sources(root.folder / "srv", "bookworm", ["highway"])
    git = "git", "-C", root.folder / "srv/highway", "-c", "user.name=a", "-c", "user.email=a@b"
    for step in ("init", "add .", "commit -m source", f"tag {wrap['wrap-git']['revision']}"):
        run(*git, *step.split())
    (root.folder / "etc/gitconfig").write_text(
        f'[url "file:///srv/highway"]\ninsteadOf = {wrap["wrap-git"]["url"]}\n'
    )


def add_meson(root):
    pip = sys.executable, "-m", "pip", "install", f"meson=={MESON}", "--target"
    meson = cached(f"meson-{MESON}", MESON, lambda folder: run(*pip, folder))
    shutil.copytree(meson, root.folder / "opt/meson")
    program = root.folder / "usr/sbin/meson"  # Ahead of Debian's on the PATH.
    program.write_text(
        "#!/usr/bin/python3\nimport sys\nsys.path.insert(0, '/opt/meson')\n"
        "from mesonbuild.mesonmain import main\nsys.exit(main())\n"
    )
    program.chmod(0o755)


@pytest.fixture(scope="module")
def root(tmp_path_factory):
    need("git", "dpkg-deb")
    folder, scratch = tmp_path_factory.mktemp("root"), tmp_path_factory.mktemp("packages")
    root = CleanRoot(folder)
    root.copy_in(*amds_vart(scratch), old_highway(scratch))
    root.apt("install /root/lib*.deb g++-11")
    (folder / "etc/dpkg/origins/ubuntu").write_text("Vendor: Ubuntu\nParent: Debian\n")
    serve_highways_wrap(root)
    add_meson(root)
    descriptions = pkg_config_path(GSTREAMER)
    prefix = prefix_of(GSTREAMER)
    shutil.copytree(prefix, folder / prefix.relative_to("/"), symlinks=True)
    root.copy_checkout()
    root.shell(
        "gst-npu/run package",
        *("HOME=/root", "CXX=g++-11", "DEB_VENDOR=Ubuntu", f"PKG_CONFIG_PATH={descriptions}"),
        # The release's libraries get their own GLib only when they run.
        "DEB_LDFLAGS_APPEND=-Wl,--allow-shlib-undefined",
        *(f"GST_NPU_JOBS={JOBS}", "GST_NPU_SETUP_ARGS=-Dwerror=true", *NETWORK),
    )
    root.apt("install /root/gst-npu/build-package/*gst-npu*.deb")
    yield root
    shutil.rmtree(folder)


def test_the_build_has_the_releases_tools_and_its_own_highway(root):
    build = root.folder / "root/gst-npu/build-package"

    def introspect(topic):
        return json.loads((build / f"meson-info/{topic}.json").read_text())

    assert introspect("meson-info")["meson_version"]["full"] == MESON
    found = {entry["name"]: entry["version"] for entry in introspect("intro-dependencies")}
    assert found["gstreamer-1.0"].startswith(GSTREAMER)
    assert "libhwy" not in root.shell("dpkg-query -Wf '${Depends}' gst-npu")
    assert "(Debian 11." in root.shell("cat gst-npu/build-package/meson-logs/meson-log.txt")
    steps = (build / "build.ninja").read_text()
    assert "highway-1.0.3/libhwy.a" in steps
    assert "-Bsymbolic-functions" in steps and "-flto" not in steps


def test_python_finds_the_module(root):
    where = root.shell("python3 -c 'import gst_npu; print(gst_npu.__file__)'")
    assert where.startswith("/usr/lib/python3/dist-packages/")


def test_amds_vart_stays_and_is_depended_on(root):
    assert root.shell("dpkg --audit") == ""
    assert "libvart2" not in root.shell("dpkg --list")
    assert "libvart" in root.shell("dpkg-query -Wf '${Depends}' gst-npu-vart").split(", ")
    root.shell("rm -f /tmp/DPU_0")
    root.apt("install systemd")
    root.apt("reinstall /root/gst-npu/build-package/gst-npu-vart_*.deb")
    assert root.shell("stat -c %a /tmp/DPU_0") == "666\n"


@pytest.mark.parametrize("backend", ["vart", "opencv"])
def test_the_packages_find_the_codes_on_the_releases_gstreamer(root, backend):
    dpu.vart()
    run("cp", "-rL", dpu.EMULATOR / "vart", root.folder / "opt")
    dpu.codes_xmodel(root.folder / "root")
    model = {"vart": "codes.xmodel", "opencv": "/usr/share/gst-npu/models/codes.onnx"}[backend]
    env = environment(GSTREAMER)
    (plugin,) = root.folder.glob("usr/lib/*/gstreamer-1.0/libgstnpu.so")
    # The release has no JPEG decoder.
    photo = f"filesrc location={quoted(PHOTO)} ! jpegdec ! videoconvert ! video/x-raw,format=I420"
    launch(f"{photo} ! filesink location={quoted(root.folder / 'root/photo')}").succeeded()
    program = prefix_of(GSTREAMER) / "bin/gst-launch-1.0"
    printed = root.shell(
        f"{program} --gst-plugin-load=/{plugin.relative_to(root.folder)} -q "
        "filesrc location=photo ! rawvideoparse width=640 height=480 "
        f"! npudetect model={model} backend={backend} "
        "! npupublish location=- ! npuoverlay ! fakesink",
        f"LD_LIBRARY_PATH=/opt/vart:{env['LD_LIBRARY_PATH']}",
        f"GST_PLUGIN_SYSTEM_PATH={env['GST_PLUGIN_SYSTEM_PATH']}",
    )
    assert_finds_the_codes(printed, least_iou=0.85)
