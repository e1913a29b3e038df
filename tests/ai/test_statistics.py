"""Fight statistics read event and profile fields, not display text."""

from attrs import evolve

from ai.playtest.autoplay import assign_policies, play_automated_fight
from ai.playtest.report import build_summary_report
from ai.playtest.statistics import SimulationStatistics
from content.factories.skirmish import build_skirmish_scenario
from content.library import load_builtin_library
from engine.model.events import ResourceSpentEvent
from engine.model.state import FightOutcome
from engine.setup.skirmish_config import SkirmishConfig


def play_pack_fight():
    library = load_builtin_library()
    scenario = build_skirmish_scenario(library, SkirmishConfig("d6", 1, "the-pack"))
    controllers = assign_policies(scenario, team_ai="brawler", foe_ai="brawler")
    return play_automated_fight(library.rules["d6"], scenario, seed=1, controllers=controllers)


def test_copies_are_grouped_regardless_of_display_name():
    runner, statistics = play_pack_fight(), SimulationStatistics()
    profiles = runner.fight.profiles
    copy_ids = [entity_id for entity_id, profile in profiles.items() if profile.id == "beowolf"]
    for entity_id in copy_ids:
        profiles[entity_id] = evolve(profiles[entity_id], name=f"#{entity_id}")
    statistics.add_fight(runner, [])
    assert statistics.combatant_metrics[(1, "Beowolf"), "appearances"] == len(copy_ids) > 1


def test_dust_is_counted_by_kind_regardless_of_resource_text():
    statistics = SimulationStatistics()
    events = [
        ResourceSpentEvent("d6.dust.spend", actor=0, resource="cartridges", amount=2, dust_kind="hard-light"),
        ResourceSpentEvent("d6.aura", actor=0, resource="Aura", amount=5),
    ]
    statistics.add_fight(play_pack_fight(), events)
    assert statistics.dust == {"hard light": 2}


def test_wins_by_elimination_excludes_wins_with_enemy_remaining():
    runner, statistics, total = play_pack_fight(), SimulationStatistics(), SimulationStatistics()
    fight = runner.fight
    fight.outcome, fight.arrivals = FightOutcome("Victory", "", winner=0), {}
    foe_id = min(fight.monsters)
    for remaining_foes in ({foe_id: 0}, {}):
        fight.at, fight.defeat_states = remaining_foes, {}
        fight.rebuild_entity_indexes()
        statistics.add_fight(runner, [])
    total.merge_statistics_from(statistics)
    report = build_summary_report(total)
    assert (report["wins"], report["wins_by_elimination"]) == (2, 1)
