"""Game sessions through real SSH clients."""

import asyncio
import json
import os
import signal
import subprocess
from pathlib import Path

from saves import replays
from tests.support.pty_client import WAIT_TIMEOUT_SECONDS
from tests.support.ssh_fixture import (
    REMNANT_EXECUTABLE,
    SshServerFixture,
    start_first_fight,
    wait_for_exit_message,
    wait_until,
)
from tui.screens.result import INPUT_DELAY_SECONDS
from tui.ssh.pty_process import FIXED_VARIABLES

PACK_PATH = Path(__file__).with_name("draft.toml")
END_KEY = b"\x1b[F"


def test_playtest_of_a_host_pack_end_to_end(tmp_path):
    with SshServerFixture(tmp_path, "--pack", PACK_PATH) as server, server.open_terminal_client() as ada:
        ada.wait_for_text("Quick fight")
        assert "Lab" not in ada.screen_text
        ada.send_keys(b"se" + END_KEY + b"\r")
        ada.wait_for_text("Wisp Hunt")
        ada.send_keys(b"f")
        ada.wait_for_text("Comment for the host", repeat_keys=b"\r")
        ada.read_until_idle(INPUT_DELAY_SECONDS + 0.2)
        ada.send_keys(b"m")
        ada.send_keys("too easy, [b]très[/] quick\r".encode())
        ada.wait_for_text("1 sent")
        ada.send_keys(b"q")
        assert "Thanks for playing" in wait_for_exit_message(ada)
        assert str(tmp_path).encode() not in ada.output

    def run_remnant(*arguments):
        return subprocess.check_output([REMNANT_EXECUTABLE, *arguments], env=server.environment, text=True)

    (playtest,) = json.loads(run_remnant("playtests", "--json"))
    assert (playtest["player"], playtest["encounter"], playtest["result"]) == ("ada", "wisp-hunt", "Victory")
    assert playtest["comments"] == ["too easy, [b]très[/] quick"]
    fight = replays.read_replay(Path(playtest["replay"])).frames[-1].fight
    assert (fight.title, fight.outcome.result) == ("Wisp Hunt", "Victory")


def test_session_lifecycle_across_reconnections(tmp_path):
    """The featured map fits the screen. A larger one has a scroll offset, which a save does not store."""
    with SshServerFixture(tmp_path, "--pack", PACK_PATH, "--feature", "wisp-hunt") as server:
        with server.open_terminal_client("ada", "-oSetEnv=TEXTUAL_LOG=log.txt COLUMNS=30") as first_client:
            start_first_fight(first_client)
            variables = Path(f"/proc/{server.child_pids[0]}/environ").read_text().split("\0")
            assert {variable.partition("=")[0] for variable in variables} == {
                "TERM",
                "REMNANT_HOME",
                "REMNANT_FEATURE",
                "",
                *FIXED_VARIABLES,
            }
            expected_screen = first_client.screen_text
            assert "Wisp" in expected_screen
            first_client.resize_terminal(60, 20)
            first_client.wait_for_text("it is 60x20")
        wait_until(lambda: not server.child_pids)
        with server.open_terminal_client("ada", "-l", "bo") as stopped_client:
            start_first_fight(stopped_client)
            assert stopped_client.screen_text == expected_screen
            stopped_client.process.send_signal(signal.SIGSTOP)
            with (
                server.open_terminal_client("bo", "-l", "ada") as bo,
                server.open_terminal_client("ada") as last_client,
            ):
                start_first_fight(last_client)
                assert last_client.screen_text == expected_screen
                stopped_client.process.send_signal(signal.SIGCONT)
                assert "has moved to that connection" in wait_for_exit_message(stopped_client)
                bo.wait_for_text("Quick fight")
                assert "Continue" not in bo.screen_text
                child_pids = server.child_pids
                server.process.terminate()
                assert "The server is stopping. Your games are saved." in wait_for_exit_message(last_client)
                assert server.process.wait(WAIT_TIMEOUT_SECONDS) == 0
    assert len(child_pids) == 2
    assert not any(Path(f"/proc/{pid}").exists() for pid in child_pids)
    assert len(list(server.data_directory.glob("serve/players/*/saves/*/live.json"))) == 1
    assert "Traceback" not in server.log_text
    assert server.log_text.endswith(" stopped, with every game saved\n")


