"""The authority of one table, which owns its members, its fight, its dice and its save."""

import secrets
from collections.abc import Callable
from datetime import datetime
from functools import singledispatchmethod
from time import monotonic
from typing import Protocol

from attrs import frozen

from engine.grid.bitboard import decode_square, format_coordinates
from engine.runner import FightRunner, OwnerId
from engine.serialization.player_text_validation import get_player_text_error
from engine.systems.body_parts import find_entity_shown_on_square
from saves.format import SaveError, SessionState
from tui.session.autosave import Autosave
from tui.table import limits
from tui.table import messages as msg
from tui.table.hosted_fight import HostedFight
from tui.table.membership import ConnectionId, Membership
from tui.table.messages import ChatLine, RequestError, StaleRequestError
from tui.table.setup import FightSetup, list_seats
from tui.table.state import FightRecord, Member, SavedTable, TableStore
from tui.text_sanitizing import sanitize_line

DICE_SEED_BITS = 62  # too many to recover from the rolls that players have seen


class TableRecorder(Protocol):
    """Keeps shared fights and comments for the server's operator."""

    def record_fight(self, record: FightRecord, runner: FightRunner, setup: FightSetup) -> None: ...

    def add_playtest_comment(self, record: FightRecord, comment: str) -> None: ...


@frozen
class Delivery:
    connection_ids: tuple[ConnectionId, ...]
    update: msg.Update


def generate_dice_seed() -> int:
    return secrets.randbits(DICE_SEED_BITS)


def _validate_player_text(label: str, text: str) -> str:
    if error_message := get_player_text_error(label, text, limits.MAX_CHAT_LENGTH):
        raise RequestError(f"{error_message}.")
    return sanitize_line(text)


