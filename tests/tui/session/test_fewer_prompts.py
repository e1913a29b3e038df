"""Automatic ends of turn, combined prompts and routine answers, on small maps with scripted dice."""

import pytest

from engine.dice.amount import Amount
from engine.grid.bitboard import encode_square
from engine.model.abilities import Ability
from engine.model.components import Intent
from engine.presentation.combined_answer import CombinedAnswer
from engine.roc.attack import AttackAction
from engine.roc.attack_resolution import PickTierAction
from engine.roc.defense import AbsorbDamageAction, DefendAction
from engine.roc.defense_reaction import ReactAction
from engine.roc.empower import EmpowerAction
from engine.systems.common_actions import EndTurnAction
from tests.support import d6_combatants, roc_combatants
from tests.support.app_fixture import get_log_text
from tests.support.flow_fixture import create_scripted_flow, list_labels, open_next_question, press_keys


def create_spent_d6_flow(map_text, **settings):
    """Hero 0 has no action left and all of its movement. Foe 2 intends to attack it; ally 1 can still act."""
    fixture = d6_combatants.build_fight(map_text, {"B": d6_combatants.build_hero("Birch")})
    fixture.fight.actions_used[0] = fixture.fight.actions_per_turn
    fixture.fight.intents[2] = Intent(0, 0)
    return create_scripted_flow(fixture, **settings)


CORNERED_MAP = "Aa.B"
OPEN_MAP = "B" + "." * 20 + "A" + "." * 5 + "a"


def test_a_turn_ends_when_no_move_escapes_the_attack():
    flow = create_spent_d6_flow(CORNERED_MAP)
    assert flow.phase == "automatic"
    flow.session.play_automatic_action()
    assert flow.session.runner.action_history == [EndTurnAction(0)]


def test_the_turn_stays_open_to_offer_a_retreat_that_spoils_an_attack():
    flow = create_spent_d6_flow(OPEN_MAP)
    menu_controller = open_next_question(flow)
    assert menu_controller.navigator.highlighted_item.action == EndTurnAction(0)
    retreat_item = menu_controller.navigator.menu.options[0]
    assert (retreat_item.label, retreat_item.badges) == ("Fall back", ("spoils wo",))
    flow.execute_menu_item(retreat_item)
    flow.session.play_automatic_action()
    assert flow.session.runner.action_history[-1] == EndTurnAction(0)


def test_remaining_move_shows_its_reason():
    fixture = d6_combatants.build_fight("A" + "." * 20 + "a", {"A": d6_combatants.build_hero(mode="melee")})
    fixture.fight.actions_used[0] = fixture.fight.actions_per_turn
    item = open_next_question(create_scripted_flow(fixture)).navigator.menu.options[0]
    assert item.outcome == "to get within reach of Wolf"
    assert "ft left" in item.detail


def test_undo_reverts_an_automatic_end_with_the_move_before_it():
    flow = create_spent_d6_flow(OPEN_MAP)
    start_square = flow.session.fight.at[0]
    flow.execute_menu_item(open_next_question(flow).navigator.menu.options[0])
    flow.session.play_automatic_action()
    assert flow.run_command("undo").is_question_closed
    assert (flow.phase, flow.session.fight.at[0]) == ("question", start_square)


def test_undo_reopens_a_turn_that_ended_by_itself():
    flow = create_spent_d6_flow(CORNERED_MAP)
    flow.session.play_automatic_action()
    assert flow.session.undo_action()
    assert flow.session.human_question.actors == (0,)


def test_the_prompts_setting_restores_end_turn():
    assert create_spent_d6_flow(CORNERED_MAP, prompts="all").phase == "question"


def test_a_default_answer_keeps_turns_open_until_it_is_removed():
    flow = create_spent_d6_flow(OPEN_MAP)
    menu_controller = open_next_question(flow)
    flow.run_command("auto")
    press_keys(flow, menu_controller, "k")
    flow.execute_menu_item(open_next_question(flow).navigator.menu.options[0])
    menu_controller = open_next_question(flow)
    assert menu_controller.fight.turn == 0
    flow.run_command("auto")
    press_keys(flow, menu_controller, "end", "enter")
    assert flow.phase == "automatic"


def test_a_hero_in_a_targeted_area_opens_on_the_step_out_of_it():
    blast = Ability("blast", reach=60, radius=5, damage=Amount(0, 4))
    fixture = roc_combatants.build_fight(
        "....A.....a", a=roc_combatants.build_foe(roc_combatants.CLAW, blast)
    )
    fixture.fight.spend_actions(0, majors=2)
    fixture.fight.intents[1] = Intent(1, 0, aim_square=encode_square(4, 0))
    item = open_next_question(create_scripted_flow(fixture)).navigator.highlighted_item
    assert item.label == "Step clear"
    assert item.action.to in (encode_square(2, 0), encode_square(6, 0))


def start_roc_attack(attack_type, dice, *, health=60, **settings):
    """The hero attacks Defense 14, with +5 in melee and +6 by Semblance."""
    fixture = roc_combatants.build_fight(a=roc_combatants.build_foe(health=health))
    flow = create_scripted_flow(fixture, dice=dice, **settings)
    flow.session.submit_action(AttackAction(0, 1, attack_type))
    return flow


