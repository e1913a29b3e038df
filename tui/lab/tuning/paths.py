"""Paths through the levers' values, along which the tuner searches. No path moves a lever past its bound."""

from math import ceil, copysign, log2

from attrs import frozen

from ai.playtest.win_rate_curve import WinRateCurve
from tui.lab.tuning.levers import Edits, Lever

type LeverSlopes = dict[Lever, LeverSlope]

MAX_CHANGE_FACTOR = 3
MAX_STEPS = log2(MAX_CHANGE_FACTOR)  # a step doubles or halves a value, or adds its increment
STEP_RESOLUTION = 32
FIELD_COST_STEPS = 0.25  # added to a change's size for each field that it edits


@frozen
class LeverSlope:
    """A lever moves by the signed `weight` for each step of a path after `start_steps`, up to `max_steps`."""

    weight: float
    max_steps: float = MAX_STEPS
    start_steps: float = 0

    @property
    def end_steps(self) -> float:
        return self.start_steps + self.max_steps / abs(self.weight)

    def convert_path_steps_to_lever_steps(self, path_steps: float) -> float:
        lever_steps = abs(self.weight) * max(0, path_steps - self.start_steps)
        return copysign(min(lever_steps, self.max_steps), self.weight)


@frozen
class TuningPath:
    """Ever larger changes in one direction. `curve` has a position for each of `candidates`."""

    candidates: list[Edits]
    curve: WinRateCurve

    def measure_candidate_edit_size(self, index: int) -> float:
        return abs(self.curve.positions[index]) + FIELD_COST_STEPS * len(self.candidates[index])

    def find_index_nearest_position(self, position: float) -> int:
        positions = self.curve.positions
        return min(range(len(positions)), key=lambda index: abs(positions[index] - position))


def build_tuning_path(slopes: LeverSlopes, base_edits: Edits = ()) -> TuningPath:
    """Move each lever along its slope, on top of `base_edits`. Positions are total steps."""
    positions: dict[Edits, float] = {}
    for tick in range(ceil(max(slope.end_steps for slope in slopes.values()) * STEP_RESOLUTION) + 1):
        steps = tick / STEP_RESOLUTION
        edits = tuple(
            edit
            for lever, slope in slopes.items()
            for edit in lever.build_field_edits(slope.convert_path_steps_to_lever_steps(steps))
        )
        positions.setdefault(base_edits + edits, sum(lever.measure_mean_edit_size(edits) for lever in slopes))
    return TuningPath(list(positions), WinRateCurve(list(positions.values())))
