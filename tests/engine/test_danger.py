from itertools import pairwise
from statistics import mean

import pytest
from attrs import asdict

from ai.policy_dispatcher import PolicyDispatcher
from engine import flow
from engine.d6.attack import AttackAction as D6AttackAction
from engine.d6.character_action import UseDustAction
from engine.d6.dust import Cartridge
from engine.dice.amount import Amount
from engine.dice.sources import SeededDice
from engine.grid.bitboard import contains_square, encode_square, get_distance, iterate_squares
from engine.model.abilities import Ability
from engine.model.action_context import ActionContext
from engine.model.events import DamageEvent
from engine.presentation.danger.report import DangerReport
from engine.presentation.danger.vitals_distribution import compute_dice_total_distribution
from engine.roc.attack import AttackAction as RocAttackAction
from engine.systems.intents import DeclareIntentAction
from engine.systems.status_effects import set_status
from tests.support import d6_combatants as d6
from tests.support import roc_combatants as roc

CLAW = Ability("claw", damage=Amount(2))
SLAM = Ability("slam", radius=5, damage=Amount(3), windup=True, every=3)
SPIT = Ability("spit", reach=30, damage=Amount(1))
FAR = "." * 30


@pytest.fixture(params=["d6", "roc"])
def rules(request):
    return request.param


def build_fixture(rules, map_text, abilities=(CLAW,), ability_index=0, hero=None):
    """Return a fight in which each foe has `abilities` and has declared `ability_index` on hero 0."""
    foe_marks = sorted(set(map_text) & set("ab"))
    if rules == "d6":
        foes = {mark: d6.build_grimm(f"Wolf {mark}", *abilities) for mark in foe_marks}
        fixture = d6.build_fight(map_text, foes | {"A": hero or d6.build_hero()}, intents=True)
    else:
        foes = {mark: roc.build_foe(*abilities, name=f"Wolf {mark}") for mark in foe_marks}
        fixture = roc.build_fight(map_text, intents=True, **foes)
    while (question := fixture.fight.question).kind == "intent":
        fixture.apply_action(DeclareIntentAction(question.actors[0], ability_index, target=0))
    return fixture


def build_report(fixture):
    return DangerReport(fixture.fight, 0, PolicyDispatcher(fixture.fight, 0).tactics.plain)


def simulate_enemy_turn(fight, seed):
    """Return (damage to hero 0, state) after real rolls, with each prompt answered by its default."""
    fight, context = fight.clone_state(), ActionContext(SeededDice(seed))
    choose_action = PolicyDispatcher(fight, 0).tactics.plain
    fight.ready_entities = ()
    flow.discard_pending_steps(fight, context)
    while fight.question and fight.turn == 1:
        prompt = fight.stack[-1] if fight.stack else None
        action = prompt.get_default_action(fight) if prompt else choose_action(fight, fight.question)
        flow.apply_action(fight, action, context)
    hits = [event for event in context.events if isinstance(event, DamageEvent) and event.target == 0]
    return sum(hit.amount for hit in hits), fight


def test_intent_overlay_has_source_landing_and_target(rules):
    (overlay,) = build_report(build_fixture(rules, "A...a")).intents
    assert (overlay.foe, overlay.source, overlay.landing, overlay.target_square) == (1, 4, 1, 0)


def test_ground_targeted_intent_keeps_its_area_after_the_target_leaves(rules):
    fixture = build_fixture(rules, "...A.a", (CLAW, SLAM), ability_index=1)
    fixture.apply_action(fixture.fight.rules.move(0, 1))
    (overlay,) = build_report(fixture).intents
    assert (overlay.target_square, set(iterate_squares(overlay.preview.squares))) == (3, {2, 3, 4})


def test_approach_intent_lands_where_the_foe_ends_its_turn(rules):
    fixture = build_fixture(rules, f"A{FAR}a", ability_index=None)
    (overlay,) = build_report(fixture).intents
    assert overlay.landing == simulate_enemy_turn(fixture.fight, 0)[1].at[1] != overlay.source


