"""Scheduled and triggered reinforcements, and the blocking of their squares."""

from attrs import evolve

from engine.grid.bitboard import FEET_PER_SQUARE, SquareMask, get_radius_mask
from engine.model.action_context import ActionContext
from engine.model.components import PendingArrival
from engine.model.entities import EntityId
from engine.model.events import MessageEvent
from engine.model.state import FightState
from engine.systems.damage import apply_hit, roll_damage_for_hit
from engine.systems.movement import expire_props, remove_prop, spawn_reinforcement
from engine.systems.objectives import find_captive, get_objective_last_round, is_defeated_in_combat
from engine.systems.status_effects import expire_statuses

RULE_ID = "house.reinforcements"
ZONE_RADIUS_FEET = 20


def get_reinforcement_arrival_squares(fight: FightState, last_round: int) -> SquareMask:
    """Return the squares of the arrivals that are scheduled for `last_round` or earlier."""
    mask = 0
    for arrival in fight.arrivals.values():
        if 0 < arrival.round <= last_round:
            mask |= 1 << arrival.square
    return mask


def _is_reinforcement_triggered(
    fight: FightState, entity_id: EntityId, arrival: PendingArrival, *, is_turn_end: bool
) -> bool:
    def is_hurt(other: EntityId) -> bool:
        return fight.health[other] < fight.limits[other].health

    match arrival.rules.trigger:
        case "foe-falls":
            faction = fight.get_faction(entity_id)
            return any(
                fight.get_faction(other) == faction and is_defeated_in_combat(fight, other)
                for other in fight.defeat_states
            )
        case "captive-freed":
            return find_captive(fight) is None
        case "alarm":
            return is_turn_end and any(map(is_hurt, fight.get_allies(entity_id)))
        case "structure-hurt":
            return any(map(is_hurt, fight.objective.targets))
        case "zone":
            zone = get_radius_mask(arrival.square, ZONE_RADIUS_FEET // FEET_PER_SQUARE)
            return bool(zone & fight.get_enemy_squares(entity_id))
    return False


def update_pending_reinforcements(
    fight: FightState, context: ActionContext, *, is_turn_end: bool = False
) -> None:
    """Cancel the arrivals of destroyed nests, and schedule those whose trigger has happened."""
    for entity_id, arrival in list(fight.arrivals.items()):
        if arrival.rules.nest in fight.defeat_states:
            del fight.arrivals[entity_id]
        elif (
            arrival.rules.trigger
            and not arrival.round
            and _is_reinforcement_triggered(fight, entity_id, arrival, is_turn_end=is_turn_end)
        ):
            fight.arrivals[entity_id] = evolve(arrival, round=fight.round + 1)
            text = "{actor} is alerted, and arrives in round {detail}."
            context.emit_event(
                MessageEvent(RULE_ID, text, entity_id, detail=str(fight.round + 1), tone="loud")
            )


def skip_rounds_without_enemies(fight: FightState, context: ActionContext) -> None:
    """At the start of a round with no enemy and nothing to do, skip to the round before the next arrival."""
    objective = fight.objective
    if objective.kind not in ("defeat", "hold", "protect") or fight.get_enemies(0):
        return
    if any(event.kind != "onslaught" for event in objective.events):
        return
    next_round = min((arrival.round for arrival in fight.arrivals.values() if arrival.round), default=0)
    skipped_count = min(next_round - 1, get_objective_last_round(objective)) - fight.round
    if skipped_count > 0 and not fight.rules.should_delay_victory(fight, fight.get_faction(0)):
        fight.turn += skipped_count * len(fight.turn_order) - 1
        expire_statuses(fight)
        expire_props(fight, context)
        fight.turn += 1
        context.emit_event(
            MessageEvent(RULE_ID, "Nothing stirs until round {detail}.", detail=str(fight.round))
        )


def spawn_due_reinforcements(fight: FightState, context: ActionContext) -> None:
    """Spawn each arrival that is due, or postpone it by a round if its square is blocked."""
    due_arrivals = [item for item in fight.arrivals.items() if 0 < item[1].round <= fight.round]
    for entity_id, arrival in due_arrivals:
        if arrival.rules.is_blockable and _resolve_blocked_reinforcement(
            fight, context, entity_id, arrival=arrival
        ):
            fight.arrivals[entity_id] = evolve(arrival, round=fight.round + 1)
        else:
            spawn_reinforcement(fight, context, entity_id, preferred_square=arrival.square)


def _resolve_blocked_reinforcement(
    fight: FightState, context: ActionContext, entity_id: EntityId, arrival: PendingArrival
) -> bool:
    """Destroy the barrier or damage the enemy on `arrival.square`. Return False if there is neither."""
    for prop_id, prop in fight.props.items():
        if prop.square == arrival.square and prop.kind == "barrier":
            text = "The {detail} holds {target} back for a round, and breaks."
            context.emit_event(
                MessageEvent(RULE_ID, text, target=entity_id, detail=prop.name, also=("house.blocking",))
            )
            remove_prop(fight, context, prop_id)
            return True
    blocker = fight.find_occupant(arrival.square)
    if blocker is None or blocker not in fight.get_enemies(entity_id):
        return False
    text = "{actor} holds {target} back for a round."
    context.emit_event(MessageEvent("house.blocking", text, blocker, target=entity_id, tone="good"))
    if damage := fight.monsters[entity_id].abilities[0].damage:
        apply_hit(
            fight, context, blocker, hit=roll_damage_for_hit(context, "house.blocking", None, amount=damage)
        )
    return True
