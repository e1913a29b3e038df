"""Admission, seats, names, chat and the host's controls."""

import pytest

from content.library import load_builtin_library
from tests.support.table_fixture import ASH, BIRCH, GRIMM, build_setup, send_request
from tui.table import limits
from tui.table import messages as msg
from tui.table.join_codes import CODE_ALPHABET, generate_table_code, parse_table_code
from tui.table.setup import list_seats


@pytest.fixture
def ada(table):
    client = table.connect_client("ada")
    assert not send_request(client, msg.SetUpFight(build_setup()))
    return client


def list_seat_ids(client):
    client.receive_updates()
    return [seat.id for seat in client.own_seats]


def test_free_seats_are_taken_in_order(table, ada):
    clients = [table.connect_client(name) for name in ("bo", "cy", "dee")]
    errors = [send_request(client, msg.TakeSeats()) for client in clients]
    assert errors == ["", "", "Every seat is taken, so you are a spectator."]
    assert [*map(list_seat_ids, (ada, *clients))] == [[ASH], [BIRCH], [GRIMM], []]


def test_one_player_has_seats_of_one_faction(table, ada):
    assert "opposing sides" in send_request(ada, msg.TakeSeats((BIRCH, GRIMM)))
    assert "no such seat" in send_request(ada, msg.TakeSeats(("9.9",)))
    assert "not your seat" in send_request(table.connect_client("bo"), msg.ReleaseSeats((ASH,)))
    assert not send_request(ada, msg.TakeSeats((GRIMM,)))
    assert list_seat_ids(ada) == [GRIMM]


def test_new_setup_keeps_the_seats_that_still_exist(table, ada):
    bo = table.connect_client("bo")
    send_request(bo, msg.TakeSeats((BIRCH,)))
    assert not send_request(ada, msg.SetUpFight(build_setup("roc", size=1)))
    assert (list_seat_ids(ada), list_seat_ids(bo), bo.setup.config.rules) == ([ASH], [], "roc")


def test_escorted_ward_has_no_seat():
    scenario = build_setup("d6", load_builtin_library(), objective="escort").scenario
    seated_ids = {entity_id for seat in list_seats(scenario) for entity_id in seat.entity_ids}
    assert set(range(len(scenario.participants))) - seated_ids == {scenario.objective.protected_entity}


def test_only_the_host_controls_the_table(table, ada):
    bo = table.connect_client("bo")
    for request in (
        msg.StartFight(),
        msg.SetUpFight(build_setup("roc")),
        msg.SetOptions(msg.TableOptions(is_locked=True)),
        msg.RemoveMember(ada.member_id),
    ):
        assert send_request(bo, request) == "Only the table's host can do that."
    assert "must be one of" in send_request(ada, msg.SetOptions(msg.TableOptions(prompt_timeout_seconds=0)))


def test_locked_table_admits_only_members_even_after_a_restart(table, ada):
    table.connect_client("bo")
    send_request(ada, msg.SetOptions(msg.TableOptions(is_locked=True)))
    table.restart_authority()
    assert table.connect_client("bo").is_admitted
    cy = table.connect_client("cy")
    assert (cy.code, cy.notice) == ("", "That table is locked. Ask its host to unlock it.")


def test_removed_player_cannot_return_to_the_lost_seat(table):
    ada, bo = table.start_fight({"ada": [ASH], "bo": [BIRCH]})
    assert not send_request(ada, msg.RemoveMember(bo.member_id))
    table.synchronize_clients()
    assert (bo.code, bo.notice) == ("", "The host has removed you from the table.")
    assert table.runner.controllers[1] == "tactician"
    assert "removed you" in table.connect_client("bo").notice


def test_spectator_limit(table, ada):
    spectators = [table.connect_client(f"viewer{index}") for index in range(limits.MAX_SPECTATORS)]
    assert "is full: 10 people" in table.connect_client("late").notice
    assert "already has 10 spectators" in send_request(ada, msg.ReleaseSeats((ASH,)))
    table.disconnect_client(spectators[0])
    assert table.connect_client("late").is_admitted


def test_chat_volume_is_bounded(table, ada):
    for _ in range(limits.MAX_CHAT_HISTORY // limits.MAX_CHAT_BURST + 1):
        errors = [send_request(ada, msg.SendChat("hello")) for _ in range(limits.MAX_CHAT_BURST + 1)]
        assert errors == [""] * 5 + ["Not sent: the limit is 5 messages or pings in 10 seconds."]
        table.advance_clock(limits.CHAT_WINDOW_SECONDS)
    assert len(table.connect_client("bo").chat) == limits.MAX_CHAT_HISTORY


@pytest.mark.parametrize("text", ["", " \u2800", "a\x1b[2J", "a\u202eb", "x" * 121])
@pytest.mark.parametrize("request_type", [msg.SendChat, msg.SetName])
def test_invalid_text_is_refused(table, ada, request_type, text):
    chat = list(table.authority.state.chat)
    assert send_request(ada, request_type(text))
    assert table.authority.state.chat == chat


def test_names_are_unique(table, ada):
    for name, expected_name in (("ADA", "ADA 2"), ("", "Guest 1"), ("You", "You 2"), ("x" * 30, "x" * 16)):
        client = table.connect_client(name)
        assert client.status.members[client.member_id].name == expected_name
    for name in ("ａｄａ", "a\u200bda", "ada\u2800", "ada \u2060"):
        assert "in use" in send_request(client, msg.SetName(name))
    assert not any(b"id-ada" in line for line in client.link.received_lines)


def test_ping_names_the_square_until_it_expires(table):
    ada, bo = table.start_fight({"ada": [ASH], "bo": []})
    square = table.fight.at[2]
    assert "not on the map" in send_request(bo, msg.PingSquare(-1))
    assert not send_request(bo, msg.PingSquare(square))
    table.synchronize_clients()
    assert (ada.ping_squares, ada.chat[-1].text[:11]) == ((square,), "pings Hound")
    table.advance_clock(10)
    assert ada.ping_squares == ()


def test_table_codes():
    code = generate_table_code()
    assert set(code) <= set(CODE_ALPHABET)
    assert parse_table_code(f" {code[:3].lower()}-{code[3:]}\r") == code
    assert [*map(parse_table_code, ("ABCDE", "ABCDE1", "../ABC"))] == [None] * 3
