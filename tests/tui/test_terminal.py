"""The game as a real process on a pseudo-terminal."""

import json
import os
import re
import shutil
import signal
import sys
import termios
from statistics import median

import pytest

from saves.format import deserialize_fight, serialize_fight
from tests.support.app_fixture import RULESET_IDS, advance_to_human_question, build_services, start_test_fight
from tests.support.pty_client import PtyClient
from tui.menus.fight import FightMenuController
from tui.session.skirmish_launcher import resume_skirmish

UP, DOWN, RIGHT = b"\x1b[A", b"\x1b[B", b"\x1b[C"


def read_saved_game(data_directory):
    (path,) = data_directory.glob("saves/*/live.json")
    return json.loads(path.read_text())["game"]


@pytest.fixture
def data_directory(services, tmp_path):
    """A data directory with a skirmish saved at the player's first question."""
    advance_to_human_question(start_test_fight(services))
    return tmp_path


@pytest.mark.parametrize("rules", RULESET_IDS)
def test_enter_key_alone_completes_fight(rules, tmp_path):
    with PtyClient(tmp_path, "skirmish", "--rules", rules, "--seed", "1", "--difficulty", "easy") as terminal:
        terminal.wait_for_text("Round 1")
        terminal.wait_for_text("Rematch", repeat_keys=b"\r")
        assert re.search("Victory|Defeat|Draw", terminal.screen_text)
    assert not list(tmp_path.glob("saves/*"))


def test_continue_restores_state_after_sigkill(data_directory, tmp_path_factory):
    with PtyClient(data_directory, "continue") as terminal:
        terminal.wait_for_player_turn()
        terminal.send_keys(b"a")
        terminal.wait_for_text("Ash attacks")
        terminal.read_until_idle(0.8)
        expected_screen = terminal.screen_text
    copy_services = build_services(shutil.copytree(data_directory, tmp_path_factory.mktemp("copy") / "home"))
    expected_session = resume_skirmish(copy_services, copy_services.get_latest_save().slot)
    question = advance_to_human_question(expected_session).question
    expected_session.submit_action(
        FightMenuController(expected_session, question).navigator.highlighted_item.action
    )
    with PtyClient(data_directory, "continue") as terminal:
        terminal.wait_for_player_turn()
        assert terminal.screen_text == expected_screen
        terminal.send_keys(b"\rq")
        terminal.wait_for_text("Back to the fight")
    saved_game = read_saved_game(data_directory)
    # Teammates may have answered before `q` was handled: apply those answers to the expected fight too.
    for action in deserialize_fight(saved_game)[0].action_history[
        len(expected_session.runner.action_history) :
    ]:
        expected_session.runner.apply_action(action)
    expected_game = json.loads(json.dumps(serialize_fight(expected_session.runner, expected_session.state)))
    assert (saved_game["now"], saved_game["record"]) == (expected_game["now"], expected_game["record"])


@pytest.mark.parametrize("signal_number", [signal.SIGTERM, signal.SIGHUP])
def test_termination_signal_exits_cleanly(signal_number, data_directory):
    with PtyClient(data_directory, "continue") as terminal:
        terminal.wait_for_text("Tab aim")
        terminal.process.send_signal(signal_number)
        assert terminal.process.wait(2) == 0
        assert b"\x1b[?1049l" in terminal.read_until_idle(0.1)
        assert termios.tcgetattr(terminal.slave_fd) == terminal.initial_modes
    assert read_saved_game(data_directory)


@pytest.mark.parametrize("has_controlling_terminal", [True, False])
def test_process_exits_when_pty_master_closes(has_controlling_terminal, data_directory):
    with PtyClient(data_directory, "continue", has_controlling_terminal=has_controlling_terminal) as terminal:
        terminal.wait_for_text("Tab aim")
        terminal.close_master()
        assert terminal.process.wait(2) == 0
    assert read_saved_game(data_directory)


