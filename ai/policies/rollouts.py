"""Simulates a fight forward on dice that are independent of the real ones."""

from random import Random

from ai.ranking.ranker import Ranker
from ai.tactics.base import Tactics
from engine import flow
from engine.dice.rolls import Roll, RollResult, roll_dice
from engine.model.action_context import ActionContext
from engine.model.actions import TURN_QUESTION, Action
from engine.model.components import TeammateOrder
from engine.model.entities import EntityId
from engine.model.state import FightState

MAX_ROLLOUT_STEPS = 70
MAIN_ACTION_STEPS = 6  # choosing a character's main action takes about as long as this many other steps


class _RolloutDice:
    def __init__(self, seed: int) -> None:
        self._next_random = Random(seed).random

    def roll_die(self, sides: int) -> int:
        return int(self._next_random() * sides) + 1


class _RolloutContext(ActionContext):
    """Uses one random stream per entity, so plans that share a seed get the same rolls.

    Damage dice are antithetic pairs, which preserves their mean and removes most of their variance.
    """

    __slots__ = ("_seed", "_streams")

    def __init__(self, seed: int) -> None:
        super().__init__(_RolloutDice(seed))
        self._seed = seed
        self._streams: dict[EntityId, _RolloutDice] = {}

    def resolve_roll(self, roll: Roll, actor: EntityId) -> RollResult:
        if actor not in self._streams:
            self._streams[actor] = _RolloutDice(self._seed * 131 + actor + 1)
        return roll_dice(roll, self._streams[actor])

    def roll_d6s(self, count: int) -> tuple[int, ...]:
        return (3, 4) * (count // 2) + ((self.dice.roll_die(4) + 1,) if count % 2 else ())


def simulate_until_turn(
    ranker: Ranker,
    fight: FightState,
    action: Action,
    end_turn: int,
    seed: int,
    orders: dict[EntityId, TeammateOrder],
) -> tuple[FightState, int, int]:
    """Apply `action` to a clone, and play as `tactician` until `end_turn` begins.

    Return the clone, the step count, and the count with each step weighted by its typical CPU time.
    """
    simulated, context = fight.clone_state(), _RolloutContext(seed)
    simulated.orders |= orders
    step_count = weighted_step_count = 1
    flow.apply_action(simulated, action, context)
    while (question := simulated.question) and simulated.turn < end_turn and step_count < MAX_ROLLOUT_STEPS:
        if orders and simulated.turn != fight.turn:
            simulated.orders = {
                entity_id: order for entity_id, order in simulated.orders.items() if entity_id not in orders
            }
            orders = {}
        idea = ranker.choose_idea(simulated, question)
        is_main_action = (
            question.kind == TURN_QUESTION and idea.score > 1 and simulated.is_character(idea.action.actor)
        )
        flow.apply_action(simulated, idea.action, context)
        step_count += 1
        weighted_step_count += MAIN_ACTION_STEPS if is_main_action else 1
    return simulated, step_count, weighted_step_count


def rollout(
    tactics: Tactics, fight: FightState, action: Action, orders: dict[EntityId, TeammateOrder], seed: int
) -> tuple[float, int]:
    """Apply `action` to a clone and play to the actor's next turn. Return the outlook and step count.

    All entities play as `tactician`. `orders` apply until the current turn ends.
    """
    end_turn = fight.get_next_turn(action.actor)
    simulated, step_count, _ = simulate_until_turn(Ranker(tactics), fight, action, end_turn, seed, orders)
    return tactics.outlook(simulated, action.actor), step_count
