"""Chooses destination squares for characters, under either ruleset."""

from ai.ideas import Idea, Motive
from ai.tactics import escort, motives, objectives, stall_prevention, threat_exposure
from ai.tactics.evaluation import Evaluator, get_effective_health
from ai.tactics.movement_orders import has_movement_order
from engine.grid.bitboard import (
    BOARD_MASK,
    FEET_PER_SQUARE,
    Square,
    SquareMask,
    contains_square,
    find_nearest_square,
    get_radius_mask,
)
from engine.model.entities import EntityId
from engine.places import (
    find_square_toward,
    furthest,
    get_anchors_in_melee_reach,
    get_ground_targeted_intent_squares,
)
from engine.presentation.entity_text import get_hazard_squares


def has_fall_back_order(evaluator: Evaluator, entity_id: EntityId) -> bool:
    order = evaluator.fight.orders.get(entity_id)
    return order is not None and order.kind == "fall back"


def is_barred_from_approaching(evaluator: Evaluator, entity_id: EntityId) -> bool:
    """Whether an order or a platform keeps `entity_id` from approaching a target."""
    fight = evaluator.fight
    if fight.props and threat_exposure.is_sheltering_on_platform(fight, entity_id):
        return True
    return entity_id in fight.orders and (
        has_fall_back_order(evaluator, entity_id) or has_movement_order(fight, entity_id)
    )


def get_threatened_or_hazard_squares(evaluator: Evaluator, entity_id: EntityId) -> SquareMask:
    """Return the squares that are threatened or hazardous for `entity_id`."""
    fight = evaluator.fight
    hazard_squares = get_hazard_squares(fight) if fight.props else 0
    return (
        get_ground_targeted_intent_squares(fight, entity_id)
        | hazard_squares
        | objectives.get_objective_hazard_squares(fight, entity_id)
    )


def get_unsafe_squares(evaluator: Evaluator, entity_id: EntityId) -> SquareMask:
    """Return the marked squares and, if `entity_id` holds a safe platform, every square off it."""
    fight, marked_squares = evaluator.fight, get_threatened_or_hazard_squares(evaluator, entity_id)
    if (
        fight.props
        and entity_id not in fight.orders
        and threat_exposure.is_sheltering_on_platform(fight, entity_id)
    ):
        own_bit = 1 << fight.at[entity_id]
        return marked_squares if marked_squares & own_bit else BOARD_MASK & ~own_bit
    return marked_squares


def must_leave_square(evaluator: Evaluator, entity_id: EntityId) -> bool:
    """Return whether a marked area, the objective or an order will move `entity_id` off its square."""
    fight = evaluator.fight
    squares = get_threatened_or_hazard_squares(
        evaluator, entity_id
    ) | objectives.get_squares_missing_deadline(fight, entity_id)
    return contains_square(squares, fight.at[entity_id]) or has_fall_back_order(evaluator, entity_id)


def get_objective_squares(evaluator: Evaluator, entity_id: EntityId) -> SquareMask:
    """Return the squares that `entity_id` must reach for the objective, or 0."""
    fight = evaluator.fight
    return objectives.get_destination_and_deadline(fight, entity_id)[0]


def find_approach_move(
    evaluator: Evaluator, entity_id: EntityId, squares: SquareMask
) -> tuple[Square, EntityId] | None:
    """Return the square in `squares` that best approaches an enemy, and that enemy."""
    fight = evaluator.fight
    order = fight.orders.get(entity_id)
    focus_target = (
        fight.get_body_entity_id(order.target)
        if order and order.kind == "focus" and order.target is not None
        else None
    )
    for enemy in sorted(
        evaluator.enemies,
        key=lambda enemy: (
            enemy != focus_target,
            enemy not in fight.objective.targets,
            fight.get_entity_distance(entity_id, enemy),
        ),
    )[:2]:
        if fight.get_entity_distance(entity_id, enemy) <= 1:
            break
        for goal in (
            get_anchors_in_melee_reach(fight, entity_id, enemy),
            fight.get_squares_within_radius(enemy, 3),
        ):
            if (destination := find_square_toward(fight, entity_id, squares, goal=goal)) is not None:
                return destination, enemy
    return None


def _find_survivable_approach(
    evaluator: Evaluator, entity_id: EntityId, squares: SquareMask, move_action_count: int
) -> tuple[Square, EntityId] | None:
    """Return `find_approach_move`, shortened if `entity_id` has no action left and could fall there."""
    fight, approach = evaluator.fight, find_approach_move(evaluator, entity_id, squares)
    if (
        approach
        and fight.count_actions_left(entity_id) <= move_action_count
        and not stall_prevention.is_past_last_support_round(fight)
        and threat_exposure.is_lethal_advance(evaluator, entity_id, approach[0])
    ):
        return find_approach_move(
            evaluator,
            entity_id,
            threat_exposure.exclude_newly_threatened_squares(evaluator, entity_id, squares),
        )
    return approach


def _get_melee_threat_squares(
    evaluator: Evaluator, entity_id: EntityId, *, include_all_enemies: bool
) -> SquareMask:
    """Return the squares in reach of melee enemies that target `entity_id`, or of all melee enemies."""
    fight, mask = evaluator.fight, 0
    for enemy in evaluator.enemies:
        intent, statuses = fight.intents.get(enemy), fight.statuses[enemy]
        if evaluator.get_basic_attack_reach(enemy) > 2 or "stunned" in statuses:
            continue
        if include_all_enemies or (intent and intent.target == entity_id and intent.aim_square is None):
            mask |= fight.get_squares_within_radius(
                enemy, 1 if "held" in statuses else threat_exposure.ASSUMED_ENEMY_SPEED_SQUARES + 1
            )
    return mask


