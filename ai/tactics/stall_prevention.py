"""Limits actions without damage in a long fight, so that repeated support cannot stall it."""

from engine.model.abilities import Ability
from engine.model.entities import EntityId
from engine.model.state import FightState

LAST_UNLIMITED_SUPPORT_ROUND, LAST_SUPPORT_ROUND = 6, 10
_DAMAGING_VERBS = frozenset({"deal", "strike", "puppet", "conjure"})


def is_past_last_support_round(fight: FightState) -> bool:
    """Return whether the fight is past `LAST_SUPPORT_ROUND` and only damage can end it."""
    return fight.round > LAST_SUPPORT_ROUND and fight.objective.kind in ("defeat", "bout")


def may_use_non_damaging_action(fight: FightState, entity_id: EntityId) -> bool:
    """Return whether `entity_id` may use an action without damage.

    After `LAST_UNLIMITED_SUPPORT_ROUND` it must not be the first action of a turn, and in overtime any.
    """
    if fight.round <= LAST_UNLIMITED_SUPPORT_ROUND or fight.objective.kind not in ("defeat", "bout"):
        return True
    return not is_past_last_support_round(fight) and bool(fight.actions_used.get(entity_id))


def may_use_ability_without_stalling(fight: FightState, entity_id: EntityId, ability: Ability) -> bool:
    return (
        may_use_non_damaging_action(fight, entity_id)
        or bool(ability.damage)
        or any(effect.verb in _DAMAGING_VERBS for effect in ability.effects)
    )
