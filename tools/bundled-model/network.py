"""The detector: about 145,000 weights in the few operators that every supported NPU runs."""

import torch
from torch import Tensor, nn
from torch.nn import functional

from common import CLASS_NAMES


def conv(inputs: int, outputs: int, kernel: int = 3, stride: int = 1) -> nn.Sequential:
    return nn.Sequential(
        nn.Conv2d(inputs, outputs, kernel, stride, (kernel - 1) // 2, bias=False),
        nn.BatchNorm2d(outputs),
        nn.ReLU(inplace=True),
    )


def upsample(features: Tensor) -> Tensor:
    return functional.interpolate(features, scale_factor=2.0, mode="nearest")


def head(inputs: int, outputs: int, bias: float) -> nn.Conv2d:
    layer = nn.Conv2d(inputs, outputs, 1)
    layer.bias = nn.Parameter(torch.full((outputs,), bias))
    nn.init.normal_(layer.weight, std=0.02)
    return layer


class Network(nn.Module):  # type: ignore[misc,unused-ignore]
    def __init__(self) -> None:
        super().__init__()
        # A stride-4 stem takes a third of the training time of two stride-2 layers.
        self.down8 = nn.Sequential(conv(3, 16, 4, 4), conv(16, 32, stride=2), conv(32, 32))
        self.down16 = conv(32, 48, stride=2)
        self.refine16 = conv(48, 48)
        self.down32 = conv(48, 48, stride=2)
        self.refine32 = nn.Sequential(conv(48, 32), conv(32, 48))
        self.pool = nn.MaxPool2d(3, 1, 1)
        self.neck32 = nn.Sequential(conv(144, 48, 1), conv(48, 48))
        self.neck16 = nn.Sequential(conv(96, 32, 1), conv(32, 32))
        self.neck8 = conv(32, 16)
        widths = (16, 32, 48)
        self.box_heads = nn.ModuleList(head(width, 4, 2.5) for width in widths)
        self.class_heads = nn.ModuleList(head(width, len(CLASS_NAMES), -5.0) for width in widths)

    def forward(self, images: Tensor) -> list[Tensor]:
        """Box distances and class logits for stride 8, then 16, then 32."""
        fine = self.down8(images)
        middle = self.down16(fine)
        middle = middle + self.refine16(middle)
        coarse = self.down32(middle)
        coarse = coarse + self.refine32(coarse)
        pooled = self.pool(coarse)
        coarse = self.neck32(torch.cat([coarse, pooled, self.pool(pooled)], 1))
        middle = self.neck16(torch.cat([middle, upsample(coarse)], 1))
        fine = self.neck8(fine + upsample(middle))
        outputs = []
        for level, features in enumerate((fine, middle, coarse)):
            outputs += [self.box_heads[level](features), self.class_heads[level](features)]
        return outputs
