"""The tuner's search. It plays no fights: it yields `SampleRequest`s and is sent their `FightSample`s."""

from collections.abc import Generator, Iterable, Iterator, Mapping, Sequence
from typing import Literal

from attrs import Factory, define, frozen

from ai.playtest.win_rate_curve import (
    MAX_CONFIRMATION_COUNT,
    RETRY_THRESHOLD,
    WIN_RATE_TOLERANCE,
    FightSample,
    is_win_rate_within_tolerance,
)
from tui.lab.tuning.levers import Edits, Lever
from tui.lab.tuning.paths import MAX_STEPS, LeverSlope, LeverSlopes, TuningPath, build_tuning_path

type Stage = Literal["Measuring", "Ranking levers", "Searching", "Refining", "Confirming"]
type TuningStatus = Literal["unfinished", "reached", "missed", "unreachable"]
type SampleSearch[T] = Generator[SampleRequest, list[FightSample], T]

MAX_COMBINED_LEVER_COUNT = 4  # in one path; fine tuning may add one
# Sample sizes, as fractions of the confirmation's.
BASELINE_SHARE, SCREENING_SHARE, FINALIST_SHARE, PROBE_SHARE, REFINEMENT_SHARE = 0.16, 0.7, 0.06, 0.05, 0.3
EXPECTED_TOTAL_SHARE = 4.2
MIN_SAMPLE_SIZE = 2
FINALIST_COUNT, MIXED_LEVER_COUNT, PROBE_COUNT, REFINEMENT_COUNT, MAX_REFINED_PATHS = 6, 3, 4, 3, 2
COUNTERWEIGHTS = (0.15, 0.35)  # the steps back on a prolonging lever for each step on the brief ones
MIN_MIXED_WEIGHT, ROUND_ALLOWANCE_SHARE = 0.35, 0.6
MIN_CLEAR_EFFECT = 8
BROAD_LEVER_COUNTS = (1, 2, 4)  # the main foe's damage, then its health too, then its other stats too
NEAR_TARGET_DISTANCE = 0.15
MAX_ESTIMATED_MISS = 0.025
ROUND_GROWTH_FACTOR, MIN_ROUND_GROWTH, MIN_ROUND_LIMIT_WHEN_EASING = 1.25, 1.5, 6
RELAXED_GROWTH_FACTOR = 2  # if only the default round limit prevents a result
PROBE_ROUND_SLACK = 1.15  # a probe's mean rounds are noisy, so the last resort lets refinement decide
MIN_FINE_VALUE_COUNT = 6  # within one step


@frozen
class SampleRequest:
    """Asks for `fight_count` fights of each of `candidates`, on shared seeds that no earlier request had."""

    stage: Stage
    candidates: Sequence[Edits]
    fight_count: int


@define
class LeverMeasurement:
    """The fights with `edits`, a trial of `lever`, and those with no edit on the same seeds."""

    lever: Lever
    edits: Edits
    changed: FightSample = FightSample()
    unchanged: FightSample = FightSample()

    @property
    def score_change(self) -> float:
        return self.changed.mean_score - self.unchanged.mean_score

    @property
    def round_change(self) -> float:
        return self.changed.mean_rounds - self.unchanged.mean_rounds


