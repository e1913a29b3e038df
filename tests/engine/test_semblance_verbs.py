"""Reactions, constructs, teleports, luck, stored damage, lending and copying."""

import pytest
from attrs import evolve

from engine.d6.attack import AttackAction
from engine.d6.checks import build_attack_roll
from engine.d6.semblance import SemblanceAction, get_semblance_ability
from engine.dice.amount import Amount
from engine.grid.bitboard import get_distance
from engine.model.abilities import Ability, Effect, Reaction
from engine.model.components import Intent
from engine.model.state import FightState
from engine.offers import build_action_menu_item
from engine.presentation.entity_text import build_intent_preview, format_square_details, list_status_badges
from engine.roc import attack as roc_attack
from engine.roc import semblance as roc_semblance
from engine.roc.defense import DefendAction
from engine.serialization.converter import converter
from engine.systems.monster_abilities import MonsterAbilityAction, plan_ability_action
from tests.support import roc_combatants as roc
from tests.support.d6_combatants import build_fight, build_grimm, build_hero

FIELD = "........\nA..a....\n........"


def build_effect(verb, amount=0, status=None, **options):
    return Effect(verb, Amount(0, amount), status, **options)


def build_ability(target, *effects, **options):
    return Ability("Gift", target, 60, effects=effects, **options)


def use_ability(ability, map_text=FIELD, target=0, **combatants):
    fixture = build_fight(map_text, {"A": build_hero(weak=ability)} | combatants)
    fixture.apply_action(SemblanceAction(0, strong=False, target=target))
    return fixture


def add_reactions(hero, *reactions):
    return evolve(hero, loadout=evolve(hero.loadout, reactions=reactions))


def attack_with_monster(fixture, monster_id=1, target=0, dice=()):
    fixture.end_side_turn()
    fixture.apply_action(plan_ability_action(fixture.fight, monster_id, 0, target=target), dice=dice)


def test_borne_reaction_fires_once_a_round_on_the_missed_foe():
    reaction = Reaction("miss", (build_effect("deal", 2),), "Backlash", target="foe")
    fixture = build_fight(FIELD, {"A": add_reactions(build_hero(), reaction)})
    fixture.apply_action(AttackAction(0, 1), dice=[1])
    fixture.apply_action(AttackAction(0, 1), dice=[1])
    assert fixture.fight.health[1] == 18
    assert "uses Backlash on Wolf" in fixture.log_text


@pytest.mark.parametrize("trigger", ["start", "turn"])
def test_borne_reaction_fires_before_the_first_action(trigger):
    reaction = Reaction(trigger, (build_effect("status", 4, "shielded"),), "Brace")
    fixture = build_fight(FIELD, {"A": add_reactions(build_hero(), reaction)})
    assert fixture.fight.get_status_amount(0, "shielded") == 4


def test_armed_reaction_is_used_up_only_by_its_trigger():
    reaction = Reaction("hurt", (build_effect("deal", 5),), "Thorns", target="foe", reach=5, uses=1)
    fixture = use_ability(build_ability("self", reaction=reaction))
    assert (fixture.fight.health[1], list_status_badges(fixture.fight, 0)) == (20, ["Thorns ready"])
    attack_with_monster(fixture, dice=[6, 1])
    assert (fixture.fight.health[1], fixture.fight.reactions) == (15, {})


def test_ally_falls_reaction_fires_when_a_teammate_breaks():
    reaction = Reaction("ally-falls", (build_effect("status", 6, "shielded"),), "Cover", target="ally")
    fixture = build_fight(
        "A.Ba", {"A": add_reactions(build_hero(), reaction), "B": build_hero("Bay", aura=2)}
    )
    attack_with_monster(fixture, 2, target=1, dice=[6, 5])
    assert fixture.fight.get_status_amount(1, "shielded") == 6


