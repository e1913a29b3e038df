"""Coarse estimates of where a character is safe, which limit the moves that tactics propose."""

from ai.tactics.evaluation import Evaluator, get_effective_health
from engine.grid.bitboard import Square, SquareMask
from engine.model.entities import EntityId
from engine.model.state import FightState

ASSUMED_ENEMY_SPEED_SQUARES = 7  # per turn
ALL_HITS_FACTOR = 1.25  # converts expected damage per round to the damage if every attack hits
WARD_CLEARANCE_SQUARES = 4

type ThreatArea = tuple[float, SquareMask]


def list_threat_areas(evaluator: Evaluator) -> list[ThreatArea]:
    """Return each enemy's damage per round with the squares that it can attack, most damage first."""
    fight, areas = evaluator.fight, []
    for enemy in evaluator.enemies:
        statuses = fight.statuses[enemy]
        if "stunned" not in statuses:
            radius = evaluator.get_basic_attack_reach(enemy)
            radius += 0 if "held" in statuses else ASSUMED_ENEMY_SPEED_SQUARES
            areas.append(
                (evaluator.estimates.damage_per_round[enemy], fight.get_squares_within_radius(enemy, radius))
            )
    return sorted(areas, reverse=True)


def _sum_threat_damage_on_square(areas: list[ThreatArea], square: Square) -> float:
    return sum([damage for damage, area in areas if area >> square & 1])


def is_lethal_advance(evaluator: Evaluator, entity_id: EntityId, destination: Square) -> bool:
    """Return whether the enemies that a move to `destination` adds could defeat `entity_id` in one turn."""
    fight, areas = evaluator.fight, list_threat_areas(evaluator)
    damage = _sum_threat_damage_on_square(areas, destination)
    return damage > _sum_threat_damage_on_square(areas, fight.at[entity_id]) and (
        damage * ALL_HITS_FACTOR >= get_effective_health(fight, entity_id)
    )


def exclude_newly_threatened_squares(
    evaluator: Evaluator, entity_id: EntityId, squares: SquareMask
) -> SquareMask:
    """Return those of `squares` that no enemy can attack unless it can already attack `entity_id`."""
    for _, area in list_threat_areas(evaluator):
        if not area >> evaluator.fight.at[entity_id] & 1:
            squares &= ~area
    return squares


def select_least_exposed_squares(evaluator: Evaluator, squares: SquareMask) -> SquareMask:
    """Remove each enemy's threat area from `squares`, unless no square would remain."""
    for _, area in list_threat_areas(evaluator):
        squares = squares & ~area or squares
    return squares


def is_sheltering_on_platform(fight: FightState, entity_id: EntityId) -> bool:
    """Return whether `entity_id` is on a platform that was raised against the coming enemy turn."""
    square = fight.at[entity_id]
    if not fight.terrain.raised_props >> square & 1:
        return False
    is_targeted = any(
        intent.target == entity_id and intent.ability is not None for intent in fight.intents.values()
    )
    return any(
        prop.kind == "platform"
        and prop.square == square
        and (is_targeted or prop.until == fight.get_next_turn(entity_id))
        for prop in fight.props.values()
    )


def moves_enemy_toward_ward(before: FightState, after: FightState, entity_id: EntityId) -> bool:
    """Return whether an enemy of `entity_id` is nearer its side's ward in `after`, and within clearance."""
    ward = before.objective.protected_entity
    if ward is None or ward not in before.get_allies(entity_id) or not after.is_active(ward):
        return False
    for enemy in before.get_enemies(entity_id):
        if after.is_active(enemy):
            distance = after.get_entity_distance(enemy, ward)
            if distance <= WARD_CLEARANCE_SQUARES and distance < before.get_entity_distance(enemy, ward):
                return True
    return False
