"""Combo attacks: shared rolls, partner responses and validation."""

import pytest

from engine.d6.attack import AttackAction
from engine.d6.combo import (
    ComboAction,
    ComboPartner,
    DeclineComboAction,
    JoinComboAction,
    list_combo_partner_attacks,
)
from engine.d6.dust import Cartridge
from engine.grid.bitboard import encode_square
from engine.offers import build_action_menu_item, menu_for
from tests.support.d6_combatants import build_fight, build_grimm, build_hero

TWO_HERO_COMBO = ComboAction(actor=0, target=2, partners=(ComboPartner(entity_id=1),))


def build_combo_fight(**foe_options):
    return build_fight(
        "AB.a",
        {
            "B": build_hero("Bay", keen="melee", loaded={"fire": 1}),
            "a": build_grimm(agility=2, **foe_options),
        },
    )


def test_highest_total_hits_for_every_participant():
    fixture = build_combo_fight()
    fixture.apply_action(TWO_HERO_COMBO)
    # Ash's 4+3 meets dodge 7; Bay's 5+1 does not.
    fixture.apply_action(JoinComboAction(actor=1), dice=[4, 5, 1, 2, 3])
    assert fixture.fight.health[2] == 14
    assert [fixture.fight.count_actions_left(entity_id) for entity_id in (0, 1)] == [1, 1]


def test_combo_misses_when_every_roll_misses():
    fixture = build_combo_fight()
    fixture.apply_action(TWO_HERO_COMBO)
    fixture.apply_action(JoinComboAction(actor=1), dice=[3, 5])
    assert fixture.fight.health[2] == 20


def test_odds_equal_chance_of_any_hit():
    assert build_action_menu_item(build_combo_fight().fight, TWO_HERO_COMBO).odds == pytest.approx(
        1 - 3 / 6 * 5 / 6
    )


def test_armour_reduces_each_hit_separately():
    fixture = build_combo_fight(traits={"armoured": 2})
    fixture.apply_action(TWO_HERO_COMBO)
    fixture.apply_action(JoinComboAction(actor=1), dice=[6, 1, 5, 3, 3])
    assert fixture.fight.health[2] == 20 - 3 - 4


def test_partner_spends_own_dust():
    fixture = build_combo_fight()
    fixture.apply_action(TWO_HERO_COMBO)
    fixture.apply_action(
        JoinComboAction(actor=1, dust=(Cartridge("fire", target=2),)), dice=[6, 1, 1, 2, 2, 2, 2]
    )
    assert fixture.fight.health[2] == 11
    assert fixture.fight.loaded[1] == ()


def test_declined_combo_resolves_as_single_attack():
    fixture = build_combo_fight()
    fixture.apply_action(TWO_HERO_COMBO)
    fixture.apply_action(DeclineComboAction(actor=1), dice=[4, 3])
    assert (fixture.fight.health[2], fixture.fight.count_actions_left(1)) == (17, 2)


def test_participants_need_distinct_approach_squares():
    fixture = build_combo_fight()
    shared_square = encode_square(2, 0)
    assert (
        fixture.get_action_error(
            ComboAction(
                actor=0,
                target=2,
                partners=(ComboPartner(entity_id=1, approach_square=shared_square),),
                approach_square=shared_square,
            )
        )
        == "each needs a place of their own"
    )


def test_partner_needs_remaining_action():
    fixture = build_combo_fight()
    fixture.apply_action(AttackAction(actor=1, target=2), dice=[1])
    fixture.apply_action(AttackAction(actor=1, target=2), dice=[1])
    assert fixture.get_action_error(TWO_HERO_COMBO) == "Bay: no actions left"


def test_partner_moves_around_barrier_to_join():
    map_text = "........\n" * 2 + "A.......\nB......a\n" + "........\n" * 5
    fixture = build_fight(
        map_text, {"A": build_hero(loaded={"ice": 1}), "B": build_hero("Bay", scores=(0, 1, 3, -1))}
    )
    fixture.apply_action(
        AttackAction(
            actor=0, target=2, dust=(Cartridge("ice", square=encode_square(3, 4), is_vertical=True),)
        ),
        dice=[1],
    )
    assert fixture.get_action_error(AttackAction(actor=1, target=2)) == "no line of sight"
    assert fixture.get_action_error(TWO_HERO_COMBO) == "no line of sight"
    lead = AttackAction(actor=0, target=2, approach_square=encode_square(3, 1))
    [partner] = list_combo_partner_attacks(fixture.fight, lead)
    fixture.apply_action(
        ComboAction(
            actor=0,
            target=2,
            partners=(ComboPartner(entity_id=1, approach_square=partner.approach_square),),
            approach_square=lead.approach_square,
        )
    )
    fixture.apply_action(JoinComboAction(actor=1), dice=[1, 6, 2, 2])
    assert (fixture.fight.at[1], fixture.fight.health[2]) == (partner.approach_square, 16)


def test_partner_can_join_with_square_targeted_dust():
    fixture = build_fight("AB...a\n......", {"B": build_hero("Bay", loaded={"hard-light": 1})})
    fixture.apply_action(TWO_HERO_COMBO)
    placement_menu = next(
        item for item in menu_for(fixture.fight, 1).options if "hard light" in item.label
    ).open_submenu()
    confirmation_menu = next(
        item for item in placement_menu.options if item.label == "Lift Ash"
    ).open_submenu()
    fixture.apply_action(confirmation_menu.options[0].action, dice=[1, 1])
    assert fixture.fight.get_elevation(0, fixture.fight.at[0]) == 10
