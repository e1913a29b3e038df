"""Engine throughput against catanatron: python -m tests.bench.throughput [COMPILED_DIRECTORY]"""

import gc
import json
import subprocess
import sys
from collections import defaultdict
from contextlib import ExitStack
from pathlib import Path
from statistics import median
from time import process_time

from catanatron import Color, Game, RandomPlayer

from ai.playtest.autoplay import assign_policies, play_automated_fight
from content.factories.skirmish import build_skirmish_scenario
from content.library import load_builtin_library
from engine.setup.skirmish_config import SkirmishConfig
from engine.systems.common_actions import EndTurnAction
from tests.bench.balance import print_table_row
from tui import gc_tuning
from tui.cli.installation_info import is_engine_compiled

SEED = 2_000_000
REPEAT_COUNT = 5  # measurements are interleaved, so that machine load affects all engines equally
FIGHT_COUNTS = {"random": 100, "tactician": 60}
WORKER_FLAG = "--worker"


def measure_catanatron_rate(seeds):
    start_time = process_time()
    games = [Game([RandomPlayer(color) for color in Color], seed=seed) for seed in seeds]
    for game in games:
        game.play()
    return sum(len(game.state.actions) for game in games) / (process_time() - start_time)


def measure_engine_rates(rules, policy, seeds, transform=lambda scenario: scenario, **options):
    """Return actions per CPU second, fights per second, actions per fight and the end-turn fraction."""
    library = load_builtin_library()
    scenarios = [
        transform(build_skirmish_scenario(library, SkirmishConfig(rules, seed, **options))) for seed in seeds
    ]
    action_count = end_turn_count = seconds = 0
    for seed, scenario in zip(seeds, scenarios, strict=True):
        start_time = process_time()
        runner = play_automated_fight(
            library.rules[rules], scenario, seed, controllers=assign_policies(scenario, policy, policy)
        )
        seconds += process_time() - start_time
        action_count += len(runner.action_history)
        end_turn_count += sum(isinstance(action, EndTurnAction) for action in runner.action_history)
    return (
        action_count / seconds,
        len(seeds) / seconds,
        action_count / len(seeds),
        end_turn_count / action_count,
    )


def serve_measurements():
    """For each first seed on standard input, print the rates of the imported build, keyed by row label."""
    build_name = "compiled" if is_engine_compiled() else "pure"
    for first_seed in map(int, sys.stdin):
        rates = {
            f"`{rules}`, `{policy}`, {build_name}": measure_engine_rates(
                rules, policy, range(first_seed, first_seed + fight_count)
            )
            for rules in load_builtin_library().rules
            for policy, fight_count in FIGHT_COUNTS.items()
        }
        print(json.dumps(rates), flush=True)


def print_throughput(build_directories):
    command = [sys.executable, "-m", "tests.bench.throughput", WORKER_FLAG]
    catanatron_rates, runs = [], defaultdict(list)
    with ExitStack() as stack:
        workers = [
            stack.enter_context(
                subprocess.Popen(
                    command, cwd=directory, stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True
                )
            )
            for directory in build_directories
        ]
        for first_seed in range(SEED, SEED + 100 * REPEAT_COUNT, 100):
            catanatron_rates.append(measure_catanatron_rate(range(first_seed, first_seed + 20)))
            for worker in workers:
                print(first_seed, file=worker.stdin, flush=True)
                for label, rates in json.loads(worker.stdout.readline()).items():
                    runs[label].append(rates)
    print_table_row("catanatron, random", f"{median(catanatron_rates):,.0f}", "", "", "", "")
    for label, results in runs.items():
        rate, fights_per_second, actions_per_fight, end_turn_fraction = map(
            median, zip(*results, strict=True)
        )
        print_table_row(
            label,
            f"{rate:,.0f}",
            f"{rate / median(catanatron_rates):.2f}×",
            f"{fights_per_second:.0f}",
            f"{actions_per_fight:.0f}",
            f"{end_turn_fraction:.0%}",
        )


if __name__ == "__main__":
    gc.set_threshold(gc_tuning.GC_THRESHOLD)  # as `remnant` does; it also applies to catanatron
    if WORKER_FLAG in sys.argv:
        serve_measurements()
    else:
        print_throughput([Path(__file__).parents[2], *sys.argv[1:]])
