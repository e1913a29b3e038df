"""Milestone spacing, the Dust budget, and the rewards' defaults and text."""

import re

import pytest
from attrs import evolve

from ai.campaign_policy import suggest_campaign_decision
from ai.playtest.autoplay import assign_policies, play_automated_fight
from ai.policy_dispatcher import PolicyDispatcher
from ai.tactics.d6.dust_selection import count_spendable_cartridges
from ai.tactics.evaluation import Evaluator
from content.factories.campaigns import build_campaign_content
from content.library import load_builtin_library
from engine.campaign.heroes import apply_semblance_upgrades
from engine.campaign.presentation.hero_details import format_hero_details
from engine.d6.character_sheets import advance_sheet_to_level
from engine.d6.stats import ATTRIBUTES
from engine.dice.amount import Amount
from engine.model.abilities import Ability, Effect
from engine.model.components import TeammateOrder
from tests.engine.campaign.test_campaign_contract import iter_menu_items
from tests.support.campaign_fixture import (
    FIGHT_TOML_TEMPLATE,
    RULESET_IDS,
    advance_to_question,
    build_scene_toml,
    conclude_fight,
    open_pending_fight,
    select_by_labels,
    start_campaign_at_camp,
)

REWARDED_FINALE_TOML = FIGHT_TOML_TEMPLATE.format(name="start") + "[campaigns.test.milestone_every]\nd6 = 2\n"


def start_before_rewarded_finale(rules):
    """Win the first of two milestone missions. Under `d6`, `milestone_every` is 2."""
    runner = start_campaign_at_camp(rules, REWARDED_FINALE_TOML)
    missions = runner.campaign.content.missions
    missions[1] = (0, evolve(missions[1][1], lien=500, milestone=True))
    conclude_fight(runner)
    advance_to_question(runner, "camp")
    assert runner.campaign.level == 2
    return runner


@pytest.mark.parametrize(("rules", "expected_level"), [("d6", 2), ("roc", 3)])
def test_menu_agrees_with_each_rulesets_milestone_every(rules, expected_level):
    runner = start_before_rewarded_finale(rules)
    assert ("a milestone" in runner.build_menu().options[0].detail) is (expected_level == 3)
    conclude_fight(runner)
    advance_to_question(runner, "camp")
    assert runner.campaign.level == expected_level


def test_a_lost_finale_earns_no_pay_and_no_level():
    runner = start_before_rewarded_finale("roc")
    fight = open_pending_fight(runner).fight
    lien = runner.campaign.lien
    conclude_fight(runner, won=False, fight=fight)
    assert "no pay" in runner.build_menu().options[0].detail
    advance_to_question(runner, "camp")
    assert (runner.campaign.ending, runner.campaign.lien, runner.campaign.level) == ("bad", lien, 2)


def test_d6_heroes_finish_grey_salt_with_strong_and_weak_attributes():
    content = build_campaign_content(load_builtin_library(), "d6", "grey-salt")
    milestones = [
        mission for _, mission in content.missions[:-1] if mission.milestone and not mission.needs.flags
    ]
    level = 1 + len(milestones[:: content.spec.milestone_every["d6"]])
    for team in content.premade_teams:
        sheets = [
            advance_sheet_to_level(content.rules.config, member.sheets["d6"], level)
            for member in team.members
        ]
        score_rows = [tuple(map(sheet.scores.get_attribute_score, ATTRIBUTES)) for sheet in sheets]
        assert all(max(scores) - min(scores) >= 3 for scores in score_rows)
        assert len(set(score_rows)) >= 3


