"""The installers, on a PATH where every package manager is a script that takes notes."""

import platform
import shutil
import subprocess
import zipfile
from pathlib import Path

import pytest

SCRIPTS = Path(__file__).resolve().parents[2] / "tools/run"
TOOLS = """bash comm dirname echo env flock grep head mkdir mktemp readlink rm sed sha256sum sort
touch uname xargs"""

# The packages that are not installed are the files in $HOME/missing.
DPKG_QUERY = """shift 2
for name; do [[ -e $HOME/missing/$name ]] || echo "installed $name"; done"""
APT_GET = """echo "$*" >>"$HOME/calls"
[[ $* != *"${UNKNOWN:-no such name}"* ]] || exit 100
if [[ $* == *" -y "* ]]; then for name; do rm -f "$HOME/missing/$name"; done; fi"""


class Machine:
    def __init__(self, home):
        self.home = home
        (home / "bin").mkdir()
        (home / "missing").mkdir()
        (home / "calls").touch()
        for tool in TOOLS.split():
            (home / "bin" / tool).symlink_to(shutil.which(tool))

    def add(self, **programs):
        for name, body in programs.items():
            path = self.home / "bin" / name.replace("_", "-")
            path.write_text(f"#!/usr/bin/env bash\n{body}\n")
            path.chmod(0o755)

    def lack(self, *packages):
        for name in packages:
            (self.home / "missing" / name).touch()

    def missing(self):
        return {path.name for path in (self.home / "missing").iterdir()}

    def calls(self):
        return (self.home / "calls").read_text().splitlines()

    def run(self, script, *arguments, **variables):
        return subprocess.run(
            [SCRIPTS / script, *arguments],
            env={"HOME": self.home, "PATH": self.home / "bin", "CXX": "bash", **variables},
            stdin=subprocess.DEVNULL,
            capture_output=True,
            text=True,
            timeout=60,
        )


@pytest.fixture
def machine(tmp_path):
    machine = Machine(tmp_path)
    machine.add(id="echo 0", nproc="echo 1")
    return machine


@pytest.fixture
def debian(machine):
    machine.add(apt_get=APT_GET, dpkg_query=DPKG_QUERY, meson="", ninja="", pkg_config="")
    return machine


def test_a_complete_machine_is_left_alone(debian):
    result = debian.run("install-packages", "test")
    assert (result.returncode, result.stderr, debian.calls()) == (0, "", [])


def test_the_demo_installs_nothing_for_tests(debian):
    debian.lack("meson", "opencv-doc", "libgtest-dev")
    assert debian.run("install-packages", "demo").returncode == 0
    assert debian.missing() == {"libgtest-dev"}


def test_an_unknown_optional_package_stops_nothing(debian):
    debian.lack("meson", "opencv-doc")
    result = debian.run("install-packages", "demo", UNKNOWN="opencv-doc")
    assert (result.returncode, debian.missing()) == (0, {"opencv-doc"})
    assert "apt-get install opencv-doc" in result.stderr


def test_a_vart_from_elsewhere_gets_no_second_one(debian):
    if not Path("/usr/include/vart").exists():
        pytest.skip("VART's headers are not installed")
    vart = {"libvart-dev", "libxir-dev", "libunilog-dev"}
    debian.lack("meson", *vart)
    result = debian.run("install-packages")
    assert (result.returncode, debian.missing()) == (0, vart)
    assert "vart" not in result.stderr


def test_a_user_installs_through_sudo(debian):
    debian.add(id="echo 1000", sudo='[[ $1 == -n ]] || { echo sudo >>"$HOME/calls"; "$@"; }')
    debian.lack("meson")
    assert debian.run("install-packages").returncode == 0
    assert (debian.calls()[0], debian.missing()) == ("sudo", set())


def test_a_user_without_sudo_is_told_what_to_install(debian):
    debian.add(id="echo 1000", pkg_config="exit 1")
    debian.lack("libgstreamer1.0-dev")
    result = debian.run("install-packages")
    assert (result.returncode, debian.calls()) == (1, [])
    assert "apt-get install libgstreamer1.0-dev" in result.stderr


def test_another_system_gets_a_list_until_it_can_build(machine):
    result = machine.run("install-packages")
    assert result.returncode == 1
    assert "required: g++" in result.stderr
    machine.add(meson="", ninja="", pkg_config="")
    assert machine.run("install-packages").returncode == 0


@pytest.mark.parametrize(
    ("is_offered", "cause"),
    [(False, "pip cannot download onnxruntime"), (True, "does not have the pinned SHA-256")],
)
def test_only_the_pinned_onnxruntime_is_installed(machine, is_offered, cause):
    if platform.machine() not in ("x86_64", "aarch64"):
        pytest.skip("ONNX Runtime has no wheel for this processor")
    if is_offered:
        name = "onnxruntime-1.23.2"
        path = machine.home / f"{name}-cp312-cp312-manylinux_2_28_{platform.machine()}.whl"
        with zipfile.ZipFile(path, "w") as wheel:
            wheel.writestr("onnxruntime/capi/libonnxruntime.so.1.23.2", "another library")
            wheel.writestr(f"{name}.dist-info/WHEEL", "Wheel-Version: 1.0\n")
            metadata = "Metadata-Version: 2.1\nName: onnxruntime\nVersion: 1.23.2\n"
            wheel.writestr(f"{name}.dist-info/METADATA", metadata)
    result = machine.run("install-onnxruntime", PIP_NO_INDEX="1", PIP_FIND_LINKS=machine.home)
    assert (result.returncode, result.stdout) == (1, "")
    assert cause in result.stderr and "going on without ONNX Runtime" in result.stderr
    assert [path.name for path in machine.home.glob(".cache/*/*")] == ["onnxruntime.lock"]


def test_pytorch_is_installed_once_and_never_by_half(machine):
    for tool in ("cmp", "cp", "ln"):
        (machine.home / "bin" / tool).symlink_to(shutil.which(tool))
    machine.add(
        micromamba='echo "$*" >>"$HOME/calls"; mkdir -p "$4/bin"; ln -s ~/bin/python "$4/bin"',
        python='[[ ! $OFFLINE ]] && echo "$*"',
    )
    export = ["../dinov2/dinov2", "export"]
    assert "cannot install" in machine.run(*export, OFFLINE="1").stderr
    for _ in range(2):
        assert machine.run(*export).stdout.endswith("export_extractor.py\n")
    assert len(machine.calls()) == 2
