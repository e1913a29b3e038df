"""The statuses that change attack rolls and weapon damage alike under every ruleset."""

from engine.dice.rolls import Modifier
from engine.model.action_context import ActionContext
from engine.model.entities import EntityId
from engine.model.events import MessageEvent
from engine.model.state import FightState
from engine.model.statuses import NEVER_EXPIRES
from engine.systems.status_effects import set_status

RULE_ID = "house.stored-damage"
MAX_STORED_DAMAGE = 40


def _get_net_luck_status(fight: FightState, entity_id: EntityId) -> int:
    statuses = fight.statuses[fight.get_body_entity_id(entity_id)]
    return int("lucky" in statuses) - int("jinxed" in statuses) if statuses else 0


def get_luck_advantage(fight: FightState, entity_id: EntityId, opponent: EntityId) -> int:
    """Return the `Roll.advantage` (-1, 0 or 1) that luck gives a roll of `entity_id` against `opponent`."""
    luck = _get_net_luck_status(fight, entity_id) - _get_net_luck_status(fight, opponent)
    return 1 if luck > 0 else -1 if luck < 0 else 0


def list_damage_modifiers(fight: FightState, entity_id: EntityId) -> tuple[Modifier, ...]:
    """Return the modifiers that `charged` and `mighty` add to the next weapon hit of `entity_id`."""
    statuses = fight.statuses[entity_id]
    if not statuses:
        return ()
    return tuple(
        [Modifier(name, statuses[name].amount, RULE_ID) for name in ("charged", "mighty") if name in statuses]
    )


def get_status_damage_bonus(fight: FightState, entity_id: EntityId) -> int:
    if not fight.statuses[entity_id]:
        return 0
    return sum([modifier.value for modifier in list_damage_modifiers(fight, entity_id)])


def store_damage_as_charge(
    fight: FightState, context: ActionContext, entity_id: EntityId, damage: int
) -> None:
    """Add `damage`, times the amount of `storing`, to the `charged` status of `entity_id`."""
    gain = damage * fight.get_status_amount(entity_id, "storing")
    total = min(MAX_STORED_DAMAGE, fight.get_status_amount(entity_id, "charged") + gain)
    if gain:
        set_status(fight, entity_id, "charged", until=NEVER_EXPIRES, amount=total, source=entity_id)
        text = "{actor} stores the blow: +{detail} on the next weapon hit."
        context.emit_event(MessageEvent(RULE_ID, text, entity_id, detail=str(total), is_consequence=True))
