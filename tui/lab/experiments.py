"""The base of all experiments, which is one run, and the paired ones: a comparison and a ladder."""

from collections.abc import Generator, Sequence
from contextlib import closing

from attrs import Factory, define, frozen

from ai.playtest import report
from ai.playtest.fight_simulation import BatchResult, simulate_fights
from ai.playtest.report import Report
from ai.playtest.statistics import PairedComparison, SimulationStatistics
from tui.lab.simulation_config import SimulationConfig

SAMPLED_SEED_COUNT = 30
POLICY_KEYS_BY_ROLE = frozendict(team="team-ai", hero="hero-ai", foes="foe-ai")
type BatchLogs = Generator[str]  # the event log of each batch, as it finishes


@frozen
class ExperimentPoint:
    """One simulated config and its statistics so far."""

    label: str
    config: SimulationConfig
    statistics: SimulationStatistics

    def build_report(self) -> Report:
        config, summary_fields = self.config, report.build_summary_report(self.statistics)
        for seed_report in summary_fields["seeds"].values():
            seed_report["command"] = config.format_reproduction_command(seed_report["seed"])
        skirmish = config.skirmish
        return {
            "encounter": skirmish.encounter,
            "rules": skirmish.rules,
            "level": skirmish.level,
            "grade": skirmish.difficulty,
            "seed": skirmish.seed,
            "packs": [str(path) for path in config.library.packs],
            "policies": {
                "team": config.team_ai,
                "hero": config.hero_ai or config.team_ai,
                "foes": config.foe_ai,
            },
            **summary_fields,
        }


def _are_configs_equivalent(first: SimulationConfig, second: SimulationConfig) -> bool:
    def get_rules_and_policies(config: SimulationConfig) -> object:
        return (
            config.library.rules[config.skirmish.rules].config,
            config.team_ai,
            config.foe_ai,
            config.hero_ai,
        )

    seeds = range(first.skirmish.seed, first.skirmish.seed + SAMPLED_SEED_COUNT)
    return get_rules_and_policies(first) == get_rules_and_policies(second) and all(
        first.build_scenario(seed) == second.build_scenario(seed) for seed in seeds
    )


@define
class Experiment:
    """One run. Iterating `run_simulation_batches` fills `points`; `build_report` accepts partial results."""

    config: SimulationConfig
    fights_per_point: int
    job_count: int
    log_events: bool = False
    points: list[ExperimentPoint] = Factory(list)
    notes: list[str] = Factory(list)
    paired_statistics: PairedComparison = Factory(lambda: PairedComparison([]))
    planned_fight_count: int = 0
    played_fight_count: int = 0
    stage: str = ""  # the current part of an experiment that has several

    @property
    def ordered_experiment_points(self) -> list[ExperimentPoint]:
        return self.points

    @property
    def experiment_point_for_replays(self) -> ExperimentPoint:
        """The point whose fights `--replays` saves."""
        return self.points[0]

    def run_simulation_batches(self) -> BatchLogs:
        return self._simulate_experiment_points([("", self.config)])

    def _simulate_experiment_points(
        self, labeled_configs: Sequence[tuple[str, SimulationConfig]], fight_count: int | None = None
    ) -> BatchLogs:
        """Append a point for each config at once. Iterating the result plays their fights."""
        configs = [config for _, config in labeled_configs]
        batches = self._simulate_configs(configs, fight_count or self.fights_per_point)
        self.points += [
            ExperimentPoint(*labeled_config, statistics)
            for labeled_config, statistics in zip(
                labeled_configs, self.paired_statistics.statistics, strict=True
            )
        ]
        return batches

    def _simulate_configs(
        self, configs: Sequence[SimulationConfig], fight_count: int, reserved_fight_count: int = 0
    ) -> BatchLogs:
        """Reset `paired_statistics` for `configs`. `reserved_fight_count` more fights will follow."""
        fight_configs = [config.build_simulator_config(log_events=self.log_events) for config in configs]
        required_count = self.played_fight_count + len(configs) * fight_count + reserved_fight_count
        self.planned_fight_count = max(self.planned_fight_count, required_count)
        self.paired_statistics = PairedComparison.create_empty_statistics(len(configs))
        return self._merge_simulation_batches(simulate_fights(fight_configs, fight_count, self.job_count))

    def _merge_simulation_batches(self, batches: Generator[BatchResult]) -> BatchLogs:
        with closing(batches):
            for batch_result, batch_log in batches:
                self.paired_statistics.merge_statistics_from(batch_result)
                self.played_fight_count += sum(
                    statistics.fight_count for statistics in batch_result.statistics
                )
                yield batch_log

    def _warn_if_configs_equivalent(
        self, first: SimulationConfig, second: SimulationConfig, subject: str = "That"
    ) -> None:
        if _are_configs_equivalent(first, second):
            self.notes.append(
                f"{subject} changes nothing in the first {SAMPLED_SEED_COUNT} fights: is it in them?"
            )

    def build_report(self) -> Report:
        return self.points[0].build_report()


@define(kw_only=True)
class ComparisonExperiment(Experiment):
    """Plays `config` and a copy with the (key, value) `changes` on the same seeds."""

    changes: Sequence[tuple[str, str]]

    def run_simulation_batches(self) -> BatchLogs:
        changed_config = self.config
        for key, value in self.changes:
            changed_config = changed_config.apply_override(key, value)
        self._warn_if_configs_equivalent(self.config, changed_config)
        return self._simulate_experiment_points([("A", self.config), ("B", changed_config)])

    def build_report(self) -> Report:
        first, second = (point.build_report() for point in self.points)
        changes = [f"{key}={value}" for key, value in self.changes]
        comparison = {
            "a": first,
            "b": second,
            "changes": changes,
            "difference": report.build_comparison_report(self.paired_statistics),
        }
        return comparison | {"notes": self.notes}


@define(kw_only=True)
class LadderExperiment(Experiment):
    """Plays `config` on the same seeds with each of `policy_names` in `role`: team, hero or foes."""

    policy_names: Sequence[str]
    role: str = "team"

    def run_simulation_batches(self) -> BatchLogs:
        key = POLICY_KEYS_BY_ROLE[self.role]
        return self._simulate_experiment_points(
            [(name, self.config.apply_override(key, name)) for name in self.policy_names]
        )

    def build_report(self) -> Report:
        entries = [
            {
                "name": point.label,
                **point.build_report(),
                "difference": report.build_comparison_report(self.paired_statistics, index)
                if index
                else None,
            }
            for index, point in enumerate(self.points)
        ]
        return {"role": self.role, "policies": entries}
