"""Utility estimates for one side, in points of damage to its enemies."""

from collections.abc import Callable, Sequence

from ai.ideas import Motive
from ai.tactics import motives
from ai.tactics.body_part_utility import estimate_part_break_bonus, estimate_part_priority
from ai.tactics.objectives import get_objective_target_weight, is_protected_by_objective
from ai.tactics.target_urgency import get_target_urgency_factor
from engine.grid.bitboard import FEET_PER_SQUARE
from engine.model.abilities import Ability
from engine.model.actions import Action
from engine.model.entities import EntityId
from engine.model.state import FightState
from engine.systems.body_parts import get_body_part, get_part_target_error
from engine.systems.damage_forecast import DamageForecast
from engine.systems.intents import get_damage_to_interrupt
from engine.systems.retaliation import list_retaliation_victims
from engine.systems.targeting import (
    find_closest_entity,
    is_hostile_ability,
    list_ability_targets,
    list_entities_in_area,
)

DEFAULT_TARGET_COUNT, DEFAULT_MIN_SCORE_RATIO = 2, 0.7
OWN_AURA_DISCOUNT = 0.75  # valuing its own Aura at par wins no more fights and makes them longer
LOSING_STRENGTH_RATIO = 0.8  # above this ratio of enemy to allied strength, a side stops conserving resources


def get_max_effective_health(fight: FightState, entity_id: EntityId) -> float:
    limits = fight.limits[entity_id]
    return limits.aura + (limits.health or limits.aura / 4)


def get_effective_health(fight: FightState, entity_id: EntityId) -> float:
    """Return the damage that defeats `entity_id`. Without health, the last hit counts as max Aura / 4."""
    limits = fight.limits[entity_id]
    return fight.aura[entity_id] + (fight.health[entity_id] if limits.health else limits.aura / 4)


class FightEstimates:
    """Estimates that are constant during a fight.

    `exchange_rates` maps a faction to the points of enemy health that one of its own is worth. Set
    `ignores_parts` for a policy that attacks a part only if it shields its body.
    """

    def __init__[StateT: FightState](
        self, fight: StateT, estimate_damage_per_round: Callable[[StateT, EntityId], float]
    ) -> None:
        self.ignores_parts = False
        self.damage_per_round = {
            entity_id: max(0.5, estimate_damage_per_round(fight, fight.get_body_entity_id(entity_id)))
            for entity_id in fight.profiles
        }
        self.max_effective_health = {
            entity_id: get_max_effective_health(fight, entity_id) for entity_id in fight.profiles
        }
        totals = dict.fromkeys((side.faction for side in fight.sides), 0.0)
        for entity_id, max_health in self.max_effective_health.items():
            if entity_id not in fight.parts:
                totals[fight.get_faction(entity_id)] += max_health
        self.exchange_rates = {
            faction: max(1, sum(totals.values()) - faction_health) / max(1, faction_health)
            for faction, faction_health in totals.items()
        }


