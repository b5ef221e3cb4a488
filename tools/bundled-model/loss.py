"""Decides which cells answer for which code, and scores the network's answers."""

import torch
from torch import Tensor
from torch.nn import functional

from common import CLASS_NAMES, INPUT_HEIGHT, INPUT_WIDTH, STRIDES

# The mean side, in input pixels, of the boxes that each stride finds. The ranges overlap.
SIZE_RANGES = {8: (0, 48), 16: (40, 104), 32: (88, 1000)}
# Outputs are pulled inside +-8, where int8 with a power-of-two scale has steps of 1/16.
OUTPUT_LIMIT = 7.0
BOX_WEIGHT = 2.0


def cell_table() -> Tensor:
    """For each cell of each level: centre x and y, stride, smallest and largest box."""
    return torch.tensor(
        [
            (x + stride / 2, y + stride / 2, stride, *SIZE_RANGES[stride])
            for stride in STRIDES
            for y in range(0, INPUT_HEIGHT, stride)
            for x in range(0, INPUT_WIDTH, stride)
        ]
    )


CELLS = cell_table()


def assign(labels: Tensor) -> tuple[Tensor, Tensor, Tensor]:
    """Returns each cell's label, whether it must find that code, and whether it may.

    `labels` is batch x slots x (class, x1, y1, x2, y2), with class -1 in unused slots. Cells
    that may fire learn the box too, so that NMS merges whatever they report.
    """
    sides = (labels[..., 3:] - labels[..., 1:3])[:, :, None]
    centres = (labels[..., 3:] + labels[..., 1:3])[:, :, None] / 2
    reach = torch.maximum(sides * 0.17, CELLS[:, 2:3] * 0.55)
    distance = ((CELLS[:, :2] - centres).abs() / reach).amax(-1)
    size, smallest, largest = sides.mean(-1), CELLS[:, 3], CELLS[:, 4]
    must = (distance <= 1) & (size >= smallest) & (size <= largest)
    may = (distance <= 1.7) & (size >= smallest * 0.8) & (size <= largest * 1.2)
    may &= labels[..., :1] >= 0
    slot = torch.where(may, distance - must.float(), torch.inf).argmin(1, keepdim=True)
    may = may.gather(1, slot)[:, 0]
    chosen = labels.gather(1, slot.transpose(1, 2).expand(-1, -1, 5))
    return chosen, must.gather(1, slot)[:, 0] & may, may


def flatten(levels: list[Tensor]) -> Tensor:
    return torch.cat([level.permute(0, 2, 3, 1).flatten(1, 2) for level in levels], 1)


def box_errors(distances: Tensor, cells: Tensor, truth: Tensor) -> tuple[Tensor, Tensor]:
    """The IoU of each predicted box, and its mean edge error relative to the true size."""
    pixels = distances * cells[:, 2:3]
    low, high = cells[:, :2] - pixels[:, :2], cells[:, :2] + pixels[:, 2:]
    true_sides = truth[:, 2:] - truth[:, :2]
    shared = torch.minimum(high, truth[:, 2:]) - torch.maximum(low, truth[:, :2])
    intersection = shared.clamp(min=0).prod(1)
    union = (high - low).clamp(min=0).prod(1) + true_sides.prod(1) - intersection
    edge_errors = (torch.cat([low, high], 1) - truth).abs() / true_sides.repeat(1, 2)
    return intersection / union, edge_errors.mean(1)


def detection_loss(outputs: list[Tensor], labels: Tensor, background_weight: float) -> Tensor:
    """The class, box and output-range terms."""
    distances, logits = flatten(outputs[0::2]), flatten(outputs[1::2])
    chosen, must, may = assign(labels)
    positives = must.sum().clamp(min=1)

    cells = CELLS.expand(len(labels), -1, -1)[may]
    iou, edge_error = box_errors(distances[may], cells, chosen[may][:, 1:])
    box_term = ((1 - iou + edge_error) * torch.where(must[may], 1.0, 0.3)).sum() / positives

    is_own_class = (chosen[..., :1] == torch.arange(len(CLASS_NAMES))) & may[..., None]
    # Better boxes learn higher scores, so NMS keeps the best one.
    targets = torch.zeros_like(logits)
    targets[is_own_class] = 0.5 + 0.5 * iou.detach()
    weights = torch.where(is_own_class, must[..., None].float(), background_weight)
    class_term = functional.binary_cross_entropy_with_logits(
        logits, targets, weights, reduction="sum"
    )

    excess = (torch.cat([distances, logits], -1).abs() - OUTPUT_LIMIT).clamp(min=0)
    range_term = excess.square().mean() * 0.05
    return torch.stack([class_term / positives, box_term * BOX_WEIGHT, range_term])
