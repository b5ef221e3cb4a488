"""What the boards' processors are to reach, by a pattern for the title of a case."""

import re

# Millions of instructions.
MOST_INSTRUCTIONS = {
    "1920x1080 NV12 to 640": {"A53": 1.2, "A7": 1.3, "C906": 10, "C906V": 1.5},
    "1280x720 NV12 to 640": {"A53": 1.0, "A7": 1.0, "C906": 7},
    "RGB to 640": {"A53": 0.15, "A7": 0.15, "C906": 0.5},
    "Decode": {"A53": 0.18, "A7": 0.3, "C906": 0.8},
    "Draw 20 tracked": {"A53": 0.5, "A7": 1.0, "C906": 2.0},
    "JSON": {"A53": 0.12, "A7": 0.15, "C906": 0.2},
}

# libyuv's estimated cycles over ours.
LEAD_OVER_LIBYUV = 1.25
CASES_WITH_A_LEAD = "to 608|to 416|2560x1440|YUY2"


def most_instructions(title: str, core: str) -> float | None:
    limits = (cores for pattern, cores in MOST_INSTRUCTIONS.items() if re.search(pattern, title))
    return next(limits, {}).get(core)


def least_lead(title: str, contender: str) -> float | None:
    has_one = contender == "libyuv" and re.search(CASES_WITH_A_LEAD, title)
    return LEAD_OVER_LIBYUV if has_one else None
