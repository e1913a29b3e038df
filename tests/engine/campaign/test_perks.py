"""Perks: their offer, their effect in a fight, their text and their validation."""

import re
import tomllib
from pathlib import Path

import pytest
from attrs import evolve

from ai.campaign_policy import suggest_campaign_decision
from ai.tactics.evaluation import Evaluator, FightEstimates
from ai.tactics.weapon_utility import estimate_weapon_property_utility
from content.library import load_builtin_library
from content.validation.entries import ENTRY_VALIDATORS
from engine import flow
from engine.campaign.heroes import build_hero_combatant
from engine.campaign.leveling import UpgradePrompt
from engine.campaign.perk_effects import apply_perks
from engine.campaign.perks import add_perk, build_perk_preview, list_eligible_perk_ids, list_offered_perk_ids
from engine.campaign.presentation.hero_details import format_hero_details
from engine.dice.sources import SeededDice
from engine.grid.bitboard import find_nearest_square
from engine.model.action_context import ActionContext
from engine.model.components import ArmedReaction
from engine.model.events import DamageEvent
from engine.presentation.entity_text import format_entity_details
from engine.presentation.event_text import format_events
from engine.presentation.presenter import get_presenter
from engine.systems.armed_reactions import record_reaction_use
from engine.systems.effects import apply_ability
from engine.systems.reactions import ReactionStep, queue_reactions
from tests.support.campaign_fixture import (
    RULESET_IDS,
    advance_to_question,
    build_scene_toml,
    open_pending_fight,
    select_by_labels,
    start_campaign_at_camp,
)

PERKS = load_builtin_library().perks
FIRST_FOE = 4


def open_fight_with_perks(rules, *perk_ids):
    """Return a fight in which the first hero has `perk_ids`, is hurt, and stands beside `FIRST_FOE`."""
    runner = start_campaign_at_camp(rules)
    runner.campaign.replace_hero(0, evolve(runner.campaign.heroes[0], perk_ids=perk_ids, aura=5))
    fight = open_pending_fight(runner).fight
    fight.stack = ()
    fight.set_position(FIRST_FOE, find_nearest_square(fight.vacant, fight.at[0]))
    return fight


def format_log(fight, context):
    return "\n".join(line.text for line in format_events(fight, context.events))


def test_there_are_at_least_forty_earned_perks_with_distinct_names_and_effects():
    assert sum(perk.kind in ("weapon", "semblance") for perk in PERKS.values()) >= 40
    assert len({perk.name for perk in PERKS.values()}) == len(PERKS)
    behaviours = {evolve(perk, name="", about="", role="offense", price=0) for perk in PERKS.values()}
    assert len(behaviours) == len(PERKS)


@pytest.mark.parametrize("rules", RULESET_IDS)
def test_every_weapon_reaction_has_an_effect_and_a_log_line(rules):
    perk_ids = [perk_id for perk_id, perk in PERKS.items() if perk.reaction and perk.kind != "semblance"]
    initial_fight = open_fight_with_perks(rules, *perk_ids)
    initial_fight.aura[1] = 5
    centre = initial_fight.at[FIRST_FOE]
    vacant_squares = initial_fight.vacant
    for entity_id, distance in ((FIRST_FOE + 1, 2), (1, 1)):
        squares = vacant_squares & ~initial_fight.get_squares_within_radius(FIRST_FOE, distance)
        initial_fight.set_position(entity_id, find_nearest_square(squares & initial_fight.vacant, centre))
    for reaction in initial_fight.loadouts[0].reactions:
        fight, context = initial_fight.clone_state(), ActionContext(SeededDice(1))
        fight.reactions[0] = (ArmedReaction(reaction),)  # a `start` reaction has fired in this round
        fight.push_steps(ReactionStep(0, reaction, FIRST_FOE, ally=1))
        flow.run_pending_steps(fight, context)
        assert f"uses {reaction.name}" in format_log(fight, context)
        assert len(context.events) > 1, reaction.name


@pytest.mark.parametrize("rules", RULESET_IDS)
def test_examine_shows_a_limited_perk_used_up_after_it_fires(rules):
    fight, context = open_fight_with_perks(rules, "muzzle-flash"), ActionContext(SeededDice(1))
    assert "Muzzle Flash is ready, on a hit: blinded" in "\n".join(format_entity_details(fight, 0))
    evaluator = Evaluator(fight, 0, FightEstimates(fight, lambda *_: 5))
    assert estimate_weapon_property_utility(evaluator, None, 0, FIRST_FOE, None) > 0
    context.emit_event(DamageEvent("", FIRST_FOE, 0, amount=1))
    queue_reactions(fight, context)
    flow.run_pending_steps(fight, context)
    assert "blinded" in fight.statuses[FIRST_FOE]
    assert "Muzzle Flash is used up" in "\n".join(format_entity_details(fight, 0))


@pytest.mark.parametrize("rules", RULESET_IDS)
def test_a_semblance_perk_adds_its_effect_and_a_log_line(rules):
    fight, context = open_fight_with_perks(rules, "overflow"), ActionContext(SeededDice(1))
    apply_ability(fight, context, 0, fight.loadouts[0].semblance.weak, targets=())
    assert fight.get_status_amount(0, "charged") == 4
    assert "Overflow" in format_log(fight, context)
    assert "Overflow: with each use: self next hit +4" in format_entity_details(fight, 0)


