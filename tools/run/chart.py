"""Draws the manual's chart as SVG, from the output of ./run bench on standard input."""

import re
import sys

OURS, FLOOR, OTHERS = "#0b7a4b", "#c9ced6", "#6b7686"

# A heading, the start of the benchmark's title, and the colour of each of its rows to show.
GROUPS = [
    (
        "Preprocess 1080p NV12 to 608 float",
        "Preprocess 1920x1080 NV12 to 608x608 float",
        {"OpenCV sample chain": OTHERS, "libyuv chain": OTHERS, "memory floor": FLOOR},
    ),
    (
        "Decode YOLOv8's output, with NMS",
        "Decode with NMS, 84x8400 float generated",
        {"OpenCV sample": OTHERS, "one pass over the scores": FLOOR},
    ),
    (
        "Draw 20 labelled boxes on 1080p NV12",
        "Overlay, 20 labelled boxes on 1080p NV12",
        {"OpenCV in place": OTHERS, "Floor": FLOOR},
    ),
    (
        "Everything but inference, in a real pipeline",
        "Everything but inference",
        {"OpenCV sample loop": OTHERS},
    ),
]

WIDTH, BARS_LEFT, LONGEST_BAR, ROW = 720, 190, 460, 22


def times_under(title: str, output: str) -> dict[str, float]:
    block = re.search(rf"^{re.escape(title)}.*\n((?:  .*\n)+)", output, re.MULTILINE)
    if not block:
        sys.exit(f'chart: the input has no benchmark "{title}"')
    return {name: float(time) for name, time in re.findall(r"  (\S.*?) +([\d.]+) ms", block[1])}


def text(x: float, row: float, words: str, style: str = "") -> str:
    return f'<text x="{x:.0f}" y="{row * ROW:.0f}" {style}>{words}</text>'


def chart(output: str) -> str:
    groups = []
    for heading, title, baselines in GROUPS:
        times = times_under(title, output)
        bars = [
            (times[name], name, color) for name, color in {**baselines, "gst-npu": OURS}.items()
        ]
        groups.append((heading, sorted(bars, reverse=True)))
    scale = LONGEST_BAR / max(bars[0][0] for _, bars in groups)

    parts = [text(12, 1, "CPU time for one frame on x86-64. Shorter is better.")]
    row = 1.0
    for heading, bars in groups:
        row += 1.5
        parts.append(text(12, row, heading, 'font-weight="bold"'))
        for time, name, color in bars:
            row += 1
            length = max(time * scale, 1)
            parts += [
                text(BARS_LEFT - 8, row, name, 'text-anchor="end"'),
                f'<rect x="{BARS_LEFT}" y="{row * ROW - 13:.0f}" width="{length:.1f}" height="16" '
                f'fill="{color}"/>',
                text(BARS_LEFT + length + 6, row, f"{time:.2f} ms"),
            ]
    height = round((row + 1) * ROW)
    return "\n".join(
        [
            f'<svg xmlns="http://www.w3.org/2000/svg" width="{WIDTH}" height="{height}" '
            'font-family="sans-serif" font-size="13">',
            '<rect width="100%" height="100%" fill="white"/>',
            *parts,
            "</svg>",
        ]
    )


if __name__ == "__main__":
    print(chart(sys.stdin.read()))
