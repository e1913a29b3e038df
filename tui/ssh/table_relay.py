"""The server's end of one table: it starts the table's process on demand, and relays its lines."""

import asyncio
from collections.abc import Callable, Sequence
from contextlib import suppress
from itertools import count
from time import time
from typing import Protocol

from tui.ssh.config import PlayerIdentity, logger
from tui.ssh.pty_process import build_child_command, build_child_environment
from tui.ssh.table_commands import (
    TableSummary,
    decode_table_summary,
    encode_connect_command,
    encode_server_command,
    parse_table_process_output,
)
from tui.table.limits import MAX_MESSAGE_BYTES
from tui.table.membership import ConnectionId

MAX_BUFFERED_BYTES = 2 * MAX_MESSAGE_BYTES  # for a process that has stopped reading
MAX_CRASH_COUNT = 3
EXIT_TIMEOUT_SECONDS = 30  # between the end of a process's input and SIGKILL
TABLE_FAILED_MESSAGE = "Sorry, the table has had to stop. The server's host has the details."


class TableGuest(Protocol):
    player: PlayerIdentity

    def send_line(self, line: bytes) -> None: ...

    def detach_from_table(self, reason: str) -> None: ...


class TableRelay:
    """The process runs while any guest is attached, and is restarted from its save if it crashes.

    `on_summary` is called with the previous summary after each change, and `on_stopped` when no process runs.
    `last_used_time` is the wall-clock time at which a guest last detached.
    """

    def __init__(
        self,
        code: str,
        arguments: Sequence[str],
        on_summary: Callable[[TableRelay, TableSummary], None],
        on_stopped: Callable[[TableRelay], None],
    ) -> None:
        self.code, self.summary, self.last_used_time = code, TableSummary(), time()
        self._arguments, self._on_summary, self._on_stopped = arguments, on_summary, on_stopped
        self._guests: dict[ConnectionId, TableGuest] = {}
        self._connection_ids = count(1)
        self._backlog: list[bytes] = []  # for the next process
        self._process: asyncio.subprocess.Process | None = None
        self._input: asyncio.StreamWriter | None = None
        self._task: asyncio.Task[None] | None = None

    @property
    def is_running(self) -> bool:
        return self._task is not None

    def attach_guest_to_table(self, guest: TableGuest) -> ConnectionId:
        connection_id = next(self._connection_ids)
        self._guests[connection_id] = guest
        if self._input:
            self._send_command(encode_connect_command(connection_id, guest.player))
        self._start_process_if_stopped()
        return connection_id

    def detach_guest_from_table(self, connection_id: ConnectionId, silent_seconds: float) -> None:
        del self._guests[connection_id]
        self.last_used_time = time()
        self._send_command(encode_server_command(b"disconnect", connection_id, b"%f" % silent_seconds))
        self._close_process_input_if_unused()

    def forward_message_to_table(self, connection_id: ConnectionId, line: bytes) -> None:
        self._send_command(encode_server_command(b"message", connection_id, line))

    def remove_player(self, player_id: str) -> None:
        self._send_command(encode_server_command(b"remove", 0, player_id.encode()))
        self._start_process_if_stopped()

    async def stop_process(self, timeout_seconds: float) -> None:
        """Wait for the process, whose guests have all detached, and kill it after `timeout_seconds`."""
        self._backlog.clear()
        if task := self._task:
            await asyncio.wait([task], timeout=timeout_seconds)
            self._kill_process(self._process)
            await task

    def _start_process_if_stopped(self) -> None:
        self._task = self._task or asyncio.create_task(self._run_table_process_while_needed())

    def _send_command(self, line: bytes) -> None:
        if self._input is None:
            self._backlog.append(line)
        elif self._input.transport.get_write_buffer_size() > MAX_BUFFERED_BYTES:
            self._kill_process(self._process)
        elif not self._input.is_closing():
            self._input.write(line + b"\n")

    def _close_process_input_if_unused(self) -> None:
        if self._input and not self._guests:
            self._input.close()
            self._input = None
            asyncio.get_running_loop().call_later(EXIT_TIMEOUT_SECONDS, self._kill_process, self._process)

    @staticmethod
    def _kill_process(process: asyncio.subprocess.Process | None) -> None:
        if process and process.returncode is None:
            with suppress(ProcessLookupError):
                process.kill()

    async def _run_table_process_while_needed(self) -> None:
        crash_count = 0
        while (self._guests or self._backlog) and crash_count < MAX_CRASH_COUNT:
            try:
                if exit_status := await self._run_table_process():
                    raise OSError(f"its process exited with status {exit_status}")
            except OSError as error:
                crash_count += 1
                logger.warning("a table has stopped: %s", error)
        for guest in list(self._guests.values()):
            guest.detach_from_table(TABLE_FAILED_MESSAGE)
        self._backlog.clear()
        self._task = None
        self._on_stopped(self)

    async def _run_table_process(self) -> int:
        process = self._process = await asyncio.create_subprocess_exec(
            *build_child_command("tui.ssh.table_process", self._arguments),
            stdin=asyncio.subprocess.PIPE,
            stdout=asyncio.subprocess.PIPE,
            env=build_child_environment(),
            limit=MAX_BUFFERED_BYTES,
            start_new_session=True,
        )
        assert process.stdout is not None
        self._input, backlog, self._backlog = process.stdin, self._backlog, []
        for connection_id, guest in self._guests.items():
            self._send_command(encode_connect_command(connection_id, guest.player))
        for line in backlog:
            self._send_command(line)
        self._close_process_input_if_unused()
        try:
            while (line := await process.stdout.readline()).endswith(b"\n"):
                self._handle_table_process_output(line)
        except ValueError:  # the line exceeds the limit
            self._kill_process(process)
        if self._input:
            self._input.close()
        self._input = None
        return await process.wait()

    def _handle_table_process_output(self, line: bytes) -> None:
        verb, connection_ids, payload = parse_table_process_output(line)
        if verb == b"summary":
            previous_summary, self.summary = self.summary, decode_table_summary(payload)
            self._on_summary(self, previous_summary)
        for guest in [self._guests[key] for key in connection_ids if key in self._guests]:
            if verb == b"detach":
                guest.detach_from_table(payload.decode())
            else:
                guest.send_line(payload)
