"""The real `remnant` command on a pseudo-terminal, with pyte as its screen."""

import fcntl
import os
import select
import struct
import subprocess
import sys
import termios
import time
from contextlib import suppress
from pathlib import Path

import pyte

SKIP_KEY = b"\x1b[15~"  # F5, which no screen binds
WAIT_TIMEOUT_SECONDS = 60
RESPONSE_TIMEOUT_SECONDS = 5


class PtyClient:
    def __init__(
        self, data_directory, *args, has_controlling_terminal=True, program=None, size=(80, 24), **variables
    ):
        self.master_fd, self.slave_fd = os.openpty()
        fcntl.ioctl(self.slave_fd, termios.TIOCSWINSZ, struct.pack("4H", size[1], size[0], 0, 0))
        self.initial_modes = termios.tcgetattr(self.slave_fd)
        self.screen, self.output = pyte.Screen(*size), b""
        self._stream = pyte.ByteStream(self.screen)
        environment = {"TERM": "xterm-256color", "COLORTERM": "truecolor", "LANG": "C.UTF-8"} | variables
        self.process = subprocess.Popen(
            [program or Path(sys.executable).with_name("remnant"), *args],
            stdin=self.slave_fd,
            stdout=self.slave_fd,
            stderr=self.slave_fd,
            env=environment | {"REMNANT_HOME": str(data_directory)},
            start_new_session=True,
            preexec_fn=(lambda: fcntl.ioctl(0, termios.TIOCSCTTY, 0)) if has_controlling_terminal else None,
        )

    def __enter__(self):
        return self

    def __exit__(self, *_):
        self.process.kill()
        self.process.wait()
        self.close_master()
        os.close(self.slave_fd)

    def close_master(self):
        if self.master_fd is not None:
            os.close(self.master_fd)
            self.master_fd = None

    @property
    def screen_text(self):
        return "\n".join(self.screen.display)

    def read_until_idle(self, idle_seconds):
        """Return the output received until there is none for `idle_seconds`."""
        data = b""
        with suppress(OSError):
            while select.select([self.master_fd], [], [], idle_seconds)[0]:
                data += os.read(self.master_fd, 1 << 16)
        self.output += data
        self._stream.feed(data)
        return data

    def read_key_response(self, key):
        """Send `key` and return its output, which is empty if none starts in `RESPONSE_TIMEOUT_SECONDS`."""
        self.send_keys(key)
        select.select([self.master_fd], [], [], RESPONSE_TIMEOUT_SECONDS)
        return self.read_until_idle(0.2)

    def resize_terminal(self, columns, rows):
        self.screen.resize(rows, columns)
        termios.tcsetwinsize(self.master_fd, (rows, columns))

    def send_keys(self, keys):
        os.write(self.master_fd, keys)

    def wait_for_text(self, expected_text, repeat_keys=b""):
        deadline = time.monotonic() + WAIT_TIMEOUT_SECONDS
        while expected_text not in self.screen_text:
            assert time.monotonic() < deadline, self.screen_text
            assert self.process.poll() is None, self.screen_text
            self.send_keys(repeat_keys)
            self.read_until_idle(0.05)
            # Output may arrive during parsing, and the next key must not answer a screen that is unread.
            while repeat_keys and self.read_until_idle(0):
                pass

    def wait_for_player_turn(self):
        """Skip ahead to the player's turn, and wait until it takes keys."""
        self.wait_for_text("Tab aim", repeat_keys=SKIP_KEY)
        self.read_until_idle(0.6)
        deadline = time.monotonic() + WAIT_TIMEOUT_SECONDS
        while "Enter begins" in self.screen_text:  # the briefing is still open if no key was needed above
            assert time.monotonic() < deadline, self.screen_text
            self.send_keys(SKIP_KEY)
            self.read_until_idle(0.6)
