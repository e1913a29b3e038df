"""Campaign rules between fights: recovery, supplies, defeats, level-ups, bonds and the journal."""

from collections import Counter

import pytest
from attrs import evolve
from markdown_it import MarkdownIt

from engine.campaign.camp import TalkDecision, list_unlocked_camp_scenes
from engine.campaign.fight_statistics import FightStatistics, compute_fight_statistics
from engine.campaign.heroes import SEMBLANCE_UPGRADES, apply_semblance_upgrades, build_hero_combatant
from engine.campaign.presentation.journal import format_journal_markdown
from engine.campaign.shop import RestockDecision
from engine.campaign.state import JournalEntry
from engine.d6.character_creation import find_attribute_scored_zero
from engine.d6.initiative import find_side_leader
from engine.model.events import (
    AbilityUsedEvent,
    AuraBreakEvent,
    DamageEvent,
    DefeatEvent,
    HealEvent,
    TurnStartedEvent,
)
from tests.support.campaign_fixture import (
    FIGHT_TOML_TEMPLATE,
    RULESET_IDS,
    advance_to_question,
    build_scene_toml,
    conclude_fight,
    find_menu_item,
    get_page_text,
    open_pending_fight,
    select_by_labels,
    start_campaign_at_camp,
)

LONE_BOSS = """
[foes.lone]
name = "Lone"
mark = "L"
rank = "boss"
d6.health = 50
roc = { health = 50, speed = 15, defense = 20, attack = 20, special = 20 }
abilities = [{ name = "bite", damage = "1d6" }]
"""

TWO_FIGHTS = (
    FIGHT_TOML_TEMPLATE.format(name="start") + 'victory.go = "next"' + FIGHT_TOML_TEMPLATE.format(name="next")
)


def list_enabled_labels(runner):
    return [item.label for item in runner.build_menu().options if not item.disabled_reason]


def test_d6_resources_carry_over_after_post_fight_healing():
    runner = start_campaign_at_camp("d6", TWO_FIGHTS)
    fight = open_pending_fight(runner).fight
    fight.aura |= {0: 1, 1: 0}
    fight.limits[0] = evolve(fight.limits[0], aura=99)
    fight.loaded[2], fight.carried[2] = (), ("ice",)
    runner.dice.faces = [2] * 4
    conclude_fight(runner, fight=fight)
    healed = sum(max(0, 2 + fight.scores[entity_id].leadership) for entity_id in range(4))
    assert [hero.aura for hero in runner.campaign.heroes[:2]] == [1 + healed, 0]
    after = open_pending_fight(runner).fight
    assert (after.aura[1], after.loaded[2], after.carried[2]) == (0, ("ice",), ())


def test_roc_health_is_restored_only_after_the_last_fight():
    runner = start_campaign_at_camp("roc", TWO_FIGHTS)
    for is_last_fight in (False, True):
        fight = open_pending_fight(runner).fight
        fight.aura[2] = fight.health[2] = 0
        assert "roc.recovery" in {event.rule for event in conclude_fight(runner, fight=fight)}
        aura, health = runner.campaign.build_hero_gauges(2)
        assert (aura.value, health.value) == (aura.maximum, health.maximum if is_last_fight else 1)


def test_spare_cell_adds_capacity_for_one_fight():
    baseline, runner = start_campaign_at_camp("roc", TWO_FIGHTS), start_campaign_at_camp("roc", TWO_FIGHTS)
    baseline.campaign.lien = 0
    runner.apply_decision(RestockDecision())
    base_capacity = open_pending_fight(baseline).fight.capacity[0]
    assert open_pending_fight(runner).fight.capacity[0] == base_capacity + 1
    conclude_fight(runner)
    assert open_pending_fight(runner).fight.capacity[0] == base_capacity


def test_rest_restores_aura_at_the_cost_of_threat():
    runner = start_campaign_at_camp()
    assert find_menu_item(runner.build_menu(), "Rest for").disabled_reason == "everyone is fresh"
    for threat in (1, 2):
        runner.campaign.update_hero(1, aura=0)
        assert bool(find_menu_item(runner.build_menu(), "Rest for").warning) == (threat == 2)
        select_by_labels(runner, "Rest for")
        assert (runner.campaign.threat, runner.campaign.heroes[1].aura) == (threat, None)