def test_session_output_size_from_idle_to_slot_takeover(data_directory):
    with PtyClient(data_directory, "continue") as terminal:
        terminal.wait_for_player_turn()
        terminal.send_keys(b"\xff")
        assert terminal.read_until_idle(0.5) == b""
        for mode_key, keys in (
            (b"x", (RIGHT, DOWN, UP)),
            (b"x", (DOWN, DOWN, UP)),
            (b"m", (UP, RIGHT, RIGHT)),
        ):
            byte_counts = [len(terminal.read_key_response(key)) for key in (mode_key, *keys)]
            assert 0 < median(byte_counts[1:]) <= 2500
        resume_skirmish(build_services(data_directory), build_services(data_directory).get_latest_save().slot)
        terminal.send_keys(b"\x7fe")
        assert terminal.process.wait(10) == 1
        assert b"opened somewhere else" in terminal.read_until_idle(0.1)


def test_mouse_reports_only_clicks_until_exit(data_directory):
    with PtyClient(data_directory, "continue") as terminal:
        terminal.wait_for_player_turn()
        assert (b"\x1b[?1000h" in terminal.output, b"\x1b[?1003h" in terminal.output) == (True, False)
        terminal.send_keys(b"\x1b[<35;5;17M\x1b[<35;5;18M")
        assert terminal.read_until_idle(0.3) == b""
        terminal.send_keys(b"\x1b[<0;2;4M\x1b[<0;2;4m")
        terminal.wait_for_text("pick a square")
        terminal.send_keys(b"\x03")
        assert terminal.process.wait(10) == 0
        assert b"\x1b[?1000l" in terminal.read_until_idle(0.1)


def test_no_color_ascii_output_is_monochrome_ascii(data_directory):
    with PtyClient(data_directory, "--ascii", NO_COLOR="1") as terminal:
        terminal.wait_for_text("Quick fight")
        terminal.send_keys(b"\r")
        terminal.wait_for_player_turn()
        terminal.send_keys(b"q")
        terminal.wait_for_text("Back to the fight")
        assert terminal.output.isascii()
        sgr_codes = {
            int(code)
            for sequence in re.findall(rb"\x1b\[([\d;]+)m", terminal.output)
            for code in sequence.split(b";")
        }
        assert sgr_codes <= {0, 1, 2, 3, 4, 7, 39, 49}


def test_session_with_terminal_variables_and_control_keys(data_directory):
    with PtyClient(data_directory, "continue", COLUMNS="70", LINES="20", NO_COLOR="") as terminal:
        terminal.wait_for_player_turn()
        assert b"38;2;" in terminal.output
        assert not re.search(rb"\x1b\[>\d+u", terminal.output)
        terminal.send_keys(b"\xe9m")
        terminal.wait_for_text("pick a square")
        terminal.screen.reset()
        terminal.send_keys(b"\x0c")
        terminal.wait_for_text("Round 1")
        terminal.send_keys(b"\x1a")
        assert os.WIFSTOPPED(os.waitpid(terminal.process.pid, os.WUNTRACED)[1])
        assert termios.tcgetattr(terminal.slave_fd) == terminal.initial_modes
        terminal.read_until_idle(0.1)
        terminal.screen.reset()
        terminal.process.send_signal(signal.SIGCONT)
        terminal.wait_for_text("Round 1")


PLAY_WITHOUT_UNIX_MODULES = """
import signal, sys
sys.modules.update(dict.fromkeys(["termios", "fcntl", "tty", "pty"]))
for name in ("SIGHUP", "SIGTSTP", "SIGCONT", "SIGWINCH", "SIGKILL", "SIGPIPE", "pthread_sigmask"):
    delattr(signal, name)
from tui.app import RemnantApp
from tui.cli.main import main
RemnantApp.on_ready = lambda app: (print(type(app.screen).__name__, file=sys.__stdout__), app.exit())[1]
sys.exit(main(["skirmish", "--seed", "1"]))
"""


def test_local_play_starts_without_unix_modules(tmp_path):
    """Textual's default driver on this platform needs `termios`, so it is set to the headless one."""
    driver = "textual.drivers.headless_driver:HeadlessDriver"
    arguments = "-c", PLAY_WITHOUT_UNIX_MODULES
    with PtyClient(tmp_path, *arguments, program=sys.executable, TEXTUAL_DRIVER=driver) as terminal:
        assert terminal.process.wait(60) == 0, terminal.read_until_idle(0.1)
        assert b"FightScreen" in terminal.read_until_idle(0.1)