@pytest.mark.parametrize("rules", RULESET_IDS)
def test_semblance_perks_cover_every_effect_three_times(rules):
    campaign = start_campaign_at_camp(rules).campaign
    hero, eligible_ids = campaign.heroes[0], set()
    for effect_id in campaign.content.semblance_effects:
        semblance = type(hero.spec.semblance)("Test", "A test.", effect_id, effect_id)
        perk_ids = list_eligible_perk_ids(
            campaign.content, evolve(hero, spec=evolve(hero.spec, semblance=semblance)), "semblance"
        )
        assert len(perk_ids) >= 5, effect_id  # three remain for the last of three improvements
        eligible_ids.update(perk_ids)
    assert eligible_ids == {perk_id for perk_id, perk in PERKS.items() if perk.kind == "semblance"}


def test_reach_and_any_range_change_the_weapon_families():
    campaign = start_campaign_at_camp().campaign
    families = campaign.content.weapon_families
    loadout = evolve(
        build_hero_combatant(campaign.content, campaign.heroes[0]).loadout,
        melee_family=families["sword"],
        ranged_family=families["shotgun"],
    )
    loadout = apply_perks(loadout, [PERKS["telescoping-haft"], PERKS["folding-sights"]])
    assert (loadout.melee_family.reach, loadout.ranged_family.range) == (10, 0)


@pytest.mark.parametrize("kind", ["weapon", "semblance"])
def test_perk_offers_stay_varied_up_to_the_perk_limit(kind):
    campaign = start_campaign_at_camp().campaign
    first_offer = list_offered_perk_ids(campaign, 0, kind)
    assert len({PERKS[perk_id].role for perk_id in first_offer}) == 3
    campaign.replace_hero(1, evolve(campaign.heroes[1], perk_ids=tuple(first_offer)))
    for _ in range(3):
        offer = list_offered_perk_ids(campaign, 0, kind)
        assert len(set(offer) - set(first_offer)) == 3
        campaign.replace_hero(0, add_perk(campaign.heroes[0], offer[0]))
    assert list_offered_perk_ids(campaign, 0, kind) == []


@pytest.mark.parametrize("rules", RULESET_IDS)
def test_a_perk_chosen_in_a_scene_reaches_the_fight(rules):
    story = build_scene_toml('{ label = "Tinker", who = "hero", success.improve = "weapon" }')
    runner = start_campaign_at_camp(rules, story)
    advance_to_question(runner, "improving")
    items = runner.build_menu().options
    assert len(items) == 3
    assert suggest_campaign_decision(runner.campaign) in [item.action for item in items]
    select_by_labels(runner, name := items[2].label)
    assert any(line.text.startswith(name) for line in format_hero_details(runner.campaign, 0))
    assert [perk.name for perk in open_pending_fight(runner).fight.loadouts[0].perks] == [name]


def test_content_with_no_perks_offers_the_numeric_upgrades_with_damage_first():
    campaign = start_campaign_at_camp().campaign
    campaign.content = evolve(campaign.content, perks={})
    assert list(UpgradePrompt(0, "weapon").list_upgrades(campaign)) == ["Heavier", "Truer"]


def list_entry_errors(toml_text):
    library, tables = load_builtin_library().copy_library(), tomllib.loads(toml_text)
    library.add_tables_without_validation("test", tables)
    return [
        f"{key}: {message}"
        for table, entries in tables.items()
        for entry_id in entries
        for key, message in ENTRY_VALIDATORS[table](library, entry_id, entry_id)
    ]


@pytest.mark.parametrize(
    ("fields", "expected_error"),
    [
        ('kind = "weapon"', "p: it does nothing"),
        ('kind = "mod"\nreach = 5', "p.price: a mod is bought"),
        ('kind = "weapon"\nradius = 5', "p.radius: a weapon perk has no `radius`"),
        ('kind = "semblance"\neffects = [{ verb = "cleanse" }]', "p.aimed_at: an effect on the target"),
        ('kind = "semblance"\naimed_at = "foe"\neffects = [{ verb = "deal", amount = 2 }]', "never damages"),
        ('kind = "weapon"\nreaction = { trigger = "hit", effects = [{ verb = "heal" }] }', "an amount"),
    ],
)
def test_an_invalid_perk_gets_one_error(fields, expected_error):
    (error,) = list_entry_errors(f'[perks.p]\nname = "P"\nabout = "A."\nrole = "offense"\n{fields}')
    assert expected_error in error


def test_the_documented_example_is_valid():
    manual = (Path(__file__).parents[3] / "docs" / "growth.md").read_text("utf-8")
    example = manual.split("```toml")[1].split("```")[0]
    assert list_entry_errors(example) == []
    assert len(list_entry_errors(example.replace("{hero}", "{heor}"))) == 1


@pytest.mark.parametrize("rules", RULESET_IDS)
def test_a_preview_states_the_effect_with_its_status_defined(rules):
    content = start_campaign_at_camp(rules).campaign.content
    details = {perk_id: build_perk_preview(content, perk_id).detail for perk_id in PERKS}
    assert details["overwound"].endswith("On a miss: next hit +8, once a round.")
    assert re.search(r"On a hit: blinded.*\. Blinded: .+\.$", details["muzzle-flash"])


@pytest.mark.parametrize("rules", RULESET_IDS)
def test_attack_preview_names_a_perk_reaction_until_it_is_used(rules):
    fight = open_fight_with_perks(rules, "muzzle-flash")

    def list_attack_details():
        menu = get_presenter(fight).build_turn_menu(fight, 0, FIRST_FOE)
        return [item.detail for item in menu.options if item.key == "a"]

    assert "; Muzzle Flash on a hit: blinded" in list_attack_details()[0]
    record_reaction_use(fight, 0, fight.reactions[0][0])
    assert "Muzzle Flash" not in list_attack_details()[0]