def test_threat_adds_a_foe_for_each_threat_step():
    runner = start_campaign_at_camp()
    runner.campaign.threat, runner.campaign.contract_offers = 2, ()
    assert len(open_pending_fight(runner).fight.monsters) == 4


@pytest.mark.parametrize(("foes", "is_mentioned"), [("beowolf", True), ("lone", False)])
def test_threat_is_mentioned_only_when_it_adds_a_foe(foes, is_mentioned):
    runner = start_campaign_at_camp(
        story=FIGHT_TOML_TEMPLATE.format(name="start").replace('"beowolf", count = 3', f'"{foes}"')
        + LONE_BOSS
    )
    runner.campaign.threat, runner.campaign.contract_offers = 2, ()
    advance_to_question(runner, "fight")
    assert ("The threat has drawn 1 more." in get_page_text(runner)) == is_mentioned


def test_restock_distributes_affordable_dust_round_robin():
    campaign = (runner := start_campaign_at_camp()).campaign
    for hero_index in campaign.hero_indexes:
        campaign.update_hero(hero_index, dust=(), restock_dust=("fire", "fire"))
    campaign.lien = campaign.content.config.prices["fire"] * 5 + 1
    assert find_menu_item(runner.build_menu(), "Restock").warning == "The Lien covers only 5 of 8."
    select_by_labels(runner, "Restock")
    assert ([len(hero.dust) for hero in campaign.heroes], campaign.lien) == ([2, 1, 1, 1], 1)


def test_shop_enforces_the_carry_limit():
    campaign = (runner := start_campaign_at_camp()).campaign
    campaign.lien = 9999
    select_by_labels(runner, "Dust shop")
    while not find_menu_item(runner.build_menu(), "Ice").disabled_reason:
        select_by_labels(runner, "Ice")
    select_by_labels(runner, "Back")
    fight = open_pending_fight(runner).fight
    assert (len(fight.loaded[0]), len(fight.carried[0])) == (6, 8)


def test_refit_changes_a_slot_for_lien():
    campaign = (runner := start_campaign_at_camp("roc")).campaign
    select_by_labels(runner, "Dust shop")
    select_by_labels(runner, "Refit slot 1", "Space")
    assert (campaign.heroes[0].sheet.dust[0], campaign.lien) == (
        "space",
        100 - campaign.content.config.house["refit"],
    )


@pytest.mark.parametrize("rules", RULESET_IDS)
def test_campaign_continues_after_losing_every_fight_without_lien(rules):
    campaign = (runner := start_campaign_at_camp(rules)).campaign
    while not campaign.ending:
        campaign.lien = 0
        conclude_fight(runner, won=False)
        advance_to_question(runner, "camp")
    assert (campaign.ending, campaign.won) == ("bad", False)
    assert {"Contracts…", "Scavenge"} <= set(list_enabled_labels(runner))


@pytest.mark.parametrize("rules", RULESET_IDS)
def test_post_story_contracts_award_the_stated_rewards(rules):
    campaign = (runner := start_campaign_at_camp(rules)).campaign
    while not campaign.ending:
        conclude_fight(runner)
        advance_to_question(runner, "camp")
    assert (campaign.won, campaign.level) == (True, 2)
    for _ in range(3):
        offers, lien = find_menu_item(runner.build_menu(), "Contracts").open_submenu().options, campaign.lien
        assert len(offers) in (2, 3)
        runner.apply_decision(offers[-1].action)
        fight = open_pending_fight(runner).fight
        fight.bonus_status = "failed"
        conclude_fight(runner, fight=fight)
        assert offers[-1].outcome.endswith(f", {campaign.lien - lien} Lien")
        advance_to_question(runner, "camp")
    assert campaign.level == 3


