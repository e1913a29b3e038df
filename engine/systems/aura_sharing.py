"""Lending Aura, losing it to strain, and copying a Semblance."""

from attrs import evolve

from engine.model.abilities import AURA_LENDING_FACTOR, Ability
from engine.model.action_context import ActionContext
from engine.model.entities import EntityId
from engine.model.events import MessageEvent, ResourceSpentEvent
from engine.model.state import FightState
from engine.systems.damage import apply_healing, get_healable_amount
from engine.systems.status_effects import apply_status, set_status

RULE_ID = "house.aura-sharing"


def get_aura_spendable_without_break(fight: FightState, entity_id: EntityId, amount: int) -> int:
    """Return as much of `amount` as `entity_id` can lose without its Aura breaking."""
    return max(0, min(amount, fight.aura[entity_id] - 1))


def spend_aura_without_break(
    fight: FightState, context: ActionContext, entity_id: EntityId, amount: int
) -> int:
    """Subtract up to `amount` from the Aura of `entity_id`, never its last point. Return the loss."""
    if amount := get_aura_spendable_without_break(fight, entity_id, amount):
        fight.aura[entity_id] -= amount
        context.emit_event(ResourceSpentEvent(RULE_ID, entity_id, "Aura", amount=amount))
    return amount


def lend_aura(
    fight: FightState, context: ActionContext, user: EntityId, target: EntityId, amount: int, until: int
) -> None:
    """Move up to `amount` Aura, multiplied, to `target`. Any excess shields it through turn `until`."""
    if user == target:
        return
    gain = spend_aura_without_break(fight, context, user, amount) * AURA_LENDING_FACTOR
    if healing := min(gain, get_healable_amount(fight, target)):
        apply_healing(fight, context, RULE_ID, source=user, entity_id=target, amount=healing)
    if gain > healing:
        apply_status(fight, context, RULE_ID, target, "shielded", until, amount=gain - healing, source=user)


def find_copyable_ability(fight: FightState, user: EntityId, target: EntityId) -> Ability | None:
    """Return the strong ability of `target` if `user` can copy it. An ability that copies is not copyable."""
    if user == target or not fight.is_character(user) or not fight.is_character(target):
        return None
    semblance = fight.loadouts[target].semblance
    if semblance is None or any(effect.verb == "copy" for effect in semblance.strong.effects):
        return None
    return semblance.strong


def copy_semblance(
    fight: FightState, context: ActionContext, user: EntityId, target: EntityId, until: int
) -> None:
    """Replace the weak ability of `user` through turn `until`. The copy keeps that ability's difficulty."""
    ability = find_copyable_ability(fight, user, target)
    if ability and (own_semblance := fight.loadouts[user].semblance):
        fight.copied_abilities[user] = evolve(ability, difficulty=own_semblance.weak.difficulty)
        set_status(fight, user, "copying", until=until, source=target)
        text = "{actor} copies {target}'s {detail}."
        context.emit_event(MessageEvent(RULE_ID, text, user, target, ability.name, is_consequence=True))


def find_semblance_ability(fight: FightState, entity_id: EntityId, *, strong: bool) -> Ability | None:
    """Return the current strong or weak ability of the character `entity_id`, which may be a copy."""
    semblance = fight.loadouts[entity_id].semblance
    if semblance is None:
        return None
    if strong:
        return semblance.strong
    return fight.copied_abilities[entity_id] if "copying" in fight.statuses[entity_id] else semblance.weak