def test_one_prompt_records_two_tier_picks_as_two_actions():
    flow = start_roc_attack("melee", [10, 9])
    menu_controller = open_next_question(flow)
    assert menu_controller.navigator.highlighted_item.label == "Max, Crit"
    assert list_labels(menu_controller) == [
        "Max, Crit",
        "Stagger, Crit",
        "Confuse, Crit",
        "Cripple, Crit",
        "Other mixes…",
    ]
    press_keys(flow, menu_controller, "s")
    assert open_next_question(flow).is_turn_question
    assert flow.session.runner.action_history[1:] == [
        PickTierAction(0, "critical"),
        PickTierAction(0, "stagger"),
    ]
    assert "staggered" in flow.session.fight.statuses[1]


def test_every_mix_of_two_picks_is_offered_once():
    items = open_next_question(start_roc_attack("melee", [10, 9])).navigator.menu.options
    mixes = [*items[:-1], *items[-1].open_submenu().options]
    assert all(isinstance(item.action, CombinedAnswer) for item in mixes)
    assert len({item.label for item in mixes}) == len(mixes) == 10  # Max or Cripple with 3, and 4 among the 3


def test_the_prompts_setting_restores_single_picks():
    flow = start_roc_attack("melee", [10, 9], prompts="all")
    press_keys(flow, open_next_question(flow), "enter")
    assert open_next_question(flow).question.kind == "tier"


def test_picks_that_are_certain_to_kill_are_not_asked():
    flow = start_roc_attack("melee", [10, 9], health=9)
    assert open_next_question(flow) is None
    assert flow.session.runner.action_history[1] == PickTierAction(0, "maximize")


def test_empowering_shares_its_prompt_with_the_picks():
    flow = start_roc_attack("semblance", [7, 6])
    menu_controller = open_next_question(flow)
    assert list_labels(menu_controller) == ["Empower", "Critical", "Stagger", "Confuse"]
    press_keys(flow, menu_controller, "s")
    assert open_next_question(flow).is_turn_question
    assert flow.session.runner.action_history[1:] == [
        EmpowerAction(0, spends_aura=False),
        PickTierAction(0, "stagger"),
    ]


def start_roc_defense(dice, *, hero=None, aura=10, **settings):
    """The foe claws the adjacent hero for 4 against Attack 15. Return the flow at the defense prompt."""
    fixture = roc_combatants.build_fight("Aa", A=hero)
    fixture.fight.aura[0] = aura
    flow = create_scripted_flow(fixture, dice=dice, **settings)
    flow.session.submit_action(EndTurnAction(0))
    while flow.session.fight.question.kind != "defense":
        flow.session.play_automatic_action()
    return flow


def play_next_actions(flow, action_count):
    for _ in range(action_count):
        assert flow.phase == "automatic"
        flow.session.play_automatic_action()
    return flow.session.runner.action_history[-action_count:]


def build_parrying_hero():
    return roc_combatants.build_hero(strength=5, willpower=0, discipline=0, perception=3, power=None)


def test_a_plainly_best_defense_and_its_free_counter_are_taken_and_logged():
    flow = start_roc_defense([10, 9, 1, 2], hero=build_parrying_hero())
    assert play_next_actions(flow, 2) == [
        DefendAction(0, "parry"),
        ReactAction(0, AttackAction(0, 1, "melee")),
    ]
    assert "Hero, unasked: Parry." in get_log_text(flow.session)


def test_the_prompts_setting_restores_a_plainly_best_defense():
    assert start_roc_defense([], hero=build_parrying_hero(), prompts="all").phase == "question"


def test_a_defense_is_asked_if_aura_could_break_and_paying_improves_the_odds():
    assert start_roc_defense([], aura=4).phase == "question"


def test_a_chosen_defense_counters_without_a_second_prompt():
    flow = start_roc_defense([10, 9, 1, 2], aura=4)
    press_keys(flow, open_next_question(flow), "p")
    assert play_next_actions(flow, 1) == [ReactAction(0, AttackAction(0, 1, "melee"))]


@pytest.mark.parametrize(("toggle_count", "costs_health"), [(0, False), (1, True)])
def test_a_resist_row_also_chooses_what_a_failure_costs(toggle_count, costs_health):
    flow = start_roc_defense([1, 2], aura=4)
    menu_controller = open_next_question(flow)
    menu_controller.navigator.highlight_item_with_hotkey("r")
    for _ in range(toggle_count):
        flow.run_command("dust")
    press_keys(flow, menu_controller, "enter")
    assert play_next_actions(flow, 1) == [AbsorbDamageAction(0, costs_health=costs_health)]


def test_a_follow_up_can_be_left_until_after_the_roll():
    flow = start_roc_defense([10, 9], aura=4)
    menu_controller = open_next_question(flow)
    menu_controller.navigator.highlight_item_with_hotkey("p")
    while menu_controller.navigator.highlighted_item.outcome != "then ask":
        flow.run_command("dust")
    press_keys(flow, menu_controller, "enter")
    assert flow.session.human_question.kind == "reaction"