class Evaluator:
    """Cached estimates for one decision, from the perspective of the side of `entity_id`.

    Attacks are proposed on `max_target_count` targets. Other actions are proposed if they score at least
    `min_score_ratio` of the best attack. `simulated_outcomes` holds the result of each action that an
    estimate has simulated, for the ranker to reuse.
    """

    __slots__ = (
        "_ally_values",
        "_incoming_damage",
        "_intent_damage",
        "_target_priorities",
        "_turn_values",
        "allies",
        "enemies",
        "estimates",
        "exchange_rate",
        "fight",
        "max_target_count",
        "min_score_ratio",
        "simulated_outcomes",
        "targets",
    )

    def __init__(self, fight: FightState, entity_id: EntityId, estimates: FightEstimates) -> None:
        self.fight = fight
        self.estimates = estimates
        self.max_target_count, self.min_score_ratio = DEFAULT_TARGET_COUNT, DEFAULT_MIN_SCORE_RATIO
        self.allies = fight.get_allies(entity_id)
        self.enemies = fight.get_enemies(entity_id)
        self.targets = self._list_targets(entity_id) if fight.parts else self.enemies
        self.exchange_rate = estimates.exchange_rates[fight.get_faction(entity_id)] * OWN_AURA_DISCOUNT
        self.simulated_outcomes: list[tuple[Action, FightState]] = []
        self._target_priorities: dict[EntityId, float] = {}
        self._ally_values: dict[tuple[EntityId, EntityId], float] = {}
        self._turn_values: dict[EntityId, float] = {}
        self._intent_damage: dict[EntityId, dict[EntityId, float]] = {}
        self._incoming_damage: dict[EntityId, float] | None = None

    def _list_targets(self, entity_id: EntityId) -> tuple[EntityId, ...]:
        """Return the enemies and parts that `entity_id` may attack, ignoring reach."""
        fight = self.fight
        return tuple(
            target
            for target in fight.get_enemies_and_their_parts(entity_id)
            if not get_part_target_error(fight, entity_id, target)
            and not (
                self.estimates.ignores_parts
                and target in fight.parts
                and not get_body_part(fight, target).shields
            )
        )

    def list_ability_targets(self, entity_id: EntityId, ability: Ability) -> tuple[EntityId, ...]:
        """Return the candidate targets of a character's `ability`, ignoring reach."""
        return (
            self.targets if ability.target == "foe" else list_ability_targets(self.fight, entity_id, ability)
        )

    def get_health_fraction(self, entity_id: EntityId) -> float:
        """Return current effective health as a fraction of the maximum."""
        return get_effective_health(self.fight, entity_id) / self.estimates.max_effective_health[entity_id]

    def get_target_priority(self, entity_id: EntityId, enemy: EntityId) -> float:
        """Return the utility of one point of damage to `enemy`, which rises with its damage per health."""
        fight = self.fight
        if not self._target_priorities:
            damage_per_round = self.estimates.damage_per_round
            ratios = {
                enemy_id: damage_per_round[enemy_id] / (get_effective_health(fight, enemy_id) + 4)
                for enemy_id in self.enemies
            }
            max_ratio = max(ratios.values())
            self._target_priorities = {
                enemy_id: (0.6 + 0.4 * ratio / max_ratio)
                * get_objective_target_weight(fight, enemy_id)
                * get_target_urgency_factor(fight, enemy_id)
                for enemy_id, ratio in ratios.items()
            }
        if enemy not in self._target_priorities:  # a part
            team_damage = self._get_team_damage_per_round()
            body_priority = self._target_priorities[fight.get_body_entity_id(enemy)]
            self._target_priorities[enemy] = body_priority * estimate_part_priority(fight, enemy, team_damage)
        weight = self._target_priorities[enemy]
        return (
            weight * 3 if fight.orders and self._find_motive_from_player_order(entity_id, enemy) else weight
        )

    def _get_team_damage_per_round(self) -> float:
        return sum(self.estimates.damage_per_round[ally] for ally in self.allies)

    def _find_motive_from_player_order(self, entity_id: EntityId, enemy: EntityId) -> Motive | None:
        order, intent = self.fight.orders.get(entity_id), self.fight.intents.get(enemy)
        if order and order.kind == "focus" and order.target == enemy:
            return motives.FOCUS_ORDER
        if order and order.kind == "protect" and intent and intent.target == order.target:
            return motives.PROTECT_ORDER
        return None

    def estimate_damage_forecast_utility(
        self, entity_id: EntityId, enemy: EntityId, forecast: DamageForecast
    ) -> float:
        """Return the utility of `forecast` on `enemy`, including the chance to defeat it."""
        value = forecast.effective_mean * self.get_target_priority(entity_id, enemy)
        if "provoked" in self.fight.statuses[enemy]:
            value -= (1 - forecast.defeat_chance) * self.estimate_retaliation_cost(enemy, (entity_id,))
        if not forecast.defeat_chance:
            return value
        if enemy in self.fight.parts:
            return value + forecast.defeat_chance * estimate_part_break_bonus(
                self.fight, enemy, self._get_team_damage_per_round()
            )
        return (
            value
            + forecast.defeat_chance
            * self.estimate_enemy_turn_value(enemy)
            * self.fight.profiles[entity_id].temperament.cruelty
        )

    def estimate_retaliation_cost(self, enemy: EntityId, attackers: Sequence[EntityId]) -> float:
        """Return the cost of the damage that a vengeful `enemy` returns to `attackers`."""
        victims = list_retaliation_victims(self.fight, enemy, attackers)
        damage = self.fight.get_status_amount(enemy, "vengeful")
        return sum([damage * self.get_ally_aura_point_value(victim, victim) for victim in victims])

    def select_attack_motive(
        self,
        entity_id: EntityId,
        enemy: EntityId,
        defeat_chance: float,
        default_motive: Motive = motives.ATTACK,
    ) -> Motive:
        order_motive = self._find_motive_from_player_order(entity_id, enemy) if self.fight.orders else None
        if enemy in self.fight.parts:
            return order_motive or motives.BREAK_PART
        return order_motive or (motives.FINISH if defeat_chance > 0.5 else default_motive)

    def estimate_enemy_turn_value(self, enemy: EntityId) -> float:
        """Return the utility of cancelling the next turn of `enemy`."""
        enemy = self.fight.get_body_entity_id(enemy)
        if enemy not in self._turn_values:
            fight, damage = self.fight, self.estimates.damage_per_round[enemy]
            if "stunned" in fight.statuses[enemy]:
                damage *= 0.2
            elif intent_damage := sum(self._get_intent_damage(enemy).values()):
                damage = max(damage, intent_damage + damage * 0.3)
            self._turn_values[enemy] = damage * self.exchange_rate
        return self._turn_values[enemy]

    def _get_intent_damage(self, foe: EntityId) -> dict[EntityId, float]:
        if foe not in self._intent_damage:
            self._intent_damage[foe] = self._compute_intent_damage(foe)
        return self._intent_damage[foe]

    def _compute_intent_damage(self, foe: EntityId) -> dict[EntityId, float]:
        fight = self.fight
        intent = fight.intents.get(foe)
        if intent is None or intent.ability is None or "stunned" in fight.statuses[foe]:
            return {}
        if intent.interrupt_health and not get_damage_to_interrupt(fight, foe):
            return {}
        ability = fight.monsters[foe].abilities[intent.ability]
        # A ground-targeted attack is ignored, because its victims can move out of the area.
        if not is_hostile_ability(ability) or intent.aim_square is not None:
            return {}
        centre = fight.at.get(intent.target)
        victims = (
            [intent.target]
            if centre is None or not ability.radius
            else list_entities_in_area(fight, foe, ability, centre=centre)
        )
        forecasts = {
            victim: fight.rules.forecast_monster_attack(fight, foe, ability, victim)
            for victim in victims
            if victim in self.allies
        }
        return {victim: odds * damage.mean for victim, (odds, damage) in forecasts.items()}

    def estimate_incoming_damage(self, ally: EntityId) -> float:
        """Return the expected damage to `ally` before its next turn."""
        if self._incoming_damage is None:
            fight, damage_per_round = self.fight, self.estimates.damage_per_round
            self._incoming_damage = incoming = dict.fromkeys(self.allies, 0.0)
            for enemy in self.enemies:
                intent_damage = self._get_intent_damage(enemy)
                for victim, damage in intent_damage.items():
                    incoming[victim] += damage
                if "stunned" not in fight.statuses[enemy]:
                    nearest = find_closest_entity(fight, fight.at[enemy], self.allies)
                    incoming[nearest] += damage_per_round[enemy] * (0.2 if intent_damage else 0.5)
        return self._incoming_damage[ally]

    def get_ally_aura_point_value(self, entity_id: EntityId, ally: EntityId) -> float:
        """Return the utility to `entity_id` of one Aura point of `ally`, which rises near defeat."""
        if (entity_id, ally) not in self._ally_values:
            self._ally_values[entity_id, ally] = self._compute_ally_aura_point_value(entity_id, ally)
        return self._ally_values[entity_id, ally]

    def _compute_ally_aura_point_value(self, entity_id: EntityId, ally: EntityId) -> float:
        fight = self.fight
        temperament, order = fight.profiles[entity_id].temperament, fight.orders.get(entity_id)
        concern = temperament.caution if ally == entity_id else temperament.care
        if is_protected_by_objective(fight, ally) or (
            order and order.kind == "protect" and order.target == ally
        ):
            concern *= 2.5
        elif order and order.kind == "all out":
            concern *= 0.5
        risk = min(1.0, self.estimate_incoming_damage(ally) / get_effective_health(fight, ally))
        return self.exchange_rate * concern * (0.45 + 0.5 * (1 - self.get_health_fraction(ally)) + 0.6 * risk)

    def get_resource_cost_multiplier(self, entity_id: EntityId) -> float:
        """Return the cost factor of consumables: `thrift`, times 5 if fights follow and this one is safe."""
        fight = self.fight
        order = fight.orders.get(entity_id)
        if order and order.kind == "all out":
            return 0.2
        cost_multiplier = fight.profiles[entity_id].temperament.thrift
        return cost_multiplier * 5 if fight.fights_ahead and not self.is_side_losing() else cost_multiplier

    def estimate_aura_cost(self, entity_id: EntityId) -> float:
        """Return the cost of spending one Aura point. It stays high in a safe fight if fights follow."""
        cost_multiplier = self.get_resource_cost_multiplier(entity_id)
        return max(
            self.get_ally_aura_point_value(entity_id, entity_id) * cost_multiplier**0.5,
            (cost_multiplier - 1) * 0.75,
        )

    def may_spend_dust(self, entity_id: EntityId) -> bool:
        order = self.fight.orders.get(entity_id)
        return not order or order.kind != "save dust"

    def is_side_losing(self) -> bool:
        """Return whether enemy strength exceeds `LOSING_STRENGTH_RATIO` of ours, or an ally is defeated."""
        fight, damage_per_round = self.fight, self.estimates.damage_per_round
        allied_strength, enemy_strength = (
            sum([get_effective_health(fight, entity_id) for entity_id in side])
            * sum([damage_per_round[entity_id] for entity_id in side])
            for side in (self.allies, self.enemies)
        )
        faction = fight.get_faction(self.allies[0])
        return enemy_strength > allied_strength * LOSING_STRENGTH_RATIO or any(
            fight.get_faction(entity_id) == faction for entity_id in fight.defeat_states
        )

    def get_basic_attack_reach(self, enemy: EntityId) -> int:
        """Return the reach in squares of a monster's basic attack. Characters are assumed to be ranged."""
        monster = self.fight.monsters.get(self.fight.get_body_entity_id(enemy))
        return monster.abilities[0].reach // FEET_PER_SQUARE if monster else 12

    def has_ally_in_enemy_reach(self, enemy: EntityId) -> bool:
        """Return whether `enemy` can attack an ally without moving."""
        reach = self.get_basic_attack_reach(enemy)
        return any(self.fight.get_entity_distance(enemy, ally) <= reach for ally in self.allies)
