"""A Debian system with nothing but apt, in which commands get no variable of ours."""

import os
import platform
import shutil

import pytest

from downloads import need
from sysroot import debian_mirror
from workshop import SOURCE, cached, run

# The mounts end with the command's namespace.
ENTER = """set -e; mount --bind "$0" "$0"; mount -t proc proc "$0/proc"
mount --rbind /dev "$0/dev"; mount --rbind /sys "$0/sys"; exec chroot "$0" env -i "$@"
"""
PATH = "PATH=/usr/sbin:/usr/bin"
# How this machine reaches its mirrors.
CERTIFICATES = "etc/hosts-certificates.crt"
NETWORK = [f"PIP_CERT=/{CERTIFICATES}"] + [
    f"{name}={value}"
    for name, value in os.environ.items()
    if "_proxy" in name or name == "PIP_INDEX_URL"
]


class CleanRoot:
    def __init__(self, folder, suite=None):
        need("debootstrap", "unshare")
        if os.geteuid() != 0:
            pytest.skip("a chroot needs root")
        suite = suite or platform.freedesktop_os_release()["VERSION_CODENAME"]
        bootstrap = ["debootstrap", "--variant=minbase", suite]
        base = cached(f"root-{suite}", suite, lambda root: run(*bootstrap, root, debian_mirror()))
        self.folder = folder
        run("cp", "-a", f"{base}/.", folder)
        run("cp", "-L", "/etc/hosts", "/etc/resolv.conf", folder / "etc")
        run("cp", "-L", "/etc/ssl/certs/ca-certificates.crt", folder / CERTIFICATES)
        # No package may start its service.
        (folder / "usr/sbin/policy-rc.d").write_text("#!/bin/sh\nexit 101\n")
        (folder / "usr/sbin/policy-rc.d").chmod(0o755)
        (folder / "etc/dpkg/dpkg.cfg.d/quick").write_text("force-unsafe-io\n")
        self.apt("update")

    def shell(self, script, *variables):
        words = [
            "sh",
            "-c",
            ENTER,
            self.folder,
            PATH,
            *variables,
            "sh",
            "-ec",
            f"cd /root; {script}",
        ]
        return run("unshare", "--mount", *words)

    def apt(self, arguments):
        options = "-qy --no-install-recommends"
        return self.shell(
            f"apt-get {options} {arguments}", "DEBIAN_FRONTEND=noninteractive", *NETWORK
        )

    def copy_in(self, *paths):
        run("cp", "-rL", *paths, self.folder / "root")

    def copy_checkout(self):
        """The files as they are now, into /root/gst-npu."""
        listed = run("git", "ls-files", "--cached", "--others", "--exclude-standard", cwd=SOURCE)
        for name in listed.splitlines():
            if (SOURCE / name).exists():
                copy = self.folder / "root/gst-npu" / name
                copy.parent.mkdir(parents=True, exist_ok=True)
                shutil.copy2(SOURCE / name, copy)