class TableAuthority:
    """Call `play_due_automatic_action` until it returns False, and `take_outgoing_messages` after any call.

    It has no input or output of its own but `store` and `recorder`, and reads the time from `clock`.
    """

    def __init__(
        self, store: TableStore, recorder: TableRecorder, clock: Callable[[], float] = monotonic
    ) -> None:
        saved_table = store.load_multiplayer_table()
        self.state, self.setup = saved_table.state, saved_table.setup
        self.autosave = Autosave()
        self._store, self._recorder, self._clock = store, recorder, clock
        self._membership = Membership(self.state, clock)
        self._deliveries: list[Delivery] = []
        self._has_unsaved_change = False
        self._published_status = msg.TableStatus()
        self._absent_ids: set[OwnerId] = set()
        self._assigned_seating: object = None
        self.session = self._create_session(*saved_table.fight) if saved_table.fight else None
        if self.setup:
            self._membership.replace_seats(list_seats(self.setup.scenario))
        if self.session and self.session.fight.outcome:
            self.session.runner.owners = self._membership.get_entity_owners()

    @property
    def _running_fight_session(self) -> HostedFight | None:
        return self.session if self.session and not self.session.fight.outcome else None

    @property
    def is_fighting(self) -> bool:
        return self._running_fight_session is not None

    def retry_failed_save(self) -> None:
        """Make the next `take_outgoing_messages` save again if the last save failed."""
        self._has_unsaved_change |= bool(self.autosave.error)

    def connect_player(
        self, connection_id: ConnectionId, player_id: str, log_name: str, suggested_name: str
    ) -> None:
        """Admit a new or returning player, or send `Detached` with the reason for a refusal."""
        membership, session = self._membership, self.session
        member = membership.find_member(lambda member: member.player_id == player_id)
        if member is None:
            try:
                member = membership.add_table_member(player_id, log_name, suggested_name)
            except RequestError as error:
                self._send_update(connection_id, msg.Detached(str(error)))
                return
            session = self._running_fight_session
            self._post_notice(f"{member.name} joins the table.")
        membership.connection_ids.pop(member.id, None)
        membership.record_member_activity(member.id)
        self._synchronize_seats_with_presence()
        membership.connection_ids[member.id] = connection_id
        self._send_update(connection_id, msg.MemberIdentified(member.id))
        if self.setup:
            self._send_update(connection_id, msg.SetupChanged(self.setup))
        self._send_update(connection_id, self._build_table_status())
        if session:
            self._send_update(connection_id, session.build_fight_snapshot())
            self._send_update(connection_id, session.build_timer_update())
        self._send_update(connection_id, msg.Admitted(tuple(self.state.chat)))
        self._broadcast_table_changes()

    def disconnect_player(self, connection_id: ConnectionId, silent_seconds: float = 0) -> None:
        if member := self._membership.find_connected_member(connection_id):
            self._membership.record_disconnection(member.id, silent_seconds)
            self._broadcast_table_changes()

    def remove_player(self, player_id: str) -> None:
        """End the membership of a player who has gone to another table."""
        if member := self._membership.find_member(lambda member: member.player_id == player_id):
            self._handle_request(msg.LeaveTable(), member)
            self._broadcast_table_changes()

    def handle_message(self, connection_id: ConnectionId, line: bytes) -> None:
        """Carry out the request in `line`, or reply with an error and change nothing."""
        if (member := self._membership.find_connected_member(connection_id)) is None:
            return
        self._membership.record_member_activity(member.id)
        self._synchronize_seats_with_presence()
        request, error_message, is_stale = None, "", False
        turn = self.session.fight.turn if self.session else None
        try:
            request = msg.decode_request(line)
            if isinstance(request, msg.HostRequest) and member.id != self._membership.host_id:
                raise RequestError("Only the table's host can do that.")
            self._handle_request(request, member)
        except RequestError as error:
            error_message, is_stale = sanitize_line(str(error)), isinstance(error, StaleRequestError)
        self._broadcast_table_changes()
        if isinstance(request, msg.FightRequest):
            self._send_update(connection_id, msg.FightReply(error_message, is_stale))
            if self.session and turn is not None and not error_message:
                self.session.answer_policy_prompts(turn)
                self._broadcast_table_changes()
        elif not isinstance(request, msg.Heartbeat):
            self._send_update(connection_id, msg.Reply(error_message))

    def play_due_automatic_action(self) -> bool:
        """Apply the timeouts, and return whether an action was played. None is while no one is online."""
        self._broadcast_table_changes()
        if not self._has_unsaved_change:
            self._record_finished_fight()
        if (
            not self.session
            or not self._membership.online_count
            or not self.session.play_due_automatic_action()
        ):
            return False
        self._broadcast_table_changes()
        return True

    def take_outgoing_messages(self) -> list[Delivery]:
        """Save any change first, so that no player sees a decision that a crash could lose."""
        if self._has_unsaved_change:
            self._has_unsaved_change = False
            fight = (self.session.runner, self.session.saved_state) if self.session else None
            saved_table = SavedTable(self.state, self.setup, fight)
            self.autosave.save_and_record_error(lambda: self._store.save_multiplayer_table(saved_table))
            self._broadcast_table_changes()
        deliveries, self._deliveries = self._deliveries, []
        return deliveries

    def _send_update(self, connection_id: ConnectionId, update: msg.Update) -> None:
        self._deliveries.append(Delivery((connection_id,), update))

    def _broadcast_update(self, update: msg.Update) -> None:
        self._has_unsaved_change |= not isinstance(update, msg.TimerChanged | msg.TableStatus)
        if connection_ids := tuple(self._membership.connection_ids.values()):
            self._deliveries.append(Delivery(connection_ids, update))

    def _post_chat_line(self, line: ChatLine) -> None:
        self.state.chat = [*self.state.chat, line][-limits.MAX_CHAT_HISTORY :]
        self._broadcast_update(msg.ChatPosted(line))

    def _post_notice(self, text: str) -> None:
        self._post_chat_line(ChatLine("", text))

    def _build_table_status(self) -> msg.TableStatus:
        state, membership = self.state, self._membership
        return msg.TableStatus(
            {
                member.id: msg.MemberStatus(member.name, membership.is_online(member.id))
                for member in state.members
            },
            membership.host_id,
            dict(state.seat_owners),
            options=state.options,
            is_fighting=self.is_fighting,
            save_error=self.autosave.error,
        )

    def _broadcast_table_changes(self) -> None:
        self._synchronize_seats_with_presence()
        if (status := self._build_table_status()) != self._published_status:
            self._published_status = status
            self._broadcast_update(status)
        if self.session:
            self.session.update_turn_timer(self._membership.online_count)

    def _synchronize_seats_with_presence(self) -> None:
        """Give the seats of absent members to policies, and those of present ones to their owners."""
        membership, session = self._membership, self._running_fight_session
        absent_ids = {member.id for member in self.state.members if membership.is_member_absent(member.id)}
        changed_ids, self._absent_ids = absent_ids ^ self._absent_ids, absent_ids
        if session is None or self.setup is None:
            return
        for member in self.state.members:
            if member.id in changed_ids and membership.list_seat_ids(member.id):
                is_absent = member.id in absent_ids
                self._post_notice(
                    f"{member.name} is {'away: a policy plays for them' if is_absent else 'back'}."
                )
        if (seating := (session, dict(self.state.seat_owners), absent_ids)) != self._assigned_seating:
            self._assigned_seating = seating
            session.assign_entities_to_players(
                membership.get_entity_owners(), absent_ids, self.setup.policies
            )

    def _create_session(self, runner: FightRunner, session_state: SessionState) -> HostedFight:
        return HostedFight(
            runner, session_state, self.state, publish=self._broadcast_update, clock=self._clock
        )

    def _record_finished_fight(self) -> None:
        if self.session and self.setup and self.session.fight.outcome and not self.state.record.is_written:
            self._recorder.record_fight(self.state.record, self.session.runner, self.setup)
            self.state.record.is_written = self._has_unsaved_change = True

    def _get_session_for_request(self, request: msg.FightRequest) -> HostedFight:
        if request.answer_number != self.state.answer_number:
            raise StaleRequestError("The fight has changed since you chose that.")
        if (session := self._running_fight_session) is None:
            raise RequestError("No fight is in progress.")
        return session

    def _discard_finished_fight(self) -> None:
        if self._running_fight_session:
            raise RequestError("A fight is in progress: finish it or retreat first.")
        self._record_finished_fight()
        self.session = None

    def _end_membership(self, member: Member, reason: str) -> None:
        if (connection_id := self._membership.connection_ids.get(member.id)) is not None:
            self._send_update(connection_id, msg.Detached(reason))
        self._membership.remove_member(member)

    @singledispatchmethod
    def _handle_request(self, request: msg.Request, member: Member) -> None:
        if not isinstance(request, msg.Heartbeat):
            raise RequestError(f"A table does not accept {request.tag}.")

    @_handle_request.register
    def _handle_leave_request(self, request: msg.LeaveTable, member: Member) -> None:
        self._end_membership(member, "You have left the table.")
        self._post_notice(f"{member.name} leaves the table.")

    @_handle_request.register
    def _handle_remove_member_request(self, request: msg.RemoveMember, member: Member) -> None:
        removed_member = self._membership.find_member(lambda other: other.id == request.member_id)
        if removed_member is None or removed_member is member:
            raise RequestError("No other player at this table has that id.")
        self.state.removed_player_ids.append(removed_member.player_id)
        self._end_membership(removed_member, "The host has removed you from the table.")
        self._post_notice(f"{member.name} removes {removed_member.name} from the table.")

    @_handle_request.register
    def _handle_take_seats_request(self, request: msg.TakeSeats, member: Member) -> None:
        session = self._running_fight_session
        seats = self._membership.take_seats(
            member.id, request.seat_ids, session.fight.defeat_states if session else ()
        )
        self._post_notice(f"{member.name} plays {', '.join(seat.name for seat in seats)}.")

    @_handle_request.register
    def _handle_release_seats_request(self, request: msg.ReleaseSeats, member: Member) -> None:
        seats = self._membership.release_seats(member.id, request.seat_ids)
        self._post_notice(f"{member.name} gives up {', '.join(seat.name for seat in seats)}.")

    @_handle_request.register
    def _handle_rename_request(self, request: msg.SetName, member: Member) -> None:
        name = " ".join(request.name.split())
        if error_message := self._membership.get_name_error(name, member.id):
            raise RequestError(error_message)
        self._membership.count_post_against_rate_limit(member.id)
        previous_name, member.name = member.name, name
        self._post_notice(f"{previous_name} is now called {name}.")

    @_handle_request.register
    def _handle_chat_request(self, request: msg.SendChat, member: Member) -> None:
        text = _validate_player_text("A chat line", request.text)
        self._membership.count_post_against_rate_limit(member.id)
        self._post_chat_line(ChatLine(member.name, text))

    @_handle_request.register
    def _handle_ping_request(self, request: msg.PingSquare, member: Member) -> None:
        if self.session is None:
            raise RequestError("There is no map to ping before the fight.")
        fight, (x, y) = self.session.fight, decode_square(request.square)
        if not (0 <= x < fight.board.width and 0 <= y < fight.board.height):
            raise RequestError("That square is not on the map.")
        self._membership.count_post_against_rate_limit(member.id)
        occupant = find_entity_shown_on_square(fight, request.square)
        prefix = "" if occupant is None else f"{fight.get_name(occupant)} at "
        text = f"pings {prefix}{format_coordinates(request.square)}"
        self._post_chat_line(ChatLine(member.name, text, request.square))

    @_handle_request.register
    def _handle_comment_request(self, request: msg.SendComment, member: Member) -> None:
        text, record = _validate_player_text("A comment", request.text), self.state.record
        if not record.name or self._running_fight_session:
            raise RequestError("Comments are for a finished fight.")
        if (comment_count := record.comment_counts.get(member.id, 0)) >= limits.MAX_COMMENTS:
            raise RequestError(f"Not sent: the limit is {limits.MAX_COMMENTS} comments on a fight.")
        self._record_finished_fight()
        try:
            self._recorder.add_playtest_comment(record, f"{member.log_name}: {text}")
        except SaveError as error:
            raise RequestError(f"Not sent: {error}.") from None
        record.comment_counts[member.id], self._has_unsaved_change = comment_count + 1, True

    @_handle_request.register
    def _handle_options_request(self, request: msg.SetOptions, member: Member) -> None:
        options = request.options
        if options.prompt_timeout_seconds not in limits.PROMPT_TIMEOUTS:
            raise RequestError(f"prompt_timeout_seconds must be one of {limits.PROMPT_TIMEOUTS}.")
        if options.turn_timeout_seconds not in limits.TURN_TIMEOUTS:
            raise RequestError(f"turn_timeout_seconds must be one of {limits.TURN_TIMEOUTS}.")
        if options.is_locked != self.state.options.is_locked:
            self._post_notice(f"{member.name} {'locks' if options.is_locked else 'unlocks'} the table.")
        self.state.options, self._has_unsaved_change = options, True

    @_handle_request.register
    def _handle_fight_setup_request(self, request: msg.SetUpFight, member: Member) -> None:
        try:
            request.setup.validate_fight_setup()
        except Exception as error:
            raise RequestError(f"That fight cannot be set up: {error}.") from None
        self._discard_finished_fight()
        is_first_setup, self.setup = self.setup is None, request.setup
        self._membership.replace_seats(list_seats(self.setup.scenario))
        self._broadcast_update(msg.SetupChanged(self.setup))
        if is_first_setup and self._membership.seats:
            self._membership.take_seats(member.id, ())

    @_handle_request.register
    def _start_fight(self, request: msg.StartFight, member: Member) -> None:
        if self.setup is None:
            raise RequestError("Set up a fight first.")
        self._discard_finished_fight()
        runner, events = self.setup.start_fight(generate_dice_seed())
        self.state.fight_number += 1
        self.state.answer_number += 1
        self.state.record = FightRecord(f"{datetime.now():%Y%m%d-%H%M%S}-{secrets.token_hex(4)}")
        self.session = self._create_session(runner, SessionState(self.setup.scenario, self.setup.config))
        self.session.start_fight(events)
        self._synchronize_seats_with_presence()
        self._broadcast_update(self.session.build_fight_snapshot())

    @_handle_request.register
    def _submit_action(self, request: msg.SubmitAction, member: Member) -> None:
        session, record = self._get_session_for_request(request), self.state.record
        session.apply_player_action(member.id, request.action, request.origin)
        record.player_names[member.id] = member.log_name
        record.factions = sorted({*record.factions, session.fight.get_faction(request.action.actor)})

    @_handle_request.register
    def _undo_action(self, request: msg.UndoAction, member: Member) -> None:
        self._get_session_for_request(request).undo_player_action(member.id, member.name)

    @_handle_request.register
    def _handle_yield_request(self, request: msg.YieldToTeammates, member: Member) -> None:
        self._get_session_for_request(request).yield_player_turn(member.id, request.teammate_ids)
