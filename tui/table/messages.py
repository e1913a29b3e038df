"""The protocol between a player's process and a table: one JSON object on each line.

A player sends `Request`s and receives `Update`s. Each `FightRequest` is answered by one `FightReply`, and
any other request to a table, except `Heartbeat`, by one `Reply`. A reply follows the updates that it caused.
"""

import json
from typing import Any, ClassVar, Literal

from attrs import Factory, frozen

from engine.grid.bitboard import Square
from engine.model.actions import Action
from engine.model.entities import EntityId
from engine.presentation.event_text import LogLine
from engine.runner import OwnerId
from engine.serialization.converter import STRUCTURE_ERRORS, converter
from engine.serialization.tagged import Tagged
from saves.format import SaveError, dump_compact_json
from saves.replays.limits import validate_number_limits
from tui.table.limits import DEFAULT_PROMPT_TIMEOUT, DEFAULT_TURN_TIMEOUT, MAX_MESSAGE_BYTES
from tui.table.setup import FightSetup, SeatId
from tui.text_sanitizing import sanitize_line

# Why a player's process sent an action. All but "manual" were chosen without asking the player.
ActionOrigin = Literal["manual", "routine answer", "routine turn end", "automatic"]


class RequestError(Exception):
    """A request is refused and has changed nothing. The message is for the player."""


class StaleRequestError(RequestError):
    """The fight changed after the request was made."""


@frozen
class Request(Tagged):
    pass


@frozen
class ServerRequest(Request):
    """A request that the server handles itself. Its tag starts with `server.`."""


@frozen
class HostTable(ServerRequest):
    tag: ClassVar[str] = "server.host"


@frozen
class JoinTable(ServerRequest):
    tag: ClassVar[str] = "server.join"
    code: str


@frozen
class DetachFromTable(ServerRequest):
    """Stop receiving updates, as if disconnected. The player keeps their seats."""

    tag: ClassVar[str] = "server.detach"


@frozen
class Heartbeat(Request):
    tag: ClassVar[str] = "table.heartbeat"


@frozen
class LeaveTable(Request):
    tag: ClassVar[str] = "table.leave"


@frozen
class TakeSeats(Request):
    """With no `seat_ids`, take the first free seat."""

    tag: ClassVar[str] = "table.take-seats"
    seat_ids: tuple[SeatId, ...] = ()


@frozen
class ReleaseSeats(Request):
    tag: ClassVar[str] = "table.release-seats"
    seat_ids: tuple[SeatId, ...]


@frozen
class SetName(Request):
    tag: ClassVar[str] = "table.set-name"
    name: str


@frozen
class SendChat(Request):
    tag: ClassVar[str] = "table.chat"
    text: str


@frozen
class PingSquare(Request):
    tag: ClassVar[str] = "table.ping"
    square: Square


@frozen
class SendComment(Request):
    """A comment on the finished fight, for the server's operator."""

    tag: ClassVar[str] = "table.comment"
    text: str


@frozen
class HostRequest(Request):
    """A request that only the table's host may make."""


@frozen
class SetUpFight(HostRequest):
    tag: ClassVar[str] = "table.set-up"
    setup: FightSetup


@frozen
class StartFight(HostRequest):
    tag: ClassVar[str] = "table.start"


@frozen
class TableOptions:
    is_locked: bool = False
    prompt_timeout_seconds: int = DEFAULT_PROMPT_TIMEOUT
    turn_timeout_seconds: int = DEFAULT_TURN_TIMEOUT


@frozen
class SetOptions(HostRequest):
    tag: ClassVar[str] = "table.set-options"
    options: TableOptions


@frozen
class RemoveMember(HostRequest):
    tag: ClassVar[str] = "table.remove"
    member_id: OwnerId


@frozen
class FightRequest(Request):
    """It is refused as stale unless `answer_number` is the table's, which each action and undo increments."""

    answer_number: int


@frozen
class SubmitAction(FightRequest):
    tag: ClassVar[str] = "table.act"
    action: Action
    origin: ActionOrigin = "manual"


@frozen
class UndoAction(FightRequest):
    tag: ClassVar[str] = "table.undo"


@frozen
class YieldToTeammates(FightRequest):
    tag: ClassVar[str] = "table.yield"
    teammate_ids: tuple[EntityId, ...]


