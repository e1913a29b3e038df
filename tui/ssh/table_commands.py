"""The lines between the server and a table's process: `VERB CONNECTION_IDS PAYLOAD`.

Only the server writes the verb and the ids, so a player's message cannot claim to be another's.
"""

import json
from typing import Literal, Self

from attrs import frozen

from engine.serialization.converter import converter
from tui.ssh.config import PlayerIdentity
from tui.table.authority import Delivery, TableAuthority
from tui.table.membership import ConnectionId
from tui.table.messages import Detached, encode_message
from tui.text_sanitizing import sanitize_line

type ServerVerb = Literal[b"connect", b"disconnect", b"message", b"remove"]


@frozen
class TableSummary:
    """What the server knows of a table."""

    player_ids: tuple[str, ...] = ()
    is_fighting: bool = False
    save_error: str = ""

    @classmethod
    def from_table_authority(cls, authority: TableAuthority) -> Self:
        player_ids = tuple(member.player_id for member in authority.state.members)
        return cls(player_ids, authority.is_fighting, authority.autosave.error)


def encode_server_command(verb: ServerVerb, connection_id: ConnectionId, payload: bytes) -> bytes:
    return b"%s %d %s" % (verb, connection_id, payload)


def encode_connect_command(connection_id: ConnectionId, player: PlayerIdentity) -> bytes:
    """Other players see only the part of a key's comment before `@`, which may be an email address."""
    log_name = sanitize_line(player.name)
    suggested_name = "" if player.is_guest else log_name.partition("@")[0]
    payload = json.dumps([player.id, log_name, suggested_name]).encode()
    return encode_server_command(b"connect", connection_id, payload)


def apply_server_command(authority: TableAuthority, line: bytes) -> None:
    verb, connection_id, payload = line.split(b" ", 2)
    match verb:
        case b"connect":
            authority.connect_player(int(connection_id), *json.loads(payload))
        case b"disconnect":
            authority.disconnect_player(int(connection_id), silent_seconds=float(payload))
        case b"message":
            authority.handle_message(int(connection_id), payload)
        case b"remove":
            authority.remove_player(payload.decode())


def encode_outgoing_message(delivery: Delivery) -> bytes:
    connection_ids = ",".join(map(str, delivery.connection_ids)).encode()
    if isinstance(delivery.update, Detached):
        return b"detach %s %s" % (connection_ids, delivery.update.reason.encode())
    return b"send %s %s" % (connection_ids, encode_message(delivery.update))


def encode_table_summary(summary: TableSummary) -> bytes:
    return b"summary 0 %s" % json.dumps(converter.unstructure(summary)).encode()


def parse_table_process_output(line: bytes) -> tuple[bytes, list[ConnectionId], bytes]:
    verb, connection_ids, payload = line.rstrip(b"\n").split(b" ", 2)
    return verb, [*map(int, connection_ids.split(b","))], payload


def decode_table_summary(payload: bytes) -> TableSummary:
    return converter.structure(json.loads(payload), TableSummary)
