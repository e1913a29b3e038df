"""Movement, attacks and specials of stat blocks, which never roll dice."""

from collections.abc import Sequence

from engine.dice.amount import Amount
from engine.grid.bitboard import Square, SquareMask, contains_square
from engine.model.abilities import Ability
from engine.model.action_context import ActionContext
from engine.model.entities import EntityId
from engine.roc.defense import MonsterAttackStep
from engine.roc.reachability import apply_voluntary_move, get_move_destination_squares
from engine.roc.state import RocFightState
from engine.systems.effects import apply_ability, apply_effects
from engine.systems.targeting import is_hostile_ability


def is_special_attack(fight: RocFightState, monster_id: EntityId, ability_index: int) -> bool:
    """Return whether the ability is hostile and is neither the plain attack nor a rival's weapon attack."""
    ability = fight.monsters[monster_id].abilities[ability_index]
    is_plain_attack = ability_index == 0 or ability.rule.startswith("roc.attack.")
    return is_hostile_ability(ability) and (bool(ability.roll) or not is_plain_attack)


def get_monster_ability_error(fight: RocFightState, monster_id: EntityId, ability_index: int) -> str | None:
    if "nullified" in fight.statuses[monster_id] and is_special_attack(fight, monster_id, ability_index):
        return "its specials are nullified"
    return fight.get_action_cost_error(monster_id, 1)


def get_monster_approach_mask(fight: RocFightState, entity_id: EntityId, rush: int) -> SquareMask:
    """Return the squares reachable with all but one remaining action, combined, plus `rush` feet."""
    move_count = fight.count_actions_left(entity_id) - 1
    return (
        get_move_destination_squares(fight, entity_id, move_count, rush=rush)
        if move_count > 0 or (rush and not move_count)
        else 0
    )


def move_monster(
    fight: RocFightState, context: ActionContext, monster_id: EntityId, destination: Square, rush: int
) -> None:
    spent_count = fight.count_actions_left(monster_id) - 1
    for move_count in range(0 if rush else 1, spent_count):
        if contains_square(
            get_move_destination_squares(fight, monster_id, move_count, rush=rush), destination
        ):
            spent_count = move_count
            break
    fight.spend_actions(monster_id, 0, spent_count)
    apply_voluntary_move(fight, context, monster_id, destination=destination)


def resolve_monster_ability(
    fight: RocFightState,
    context: ActionContext,
    monster_id: EntityId,
    ability: Ability,
    victims: Sequence[EntityId],
) -> None:
    fight.spend_actions(monster_id, 1)
    if not is_hostile_ability(ability):
        apply_ability(fight, context, monster_id, ability=ability, targets=victims)
        return
    chill = fight.get_status_amount(monster_id, "chilled")
    fight.push_steps(
        *[
            MonsterAttackStep(
                monster_id,
                fight.get_nearest_footprint_square(monster_id, fight.at.get(victim, 0)),
                ability,
                victim=victim,
                chill=chill,
            )
            for victim in victims
        ]
    )
    if ability.effects:
        user_effects = [
            effect for effect in ability.effects if effect.on == "user" or effect.verb == "summon"
        ]
        apply_effects(fight, context, ability.rule, user=monster_id, effects=user_effects, targets=())


def forecast_monster_attack(
    fight: RocFightState, monster_id: EntityId, ability: Ability, victim: EntityId
) -> tuple[float, Amount]:
    attack = MonsterAttackStep(
        monster_id,
        fight.get_nearest_footprint_square(monster_id, fight.at.get(victim, 0)),
        ability,
        victim=victim,
    )
    return attack.get_hit_chance(fight), Amount(0, attack.get_damage(fight))