@frozen
class Update(Tagged):
    pass


@frozen
class Attached(Update):
    """The server now relays between this player and the table `code`."""

    tag: ClassVar[str] = "table.attached"
    code: str


@frozen
class Detached(Update):
    """The player is at no table. `return_code` is that of the table of which they are still a member."""

    tag: ClassVar[str] = "table.detached"
    reason: str
    return_code: str = ""


@frozen
class ChatLine:
    """A line with no `author` is the table's own notice. A ping has a `square`."""

    author: str
    text: str
    square: Square | None = None


@frozen
class Admitted(Update):
    """It follows the set-up, the status and any snapshot that a connecting member needs."""

    tag: ClassVar[str] = "table.admitted"
    chat: tuple[ChatLine, ...]


@frozen
class MemberIdentified(Update):
    tag: ClassVar[str] = "table.identified"
    member_id: OwnerId


@frozen
class MemberStatus:
    name: str
    is_online: bool


@frozen
class TableStatus(Update):
    tag: ClassVar[str] = "table.status"
    members: dict[OwnerId, MemberStatus] = Factory(dict)
    host_id: OwnerId = 0
    seat_owners: dict[SeatId, OwnerId] = Factory(dict)
    options: TableOptions = TableOptions()
    is_fighting: bool = False
    save_error: str = ""


@frozen
class SetupChanged(Update):
    tag: ClassVar[str] = "table.setup"
    setup: FightSetup


@frozen
class ChatPosted(Update):
    tag: ClassVar[str] = "table.chat-posted"
    line: ChatLine


@frozen
class TimerChanged(Update):
    """The question `answer_number` times out in `remaining_seconds`, or never if that is None.

    `remaining_seconds` exceeds `timeout_seconds` by the time allowed for playback.
    """

    tag: ClassVar[str] = "table.timer"
    answer_number: int
    remaining_seconds: float | None = None
    timeout_seconds: int = 0


@frozen
class Reply(Update):
    tag: ClassVar[str] = "table.reply"
    error: str = ""


@frozen
class FightUpdate(Update):
    """An update that a replica queues, and applies in order at its own pace."""


@frozen
class FightSnapshot(FightUpdate):
    """`fight_data` is a saved fight. Until the fight has an outcome, its dice seed is 0."""

    tag: ClassVar[str] = "table.snapshot"
    fight_number: int
    answer_number: int
    fight_data: dict[str, Any]
    owners: dict[EntityId, OwnerId]
    undo_owner: OwnerId | None


@frozen
class ActionApplied(FightUpdate):
    """`faces` are the dice that `action` rolled, from which a replica derives its events.

    Only the action that ends the fight has a `dice_seed`.
    """

    tag: ClassVar[str] = "table.applied"
    answer_number: int
    action: Action
    faces: tuple[int, ...]
    is_manual: bool
    reason: str
    note: LogLine | None
    undo_owner: OwnerId | None
    dice_seed: int | None


@frozen
class ControlChanged(FightUpdate):
    tag: ClassVar[str] = "table.control"
    controllers: dict[EntityId, str]
    owners: dict[EntityId, OwnerId]
    prioritized_teammates: tuple[EntityId, ...]


@frozen
class FightReply(FightUpdate):
    tag: ClassVar[str] = "table.fight-reply"
    error: str = ""
    is_stale: bool = False


def encode_message(message: Request | Update) -> bytes:
    """Return `message` as one line of ASCII, without a line ending. Its first key is `type`."""
    return dump_compact_json(converter.unstructure(message, Tagged)).encode()


def decode_request(line: bytes) -> Request:
    """Raise `RequestError` if `line` is not a well-formed request."""
    try:
        if len(line) > MAX_MESSAGE_BYTES:
            raise ValueError(f"it is longer than {MAX_MESSAGE_BYTES} bytes")
        data = json.loads(line)
        validate_number_limits([data.get("action"), data.get("setup", {}).get("scenario")])
        return converter.structure(data, Request)
    except (SaveError, *STRUCTURE_ERRORS) as error:
        raise RequestError(sanitize_line(f"The message is malformed: {error}.")) from None


def decode_update(line: bytes) -> Update:
    return converter.structure(json.loads(line), Update)
