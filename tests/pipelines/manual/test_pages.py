"""The manual's links, its index and its generated reference."""

import re
import subprocess
from collections import Counter

import pytest

from launching import SOURCE
from markdown_pages import DOCS, FENCED
from toolbox import COMMAND

INDEX = DOCS / "README.md"
PAGES = sorted([*SOURCE.glob("*.md"), *DOCS.rglob("*.md")])


def prose_of(page):
    return FENCED.sub("", page.read_text())


def links_of(page):
    """The relative ones, each as a file and an anchor."""
    for target in re.findall(r"\]\(([^)\s]+)\)", prose_of(page)):
        if not re.match(r"\w+:", target):
            path, _, anchor = target.partition("#")
            yield (page.parent / path).resolve() if path else page, anchor


def anchors_of(page):
    """As GitHub makes them from the headings."""
    headings = re.findall(r"^#+ (.*)$", prose_of(page), re.MULTILINE)
    counts = Counter(re.sub(r"[^\w -]", "", text.lower()).replace(" ", "-") for text in headings)
    return {f"{name}-{n}" if n else name for name, count in counts.items() for n in range(count)}


@pytest.mark.parametrize("page", PAGES, ids=lambda page: str(page.relative_to(SOURCE)))
def test_each_link_leads_to_a_file_and_a_heading(page):
    broken = [
        f"{file}#{anchor}"
        for file, anchor in links_of(page)
        if not file.exists() or (anchor and anchor not in anchors_of(file))
    ]
    assert broken == []


def test_each_page_is_in_the_index():
    listed = {file for file, _ in links_of(INDEX)}
    assert set(DOCS.rglob("*.md")) - listed == {INDEX}


def test_the_reference_is_up_to_date(tmp_path):
    writer, page = SOURCE / "tools/reference/write_page.py", DOCS / "reference.md"
    subprocess.run([writer, COMMAND, tmp_path / "fresh.md"], check=True)
    assert page.read_text() == (tmp_path / "fresh.md").read_text(), f"Run {writer} {COMMAND} {page}"


def test_the_api_page_names_each_public_header():
    text = (DOCS / "embedding.md").read_text()
    headers = [f"<npu/{header.name}>" for header in (SOURCE / "include/npu").iterdir()]
    assert headers and [header for header in headers if header not in text] == []
