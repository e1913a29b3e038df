"""Restricts the targets of monsters that act before the player's team has had a turn."""

from engine.model.abilities import Ability
from engine.model.entities import PLAYER_FACTION, EntityId
from engine.model.state import FightState
from engine.systems.targeting import is_hostile_ability, list_affected_entities


def is_before_first_player_turn(fight: FightState) -> bool:
    """Return whether the player's first turn is still to come. A bout has no opening turn."""
    return (
        fight.round == 1
        and fight.objective.kind != "bout"
        and all(fight.sides[side].faction != PLAYER_FACTION for side in fight.turn_order[: fight.turn + 1])
    )


def is_attack_allowed_before_player_turn(
    fight: FightState, foe: EntityId, ability: Ability, target: EntityId
) -> bool:
    """Return False if `ability` would hit a player character that is below half Aura or could be defeated."""
    if not is_hostile_ability(ability):
        return True
    for victim in list_affected_entities(fight, foe, fight.at[foe], ability=ability, target=target):
        if fight.get_faction(victim) == PLAYER_FACTION and fight.is_character(victim):
            aura, damage = (
                fight.aura[victim],
                fight.rules.forecast_monster_attack(fight, foe, ability, victim)[1],
            )
            if (
                2 * aura < fight.limits[victim].aura
                or 6 * damage.dice + damage.flat >= aura + fight.health[victim]
            ):
                return False
    return True