@define
class TuningSearch:
    """Searches `levers` for `target_win_rate`. The other attributes hold the results so far.

    `direction` is 1 to make the fight harder and -1 to make it easier. `edits` is the current proposal, and
    `samples` has every fight played, by candidate. `trial_steps` is the size of each lever's trial.
    """

    levers: Sequence[Lever]
    target_win_rate: float
    confirmation_size: int
    max_rounds: float | None = None
    status: TuningStatus = "unfinished"
    direction: int = 1
    trial_steps: float = 1
    is_limit_relaxed: bool = False
    edits: Edits = ()
    measurements: list[LeverMeasurement] = Factory(list)
    samples: dict[Edits, FightSample] = Factory(dict)

    @property
    def round_limit(self) -> float:
        """`max_rounds`, or else a limit a little above the length of the unchanged fight."""
        rounds = self.samples.get((), FightSample()).mean_rounds
        floor = MIN_ROUND_LIMIT_WHEN_EASING if self.direction < 0 else 0
        factor = RELAXED_GROWTH_FACTOR if self.is_limit_relaxed else ROUND_GROWTH_FACTOR
        return self.max_rounds or max(rounds * factor, rounds + MIN_ROUND_GROWTH, floor)

    def compute_score_change_per_step(self, measurement: LeverMeasurement) -> float:
        """Return the points of score by which one step moves the fight in `direction`."""
        return (
            -self.direction
            * measurement.score_change
            / measurement.lever.measure_mean_edit_size(measurement.edits)
        )

    def find_candidate_closest_to_target(self) -> Edits:
        """Return the candidate within the round limit that fell short of the target by least."""
        shortfalls = {
            edits: abs(sample.win_rate - self.target_win_rate) + sample.fight_count**-0.5
            for edits, sample in self.samples.items()
            if not edits
            or (sample.mean_rounds <= self.round_limit and not self._has_crossed_target_win_rate(sample))
        }
        return min(shortfalls, key=shortfalls.__getitem__)

    @property
    def is_blocked_by_round_limit(self) -> bool:
        """Whether a candidate reached the target but exceeded the round limit."""
        return any(
            self._has_crossed_target_win_rate(sample) and sample.mean_rounds > self.round_limit
            for sample in self.samples.values()
        )

    def run_tuning_search(self) -> SampleSearch[None]:
        if (yield from self._measure_baseline_win_rate()):
            return
        yield from self._rank_tuning_levers()
        probed_paths: list[TuningPath] = []
        for slope_tables in self._list_tuning_directions():
            paths = yield from self._bracket_target_win_rate(slope_tables)
            probed_paths += paths
            if (yield from self._converge_on_smallest_change(paths)):
                return
        if self.max_rounds is None and self.is_blocked_by_round_limit:
            self.is_limit_relaxed = True
            if (yield from self._converge_on_smallest_change(probed_paths)):
                return
        self.status, self.edits = "unreachable", ()

    def _request_fight_samples(
        self, stage: Stage, candidates: Sequence[Edits], share: float
    ) -> SampleSearch[list[FightSample]]:
        samples = yield SampleRequest(
            stage, candidates, max(MIN_SAMPLE_SIZE, round(share * self.confirmation_size))
        )
        for edits, sample in zip(candidates, samples, strict=True):
            self.samples[edits] = self.samples.get(edits, FightSample()) + sample
        return samples

    def _measure_baseline_win_rate(self) -> SampleSearch[bool]:
        """Set `direction`, and return whether the unchanged encounter is confirmed to be on target."""
        stages: tuple[tuple[Stage, float, float], ...] = (
            ("Measuring", BASELINE_SHARE, NEAR_TARGET_DISTANCE),
            ("Measuring", 1 - BASELINE_SHARE, RETRY_THRESHOLD),
        )
        for stage, share, tolerance in stages:
            yield from self._request_fight_samples(stage, [()], share)
            self.direction = 1 if self.samples[()].win_rate > self.target_win_rate else -1
            if not is_win_rate_within_tolerance(self.samples[()].win_rate, self.target_win_rate, tolerance):
                return False
        if self.samples[()].mean_rounds > self.round_limit:
            return False
        (sample,) = yield from self._request_fight_samples("Confirming", [()], 1)
        if is_win_rate_within_tolerance(sample.win_rate, self.target_win_rate, RETRY_THRESHOLD):
            self.status = "reached"
        self.direction = 1 if self.samples[()].win_rate > self.target_win_rate else -1
        return self.status == "reached"

    def _rank_tuning_levers(self) -> SampleSearch[None]:
        """Measure one step of each lever, or its bound if none has a clear effect. Recheck the best."""
        for steps in (1, MAX_STEPS):
            entries = [
                LeverMeasurement(lever, edits)
                for lever in self.levers
                if (edits := lever.build_field_edits(steps * self.direction))
            ]
            if not entries:
                return
            self.trial_steps = steps
            yield from self._measure_tuning_lever_effects(
                entries, len(entries), SCREENING_SHARE / (len(entries) + 1)
            )
            is_near_target = is_win_rate_within_tolerance(
                self.samples[()].win_rate, self.target_win_rate, NEAR_TARGET_DISTANCE
            )
            if is_near_target or self.compute_score_change_per_step(self.measurements[0]) >= MIN_CLEAR_EFFECT:
                break
        yield from self._measure_tuning_lever_effects(self.measurements, FINALIST_COUNT, FINALIST_SHARE)

    def _measure_tuning_lever_effects(
        self, entries: Sequence[LeverMeasurement], count: int, share: float
    ) -> SampleSearch[None]:
        """Sample the first `count` of `entries`, and store all of them in `measurements`, ranked."""
        candidates = [(), *(entry.edits for entry in entries[:count])]
        unchanged, *samples = yield from self._request_fight_samples("Ranking levers", candidates, share)
        for entry, sample in zip(entries[:count], samples, strict=True):
            entry.changed += sample
            entry.unchanged += unchanged
        self.measurements = sorted(entries, key=self.compute_score_change_per_step, reverse=True)

    def _list_tuning_directions(self) -> Iterator[list[LeverSlopes]]:
        """Yield the preferred directions of change, and then broader ones to try if those fail.

        A lever is brief if it should not lengthen the fight: more offense, or less durability.
        """
        useful = [entry for entry in self.measurements if self.compute_score_change_per_step(entry) > 0]
        brief = [entry for entry in useful if entry.lever.adds_durability == (self.direction < 0)]
        prolonging = [entry for entry in useful if entry not in brief][:1] if brief else []
        step_limits = {entry.lever: self._get_lever_step_limit(entry) for entry in prolonging}
        mix = self._weigh_levers_by_effect(brief, MIXED_LEVER_COUNT)
        yield [
            self._chain_levers_by_rank(useful, {}),
            self._chain_levers_by_rank(
                [entry for entry in useful if entry in prolonging + brief], step_limits
            ),
            self._chain_levers_by_rank(brief, {}),
            mix | {lever: LeverSlope(self.direction, limit) for lever, limit in step_limits.items()},
        ]
        # Noise may have ranked these low, and some matter only together.
        broad_levers = [lever for lever in self.levers if lever.is_broad]
        yield [
            *(
                dict.fromkeys(broad_levers[:count], LeverSlope(self.direction))
                for count in BROAD_LEVER_COUNTS
            ),
            *(self._weigh_levers_by_effect(entries, MAX_COMBINED_LEVER_COUNT) for entries in (useful, brief)),
            *(
                mix
                | {entry.lever: LeverSlope(-self.direction * weight, weight * MAX_STEPS / MIN_MIXED_WEIGHT)}
                for entry in prolonging
                for weight in COUNTERWEIGHTS
            ),
        ]

    def _chain_levers_by_rank(
        self, entries: Sequence[LeverMeasurement], step_limits: Mapping[Lever, float]
    ) -> LeverSlopes:
        """Move each of the ranked `entries` only after those before it have reached their limits."""
        slopes: LeverSlopes = {}
        start_steps = 0.0
        for entry in self._omit_levers_sharing_fields(entries)[:MAX_COMBINED_LEVER_COUNT]:
            max_steps = step_limits.get(entry.lever, MAX_STEPS)
            slopes[entry.lever] = LeverSlope(self.direction, max_steps, start_steps)
            start_steps += max_steps
        return slopes

    def _get_lever_step_limit(self, entry: LeverMeasurement) -> float:
        """Return the steps of a lever that use up `ROUND_ALLOWANCE_SHARE` of the rounds below the limit."""
        allowance = ROUND_ALLOWANCE_SHARE * max(0, self.round_limit - self.samples[()].mean_rounds)
        rounds_per_step = entry.round_change / entry.lever.measure_mean_edit_size(entry.edits)
        return min(MAX_STEPS, allowance / rounds_per_step) if rounds_per_step > 0 else MAX_STEPS

    def _weigh_levers_by_effect(self, entries: Sequence[LeverMeasurement], count: int) -> LeverSlopes:
        """Weigh up to `count` of the ranked `entries` that share no field, relative to the first.

        Those whose weight would be below `MIN_MIXED_WEIGHT` are left out.
        """
        return {
            entry.lever: LeverSlope(self.direction * weight)
            for entry in self._omit_levers_sharing_fields(entries)[:count]
            if self.compute_score_change_per_step(entry) > 0
            and (
                weight := self.compute_score_change_per_step(entry)
                / self.compute_score_change_per_step(entries[0])
            )
            >= MIN_MIXED_WEIGHT
        }

    @staticmethod
    def _omit_levers_sharing_fields(entries: Iterable[LeverMeasurement]) -> list[LeverMeasurement]:
        """Return `entries` without those that share a field with an earlier one."""
        kept: list[LeverMeasurement] = []
        for entry in entries:
            if all(entry.lever.keys.isdisjoint(other.lever.keys) for other in kept):
                kept.append(entry)
        return kept

    def _start_tuning_path(self, slopes: LeverSlopes, base_edits: Edits = ()) -> TuningPath:
        """Build a path whose curve has the samples already taken of its candidates."""
        path = build_tuning_path(slopes, base_edits)
        for index, edits in enumerate(path.candidates):
            if edits in self.samples:
                path.curve.add_fight_sample(index, self.samples[edits])
        return path

    def _has_crossed_target_win_rate(self, sample: FightSample) -> bool:
        return (self.target_win_rate - sample.win_rate) * self.direction >= 0

    def _choose_next_candidate_to_sample(self, path: TuningPath) -> int | None:
        """Double the change until it crosses the target, then bisect. Return None if `path` is exhausted."""
        samples, positions = path.curve.samples, path.curve.positions
        high = min(
            (
                index
                for index, sample in samples.items()
                if index and self._has_crossed_target_win_rate(sample)
            ),
            default=None,
        )
        low = max(index for index in samples if high is None or index < high)
        if high is not None:
            return max(low + 1, path.find_index_nearest_position((positions[low] + positions[high]) / 2))
        if low == len(positions) - 1 or (
            low and samples[low].mean_rounds > ROUND_GROWTH_FACTOR * self.round_limit
        ):
            return None
        return max(low + 1, path.find_index_nearest_position(max(self.trial_steps, 2 * positions[low])))

    def _bracket_target_win_rate(self, slope_tables: Iterable[LeverSlopes]) -> SampleSearch[list[TuningPath]]:
        """Probe each direction, and return its path."""
        distinct_slopes = {tuple(slopes.items()): slopes for slopes in slope_tables if slopes}
        paths = list(map(self._start_tuning_path, distinct_slopes.values()))
        for _ in range(PROBE_COUNT):
            probes = [
                (path, index)
                for path in paths
                if (index := self._choose_next_candidate_to_sample(path)) is not None
            ]
            if not probes:
                break
            # Paths that start with the same lever share candidates.
            candidates = list(dict.fromkeys(path.candidates[index] for path, index in probes))
            samples = yield from self._request_fight_samples("Searching", candidates, PROBE_SHARE)
            for path, index in probes:
                path.curve.add_fight_sample(index, samples[candidates.index(path.candidates[index])])
        return paths

    def _converge_on_smallest_change(self, paths: Iterable[TuningPath]) -> SampleSearch[bool]:
        """Try the `paths` that reach the target within the round limit, smallest change first."""
        ranked, round_limit = [], self.round_limit * (PROBE_ROUND_SLACK if self.is_limit_relaxed else 1)
        for path in paths:
            index, estimate = path.curve.find_index_nearest_win_rate(self.target_win_rate)
            has_crossed = any(map(self._has_crossed_target_win_rate, path.curve.samples.values()))
            is_reachable = has_crossed or is_win_rate_within_tolerance(
                estimate, self.target_win_rate, WIN_RATE_TOLERANCE
            )
            if is_reachable and path.curve.estimate_mean_rounds(index) <= round_limit:
                ranked.append((path.measure_candidate_edit_size(index), path))
        for _, path in sorted(ranked, key=lambda item: item[0])[:MAX_REFINED_PATHS]:
            if (yield from self._converge_on_target_win_rate(path)):
                return True
        return False

    def _sample_candidate_nearest_target(
        self, path: TuningPath, stage: Stage, share: float
    ) -> SampleSearch[FightSample]:
        index, _ = path.curve.find_index_nearest_win_rate(self.target_win_rate)
        self.edits = path.candidates[index]
        (sample,) = yield from self._request_fight_samples(stage, [self.edits], share)
        path.curve.add_fight_sample(index, sample)
        return sample

    def _refine_win_rate_estimates(self, path: TuningPath) -> SampleSearch[bool]:
        """Sample near the target. Return False as soon as the fights there exceed the round limit."""
        for _ in range(REFINEMENT_COUNT):
            yield from self._sample_candidate_nearest_target(path, "Refining", REFINEMENT_SHARE)
            index, _ = path.curve.find_index_nearest_win_rate(self.target_win_rate)
            if path.curve.estimate_mean_rounds(index) > self.round_limit:
                return False
        return True

    def _build_fine_tuning_path(self, base_edits: Edits, estimate: float) -> TuningPath | None:
        """Return a path from `base_edits` toward the target on the best finely divided lever left, if any."""
        direction, used_keys = 1 if estimate > self.target_win_rate else -1, {edit.key for edit in base_edits}
        strong_levers = self._weigh_levers_by_effect(self.measurements, len(self.measurements))
        broad_levers = [lever for lever in self.levers if lever.is_broad]
        for lever in (*strong_levers, *broad_levers, *(entry.lever for entry in self.measurements)):
            if used_keys.isdisjoint(lever.keys):
                path = self._start_tuning_path({lever: LeverSlope(direction)}, base_edits)
                if path.find_index_nearest_position(1) >= MIN_FINE_VALUE_COUNT:
                    return path
        return None

    def _converge_on_target_win_rate(self, path: TuningPath) -> SampleSearch[bool]:
        """Refine and confirm a candidate of `path`. Return False if `path` has none near the target."""
        if not (yield from self._refine_win_rate_estimates(path)):
            return False
        index, estimate = path.curve.find_index_nearest_win_rate(self.target_win_rate)
        if not is_win_rate_within_tolerance(
            estimate, self.target_win_rate, MAX_ESTIMATED_MISS
        ):  # adjacent values straddle it
            if path.candidates[index] not in self.samples:
                yield from self._sample_candidate_nearest_target(path, "Refining", REFINEMENT_SHARE)
            if correction := self._build_fine_tuning_path(path.candidates[index], estimate):
                path, index = correction, correction.find_index_nearest_position(1)
                (sample,) = yield from self._request_fight_samples(
                    "Refining", [path.candidates[index]], REFINEMENT_SHARE
                )
                path.curve.add_fight_sample(index, sample)
                if not (yield from self._refine_win_rate_estimates(path)):
                    return False
            _, estimate = path.curve.find_index_nearest_win_rate(self.target_win_rate)
            if not is_win_rate_within_tolerance(estimate, self.target_win_rate, WIN_RATE_TOLERANCE):
                return False
        for _ in range(MAX_CONFIRMATION_COUNT):
            sample = yield from self._sample_candidate_nearest_target(path, "Confirming", 1)
            if is_win_rate_within_tolerance(sample.win_rate, self.target_win_rate, RETRY_THRESHOLD):
                break
        is_on_target = is_win_rate_within_tolerance(sample.win_rate, self.target_win_rate, WIN_RATE_TOLERANCE)
        if sample.mean_rounds > self.round_limit:
            return False
        self.status = "reached" if is_on_target else "missed"
        return True
