"""The `semblances` part of `tests.bench.balance`: the win rate of each preset. See docs/balance.md."""

from functools import cache, partial
from statistics import median

from attrs import evolve

from ai.playtest.autoplay import assign_policies, play_automated_fight
from ai.playtest.fight_simulation import count_available_cpus
from ai.playtest.process_pool import map_in_processes
from content.factories.combatants import build_semblance_effects
from content.factories.skirmish import build_skirmish_scenario
from content.library import load_builtin_library
from engine.model.entities import PLAYER_FACTION
from engine.model.events import AbilityUsedEvent
from engine.setup.character_spec import build_semblance
from engine.setup.skirmish_config import SkirmishConfig

DEFAULT_FIGHT_COUNT = 200
MAX_POINTS_FROM_MEDIAN = 10


@cache
def list_presets():
    return [preset for options in load_builtin_library().creation.values() for preset in options.semblances]


def replace_hero_semblance(scenario, semblance):
    hero, *others = scenario.participants
    combatant = evolve(hero.combatant, loadout=evolve(hero.combatant.loadout, semblance=semblance))
    return evolve(scenario, participants=(evolve(hero, combatant=combatant), *others))


def count_preset_results(rules_id, level, presets, seed):
    """Play one `hard` fight with each preset given to one hero. Return (won, weak uses, strong uses)."""
    library, results = load_builtin_library(), []
    config = SkirmishConfig(rules_id, seed, level=level, difficulty="hard", hero=seed)
    scenario = build_skirmish_scenario(library, config)
    controllers = assign_policies(scenario, "tactician", "tactician")
    for preset in presets:
        semblance = build_semblance(preset, build_semblance_effects(library, rules_id), library.modifiers)
        events = []
        fight = play_automated_fight(
            library.rules[rules_id], replace_hero_semblance(scenario, semblance), seed, controllers, events
        ).fight
        names = [
            event.name
            for event in events
            if isinstance(event, AbilityUsedEvent) and event.actor == 0 and not event.also
        ]
        uses = names.count(semblance.weak.name), names.count(semblance.strong.name)
        results.append((fight.outcome.winner == PLAYER_FACTION, *uses))
    return results


def measure_semblance_presets(args, rules_id):
    seeds = list(range(args.seed, args.seed + (args.fights or DEFAULT_FIGHT_COUNT)))
    for level in args.level or (1,):
        batches = map_in_processes(
            partial(count_preset_results, rules_id, level, list_presets()),
            seeds,
            args.jobs or count_available_cpus(),
        )
        means = [
            [sum(column) / len(seeds) for column in zip(*preset_results, strict=True)]
            for preset_results in zip(*filter(None, batches), strict=True)
        ]
        median_rate = median(win_rate for win_rate, _, _ in means)
        print(f"{rules_id}, level {level}, {len(seeds)} paired seeds: median {median_rate:.1%}")
        for preset, (win_rate, weak_uses, strong_uses) in zip(list_presets(), means, strict=True):
            points = 100 * (win_rate - median_rate)
            verdict = "  OUTSIDE THE TARGET" if abs(points) > MAX_POINTS_FROM_MEDIAN else ""
            uses = f"uses a fight: weak {weak_uses:.2f}, strong {strong_uses:.2f}"
            print(f"  {preset.name:14}{win_rate:6.1%} {points:+5.1f}  {uses}{verdict}")
