"""This system's cross compilers for Arm, with their glibc, which HiSilicon's libraries need."""

from pathlib import Path

from steps import once, run
from toolchain import Toolchain


class GlibcToolchain(Toolchain):
    runtime = ["libc.so.6", "libdl.so.2", "libm.so.6", "libpthread.so.0", "libgcc_s.so.1"]
    flags: str
    cpp_flags = ""

    def install(self) -> None:
        version = run(f"{self.triplet}-g++", "--version")
        once(self.sysroot, (version, self.flags, self.cpp_flags), self.fill_sysroot)

    def fill_sysroot(self, root: Path) -> None:
        libraries = self.prefix / "lib"
        flags = f"--sysroot={root} {self.flags} -L{libraries}"
        flags += f" -Wl,-rpath-link,{libraries}:/usr/{self.triplet}/lib"
        compilers = {
            "gcc": f"{self.triplet}-gcc {flags}",
            "g++": f"{self.triplet}-g++ {flags} {self.cpp_flags}",
        }
        self.write_tools(compilers, f"{self.triplet}-")

    def library(self, name: str) -> Path:
        built = super().library(name)
        return built if built.exists() else Path("/usr", self.triplet, "lib", name)

    def licences(self) -> dict[str, Path]:
        def notice_of(library: str) -> Path:
            package = run("dpkg", "--search", self.library(library).resolve()).partition(":")[0]
            return Path("/usr/share/doc", package, "copyright")

        return {"glibc": notice_of("libc.so.6"), "gcc": notice_of("libstdc++.so.6")}


class SoftfpToolchain(GlibcToolchain):
    loader = "ld-linux.so.3"
    debian_architecture = "armel"
    flags = "-mcpu=cortex-a7 -mfloat-abi=softfp -mfpu=neon-vfpv4 -mthumb -Wno-psabi"
    # Debian's armel C++ library is built for ARMv5, and lacks the lock-free half of std::future.
    cpp_flags = "-U__GCC_ATOMIC_INT_LOCK_FREE -D__GCC_ATOMIC_INT_LOCK_FREE=1"
    # Highway needs the type.
    cpp_flags += " -mfp16-format=ieee"

    def __init__(self) -> None:
        super().__init__("arm-linux-gnueabi", "arm", "cortex-a7")


class Aarch64Toolchain(GlibcToolchain):
    loader = "ld-linux-aarch64.so.1"
    debian_architecture = "arm64"
    # These boards' kernels have 4 KiB pages, and padding to 64 KiB would add a tenth.
    flags = "-Wl,-z,max-page-size=4096"

    def __init__(self) -> None:
        super().__init__("aarch64-linux-gnu", "aarch64", "cortex-a53")
