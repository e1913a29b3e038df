"""Experiments over ranges of values: a sweep of one or two axes, and a search of one."""

from collections.abc import Sequence
from math import prod

from attrs import define, field

from ai.playtest.report import Report
from ai.playtest.win_rate_curve import (
    MAX_CONFIRMATION_COUNT,
    RETRY_THRESHOLD,
    WIN_RATE_TOLERANCE,
    FightSample,
    WinRateCurve,
    is_win_rate_within_tolerance,
)
from content.library import ContentError
from content.loading.overrides import split_key_path
from tui.lab.experiments import BatchLogs, Experiment, ExperimentPoint
from tui.lab.simulation_config import SimulationConfig
from tui.lab.value_ranges import SweepAxis

MAX_AXIS_COUNT, MAX_GRID_SIZE = 2, 121
REFINEMENT_COUNT = 2
CONFIRMATION_FACTOR = 3  # times the fights of a point
CONFIRMATION_SUFFIX = " (fresh seeds)"


def _parse_int_or_text(text: str) -> int | str:
    return int(text) if text.removeprefix("-").isdecimal() else text


@define(kw_only=True)
class SweepExperiment(Experiment):
    """Plays `config` once for each combination of the values of `axes`. The last axis varies fastest."""

    axes: Sequence[SweepAxis]
    _point_values: list[tuple[str, ...]] = field(factory=list, init=False)

    def __attrs_post_init__(self) -> None:
        if len(self.axes) > MAX_AXIS_COUNT:
            raise ContentError(f"a sweep has at most {MAX_AXIS_COUNT} axes, not {len(self.axes)}")
        if len({tuple(split_key_path(axis.key)) for axis in self.axes}) < len(self.axes):
            raise ContentError(f"both axes are {self.axes[0].key}: give two keys, or one range")
        if len(self.axes) > 1 and (size := prod(len(axis.values) for axis in self.axes)) > MAX_GRID_SIZE:
            raise ContentError(f"a sweep has at most {MAX_GRID_SIZE} setups, not {size}: take larger steps")

    def _validate_sweep_axes(self) -> None:
        """Raise for an invalid key or end value, and add a note for an axis that has no effect."""
        for axis in self.axes:
            first, last = (self.config.apply_override(axis.key, axis.values[index]) for index in (0, -1))
            self._warn_if_configs_equivalent(first, last, axis.key if len(self.axes) > 1 else "That")
        if not self.config.skirmish.encounter and any(
            axis.key.lower().startswith("foes.") for axis in self.axes
        ):
            self.notes.append(
                "Generated fights are fitted to a budget, which hides a change: name an encounter."
            )

    def run_simulation_batches(self) -> BatchLogs:
        self._validate_sweep_axes()
        configs: list[tuple[tuple[str, ...], SimulationConfig]] = [((), self.config)]
        for axis in self.axes:
            configs = [
                ((*values, value), config.apply_override(axis.key, value))
                for values, config in configs
                for value in axis.values
            ]
        self._point_values = [values for values, _ in configs]
        return self._simulate_experiment_points([(", ".join(values), config) for values, config in configs])

    def _list_sweep_points_with_values(self) -> list[tuple[tuple[str, ...], ExperimentPoint]]:
        return list(zip(self._point_values, self.points, strict=True))

    def build_report(self) -> Report:
        points = [
            {
                "value": _parse_int_or_text(values[0]),
                "values": list(map(_parse_int_or_text, values)),
                **point.build_report(),
            }
            for values, point in self._list_sweep_points_with_values()
        ]
        keys = [axis.key for axis in self.axes]
        return {"key": keys[0], "keys": keys, "points": points, "notes": self.notes}


