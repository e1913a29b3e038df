"""The pipe on which a player's process tells the server what is not on disk.

A line is sent before and after each write, so the last line is accurate however the process ends.
"""

import asyncio
import os
from contextlib import suppress

from tui.text_sanitizing import sanitize_line


class SaveStatusWriter:
    """The end in the player's process. `unsaved_games` is the latest status sent."""

    def __init__(self, descriptor: int) -> None:
        self._descriptor = descriptor
        self.unsaved_games = ""

    def send_save_status(self, unsaved_games: str) -> None:
        self.unsaved_games = unsaved_games
        with suppress(BrokenPipeError):  # the server was killed
            os.write(self._descriptor, f"{sanitize_line(unsaved_games)}\n".encode())  # atomic: under PIPE_BUF


class SaveStatusReader:
    """The end in the server. The player's process inherits `write_descriptor`."""

    def __init__(self) -> None:
        self._read_descriptor, self.write_descriptor = os.pipe()
        self._buffer = b""
        os.set_blocking(self._read_descriptor, False)
        asyncio.get_running_loop().add_reader(self._read_descriptor, self.read_unsaved_status)

    def read_unsaved_status(self) -> str:
        """Drain the pipe and return its last complete line, which is empty if every game is on disk."""
        with suppress(BlockingIOError):
            while data := os.read(self._read_descriptor, 1 << 16):
                self._buffer = b"\n".join((self._buffer + data).split(b"\n")[-2:])
        return self._buffer.rpartition(b"\n")[0].decode()

    def close(self) -> None:
        asyncio.get_running_loop().remove_reader(self._read_descriptor)
        os.close(self._read_descriptor)
        os.close(self.write_descriptor)
