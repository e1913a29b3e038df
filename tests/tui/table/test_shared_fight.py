"""A shared fight: replication, ownership, undo, secret dice, results and restarts."""

from functools import partial

import pytest

from content.library import load_builtin_library
from engine.grid.bitboard import get_distance, iterate_squares
from engine.model.components import TeammateOrder
from engine.runner import HUMAN_CONTROLLER
from engine.serialization.converter import converter
from engine.systems.common_actions import EndTurnAction, GiveOrderAction, RetreatAction
from saves import replays
from saves.format import SaveError
from tests.support.app_fixture import RULESET_IDS, get_log_text
from tests.support.table_fixture import ASH, BIRCH, GRIMM, build_setup, get_last_reply, send_request
from tui.session.fight_result import build_fight_result, get_viewer_outcome
from tui.ssh.playtests import format_playtest_summary, load_playtest_results
from tui.table import messages as msg
from tui.table.authority import generate_dice_seed
from tui.table.replica import SUPERSEDED_NOTICE
from tui.table.state import TableStore

CO_OP = {"ada": [ASH], "bo": [BIRCH], "cy": []}
VERSUS = {"ada": [ASH, BIRCH], "bo": [GRIMM], "cy": []}


def build_move(fight, entity_id):
    squares = fight.rules.reachable(fight, entity_id) & fight.vacant
    destination = min(iterate_squares(squares), key=partial(get_distance, fight.at[entity_id]))
    return fight.rules.move(entity_id, destination)


def assert_replicas_match(table):
    for client in table.clients.values():
        assert converter.unstructure(client.session.fight) == converter.unstructure(table.fight)
        assert client.session.runner.controllers == table.runner.controllers
        assert client.session.runner.action_history == table.runner.action_history


@pytest.mark.parametrize("rules", RULESET_IDS)
@pytest.mark.parametrize(("seats", "mode"), [(CO_OP, "co-op"), (VERSUS, "versus")])
def test_replicated_fight_is_recorded_once(table, rules, seats, mode):
    ada, bo, cy = table.start_fight(seats, build_setup(rules))
    for client in (ada, bo):
        client.session.unasked_answers.skips_routine_prompts = True
    table.play_suggestions()
    assert_replicas_match(table)
    assert get_log_text(cy.session) == get_log_text(table.authority.session)
    assert build_fight_result(cy.session).is_complete
    assert not send_request(bo, msg.SendComment("fun"))
    table.restart_authority()
    assert table.connect_client("ada").session.phase == "finished"
    table.synchronize_clients()
    (playtest,) = load_playtest_results(table.playtests_directory)
    assert (sorted(playtest.table_players), playtest.table_mode) == (["ada", "bo"], mode)
    assert (playtest.seed, playtest.comments) == (table.runner.dice.seed, ("bo: fun",))
    assert format_playtest_summary([playtest]).splitlines()[1].startswith(f"drill ({mode})")


def test_rival_team_has_seats_and_its_own_result(table):
    setup = build_setup("d6", load_builtin_library(), objective="bout")
    ada, bo, cy = table.start_fight({"ada": [ASH], "bo": ["1.0", "1.1"], "cy": []}, setup)
    assert [seat.is_character for seat in bo.own_seats] == [True, True]
    ada.session.submit_action(RetreatAction(0))
    table.synchronize_clients()
    results = [get_viewer_outcome(client.session).result for client in (ada, bo, cy)]
    assert results == ["Defeat", "Victory", "Defeat"]
    rival_ids = [hero.entity_id for hero in build_fight_result(bo.session).contributions]
    assert {table.fight.get_faction(entity_id) for entity_id in rival_ids} == {1}


def test_dice_seed_reaches_no_guest_before_the_outcome(table):
    ada, bo, _ = table.start_fight(CO_OP)
    seed = table.runner.dice.seed
    ada.session.submit_action(build_move(table.fight, 0))
    assert ada.session.undo_action()
    table.play_suggestions(until=lambda: table.fight.round == 2)
    late_client = table.connect_client("dee")
    assert seed != ada.setup.config.seed
    for client in (ada, bo, late_client):
        assert not any(str(seed).encode() in line for line in client.link.received_lines)
        assert replays.build_replay(client.session.runner, client.session.state).seed == 0
    assert not table.playtests_directory.exists()
    table.play_suggestions()
    replay = replays.build_replay(late_client.session.runner, late_client.session.state)
    assert (replay.seed, replay.actions) == (seed, tuple(table.runner.action_history))


