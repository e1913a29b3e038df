"""The time between a hero's death and the recruit's arrival."""

from collections import Counter

import pytest

from engine.campaign.fight_statistics import FightStatistics
from engine.campaign.frontier.job_board import build_finale_job_offer
from engine.campaign.frontier.region_prompt import TakeJobDecision
from engine.campaign.frontier.retirement import build_retired_team
from tests.support.campaign_fixture import (
    FIGHT_TOML_TEMPLATE,
    advance_to_question,
    conclude_fight,
    open_pending_fight,
    select_by_labels,
    start_campaign_at_camp,
)
from tests.support.frontier_fixture import start_first_week

TWO_FIGHTS = FIGHT_TOML_TEMPLATE.format(name="start").replace(
    '"done"', '"second"'
) + FIGHT_TOML_TEMPLATE.format(name="second")


def kill_entities(runner, *entity_ids, won=True):
    fight = open_pending_fight(runner).fight
    fight.defeat_states |= dict.fromkeys(entity_ids, "dead")
    conclude_fight(runner, won=won, fight=fight)


def list_names(campaign):
    return [hero.name for hero in campaign.heroes]


def advance_to_summary(runner):
    """Take the first row of each page until the summary, and return the pages' titles."""
    titles = []
    while getattr(runner.campaign.question, "illustration", None) != "summary":
        assert runner.question_kind != "recruiting"
        titles.append(runner.build_page().title)
        item = runner.build_menu().options[0]
        runner.apply_decision(item.action or item.open_submenu().options[-1].action)
    return titles


def test_the_recruit_joins_after_the_survivors_finish_the_mission():
    campaign = (runner := start_campaign_at_camp(story=TWO_FIGHTS, personal_stories=True)).campaign
    names = list_names(campaign)
    campaign.update_bond(campaign.get_bond(2, 3), techniques=("one-two",))
    kill_entities(runner, 0)
    select_by_labels(runner, "Whoever comes next")
    assert f"down to 3 until it reaches camp. You play {names[1]}." in runner.build_page().lines[-1].text
    fight, scenario = open_pending_fight(runner).fight, runner.build_scenario()
    party = [member for member in scenario.participants if member.side == 0]
    assert [member.combatant.profile.name for member in party] == names[1:]
    assert [(pair.first, pair.second) for pair in scenario.pairs] == [(1, 2)]
    fight.aura[2] = 0
    conclude_fight(
        runner, fight=fight, statistics=FightStatistics(Counter({0: 2}), Counter(), Counter({(0, 2): 3}))
    )
    assert [hero.felled for hero in campaign.heroes] == [0, 2, 0, 0]
    assert (campaign.heroes[3].aura, campaign.get_bond(1, 3).strength) == (0, 3)
    assert [hero.history.fight_count for hero in campaign.heroes] == [1, 2, 2, 2]
    assert runner.question_kind == "notice", "there is no second memorial"
    advance_to_question(runner, "recruiting")
    assert campaign.outing is None
    advance_to_question(runner, "camp")
    assert campaign.heroes[0].name != names[0]
    assert campaign.heroes[0].spec.weapon == campaign.fallen_heroes[0].spec.weapon


def test_a_new_team_continues_a_mission_that_nobody_survives():
    campaign = (runner := start_campaign_at_camp(story=TWO_FIGHTS)).campaign
    names = list_names(campaign)
    kill_entities(runner, 0, 1, 2, 3)
    advance_to_question(runner, "fight")
    assert campaign.is_on_story_mission
    assert set(list_names(campaign)).isdisjoint(names)


@pytest.mark.parametrize("entity_ids", [(1,), (0, 1, 2, 3)])
def test_no_recruit_joins_between_the_finale_and_the_summary(entity_ids):
    campaign = (runner := start_campaign_at_camp(personal_stories=True)).campaign
    campaign.mission_index, names = 1, list_names(campaign)
    select_by_labels(runner, "Set out")
    kill_entities(runner, *entity_ids)
    assert "Whoever comes next" not in [item.label for item in runner.build_menu().options]
    assert f"In memory of {names[1]}" in advance_to_summary(runner)
    assert (list_names(campaign), campaign.ending) == (names, "good")
    assert runner.build_menu().options[0].outcome == "recruit, then take contracts"
    advance_to_question(runner, "camp")
    assert campaign.dead_hero_indexes == []


def test_frontier_retires_four_living_heroes_without_a_recruit():
    campaign = (runner := start_first_week()).campaign
    campaign.update_region(offers=(build_finale_job_offer(campaign),))
    runner.apply_decision(TakeJobDecision(campaign.region.offers[0]))
    kill_entities(runner, 2)
    advance_to_summary(runner)
    assert f"Seed: {campaign.region.seed}" in runner.build_page().lines[0].text
    advance_to_question(runner, "camp")
    assert campaign.dead_hero_indexes == [2]
    retired_names = [member.spec.name for member in build_retired_team(campaign).members]
    assert [a == b for a, b in zip(retired_names, list_names(campaign), strict=True)] == [
        True,
        True,
        False,
        True,
    ]
