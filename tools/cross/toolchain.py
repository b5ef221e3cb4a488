"""What an archive's libraries and programs are built with."""

import re
from abc import ABC, abstractmethod
from collections.abc import Mapping
from pathlib import Path

from steps import CACHE, run


class Toolchain(ABC):
    """A cross compiler, and the sysroot that an archive's libraries are installed into."""

    # The program that starts the archive's programs with the archive's libraries.
    loader: str
    # The vendors' libraries need these, with or without saying so.
    runtime: list[str]
    # Debian's name for the processor, if its binaries fit this C library.
    debian_architecture = ""
    c_flags = ""
    lacks_cpp_library = False

    def __init__(self, triplet: str, cpu_family: str, cpu: str) -> None:
        self.triplet = triplet
        self.cpu_family = cpu_family
        self.cpu = cpu
        self.sysroot = CACHE / triplet
        self.prefix = self.sysroot / "usr"
        self.notices = self.sysroot / "notices"
        self.cross_file = self.sysroot / "cross.ini"

    @abstractmethod
    def install(self) -> None: ...

    @abstractmethod
    def licences(self) -> dict[str, Path]:
        """Those of the C library and the compiler's libraries."""

    def tool(self, name: str) -> Path:
        return self.sysroot / f"bin/{self.triplet}-{name}"

    def library(self, name: str) -> Path:
        return self.prefix / "lib" / name

    def needs_of(self, binary: Path) -> list[str]:
        return re.findall(r"NEEDED.*\[(.*)\]", run(self.tool("readelf"), "-d", binary))

    def write_tools(self, compilers: Mapping[str, str], binutils: str) -> None:
        """`compilers` has the commands for gcc and g++. The others' names start with `binutils`."""
        others = {name: binutils + name for name in ("ar", "nm", "ranlib", "readelf", "strip")}
        (self.sysroot / "bin").mkdir()
        for name, command in {**compilers, **others}.items():
            self.tool(name).write_text(f'#!/bin/sh\nexec {command} "$@"\n')
            self.tool(name).chmod(0o755)
        self.cross_file.write_text(f"""\
[binaries]
c = '{self.tool("gcc")}'
cpp = '{self.tool("g++")}'
ar = '{self.tool("ar")}'
strip = '{self.tool("strip")}'
pkgconfig = 'pkg-config'

[properties]
pkg_config_libdir = ['{self.prefix}/lib/pkgconfig', '{self.prefix}/share/pkgconfig']

[host_machine]
system = 'linux'
cpu_family = '{self.cpu_family}'
cpu = '{self.cpu}'
endian = 'little'
""")