def test_bonus_goal_pays_lien():
    balances = []
    for bonus_status in ("failed", "met"):
        fight = open_pending_fight(runner := start_campaign_at_camp()).fight
        fight.bonus_status = bonus_status
        conclude_fight(runner, fight=fight)
        balances.append(runner.campaign.lien)
    assert balances[1] - balances[0] == 30


def test_retry_restores_the_checkpoint_with_a_new_fight_seed():
    campaign = (runner := start_campaign_at_camp()).campaign
    heroes, fight = campaign.heroes, open_pending_fight(runner).fight
    seed, fight.defeat_states[1] = runner.fight_seed, "dead"
    conclude_fight(runner, won=False, fight=fight)
    select_by_labels(runner, "Retry")
    assert (runner.question_kind, campaign.heroes, campaign.retries, campaign.flags) == (
        "camp",
        heroes,
        1,
        (),
    )
    open_pending_fight(runner)
    assert runner.fight_seed != seed


def test_accepting_defeat_halves_mission_pay():
    campaign = (runner := start_campaign_at_camp()).campaign
    conclude_fight(runner, won=False)
    select_by_labels(runner, "Live with it")
    assert (campaign.lien, campaign.threat, campaign.mission_index) == (140 + 60, 1, 1)  # with the stipend


@pytest.mark.parametrize(("faces", "survives"), [([1, 6], True), ([1, 1], False)])
def test_dying_hero_gets_remaining_stabilization_rolls(faces, survives):
    runner = start_campaign_at_camp()
    fight = open_pending_fight(runner).fight
    fight.defeat_states[1], fight.death_timers[1], fight.aura[1] = "down", 2, 0
    runner.dice.faces = faces
    conclude_fight(runner, won=False, fight=fight)
    confirmation = [] if survives else ["Yes"]
    select_by_labels(runner, "Live with it", *confirmation)
    assert runner.campaign.dead_hero_indexes == ([] if survives else [1])


def test_recruits_replace_dead_heroes_at_team_level():
    campaign = (runner := start_campaign_at_camp()).campaign
    conclude_fight(runner)
    advance_to_question(runner, "camp")
    campaign.update_bond(campaign.get_bond(0, 1), strength=5, techniques=("one-two",))
    names, fight = [hero.name for hero in campaign.heroes], open_pending_fight(runner).fight
    fight.defeat_states |= {0: "dead", 2: "dead"}
    conclude_fight(runner, fight=fight)
    advance_to_question(runner, "recruiting")
    assert len(runner.build_menu().options) == 4
    advance_to_question(runner, "camp")
    assert [hero.name == name for hero, name in zip(campaign.heroes, names, strict=True)] == [False, True] * 2
    assert len({find_attribute_scored_zero(hero.initial_sheet) for hero in campaign.heroes}) == 4
    assert campaign.heroes[0].sheet.aura > campaign.heroes[0].sheet.first_aura
    assert (campaign.get_bond(0, 1).techniques, campaign.last_dead_hero_name, campaign.flags) == (
        (),
        names[2],
        ("mourning",),
    )


def test_scar_replaces_death():
    campaign = (runner := start_campaign_at_camp("d6", TWO_FIGHTS, scars=True)).campaign
    initial_max_aura, fight = campaign.get_max_vitals(1).aura, open_pending_fight(runner).fight
    fight.defeat_states[1], fight.aura[1] = "dead", 0
    assert "house.scars" in {event.rule for event in conclude_fight(runner, fight=fight)}
    assert (runner.question_kind, len(campaign.heroes[1].scars), campaign.heroes[1].aura) == ("notice", 1, 0)
    assert campaign.get_max_vitals(1).aura == initial_max_aura - campaign.content.config.house["scar"]


def test_d6_level_up_shows_old_and_new_values():
    campaign = (runner := start_campaign_at_camp()).campaign
    campaign.update_hero(
        0, sheet=evolve(campaign.heroes[0].sheet, leadership=2, power=5, faunus=None, aura=14)
    )
    conclude_fight(runner)
    advance_to_question(runner, "growing")
    runner.dice.faces = [5]
    select_by_labels(runner, "Roll 1d6")
    select_by_labels(runner, "+1 power")
    assert find_menu_item(runner.build_menu(), "+1 power").disabled_reason == "at the maximum"
    select_by_labels(runner, "+1 leadership")
    select_by_labels(runner, "+1 leadership")
    assert "leadership +2 → +4, power +5 → +6, Aura 14 → 21" in get_page_text(runner)


