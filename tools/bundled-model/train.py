"""Trains the detector on generated scenes. A run that was stopped resumes from its checkpoint."""

import argparse
import time
from pathlib import Path

import cv2
import torch

from common import TRAINING_SEED, Array
from loss import detection_loss
from network import Network
from optimizer import Muon
from phases import PHASES, Phase
from training_set import batches

STEPS_PER_CHECKPOINT = 250
KERNEL_RATE, OTHER_RATE = 0.01, 0.004
# bfloat16 saves a third of the time where the CPU has it, and is far slower elsewhere.
USE_BFLOAT16 = "avx512_bf16" in Path("/proc/cpuinfo").read_text()


class Trainer:
    def __init__(self) -> None:
        self.step = 0
        self.network = Network()
        self.network.to(memory_format=torch.channels_last)  # type: ignore[call-overload,unused-ignore]
        kernels: list[torch.Tensor] = []
        others: list[torch.Tensor] = []
        for name, weights in self.network.named_parameters():
            (kernels if weights.ndim == 4 and "heads" not in name else others).append(weights)
        self.muon = Muon(kernels, weight_decay=0.03)
        self.adam = torch.optim.AdamW(others, betas=(0.9, 0.99), weight_decay=0.01, fused=True)

    def learn(self, phase: Phase, pixels: Array, labels: Array) -> torch.Tensor:
        precision = torch.bfloat16 if USE_BFLOAT16 else torch.float32
        images = torch.from_numpy(pixels).permute(0, 3, 1, 2).to(precision).div_(255)
        with torch.autocast("cpu", enabled=USE_BFLOAT16):
            outputs = self.network(images)
        outputs = [output.float() for output in outputs]
        terms = detection_loss(outputs, torch.from_numpy(labels), phase.background_weight)
        self.network.zero_grad()
        torch.autograd.backward(terms.sum())
        torch.nn.utils.clip_grad_norm_(self.network.parameters(), 10.0)
        self.adam.param_groups[0]["lr"] = OTHER_RATE * phase.rate(self.step)
        self.adam.step()
        self.muon.step(KERNEL_RATE * phase.rate(self.step))
        self.step += 1
        return terms.detach()

    def save(self, checkpoint: Path) -> None:
        state = {
            "step": self.step,
            "network": self.network.state_dict(),
            "adam": self.adam.state_dict(),
            "velocities": self.muon.velocities,
        }
        unfinished = checkpoint.with_suffix(".part")
        torch.save(state, unfinished)
        unfinished.replace(checkpoint)

    def restore(self, checkpoint: Path) -> None:
        state = torch.load(checkpoint)
        self.step = state["step"]
        self.network.load_state_dict(state["network"])
        self.adam.load_state_dict(state["adam"])
        self.muon.velocities = state["velocities"]


def train(checkpoint: Path) -> None:
    # The other core makes scenes. One thread also fixes the order of sums, and so the weights.
    torch.set_num_threads(1)
    cv2.setNumThreads(0)
    torch.set_flush_denormal(True)
    torch.manual_seed(TRAINING_SEED)
    trainer = Trainer()
    if checkpoint.exists():
        trainer.restore(checkpoint)
        print(f"resuming at step {trainer.step}; delete {checkpoint} to start afresh", flush=True)
    checkpoint.parent.mkdir(parents=True, exist_ok=True)
    start = time.monotonic()
    for phase in PHASES:
        source = batches(phase, trainer.step)
        while count := min(STEPS_PER_CHECKPOINT, max(0, phase.steps.stop - trainer.step)):
            terms = torch.stack([trainer.learn(phase, *next(source)) for _ in range(count)])
            trainer.save(checkpoint)
            classes, boxes, _ = terms.mean(0).tolist()
            print(
                f"step {trainer.step}/{PHASES[-1].steps.stop}: class loss {classes:.3f}, "
                f"box loss {boxes:.3f}, {time.monotonic() - start:.0f} s",
                flush=True,
            )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("checkpoint", type=Path)
    train(parser.parse_args().checkpoint)


if __name__ == "__main__":
    main()
