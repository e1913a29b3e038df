"""The turn of `brawler`: weapon attacks, and the moves and transformations that they need."""

from ai.tactics import positioning
from ai.tactics.d6 import attacks
from ai.tactics.evaluation import Evaluator, get_effective_health
from engine.d6 import combo, movement
from engine.d6.attack import AttackAction, forecast_hit_damage
from engine.d6.equipment import PickUpWeaponAction
from engine.d6.state import D6FightState
from engine.model.actions import Action
from engine.model.entities import EntityId
from engine.systems.common_actions import EndTurnAction

TRANSFORM_GAIN_RATIO = 2.5


def _estimate_damage_fraction_of_health(fight: D6FightState, attack: AttackAction) -> float:
    """Return the expected damage of `attack` as a fraction of its target's remaining health."""
    damage = forecast_hit_damage(fight, (attack.get_damage(fight),), attack.target).effective_mean
    return attack.build_roll(fight).chance * damage / max(1.0, get_effective_health(fight, attack.target))


def _estimate_weapon_transform_cost(fight: D6FightState, evaluator: Evaluator, attack: AttackAction) -> float:
    """Return the gain that justifies forgoing `attack`: a typical attack, or less if this one is weak."""
    damage = _estimate_damage_fraction_of_health(fight, attack) * get_effective_health(fight, attack.target)
    return min(evaluator.estimates.damage_per_round[attack.actor] / 2, TRANSFORM_GAIN_RATIO * damage)


def choose_basic_action(fight: D6FightState, evaluator: Evaluator, entity_id: EntityId) -> Action:
    reachable_attacks = [
        attacks.add_move_to_weapon_favoured_square(fight, attack, 0)
        for foe in evaluator.targets
        if (attack := combo.plan_attack(fight, entity_id, foe))
    ]
    if fight.count_actions_left(entity_id) > 0 and evaluator.enemies:
        if "disarmed" in fight.statuses[entity_id]:
            return PickUpWeaponAction(entity_id)
        viable_attacks = [attack for attack in reachable_attacks if attack.build_roll(fight).chance]
        transform_idea = attacks.propose_weapon_transform(
            fight,
            evaluator,
            entity_id,
            is_idle=not viable_attacks,
            estimate_rounds=attacks.estimate_rounds_left_with_resistance,
        )
        best_attack = max(
            viable_attacks,
            key=lambda attack: _estimate_damage_fraction_of_health(fight, attack),
            default=None,
        )
        if transform_idea and (
            best_attack is None
            or transform_idea.score > _estimate_weapon_transform_cost(fight, evaluator, best_attack)
        ):
            return transform_idea.action
        if best_attack:
            return best_attack
    squares = 0 if reachable_attacks else movement.get_reachable_squares(fight, entity_id)
    approach = positioning.find_approach_move(evaluator, entity_id, squares) if squares else None
    return movement.MoveAction(entity_id, approach[0]) if approach else EndTurnAction(entity_id)
