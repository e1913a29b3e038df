"""The nemesis's memory, lost parts, tricks and strength."""

from collections import Counter

import pytest
from attrs import evolve

from content.library import load_builtin_library
from engine.campaign.fight_statistics import FightStatistics
from engine.campaign.frontier.job_board import build_finale_job_offer
from engine.campaign.frontier.nemesis import compute_finale_strength_percent, remove_foe_parts
from engine.campaign.frontier.region_prompt import TakeJobDecision
from engine.campaign.personal.fight_highlights import Highlight
from engine.campaign.personal.history import HeroDeed
from engine.runner import FightRunner
from engine.setup.encounter import Encounter
from engine.setup.scenario_builder import build_scenario
from engine.systems.body_parts import get_body_part
from tests.support.campaign_fixture import RULESET_IDS, conclude_fight, get_page_text, open_pending_fight
from tests.support.frontier_fixture import (
    advance_to_region,
    build_frontier_content,
    start_first_week,
    take_job,
)


def start_week_against(nemesis_id, rules="d6"):
    runner = start_first_week(rules)
    region = runner.campaign.region
    runner.campaign.frontier = region.replace_nemesis(
        nemesis_id=nemesis_id, name="Old Test", trick_order=tuple(range(6))
    )
    return runner


def find_nemesis(scenario):
    return next(
        member.combatant for member in scenario.participants if member.combatant.profile.name == "Old Test"
    )


@pytest.mark.parametrize("rules", RULESET_IDS)
def test_nemesis_is_changed_by_an_encounter(rules):
    runner = start_week_against("shepherd", rules)
    take_job(runner, "fresh-trail", 1)
    before, fight = find_nemesis(runner.build_scenario()), open_pending_fight(runner).fight
    fight.health[next(part_id for part_id in fight.parts if get_body_part(fight, part_id).name == "bell")] = 0
    conclude_fight(runner, fight=fight)
    take_job(advance_to_region(runner), "live-bait", 2)
    after = find_nemesis(runner.build_scenario())
    assert [part.name for part in after.monster.parts] == ["fleece"]
    assert {ability.name for ability in before.monster.abilities} - {
        a.name for a in after.monster.abilities
    } == {"toll"}
    assert after.monster.abilities[-1].name == "stampede"
    assert f"It has not forgotten {runner.campaign.region.sites[1].name}." in get_page_text(runner)


def test_no_hero_is_credited_with_finishing_a_nemesis_that_escapes():
    runner = start_week_against("shepherd")
    take_job(runner, "fresh-trail", 1)
    highlights = (Highlight(0, HeroDeed("boss", foe="Old Test"), 0),)
    conclude_fight(runner, statistics=FightStatistics(Counter(), Counter(), Counter(), highlights))
    assert runner.campaign.heroes[0].history.find_deed("boss") is None
    assert runner.campaign.region.nemesis.defeat_count == 1


def test_removing_a_part_updates_what_refers_to_it():
    content = build_frontier_content()
    foe = content.catalog.foes["auger"].foe
    maimed = remove_foe_parts(content.rules, foe, ["drill", "hatch"])
    (boiler,) = maimed.monster.parts
    assert boiler.behind == ""
    assert [maimed.monster.abilities[index].name for index in boiler.ability_indexes] == [
        "blowout",
        "rupture",
    ]


@pytest.mark.parametrize("nemesis_id", load_builtin_library().nemeses)
def test_finale_starts_with_every_trick_and_no_parts(nemesis_id):
    runner = start_week_against(nemesis_id, "roc")
    campaign = runner.campaign
    part_names = tuple(
        part.name for part in campaign.content.catalog.foes[campaign.nemesis_spec.foe].foe.monster.parts
    )
    campaign.frontier = campaign.region.replace_nemesis(trick_count=6, broken_parts=part_names)
    campaign.update_region(offers=(build_finale_job_offer(campaign),))
    runner.apply_decision(TakeJobDecision(campaign.region.offers[0]))
    scenario = runner.build_scenario()
    controllers = dict.fromkeys(range(len(scenario.participants)), "tactician")
    assert not FightRunner.start_fight(campaign.content.rules, scenario, 0, controllers=controllers)[
        0
    ].fight.parts
    assert find_nemesis(scenario).monster.traits["frenzied"] == 1
    assert any(member.round == 2 for member in scenario.participants)


def test_what_was_ignored_strengthens_the_finale():
    runner = start_week_against("racketeer")
    campaign = runner.campaign
    campaign.update_region(offers=(build_finale_job_offer(campaign),))
    runner.apply_decision(TakeJobDecision(campaign.region.offers[0]))
    strength, health = (
        compute_finale_strength_percent(campaign),
        find_nemesis(runner.build_scenario()).stats.health,
    )
    campaign.frontier = campaign.region.replace_nemesis(completed_step_count=2).replace_site(
        1, status="fallen"
    )
    assert compute_finale_strength_percent(campaign) == strength + 2 * 15 + 16
    expected_health = health * (strength + 46) / strength
    assert find_nemesis(runner.build_scenario()).stats.health == pytest.approx(expected_health, abs=2)


def test_strength_raises_the_defense_of_the_nemesis_under_rule_of_cool():
    runner = start_week_against("racketeer", "roc")
    campaign = runner.campaign
    campaign.content = evolve(campaign.content, spec=evolve(campaign.content.spec, challenges={}))
    campaign.update_region(offers=(build_finale_job_offer(campaign),))
    runner.apply_decision(TakeJobDecision(campaign.region.offers[0]))
    defense = find_nemesis(runner.build_scenario()).stats.defense
    campaign.frontier = campaign.region.replace_nemesis(completed_step_count=4)
    assert find_nemesis(runner.build_scenario()).stats.defense == defense + 6


def test_generated_fights_never_include_a_unique_foe():
    runner = start_first_week()
    content = runner.campaign.content
    take_job(runner, "night-howls")
    party = [member.combatant for member in runner.build_scenario().participants[:4]]
    catalog = evolve(
        content.catalog, foes={name: content.catalog.foes[name] for name in ("oathbreaker", "thug")}
    )
    for seed in range(20):
        scenario = build_scenario(
            catalog, content.rules, Encounter("", kind="criminal"), "", party, 1, "deadly", seed
        )
        assert {member.combatant.profile.id for member in scenario.participants[4:]} == {"thug"}