def test_dice_seeds_are_too_long_to_search():
    assert max(generate_dice_seed() for _ in range(8)).bit_length() > 56


def test_teammates_act_in_any_order(table):
    ada, bo, cy = table.start_fight(CO_OP)
    assert [client.session.phase for client in (ada, bo, cy)] == ["question", "question", "waiting"]
    for client, entity_id in ((bo, 1), (ada, 0), (bo, 1)):
        assert client.session.submit_action(build_move(table.fight, entity_id)).actor == entity_id
        table.synchronize_clients()
    assert cy.session.list_awaited_player_names() == ["ada", "bo"]
    assert_replicas_match(table)


def test_simultaneous_actions_are_both_applied_once(table):
    ada, bo, _ = table.start_fight(CO_OP)
    move = build_move(table.fight, 0)
    ada.session.submit_action(move)
    bo.session.submit_action(EndTurnAction(1))  # Bo has not yet seen the move
    assert get_last_reply(bo).is_stale
    assert table.runner.action_history[-1] == move
    bo.session.play_automatic_action()
    assert table.runner.action_history[-2:] == [move, EndTurnAction(1)]


def test_simultaneous_action_that_became_illegal_is_dropped(table):
    ada, bo, _ = table.start_fight(CO_OP)
    fight = table.fight
    square = next(
        iterate_squares(fight.rules.reachable(fight, 0) & fight.rules.reachable(fight, 1) & fight.vacant)
    )
    ada_move, bo_move = fight.rules.move(0, square), fight.rules.move(1, square)
    ada.session.submit_action(ada_move)
    bo.session.submit_action(bo_move)
    assert (bo.session.phase, bo.session.notice) == ("question", SUPERSEDED_NOTICE)
    assert table.runner.action_history[-1] == ada_move


def test_late_reply_leaves_the_player_waiting(table):
    ada, _, _ = table.start_fight(CO_OP)
    ada.link.is_delayed = True
    assert ada.session.submit_action(move := build_move(table.fight, 0)) is None
    assert ada.session.phase == "waiting"
    ada.link.release_delayed_lines()
    table.synchronize_clients()
    assert (ada.session.phase, ada.session.runner.action_history[-1]) == ("question", move)


def test_authority_checks_ownership_legality_and_answer_number(table):
    ada, bo, cy = table.start_fight(CO_OP)
    number, history = ada.session.answer_number, list(table.runner.action_history)
    for client, request, expected_error in (
        (bo, msg.SubmitAction(number, EndTurnAction(0)), "not your seat"),
        (cy, msg.SubmitAction(number, EndTurnAction(2)), "not your seat"),
        (ada, msg.SubmitAction(number - 1, EndTurnAction(0)), "has changed"),
        (ada, msg.SubmitAction(number, table.fight.rules.move(0, table.fight.at[2])), "not legal"),
        (ada, msg.SubmitAction(number, GiveOrderAction(0, (1,), TeammateOrder("all out"))), "for policies"),
        (ada, msg.YieldToTeammates(number, (1,)), "Only a policy"),
        (cy, msg.YieldToTeammates(number, ()), "not your turn"),
    ):
        client.send_request(request)
        assert expected_error in get_last_reply(client).error
    assert table.runner.action_history == history


def test_undo_never_takes_back_another_players_decision(table):
    ada, bo, _ = table.start_fight(CO_OP)
    start_square = table.fight.at[1]
    ada.session.submit_action(ada_move := build_move(table.fight, 0))
    for _ in range(2):
        table.synchronize_clients()
        bo.session.submit_action(build_move(table.fight, 1))
    table.synchronize_clients()
    assert not ada.session.undo_action()
    ada.send_request(msg.UndoAction(ada.session.answer_number))
    assert "another player's decision" in get_last_reply(ada).error
    assert [bo.session.undo_action() for _ in range(3)] == [True, True, False]
    table.synchronize_clients()
    assert (table.fight.at[1], table.runner.action_history[-1]) == (start_square, ada_move)
    assert not ada.session.can_undo
    assert_replicas_match(table)


