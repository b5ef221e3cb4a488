"""The plan of a training run: first learn the codes, then learn to reject what resembles them."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Phase:
    steps: range
    peak_rate: float
    # A false box costs more than a missed one: most frames hold no code.
    background_weight: float
    # Phases start far apart in the numbering, so that they share no scene.
    first_scene: int
    has_clutter: bool

    def rate(self, step: int) -> float:
        """A short warm-up, a plateau, then a straight line to zero."""
        done, count = step - self.steps.start, len(self.steps)
        return self.peak_rate * min((done + 1) / 100, 1.0, (count - done) / (0.7 * count))


PHASES = (
    Phase(range(16000), peak_rate=1, background_weight=2, first_scene=0, has_clutter=False),
    Phase(
        range(16000, 18500),
        peak_rate=0.15,
        background_weight=5,
        first_scene=10**6,
        has_clutter=True,
    ),
)