def test_one_turn_roc_reaction_fires_after_the_defense_prompt():
    reaction = Reaction("hurt", (build_effect("status", status="held"),), "Snare", target="foe")
    fixture = roc.build_fight(A=roc.build_hero(power=build_ability("self", reaction=reaction, difficulty=5)))
    fixture.apply_action(roc_semblance.SemblanceAction(0, strong=False, target=0), dice=[5, 5])
    attack_with_monster(fixture)
    fixture.apply_action(DefendAction(0, "dodge"), dice=[1, 2])
    assert "held" in fixture.fight.statuses[1]
    fixture.end_side_turn()
    fixture.end_side_turn()
    assert not fixture.fight.reactions


def test_monster_bursts_a_decoy_from_beside_it_without_a_roll():
    fixture = use_ability(build_ability("self", build_effect("decoy"), build_effect("teleport", 30)))
    fight = fixture.fight
    decoy_square = fight.constructs[0][0].square
    assert format_square_details(fight, decoy_square)[0].startswith("Decoy of Ash")
    assert plan_ability_action(fight, 1, 0, target=0).build_preview(fight).odds == 0
    attack_with_monster(fixture)
    assert (get_distance(fight.at[1], decoy_square), fight.aura[0], fight.constructs) == (1, 9, {})
    assert "hits only a decoy of Ash" in fixture.log_text


def test_decoy_takes_a_weapon_hit_as_the_preview_shows():
    fixture = use_ability(build_ability("foe", build_effect("decoy")), target=1)
    assert AttackAction(0, 1).build_preview(fixture.fight).outcome == "1d6 avg 0.0"
    fixture.apply_action(AttackAction(0, 1), dice=[6, 6])
    assert (fixture.fight.health[1], fixture.fight.constructs) == (20, {})


def test_one_hit_spends_stored_damage_including_shielded_damage():
    effects = build_effect("status", 2, "storing"), build_effect("status", 9, "shielded")
    fixture = use_ability(build_ability("self", *effects))
    attack_with_monster(fixture, dice=[6, 4])
    fixture.end_side_turn()
    assert "charged +8" in list_status_badges(fixture.fight, 0)
    assert AttackAction(0, 1).build_preview(fixture.fight).outcome.startswith("1d6+8")
    fixture.apply_action(AttackAction(0, 1), dice=[6, 1])
    fixture.apply_action(AttackAction(0, 1), dice=[6, 1])
    assert fixture.fight.health[1] == 10


def test_roc_weapon_hit_spends_the_charge_as_damage():
    fixture = roc.build_fight()
    roc.give_status(fixture, 0, "charged", 7)
    fixture.apply_action(roc_attack.AttackAction(0, 1, "melee"), dice=[5, 5, 2])
    assert (roc.get_health_lost(fixture, 1), fixture.fight.statuses[0]) == (12, {})


def test_luck_keeps_the_better_die_for_and_against_its_bearer():
    fixture = use_ability(build_ability("self", build_effect("status", status="lucky")))
    fight = fixture.fight
    assert build_attack_roll(fight, 0, 1).chance == pytest.approx(35 / 36)
    attack_with_monster(fixture, dice=[6, 1])
    assert fight.aura[0] == 9


def test_roc_jinx_gives_its_victims_advantage_on_defense():
    fixture = roc.build_fight()
    roc.give_status(fixture, 1, "jinxed")
    attack_with_monster(fixture)
    assert DefendAction(0, "dodge").build_roll(fixture.fight, fixture.fight.stack[-1].attack).advantage == 1


def test_spirit_attacks_each_turn_from_creation_to_expiry():
    fixture = use_ability(build_ability("foe", build_effect("conjure", 3)), target=1)
    for _ in range(4):
        fixture.end_side_turn()
    assert (fixture.fight.health[1], fixture.fight.constructs) == (14, {})


def test_hostile_glyph_holds_a_foe_that_ends_a_move_on_it():
    fixture = use_ability(build_ability("self", build_effect("glyph", status="held")))
    assert (fixture.fight.statuses[0], fixture.fight.statuses[1]) == ({}, {})
    attack_with_monster(fixture, dice=[1])
    assert "held" in fixture.fight.statuses[1]


