"""Recording of shared fights: one result and one replay for the whole table."""

from pathlib import Path

from attrs import evolve

from engine.runner import FightRunner
from engine.serialization.converter import STRUCTURE_ERRORS, converter
from saves.files import read_json
from saves.format import SaveError, SessionState
from tui.ssh.playtests import (
    RESULT_SUFFIX,
    PlaytestResult,
    build_playtest_result,
    write_playtest_replay_and_result,
    write_playtest_result,
)
from tui.table.setup import FightSetup
from tui.table.state import FightRecord


class TablePlaytestRecorder:
    """Records in `directory`, which all tables share, until it holds `quota_bytes`."""

    def __init__(self, directory: Path, quota_bytes: int) -> None:
        self._directory, self._quota_bytes = directory, quota_bytes

    def record_fight(self, record: FightRecord, runner: FightRunner, setup: FightSetup) -> None:
        session_state, player_names = (
            SessionState(setup.scenario, setup.config),
            [*record.player_names.values()],
        )
        result = build_playtest_result(
            ", ".join(player_names) or "a table", runner, session_state, content_version=setup.content_version
        )
        result = evolve(
            result, table_players=tuple(player_names), table_mode="versus" if record.factions[1:] else "co-op"
        )
        write_playtest_replay_and_result(
            self._directory / record.name, result, runner, session_state, quota_bytes=self._quota_bytes
        )

    def add_playtest_comment(self, record: FightRecord, comment: str) -> None:
        path = self._directory / f"{record.name}{RESULT_SUFFIX}"
        try:
            result = converter.structure(read_json(path), PlaytestResult)
        except (OSError, *STRUCTURE_ERRORS):
            raise SaveError("the server did not keep this fight") from None
        write_playtest_result(path, evolve(result, comments=(*result.comments, comment)))
