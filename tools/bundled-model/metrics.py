"""Average precision as COCO defines it: greedy matching, then 101 points of recall."""

from dataclasses import dataclass

import numpy as np

from common import Label, overlap
from detector import Detection


@dataclass(frozen=True)
class Outcome:
    """One picture's labels, and its detections with the best score first."""

    truth: list[Label]
    found: list[Detection]

    def hits(self, least_overlap: float) -> list[bool]:
        """For each detection, whether it claims a label that no better one has claimed."""
        unclaimed, hits = list(self.truth), []
        for detection in self.found:
            overlaps = {
                label: overlap(label.box, detection.box)
                for label in unclaimed
                if label.class_id == detection.class_id
            }
            hits.append(max(overlaps.values(), default=0) >= least_overlap)
            if hits[-1]:
                unclaimed.remove(max(overlaps, key=overlaps.__getitem__))
        return hits

    def is_perfect(self, least_overlap: float) -> bool:
        return len(self.found) == len(self.truth) and all(self.hits(least_overlap))

    def above(self, score: float) -> "Outcome":
        return Outcome(self.truth, [each for each in self.found if each.score >= score])


def average_precision(outcomes: list[Outcome], class_id: int, least_overlap: float) -> float:
    """NaN if the class has no label."""
    total = sum(label.class_id == class_id for outcome in outcomes for label in outcome.truth)
    if total == 0:
        return float("nan")
    ranked = [
        (detection.score, hit)
        for outcome in outcomes
        for detection, hit in zip(outcome.found, outcome.hits(least_overlap), strict=True)
        if detection.class_id == class_id
    ]
    ranked.sort(key=lambda entry: -entry[0])
    hits = np.cumsum([hit for _, hit in ranked])
    precision, recall = hits / np.arange(1, len(hits) + 1), hits / total
    levels = np.linspace(0, 1, 101)
    return float(np.mean([precision[recall >= level].max(initial=0) for level in levels]))
