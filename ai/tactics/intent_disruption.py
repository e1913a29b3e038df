"""Measures an action's effect on the monsters' next turn by simulating it on a clone."""

from collections.abc import Sequence

from attrs import evolve

from ai.tactics.effect_utility import estimate_ability_utility
from ai.tactics.evaluation import Evaluator
from ai.tactics.monsters import estimate_effect_damage_equivalent
from ai.tactics.threat_exposure import moves_enemy_toward_ward
from engine.dice.amount import Amount
from engine.model.abilities import Ability, Effect
from engine.model.actions import Action
from engine.model.entities import EntityId
from engine.model.state import FightState
from engine.offers import simulate_action_success
from engine.systems.intents import plan_intent_action
from engine.systems.monster_abilities import (
    MonsterAbilityAction,
    get_ability_readiness_error,
    plan_ability_action,
)
from engine.systems.targeting import is_hostile_ability

_DISPLACING_VERBS = ("push", "pull", "swap", "gather", "teleport")
_DISABLING_STATUSES = {"held", "disarmed", "confused", "charmed", "stunned", "blinded"}


def _find_basic_attack(fight: FightState, foe: EntityId) -> MonsterAbilityAction | None:
    if not get_ability_readiness_error(fight, foe, 0):
        for target in sorted(fight.get_enemies(foe), key=lambda enemy: fight.get_entity_distance(foe, enemy))[
            :2
        ]:
            if plan := plan_ability_action(fight, foe, 0, target=target):
                return plan
    return None


def _estimate_foe_turn_cost(evaluator: Evaluator, fight: FightState, user: EntityId, foe: EntityId) -> float:
    """Return the cost to the allies of the intent of `foe` and of its fallback basic attack."""
    if not fight.is_active(foe):
        return 0
    intent = fight.intents.get(foe)
    intended_action = plan_intent_action(fight, foe, intent) if intent and intent.aim_square is None else None
    plans = [intended_action] if isinstance(intended_action, MonsterAbilityAction) else []
    if not plans or plans[0].ability:
        plans += filter(None, [_find_basic_attack(fight, foe)])
    cost = 0.0
    for plan in plans:
        ability = fight.monsters[foe].abilities[plan.ability]
        for victim in plan.list_targets(fight) if is_hostile_ability(ability) else ():
            if victim in evaluator.allies:
                odds, damage = fight.rules.forecast_monster_attack(fight, foe, ability, victim)
                cost += (
                    odds
                    * (damage.mean + sum(map(estimate_effect_damage_equivalent, ability.effects)))
                    * evaluator.get_ally_aura_point_value(user, victim)
                )
    return cost


def simulate_intent_disruption_utility(
    evaluator: Evaluator, action: Action, foes: Sequence[EntityId]
) -> float:
    """Return the utility of the damage that a successful `action` prevents from, and deals to, `foes`."""
    fight_before, user = evaluator.fight, action.actor
    foes = [foe for foe in foes if foe not in evaluator.allies]  # an area may include a protected structure
    fight_after = simulate_action_success(fight_before, action)
    evaluator.simulated_outcomes.append((action, fight_after))
    if moves_enemy_toward_ward(fight_before, fight_after, user):
        return 0
    damage_prevented = sum(
        [
            _estimate_foe_turn_cost(evaluator, fight_before, user, foe=foe)
            - _estimate_foe_turn_cost(evaluator, fight_after, user, foe=foe)
            for foe in foes
        ]
    )
    damage_dealt = sum(
        [
            (fight_before.health[foe] - fight_after.health[foe]) * evaluator.get_target_priority(user, foe)
            for foe in foes
        ]
    )
    return damage_prevented * fight_before.profiles[user].temperament.guile + damage_dealt


def _is_displacing_or_disabling_effect(effect: Effect) -> bool:
    return effect.on == "target" and (
        effect.verb in _DISPLACING_VERBS or (effect.verb == "status" and effect.status in _DISABLING_STATUSES)
    )


def endangers_ward(fight: FightState, action: Action, ability: Ability) -> bool:
    """Return whether the legal `action`, which uses `ability`, moves an enemy toward the side's ward."""
    return (
        fight.objective.protected_entity is not None
        and any(effect.verb in _DISPLACING_VERBS for effect in ability.effects)
        and moves_enemy_toward_ward(fight, simulate_action_success(fight, action), action.actor)
    )


def simulate_or_estimate_ability_utility(
    evaluator: Evaluator, action: Action, ability: Ability, victims: Sequence[EntityId], estimate: float
) -> float:
    """Return a simulated utility if `ability` moves or disables monsters, otherwise `estimate`."""
    fight = evaluator.fight
    foes = [victim for victim in victims if fight.is_monster(victim) and victim in evaluator.enemies]
    if not foes or not any(map(_is_displacing_or_disabling_effect, ability.effects)):
        return estimate
    other_effects = tuple(
        [
            effect
            for effect in ability.effects
            if not _is_displacing_or_disabling_effect(effect) and effect.verb != "deal"
        ]
    )
    other_utility = estimate_ability_utility(
        evaluator, action.actor, evolve(ability, damage=Amount(), effects=other_effects), victims=victims
    )
    return simulate_intent_disruption_utility(evaluator, action, foes) + other_utility