def test_level_up_raises_current_aura_unless_broken():
    campaign = (runner := start_campaign_at_camp()).campaign
    conclude_fight(runner)
    advance_to_question(runner, "growing")
    for hero_index, missing_aura in enumerate((3, 2, campaign.get_max_vitals(2).aura)):
        campaign.update_hero(hero_index, aura=campaign.get_max_vitals(hero_index).aura - missing_aura)
    advance_to_question(runner, "camp")
    auras = [campaign.build_hero_gauges(hero_index)[0] for hero_index in campaign.hero_indexes]
    assert [aura.maximum - aura.value for aura in auras] == [3, 2, auras[2].maximum, 0]


@pytest.mark.parametrize("rules", RULESET_IDS)
def test_teammates_use_default_level_up_unless_customized(rules):
    campaign = (runner := start_campaign_at_camp(rules)).campaign
    conclude_fight(runner)
    advance_to_question(runner, "levelling")
    promoted = [
        campaign.content.rules.advance_to_level(build_hero_combatant(campaign.content, hero), 2).stats
        for hero in campaign.heroes
    ]
    select_by_labels(runner, f"Choose for {campaign.heroes[1].name}")
    while runner.question_kind == "growing":
        runner.apply_decision(
            [item for item in runner.build_menu().options if not item.disabled_reason][-1].action
        )
    chosen = campaign.heroes[1].sheet
    select_by_labels(runner, "Accept")
    assert [hero.sheet for hero in campaign.heroes[1:]] == [chosen, *promoted[2:]]
    assert chosen != promoted[1]


def test_third_roc_milestone_offers_an_attribute_increase():
    campaign = (runner := start_campaign_at_camp("roc")).campaign
    before = evolve(campaign.heroes[0].sheet, gains=("aura", "aura"), strength=0)
    campaign.update_hero(0, sheet=before)
    conclude_fight(runner)
    advance_to_question(runner, "growing")
    for label in ("+1 Slot", "+1 strength", "space"):
        select_by_labels(runner, label)
    sheet = campaign.heroes[0].sheet
    assert (runner.question_kind, sheet.strength, sheet.slots, sheet.dust[-1]) == (
        "levelling",
        1,
        before.slots + 1,
        "space",
    )


@pytest.mark.parametrize("rules", RULESET_IDS)
def test_numeric_upgrade_of_content_with_no_perks_applies_to_later_fights(rules):
    def get_weapon_aim(label):
        runner = start_campaign_at_camp(
            rules, build_scene_toml('{ label = "Find", who = "hero", success.improve = "weapon" }')
        )
        runner.campaign.content = evolve(runner.campaign.content, perks={})
        select_by_labels(runner, "Set out")
        select_by_labels(runner, label)
        if runner.question_kind == "improving":
            select_by_labels(runner, "Truer")
        return open_pending_fight(runner).fight.loadouts[0].weapon.aim

    assert (get_weapon_aim("Wait"), get_weapon_aim("Find")) == (0, 1)


@pytest.mark.parametrize("rules", RULESET_IDS)
def test_every_semblance_effect_has_an_applicable_upgrade(rules):
    for effect in start_campaign_at_camp(rules).campaign.content.semblance_effects.values():
        assert any(
            apply_semblance_upgrades(effect.weak, [upgrade]) != effect.weak for upgrade in SEMBLANCE_UPGRADES
        ), effect.name


@pytest.mark.parametrize("rules", RULESET_IDS)
def test_bond_scene_grants_a_pair_technique_once(rules):
    campaign = (runner := start_campaign_at_camp(rules)).campaign
    assert "Second Watch" not in list_enabled_labels(runner)
    conclude_fight(runner, statistics=FightStatistics(Counter(), Counter(), bond_gains=Counter({(1, 3): 3})))
    while runner.question_kind != "camp":
        runner.apply_decision(runner.build_menu().options[0].action)
    select_by_labels(runner, "Second Watch")
    assert campaign.heroes[3].name in get_page_text(runner)
    select_by_labels(runner, "Work out")
    advance_to_question(runner, "camp")
    assert "Second Watch" not in list_enabled_labels(runner)
    (pair,) = open_pending_fight(runner).fight.pairs
    assert (pair.first, pair.second, pair.technique.name) == (1, 3, "One-Two")


