"""Random legal actions that are shared by both rulesets."""

from random import Random

from engine.grid.bitboard import Square, SquareMask
from engine.model.actions import Action
from engine.model.entities import EntityId
from engine.model.state import FightState
from engine.setup.encounter_generator import choose_random
from engine.systems.common_actions import EndTurnAction
from engine.systems.intents import DeclareIntentAction
from engine.systems.monster_abilities import get_ability_readiness_error, plan_ability_action
from engine.systems.targeting import list_ability_targets


def choose_random_square(squares: SquareMask, rng: Random) -> Square:
    """Return the first square of the non-empty mask `squares` at or after a random bit index."""
    first_square = (squares & -squares).bit_length() - 1
    start = first_square + int(rng.random() * (squares.bit_length() - first_square))
    remaining_squares = squares >> start
    return start + (remaining_squares & -remaining_squares).bit_length() - 1


def choose_random_move(fight: FightState, entity_id: EntityId, rng: Random) -> Action:
    """Return a move to a random reachable square, or `EndTurnAction` if there is none."""
    squares = fight.rules.reachable(fight, entity_id)
    return (
        fight.rules.move(entity_id, choose_random_square(squares, rng))
        if squares
        else EndTurnAction(entity_id)
    )


def _choose_random_ability_and_target(
    fight: FightState, foe: EntityId, rng: Random
) -> tuple[int, EntityId | None]:
    abilities = fight.monsters[foe].abilities
    index = int(rng.random() * len(abilities))
    targets = list_ability_targets(fight, foe, abilities[index])
    return index, choose_random(rng, targets) if targets else None


def choose_random_intent(fight: FightState, foe: EntityId, rng: Random) -> Action:
    index, target = _choose_random_ability_and_target(fight, foe, rng)
    if target is not None:
        action = DeclareIntentAction(foe, index, target)
        if not action.get_validation_error(fight):
            return action
    return DeclareIntentAction(foe, None, choose_random(rng, fight.get_enemies(foe)))


def choose_random_monster_action(fight: FightState, foe: EntityId, rng: Random) -> Action:
    index, target = _choose_random_ability_and_target(fight, foe, rng)
    if (
        target is not None
        and not fight.monsters[foe].abilities[index].windup
        and not get_ability_readiness_error(fight, foe, index)
        and (action := plan_ability_action(fight, foe, index, target=target))
    ):
        return action
    return choose_random_move(fight, foe, rng)