@pytest.mark.parametrize(("rules", "ability"), [("d6", CLAW), ("d6", SPIT), ("roc", CLAW)])
def test_threat_mask_has_exactly_the_squares_on_which_a_hero_can_be_attacked(rules, ability):
    map_text = f"A{FAR}\n{'#' * 28}...\n{FAR}a"
    report = build_report(build_fixture(rules, map_text, (ability,), ability_index=None))
    mask, squares = report.get_threat_mask(), list(iterate_squares(report.fight.vacant))
    attacked = [square for square in squares if report.forecast_danger_on_square(0, square).attackers]
    assert 0 < len(attacked) < len(squares)
    assert attacked == [square for square in squares if contains_square(mask, square)]


def test_square_forecast_unlike_the_threat_mask_uses_new_range_bands():
    map_text = f"A{FAR}\n{'#' * 28}...\n{FAR}a"
    report = build_report(build_fixture("roc", map_text, (SPIT,), ability_index=None))
    squares = iterate_squares(report.fight.vacant)
    attacked = sum(1 << square for square in squares if report.forecast_danger_on_square(0, square).attackers)
    assert attacked & report.get_threat_mask() == attacked
    assert (report.get_threat_mask() & ~attacked).bit_count() == 4


def test_threat_mask_of_all_foes_is_the_union_of_unstunned_ones(rules):
    fixture = build_fixture(rules, f"a{FAR}A{FAR}b", ability_index=None)
    report = build_report(fixture)
    first, second = report.get_threat_mask(1), report.get_threat_mask(2)
    assert (first.bit_count() > 0, second.bit_count() > 0, first & second) == (True, True, 0)
    assert report.get_threat_mask() == first | second
    set_status(fixture.fight, 1, "stunned", until=1)
    assert build_report(fixture).get_threat_mask() == second


def test_square_forecast_path_goes_round_a_wall(rules):
    report = build_report(build_fixture(rules, "A#...a\n.#....\n......", ability_index=None))
    square_forecast = report.forecast_danger_on_square(0, encode_square(2, 1))
    assert square_forecast.path == tuple(encode_square(*xy) for xy in [(0, 0), (0, 1), (1, 2), (2, 1)])
    assert square_forecast.cost == {"d6": "free", "roc": "minor"}[rules]
    assert square_forecast.attackers == (1,)
    assert square_forecast.attacks[1].odds == pytest.approx({"d6": 5 / 6, "roc": 0.79}[rules])
    assert not report.forecast_danger_on_square(0, encode_square(0, 1)).attacks
    assert report.forecast_danger_on_square(0, encode_square(1, 0)) is None


def test_square_forecast_path_crosses_a_gap(rules):
    report = build_report(build_fixture(rules, "A~..a", ability_index=None))
    path = report.forecast_danger_on_square(0, 2).path
    assert path == (0, 1, 2)
    assert all(get_distance(start, end) == 1 for start, end in pairwise(path))


def test_unreachable_square_has_no_path(rules):
    assert (
        build_report(build_fixture(rules, f"A{FAR}{FAR}a", ability_index=None))
        .forecast_danger_on_square(0, 59)
        .path
        == ()
    )


@pytest.mark.parametrize("shield", [0, 5])
def test_forecast_matches_simulated_outcomes(rules, shield):
    fixture = build_fixture(rules, "aAb", (CLAW, SPIT))
    fixture.fight.aura[0] = 7
    if rules == "roc":
        fixture.fight.health[0] = 3
        fixture.fight.capacity[0] = 0  # the best defense is then the default one, not Dust
    if shield:
        set_status(fixture.fight, 0, "shielded", until=1, amount=shield)
    forecast = build_report(fixture).forecast.heroes[0]
    damages, states = zip(*(simulate_enemy_turn(fixture.fight, seed) for seed in range(300)), strict=True)
    assert 0.05 < forecast.fall_chance < forecast.aura_break_chance < 1
    assert mean(damages) == pytest.approx(forecast.mean_damage, abs=0.8)
    assert max(damages) <= forecast.worst_damage
    assert mean(not state.aura[0] for state in states) == pytest.approx(forecast.aura_break_chance, abs=0.07)
    assert mean(not state.is_active(0) for state in states) == pytest.approx(forecast.fall_chance, abs=0.07)


def test_forecast_of_one_attack_is_exact():
    forecast = build_report(build_fixture("d6", "Aa")).forecast.heroes[0]
    assert forecast.mean_damage == pytest.approx(7 * 5 / 6)
    assert forecast.aura_break_chance == pytest.approx(5 / 6 / 36)
    assert (forecast.worst_damage, forecast.fall_chance) == (12, 0)
    assert [attack.is_declared for attack in forecast.attacks] == [True]


