"""A player's game as a child process on a pseudo-terminal, so that it cannot block other sessions."""

import asyncio
import os
import sys
import termios
import tty
from collections.abc import Callable, Mapping, Sequence
from contextlib import suppress
from pathlib import Path

MAX_TERMINAL_SIZE = 320, 100
TERMINATE_TIMEOUT_SECONDS = 2  # between SIGTERM and SIGKILL
DUMB_TERMINAL = "dumb"
# The host's environment variables that the child needs for its import path and time zone.
INHERITED_VARIABLES = ("HOME", "LD_LIBRARY_PATH", "PYTHONPATH", "PYTHONUSERBASE", "TZ")
FIXED_VARIABLES = {"LANG": "C.UTF-8", "MALLOC_ARENA_MAX": "1"}  # one malloc arena, instead of one per thread
_256_COLOR_TERM_MARKERS = ("256", "direct", "alacritty", "contour", "foot", "ghostty", "kitty", "wezterm")


def normalize_terminal_type(requested_type: str) -> str:
    """Map `requested_type` to one of three constants, so that no client text enters the environment."""
    if requested_type == DUMB_TERMINAL:
        return DUMB_TERMINAL
    return (
        "xterm-256color" if any(marker in requested_type for marker in _256_COLOR_TERM_MARKERS) else "xterm"
    )


def build_child_command(module_name: str, arguments: Sequence[str]) -> list[str]:
    return [sys.executable, "-P", "-X", "utf8", "-m", module_name, *arguments]


def build_child_environment() -> dict[str, str]:
    return {name: os.environ[name] for name in INHERITED_VARIABLES if name in os.environ} | FIXED_VARIABLES


class PtyProcess:
    """Passes the child's terminal output to `on_output`. Its standard error goes to the host's log."""

    def __init__(self, on_output: Callable[[bytes], None]) -> None:
        self._on_output, self._loop = on_output, asyncio.get_running_loop()
        self._master_fd, self._slave_fd = os.openpty()
        os.set_blocking(self._master_fd, False)

    async def start_process(
        self,
        terminal_type: str,
        data_directory: Path,
        descriptors: Sequence[int],
        arguments: Sequence[str],
        variables: Mapping[str, str],
    ) -> asyncio.subprocess.Process:
        if terminal_type != DUMB_TERMINAL:  # line-by-line play needs the terminal's own echo and editing
            tty.setraw(self._slave_fd)
        process = await asyncio.create_subprocess_exec(
            *build_child_command("tui.ssh.player_process", [*map(str, descriptors), *arguments]),
            stdin=self._slave_fd,
            stdout=self._slave_fd,
            env=build_child_environment()
            | {"TERM": terminal_type, "REMNANT_HOME": str(data_directory), **variables},
            pass_fds=descriptors,
            start_new_session=True,
        )
        self.resume_output()
        return process

    async def stop_process(self, process: asyncio.subprocess.Process) -> None:
        """Send SIGTERM, then SIGKILL after `TERMINATE_TIMEOUT_SECONDS`."""
        with suppress(ProcessLookupError):
            process.terminate()
            try:
                await asyncio.wait_for(process.wait(), TERMINATE_TIMEOUT_SECONDS)
            except TimeoutError:
                process.kill()
        await process.wait()
        while self._forward_output():
            pass

    def resize_terminal(self, columns: int, rows: int) -> None:
        size = min(rows or 24, MAX_TERMINAL_SIZE[1]), min(columns or 80, MAX_TERMINAL_SIZE[0])
        termios.tcsetwinsize(self._master_fd, size)

    def write_input(self, data: bytes) -> None:
        """Write `data` to the pty. If its buffer is full the data is dropped, as on a real terminal."""
        with suppress(OSError):
            os.write(self._master_fd, data)

    def pause_output(self) -> None:
        """Stop reading from the pty. The child blocks when the pty's buffer is full."""
        self._loop.remove_reader(self._master_fd)

    def resume_output(self) -> None:
        self._loop.add_reader(self._master_fd, self._forward_output)

    def _forward_output(self) -> bool:
        try:
            output = os.read(self._master_fd, 1 << 16)
        except OSError:
            return False
        self._on_output(output)
        return bool(output)

    def close(self) -> None:
        self.pause_output()
        os.close(self._master_fd)
        os.close(self._slave_fd)
