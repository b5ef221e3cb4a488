"""A Debian system with nothing but apt, in which commands get no variable of ours."""

import os
import platform

import pytest

from downloads import need
from sysroot import debian_mirror
from workshop import cached, run

# The mount ends with the command's namespace.
ENTER = 'mount -t proc proc "$0/proc" && exec chroot "$0" env -i "$@"'
PATH = "PATH=/usr/sbin:/usr/bin"
PROXIES = [f"{name}={value}" for name, value in os.environ.items() if "_proxy" in name]


class CleanRoot:
    def __init__(self, folder):
        need("debootstrap", "unshare")
        if os.geteuid() != 0:
            pytest.skip("a chroot needs root")
        suite = platform.freedesktop_os_release()["VERSION_CODENAME"]
        bootstrap = ["debootstrap", "--variant=minbase", suite]
        base = cached(f"root-{suite}", suite, lambda root: run(*bootstrap, root, debian_mirror()))
        self.folder = folder
        run("cp", "-a", f"{base}/.", folder)
        run("cp", "-L", "/etc/hosts", "/etc/resolv.conf", folder / "etc")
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
        options = "-qy --no-install-recommends -o DPkg::Options::=--force-unsafe-io"
        return self.shell(
            f"apt-get {options} {arguments}", "DEBIAN_FRONTEND=noninteractive", *PROXIES
        )

    def copy_in(self, *paths):
        run("cp", "-rL", *paths, self.folder / "root")
