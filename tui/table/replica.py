"""A player's session of a shared fight: a replica that changes only by the authority's updates."""

from collections import deque
from collections.abc import Iterable
from typing import Protocol

from attrs import frozen

from ai.ideas import Idea
from engine.dice.sources import RevealedDice, SeededDice
from engine.flow import check
from engine.model.actions import TURN_QUESTION, Question
from engine.model.entities import PLAYER_FACTION, EntityId
from engine.presentation.combined_answer import split_combined_answer
from engine.presentation.event_text import LogLine
from engine.presentation.menus import MenuItem
from engine.runner import HUMAN_CONTROLLER, OwnerId
from saves.format import deserialize_fight
from tui.session.fight import ActionResult, FightPhase, FightSession, merge_action_results
from tui.table import messages as msg
from tui.table.hosted_fight import ORIGIN_MOTIVES
from tui.table.setup import Seat, SeatId

SUPERSEDED_NOTICE = "The fight changed before your choice arrived: choose again."


class TableConnection(Protocol):
    """The part of `TableClient` that a replica uses."""

    member_id: OwnerId
    status: msg.TableStatus
    seats: tuple[Seat, ...]

    def send_request(self, request: msg.Request) -> None: ...


@frozen
class _SentIdea:
    """`shown_facts` are those of its preview at `turn`, when the player chose it."""

    idea: Idea
    is_manual: bool
    turn: int
    shown_facts: object


