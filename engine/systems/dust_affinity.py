"""Monsters' weaknesses and immunities to Dust elements. A part has those of its body."""

from engine.dice.amount import Amount
from engine.model.action_context import ActionContext
from engine.model.entities import EntityId
from engine.model.state import FightState
from engine.systems.damage import apply_hit, roll_damage_for_hit

RULE_ID = "house.weaknesses"


def get_weakness_dice(fight: FightState, entity_id: EntityId, element: str | None) -> int:
    """Return the extra d6s that Dust of `element` deals to `entity_id`."""
    monster = fight.monsters.get(fight.get_body_entity_id(entity_id))
    return monster.weaknesses.get(element, 0) if monster and element else 0


def get_immunity_error(fight: FightState, entity_id: EntityId, element: str | None) -> str | None:
    monster = fight.monsters.get(fight.get_body_entity_id(entity_id))
    return f"immune to {element} Dust" if monster and element in monster.immunities else None


def apply_weakness_damage(
    fight: FightState, context: ActionContext, user: EntityId, target: EntityId, element: str | None
) -> None:
    """Deal the weakness dice as a separate hit, for Dust that takes effect without an attack."""
    if (dice := get_weakness_dice(fight, target, element)) and fight.is_active(target):
        apply_hit(
            fight, context, target, hit=roll_damage_for_hit(context, RULE_ID, user, amount=Amount(dice))
        )
