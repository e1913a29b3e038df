"""One SSH session. A shell request with a pty runs the game; any other request is rejected."""

import asyncio
from collections.abc import Mapping
from contextlib import closing, suppress
from pathlib import Path
from time import monotonic
from typing import Protocol

from asyncssh import ConnectionLost, SSHServerChannel, SSHServerSession

from tui.ssh.config import (
    FEATURE_VARIABLE,
    GUEST_PLAYER,
    NOTICE_VARIABLE,
    RESUME_CODE_VARIABLE,
    PlayerIdentity,
    SessionRejectedError,
    get_playtests_directory,
    logger,
)
from tui.ssh.guest_link import GuestLink
from tui.ssh.guest_store import describe_resume_code
from tui.ssh.pty_process import PtyProcess, normalize_terminal_type
from tui.ssh.resume_codes import parse_resume_code
from tui.ssh.save_status import SaveStatusReader
from tui.ssh.session_registry import SessionRegistry
from tui.table.limits import TAKEOVER_SECONDS

KEEPALIVE_INTERVAL_SECONDS, MAX_MISSED_KEEPALIVES = 15, 3  # a client that misses one more is disconnected
TABLE_KEEPALIVE_INTERVAL_SECONDS = TAKEOVER_SECONDS / (MAX_MISSED_KEEPALIVES + 1)
MAX_INPUT_BYTES_PER_SECOND = 400  # above any key repeat rate; excess input stays in the client
INPUT_BURST_SECONDS = 2  # the burst allowance, in seconds of input at that rate
EOF_TIMEOUT_SECONDS = 8  # for the game to process piped input after EOF
RESIZE_DEBOUNCE_SECONDS = 0.05  # resizing a window sends many size changes
QUOTA_CHECK_INTERVAL_SECONDS = 10
COMMAND_REJECTED_MESSAGE = "This server offers only the game: connect again with no command."
NO_TERMINAL_MESSAGE = "The game needs a terminal: connect with ssh -t. Set TERM=dumb to play line by line."
GAME_FAILED_MESSAGE = "Sorry, the game has had to stop. The host has the details."
_ENTER_ALTERNATE_SCREEN, _LEAVE_ALTERNATE_SCREEN = b"\x1b[?1049h", b"\x1b[?1049l"
# Cancels a half-sent sequence, then undoes each mode that Textual sets.
_RESTORE_TERMINAL_SEQUENCE = (
    b"\x18\x1b[?2026l\x1b[0m\x1b[<u\x1b[?2004l\x1b[?2048l\x1b[?1004l\x1b[?7h\x1b[?25h"
    b"\x1b[?1000l\x1b[?1003l\x1b[?1006l\x1b[?1015l\x1b[?1016l" + _LEAVE_ALTERNATE_SCREEN
)


class PlayingCallback(Protocol):
    def __call__(self, *, is_playing: bool) -> None: ...