def test_platform_lifts_its_target_out_of_melee_reach():
    fixture = use_ability(build_ability("self", build_effect("platform", 10, lasts="round")), "Aa")
    fixture.end_side_turn()
    assert fixture.get_action_error(MonsterAbilityAction(1, 0, 0)) == "too high to reach"
    fixture.end_side_turn()
    assert (fixture.fight.props, fixture.fight.aura[0]) == ({}, 9)


@pytest.mark.parametrize(("verb", "expected_columns"), [("blink", (4, 5)), ("fetch", (0, 1))])
def test_blink_and_fetch_cross_a_gap(verb, expected_columns):
    fight = use_ability(build_ability("foe", build_effect(verb)), "A.~~.a", target=1).fight
    assert (fight.at[0], fight.at[1]) == expected_columns


def test_teleport_does_not_strand_its_target_behind_a_wall():
    assert use_ability(build_ability("self", build_effect("teleport", 40)), "aA..#...").fight.at[0] == 3


def test_gather_pulls_nearby_foes_to_the_target():
    ability = build_ability("foe", build_effect("gather", 20))
    fight = use_ability(ability, "A.a...b", target=1, a=build_grimm(), b=build_grimm("Boar")).fight
    assert fight.get_entity_distance(1, 2) == 1


def test_excess_of_tripled_lent_aura_shields():
    fixture = build_fight(
        "ABa",
        {
            "A": build_hero(weak=build_ability("ally", build_effect("lend", 3)), aura=6),
            "B": build_hero("Bay"),
        },
    )
    fixture.fight.aura[1] = 10
    fixture.apply_action(SemblanceAction(0, strong=False, target=1))
    fight = fixture.fight
    assert (fight.aura[0], fight.aura[1], fight.get_status_amount(1, "shielded")) == (1, 12, 4)


def test_copy_replaces_the_weak_ability_until_it_expires():
    blast = Ability("Blast", reach=30, damage=Amount(3))
    fixture = use_ability(
        build_ability("ally", build_effect("copy", lasts="round")),
        "ABa",
        1,
        B=build_hero("Bay", strong=blast),
    )
    assert get_semblance_ability(fixture.fight, 0, strong=False) == blast
    fixture.end_side_turn()
    fixture.end_side_turn()
    assert get_semblance_ability(fixture.fight, 0, strong=False).name == "Gift"


def test_constructs_and_reactions_survive_a_save():
    reaction = Reaction("hurt", (build_effect("deal", 5),), "Thorns", target="foe")
    fight = use_ability(build_ability("self", build_effect("decoy", 2), reaction=reaction)).fight
    loaded = converter.structure(converter.unstructure(fight, FightState), FightState)
    assert (len(loaded.constructs[0]), loaded.constructs, loaded.reactions) == (
        2,
        fight.constructs,
        fight.reactions,
    )


def test_only_the_intents_that_a_decoy_takes_show_no_chance_to_hit():
    fight = use_ability(
        build_ability("self", build_effect("decoy")), "A.a.\n...b", b=build_grimm("Boar")
    ).fight
    fight.intents = {1: Intent(0, 0), 2: Intent(0, 0)}
    assert [build_intent_preview(fight, foe).odds for foe in (1, 2)] == [0, pytest.approx(5 / 6)]


@pytest.mark.parametrize(
    ("effect", "name"),
    [
        (build_effect("platform", 5, lasts="round"), "platform"),
        (build_effect("glyph", 2, "shielded", lasts="round"), "glyph"),
    ],
)
def test_approach_warns_that_it_leaves_a_platform_or_a_friendly_glyph(effect, name):
    fight = use_ability(build_ability("self", effect), "........\nA...a...\n........").fight
    attack = AttackAction(0, 1, approach_square=fight.at[1] - 1)
    assert build_action_menu_item(fight, attack).warning == f"Moves {fight.get_name(0)} off the {name}."
    assert build_action_menu_item(fight, AttackAction(0, 1)).warning == ""
