"""Aura damage and costs, death timers and fall damage."""

from engine.d6.state import D6FightState
from engine.dice.amount import Amount
from engine.model.action_context import ActionContext
from engine.model.entities import EntityId
from engine.model.events import MessageEvent
from engine.systems.damage import (
    apply_hit,
    incapacitate_entity,
    reduce_aura,
    remove_entity,
    roll_damage_for_hit,
    spend_aura,
)

AURA_BREAK_RULE_ID = "d6.aura-break"


def damage_character(fight: D6FightState, context: ActionContext, entity_id: EntityId, amount: int) -> None:
    """Subtract `amount` from Aura, discarding any excess. At 0 Aura, incapacitate `entity_id` instead."""
    if fight.aura[entity_id]:
        reduce_aura(fight, context, AURA_BREAK_RULE_ID, entity_id=entity_id, amount=amount)
        return
    incapacitate_entity(fight, context, "d6.incapacitate", entity_id=entity_id)
    fight.death_timers[entity_id] = fight.config.rounds_to_die
    if fight.entity_sides[entity_id] == fight.active_side:
        fight.death_timers[entity_id] += 1  # the turn in progress does not count against the timer


def get_aura_cost_error(fight: D6FightState, entity_id: EntityId, cost: int) -> str | None:
    return f"needs {cost} AP, has {fight.aura[entity_id]}" if cost > fight.aura[entity_id] else None


def pay_aura_cost(
    fight: D6FightState, context: ActionContext, rule_id: str, entity_id: EntityId, cost: int
) -> None:
    spend_aura(fight, context, rule_id, break_rule_id=AURA_BREAK_RULE_ID, entity_id=entity_id, amount=cost)


def format_aura_break_warning(fight: D6FightState, entity_id: EntityId, cost: int) -> str:
    return "This spends the last AP and breaks the Aura." if 0 < cost == fight.aura[entity_id] else ""


def advance_death_timers(fight: D6FightState, context: ActionContext) -> None:
    """Decrement the death timers of the active side, and remove each character whose timer expires."""
    for entity_id, turns in list(fight.death_timers.items()):
        if fight.entity_sides[entity_id] != fight.active_side:
            continue
        if turns > 1:
            fight.death_timers[entity_id] = turns - 1
            remaining_text = "1 turn" if turns == 2 else f"{turns - 1} turns"
            context.emit_event(
                MessageEvent(
                    "d6.death",
                    "{actor} is dying: {detail} left to help.",
                    entity_id,
                    target=None,
                    detail=remaining_text,
                    tone="bad",
                )
            )
        else:
            del fight.death_timers[entity_id]
            remove_entity(fight, context, "d6.death", entity_id=entity_id, defeat_state="dead")


def get_fall_damage(fight: D6FightState, feet: int) -> Amount:
    return Amount(feet // fight.config.fall)


def apply_fall_damage(
    fight: D6FightState, context: ActionContext, entity_id: EntityId, feet: int, source: EntityId | None
) -> None:
    if damage := get_fall_damage(fight, feet):
        apply_hit(
            fight,
            context,
            entity_id,
            hit=roll_damage_for_hit(context, "house.falls", source, amount=damage, is_area=True),
        )
