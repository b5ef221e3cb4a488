"""The program of docs/embedding.md and the decoder of docs/decoders.md, built as the pages say."""

import re

import pytest
from markdown_pages import DOCS, FENCED, Reader, steps_of

from installing import install, option
from launching import SOURCE


@pytest.fixture(scope="module")
def installed(tmp_path_factory, cpu):
    """The variables that lead to an installed copy."""
    root = tmp_path_factory.mktemp("installed")
    prefix = install(root)
    libraries = prefix / option("libdir")
    for description in libraries.glob("pkgconfig/*.pc"):
        description.write_text(re.sub("^prefix=.*", f"prefix={prefix}", description.read_text()))
    return {
        "GST_PLUGIN_PATH": str(libraries / "gstreamer-1.0"),
        "GST_REGISTRY": str(root / "registry.bin"),
        "LD_LIBRARY_PATH": f"{libraries}:{libraries}/gst-npu-1.0",
        "PKG_CONFIG_PATH": str(libraries / "pkgconfig"),
    }


@pytest.mark.parametrize("page", ["embedding.md", "decoders.md"])
def test_the_first_example_builds_and_prints_what_the_page_shows(tmp_path, installed, page):
    reader, steps = Reader(tmp_path, installed), steps_of(DOCS / page)
    assert any(step.output for step in steps)
    for step in steps:
        reader.follow(step)


def test_the_decoder_page_quotes_the_example():
    def squeezed(code):
        return re.sub(r"\s+", "", code)

    example = squeezed((SOURCE / "pipelines/decoder/decoder.cpp").read_text())
    section = (DOCS / "decoders.md").read_text().split("\n## How it works\n")[1].split("\n## ")[0]
    pieces = [piece for _, code in FENCED.findall(section) for piece in code.split("…")]
    assert pieces and [piece for piece in pieces if squeezed(piece) not in example] == []
