"""The sources of Cool and their limits."""

import pytest
from attrs import evolve

from engine.dice.amount import Amount
from engine.grid.board import Prop
from engine.model.abilities import Ability
from engine.offers import build_action_menu_item
from engine.roc.attack import AttackAction
from engine.roc.cool import PunAction, find_complication
from engine.roc.cool_menu import list_cool_briefing_lines, list_cool_menu_items
from engine.roc.equipment import InteractAction
from engine.roc.grapple import GrappleAction
from engine.roc.movement import VaultAction
from engine.systems.status_effects import set_status
from tests.support.roc_combatants import (
    build_fight,
    build_foe,
    build_hero,
    get_health_lost,
)

MELEE = AttackAction(actor=0, target=1, attack_type="melee")
WEAK_FOE = build_foe(health=1)


def test_pun_is_rejected_after_an_ordinary_hit():
    fixture = build_fight()
    fixture.apply_action(MELEE, dice=[5, 5, 1])
    expected = "only straight after a finishing blow or a hit 10 over Defense"
    assert fixture.get_action_error(PunAction(actor=0, text="Paws off.")) == expected


@pytest.mark.parametrize("text", [" ", "x" * 81, "\x1b[2J"])
def test_invalid_pun_text_is_rejected(text):
    fixture = build_fight("aAb", a=WEAK_FOE)
    fixture.apply_action(MELEE, dice=[5, 5, 1])
    assert fixture.get_action_error(PunAction(actor=0, text="Valid.")) is None
    assert fixture.get_action_error(PunAction(actor=0, text=text))


def test_pun_earns_cool_once_per_fight():
    fixture = build_fight("bAaBc", a=WEAK_FOE, b=WEAK_FOE)
    fixture.apply_action(AttackAction(actor=0, target=2, attack_type="melee"), dice=[5, 5, 1])
    fixture.apply_action(PunAction(actor=0, text="Paws {off}."))
    assert fixture.fight.cool == 1
    assert '"Paws {off}."\n  BB ' in fixture.log_text
    fixture.end_side_turn()
    fixture.end_side_turn()
    fixture.apply_action(AttackAction(actor=0, target=3, attack_type="melee"), dice=[5, 3, 2, 1, 1])
    fixture.apply_action(PunAction(actor=0, text="Another."))
    assert fixture.fight.cool == 1


def test_repeated_pun_earns_nothing():
    fixture = build_fight("bAa.c", a=WEAK_FOE, b=WEAK_FOE)
    fixture.fight.last_cool_round = 1
    fixture.apply_action(MELEE, dice=[5, 5, 1])
    fixture.apply_action(PunAction(actor=0, text="Paws off."))
    fixture.end_side_turn()
    fixture.end_side_turn()
    fixture.apply_action(AttackAction(actor=0, target=2, attack_type="melee"), dice=[5, 5, 1])
    fixture.apply_action(PunAction(actor=0, text="paws OFF!"))
    assert fixture.fight.cool == 0


def test_tandem_badge_requires_a_setup_by_another_ally():
    fixture = build_fight("AaB")
    fixture.apply_action(GrappleAction(actor=0, target=2), dice=[4, 5])
    assert [
        build_action_menu_item(fixture.fight, AttackAction(entity_id, target=2, attack_type="melee")).badges
        for entity_id in (0, 1)
    ] == [(), ("+Cool",)]


def test_only_one_cool_is_earned_per_round():
    fixture = build_fight("AaB.b", a=WEAK_FOE)
    fixture.apply_action(GrappleAction(actor=0, target=2), dice=[4, 5])
    fixture.apply_action(AttackAction(actor=1, target=2, attack_type="melee"), dice=[5, 5, 1])
    fixture.apply_action(PunAction(actor=1, text="Hold that thought."))
    assert fixture.fight.cool == 1
    assert fixture.fight.earned_cool_sources == ("tandem",)


def test_tandem_setup_expires_at_the_end_of_the_round():
    fixture = build_fight("AaB")
    fixture.apply_action(GrappleAction(actor=0, target=2), dice=[4, 5])
    fixture.end_side_turn()
    fixture.end_side_turn()
    fixture.apply_action(AttackAction(actor=1, target=2, attack_type="melee"), dice=[5, 5, 1])
    assert fixture.fight.cool == 0


def test_campaign_momentum_starts_the_fight_with_role_play_cool():
    fixture = build_fight(momentum=1)
    assert fixture.fight.cool == 1
    assert "roc.cool.role-play" in fixture.used_rule_ids


