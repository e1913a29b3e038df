"""Simulates fights in parallel. Results do not depend on the number of workers."""

import os
from collections.abc import Callable, Generator, Sequence
from contextlib import closing
from functools import partial
from time import process_time

from attrs import frozen

from ai.playtest.autoplay import assign_policies, play_automated_fight
from ai.playtest.event_log import format_event_json_line
from ai.playtest.process_pool import map_in_processes
from ai.playtest.statistics import PairedComparison
from ai.policies.defaults import DEFAULT_POLICY
from ai.policies.protocol import PolicyFactory
from ai.policies.registry import load_plugin_policies
from engine.model.entities import PLAYER_FACTION
from engine.model.events import Event
from engine.model.ruleset import Ruleset
from engine.model.scenario import Scenario
from engine.runner import FightRunner

MAX_BATCH_SIZE = 10
type BatchResult = tuple[PairedComparison, str]


@frozen
class FightSimulationConfig:
    """`build_scenario` maps a seed to a scenario. It must be picklable, because workers receive it."""

    rules: Ruleset
    build_scenario: Callable[[int], Scenario]
    seed: int
    team_ai: str = DEFAULT_POLICY
    foe_ai: str = DEFAULT_POLICY
    hero_ai: str | None = None
    log_events: bool = False

    def load_configured_policy_plugins(self) -> dict[str, PolicyFactory]:
        return load_plugin_policies(self.team_ai, self.foe_ai, self.hero_ai or DEFAULT_POLICY)

    def play_fight(
        self,
        scenario: Scenario,
        seed: int,
        events: list[Event],
        plugins: dict[str, PolicyFactory],
        action_offsets: set[int] | None = None,
    ) -> FightRunner:
        controllers = assign_policies(scenario, self.team_ai, self.foe_ai, hero_ai=self.hero_ai)
        return play_automated_fight(
            self.rules,
            scenario,
            seed,
            controllers=controllers,
            events=events,
            plugins=plugins,
            action_offsets=action_offsets,
        )


def count_available_cpus() -> int:
    return os.process_cpu_count() or 1


def simulate_fight_batch(configs: Sequence[FightSimulationConfig], fight_indexes: range) -> BatchResult:
    """Play `fight_indexes` under each config. Return the statistics and the JSON event log, if enabled."""
    comparison, lines = PairedComparison.create_empty_statistics(len(configs)), list[str]()
    plugins = {
        name: policy for config in configs for name, policy in config.load_configured_policy_plugins().items()
    }
    for fight_index in fight_indexes:
        won = []
        for index, (config, statistics) in enumerate(zip(configs, comparison.statistics, strict=True)):
            seed, events, action_offsets = config.seed + fight_index, list[Event](), set[int]()
            scenario, start_time = config.build_scenario(seed), process_time()
            fight_runner = config.play_fight(
                scenario, seed, events, plugins=plugins, action_offsets=action_offsets
            )
            statistics.cpu_seconds += process_time() - start_time
            statistics.add_fight(fight_runner, events, action_offsets)
            outcome = fight_runner.fight.outcome
            won.append(outcome is not None and outcome.winner == PLAYER_FACTION)
            if index and won[index] != won[index - 1]:
                comparison.flipped_seed_counts[index, won[index]] += 1
            if config.log_events:
                lines += [format_event_json_line(fight_runner.fight, fight_index, event) for event in events]
    return comparison, "".join(lines)


def simulate_fights(
    configs: Sequence[FightSimulationConfig], fight_count: int, job_count: int
) -> Generator[BatchResult]:
    """Yield batches in fight order, and empty batches while waiting so that the caller can cancel."""
    batch_size = (
        1 if job_count == 1 else max(1, min(MAX_BATCH_SIZE // len(configs), fight_count // (job_count * 40)))
    )
    tasks = [
        range(start, min(fight_count, start + batch_size)) for start in range(0, fight_count, batch_size)
    ]
    with closing(map_in_processes(partial(simulate_fight_batch, configs), tasks, job_count)) as batches:
        for batch in batches:
            yield batch or (PairedComparison.create_empty_statistics(len(configs)), "")
