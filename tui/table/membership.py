"""A table's members: their admission, names, presence and seats."""

from collections import defaultdict, deque
from collections.abc import Callable, Collection, Sequence
from itertools import count
from unicodedata import category, normalize

from engine.model.entities import EntityId
from engine.runner import OwnerId
from engine.serialization.player_text_validation import BLANK_GLYPHS, get_player_text_error
from tui.table.limits import (
    CHAT_WINDOW_SECONDS,
    MAX_CHAT_BURST,
    MAX_NAME_LENGTH,
    MAX_SPECTATORS,
    TAKEOVER_SECONDS,
)
from tui.table.messages import RequestError
from tui.table.setup import Seat, SeatId
from tui.table.state import Member, TableState

type ConnectionId = int
FALLBACK_NAME = "Guest"
RESERVED_NAMES = ("you",)  # each screen shows this beside its own player's seats


def _normalize_name(name: str) -> str:
    """Return a key that is equal for names that differ only in case, width or invisible characters."""
    characters = (
        " " if character in BLANK_GLYPHS else character for character in name if category(character) != "Cf"
    )
    return " ".join(normalize("NFKC", "".join(characters)).casefold().split())


class Membership:
    """A member is absent after `TAKEOVER_SECONDS` without a message, and online if connected and not absent.

    A method that raises `RequestError` changes nothing.
    """

    def __init__(self, state: TableState, clock: Callable[[], float]) -> None:
        self._state, self._clock = state, clock
        self.seats: dict[SeatId, Seat] = {}
        self.connection_ids: dict[OwnerId, ConnectionId] = {}
        self._last_seen_times = {member.id: clock() for member in state.members}
        self._post_times: defaultdict[OwnerId, deque[float]] = defaultdict(
            lambda: deque(maxlen=MAX_CHAT_BURST)
        )

    def find_member(self, predicate: Callable[[Member], bool]) -> Member | None:
        return next(filter(predicate, self._state.members), None)

    def find_connected_member(self, connection_id: ConnectionId) -> Member | None:
        return self.find_member(lambda member: self.connection_ids.get(member.id) == connection_id)

    def is_member_absent(self, member_id: OwnerId) -> bool:
        return self._clock() - self._last_seen_times[member_id] >= TAKEOVER_SECONDS

    def is_online(self, member_id: OwnerId) -> bool:
        return member_id in self.connection_ids and not self.is_member_absent(member_id)

    @property
    def online_count(self) -> int:
        return sum(map(self.is_online, self.connection_ids))

    @property
    def host_id(self) -> OwnerId:
        """The earliest member who is not absent, or 0."""
        host = self.find_member(lambda member: not self.is_member_absent(member.id))
        return host.id if host else 0

    def record_member_activity(self, member_id: OwnerId) -> None:
        self._last_seen_times[member_id] = self._clock()

    def record_disconnection(self, member_id: OwnerId, silent_seconds: float) -> None:
        """`silent_seconds` is how long the connection had been unresponsive before it closed."""
        if not self.is_member_absent(member_id):
            self._last_seen_times[member_id] = self._clock() - silent_seconds
        del self.connection_ids[member_id]

    def count_post_against_rate_limit(self, member_id: OwnerId) -> None:
        """Count a chat line, ping or name change against the member's rate limit."""
        post_times, now = self._post_times[member_id], self._clock()
        if len(post_times) == MAX_CHAT_BURST and now - post_times[0] < CHAT_WINDOW_SECONDS:
            raise RequestError(
                f"Not sent: the limit is {MAX_CHAT_BURST} messages or pings in {CHAT_WINDOW_SECONDS} seconds."
            )
        post_times.append(now)

    def add_table_member(self, player_id: str, log_name: str, suggested_name: str) -> Member:
        """At the spectator limit, the new member replaces a disconnected spectator."""
        state = self._state
        if player_id in state.removed_player_ids:
            raise RequestError("The host has removed you from that table.")
        if state.options.is_locked:
            raise RequestError("That table is locked. Ask its host to unlock it.")
        if len(spectators := self._list_spectators()) >= MAX_SPECTATORS:
            disconnected = [member for member in spectators if member.id not in self.connection_ids]
            if not disconnected:
                raise RequestError(f"That table is full: {MAX_SPECTATORS} people are there without a seat.")
            self.remove_member(disconnected[0])
        member = Member(state.next_member_id, player_id, log_name, self._choose_unused_name(suggested_name))
        state.next_member_id += 1
        state.members.append(member)
        self.record_member_activity(member.id)
        return member

    def remove_member(self, member: Member) -> None:
        self._state.members.remove(member)
        self._delete_seat_owners(self.list_seat_ids(member.id))
        self.connection_ids.pop(member.id, None)
        self._post_times.pop(member.id, None)
        del self._last_seen_times[member.id]

    def _list_spectators(self) -> list[Member]:
        return [member for member in self._state.members if not self.list_seat_ids(member.id)]

    def get_name_error(self, name: str, member_id: OwnerId = 0) -> str | None:
        if error_message := get_player_text_error("A name", name, MAX_NAME_LENGTH):
            return f"{error_message}."
        used_names = [member.name for member in self._state.members if member.id != member_id]
        if _normalize_name(name) in map(_normalize_name, (*used_names, *RESERVED_NAMES)):
            return f"The name {name} is in use at this table."
        return None

    def _choose_unused_name(self, suggested_name: str) -> str:
        name = suggested_name[:MAX_NAME_LENGTH].strip()
        if not self.get_name_error(name):
            return name
        stem = name[: MAX_NAME_LENGTH - 3]
        if get_player_text_error("A name", stem, MAX_NAME_LENGTH):
            stem = FALLBACK_NAME
        candidates = (f"{stem} {number}" for number in count(1 if stem == FALLBACK_NAME else 2))
        return next(candidate for candidate in candidates if not self.get_name_error(candidate))

    def list_seat_ids(self, member_id: OwnerId) -> list[SeatId]:
        return [seat_id for seat_id, owner in self._state.seat_owners.items() if owner == member_id]

    def get_entity_owners(self) -> dict[EntityId, OwnerId]:
        return {
            entity_id: owner
            for seat_id, owner in self._state.seat_owners.items()
            for entity_id in self.seats[seat_id].entity_ids
        }

    def replace_seats(self, seats: Sequence[Seat]) -> None:
        """Each member keeps those of their seats that still exist, within one faction."""
        self.seats = {seat.id: seat for seat in seats}
        factions: dict[OwnerId, int] = {}
        self._state.seat_owners = {
            seat_id: owner
            for seat_id, owner in self._state.seat_owners.items()
            if (seat := self.seats.get(seat_id)) and factions.setdefault(owner, seat.faction) == seat.faction
        }

    def take_seats(
        self, member_id: OwnerId, seat_ids: Sequence[SeatId], defeated_ids: Collection[EntityId] = ()
    ) -> list[Seat]:
        """Take `seat_ids`, or else the first free seat that is not all in `defeated_ids`, and return them.

        The member gives up any seat of another faction.
        """
        seat_owners = self._state.seat_owners
        if not seat_ids and self.list_seat_ids(member_id):
            raise RequestError("You already have a seat.")
        free_ids = [
            seat.id
            for seat in self.seats.values()
            if seat.id not in seat_owners and not set(seat.entity_ids).issubset(defeated_ids)
        ]
        seats = [self._get_seat(seat_id) for seat_id in dict.fromkeys(seat_ids or free_ids[:1])]
        if not seats:
            raise RequestError("Every seat is taken, so you are a spectator.")
        if len({seat.faction for seat in seats}) > 1:
            raise RequestError("One player cannot have seats on opposing sides.")
        for seat in seats:
            if seat_owners.get(seat.id, member_id) != member_id:
                raise RequestError(f"Another player has the seat {seat.name}.")
        own_ids = self.list_seat_ids(member_id)
        self._delete_seat_owners([key for key in own_ids if self.seats[key].faction != seats[0].faction])
        seat_owners.update({seat.id: member_id for seat in seats})
        return seats

    def release_seats(self, member_id: OwnerId, seat_ids: Sequence[SeatId]) -> list[Seat]:
        own_ids, seats = self.list_seat_ids(member_id), [*map(self._get_seat, dict.fromkeys(seat_ids))]
        if not seats or not set(seat_ids).issubset(own_ids):
            raise RequestError("That is not your seat.")
        if len(seats) == len(own_ids) and len(self._list_spectators()) >= MAX_SPECTATORS:
            raise RequestError(f"The table already has {MAX_SPECTATORS} spectators: keep a seat, or leave.")
        self._delete_seat_owners([seat.id for seat in seats])
        return seats

    def _get_seat(self, seat_id: SeatId) -> Seat:
        if seat_id not in self.seats:
            raise RequestError("This fight has no such seat.")
        return self.seats[seat_id]

    def _delete_seat_owners(self, seat_ids: Sequence[SeatId]) -> None:
        for seat_id in seat_ids:
            del self._state.seat_owners[seat_id]
