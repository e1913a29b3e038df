"""Applying, removing and expiring statuses."""

from collections.abc import Iterable

from attrs import evolve

from engine.model.action_context import ActionContext
from engine.model.body_parts import PART_STATUSES
from engine.model.entities import EntityId
from engine.model.events import MessageEvent, StatusAppliedEvent
from engine.model.state import FightState
from engine.model.statuses import NEVER_EXPIRES, Status, StatusName


def set_status(
    fight: FightState,
    entity_id: EntityId,
    status: StatusName,
    until: int,
    amount: int = 0,
    source: EntityId | None = None,
) -> None:
    """Set `status` without emitting an event.

    Statuses do not stack: the greater `amount` applies until it expires.
    """
    statuses = fight.statuses[entity_id]
    existing = statuses.get(status)
    updated = (
        _merge_status(existing, until, amount, source=source)
        if existing
        else Status(fight.turn, until, amount, source=source)
    )
    fight.statuses[entity_id] = {**statuses, status: updated}


def _merge_status(existing: Status, until: int, amount: int, source: EntityId | None) -> Status:
    peak_amount, decay_turn = max(
        (existing.amount, min(existing.decay_turn, existing.until)), (amount, until)
    )
    until, residual_amount = max(
        (
            existing.until,
            existing.residual_amount if existing.decay_turn < existing.until else existing.amount,
        ),
        (until, amount),
    )
    if decay_turn < until:
        return Status(
            existing.since,
            until,
            peak_amount,
            source=source,
            decay_turn=decay_turn,
            residual_amount=residual_amount,
        )
    return Status(existing.since, until, peak_amount, source=source)


def apply_status(
    fight: FightState,
    context: ActionContext,
    rule_id: str,
    entity_id: EntityId,
    status: StatusName,
    until: int | None = None,
    amount: int = 0,
    source: EntityId | None = None,
) -> bool:
    """Apply `status` and emit its event.

    `until` defaults to the entity's next turn. Return False if the entity is inactive or immune.
    """
    if status not in PART_STATUSES:
        entity_id = fight.get_body_entity_id(entity_id)
    statuses = fight.statuses[entity_id]
    if not fight.is_active(entity_id) or "untouchable" in statuses:
        return False
    until = fight.get_next_turn(entity_id) if until is None else until
    if status == "stunned" and "relentless" in statuses:
        if "wary" in statuses:
            context.emit_event(
                MessageEvent("house.traits", "{actor} is relentless and shakes off the stun.", entity_id)
            )
            return False
        set_status(fight, entity_id, "wary", until=until + len(fight.turn_order))
    set_status(fight, entity_id, status, until=until, amount=amount, source=source)
    context.emit_event(StatusAppliedEvent(rule_id, entity_id, status, also=(fight.rules.status_rule,)))
    return True


def remove_status(fight: FightState, entity_id: EntityId, *status_names: str) -> None:
    statuses = fight.statuses[entity_id]
    fight.statuses[entity_id] = {
        name: status for name, status in statuses.items() if name not in status_names
    }


def remove_hidden_status(fight: FightState, entity_id: EntityId) -> None:
    """Remove `hidden` from `entity_id`, as any attack by it does."""
    if "hidden" in fight.statuses[entity_id]:
        remove_status(fight, entity_id, "hidden")


def set_status_expiry(fight: FightState, entity_id: EntityId, status_name: StatusName, until: int) -> None:
    """Set only `until` of the status `status_name`, if `entity_id` has it."""
    statuses = fight.statuses[entity_id]
    if status := statuses.get(status_name):
        fight.statuses[entity_id] = {**statuses, status_name: evolve(status, until=until)}


def expire_statuses(fight: FightState) -> None:
    turn = fight.turn
    for entity_id, statuses in fight.statuses.items():
        for name, status in statuses.items():
            if status.until <= turn:
                remove_status(fight, entity_id, name)
            elif status.decay_turn <= turn:
                decayed_status = Status(
                    status.since,
                    status.until,
                    min(status.amount, status.residual_amount),
                    source=status.source,
                )
                fight.statuses[entity_id] = {**fight.statuses[entity_id], name: decayed_status}


def make_disarmed_status_indefinite(fight: FightState, entity_ids: Iterable[EntityId]) -> None:
    """Remove the expiry of `disarmed` from `entity_ids`, so that only recovering the weapon ends it."""
    for entity_id in entity_ids:
        set_status_expiry(fight, entity_id, "disarmed", until=NEVER_EXPIRES)