class SshSession(SSHServerSession[bytes]):
    """Calls `on_playing_changed` when the game starts and ends. `player` is None for a keyless guest."""

    def __init__(
        self,
        session_registry: SessionRegistry,
        player: PlayerIdentity | None,
        address: str,
        on_playing_changed: PlayingCallback,
    ) -> None:
        self._session_registry = session_registry
        self._address = address
        self._on_playing_changed = on_playing_changed
        self._player = player or GUEST_PLAYER
        self._loop = asyncio.get_running_loop()
        self._termination_reason: asyncio.Future[str] = self._loop.create_future()
        self._pty: PtyProcess | None = None
        self._guest_link: GuestLink | None = None
        self._game_task: asyncio.Task[None] | None = None
        self._resize_timer: asyncio.TimerHandle | None = None
        self._last_input_time, self._input_resume_time = monotonic(), 0.0
        self._in_alternate_screen = self._is_write_paused = False
        self._input_buffer = b""

    def connection_made(self, chan: SSHServerChannel[bytes]) -> None:
        self._channel = chan

    def connection_lost(self, exc: Exception | None) -> None:
        if self._guest_link and isinstance(exc, ConnectionLost) and "keepalive" in exc.reason:
            self._guest_link.silent_seconds = TAKEOVER_SECONDS
        self.terminate_session("The connection has closed.")

    def _set_keepalive_interval(self, is_at_table: bool) -> None:
        """At a table, a frozen client is disconnected when a policy is due to take its seat."""
        if not self._channel.is_closing():
            self._channel.get_connection().set_keepalive(
                TABLE_KEEPALIVE_INTERVAL_SECONDS if is_at_table else KEEPALIVE_INTERVAL_SECONDS
            )

    def terminate_session(self, reason: str) -> None:
        if not self._termination_reason.done():
            self._termination_reason.set_result(reason)

    def pty_requested(self, term_type: str, term_size: object, term_modes: Mapping[int, int]) -> bool:
        return True

    def shell_requested(self) -> bool:
        return True

    def exec_requested(self, command: str) -> bool:
        """Accept `command` without running it, because only then does a client display the rejection."""
        return True

    def session_started(self) -> None:
        terminal_type = self._channel.get_terminal_type()
        if self._channel.get_command() is not None:
            self._reject_session(COMMAND_REJECTED_MESSAGE)
        elif terminal_type is None:
            self._reject_session(NO_TERMINAL_MESSAGE)
        else:
            self._game_task = self._loop.create_task(
                self._run_session(normalize_terminal_type(terminal_type))
            )

    def data_received(self, data: bytes, datatype: object) -> None:
        now = self._last_input_time = monotonic()
        if self._pty:
            self._pty.write_input(data)
        else:
            self._input_buffer = (self._input_buffer + data)[
                : MAX_INPUT_BYTES_PER_SECOND * INPUT_BURST_SECONDS
            ]
        self._input_resume_time = (
            max(self._input_resume_time, now - INPUT_BURST_SECONDS) + len(data) / MAX_INPUT_BYTES_PER_SECOND
        )
        if self._input_resume_time > now:
            self._channel.pause_reading()
            self._loop.call_later(self._input_resume_time - now, self._channel.resume_reading)

    def eof_received(self) -> bool:
        self._loop.call_later(EOF_TIMEOUT_SECONDS, self.terminate_session, "Your keyboard has closed.")
        return True

    def terminal_size_changed(self, width: int, height: int, pixwidth: int, pixheight: int) -> None:
        self._resize_timer = self._resize_timer or self._loop.call_later(
            RESIZE_DEBOUNCE_SECONDS, self._apply_terminal_size
        )

    def _apply_terminal_size(self) -> None:
        self._resize_timer = None
        if self._pty:
            self._pty.resize_terminal(*self._channel.get_terminal_size()[:2])

    def pause_writing(self) -> None:
        self._is_write_paused = True
        if self._pty:
            self._pty.pause_output()

    def resume_writing(self) -> None:
        self._is_write_paused = False
        if self._pty:
            self._pty.resume_output()

    def _write_output(self, output: bytes) -> None:
        if self._channel.is_closing() or (self._is_write_paused and self._termination_reason.done()):
            return
        enter_index, leave_index = (
            output.rfind(_ENTER_ALTERNATE_SCREEN),
            output.rfind(_LEAVE_ALTERNATE_SCREEN),
        )
        self._in_alternate_screen = enter_index > leave_index or (
            self._in_alternate_screen and leave_index < 0
        )
        self._channel.write(output)

    def _reject_session(self, reason: str) -> None:
        logger.info("%s from %s was told: %s", self._player.name, self._address, reason)
        self._exit_with_message(" ".join(filter(None, (reason, self._describe_unsaved_games()))), 1)

    def _describe_unsaved_games(self) -> str:
        unsaved_games = self._session_registry.unsaved_games.get(self._player.id)
        return f"NOT SAVED: your latest moves in {unsaved_games}." if unsaved_games else ""

    def _exit_with_message(self, message: str, exit_status: int) -> None:
        newline = "\n" if self._channel.get_terminal_type() is None else "\r\n"
        with suppress(BrokenPipeError):
            if self._in_alternate_screen:
                self._channel.write(_RESTORE_TERMINAL_SEQUENCE)
            write = self._channel.write_stderr if exit_status else self._channel.write
            write(f"{message}{newline}".encode())
        self._channel.exit(exit_status)

    async def _run_session(self, terminal_type: str) -> None:
        player = self._player
        self._on_playing_changed(is_playing=True)
        try:
            if player is GUEST_PLAYER:
                code = parse_resume_code(self._channel.get_extra_info("username"))
                player = self._player = self._session_registry.guest_store.identify_guest(code, self._address)
            async with self._session_registry.acquire_player_slot(
                player, self.terminate_session
            ) as data_directory:
                await self._session_registry.check_storage_quota(self._player, data_directory)
                logger.info("%s from %s is playing", player.name, self._address)
                reason = (
                    self._termination_reason.result()
                    if self._termination_reason.done()
                    else await self._run_game_with_table_link(terminal_type, data_directory)
                )
        except SessionRejectedError as error:
            self._reject_session(str(error))
        except OSError as error:
            logger.warning("no game could be started for %s: %s", player.name, error)
            self._reject_session(GAME_FAILED_MESSAGE)
        else:
            logger.info("%s", f"{player.name} left. {reason}".rstrip())
            warning = self._describe_unsaved_games()
            save_message = warning or "Your games are saved."
            if player.is_guest:
                save_message += f"\r\n{describe_resume_code(player.resume_code)}"
            self._exit_with_message(f"{reason or 'Thanks for playing.'} {save_message}", 1 if warning else 0)
        finally:
            self._on_playing_changed(is_playing=False)

    async def _run_game_with_table_link(self, terminal_type: str, data_directory: Path) -> str:
        self._guest_link = GuestLink(
            self._session_registry.table_registry, self._player, self._address, self._set_keepalive_interval
        )
        async with self._guest_link.open_table_request_socket() as tables_descriptor:
            return await self._run_game_process(terminal_type, data_directory, tables_descriptor)

    async def _run_game_process(
        self, terminal_type: str, data_directory: Path, tables_descriptor: int
    ) -> str:
        """Run the game. Return the termination reason, or "" if the player quit."""
        config = self._session_registry.config
        playtests_directory = (
            get_playtests_directory(config.directory)
            / (GUEST_PLAYER if self._player.is_guest else self._player).id
        )
        arguments = map(str, (config.quota_bytes, playtests_directory, self._player.name, *config.packs))
        variables = {}
        if code := self._player.resume_code:
            variables = {RESUME_CODE_VARIABLE: code, NOTICE_VARIABLE: describe_resume_code(code)}
        if config.featured_encounter_id:
            variables[FEATURE_VARIABLE] = config.featured_encounter_id
        if warning := self._describe_unsaved_games():  # the earlier connection may have been dead
            variables[NOTICE_VARIABLE] = f"From your last connection, {warning}"
        if notice := variables.get(NOTICE_VARIABLE):
            # For a dumb terminal, and for the scrollback of any other.
            self._write_output(f"{notice}\r\n".encode())
        with closing(PtyProcess(self._write_output)) as pty, closing(SaveStatusReader()) as save_status:
            pty.resize_terminal(*self._channel.get_terminal_size()[:2])
            process = await pty.start_process(
                terminal_type,
                data_directory,
                (save_status.write_descriptor, tables_descriptor),
                arguments=list(arguments),
                variables=variables,
            )
            self._pty = pty
            self._apply_terminal_size()
            pty.write_input(self._input_buffer)
            try:
                await self._monitor_game_process(self._loop.create_task(process.wait()), data_directory)
                if process.returncode and not self._termination_reason.done():
                    raise SessionRejectedError(GAME_FAILED_MESSAGE)
                return self._termination_reason.result() if self._termination_reason.done() else ""
            finally:
                self.terminate_session("")
                pty.resume_output()
                await pty.stop_process(process)
                self._pty = None
                self._session_registry.record_save_status(self._player, save_status.read_unsaved_status())

    async def _monitor_game_process(self, exit_task: asyncio.Task[int], data_directory: Path) -> None:
        idle_timeout = self._session_registry.config.idle_timeout_seconds
        end_futures: list[asyncio.Future[int] | asyncio.Future[str]] = [exit_task, self._termination_reason]
        while (remaining_seconds := self._last_input_time + idle_timeout - monotonic()) > 0:
            done, _ = await asyncio.wait(
                end_futures,
                timeout=min(remaining_seconds, QUOTA_CHECK_INTERVAL_SECONDS),
                return_when="FIRST_COMPLETED",
            )
            if done:
                return
            await self._session_registry.check_storage_quota(self._player, data_directory)
        self.terminate_session(
            f"No key was pressed for {idle_timeout / 60:.3g} min, so your seat has been freed."
        )
