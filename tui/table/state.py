"""What a table saves, and its save slot."""

from pathlib import Path
from typing import Any

from attrs import Factory, define, frozen

from engine.runner import FightRunner, OwnerId
from engine.serialization.converter import converter
from saves.format import SaveSummary, SessionState, deserialize_fight, serialize_fight
from saves.store import SaveSlot
from tui.table.messages import ChatLine, TableOptions
from tui.table.setup import FightSetup, SeatId

TABLE_SAVE_SUMMARY = SaveSummary("table", "A shared table", "", team="", location="")


@define
class Member:
    """`player_id` and `log_name` are the server's, and are never sent to other players."""

    id: OwnerId
    player_id: str
    log_name: str
    name: str


@define
class FightRecord:
    """The data for one fight's playtest. `name` is fixed at its start, so that it is recorded only once.

    `player_names` has the log name of each member who has acted, and `factions` those that they played.
    """

    name: str = ""
    player_names: dict[OwnerId, str] = Factory(dict)
    factions: list[int] = Factory(list)
    comment_counts: dict[OwnerId, int] = Factory(dict)
    is_written: bool = False


@define
class TableState:
    """`members` are in order of joining. `answer_number` counts the actions and undos of all fights."""

    members: list[Member] = Factory(list)
    next_member_id: OwnerId = 1
    removed_player_ids: list[str] = Factory(list)
    seat_owners: dict[SeatId, OwnerId] = Factory(dict)
    options: TableOptions = TableOptions()
    chat: list[ChatLine] = Factory(list)
    fight_number: int = 0
    answer_number: int = 0
    record: FightRecord = Factory(FightRecord)


@frozen
class SavedTable:
    state: TableState = Factory(TableState)
    setup: FightSetup | None = None
    fight: tuple[FightRunner, SessionState] | None = None


def _deserialize_multiplayer_table(_: SaveSummary, payload: dict[str, Any]) -> SavedTable:
    return SavedTable(
        converter.structure(payload["table"], TableState),
        converter.structure(payload["setup"], FightSetup) if payload["setup"] else None,
        deserialize_fight(payload["fight"]) if payload["fight"] else None,
    )


class TableStore:
    """One table's save, in `directory`. Each method may raise `SaveError`."""

    def __init__(self, directory: Path) -> None:
        self._slot = SaveSlot(directory)

    def load_multiplayer_table(self) -> SavedTable:
        """Claim and read the save, or return an empty table if none has been written."""
        if not self._slot.read_save_listing():
            return SavedTable()
        return self._slot.load_and_claim_slot(_deserialize_multiplayer_table)[0]

    def read_table_state(self) -> TableState:
        return self._slot.load_read_only(lambda _, payload: converter.structure(payload["table"], TableState))

    def save_multiplayer_table(self, table: SavedTable) -> None:
        payload = {
            "table": converter.unstructure(table.state),
            "setup": converter.unstructure(table.setup),
            "fight": serialize_fight(*table.fight) if table.fight else None,
        }
        self._slot.save_payload(TABLE_SAVE_SUMMARY, payload)
