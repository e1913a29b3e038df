"""Movement distance, blocking, leaps and their AP costs."""

import pytest

from engine.d6.attack import AttackAction
from engine.d6.movement import MoveAction, find_cheapest_move_route
from engine.grid.bitboard import encode_square
from engine.offers import build_action_menu_item
from tests.support.d6_combatants import build_fight, build_grimm, build_hero

LOW_POWER_SCORES = (0, 1, 3, -1)


def get_move_cost(fixture, *, x, y=0):
    route = find_cheapest_move_route(fixture.fight, entity_id=0, destination=encode_square(x, y))
    return route and route.cost


def test_each_square_beyond_speed_costs_one_ap():
    fixture = build_fight("A" + "." * 20 + "a")
    assert [get_move_cost(fixture, x=x) for x in (5, 6, 7, 17, 18)] == [0, 1, 2, 12, None]


def test_move_beyond_speed_spends_aura():
    fixture = build_fight("A" + "." * 20 + "a")
    fixture.apply_action(MoveAction(actor=0, to=encode_square(7, 0)))
    assert fixture.fight.aura[0] == 10
    assert "d6.move.aura" in fixture.used_rule_ids


def test_diagonal_step_costs_five_feet():
    assert get_move_cost(build_fight("A.....\n" + "......\n" * 5 + "a....."), x=5, y=5) == 0


def test_movement_splits_around_actions():
    fixture = build_fight("A.......a")
    fixture.apply_action(MoveAction(actor=0, to=encode_square(2, 0)))
    fixture.apply_action(AttackAction(actor=0, target=1), dice=[1])
    assert (get_move_cost(fixture, x=5), get_move_cost(fixture, x=6)) == (0, 1)


def test_enemy_or_wall_blocks_movement():
    assert get_move_cost(build_fight("Aa."), x=2) is None
    assert get_move_cost(build_fight("A#.a"), x=2) is None


def test_ally_can_be_passed_but_not_displaced():
    fixture = build_fight("AB.a", {"B": build_hero("Bay")})
    assert get_move_cost(fixture, x=2) == 0
    assert fixture.get_action_error(MoveAction(actor=0, to=encode_square(1, 0))) == "no room to stand there"


@pytest.mark.parametrize(
    ("terrain", "scores", "expected_cost"),
    [
        ("~", (0, 1, -1, 3), 0),
        ("~", LOW_POWER_SCORES, 1),
        ("~~", (0, 1, -1, 3), 2),
        ("1", (3, 1, -1, 0), 0),
        ("1", LOW_POWER_SCORES, 1),
        ("2", (0, 1, -1, 3), 2),
        ("/2", LOW_POWER_SCORES, 0),
    ],
)
def test_leap_beyond_five_feet_plus_power_costs_one_ap_per_foot(terrain, scores, expected_cost):
    assert (
        get_move_cost(build_fight(f"A{terrain}.a", {"A": build_hero(scores=scores)}), x=len(terrain) + 1)
        == expected_cost
    )


def test_leap_events_carry_leap_rule_ids():
    fixture = build_fight("A~.2.a")
    fixture.apply_action(MoveAction(actor=0, to=encode_square(2, 0)))
    assert "d6.leap" in fixture.used_rule_ids
    fixture.apply_action(MoveAction(actor=0, to=encode_square(3, 0)))
    assert "d6.leap.aura" in fixture.used_rule_ids
    assert fixture.fight.aura[0] == 10


def test_preview_warns_before_spending_last_ap():
    fixture = build_fight("A" + "." * 20 + "a")
    assert (
        "breaks the Aura"
        in build_action_menu_item(fixture.fight, MoveAction(actor=0, to=encode_square(17, 0))).warning
    )


def test_spending_last_ap_on_movement_breaks_aura():
    fixture = build_fight("A" + "." * 20 + "a")
    fixture.apply_action(MoveAction(actor=0, to=encode_square(17, 0)))
    assert "Aura breaks" in fixture.log_text


@pytest.mark.parametrize(("trait", "map_text"), [("flying", "A.2~~a"), ("burrowing", "..A2~a")])
def test_movement_trait_crosses_impassable_terrain(trait, map_text):
    assert (
        build_fight(map_text, {"a": build_grimm(traits={trait: 0})}, ambush_side=1).get_action_error(
            MoveAction(actor=1, to=encode_square(1, 0))
        )
        is None
    )
    assert build_fight(map_text, ambush_side=1).get_action_error(MoveAction(actor=1, to=encode_square(1, 0)))


@pytest.mark.parametrize(("aura", "expected_cost"), [(17, 17), (16, None)])
def test_ap_lengthens_a_leap_without_limit(aura, expected_cost):
    fixture = build_fight("A~~~~~.a", {"A": build_hero(scores=(0, -1, 1, 3), aura=aura)})
    route = find_cheapest_move_route(fixture.fight, entity_id=0, destination=encode_square(6, 0))
    assert (route and route.cost) == expected_cost
