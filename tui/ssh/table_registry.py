"""The server's tables: their codes, limits and expiry, and the table of which each player is a member."""

import asyncio
import shutil
from time import time

from saves.format import SaveError
from tui.ssh.config import PlayerIdentity, ServerConfig, get_playtests_directory, logger
from tui.ssh.resume_codes import FailureRateLimiter
from tui.ssh.table_commands import TableSummary
from tui.ssh.table_relay import TableRelay
from tui.table.join_codes import generate_table_code, parse_table_code
from tui.table.messages import RequestError
from tui.table.state import TableStore

TABLE_RETENTION_HOURS = 24
PAUSED_FIGHT_PROTECTION_SECONDS = 3600  # after this, a new table may replace one whose fight is paused
SHUTDOWN_TIMEOUT_SECONDS = 3
UNKNOWN_CODE_MESSAGE = "No table has that code. Check it with the table's host."
RATE_LIMITED_MESSAGE = "Too many wrong codes have come from your address. Please try again in a minute."


class TableRegistry:
    """`unsaved_table_count` counts the processes that ended with decisions that are not on disk."""

    def __init__(self, config: ServerConfig, rate_limiter: FailureRateLimiter | None = None) -> None:
        self._config, self._root = config, config.directory / "tables"
        self._rate_limiter = rate_limiter or FailureRateLimiter()
        self._tables: dict[str, TableRelay] = {}
        self._codes_by_player: dict[str, str] = {}
        self.unsaved_table_count = 0

    def load_multiplayer_tables(self) -> None:
        """Register the saved tables without starting their processes. A damaged one is left on disk."""
        for directory in sorted(self._root.glob("*"), key=lambda path: path.stat().st_mtime):
            if parse_table_code(directory.name) != directory.name:
                continue
            try:
                state = TableStore(directory).read_table_state()
            except SaveError as error:
                logger.warning("the table in %s is left out: %s", directory, error)
                continue
            table = self._register_multiplayer_table(directory.name)
            table.last_used_time = directory.stat().st_mtime
            player_ids = tuple(member.player_id for member in state.members)
            table.summary = TableSummary(
                player_ids, is_fighting=bool(state.record.name) and not state.record.is_written
            )
            self._codes_by_player |= dict.fromkeys(player_ids, table.code)
        self.delete_expired_tables()

    def get_table_code_for_player(self, player: PlayerIdentity) -> str:
        return self._codes_by_player.get(player.id, "")

    def create_multiplayer_table(self) -> TableRelay:
        """At `max_tables`, replace the longest unused table, unless its fight was paused recently."""
        if len(self._tables) >= self._config.max_tables:
            replaceable_tables = [
                table
                for table in self._list_unused_tables(0)
                if not table.summary.is_fighting
                or time() - table.last_used_time >= PAUSED_FIGHT_PROTECTION_SECONDS
            ]
            if not replaceable_tables:
                raise RequestError(
                    f"This server has reached its limit of tables, {self._config.max_tables}. "
                    "Join one, or try again later."
                )
            self._delete_multiplayer_table(min(replaceable_tables, key=lambda table: table.last_used_time))
        while (code := generate_table_code()) in self._tables or (self._root / code).exists():
            pass
        return self._register_multiplayer_table(code)

    def find_table_by_code(self, code: str, player: PlayerIdentity, address: str) -> TableRelay:
        """A member can always return. Any other code counts against the rate limit of `address` if wrong."""
        table = self._tables.get(parse_table_code(code) or "")
        if table and player.id in table.summary.player_ids:
            return table
        if self._rate_limiter.is_address_rate_limited(address):
            raise RequestError(RATE_LIMITED_MESSAGE)
        if table is None:
            self._rate_limiter.record_failed_code_attempt(address)
            raise RequestError(UNKNOWN_CODE_MESSAGE)
        return table

    def delete_expired_tables(self) -> None:
        for table in self._list_unused_tables(TABLE_RETENTION_HOURS * 3600):
            self._delete_multiplayer_table(table)

    async def stop_all_tables(self) -> None:
        await asyncio.gather(
            *(table.stop_process(SHUTDOWN_TIMEOUT_SECONDS) for table in self._tables.values())
        )

    def _list_unused_tables(self, min_seconds: float) -> list[TableRelay]:
        return [
            table
            for table in self._tables.values()
            if not table.is_running and time() - table.last_used_time >= min_seconds
        ]

    def _register_multiplayer_table(self, code: str) -> TableRelay:
        config = self._config
        arguments = (
            self._root / code,
            get_playtests_directory(config.directory) / "tables",
            config.quota_bytes,
        )
        self._tables[code] = TableRelay(
            code, [*map(str, arguments)], self._handle_table_summary, self._handle_table_process_exit
        )
        return self._tables[code]

    def _delete_multiplayer_table(self, table: TableRelay) -> None:
        del self._tables[table.code]
        self._codes_by_player = {
            player_id: code for player_id, code in self._codes_by_player.items() if code != table.code
        }
        shutil.rmtree(self._root / table.code, ignore_errors=True)

    def _handle_table_summary(self, table: TableRelay, previous_summary: TableSummary) -> None:
        """A player who is admitted to one table leaves any other."""
        old_ids, new_ids = set(previous_summary.player_ids), set(table.summary.player_ids)
        for player_id in old_ids - new_ids:
            if self._codes_by_player.get(player_id) == table.code:
                del self._codes_by_player[player_id]
        for player_id in new_ids - old_ids:
            if previous_table := self._tables.get(self._codes_by_player.get(player_id, "")):
                previous_table.remove_player(player_id)
            self._codes_by_player[player_id] = table.code
        if table.summary.save_error not in ("", previous_summary.save_error):
            logger.error("at a table, %s", table.summary.save_error)

    def _handle_table_process_exit(self, table: TableRelay) -> None:
        if not table.summary.player_ids:
            self._delete_multiplayer_table(table)
        elif table.summary.save_error:
            self.unsaved_table_count += 1
            logger.error("NOT SAVED: the latest moves at a table (%s)", table.summary.save_error)