def _get_squares_sharing_blast_with_ally(evaluator: Evaluator, entity_id: EntityId) -> SquareMask:
    fight, radius = evaluator.fight, 0
    for foe, intent in fight.intents.items():
        if intent.ability is not None and intent.aim_square is None and foe in evaluator.enemies:
            ability = fight.monsters[foe].abilities[intent.ability]
            radius = max(
                radius,
                ability.radius // FEET_PER_SQUARE
                if ability.target == "foe" and ability.shape == "burst"
                else 0,
            )
    mask = 0
    for ally in evaluator.allies if radius else ():
        mask |= get_radius_mask(fight.at[ally], radius) if ally != entity_id else 0
    return mask


def _list_avoided_areas(
    evaluator: Evaluator, entity_id: EntityId, preferred_range_feet: int
) -> list[tuple[SquareMask, Motive]]:
    """Return the areas that `entity_id` prefers to leave, in descending priority."""
    fight, areas = evaluator.fight, []
    caution = fight.profiles[entity_id].temperament.caution
    feared_damage = evaluator.estimate_incoming_damage(entity_id) * caution * 1.5
    is_endangered = feared_damage >= get_effective_health(fight, entity_id)
    if is_endangered or (preferred_range_feet > FEET_PER_SQUARE and caution >= 0.75):
        squares = _get_melee_threat_squares(evaluator, entity_id, include_all_enemies=False)
        areas.append((squares, motives.KEEP_AWAY))
    if is_endangered:
        squares = _get_melee_threat_squares(evaluator, entity_id, include_all_enemies=True)
        areas.append((squares, motives.KEEP_AWAY))
    areas.append((_get_squares_sharing_blast_with_ally(evaluator, entity_id), motives.SPREAD))
    return areas


def _propose_move_out_of_areas(
    evaluator: Evaluator, entity_id: EntityId, squares: SquareMask, areas: list[tuple[SquareMask, Motive]]
) -> Idea | None:
    """Return the shortest move out of `areas`, skipping any area that would exclude every square."""
    fight = evaluator.fight
    own_square = fight.at[entity_id]
    candidates, move_motive = squares | 1 << own_square, None
    for area, motive in areas:
        if narrowed := candidates & ~area:
            move_motive = move_motive or (None if narrowed >> own_square & 1 else motive)
            candidates = narrowed
    if move_motive is None or (destination := find_nearest_square(candidates, own_square)) is None:
        return None
    score = evaluator.estimate_incoming_damage(entity_id) * 0.3 + (8 if move_motive is motives.EVADE else 1)
    return Idea(fight.rules.move(entity_id, destination), score, move_motive)


def propose_reposition(
    evaluator: Evaluator,
    entity_id: EntityId,
    squares: SquareMask,
    *,
    preferred_range_feet: int,
    is_idle: bool,
    move_action_count: int = 1,
) -> Idea | None:
    """Return the best move to one of `squares`, or None to stay.

    `is_idle` means that no attack is available. `move_action_count` is the cost of the move in actions.
    """
    fight = evaluator.fight
    own_square, order = fight.at[entity_id], fight.orders.get(entity_id)
    if not squares or (order and has_movement_order(fight, entity_id)):
        return None
    unsafe_squares = get_unsafe_squares(evaluator, entity_id)
    safe_squares = squares & ~unsafe_squares or (
        squares if contains_square(unsafe_squares, own_square) else 0
    )
    is_falling_back = has_fall_back_order(evaluator, entity_id)
    if is_falling_back:
        destination = furthest(fight, entity_id, safe_squares | 1 << own_square & ~unsafe_squares)
        if destination is None:
            return None
        if destination != own_square:
            return Idea(fight.rules.move(entity_id, destination), 100, motives.FALL_BACK)
    objective_squares = get_objective_squares(evaluator, entity_id)
    if objective_move := escort.propose_objective_move(
        evaluator, entity_id, safe_squares, goal_squares=objective_squares
    ):
        return objective_move
    if order and order.kind == "protect" and order.target is not None and order.target != entity_id:
        goal = get_radius_mask(fight.at[order.target], 2)
        if (destination := find_square_toward(fight, entity_id, safe_squares, goal=goal)) is not None:
            return Idea(
                fight.rules.move(entity_id, destination), 1, motives.STAY_CLOSE, target_id=order.target
            )
    holds_position = objective_squares or entity_id == fight.objective.protected_entity or is_falling_back
    if (
        is_idle
        and not holds_position
        and (approach := _find_survivable_approach(evaluator, entity_id, safe_squares, move_action_count))
    ):
        destination, enemy = approach
        return Idea(fight.rules.move(entity_id, destination), 1, motives.CLOSE_IN, target_id=enemy)
    areas = [(unsafe_squares, motives.EVADE)]
    if not is_idle and not objective_squares and not (order and order.kind in ("all out", "protect")):
        areas += _list_avoided_areas(evaluator, entity_id, preferred_range_feet)
    return _propose_move_out_of_areas(evaluator, entity_id, squares, areas=areas)
