"""The prompt and turn timers, and the takeover of absent players' seats."""

import pytest

from engine.model.actions import TURN_QUESTION
from engine.runner import HUMAN_CONTROLLER
from engine.systems.common_actions import EndTurnAction
from tests.support.app_fixture import get_log_text
from tests.support.table_fixture import ASH, BIRCH, GRIMM, build_setup, send_request
from tui.menus.multiplayer_text import format_turn_status
from tui.table import messages as msg
from tui.table.hosted_fight import MAX_PLAYBACK_SECONDS
from tui.table.limits import TAKEOVER_SECONDS

CO_OP = {"ada": [ASH], "bo": [BIRCH]}


@pytest.mark.parametrize("question_kind", ["defense", "tier"])
def test_unanswered_prompt_takes_its_default_after_the_hosts_timer(table, question_kind):
    ada, cy = table.start_fight({"ada": [ASH, BIRCH], "cy": []}, build_setup("roc"))
    assert not send_request(ada, msg.SetOptions(msg.TableOptions(prompt_timeout_seconds=10)))
    while question_kind == "defense" and table.fight.question.kind == TURN_QUESTION:
        ada.session.submit_action(EndTurnAction(table.fight.question.actors[0]))
        table.synchronize_clients()
    table.play_suggestions(until=lambda: table.fight.question.kind == question_kind)
    action_count = len(table.runner.action_history)
    expected_action = ada.session.dispatcher.tactics.plain(table.fight, table.fight.question)
    assert (format_turn_status(ada), format_turn_status(cy)) == ("Your answer: 10 s", "Waiting for ada: 10 s")
    for _ in range(MAX_PLAYBACK_SECONDS + 9):
        if ada.get_remaining_seconds() > 1:
            table.advance_clock(1)
    assert (ada.get_remaining_seconds(), len(table.runner.action_history)) == (1, action_count)
    table.advance_clock(1)
    assert table.runner.action_history[action_count] == expected_action
    assert "out of time" in get_log_text(cy.session)


def test_idle_turn_is_finished_by_a_policy_only_if_someone_else_is_online(table):
    (ada,) = table.start_fight({"ada": [ASH]})
    assert not send_request(ada, msg.SetOptions(msg.TableOptions(turn_timeout_seconds=30)))
    table.advance_clock(60)
    assert (table.fight.turn, format_turn_status(ada)) == (0, "Your turn")
    table.connect_client("cy")
    table.advance_clock(29)
    assert table.fight.turn == 0
    table.advance_clock(ada.get_remaining_seconds())
    assert table.fight.turn > 0
    assert ada.session.active_human_ids == [0]


def test_idle_player_gets_the_shortest_timer_until_they_decide(table):
    bo, _ = table.start_fight({"bo": [GRIMM], "cy": []}, build_setup("roc", difficulty="deadly", level=10))
    for _ in range(2):
        assert (bo.session.human_question.kind, bo.get_remaining_seconds()) == ("intent", 20)
        answer_number = bo.session.answer_number
        while bo.session.answer_number == answer_number:
            table.advance_clock(1)
    assert bo.get_remaining_seconds() == (30 if bo.session.human_question.kind == TURN_QUESTION else 5)
    answer_number = bo.session.answer_number
    table.play_suggestions(
        until=lambda: bo.session.answer_number > answer_number and bo.session.human_question
    )
    assert bo.get_remaining_seconds() in (20, 120)


def test_policy_holds_a_disconnected_seat_until_it_is_reclaimed(table):
    ada, bo = table.start_fight(CO_OP)
    ada.session.submit_action(EndTurnAction(0))
    table.disconnect_client(bo)
    table.advance_clock(TAKEOVER_SECONDS - 1)
    assert (table.fight.turn, table.runner.controllers[1]) == (0, HUMAN_CONTROLLER)
    assert not ada.status.members[bo.member_id].is_online
    table.advance_clock(1)
    assert (table.fight.turn > 0, ada.session.runner.controllers[1]) == (True, "tactician")
    assert "Another player has" in send_request(ada, msg.TakeSeats((BIRCH,)))
    assert table.connect_client("bo").session.active_human_ids == [1]
    table.synchronize_clients()
    assert [line.text for line in ada.chat[-2:]] == ["bo is away: a policy plays for them.", "bo is back."]


def test_frozen_process_holds_up_nobody(table):
    ada, bo = table.start_fight(CO_OP)
    ada.session.submit_action(EndTurnAction(0))
    table.advance_clock(TAKEOVER_SECONDS, frozen=[bo])
    assert table.fight.turn > 0
    table.advance_clock(1)
    assert bo.session.active_human_ids == [1]


def test_connection_that_was_silent_is_taken_over_at_once(table):
    _, bo = table.start_fight(CO_OP)
    table.disconnect_client(bo, silent_seconds=TAKEOVER_SECONDS)
    assert table.runner.controllers[1] == "tactician"


def test_fight_pauses_while_no_one_is_online(table):
    for client in table.start_fight({"ada": [ASH], "bo": [GRIMM]}):
        table.disconnect_client(client)
    history = list(table.runner.action_history)
    table.advance_clock(100)
    assert table.runner.action_history == history


def test_policies_are_paced_while_only_spectators_remain(table):
    ada, _ = table.start_fight({"ada": [ASH], "cy": []})
    action_count = len(table.runner.action_history)
    table.disconnect_client(ada)
    table.advance_clock(TAKEOVER_SECONDS + 2)
    assert len(table.runner.action_history) == action_count + 3


def test_table_survives_under_a_new_host(table):
    ada, bo = table.start_fight(CO_OP)
    table.disconnect_client(ada)
    table.advance_clock(TAKEOVER_SECONDS)
    assert bo.is_host
    ada = table.connect_client("ada")
    assert ada.is_host
    assert send_request(ada, msg.LeaveTable()) == "You have left the table."
    table.play_suggestions()
    assert bo.is_host
    assert not send_request(bo, msg.StartFight())