def test_camp_scene_variants_are_offered_one_time_first():
    variant = build_scene_toml().replace("scenes.start]", 'scenes.rare]\nunlock = "felled"\nat = 12')
    variant = variant.replace('go = "brawl"', 'go = "done"').replace("fights.brawl", "fights.start")
    campaign = (runner := start_campaign_at_camp("d6", variant)).campaign
    for hero_index, felled in enumerate((12, 13, 11)):
        campaign.update_hero(hero_index, felled=felled)
    for expected in (TalkDecision("rare", actor=1), TalkDecision("workbench", actor=0)):
        assert list_unlocked_camp_scenes(campaign) == [expected]
        runner.apply_decision(expected)
        advance_to_question(runner, "camp")
    campaign.talk_count = 0
    assert list_unlocked_camp_scenes(campaign) == []


def test_fight_statistics_count_defeats_semblance_uses_and_bond_gains():
    fight = open_pending_fight(start_campaign_at_camp()).fight
    events = [
        DamageEvent("", target=2, source=4, amount=9),
        AuraBreakEvent("", target=2),
        TurnStartedEvent("", side=0),
        DamageEvent("", target=4, source=0, amount=1),
        DamageEvent("", target=4, source=1, amount=1),
        DefeatEvent("", target=4, fate="destroyed"),
        HealEvent("", target=3, source=0, amount=2),
        AbilityUsedEvent("", actor=3, name=fight.loadouts[3].semblance.weak.name, target=5),
    ]
    statistics = compute_fight_statistics(fight, events, hero_ids=range(4))
    assert (+statistics.defeated_foe_counts, +statistics.semblance_use_counts) == ({1: 1}, {3: 1})
    assert statistics.bond_gains == {(1, 2): 2, (0, 1): 1, (0, 3): 1}


def play_shout_scene():
    runner = start_campaign_at_camp(
        "d6", build_scene_toml('{ label = "Shout", success.text = "{hero} shouts." }')
    )
    select_by_labels(runner, "Set out")
    select_by_labels(runner, "Shout")
    return runner, runner.campaign.heroes[0].name


def test_journal_records_headings_text_and_choices():
    runner, name = play_shout_scene()
    text = format_journal_markdown("Test", runner.unsaved_journal_entries)
    assert (
        f"## Only Act\n\n### First\n\nGo.\n\n#### Start\n\nIt begins.\n\n> Shout.\n\n{name} shouts.\n" in text
    )


def test_recap_shows_recent_story_text():
    runner, name = play_shout_scene()
    heading, _, *story = [line.text for line in runner.build_recap_lines()]
    assert (heading, story) == ("Test · Only Act · First", ["Go.", "It begins.", f"{name} shouts."])


@pytest.mark.parametrize(
    "name",
    ["# a", "[x](http://a.b)", "<b>hi</b>", "*a* _b_", "1. one", "- a", "---", "`a`", "&amp;", "Zoë 物語 🌹"],
)
def test_journal_escapes_markdown_in_player_text(name):
    _, _, _, opening, inline, _ = MarkdownIt().parse(
        format_journal_markdown("T", [JournalEntry("text", name)])
    )
    assert (opening.type, [(token.type, token.content) for token in inline.children]) == (
        "paragraph_open",
        [("text", name)],
    )


def test_leader_is_determined_by_initial_sheets():
    runner = start_campaign_at_camp()
    campaign = runner.campaign
    first = campaign.leader_index
    other = (first + 1) % 4
    campaign.update_hero(other, sheet=evolve(campaign.heroes[other].sheet, leadership=6))
    assert find_side_leader(open_pending_fight(runner).fight, 0) == first
