"""The active sessions: one slot and one data directory for each key or resume code."""

import asyncio
import shutil
from collections.abc import AsyncIterator, Callable
from contextlib import asynccontextmanager, suppress
from pathlib import Path

from attrs import Factory, define

from tui.ssh.authorized_keys import AuthorizedKeys
from tui.ssh.config import (
    MEGABYTE,
    PlayerIdentity,
    ServerConfig,
    SessionRejectedError,
    logger,
    measure_directory_size,
)
from tui.ssh.guest_store import GuestStore
from tui.ssh.table_registry import TableRegistry

MAX_CRASH_REPORTS = 50
SHUTDOWN_MESSAGE = "The server is stopping."
SESSION_REPLACED_MESSAGE = "You have connected again, so the game has moved to that connection."


@define(eq=False)
class _SessionSlot:
    player: PlayerIdentity
    terminate: Callable[[str], None]
    released: asyncio.Event = Factory(asyncio.Event)


class SessionRegistry:
    def __init__(self, config: ServerConfig, authorized_keys: AuthorizedKeys) -> None:
        self.config, self.authorized_keys = config, authorized_keys
        self._slots: set[_SessionSlot] = set()
        self._is_closed = False
        self.unsaved_games: dict[str, str] = {}  # by player id, if their latest session left any
        self.unsaved_session_count = 0
        self.guest_store = GuestStore(config.directory / "guests", config.guest_quota_bytes)
        self.table_registry = TableRegistry(config)

    @property
    def active_player_ids(self) -> set[str]:
        return {slot.player.id for slot in self._slots}

    @asynccontextmanager
    async def acquire_player_slot(
        self, player: PlayerIdentity, terminate: Callable[[str], None]
    ) -> AsyncIterator[Path]:
        """Hold a slot for `player`, ending their previous session, and yield their data directory.

        `terminate` is called with a reason when this session must release the slot.
        """
        previous_slots = [slot for slot in self._slots if slot.player.id == player.id]
        if self._is_closed:
            raise SessionRejectedError(SHUTDOWN_MESSAGE)
        if not previous_slots and self._is_server_full(player):
            raise SessionRejectedError(
                "Sorry, every seat on this server is taken. Please try again in a while."
            )
        self._slots.add(slot := _SessionSlot(player, terminate))
        data_directory = None
        try:
            for other in previous_slots:
                other.terminate(SESSION_REPLACED_MESSAGE)
            for other in previous_slots:
                await other.released.wait()
            data_directory = self._create_data_directory(player)
            yield data_directory
        finally:
            if data_directory:
                self._clean_up_data_directory(player, data_directory)
            self._slots.remove(slot)
            slot.released.set()

    def record_save_status(self, player: PlayerIdentity, unsaved_games: str) -> None:
        self.unsaved_games.pop(player.id, None)
        if unsaved_games:
            self.unsaved_games[player.id] = unsaved_games
            self.unsaved_session_count += 1
            logger.error("NOT SAVED: the latest moves of %s in %s", player.name, unsaved_games)

    def _is_server_full(self, player: PlayerIdentity) -> bool:
        """For a guest, one slot is reserved per absent key owner, up to a quarter of `max_players`."""
        authenticated_ids = {slot.player.id for slot in self._slots if not slot.player.is_guest}
        if not player.is_guest:
            return len(self.active_player_ids) >= self.config.max_players
        reserved_count = max(
            0, min(len(self.authorized_keys.players), self.config.max_players // 4) - len(authenticated_ids)
        )
        return len(self.active_player_ids) + reserved_count >= self.config.max_players

    def _create_data_directory(self, player: PlayerIdentity) -> Path:
        if player.is_guest:
            return self.guest_store.open_guest_directory(player, self.active_player_ids)
        data_directory = self.config.directory / "players" / player.id
        data_directory.mkdir(parents=True, exist_ok=True)
        return data_directory

    def _clean_up_data_directory(self, player: PlayerIdentity, data_directory: Path) -> None:
        crash_directory = self.config.directory / "crashes"
        with suppress(OSError):
            for report in data_directory.glob("crashes/*.json"):
                crash_directory.mkdir(exist_ok=True)
                moved_path = shutil.move(report, crash_directory / f"{report.stem}-{player.id[:8]}.json")
                logger.warning("the crash report is now %s", moved_path)
            for report in sorted(crash_directory.glob("*.json"))[:-MAX_CRASH_REPORTS]:
                report.unlink()
        if player.is_guest:
            self.guest_store.extend_guest_expiry(player)

    async def check_storage_quota(self, player: PlayerIdentity, data_directory: Path) -> None:
        """Raise `SessionRejectedError` above twice the quota. At the quota itself, only new saves fail."""
        quota_bytes = self.config.quota_bytes
        if player.is_guest:
            self.guest_store.extend_guest_expiry(player)  # on each check, in case the server is killed
            self.guest_store.check_hard_storage_quota()
        if await asyncio.to_thread(measure_directory_size, data_directory) > 2 * quota_bytes:
            logger.warning(
                "%s holds more than twice its allowance: raise --storage-mb, or delete some of it",
                data_directory,
            )
            raise SessionRejectedError(
                f"Sorry, your files are far over this server's limit of {quota_bytes // MEGABYTE} MB. "
                "Please ask the host for room."
            )

    async def terminate_all_sessions(self) -> None:
        self._is_closed = True
        slots = list(self._slots)
        for slot in slots:
            slot.terminate(SHUTDOWN_MESSAGE)
        for slot in slots:
            await slot.released.wait()
        await self.table_registry.stop_all_tables()
