"""What all candidates of one decision have in common."""

from math import log

from ai.ranking.threats import Danger, Threat, estimate_danger_on_square
from ai.tactics.base import Tactics
from ai.tactics.evaluation import Evaluator, get_effective_health
from engine.grid.bitboard import Square, get_distance
from engine.model.entities import EntityId

# A feature's weight is a linear function of these values, which `Situation.get_context_features` returns
# in order.
CONTEXT_NAMES = ("base", "wounds", "risk", "advantage", "lateness", "conserving", "momentum", "actions_left")
ON_SCHEDULE_ROUNDS, LATENESS_ROUNDS, MAX_LATENESS = 4, 5, 2.0
MAX_RISK, MAX_ADVANTAGE = 1.5, 1.5


class Situation:
    """Cached totals for the side of `evaluator`. Damage is measured in `health_unit`, its mean maximum."""

    def __init__(self, tactics: Tactics, evaluator: Evaluator, threats: list[Threat]) -> None:
        self.tactics, self.evaluator, self.threats = tactics, evaluator, threats
        fight = self.fight = evaluator.fight
        damage_per_round = evaluator.estimates.damage_per_round
        self.health: dict[EntityId, float] = {}
        self._squares = fight.at.copy()  # a reason may be formatted after the action
        self.ally_squares = 0
        ally_health = ally_damage = max_health = enemy_health = enemy_damage = 0.0
        for ally in evaluator.allies:
            health = self.health[ally] = get_effective_health(fight, ally)
            ally_health += health
            ally_damage += damage_per_round[ally]
            max_health += evaluator.estimates.max_effective_health[ally]
            self.ally_squares |= 1 << fight.at[ally]
        for enemy in evaluator.enemies:
            health = self.health[enemy] = get_effective_health(fight, enemy)
            enemy_health += health
            enemy_damage += damage_per_round[enemy]
        ally_count = max(1, len(evaluator.allies))
        self.ally_damage, self.enemy_damage = max(1.0, ally_damage), max(1.0, enemy_damage)
        self.health_unit = max(1.0, max_health / ally_count)
        self.utility_unit = self.ally_damage / ally_count / 4
        advantage = log((1 + ally_health * ally_damage) / (1 + enemy_health * enemy_damage)) / 2
        self.advantage = max(-MAX_ADVANTAGE, min(MAX_ADVANTAGE, advantage))
        self.lateness = min(MAX_LATENESS, max(0, fight.round - ON_SCHEDULE_ROUNDS) / LATENESS_ROUNDS)
        self._dangers: dict[tuple[EntityId, Square], Danger] = {}
        self._contexts: dict[EntityId, tuple[float, ...]] = {}
        self._pending_damage = -1.0

    def get_danger_on_square(self, ally: EntityId, square: Square | None = None) -> Danger:
        """Return the danger to `ally` on `square`, which defaults to its position."""
        own_square = self._squares[ally]
        key = ally, own_square if square is None else square
        danger = self._dangers.get(key)
        if danger is None:
            other_squares = self.ally_squares & ~(1 << own_square)
            danger = self._dangers[key] = estimate_danger_on_square(self.threats, ally, key[1], other_squares)
        return danger

    def get_danger_fraction_of_health(self, ally: EntityId, square: Square | None = None) -> float:
        """Return the danger to `ally` on `square` as a fraction of the damage that defeats it."""
        return min(MAX_RISK, self.get_danger_on_square(ally, square).total / max(1.0, self.health[ally]))

    def get_enemy_distance(self, square: Square) -> int:
        """Return the distance from `square` to the anchor of the nearest enemy."""
        at = self.fight.at
        return min([get_distance(square, at[enemy]) for enemy in self.evaluator.enemies], default=0)

    def get_remaining_turn_damage(self) -> float:
        """Return the damage that the side's remaining actions of this turn are expected to deal."""
        if self._pending_damage < 0:
            fight, damage_per_round = self.fight, self.evaluator.estimates.damage_per_round
            self._pending_damage = 0.0
            for entity_id in fight.ready_entities:
                if entity_id in self.evaluator.allies:
                    action_share = fight.count_actions_left(entity_id) / fight.actions_per_turn
                    self._pending_damage += damage_per_round[entity_id] * action_share
        return self._pending_damage

    def get_context_features(self, actor: EntityId) -> tuple[float, ...]:
        """Return the values of `CONTEXT_NAMES` for `actor`. Those after the first are roughly centred."""
        context = self._contexts.get(actor)
        if context is None:
            fight, is_active = self.fight, actor in self.health
            context = self._contexts[actor] = (
                1.0,
                1.0 - 1.5 * self.evaluator.get_health_fraction(actor),
                self.get_danger_fraction_of_health(actor) - 0.4 if is_active and self.threats else 0.0,
                self.advantage,
                self.lateness,
                1.0 if fight.fights_ahead else 0.0,
                self.tactics.get_team_momentum_level(fight, actor),
                fight.count_actions_left(actor) / fight.actions_per_turn - 0.5,
            )
        return context
