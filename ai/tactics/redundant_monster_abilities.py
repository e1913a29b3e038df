"""Detects a monster's ability that would only repeat a status on its target."""

from engine.model.abilities import Ability
from engine.model.entities import EntityId
from engine.model.state import FightState
from engine.systems.targeting import list_affected_entities


def _is_status_in_allied_intent(
    fight: FightState, foe: EntityId, victim: EntityId, status: str | None
) -> bool:
    """Return whether the intent of an ally of `foe` applies `status` to `victim`."""
    for ally in fight.get_allies(foe):
        intent = fight.intents.get(ally)
        if ally == foe or intent is None or intent.ability is None or intent.target not in fight.at:
            continue
        ability = fight.monsters[ally].abilities[intent.ability]
        if any(
            effect.status == status and effect.verb == "status" and effect.on == "target"
            for effect in ability.effects
        ) and victim in list_affected_entities(
            fight, ally, fight.at[ally], ability=ability, target=intent.target
        ):
            return True
    return False


def only_repeats_status(fight: FightState, foe: EntityId, ability: Ability, victim: EntityId) -> bool:
    """Return whether `ability` has only statuses that `victim` will have in the coming turn of `foe`."""
    if ability.damage or ability.terrain or ability.reaction or not ability.effects:
        return False
    statuses, turn = fight.statuses[victim], fight.get_current_or_next_turn(foe)
    for effect in ability.effects:
        if effect.verb != "status" or effect.on != "target" or effect.status is None:
            return False
        is_present = effect.status in statuses and statuses[effect.status].until >= turn
        if not is_present and not _is_status_in_allied_intent(fight, foe, victim, effect.status):
            return False
    return True
