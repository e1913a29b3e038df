"""The base class of each ruleset's tactics."""

from abc import ABC, abstractmethod
from math import log, tanh
from random import Random
from typing import Any, ClassVar

from ai.ideas import Idea, best
from ai.tactics import escort, monsters, motives, movement_orders, positioning, random_actions
from ai.tactics.action_traits import ActionTraits
from ai.tactics.evaluation import Evaluator, FightEstimates, get_effective_health
from engine.grid.bitboard import SquareMask
from engine.model.actions import TURN_QUESTION, Action, Prompt, Question
from engine.model.entities import EntityId
from engine.model.state import FightState
from engine.systems.common_actions import EndTurnAction

VICTORY_OUTLOOK = 3.0  # the outlook of a fight that is won


class Tactics[StateT: FightState = Any](ABC):
    """Proposes complete legal actions for one fight. Results depend only on the arguments."""

    has_free_movement: ClassVar[bool] = False  # whether a character moves without spending an action
    dust_unit_cost: ClassVar[float] = 0.0  # of one unit of `count_dust_left`, as a fraction of a win

    def __init__(self, fight: StateT) -> None:
        self.ruleset_id = fight.rules.id
        self.estimates = FightEstimates(fight, self.estimate_damage_per_round)

    def ideas(self, fight: StateT, question: Question) -> list[Idea]:
        """Return one or more scored candidate answers to `question`."""
        if fight.due:
            return [Idea(fight.due, 0, motives.FOLLOW_INTENT)]
        return self.list_ideas(fight, question, Evaluator(fight, question.actors[0], self.estimates))

    def list_ideas(self, fight: StateT, question: Question, evaluator: Evaluator) -> list[Idea]:
        """Return `ideas` within the limits of `evaluator`. `fight.due` must be None."""
        entity_id = question.actors[0]
        if question.kind == "intent":
            return monsters.list_intent_ideas(evaluator, entity_id)
        if question.kind != TURN_QUESTION:
            ideas = self.list_prompt_ideas(fight, evaluator)
            return (fight.orders and movement_orders.drop_disobedient_ideas(fight, ideas)) or ideas
        if fight.is_monster(entity_id):
            return self.list_monster_ideas(fight, evaluator, entity_id)
        actors = tuple([actor for actor in question.actors if fight.is_character(actor)])
        for actor in actors if fight.objective.kind != "defeat" or fight.objective.events else ():
            may_wait = self.has_free_movement and actor != actors[0]
            if actor not in fight.orders and (
                urgent_move := escort.propose_urgent_objective_move(evaluator, actor, may_wait=may_wait)
            ):
                return [urgent_move]
        if fight.orders:
            return self._list_turn_ideas_obeying_orders(fight, evaluator, actors)
        return self.list_turn_ideas(fight, evaluator, actors)

    def _list_turn_ideas_obeying_orders(
        self, fight: StateT, evaluator: Evaluator, actors: tuple[EntityId, ...]
    ) -> list[Idea]:
        """Return an ordered move if any actor can make one, or else the ideas that the orders allow."""
        for actor in actors:
            if goal_squares := movement_orders.get_unreached_move_order_squares(fight, actor):
                unsafe_squares = positioning.get_threatened_or_hazard_squares(evaluator, actor)
                action = movement_orders.propose_ordered_move(fight, actor, goal_squares, unsafe_squares)
                if action := action or self.find_obstacle_crossing_action(
                    fight, evaluator, actor, goal_squares
                ):
                    motive = movement_orders.MOTIVES[fight.orders[actor].kind]
                    return [Idea(action, movement_orders.ORDERED_MOVE_SCORE, motive)]
        ideas = self.list_turn_ideas(fight, evaluator, actors)
        return movement_orders.drop_disobedient_ideas(fight, ideas) or [
            Idea(EndTurnAction(ideas[0].action.actor), 0, motives.END_TURN)
        ]

    def find_obstacle_crossing_action(
        self, fight: StateT, evaluator: Evaluator, entity_id: EntityId, goal_squares: SquareMask
    ) -> Action | None:
        """Return a legal action toward `goal_squares` across a gap or rise that no plain move clears."""
        return None

    def plain(self, fight: StateT, question: Question) -> Action:
        """Approach and attack the weakest enemy in reach. Monsters use their usual tactics."""
        entity_id = question.actors[0]
        if fight.is_monster(entity_id):
            return best(self.ideas(fight, question)).action
        return (
            self.choose_basic_action(fight, entity_id)
            if question.kind == TURN_QUESTION
            else self.choose_basic_prompt_answer(fight)
        )

    def whim(self, fight: StateT, question: Question, rng: Random) -> Action:
        """Return a random legal answer other than a retreat or an order, without enumerating them all."""
        if fight.due:
            return fight.due
        actors = question.actors
        entity_id = actors[int(rng.random() * len(actors))]
        if question.kind == "intent":
            return random_actions.choose_random_intent(fight, entity_id, rng)
        if question.kind != TURN_QUESTION:
            return self.choose_random_prompt_answer(fight, rng)
        return (
            random_actions.choose_random_monster_action(fight, entity_id, rng)
            if fight.is_monster(entity_id)
            else self.choose_random_action(fight, entity_id, rng)
        )

    def outlook(self, fight: StateT, entity_id: EntityId) -> float:
        """Return the log ratio of allied to enemy strength, bounded by plus or minus `VICTORY_OUTLOOK`."""
        if fight.outcome and fight.outcome.winner is not None:
            return (
                VICTORY_OUTLOOK if fight.outcome.winner == fight.get_faction(entity_id) else -VICTORY_OUTLOOK
            )
        log_ratio = log(
            self._estimate_side_strength(fight, fight.get_allies(entity_id))
            / self._estimate_side_strength(fight, fight.get_enemies(entity_id))
        )
        return VICTORY_OUTLOOK * tanh(log_ratio / VICTORY_OUTLOOK)

    def _estimate_side_strength(self, fight: StateT, entity_ids: tuple[EntityId, ...]) -> float:
        """Return the damage that `entity_ids` deal if defeated in ascending order of health per damage."""
        damage_per_round = self.estimates.damage_per_round
        members = [
            (
                get_effective_health(fight, entity_id) + fight.get_status_amount(entity_id, "shielded") / 2,
                damage_per_round[entity_id] * self.estimate_damage_multiplier(fight, entity_id),
            )
            for entity_id in entity_ids
        ]
        strength, cumulative_health = 1.0, 0.0
        for effective_health, damage in sorted(members, key=lambda member: member[0] / member[1]):
            cumulative_health += effective_health
            strength += cumulative_health * damage
        return strength

    def estimate_damage_multiplier(self, fight: StateT, entity_id: EntityId) -> float:
        """Return the current multiplier of damage per round from loaded Dust, statuses and Cool."""
        return 1.0

    def choose_idle_response(self, fight: StateT) -> Action:
        """Answer the prompt on top of `fight.stack` without spending an action or a resource."""
        prompt = fight.stack[-1]
        assert isinstance(prompt, Prompt)
        return prompt.get_default_action(fight)

    def list_monster_ideas(self, fight: StateT, evaluator: Evaluator, entity_id: EntityId) -> list[Idea]:
        return monsters.list_monster_turn_ideas(evaluator, entity_id)

    def list_variant_ideas(
        self, fight: StateT, evaluator: Evaluator, actors: tuple[EntityId, ...], ideas: list[Idea]
    ) -> list[Idea]:
        """Return legal alternatives to the turn `ideas`, for any of `actors`, that only the ranker weighs."""
        return []

    def get_squares_reachable_with_aura(
        self, fight: StateT, entity_id: EntityId, max_aura: int
    ) -> SquareMask:
        """Return the squares that the character `entity_id` reaches by spending up to `max_aura` Aura."""
        return 0

    def extract_ruleset_features(self, fight: StateT, entity_id: EntityId) -> dict[str, float]:
        """Return the value function's ruleset-specific inputs, near 0 to 1, for the side of `entity_id`."""
        return {}

    def get_team_momentum_level(self, fight: StateT, entity_id: EntityId) -> float:
        """Return the level, from -1 to 2, of a bonus that the side of `entity_id` builds up in a fight."""
        return 0.0

    @abstractmethod
    def describe_action(self, fight: StateT, action: Action) -> ActionTraits: ...

    @abstractmethod
    def get_approach_feet(self, fight: StateT, foe: EntityId) -> tuple[int, int]:
        """Return how far the monster `foe` can move and still make all its attacks, and still make one."""

    @abstractmethod
    def estimate_hit_chance(self, fight: StateT, entity_id: EntityId, target: EntityId) -> float:
        """Return the chance that the usual attack of the character `entity_id` hits `target`."""

    @abstractmethod
    def is_usual_attack_ranged(self, fight: StateT, entity_id: EntityId) -> bool:
        """Return whether the usual attack of the character `entity_id` is ranged."""

    @abstractmethod
    def count_dust_left(self, fight: StateT, entity_id: EntityId) -> int:
        """Return the units of Dust that the character `entity_id` has left."""

    @abstractmethod
    def estimate_damage_per_round(self, fight: StateT, entity_id: EntityId) -> float:
        """Return the expected damage per round, using only values that are constant during a fight."""

    @abstractmethod
    def list_turn_ideas(
        self, fight: StateT, evaluator: Evaluator, actors: tuple[EntityId, ...]
    ) -> list[Idea]:
        """Return ideas for `actors`, the characters of one side that may act next."""

    @abstractmethod
    def list_prompt_ideas(self, fight: StateT, evaluator: Evaluator) -> list[Idea]:
        """Return answers to the ruleset-specific prompt on top of `fight.stack`."""

    @abstractmethod
    def choose_basic_action(self, fight: StateT, entity_id: EntityId) -> Action: ...

    @abstractmethod
    def choose_basic_prompt_answer(self, fight: StateT) -> Action: ...

    @abstractmethod
    def choose_random_action(self, fight: StateT, entity_id: EntityId, rng: Random) -> Action: ...

    @abstractmethod
    def choose_random_prompt_answer(self, fight: StateT, rng: Random) -> Action: ...