@pytest.mark.parametrize(("second_face", "cool"), [(5, 1), (4, 0)])
def test_scenery_check_earns_cool_only_on_success(second_face, cool):
    ability = Ability("topple", radius=5, damage=Amount(0, 7), roll="break", difficulty=18)
    fixture = build_fight("A.a", props=(Prop("scenery", "pillar", 1, interaction=ability),))
    fixture.apply_action(InteractAction(actor=0, interactable=2), dice=[5, second_face])
    assert fixture.fight.cool == cool
    assert get_health_lost(fixture, entity_id=1) == (7 if cool else 0)
    assert fixture.fight.count_major_actions_left(0) == 2


def test_complication_earns_cool_only_on_a_hit():
    fixture = build_fight(A=build_hero(profile={"desire": "To avenge her village."}))
    attack = AttackAction(actor=0, target=1, attack_type="melee", takes_complication=True)
    aura_cost = find_complication(fixture.fight, 0).aura
    fixture.apply_action(attack, dice=[2, 2])
    assert aura_cost > 0
    assert fixture.fight.cool == 0
    assert fixture.fight.aura[0] == 10 - aura_cost
    fixture.apply_action(attack, dice=[5, 5, 1])
    assert fixture.fight.earned_cool_sources == ("desire",)


def test_complication_requires_a_desire():
    attack = AttackAction(actor=0, target=1, attack_type="melee", takes_complication=True)
    assert build_fight().get_action_error(attack) == "has no desire to follow"


def test_hit_after_a_jump_earns_vertical_cool():
    fixture = build_fight("A~.a")
    fixture.apply_action(VaultAction(actor=0, to=2), dice=[2, 3])
    fixture.apply_action(MELEE, dice=[5, 5, 1])
    assert fixture.fight.earned_cool_sources == ("vertical",)


@pytest.mark.parametrize(
    ("earners", "actor", "expected_gain"), [((1, 1), 1, 0), ((1, 1), 0, 1), ((0, 1), 1, 1), ((0, 0, 0), 0, 1)]
)
def test_teammates_earn_at_most_two_cool_between_them(earners, actor, expected_gain):
    fixture = build_fight("AaB.b", a=WEAK_FOE)
    fixture.fight.cool_earners = earners
    fixture.apply_action(AttackAction(actor, target=2, attack_type="melee"), dice=[5, 5, 1])
    fixture.apply_action(PunAction(actor, text="Paws off."))
    assert fixture.fight.cool == expected_gain


def test_cool_lost_to_a_natural_2_can_be_earned_again_in_the_same_round():
    fixture = build_fight("AaB")
    fixture.apply_action(GrappleAction(actor=0, target=2), dice=[4, 5])
    tandem_attack = AttackAction(actor=1, target=2, attack_type="melee")
    fixture.apply_action(tandem_attack, dice=[5, 5, 1])
    fixture.apply_action(AttackAction(actor=0, target=2, attack_type="melee"), dice=[1, 1, 1])
    assert fixture.fight.cool == 0
    fixture.apply_action(tandem_attack, dice=[5, 5, 1])
    assert (fixture.fight.cool, fixture.fight.earned_cool_sources) == (1, ("tandem",))


def test_cool_menu_and_briefing_state_the_teammate_limit():
    fight = build_fight("AaB").fight
    fight.cool_earners = (0, 1)
    *source_items, teammate_item = list_cool_menu_items(fight, 0)[0].open_submenu().options
    assert teammate_item.disabled_reason == "have earned 1 of their 2"
    assert all(item.is_reference and len(item.disabled_reason) <= 32 for item in source_items)
    assert list_cool_briefing_lines(fight) == [
        f"Cool: teammates earn 2 at most. {fight.get_name(0)} earns the rest, with rows marked +Cool."
    ]
    assert list_cool_briefing_lines(build_fight("Aa").fight) == []


def test_desire_attack_still_warns_of_retaliation():
    fight = build_fight("AaB").fight
    fight.profiles[0] = evolve(fight.profiles[0], desire="To win.")
    set_status(fight, 2, "vengeful", until=9, amount=3)
    set_status(fight, 2, "provoked", until=9, source=1)
    warning = (
        AttackAction(0, target=2, attack_type="melee", takes_complication=True).build_preview(fight).warning
    )
    assert "Vengeful" in warning
    assert "To win." in warning