def test_option_forecast_shows_what_a_kill_prevents(rules):
    fixture = build_fixture(rules, "Aa")
    fixture.fight.health[1] = 6
    action = D6AttackAction(0, 1) if rules == "d6" else RocAttackAction(0, 1, "ranged")
    report = build_report(fixture)
    option = report.forecast_danger_after_action(action)
    assert option.condition == "kill"
    assert 0 < option.odds < action.build_preview(fixture.fight).odds
    assert option.prevented_damage == report.forecast.mean_damage > 0
    assert report.forecast_danger_after_action(action) is option


def test_option_forecast_shows_what_a_hold_prevents():
    fixture = build_fixture("d6", "A..a", hero=d6.build_hero(loaded={"gravity": 1}))
    option = build_report(fixture).forecast_danger_after_action(
        UseDustAction(0, dust=(Cartridge("gravity", 1),))
    )
    assert (option.condition, option.forecast.mean_damage) == ("success", 0)


def test_option_forecast_shows_what_leaving_an_area_prevents(rules):
    fixture = build_fixture(rules, "...A.a", (CLAW, SLAM), ability_index=1)
    report = build_report(fixture)
    option = report.forecast_danger_after_action(fixture.fight.rules.move(0, 1))
    assert (option.condition, option.odds) == ("always", 1)
    assert report.forecast.heroes[0].attacks[0].name == "slam"
    assert {attack.name for attack in option.forecast.heroes[0].attacks} == {"claw"}


def test_illegal_option_has_no_forecast(rules):
    fixture = build_fixture(rules, "Aa")
    assert build_report(fixture).forecast_danger_after_action(fixture.fight.rules.move(0, 1)) is None


def test_enemy_character_is_forecast_by_its_plain_attack(rules):
    if rules == "d6":
        fixture = d6.build_fight("A..a", {"a": d6.build_hero("Rival")})
    else:
        fixture = roc.build_fight("A..a", a=roc.build_hero(name="Rival"))
    report = build_report(fixture)
    assert {attack.attacker for attack in report.forecast.heroes[0].attacks} == {1}
    assert report.list_possible_attackers(0) == (1,)
    assert contains_square(report.get_threat_mask(), 0)


def test_report_does_not_change_the_fight(rules):
    fixture = build_fixture(rules, "A..a.b")
    tables = asdict(fixture.fight.clone_state(), recurse=False)
    report = build_report(fixture)
    assert all((report.intents, report.forecast_danger_on_square(0, 1), report.get_threat_mask()))
    assert asdict(fixture.fight, recurse=False) == asdict(report.fight, recurse=False) == tables


def test_danger_from_an_attacks_approach_does_not_depend_on_its_roll():
    fixture = build_fixture(
        "d6", "A....a......b\n" + "." * 13, ability_index=None, hero=d6.build_hero(mode="melee")
    )
    set_status(fixture.fight, 1, "stunned", until=1)
    fixture.fight.set_position(2, 11)
    option = build_report(fixture).forecast_danger_after_action(D6AttackAction(0, 1, approach_square=4))
    assert (option.condition, option.odds) == ("always", 1)
    assert option.prevented_damage < 0


def test_damage_prevented_by_an_attacks_approach_does_not_depend_on_its_roll():
    fixture = build_fixture("d6", "aA....b", (SLAM,), hero=d6.build_hero(mode="melee"))
    set_status(fixture.fight, 2, "stunned", until=1)
    option = build_report(fixture).forecast_danger_after_action(D6AttackAction(0, 2, approach_square=5))
    assert (option.condition, option.odds) == ("always", 1)
    assert option.prevented_damage > 0


@pytest.mark.parametrize(("dice_count", "expected_total_count"), [(0, 1), (40, 201), (106, 42)])
def test_large_damage_rolls_are_rounded_but_keep_their_mean_and_maximum(dice_count, expected_total_count):
    chances = compute_dice_total_distribution(amount := Amount(dice_count, 2))
    assert (len(chances), max(chances)) == (expected_total_count, 6 * dice_count + 2)
    assert sum(total * chance for total, chance in chances.items()) == pytest.approx(amount.mean, abs=0.01)
