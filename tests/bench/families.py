"""Compares the weapon families: `python -m tests.bench.families [FIGHT_COUNT] [FAMILY...]`.

Every hero gets one family, and none in the other form. The fights are generated, at `hard`.
"""

import sys
from functools import partial

from attrs import evolve

from ai.playtest.fight_simulation import FightSimulationConfig
from content.factories.skirmish import build_skirmish_scenario
from content.library import load_builtin_library
from engine.model.entities import PLAYER_FACTION
from engine.setup.skirmish_config import SkirmishConfig

DEFAULT_FIGHT_COUNT = 100
CONTROL_RANGE_FEET = 60


def build_library(form, family_id):
    """Return a library whose heroes have only `family_id`. Under `d6`, `form` is in hand and deals 2d6."""
    library = load_builtin_library().copy_library()
    feet = (library.families[family_id].range if family_id else 0) or CONTROL_RANGE_FEET
    for hero_id in {
        hero_id for team in library.teams.values() if not team.rivals for hero_id in team.members
    }:
        hero = library.heroes[hero_id]
        families = {"melee_family": "", "ranged_family": "", f"{form}_family": family_id}
        sheet = evolve(hero.d6, mode=form, keen="melee" if form == "ranged" else "ranged", range=feet)
        library.heroes[hero_id] = evolve(hero, weapon=evolve(hero.weapon, **families), d6=sheet)
    return library


def build_scenario(library, rules_id, seed):
    return build_skirmish_scenario(library, SkirmishConfig(rules_id, seed, difficulty="hard"))


def measure_win_rate(library, rules_id, fight_count):
    config = FightSimulationConfig(library.rules[rules_id], partial(build_scenario, library, rules_id), 0)
    outcomes = [
        config.play_fight(config.build_scenario(seed), seed, [], {}).fight.outcome
        for seed in range(fight_count)
    ]
    return sum(outcome.winner == PLAYER_FACTION for outcome in outcomes) / fight_count


def print_win_rates(fight_count, selected_ids):
    families = load_builtin_library().families
    for form in ("melee", "ranged"):
        for family_id in ("", *(key for key, family in families.items() if family.form == form)):
            if selected_ids and family_id not in selected_ids:
                continue
            library = build_library(form, family_id)
            rates = [
                f"{rules_id} {measure_win_rate(library, rules_id, fight_count):4.0%}"
                for rules_id in library.rules
            ]
            print(f"{form:7}{family_id or 'none':13}", *rates, flush=True)


if __name__ == "__main__":
    print_win_rates(int(sys.argv[1]) if sys.argv[1:] else DEFAULT_FIGHT_COUNT, sys.argv[2:])
