"""How the engine scales: python -m tests.bench.speed [--brief]"""

import gc
import subprocess
import sys
from argparse import ArgumentParser
from functools import partial
from pathlib import Path
from statistics import median
from tempfile import TemporaryDirectory
from time import perf_counter, process_time
from timeit import timeit

from attrs import evolve

from ai.playtest.autoplay import assign_policies
from content.factories.skirmish import build_skirmish_scenario
from content.library import ContentSources, load_builtin_library
from content.loading import packs
from engine.d6 import combo
from engine.d6.attack import AttackAction
from engine.d6.dust import Cartridge
from engine.dice import rolls
from engine.grid.board import Board
from engine.offers import menu_for
from engine.runner import FightRunner
from engine.setup.skirmish_config import SkirmishConfig
from engine.systems import damage_forecast
from tests.bench.balance import print_table_row
from tests.bench.throughput import REPEAT_COUNT, SEED, measure_engine_rates
from tests.support.d6_combatants import build_fight, build_grimm, build_hero
from tui import gc_tuning

EXECUTABLE_PATH = Path(sys.executable).with_name("remnant")


def measure_command_seconds(*arguments):
    start_time = perf_counter()
    subprocess.run([EXECUTABLE_PATH, *arguments], check=True, capture_output=True)
    return perf_counter() - start_time


def measure_parallel_speedup(rules, fight_count):
    run = partial(
        measure_command_seconds, "sim", f"--rules={rules}", f"--fights={fight_count}", f"--seed={SEED}"
    )
    return f"{median(run('--jobs=1') / run('--jobs=2') for _ in range(3)):.2f}×"


def start_runner(rules, scenario):
    controllers = assign_policies(scenario, "random", "random")
    return FightRunner.start_fight(
        load_builtin_library().rules[rules], scenario, SEED, controllers=controllers
    )[0]


def measure_clone_time(rules):
    configs = (SkirmishConfig(rules, SEED, size=size) for size in range(4, 9))
    fights = (
        start_runner(rules, build_skirmish_scenario(load_builtin_library(), config)).fight
        for config in configs
    )
    fight = next(fight for fight in fights if len(fight.profiles) + len(fight.props) >= 12)
    return f"{timeit(fight.clone_state, number=20_000) / 20_000 * 1e6:.1f} µs"


def enlarge_map(scenario):
    """Return `scenario` in the corner of a map with about ten times the area."""
    rows = [(line * 3)[:63] for line in scenario.board.rows] * 4
    return evolve(scenario, board=Board("Wide", tuple(rows[:42])))


def measure_action_cost_ratio(rules, **overrides):
    """Return the cost of an action under `overrides`, relative to two heroes on a small map."""
    small_rate, large_rate = (
        measure_engine_rates(
            rules, "tactician", range(SEED, SEED + count), map="emerald-ridge", **{"size": 2} | extra
        )[0]
        for count, extra in ((40, {}), (5 if "size" in overrides else 40, overrides))
    )
    return f"{small_rate / large_rate:.1f}×"


def measure_uncached_time(function):
    for cached in (
        rolls.count_dice_outcomes_by_total,
        rolls._count_kept_dice_outcomes,
        rolls._compute_success_chance,
        damage_forecast.forecast_damage,
        damage_forecast._compute_damage_distribution,
    ):
        cached.cache_clear()
    start_time = perf_counter()
    function()
    return f"{(perf_counter() - start_time) * 1000:.1f} ms"


def measure_worst_case_odds(rules):
    """Time uncached odds: a four-way combo with 24 fire cartridges (d6), or a menu at Cool 8 (roc)."""
    if rules == "d6":
        combatants = {mark: build_hero(mark, loaded={"fire": 6}) for mark in "ABDF"}
        fixture = build_fight("ABDF.a", combatants | {"a": build_grimm(health=180, traits={"armoured": 2})})
        cartridges = (Cartridge("fire", 4),) * 6
        lead_attack = AttackAction(actor=0, target=4, dust=cartridges)
        fixture.apply_action(
            combo.build_combo(lead_attack, combo.list_combo_partner_attacks(fixture.fight, lead_attack))
        )
        for entity_id in (1, 2):
            fixture.apply_action(combo.JoinComboAction(entity_id, cartridges))
        return measure_uncached_time(
            partial(combo.JoinComboAction(actor=3, dust=cartridges).build_preview, fixture.fight)
        )
    scenario = evolve(
        build_skirmish_scenario(load_builtin_library(), SkirmishConfig(rules, SEED, "the-pack")),
        ambush_side=0,
    )
    runner = start_runner(rules, scenario)
    while runner.fight.stack:
        runner.apply_action(runner.fight.stack[-1].get_default_action(runner.fight))
    runner.fight.cool = 8
    return measure_uncached_time(partial(menu_for, runner.fight, 0))


def measure_pack_load_ratio():
    foe_template = (
        '[foes.f{0}]\nname = "F{0}"\nd6.health = 9\nabilities = [{{ name = "bite", damage = 2 }}]\n'
    )
    foe_template += "roc = {{ health = 9, speed = 9, defense = 9, attack = 9, special = 9 }}\n"

    def measure_load_seconds(count):
        with TemporaryDirectory() as directory:
            Path(directory, "foes.toml").write_text(
                "".join(foe_template.format(index) for index in range(count))
            )
            load = partial(packs.load_library, ContentSources(None, (Path(directory),)), strict=True)
            return timeit(load, timer=process_time, number=1)

    return (
        f"{median(measure_load_seconds(1500) / measure_load_seconds(150) for _ in range(REPEAT_COUNT)):.1f}×"
    )


def main():
    parser = ArgumentParser(description=__doc__)
    parser.add_argument("--brief", action="store_true", help="one ruleset, and few fights for `--jobs`")
    is_brief = parser.parse_args().brief
    ruleset_ids = list(load_builtin_library().rules)[: 1 if is_brief else None]
    gc.set_threshold(gc_tuning.GC_THRESHOLD)  # as `remnant` does
    for name, measure in {
        "`--jobs 2` against `--jobs 1`": partial(
            measure_parallel_speedup, fight_count=8 if is_brief else 800
        ),
        "Cloning a state": measure_clone_time,
        "Exact odds for the worst menu": measure_worst_case_odds,
        "Ten times the combatants": partial(measure_action_cost_ratio, size=20),
        "Ten times the map": partial(measure_action_cost_ratio, transform=enlarge_map),
    }.items():
        print_table_row(name, *map(measure, ruleset_ids))
    print_table_row("Ten times the pack", measure_pack_load_ratio())


if __name__ == "__main__":
    main()
