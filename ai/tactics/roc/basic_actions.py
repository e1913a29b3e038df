"""The turn of `brawler`: attacks without Dust, and the moves and reloads that they need."""

from ai.tactics import positioning
from ai.tactics.evaluation import Evaluator, get_effective_health
from ai.tactics.roc import attacks, support
from engine.model.actions import Action
from engine.model.entities import EntityId
from engine.roc import auto_move
from engine.roc.attack import AttackAction
from engine.roc.equipment import ReloadAction
from engine.roc.movement import MoveAction
from engine.roc.reachability import get_move_destination_squares
from engine.roc.state import RocFightState
from engine.systems.common_actions import EndTurnAction

RELOAD_DAMAGE_RATIO = 2  # an empty weapon is reloaded if a shot would deal this multiple of the best attack


def _estimate_damage_fraction_of_health(fight: RocFightState, attack: AttackAction) -> float:
    """Return the expected damage of `attack` as a fraction of its target's remaining health."""
    damage = attack.forecast_damage(fight, attack.build_roll(fight)).effective_mean
    if attack.approach_square is not None and fight.count_actions_left(
        attack.actor
    ) <= fight.count_major_actions_left(attack.actor):
        damage /= 2  # the move replaces a second attack
    return damage / max(1.0, get_effective_health(fight, attack.target))


def choose_basic_action(fight: RocFightState, evaluator: Evaluator, entity_id: EntityId) -> Action:
    actions_left = fight.count_actions_left(entity_id)
    if not actions_left or not evaluator.enemies:
        return EndTurnAction(entity_id)
    if "disarmed" in fight.statuses[entity_id] and not (
        recovery := auto_move.plan_weapon_recovery(fight, entity_id)
    ).get_validation_error(fight):
        return recovery
    if not fight.count_major_actions_left(entity_id):
        return EndTurnAction(entity_id)
    squares, reload = (
        get_move_destination_squares(fight, entity_id),
        ReloadAction(entity_id, fight.loaded[entity_id]),
    )
    candidates = [
        attack
        for foe in evaluator.targets
        for attack in attacks.list_basic_attacks(
            fight, entity_id, foe, squares=squares if actions_left > 1 else 0
        )
    ]
    best_attack = max(
        candidates, key=lambda attack: _estimate_damage_fraction_of_health(fight, attack), default=None
    )
    if not fight.capacity[entity_id] and (
        best_attack is None
        or _estimate_damage_fraction_of_health(fight, AttackAction(entity_id, best_attack.target, "ranged"))
        > RELOAD_DAMAGE_RATIO * _estimate_damage_fraction_of_health(fight, best_attack)
    ):
        return reload
    if best_attack:
        return best_attack
    if approach := positioning.find_approach_move(evaluator, entity_id, squares):
        return MoveAction(entity_id, approach[0])
    if crossing := support.propose_obstacle_crossing(fight, evaluator, entity_id):
        return crossing.action
    return reload if reload.get_reload_capacity_gain(fight) else EndTurnAction(entity_id)
