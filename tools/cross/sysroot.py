#!/usr/bin/env python3
"""Unpacks another processor's Debian packages into a sysroot, and leaves this system as it is.

FOLDER/sysroot.ini is a second cross file, which tells the first where the sysroot is.
"""

import argparse
import getpass
import subprocess
import sys
import tempfile
from collections.abc import Sequence
from pathlib import Path

KEYRING = "/usr/share/keyrings/debian-archive-keyring.gpg"
REQUIRED = [
    "gstreamer1.0-plugins-base",
    "gstreamer1.0-tools",
    "libgstreamer-plugins-base1.0-dev",
    "libhwy-dev",
    "nlohmann-json3-dev",
]


def debian_mirror() -> str:
    query = ["apt-get", "indextargets", "--format", "$(REPO_URI)", "Label: Debian"]
    mirrors = subprocess.check_output(query, text=True).split()
    if not mirrors:
        raise OSError("apt has no lists from a Debian mirror; run apt-get update")
    return mirrors[0]


def private_apt(state: Path, architecture: str, suite: str, kind: str = "deb") -> list[str]:
    """An apt-get command that knows one release and no installed package. `state` is empty."""
    for name in ("lists/partial", "archives/partial", "none"):
        (state / name).mkdir(parents=True)
    (state / "status").touch()
    source = f"{kind} [signed-by={KEYRING}] {debian_mirror()} {suite} main"
    (state / "sources.list").write_text(source)
    settings = {
        "APT::Architecture": architecture,
        "APT::Architectures": architecture,
        "APT::Install-Recommends": "false",
        "APT::Sandbox::User": getpass.getuser(),
        "Acquire::Languages": "none",
        "Debug::NoLocking": "true",
        "Dir::Cache": state,
        "Dir::Etc::sourcelist": state / "sources.list",
        "Dir::Etc::sourceparts": state / "none",
        "Dir::State::lists": state / "lists",
        "Dir::State::status": state / "status",
    }
    apt = ["apt-get", "-qq", *(f"-o{name}={value}" for name, value in settings.items())]
    subprocess.run([*apt, "update", "--error-on=any"], check=True)
    return apt


def extract(archive: Path, root: Path) -> None:
    script = 'dpkg-deb --fsys-tarfile "$0" | tar x --keep-directory-symlink -C "$1"'
    subprocess.run(["bash", "-o", "pipefail", "-c", script, archive, root], check=True)


def unpack(root: Path, architecture: str, suite: str, packages: Sequence[str]) -> None:
    with tempfile.TemporaryDirectory() as folder:
        apt = private_apt(Path(folder), architecture, suite)
        subprocess.run([*apt, "install", "--download-only", *packages], check=True)
        (root / "usr/lib").mkdir(parents=True)
        (root / "lib").symlink_to("usr/lib")
        for archive in sorted(Path(folder).glob("archives/*.deb")):
            extract(archive, root)

    for link in filter(Path.is_symlink, list(root.rglob("*"))):
        if (target := link.readlink()).is_absolute():
            link.unlink()
            link.symlink_to(root / target.relative_to("/"))
    # The sysroot's libraries may need a newer C++ library than the cross compiler's own.
    for library in root.glob("usr/lib/*/libstdc++.so.6"):
        library.with_name("libstdc++.so").symlink_to(library.name)
    # OpenCV needs these two, which Debian would link from its alternatives.
    for name in ("blas", "lapack"):
        for library in root.glob(f"usr/lib/*/{name}/lib{name}.so.3"):
            (library.parents[1] / library.name).symlink_to(library)
    (root / "sysroot.ini").write_text(f"[constants]\nsysroot = {str(root)!r}\n")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("architecture", help="arm64, armhf, armel or riscv64")
    parser.add_argument("suite", help="the board's release: bookworm, or trixie for riscv64")
    parser.add_argument("folder", type=Path)
    parser.add_argument("packages", nargs="*", help="more packages, such as libpango1.0-dev")
    arguments = parser.parse_args()
    root = arguments.folder.resolve()
    try:
        if root.exists() and any(root.iterdir()):
            raise OSError(f"{root} is not empty")
        unpack(root, arguments.architecture, arguments.suite, REQUIRED + arguments.packages)
    except OSError as error:
        sys.exit(f"sysroot.py: {error}")
    except subprocess.CalledProcessError as error:
        sys.exit(f"sysroot.py: {error.cmd[0]} failed; check the architecture, suite and packages")


if __name__ == "__main__":
    main()
