"""The instructions that a frame takes on the boards' processors, and the C906's vector unit."""

import json
import re
from pathlib import Path

import cores
import pytest
from count import RECORD, our_instructions

import downloads
from emulation import compiled
from workshop import SOURCE, run

MOST_RISE = 1.05
GOOGLETEST = Path("/usr/src/googletest")


@pytest.mark.parametrize("core", cores.CORES, ids=lambda core: core.name)
def test_no_count_has_risen(core):
    """./run bench boards --record accepts a rise that is meant."""
    downloads.need("apt-get", *core.emulator[:1])
    recorded = json.loads(RECORD.read_text())[core.name]
    counted = our_instructions(core.count(["--alone"]))
    assert counted.keys() == recorded.keys()
    risen = {
        title: (recorded[title], count)
        for title, count in counted.items()
        if count > MOST_RISE * recorded[title]
    }
    assert not risen


@pytest.fixture(scope="module")
def preprocessing_tests(tmp_path_factory):
    """The words after an emulator's that run them on the archive's build, which has no tests."""
    downloads.need("apt-get", "qemu-riscv64")
    system = cores.sophgo_archive()
    libnpu = cores.C906.build(system) / "lib"
    parts = [GOOGLETEST / "googletest", GOOGLETEST / "googlemock"]
    headers = [*parts, *(part / "include" for part in parts)]
    sources = [*GOOGLETEST.glob("*/src/*-all.cc"), GOOGLETEST / "googlemock/src/gmock_main.cc"]
    gmock = compiled(cores.MUSL, "libgmock.so", sorted(sources), headers)

    tests = SOURCE / "tests"
    headers += [tests, SOURCE / "lib", SOURCE / "include"]
    program = tmp_path_factory.mktemp("c906") / "test-preprocess"
    run(
        cores.MUSL.tool("g++"),
        "-std=c++17",
        *(f"-I{path}" for path in headers),
        *(tests / f"unit/preprocess/{name}.cpp" for name in ("preprocessor_test", "test_tensor")),
        tests / "support/test_image.cpp",
        *(gmock, libnpu / "libnpu.so", "-lhwy", "-o", program),
    )
    return ["-E", f"LD_LIBRARY_PATH={libnpu}:{system.libraries}", *system.loader, program]


def test_the_c906s_vector_kernels_match_the_reference(preprocessing_tests):
    printed = run(*cores.draft_vector_emulator(), *preprocessing_tests, "--gtest_filter=*_shortcut")
    for kernels in ("XTheadVector", "scalar"):
        assert re.search(rf"OK \] Kernels/Preprocess\.\w+/{kernels}_shortcut ", printed)


@pytest.mark.parametrize("unit", ["none", "of the final standard"])
def test_other_cores_than_the_c906_take_the_scalar_kernels(preprocessing_tests, unit):
    emulator = ["qemu-riscv64"]
    if unit != "none":
        emulator = cores.with_vector_unit(*emulator, "-cpu", "rv64,v=true,vlen=128")
    printed = run(*emulator, *preprocessing_tests, "--gtest_list_tests")
    assert "/scalar_shortcut" in printed
    assert "XTheadVector" not in printed
