"""The messages to the player and the log after a failed write."""

import resource

import pytest

from saves.store import SaveStore
from tests.support.app_fixture import build_services, start_test_fight
from tests.support.ssh_fixture import SshServerFixture, start_first_fight, wait_for_exit_message, wait_until


def limit_file_size(server, byte_count):
    """A limit of 0 makes each write of the game's process fail, as a full disk does."""
    (process_id,) = server.child_pids
    resource.prlimit(process_id, resource.RLIMIT_FSIZE, (byte_count, resource.RLIM_INFINITY))


def start_unsaved_fight(server, terminal):
    terminal.wait_for_text("Quick fight")
    limit_file_size(server, byte_count=0)
    terminal.send_keys(b"1\n")
    wait_until(lambda: terminal.read_until_idle(0.05) is not None and b"Playing on, but" in terminal.output)


def test_stopping_the_server_reports_the_unsaved_game(tmp_path):
    with SshServerFixture(tmp_path) as server, server.open_terminal_client() as player:
        start_first_fight(player)
        limit_file_size(server, byte_count=0)
        player.wait_for_text("NOT SAVED", repeat_keys=b"\r")
        server.process.terminate()
        message = wait_for_exit_message(player, expected_status=1)
        server.process.wait()
    (listing,) = SaveStore(next(server.data_directory.glob("serve/players/*"))).list_saves()
    unsaved_game = f"{listing.summary.name} (the game could not be saved: File too large)"
    assert f"The server is stopping. NOT SAVED: your latest moves in {unsaved_game}." in message
    assert f"NOT SAVED: the latest moves of ada in {unsaved_game}" in server.log_text
    assert "1 session ended with moves NOT SAVED" in server.log_text
    assert "are saved" not in message
    assert "every game saved" not in server.log_text


@pytest.mark.parametrize("has_recovered", [False, True])
def test_quitting_reports_the_result_of_the_last_write(tmp_path, has_recovered):
    with SshServerFixture(tmp_path) as server, server.open_terminal_client(TERM="dumb") as player:
        start_unsaved_fight(server, player)
        if has_recovered:
            limit_file_size(server, resource.RLIM_INFINITY)
        player.send_keys(b"q\n")
        message = wait_for_exit_message(player, 0 if has_recovered else 1).partition("Thanks for playing. ")[
            2
        ]
    assert message.startswith("Your games are saved." if has_recovered else "NOT SAVED")
    assert ("every game saved" in server.log_text) == has_recovered


def test_a_takeover_tells_both_connections(tmp_path):
    with SshServerFixture(tmp_path) as server, server.open_terminal_client(TERM="dumb") as first_connection:
        start_unsaved_fight(server, first_connection)
        with server.open_terminal_client() as second_connection:
            assert "moved to that connection. NOT SAVED" in wait_for_exit_message(
                first_connection, expected_status=1
            )
            second_connection.wait_for_text("Quick fight")
            second_connection.wait_for_text("From your last connection, NOT SAVED")


def test_a_game_counts_as_unsaved_during_each_write(tmp_path):
    statuses = []
    session = start_test_fight(build_services(tmp_path, on_save_status=statuses.append))
    assert statuses == [f"{session.fight.title} (a write was interrupted)", ""]
