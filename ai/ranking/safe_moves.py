"""Moves to safer squares, which the ranker weighs against the ideas of the tactics."""

from ai.ideas import Idea, Motive
from ai.ranking.decision_context import Situation
from ai.tactics import motives, objectives, positioning
from engine.grid.bitboard import Square, SquareMask, find_nearest_square
from engine.grid.pathfinding import flood_fill_from_goal
from engine.model.entities import EntityId
from engine.model.state import FightState
from engine.places import furthest

# After this round only a character at high risk retreats, so that no fight becomes an endless chase.
LAST_RETREAT_ROUND = 8
HIGH_RISK = 0.8
MAX_RETREAT_AURA, DAMAGE_AVOIDED_PER_AURA = 3, 2.5
CONSERVING_COST_MULTIPLIER = 2


def _filter_safe_squares(situation: Situation, entity_id: EntityId, squares: SquareMask) -> SquareMask:
    """Return those of `squares` that are not unsafe and do not set back the objective."""
    fight = situation.fight
    if not squares:
        return 0
    squares &= ~positioning.get_unsafe_squares(situation.evaluator, entity_id)
    goal_squares, last_round = objectives.get_destination_and_deadline(fight, entity_id)
    if not goal_squares:
        return squares
    if last_round and objectives.is_protected_by_objective(fight, entity_id):
        return squares & ~objectives.get_squares_missing_deadline(fight, entity_id)
    return squares & _get_squares_no_further_from_goal(fight, entity_id, goal_squares)


def _get_squares_no_further_from_goal(
    fight: FightState, entity_id: EntityId, goal_squares: SquareMask
) -> SquareMask:
    leap, bit = fight.rules.get_leap_clearance(fight, entity_id), 1 << fight.at[entity_id]
    for layer in flood_fill_from_goal(fight.terrain, goal_squares, leap):
        if layer & bit:
            return layer
    return 0


def _exclude_damaging_areas(squares: SquareMask, areas: list[tuple[float, SquareMask]]) -> SquareMask:
    """Remove each `(damage, area)` from `squares`, most damage first, unless no square would remain."""
    for _, area in sorted(areas, reverse=True):
        squares = squares & ~area or squares
    return squares


def _find_aura_paid_retreat_square(
    situation: Situation,
    entity_id: EntityId,
    intent_areas: list[tuple[float, SquareMask]],
    free_danger: float,
) -> Square | None:
    """Return a square that costs Aura to reach, if it is much safer than `free_danger`, the best for free."""
    fight = situation.fight
    max_aura = min(MAX_RETREAT_AURA, fight.aura[entity_id] - 1, int(free_danger / DAMAGE_AVOIDED_PER_AURA))
    if max_aura <= 0 or not (
        squares := situation.tactics.get_squares_reachable_with_aura(fight, entity_id, max_aura)
    ):
        return None
    if situation.evaluator.get_resource_cost_multiplier(entity_id) >= CONSERVING_COST_MULTIPLIER:
        return None
    areas = intent_areas + [(threat.basic_damage / 2, threat.basic_squares) for threat in situation.threats]
    squares = _exclude_damaging_areas(_filter_safe_squares(situation, entity_id, squares), areas)
    if not squares:
        return None
    damage_avoided = free_danger - situation.get_danger_on_square(entity_id, squares.bit_length() - 1).total
    return (
        find_nearest_square(squares, fight.at[entity_id])
        if damage_avoided >= DAMAGE_AVOIDED_PER_AURA
        else None
    )


def list_retreat_ideas(situation: Situation, favourite: Idea, *, is_exhaustive: bool) -> list[Idea]:
    """Return moves beyond the intents on the actor, beyond basic attacks too, and far from all enemies.

    If `favourite` is a retreat, they share its utility, so that only their squares decide between them.
    """
    entity_id, is_evading = favourite.action.actor, favourite.motive is motives.EVADE
    score = favourite.score if favourite.motive in (motives.EVADE, motives.KEEP_AWAY, motives.SPREAD) else 0
    fight, risk = situation.fight, situation.get_danger_fraction_of_health(entity_id)
    if not risk or (fight.round > LAST_RETREAT_ROUND and risk < HIGH_RISK):
        return []
    free_squares = fight.rules.reachable(fight, entity_id)
    allowed_squares = _filter_safe_squares(situation, entity_id, free_squares)
    origin, threats = fight.at[entity_id], situation.threats
    intent_areas = [
        (threat.intent_damage, threat.intent_squares)
        for threat in threats
        if threat.intent_damage and threat.target in (None, entity_id)
    ]
    squares = _exclude_damaging_areas(allowed_squares | 1 << origin, intent_areas)
    safest_squares = _exclude_damaging_areas(
        squares, [(threat.basic_damage, threat.basic_squares) for threat in threats]
    )
    destinations: dict[Square | None, Motive] = {origin: motives.END_TURN}
    if not safest_squares >> origin & 1:
        destinations[find_nearest_square(safest_squares, origin)] = motives.KEEP_AWAY
    if squares != safest_squares and not squares >> origin & 1:
        destinations.setdefault(find_nearest_square(squares, origin), motives.SPOIL_INTENT)
    least_danger = situation.get_danger_on_square(entity_id, safest_squares.bit_length() - 1).total
    if (
        square := _find_aura_paid_retreat_square(situation, entity_id, intent_areas, least_danger)
    ) is not None:
        destinations.setdefault(square, motives.PAID_RETREAT)
    if allowed_squares and (is_exhaustive or risk >= HIGH_RISK):
        destinations.setdefault(furthest(fight, entity_id, safest_squares), motives.KEEP_AWAY)
    return [
        Idea(fight.rules.move(entity_id, square), score, motives.EVADE if is_evading else motive)
        for square, motive in destinations.items()
        if square is not None and square != origin
    ]


def propose_cautious_approach(situation: Situation, approach: Idea) -> Idea | None:
    """Return a shorter version of the move `approach`, which stays out of the reach of basic attacks."""
    fight, entity_id = situation.fight, approach.action.actor
    if fight.round > LAST_RETREAT_ROUND:
        return None
    areas = [(threat.basic_damage, threat.basic_squares) for threat in situation.threats]
    allowed_squares = _filter_safe_squares(situation, entity_id, fight.rules.reachable(fight, entity_id))
    squares = _exclude_damaging_areas(allowed_squares | 1 << fight.at[entity_id], areas)
    move = positioning.find_approach_move(situation.evaluator, entity_id, squares & fight.vacant)
    if move is None:
        return None
    return Idea(fight.rules.move(entity_id, move[0]), approach.score, motives.WAIT_OUT_OF_REACH, move[1])
