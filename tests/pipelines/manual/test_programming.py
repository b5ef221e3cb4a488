"""The program of docs/embedding.md and the decoder of docs/decoders.md, built as the pages say."""

import re

import pytest

from launching import BUILD, SOURCE
from markdown_pages import DOCS, FENCED, Reader, steps_of

# What ./run shell gives a compiler and its programs.
SHELL = {
    "PKG_CONFIG_PATH": str(BUILD / "meson-uninstalled"),
    "LD_LIBRARY_PATH": f"{BUILD}/gst/app:{BUILD}/lib/embed",
}


@pytest.mark.parametrize("page", ["embedding.md", "decoders.md"])
def test_the_first_example_builds_and_prints_what_the_page_shows(tmp_path, cpu, page):
    reader, steps = Reader(tmp_path, SHELL), steps_of(DOCS / page)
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
