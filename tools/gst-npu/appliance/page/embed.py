#!/usr/bin/env python3
"""Usage: embed.py OUTPUT FILE...

Writes the page's files as C++, so that the command needs no folder beside it.
"""

import sys
from pathlib import Path

TYPES = {
    ".html": "text/html",
    ".css": "text/css",
    ".js": "text/javascript",
    ".svg": "image/svg+xml",
}


def entry_for(file: Path) -> str:
    path = "/" if file.name == "index.html" else f"/{file.name}"
    text = file.read_text(encoding="utf-8")
    return f'{{"{path}", "{TYPES[file.suffix]}; charset=utf-8", R"embedded({text})embedded"}},\n'


output, *files = map(Path, sys.argv[1:])
output.write_text(
    '#include "appliance/serve/page_files.h"\n'
    "const std::vector<npu::appliance::PageFile>& npu::appliance::page_files() {\n"
    f"static const std::vector<PageFile> files{{{''.join(map(entry_for, files))}}};\n"
    "return files;\n}\n",
    encoding="utf-8",
)
