"""Muon: momentum whose update is orthogonalised, which suits a short run of a small network."""

import torch
from torch import Tensor

MOMENTUM = 0.92


def orthogonalize(matrix: Tensor) -> Tensor:
    """Moves all singular values close to 1 with a quintic Newton-Schulz iteration."""
    matrix = matrix / (matrix.norm() + 1e-7)
    for _ in range(5):
        gram = matrix @ matrix.T
        matrix = 3.4445 * matrix + (2.0315 * gram @ gram - 4.7750 * gram) @ matrix
    return matrix


class Muon:
    """PyTorch's own takes only 2-D weights and computes in bfloat16, which few CPUs have."""

    def __init__(self, kernels: list[Tensor], weight_decay: float) -> None:
        self.kernels = kernels
        self.weight_decay = weight_decay
        self.velocities = [torch.zeros_like(kernel) for kernel in kernels]

    def step(self, learning_rate: float) -> None:
        with torch.no_grad():
            for kernel, velocity in zip(self.kernels, self.velocities, strict=True):
                assert kernel.grad is not None
                velocity.mul_(MOMENTUM).add_(kernel.grad)
                update = orthogonalize((kernel.grad + MOMENTUM * velocity).flatten(1))
                kernel.mul_(1 - learning_rate * self.weight_decay)
                kernel.sub_(update.view(kernel.shape), alpha=learning_rate)
