"""Other systems' files, from the mirrors that this machine's apt and conda are set to use."""

import shutil
import tempfile
from pathlib import Path

import pytest

from sysroot import extract, private_apt, unpack
from workshop import cached, run


def need(*programs):
    for program in programs:
        if not shutil.which(program):
            pytest.skip(f"{program} is not installed")


def sysroot(architecture, suite, packages):
    need("apt-get")
    name = f"sysroot-{suite}-{architecture}"
    return cached(name, packages, lambda root: unpack(root, architecture, suite, packages))


def unpack_alone(root, architecture, suite, packages):
    """Without what the packages depend on."""
    with tempfile.TemporaryDirectory() as state:
        run(*private_apt(Path(state), architecture, suite), "download", *packages, cwd=state)
        for archive in Path(state).glob("*.deb"):
            extract(archive, root)


def unpack_sources(folder, suite, packages):
    """Each package's source as its makers released it, in a folder of the package's name."""
    with tempfile.TemporaryDirectory() as state:
        apt = private_apt(Path(state), "all", suite, "deb-src")
        run(*apt, "source", "--tar-only", *packages, cwd=state)
        for package in packages:
            (archive,) = Path(state).glob(f"{package}_*.orig.tar.*[z2]")
            (folder / package).mkdir(parents=True)
            run("tar", "xf", archive, "--strip-components=1", "-C", folder / package)


def conda_prefix(name, packages):
    conda = next(filter(shutil.which, ("micromamba", "mamba", "conda")), None)
    if not conda:
        pytest.skip("micromamba is not installed")
    create = [conda, "create", "-y", "--override-channels", "-c", "conda-forge"]
    return cached(name, packages, lambda prefix: run(*create, "-p", prefix, *packages))