@pytest.mark.parametrize("rules", RULESET_IDS)
def test_game_master_declares_intents_without_confirming_them(table, rules):
    ada, bo, _ = table.start_fight(VERSUS, build_setup(rules))
    bo.session.unasked_answers.skips_routine_prompts = True
    assert (bo.session.human_question.kind, bo.session.viewer_faction) == ("intent", 1)
    table.play_suggestions(until=lambda: ada.session.human_question)
    for entity_id in (0, 1):
        ada.session.submit_action(EndTurnAction(entity_id))
    table.synchronize_clients()
    due_action = table.fight.due
    assert bo.session.phase == "automatic"
    bo.session.play_automatic_action()
    assert table.runner.action_history[-1] == due_action


def test_policy_teammate_goes_first_on_request(table):
    (ada,) = table.start_fight({"ada": [ASH]})
    ada.session.yield_turn_to_teammates((1,))
    table.play_suggestions(until=lambda: 1 not in table.fight.ready_entities)
    assert table.fight.ready_entities == (0,)
    ada.session.toggle_team_control(0)
    table.synchronize_clients()
    assert ada.session.active_human_ids == [0, 1]


def test_defeated_player_gets_only_an_unowned_ally(table):
    ada, _, _ = table.start_fight(CO_OP)
    table.fight.defeat_states[0] = "down"
    table.fight.rebuild_entity_indexes()
    assert table.runner.transfer_human_control() is None
    assert not send_request(table.clients["bo"], msg.ReleaseSeats((BIRCH,)))
    assert (table.runner.owners[1], table.runner.controllers[1]) == (ada.member_id, HUMAN_CONTROLLER)


def test_rematch_keeps_the_table_with_new_dice(table):
    ada, bo, cy = table.start_fight(VERSUS)
    first_seed, first_session = table.runner.dice.seed, bo.session
    assert "in progress" in send_request(ada, msg.StartFight())
    table.play_suggestions(until=lambda: ada.session.human_question)
    ada.session.submit_action(RetreatAction(0))
    assert "Only the table's host" in send_request(bo, msg.StartFight())
    assert not send_request(ada, msg.StartFight())
    table.synchronize_clients()
    assert bo.session is not first_session
    assert (bo.session.active_human_ids, cy.session.active_human_ids) == ([2, 3], [])
    assert table.runner.dice.seed != first_seed
    assert len(load_playtest_results(table.playtests_directory)) == 1


@pytest.mark.parametrize("rules", RULESET_IDS)
def test_restart_at_any_point_loses_no_shown_decision(table, rules):
    table.start_fight(CO_OP, build_setup(rules))
    for _ in range(3):
        action_count = len(table.runner.action_history)
        table.play_suggestions(until=lambda count=action_count: len(table.runner.action_history) > count + 2)
        shown_session, dice = table.clients["cy"].session, table.runner.dice
        table.restart_authority()
        ada, *_ = map(table.connect_client, CO_OP)
        assert ada.session.runner.action_history == shown_session.runner.action_history
        assert (table.runner.dice.seed, table.runner.dice.roll_count) == (dice.seed, dice.roll_count)
        assert (ada.is_host, [seat.id for seat in ada.own_seats]) == (True, [ASH])
        assert_replicas_match(table)


def test_play_continues_after_a_reported_save_failure(table, monkeypatch):
    ada, bo, _ = table.start_fight(CO_OP)

    def fail_to_save(*_):
        raise SaveError("the disk is full")

    with monkeypatch.context() as patch:
        patch.setattr(TableStore, "save_multiplayer_table", fail_to_save)
        assert ada.session.submit_action(build_move(table.fight, 0))
        table.synchronize_clients()
    assert bo.session.save_error == "the disk is full"
    bo.session.submit_action(build_move(table.fight, 1))
    assert bo.session.save_error == ""