@define(kw_only=True)
class SearchExperiment(SweepExperiment):
    """Bisects one axis for `target_win_rate`, fits a curve near it, and confirms a value on fresh seeds.

    It assumes that the win rate is monotonic. `points` has the bisection's values and the last confirmation.
    """

    target_win_rate: float
    _confirmation: ExperimentPoint | None = field(default=None, init=False)
    _confirmation_value: str = field(default="", init=False)
    _is_confirmed: bool = field(default=False, init=False)

    def _build_config_for_sweep_value(self, index: int, seed_offset: int = 0) -> SimulationConfig:
        return self.config.apply_override(self.axes[0].key, self.axes[0].values[index]).copy_with_seed_offset(
            seed_offset
        )

    def _simulate_sampled_sweep_values(self, curve: WinRateCurve, *indexes: int) -> BatchLogs:
        values = self.axes[0].values
        yield from self._simulate_experiment_points(
            [(values[index], self._build_config_for_sweep_value(index)) for index in indexes]
        )
        for index, statistics in zip(indexes, self.paired_statistics.statistics, strict=True):
            curve.add_fight_sample(index, FightSample.from_statistics(statistics))

    def run_simulation_batches(self) -> BatchLogs:
        values, target = self.axes[0].values, self.target_win_rate
        sample_count = 2 + (len(values) - 2).bit_length() + REFINEMENT_COUNT + CONFIRMATION_FACTOR
        self.planned_fight_count = self.fights_per_point * sample_count
        self._validate_sweep_axes()
        curve, low, high = WinRateCurve(range(len(values))), 0, len(values) - 1
        yield from self._simulate_sampled_sweep_values(curve, low, high)
        first_meets_target = curve.samples[low].win_rate >= target
        is_bracketed = first_meets_target != (curve.samples[high].win_rate >= target)
        if not is_bracketed:
            self.notes.append(f"{target:.0%} is not between the win rates at the ends: widen the range.")
        while is_bracketed and high - low > 1:
            middle = (low + high) // 2
            yield from self._simulate_sampled_sweep_values(curve, middle)
            matches_low_end = (curve.samples[middle].win_rate >= target) == first_meets_target
            low, high = (middle, high) if matches_low_end else (low, middle)
        yield from self._confirm_value_nearest_target(curve, is_bracketed=is_bracketed)
        self.planned_fight_count, self._is_confirmed = self.played_fight_count, True

    def _confirm_value_nearest_target(self, curve: WinRateCurve, *, is_bracketed: bool) -> BatchLogs:
        target, seed_offset = self.target_win_rate, self.fights_per_point
        for _ in range(REFINEMENT_COUNT if is_bracketed else 0):
            index, _ = curve.find_index_nearest_win_rate(target)
            yield from self._simulate_configs(
                [self._build_config_for_sweep_value(index, seed_offset)], self.fights_per_point
            )
            curve.add_fight_sample(index, FightSample.from_statistics(self.paired_statistics.statistics[0]))
            seed_offset += self.fights_per_point
        self.stage, fight_count, previous_index = (
            "Confirming",
            CONFIRMATION_FACTOR * self.fights_per_point,
            None,
        )
        for _ in range(MAX_CONFIRMATION_COUNT if is_bracketed else 1):
            index, _ = curve.find_index_nearest_win_rate(target)
            if index == previous_index:
                break
            if self._confirmation:
                self.points.pop()
            self._confirmation_value = self.axes[0].values[index]
            label = self._confirmation_value + CONFIRMATION_SUFFIX
            batches = self._simulate_experiment_points(
                [(label, self._build_config_for_sweep_value(index, seed_offset))], fight_count
            )
            self._confirmation = self.points[-1]
            yield from batches
            curve.add_fight_sample(index, FightSample.from_statistics(self._confirmation.statistics))
            seed_offset, previous_index = seed_offset + fight_count, index
            if is_win_rate_within_tolerance(self._confirmation.statistics.win_rate, target, RETRY_THRESHOLD):
                break

    def _list_sweep_points_with_values(self) -> list[tuple[tuple[str, ...], ExperimentPoint]]:
        points = (point for point in self.points if point is not self._confirmation)
        return [
            ((point.label,), point)
            for point in sorted(points, key=lambda point: self.axes[0].values.index(point.label))
        ]

    @property
    def ordered_experiment_points(self) -> list[ExperimentPoint]:
        return [point for _, point in self._list_sweep_points_with_values()] + list(
            filter(None, [self._confirmation])
        )

    def build_report(self) -> Report:
        max_fight_count = max(point.statistics.fight_count for point in self.points)
        nearest = (self._is_confirmed and self._confirmation) or min(
            (point for point in self.points if point.statistics.fight_count == max_fight_count),
            key=lambda point: abs(point.statistics.win_rate - self.target_win_rate),
        )
        run = nearest.build_report()
        nearest_report = {
            "value": _parse_int_or_text(
                self._confirmation_value if nearest is self._confirmation else nearest.label
            ),
            **{key: run[key] for key in ("win_rate", "win_rate_ci", "fights", "seed", "teams")},
            "confirmed": self._is_confirmed,
            "reached": self._is_confirmed
            and is_win_rate_within_tolerance(run["win_rate"], self.target_win_rate, WIN_RATE_TOLERANCE),
        }
        return super().build_report() | {"target": self.target_win_rate, "nearest": nearest_report}
