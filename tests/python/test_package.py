"""The package as a whole: its stubs, what it does on import, and its examples."""

import ast
import re
import shutil

import pytest

from binding import finish, gst_npu, run_script, start_script
from launching import BUILD, BUNDLED_MODEL, CLIP, SOURCE

PAGE = (SOURCE / "docs/python.md").read_text()


def test_the_stub_declares_the_extensions_functions_and_their_arguments():
    def declared(nodes):
        return {
            node.name: declared(node.body)
            if isinstance(node, ast.ClassDef)
            else len(node.args.posonlyargs + node.args.args)
            for node in nodes
            if isinstance(node, ast.ClassDef | ast.FunctionDef)
        }

    def found(owner):
        # pybind11 puts the signature in the docstring, and has no other for inspect.
        return {
            name: found(member)
            if isinstance(member, type)
            else len(re.findall(r"\b(self|arg\d+): ", member.__doc__))
            for name, member in vars(owner).items()
            if not name.startswith("_") or (name == "__init__" and "self: " in member.__doc__)
        }

    stub = ast.parse((SOURCE / "python/gst_npu/_gst_npu.pyi").read_text())
    assert declared(stub.body) == found(gst_npu._gst_npu)


def test_the_build_lists_each_file():
    sources = {file.name for file in (SOURCE / "python/gst_npu").glob("*.py*")} | {"py.typed"}
    assert sources <= {file.name for file in (BUILD / "python/gst_npu").iterdir()}


@pytest.mark.parametrize("own", ["", "/opt/libonnxruntime.so"])
def test_the_runtime_of_the_onnxruntime_package_is_offered(tmp_path, own):
    library = tmp_path / "onnxruntime/capi/libonnxruntime.so.1.23.2"
    library.parent.mkdir(parents=True)
    library.touch()
    (tmp_path / "onnxruntime/__init__.py").write_text("raise SystemExit('imported')")
    printed = run_script(
        """
        import os, sys
        sys.path.insert(0, sys.argv[1])
        import gst_npu
        print(os.environ["GST_NPU_ONNXRUNTIME"])
        """,
        tmp_path,
        env={"GST_NPU_ONNXRUNTIME": own},
    )
    assert printed.strip() == (own or str(library))


def test_another_gst_npu_in_the_registry_is_not_loaded(tmp_path):
    for name in "libgstnpu.so", "libnpu-meta.so":
        shutil.copy(BUILD / "gst" / name, tmp_path)
    printed = run_script(
        """
        import pathlib, gst_npu
        gst_npu.Pipeline("appsrc ! npudetect ! nputrack ! appsink")
        print(pathlib.Path("/proc/self/maps").read_text())
        """,
        env={
            "GST_PLUGIN_PATH": str(tmp_path),
            "GST_PLUGIN_SYSTEM_PATH": str(system_plugins(tmp_path / "system", "app")),
            "GST_REGISTRY": str(tmp_path / "registry.bin"),
            "LD_LIBRARY_PATH": str(BUILD / "lib"),
        },
    )
    assert b"npudetect" in (tmp_path / "registry.bin").read_bytes()
    assert set(re.findall(r"/.*libgstnpu.so", printed)) == {str(BUILD / "gst/libgstnpu.so")}


def system_plugins(folder, name):
    """A folder with one plugin, as a scan of all of them takes seconds."""
    gst_npu.Pipeline("appsrc ! appsink")
    with open("/proc/self/maps") as maps:
        path = re.search(rf"/.*/libgst{name}\.so", maps.read())[0]
    folder.mkdir()
    shutil.copy(path, folder)
    return folder


@pytest.mark.parametrize(
    ("code", "expected"),
    re.findall(r"```python\n(.*?)```\n\n    (.*?)\n", PAGE, re.DOTALL),
    ids=lambda text: "code" if "\n" in text else text,
)
def test_the_pages_examples_print_what_it_says(code, expected):
    assert run_script(code, cwd=SOURCE).splitlines()[0] == expected


def test_each_example_on_the_page_shows_its_output():
    assert PAGE.count("```python") == PAGE.count("```\n\n    ") > 0


def test_the_example_decoder_finds_the_codes(tmp_path):
    script = "import runpy, sys; del sys.argv[0]; runpy.run_path(sys.argv[0], run_name='__main__')"
    example = SOURCE / "pipelines/python/decoder.py"
    status, printed, errors = finish(start_script(script, example, BUNDLED_MODEL, CLIP, "fakesink"))
    assert status == 0, errors
    assert {"QR code", "barcode", "ArUco marker"} <= set(re.findall(r"is a new (.*)", printed))