@pytest.mark.parametrize(
    ("label", "expected_counts"), [("0 cart", {0}), ("1 cart", {0, 1}), ("No limit", None)]
)
def test_policies_keep_to_the_dust_budget(label, expected_counts):
    story = FIGHT_TOML_TEMPLATE.format(name="start").replace('"beowolf", count = 3', '"ursa", count = 4')
    runner = start_campaign_at_camp("d6", story)
    select_by_labels(runner, "Town")
    select_by_labels(runner, "Dust budget", label)
    for hero_index in runner.campaign.hero_indexes:
        runner.campaign.update_hero(hero_index, dust=("fire",) * 5 + ("electricity",) * 3)
    select_by_labels(runner, "Back")
    select_by_labels(runner, "Set out")
    scenario = runner.build_scenario()
    controllers = assign_policies(scenario, "tactician", "tactician")
    fight = play_automated_fight(runner.campaign.content.rules, scenario, 1, controllers).fight
    spent_counts = {8 - len(fight.loaded[index] + fight.carried[index]) for index in range(4)}
    assert max(spent_counts) == max(expected_counts) if expected_counts else max(spent_counts) > 1


@pytest.mark.parametrize(("difficulty", "conserves_dust"), [("easy", True), ("standard", False)])
def test_only_an_easy_fight_conserves_dust(difficulty, conserves_dust):
    story = FIGHT_TOML_TEMPLATE.format(name="start") + f'difficulty = "{difficulty}"\n'
    assert open_pending_fight(start_campaign_at_camp(story=story)).fight.conserves_dust == conserves_dust


def count_teammate_cartridges(fight):
    return count_spendable_cartridges(
        fight, Evaluator(fight, 1, PolicyDispatcher(fight, 0).tactics.estimates), 1
    )


def test_the_order_to_go_all_out_and_the_finale_lift_the_budget():
    runner = start_campaign_at_camp()
    runner.campaign.dust_budget = 0
    fight = open_pending_fight(runner).fight
    assert count_teammate_cartridges(fight) == 0
    fight.orders[1] = TeammateOrder("all out")
    assert count_teammate_cartridges(fight) == len(runner.campaign.heroes[1].dust) > 0
    conclude_fight(runner)
    assert count_teammate_cartridges(open_pending_fight(runner).fight) > 0


def test_teammates_leave_spare_cells_above_the_budget_in_camp():
    runner = start_campaign_at_camp("roc")
    campaign = runner.campaign
    campaign.dust_budget = 1
    for hero_index in campaign.hero_indexes:
        campaign.update_hero(hero_index, dust=("cell", "cell"))
    fight = open_pending_fight(runner).fight
    extra_capacities = [fight.capacity[index] - campaign.heroes[index].sheet.capacity for index in range(4)]
    assert extra_capacities == [2, 1, 1, 1]
    conclude_fight(runner, fight=fight)
    assert [len(hero.dust) for hero in campaign.heroes] == [0, 1, 1, 1]


def test_the_default_reward_is_not_a_known_technique():
    approaches = [
        f'{{ label = "{name}", success.technique = "{name}" }}' for name in ("one-two", "low-bridge")
    ]
    runner = start_campaign_at_camp(story=build_scene_toml(*approaches))
    advance_to_question(runner, "scene")
    campaign = runner.campaign
    campaign.bonds = tuple(evolve(bond, techniques=("one-two",)) for bond in campaign.bonds)
    assert suggest_campaign_decision(campaign).get_scene_approach(campaign).label == "low-bridge"


def test_an_upgraded_distance_is_whole_squares_with_a_unit():
    ability = Ability(effects=(Effect("status", Amount(0, 30), "swift"), Effect("push", Amount(0, 40))))
    assert apply_semblance_upgrades(ability, ["potent"] * 2).format_summary() == "swift 50 ft, pushes 70 ft"


@pytest.mark.parametrize("rules", RULESET_IDS)
def test_sheets_and_the_shop_show_no_hyphenated_ids(rules):
    runner = start_campaign_at_camp(rules)
    select_by_labels(runner, "Dust shop")
    texts = [line.text for index in range(4) for line in format_hero_details(runner.campaign, index)]
    texts += [f"{item.label} {item.outcome} {item.detail}" for item in iter_menu_items(runner.build_menu())]
    assert not re.findall("mixed-capacity|martial-arts|hard-light", " ".join(texts).lower())
