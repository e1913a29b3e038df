"""Maintains and releases grapples as entities move, take damage and begin turns."""

from engine.model.action_context import ActionContext
from engine.model.entities import EntityId
from engine.model.events import MessageEvent
from engine.places import find_square_beside_target
from engine.roc.state import RocFightState
from engine.systems.movement import move_entity
from engine.systems.status_effects import remove_status, set_status


def is_pinned_by_grapple(fight: RocFightState, foe: EntityId) -> bool:
    return any(grapple.target == foe and grapple.hold != "ride" for grapple in fight.grapples.values())


def is_immobilized(fight: RocFightState, entity_id: EntityId) -> bool:
    """Return whether `entity_id` cannot move. A grapple takes effect immediately, even as a counter."""
    return "held" in fight.statuses[entity_id] and (
        fight.is_restricted_by_status(entity_id, "held") or is_pinned_by_grapple(fight, entity_id)
    )


def release_grapple(fight: RocFightState, context: ActionContext, entity_id: EntityId) -> None:
    grapple = fight.grapples.pop(entity_id, None)
    if grapple is None or not fight.is_active(foe := grapple.target):
        return
    context.emit_event(
        MessageEvent(
            "roc.grapple",
            "{actor} lets go of {target}.",
            entity_id,
            target=foe,
            tone="quiet",
            is_consequence=True,
        )
    )
    status = fight.statuses[foe].get("held")
    if status and status.until <= get_grapple_hold_expiry(fight) and not is_pinned_by_grapple(fight, foe):
        remove_status(fight, foe, "held")


def get_grapple_hold_expiry(fight: RocFightState) -> int:
    """Return the expiry turn of a Held status caused only by a grapple. Other causes expire later."""
    return fight.turn - 1


def renew_grapple_holds(fight: RocFightState) -> None:
    """Reapply the expired Held status to each pinned entity. Call at the start of a turn."""
    for entity_id, grapple in fight.grapples.items():
        if grapple.hold != "ride":
            set_status(fight, grapple.target, "held", until=get_grapple_hold_expiry(fight), source=entity_id)


def release_inactive_grapples(fight: RocFightState, context: ActionContext) -> None:
    for entity_id, grapple in list(fight.grapples.items()):
        if not fight.is_active(entity_id) or not fight.is_active(grapple.target):
            release_grapple(fight, context, entity_id)


def update_grapples_after_move(fight: RocFightState, context: ActionContext, mover: EntityId) -> None:
    """Move the riders of `mover` with it, and release any other grapple whose entities are now apart."""
    for entity_id, grapple in list(fight.grapples.items()):
        if mover not in (entity_id, grapple.target) or fight.grapples.get(entity_id) != grapple:
            continue
        if not fight.is_active(entity_id) or not fight.is_active(grapple.target):
            release_grapple(fight, context, entity_id)
            continue
        if fight.get_entity_distance(entity_id, grapple.target) > 1:
            is_carried = mover != entity_id and grapple.hold == "ride"
            destination = find_square_beside_target(fight, entity_id, grapple.target) if is_carried else None
            if destination is None:
                release_grapple(fight, context, entity_id)
            else:
                move_entity(
                    fight,
                    context,
                    "roc.grapple.ride",
                    entity_id=entity_id,
                    destination=destination,
                    verb="is carried",
                )
