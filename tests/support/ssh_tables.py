"""The keys with which OpenSSH clients host, join and play at a table."""

import re
import time

from tests.support.pty_client import WAIT_TIMEOUT_SECONDS


def host_table(terminal):
    """Return the code."""
    terminal.wait_for_text("Host a table")
    terminal.send_keys(b"a")
    terminal.wait_for_text("Start the fight")
    return re.search(r"Code: ([A-Z]{6})", terminal.screen_text)[1]


def join_table(terminal, code):
    terminal.wait_for_text("Join a table")
    terminal.send_keys(b"j")
    terminal.wait_for_text("Table code")
    terminal.send_keys(code.lower().encode() + b"\r")


def take_free_seat(terminal, code):
    join_table(terminal, code)
    terminal.wait_for_text("Take a free seat")
    terminal.send_keys(b"\r")
    terminal.wait_for_text("Wait for the host")


def read_terminals_until(terminals, condition, on_read=lambda terminal: None):
    deadline = time.monotonic() + WAIT_TIMEOUT_SECONDS
    while not condition():
        assert time.monotonic() < deadline, "\n".join(terminal.screen_text for terminal in terminals)
        for terminal in terminals:
            terminal.read_until_idle(0.05)
            on_read(terminal)
