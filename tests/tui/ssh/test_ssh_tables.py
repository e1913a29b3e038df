"""Shared fights through real OpenSSH clients."""

import json
import os
import re
import signal
import subprocess
from contextlib import ExitStack
from pathlib import Path

import pytest

from engine.systems.common_actions import GiveOrderAction
from saves import replays
from saves.format import deserialize_fight
from saves.store import SaveSlot
from tests.support.ssh_fixture import REMNANT_EXECUTABLE, SshServerFixture, wait_until
from tests.support.ssh_tables import host_table, join_table, read_terminals_until, take_free_seat

SERVER_FLAGS = ("--pack", Path(__file__).with_name("tables.toml"), "--feature", "wisp-pair")
RESULT_PATTERN = re.compile(r"\b(Victory|Defeat)\b")
DOWN, RIGHT = b"\x1b[B", b"\x1b[C"


@pytest.fixture
def stack():
    with ExitStack() as exit_stack:
        yield exit_stack


def start_server(stack, directory):
    server = SshServerFixture(directory, *SERVER_FLAGS, listed=("ada", "bo", "cy"))
    stack.callback(lambda: server.process.poll() is None and server.__exit__())
    server.write_player_settings({"pace": "instant", "animation": False, "briefings": False})
    return server


def open_clients(stack, server, *names, **variables):
    return [stack.enter_context(server.open_terminal_client(name, **variables)) for name in names]


def return_to_table(terminal):
    terminal.wait_for_text("Return to your table")
    terminal.send_keys(b"\r")
    terminal.wait_for_text("Round")


def get_result(terminal):
    return (match := RESULT_PATTERN.search(terminal.screen_text)) and match[1]


def play_to_result(terminals):
    """Press Enter for each player who is asked, and return each screen's result."""

    def answer_question(terminal):
        is_asked = re.search("Your (turn|answer)", terminal.screen_text) or terminal.output.endswith(b"> ")
        if is_asked and not get_result(terminal):
            terminal.send_keys(b"\r")

    read_terminals_until(terminals, lambda: all(map(get_result, terminals)), answer_question)
    return [*map(get_result, terminals)]


def list_playtests(server):
    wait_until(lambda: list(server.data_directory.glob("serve/playtests/*/*.result.json")))
    return json.loads(
        subprocess.check_output([REMNANT_EXECUTABLE, "playtests", "--json"], env=server.environment)
    )


def read_saved_runner(server, code):
    slot = SaveSlot(server.data_directory / "serve/tables" / code)
    return slot.load_read_only(lambda _, payload: deserialize_fight(payload["fight"])[0])


def find_table_pid(server):
    return next(
        pid for pid in server.child_pids if "table_process" in Path(f"/proc/{pid}/cmdline").read_text()
    )


def test_co_op_fight_with_a_spectator_a_drop_and_a_restart(tmp_path, stack):
    server = start_server(stack, tmp_path)
    ada, bo, cy = open_clients(stack, server, "ada", "bo", "cy")
    code = host_table(ada)
    take_free_seat(bo, code)
    join_table(cy, code)
    ada.wait_for_text("cy joins")
    ada.send_keys(b"\r")
    for terminal in (ada, bo):
        terminal.wait_for_text("Your turn")
        terminal.wait_for_text("Orders for everyone", repeat_keys=b"o")

    os.kill(table_pid := find_table_pid(server), signal.SIGSTOP)  # so that both answer the same question
    try:
        for terminal in (ada, bo):
            terminal.send_keys(b"a")
        read_terminals_until([ada, bo], lambda: "Orders for" not in ada.screen_text + bo.screen_text)
    finally:
        os.kill(table_pid, signal.SIGCONT)
    read_terminals_until([cy], lambda: cy.screen_text.count("tells") == 2)
    shown_runner = read_saved_runner(server, code)
    shown_actions = shown_runner.action_history
    assert sorted(action.actor for action in shown_actions if isinstance(action, GiveOrderAction)) == [0, 1]

    bo.process.kill()
    read_terminals_until([cy], lambda: "bo left" in server.log_text)
    (bo,) = open_clients(stack, server, "bo")
    return_to_table(bo)
    bo.wait_for_text("Your turn")
    bo.send_keys(":[b]très[/] back\r".encode())
    cy.wait_for_text("bo: [b]très[/] back")
    assert not any(str(shown_runner.dice.seed).encode() in terminal.output for terminal in (ada, bo, cy))

    server.process.kill()
    server.process.wait()
    server = start_server(stack, tmp_path)
    ada, bo = open_clients(stack, server, "ada", "bo")
    for terminal in (ada, bo):
        return_to_table(terminal)
    assert play_to_result([ada, bo]) == ["Victory", "Victory"]
    (playtest,) = list_playtests(server)
    assert (playtest["table_mode"], sorted(playtest["table_players"])) == ("co-op", ["ada", "bo"])
    assert replays.read_replay(Path(playtest["replay"])).actions[: len(shown_actions)] == tuple(shown_actions)
    assert "Traceback" not in server.log_text


def test_versus_fight_against_a_line_by_line_game_master(tmp_path, stack):
    server = start_server(stack, tmp_path)
    (ada,), (bo,) = open_clients(stack, server, "ada"), open_clients(stack, server, "bo", TERM="dumb")
    code = host_table(ada)
    ada.send_keys(b"e" + DOWN + RIGHT + b"f")
    ada.wait_for_text("Wisp Pair · roc")
    bo.wait_for_text("Join a table")
    bo.send_keys(f"j\r{code}\rs\r#6\rchat ready\r".encode())
    ada.wait_for_text("bo: ready")
    assert "bo plays Grimm" in ada.screen_text
    ada.send_keys(b"f")
    bo.wait_for_text("Round")
    assert play_to_result([ada, bo]) == ["Victory", "Defeat"]
    assert b"What will Wisp" in bo.output
    (playtest,) = list_playtests(server)
    assert (playtest["table_mode"], playtest["rules"], playtest["result"]) == ("versus", "roc", "Victory")
    assert str(tmp_path).encode() not in ada.output + bo.output
    assert "Traceback" not in server.log_text