class ReplicaSession(FightSession):
    """Sends this player's decisions to the table, and plays `queued_updates` as automatic actions.

    If a teammate acts first, the player's turn action is sent again, provided that it is still legal and its
    label, odds and cost are unchanged.
    """

    def __init__(self, snapshot: msg.FightSnapshot, table: TableConnection) -> None:
        runner, session_state = deserialize_fight(snapshot.fight_data)
        runner.owners, self.owner_id, self._table = dict(snapshot.owners), table.member_id, table
        super().__init__(runner, session_state, lambda runner, session_state: None)
        self._fight_log.replace_log_lines(session_state.log)
        self.autosave.is_on_disk = True  # the authority saves before it sends
        self.fight_number, self.answer_number = snapshot.fight_number, snapshot.answer_number
        self.queued_updates: deque[msg.FightUpdate] = deque()
        self._undo_owner = snapshot.undo_owner
        self._current_update: msg.ActionApplied | None = None
        self._is_awaiting_reply = False
        self._sent_idea: _SentIdea | None = None
        self._deferred_idea: _SentIdea | None = None
        self._refused_answer_number: int | None = None

    @property
    def _question_for_local_player(self) -> Question | None:
        return None if self._is_awaiting_reply else self.runner.get_question_for_player(self.owner_id)

    @property
    def phase(self) -> FightPhase:
        if self.has_queued_remote_update:
            return "automatic"
        return super().phase if self.fight.outcome or self._question_for_local_player else "waiting"

    @property
    def has_queued_remote_update(self) -> bool:
        return bool(self.queued_updates or (self._deferred_idea and self._question_for_local_player))

    @property
    def human_question(self) -> Question | None:
        """After a refusal the player is asked, because an automatic answer would be refused again."""
        if self.has_queued_remote_update or not self._question_for_local_player:
            return None
        was_refused = self._refused_answer_number == self.answer_number
        return self._question_for_local_player if was_refused else super().human_question

    @property
    def can_undo(self) -> bool:
        return self._undo_owner == self.owner_id

    @property
    def save_error(self) -> str:
        return self._table.status.save_error

    @property
    def has_urgent_update(self) -> bool:
        """Whether to skip the pacing: a player has acted, or this player is in the middle of a turn."""
        if not self.queued_updates:
            return False
        is_own_turn = any(map(self.is_controlled_by_local_player, self.fight.ready_entities))
        return (is_own_turn and not self.runner.prioritized_teammates) or any(
            map(_is_manual_action, self.queued_updates)
        )

    def get_player_names(self) -> dict[EntityId, str]:
        members = self._table.status.members
        return {
            entity_id: members[owner].name if owner in members else "someone"
            for entity_id, owner in self.runner.owners.items()
            if self.runner.controllers[entity_id] == HUMAN_CONTROLLER
        } | super().get_player_names()

    def list_awaited_player_names(self) -> list[str]:
        """Return the names of the players who can answer the pending question."""
        pending, names = self.runner.get_pending_question(), self.get_player_names()
        return (
            [*dict.fromkeys(names[actor] for actor in pending[1].actors if actor in names)] if pending else []
        )

    def _update_viewer_faction(self) -> None:
        own_ids = [entity_id for entity_id, owner in self.runner.owners.items() if owner == self.owner_id]
        self._set_viewer_faction(min(map(self.fight.get_faction, own_ids), default=PLAYER_FACTION))

    def cancel_pending_request(self) -> None:
        """Stop waiting for a reply, because the authority has restarted."""
        self._is_awaiting_reply, self._sent_idea = False, None

    def play_automatic_action(self) -> ActionResult | None:
        if self.queued_updates:
            return self._apply_next_update()
        if deferred_idea := self._deferred_idea:
            self._deferred_idea = None
            return self._submit_idea(deferred_idea.idea, is_automatic=False)
        return super().play_automatic_action()

    def apply_urgent_updates(self) -> ActionResult | None:
        """Apply updates while `has_urgent_update`. Return the last player's action with what followed it."""
        result = None
        while self.has_urgent_update:
            earlier_result = None if _is_manual_action(self.queued_updates[0]) else result
            result = merge_action_results(earlier_result, self._apply_next_update())
        return result

    def _get_displayed_preview_fields(self, idea: Idea) -> object:
        preview = idea.action.build_preview(self.fight)
        return preview.label, preview.odds, preview.cost, preview.warning, preview.approach_square

    def _submit_idea(self, idea: Idea, *, is_automatic: bool) -> ActionResult | None:
        origins = (origin for origin, motive in ORIGIN_MOTIVES.items() if motive is idea.motive)
        origin: msg.ActionOrigin = next(origins, "automatic") if is_automatic else "manual"
        self._sent_idea = _SentIdea(
            idea, not is_automatic, self.fight.turn, self._get_displayed_preview_fields(idea)
        )
        return self._send_fight_request(
            msg.SubmitAction(self.answer_number, split_combined_answer(idea.action)[0], origin)
        )

    def _send_fight_request(self, request: msg.FightRequest) -> ActionResult | None:
        """Send `request`, and apply the updates up to its reply and any answers to its prompts.

        While the reply is late, `phase` is "waiting".
        """
        self._is_awaiting_reply, result, turn = True, None, self.fight.turn
        self._table.send_request(request)
        while self.queued_updates and (
            self._is_awaiting_reply or (self.fight.turn == turn and self.fight.stack)
        ):
            result = merge_action_results(result, self._apply_next_update())
        return result

    def undo_action(self) -> bool:
        if not self.can_undo or self._is_awaiting_reply:
            return False
        action_count = len(self.runner.action_history)
        self._send_fight_request(msg.UndoAction(self.answer_number))
        return self._is_awaiting_reply or len(self.runner.action_history) < action_count

    def yield_turn_to_teammates(self, teammate_ids: tuple[EntityId, ...]) -> None:
        self._send_fight_request(msg.YieldToTeammates(self.answer_number, teammate_ids))

    def _list_seat_ids(self, entity_ids: Iterable[EntityId]) -> tuple[SeatId, ...]:
        id_set = set(entity_ids)
        return tuple(seat.id for seat in self._table.seats if not id_set.isdisjoint(seat.entity_ids))

    def set_controller(self, entity_id: EntityId, controller: str) -> None:
        if seat_ids := self._list_seat_ids([entity_id]):
            request_type = msg.TakeSeats if controller == HUMAN_CONTROLLER else msg.ReleaseSeats
            self._table.send_request(request_type(seat_ids))
        else:
            self.notice = f"{self.fight.get_name(entity_id)} has no seat."

    def _list_teammate_seat_ids(self, entity_id: EntityId, owner: OwnerId | None) -> tuple[SeatId, ...]:
        """Return the seats of the teammates of `entity_id` that `owner` has, or the free ones for None."""
        seat_ids = self._list_seat_ids(self._list_teammates(entity_id))
        return tuple(seat_id for seat_id in seat_ids if self._table.status.seat_owners.get(seat_id) == owner)

    def has_ai_controlled_teammate(self, entity_id: EntityId) -> bool:
        return bool(self._list_teammate_seat_ids(entity_id, None))

    def toggle_team_control(self, entity_id: EntityId) -> None:
        """Take every free seat of the team or, if there is none, give up all but that of `entity_id`."""
        if free_ids := self._list_teammate_seat_ids(entity_id, None):
            self._table.send_request(msg.TakeSeats(free_ids))
        elif own_ids := self._list_teammate_seat_ids(entity_id, self.owner_id):
            self._table.send_request(msg.ReleaseSeats(own_ids))
        else:
            self.notice = "No teammate's seat is free."

    def _apply_next_update(self) -> ActionResult | None:
        result, runner = None, self.runner
        match self.queued_updates.popleft():
            case msg.ActionApplied() as update:
                result = self._apply_action_update(update)
            case msg.FightSnapshot() as snapshot:
                self._restore_snapshot(snapshot)
            case msg.ControlChanged() as control:
                runner.controllers, runner.owners = dict(control.controllers), dict(control.owners)
                runner.prioritized_teammates, self._teammate_plans = control.prioritized_teammates, None
                self._update_viewer_faction()
            case msg.FightReply() as reply:
                self._handle_reply(reply)
        if (
            self._deferred_idea
            and not self.queued_updates
            and not self._can_resend_action(self._deferred_idea)
        ):
            self._deferred_idea, self.notice = None, SUPERSEDED_NOTICE
        return result

    def _apply_action_update(self, update: msg.ActionApplied) -> ActionResult:
        runner, sent_idea, idea = self.runner, self._sent_idea, Idea(update.action)
        if sent_idea and split_combined_answer(sent_idea.idea.action)[0] == update.action:
            idea, self._sent_idea = sent_idea.idea, None
        self._current_update, runner.dice = update, RevealedDice(update.faces, runner.dice.roll_count)
        result = self._apply_policy_idea(idea)
        self.answer_number, self._undo_owner = update.answer_number, update.undo_owner
        if update.dice_seed is not None:
            runner.dice = SeededDice(update.dice_seed, runner.dice.roll_count)
        return result

    def _format_policy_reason(self, idea: Idea) -> str:
        return self._current_update.reason if self._current_update else ""

    def _build_action_note_line(self, idea: Idea, preview: MenuItem) -> LogLine | None:
        return self._current_update.note if self._current_update else None

    def _restore_snapshot(self, snapshot: msg.FightSnapshot) -> None:
        source, session_state = deserialize_fight(snapshot.fight_data)
        source.owners = dict(snapshot.owners)
        self.runner.copy_fight_progress_from(source)
        self.answer_number, self._undo_owner = snapshot.answer_number, snapshot.undo_owner
        self._danger_report = self._teammate_plans = None
        self._update_viewer_faction()
        self._fight_log.replace_log_lines(session_state.log)
        self.unasked_answers.record_undo()

    def _handle_reply(self, reply: msg.FightReply) -> None:
        sent_idea = self._sent_idea
        self.cancel_pending_request()
        if reply.is_stale and sent_idea:
            self._deferred_idea = sent_idea if sent_idea.is_manual else None
        elif reply.error:
            self.notice, self.autoplay_scope = reply.error, None
            self._refused_answer_number = self.answer_number

    def _can_resend_action(self, sent_idea: _SentIdea) -> bool:
        """Whether `sent_idea` is still valid, or may be after another player's prompt."""
        fight, action = self.fight, split_combined_answer(sent_idea.idea.action)[0]
        if (
            action.question_kind != TURN_QUESTION
            or fight.turn != sent_idea.turn
            or action.actor not in fight.ready_entities
            or not self.is_controlled_by_local_player(action.actor)
        ):
            return False
        return not self._question_for_local_player or (
            not check(fight, action)
            and self._get_displayed_preview_fields(sent_idea.idea) == sent_idea.shown_facts
        )


def _is_manual_action(update: msg.FightUpdate) -> bool:
    return isinstance(update, msg.ActionApplied) and update.is_manual
