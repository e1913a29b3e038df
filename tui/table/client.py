"""A player's end of the connection to the server's tables, for both front ends."""

import math
import select
from collections.abc import Callable
from time import monotonic
from typing import IO, Protocol

from engine.grid.bitboard import Square
from engine.runner import OwnerId
from tui.table import messages as msg
from tui.table.limits import HEARTBEAT_INTERVAL_SECONDS, MAX_CHAT_HISTORY
from tui.table.replica import ReplicaSession
from tui.table.setup import FightSetup, Seat, list_seats

REPLY_TIMEOUT_SECONDS = 0.5  # a later reply is handled when it arrives
ADMISSION_TIMEOUT_SECONDS = 10  # the table's process may have to start
PING_DISPLAY_SECONDS = 8
SERVER_CLOSED_MESSAGE = "The connection to the server's tables has closed."


class Link(Protocol):
    descriptor: int
    is_closed: bool

    def send_lines(self, *lines: bytes) -> None: ...

    def receive_lines(self, timeout_seconds: float) -> list[bytes]: ...


class TableClient:
    """`code` is that of the attached table, and `return_code` that of the one where the player is a member.

    `session` is the latest fight, even if finished. `notice` is a message that the front end has yet to show.
    `on_change` is called after updates are received, possibly from within `send_request`. `chat_count` counts
    the lines that have been added to `chat`.
    """

    def __init__(self, link: Link, content_version: str, clock: Callable[[], float] = monotonic) -> None:
        self.link, self.content_version, self._clock = link, content_version, clock
        self.on_change: Callable[[], object] = lambda: None
        self.return_code = self.notice = ""
        self._reply_count, self._last_send_time = 0, clock()
        self._reset_table_state("")

    def _reset_table_state(self, code: str) -> None:
        self.code, self.is_admitted = code, False
        self.member_id: OwnerId = 0
        self.status = msg.TableStatus()
        self.setup: FightSetup | None = None
        self.seats: tuple[Seat, ...] = ()
        self.session: ReplicaSession | None = None
        self.chat: list[msg.ChatLine] = []
        self.chat_count, self._last_chat_time = 0, -math.inf
        self._ping_times: dict[Square, float] = {}
        self._timer, self._timer_start_time = msg.TimerChanged(0), 0.0

    @property
    def is_host(self) -> bool:
        return self.member_id == self.status.host_id or not self.status.members

    @property
    def own_seats(self) -> list[Seat]:
        return [seat for seat in self.seats if self.status.seat_owners.get(seat.id) == self.member_id]

    @property
    def free_seats(self) -> list[Seat]:
        """The seats without an owner, except those whose entities are all defeated in the running fight."""
        defeated_ids = self.session.fight.defeat_states if self.session and self.status.is_fighting else {}
        return [
            seat
            for seat in self.seats
            if seat.id not in self.status.seat_owners and not set(seat.entity_ids).issubset(defeated_ids)
        ]

    @property
    def ping_squares(self) -> tuple[Square, ...]:
        oldest_time = self._clock() - PING_DISPLAY_SECONDS
        return tuple(square for square, time in self._ping_times.items() if time > oldest_time)

    @property
    def chat_age_seconds(self) -> float:
        return self._clock() - self._last_chat_time

    def get_remaining_seconds(self) -> int | None:
        """Return the time left for the question that `session` shows, or None if it has no timer."""
        timer = self._timer
        if (
            not self.session
            or timer.remaining_seconds is None
            or timer.answer_number != self.session.answer_number
        ):
            return None
        remaining_seconds = timer.remaining_seconds - (self._clock() - self._timer_start_time)
        return max(0, min(timer.timeout_seconds, math.ceil(remaining_seconds)))

    def pop_notice(self) -> str:
        notice, self.notice = self.notice, ""
        return notice

    def host_multiplayer_table(self, setup: FightSetup) -> None:
        """Open a table. It returns with the code, before the table's process has started."""
        self._request_table_attachment(msg.HostTable(), lambda: bool(self.code))
        if self.code:
            self._set_fight_setup(setup)
            self._send_without_waiting(msg.SetUpFight(setup))

    def join_multiplayer_table(self, code: str) -> None:
        self._request_table_attachment(msg.JoinTable(code), lambda: self.is_admitted)

    def _request_table_attachment(self, request: msg.ServerRequest, is_attached: Callable[[], bool]) -> None:
        """On a refusal, `code` stays empty and `notice` has the reason."""
        self.notice = ""
        self._send_without_waiting(request)
        self._receive_updates_until(lambda: is_attached() or bool(self.notice), ADMISSION_TIMEOUT_SECONDS)

    def detach_from_table(self) -> None:
        if self.code:
            self._send_without_waiting(msg.DetachFromTable())
            self._reset_table_state("")

    def send_request(self, request: msg.Request) -> None:
        """Send `request`, and wait up to `REPLY_TIMEOUT_SECONDS` for its reply."""
        reply_count = self._reply_count
        self._send_without_waiting(request)
        self._receive_updates_until(
            lambda: self._reply_count > reply_count or not self.code, REPLY_TIMEOUT_SECONDS
        )

    def send_heartbeat_if_due(self) -> None:
        if self.code and self._clock() >= self._last_send_time + HEARTBEAT_INTERVAL_SECONDS:
            self._send_without_waiting(msg.Heartbeat())

    def _send_without_waiting(self, request: msg.Request) -> None:
        self._last_send_time = self._clock()
        self.link.send_lines(msg.encode_message(request))

    def _receive_updates_until(self, is_done: Callable[[], bool], timeout_seconds: float) -> None:
        deadline = self._clock() + timeout_seconds
        while not is_done() and (remaining_seconds := deadline - self._clock()) > 0:
            self.receive_updates(remaining_seconds)

    def wait_for_input(self, stream: IO[str]) -> bool:
        """Wait briefly for `stream` or an update, and return whether `stream` is readable."""
        self.send_heartbeat_if_due()
        descriptors = [stream.fileno(), self.link.descriptor]
        if descriptors[0] in select.select(descriptors, [], [], HEARTBEAT_INTERVAL_SECONDS / 2)[0]:
            return True
        self.receive_updates()
        return False

    def receive_updates(self, timeout_seconds: float = 0) -> None:
        updates = [msg.decode_update(line) for line in self.link.receive_lines(timeout_seconds)]
        if self.link.is_closed:
            updates.append(msg.Detached(SERVER_CLOSED_MESSAGE))
        for update in updates:
            if isinstance(update, msg.Attached):
                self._reset_table_state(update.code)
                self.return_code = update.code
            elif isinstance(update, msg.Detached):
                self._reset_table_state("")
                self.notice, self.return_code = update.reason, update.return_code
            elif self.code:
                self._apply_table_update(update)
        if updates:
            self.on_change()

    def _set_fight_setup(self, setup: FightSetup) -> None:
        self.setup, self.seats = setup, list_seats(setup.scenario)

    def _apply_table_update(self, update: msg.Update) -> None:
        match update:
            case msg.MemberIdentified():
                self.member_id = update.member_id
            case msg.Admitted():
                self.is_admitted, self.chat = True, list(update.chat)
                self.chat_count = max(self.chat_count, len(self.chat))
                if self.session:
                    self.session.cancel_pending_request()
            case msg.TableStatus():
                self.status = update
            case msg.SetupChanged():
                self._set_fight_setup(update.setup)
            case msg.ChatPosted():
                self._add_chat_line(update.line)
            case msg.TimerChanged():
                self._timer, self._timer_start_time = update, self._clock()
            case msg.Reply():
                self._reply_count += 1
                self.notice = update.error or self.notice
            case msg.FightUpdate():
                self._queue_fight_update(update)

    def _add_chat_line(self, line: msg.ChatLine) -> None:
        self.chat = [*self.chat, line][-MAX_CHAT_HISTORY:]
        self.chat_count, self._last_chat_time = self.chat_count + 1, self._clock()
        if line.square is not None:
            self._ping_times = {square: self._ping_times[square] for square in self.ping_squares}
            self._ping_times[line.square] = self._clock()

    def _queue_fight_update(self, update: msg.FightUpdate) -> None:
        session = self.session
        self._reply_count += isinstance(update, msg.FightReply)
        if isinstance(update, msg.FightSnapshot) and (
            not session or session.fight_number != update.fight_number
        ):
            self.session = ReplicaSession(update, self)
        elif session and not session.fight.outcome:
            session.queued_updates.append(update)
