"""Teammates' plans, the movement orders' menus, and control of the whole team."""

import pytest

from engine.model.components import TeammateOrder
from engine.runner import HUMAN_CONTROLLER
from engine.systems.common_actions import EndTurnAction
from tests.support.app_fixture import RULESET_IDS, advance_to_human_question, select_by_keys, start_test_fight


def end_turn_and_play_round(session):
    session.submit_action(EndTurnAction(0))
    results = []
    while not session.fight.outcome and not session.human_question:
        results.append(session.play_automatic_action())
    return results


@pytest.mark.parametrize("rules", RULESET_IDS)
def test_plan_is_the_teammates_next_action_with_its_reason(rules, services):
    session = start_test_fight(services, rules)
    advance_to_human_question(session)
    (plan,) = session.get_teammate_plans()
    result = end_turn_and_play_round(session)[0]
    assert (plan.actor, plan.preview.label, plan.preview.odds) == (
        1,
        result.preview.label,
        result.preview.odds,
    )
    assert plan.is_certain
    assert plan.reason
    assert result.reason.startswith(plan.reason)


@pytest.mark.parametrize("rules", RULESET_IDS)
@pytest.mark.parametrize("policy_name", ["tactician", "random"])
def test_plans_and_forecasts_change_neither_dice_nor_policies(rules, policy_name, services):
    sessions = [start_test_fight(services, rules, {1: policy_name}) for _ in range(2)]
    for session in sessions:
        advance_to_human_question(session)
    assert sessions[0].get_teammate_plans()[0].is_certain == (policy_name == "tactician")
    assert sessions[0].get_danger_report().intents
    for session in sessions:
        end_turn_and_play_round(session)
    assert sessions[0].runner.action_history == sessions[1].runner.action_history
    assert sessions[0].log == sessions[1].log


@pytest.mark.parametrize("rules", RULESET_IDS)
def test_plan_and_danger_report_follow_an_order_and_its_undo(rules, services):
    session = start_test_fight(services, rules)
    controller = advance_to_human_question(session)
    plans, report = session.get_teammate_plans(), session.get_danger_report()
    assert session.get_danger_report() is report
    controller.open_command_menu("orders")
    select_by_keys(controller, "g", "right", "enter")
    assert session.fight.orders == {1: TeammateOrder("go to", square=session.fight.at[1] + 1)}
    assert session.get_teammate_plans()[0].reason == "ordered to go there"
    assert session.get_danger_report().fight.orders
    session.undo_action()
    assert session.get_teammate_plans() == plans
    assert not session.get_danger_report().fight.orders


def test_objective_order_is_disabled_if_the_objective_is_to_fight(services):
    controller = advance_to_human_question(start_test_fight(services))
    controller.open_command_menu("orders")
    (item,) = [item for item in controller.navigator.menu.options if item.key == "d"]
    assert item.disabled_reason == "the objective is only to fight"


def test_toggling_team_control_back_restores_each_policy(services):
    session = start_test_fight(services, controllers={1: "brawler"})
    initial_controllers = dict(session.runner.controllers)
    controller = advance_to_human_question(session)
    controller.open_command_menu("orders")
    select_by_keys(controller, "t")
    assert session.runner.controllers == initial_controllers | {1: HUMAN_CONTROLLER}
    assert session.get_teammate_plans() == ()
    session.toggle_team_control(1)
    assert session.runner.controllers == initial_controllers