def test_guest_session_on_a_server_with_one_slot(tmp_path):
    with SshServerFixture(tmp_path, "--guests", "--max-players", "1") as server:
        with server.open_terminal_client(None, TERM="dumb") as guest:
            guest.send_keys(b"1\n")  # before the game has started
            wait_until(lambda: list(server.data_directory.glob("serve/guests/*/saves/*/live.json")))
            with server.open_terminal_client("ada") as rejected_client:
                assert "every seat on this server is taken" in wait_for_exit_message(
                    rejected_client, expected_status=1
                )
            guest.send_keys(b"q\r")
            assert "Your games are saved" in wait_for_exit_message(guest)
        assert not list(server.temp_directory.iterdir())
        assert not list(server.data_directory.glob("serve/players/*"))


def test_abnormal_session_endings_report_their_cause(tmp_path):
    with SshServerFixture(tmp_path, "--login-seconds", "3", "--idle-minutes", "0.05") as server:
        with server.open_terminal_client("ada") as idle_client:
            assert "No game was started within 3 s" in server.run_client_command("-N", key="bo").stderr
            assert "No key was pressed" in wait_for_exit_message(idle_client)
        with server.open_terminal_client("ada") as killed_client:
            killed_client.wait_for_text("Quick fight", repeat_keys=b"\x1b[15~")
            os.kill(server.child_pids[0], signal.SIGKILL)
            assert "the game has had to stop" in wait_for_exit_message(killed_client, expected_status=1)


def test_a_client_that_reads_nothing_stalls_only_its_own_game(tmp_path):
    def get_written_byte_count(pid):
        return int(Path(f"/proc/{pid}/io").read_text().split("wchar: ")[1].split()[0])

    async def fill_output_buffer(game, pid):
        """Press keys that redraw the whole screen, and read nothing, until the game stops drawing."""
        game.channel.pause_reading()
        sizes = [get_written_byte_count(pid)]
        while sizes[-1] < 64 << 10 or len(set(sizes[-5:])) > 1 or len(sizes) < 5:
            game.stdin.write("h\r")
            await asyncio.sleep(0.15)
            sizes.append(get_written_byte_count(pid))
            assert sizes[-1] - sizes[0] < 1 << 20
        return sizes[-1]

    async def run_scenario(server):
        async with asyncio.timeout(WAIT_TIMEOUT_SECONDS), server.connect_asyncssh() as connection:
            game = await connection.create_process(term_type="xterm-256color", window=4096, errors="replace")
            await game.stdout.readuntil("Quick fight")
            (pid,) = server.child_pids
            stalled_byte_count = await fill_output_buffer(game, pid)
            with server.open_terminal_client("bo", TERM="dumb") as bo:
                bo.wait_for_text("Quick fight")
            game.channel.resume_reading()
            while get_written_byte_count(pid) == stalled_byte_count:
                await game.stdout.read(4096)
            await fill_output_buffer(game, pid)
            server.process.terminate()
            assert server.process.wait(WAIT_TIMEOUT_SECONDS) == 0
            assert not Path(f"/proc/{pid}").exists()

    with SshServerFixture(tmp_path) as server:
        asyncio.run(run_scenario(server))


def test_mouse_buttons_reach_the_game(tmp_path):
    def click_text(client, text, button):
        row, line = next(entry for entry in enumerate(client.screen_text.splitlines(), 1) if text in entry[1])
        report = f"\x1b[<{button};{line.index(text) + 1};{row}"
        client.send_keys(f"{report}M{report}m".encode())

    with SshServerFixture(tmp_path) as server, server.open_terminal_client() as client:
        client.wait_for_text("Guided fight")
        assert b"\x1b[?1006h" in client.output  # SGR mouse reports
        click_text(client, "Guided fight", button=0)
        click_text(client, "Guided fight", button=0)
        client.wait_for_text("Learn which rules?")
        click_text(client, "Learn which rules?", button=2)
        client.wait_for_text("Guided fight")
