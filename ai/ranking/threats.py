"""A cheap estimate of the damage that enemies can deal on each square in their coming turn.

It ignores line of sight and bodies in the way, so a foe's masks change only with that foe or the terrain.
"""

from functools import lru_cache

from attrs import define

from ai.tactics.base import Tactics
from ai.tactics.monsters import estimate_effect_damage_equivalent
from engine.grid.bitboard import BOARD_MASK, FEET_PER_SQUARE, Square, SquareMask, dilate_mask
from engine.grid.footprint import get_footprint_covered_squares
from engine.grid.pathfinding import flood_fill
from engine.grid.terrain import FLIGHT_CLEARANCE, Terrain
from engine.model.abilities import Ability
from engine.model.entities import EntityId
from engine.model.state import FightState
from engine.systems.targeting import get_area_mask, is_hostile_ability

# The share of a basic attack that is left to a foe whose intent is already its basic attack.
REPEATED_ATTACK_SHARE = 0.6


@define
class Threat:
    """The coming turn of `foe`.

    Its intent deals `intent_damage` to `target` on `intent_squares`, or to anyone there if `target` is None.
    Its basic attack deals `basic_damage` to one enemy on `basic_squares`. `gains_if_empty` is set for a
    windup that rewards the foe if its area is empty.
    """

    foe: EntityId
    basic_squares: SquareMask = 0
    basic_damage: float = 0.0
    intent_squares: SquareMask = 0
    intent_damage: float = 0.0
    target: EntityId | None = None
    gains_if_empty: bool = False


@define
class Danger:
    """The damage that one character faces on one square, if every attack hits.

    `shared` is its share of the basic attacks that can also reach an ally, and `sole` the rest.
    """

    intent: float = 0.0
    area: float = 0.0
    shared: float = 0.0
    sole: float = 0.0

    @property
    def total(self) -> float:
        return self.intent + self.area + self.shared + self.sole


@lru_cache(maxsize=2048)
def _get_attackable_squares(
    terrain: Terrain, anchor: Square, size: int, move_feet: int, leap: int, reach_feet: int
) -> SquareMask:
    """Return the squares within `reach_feet` of a footprint of `size` that moves up to `move_feet`."""
    squares = flood_fill(terrain, anchor, 0, move_feet // FEET_PER_SQUARE, leap)[-1]
    if size > 1:
        squares = get_footprint_covered_squares(squares, size)
    elif reach_feet <= FEET_PER_SQUARE and leap < FLIGHT_CLEARANCE:
        mask = 0
        for height, level_squares in terrain.masks_by_height.items():
            adjacent_squares = dilate_mask(squares & level_squares)
            for other_height, other_squares in terrain.masks_by_height.items():
                if abs(height - other_height) <= FEET_PER_SQUARE:
                    mask |= adjacent_squares & other_squares
        return mask
    on_board = BOARD_MASK & (1 << terrain.non_walls.bit_length() + 64 * size) - 1
    for _ in range(reach_feet // FEET_PER_SQUARE):
        squares = dilate_mask(squares) & on_board
    return squares


def _get_squares_ability_can_hit(
    fight: FightState, foe: EntityId, ability: Ability, move_feet: int
) -> SquareMask:
    return _get_attackable_squares(
        fight.get_terrain(foe),
        fight.at[foe],
        fight.get_size(foe),
        move_feet + ability.rush if move_feet else 0,
        fight.rules.get_leap_clearance(fight, foe),
        ability.reach if ability.target == "foe" else ability.radius,
    )


def _estimate_ability_damage(ability: Ability) -> float:
    damage = ability.damage.mean
    for effect in ability.effects:
        damage += estimate_effect_damage_equivalent(effect)
    return damage


def _build_enemy_threat(tactics: Tactics, fight: FightState, foe: EntityId) -> Threat:
    threat, monster = Threat(foe), fight.monsters.get(foe)
    if fight.count_actions_left(foe) <= 0 or foe in fight.stolen_dust:
        return threat
    if monster is None:
        threat.basic_squares, threat.basic_damage = BOARD_MASK, tactics.estimates.damage_per_round[foe]
        return threat
    near_feet, far_feet = tactics.get_approach_feet(fight, foe)
    if is_hostile_ability(basic_attack := monster.abilities[0]):
        threat.basic_squares = _get_squares_ability_can_hit(fight, foe, basic_attack, near_feet)
        threat.basic_damage = _estimate_ability_damage(basic_attack)
    intent = fight.intents.get(foe)
    if intent is None or intent.ability is None or fight.health[foe] <= intent.interrupt_health:
        return threat
    if not is_hostile_ability(ability := monster.abilities[intent.ability]):
        return threat
    threat.intent_damage = _estimate_ability_damage(ability)
    if intent.ability == 0:
        threat.basic_damage *= REPEATED_ATTACK_SHARE
    if intent.aim_square is None:
        threat.target = intent.target
        threat.intent_squares = _get_squares_ability_can_hit(fight, foe, ability, far_feet)
    else:
        threat.intent_squares = get_area_mask(fight, ability, intent.aim_square, user=foe)
        threat.gains_if_empty = bool(ability.if_empty)
    return threat


class ThreatCache:
    """Keeps each foe's latest `Threat`, with every input that it depends on as its key."""

    def __init__(self, tactics: Tactics) -> None:
        self._tactics = tactics
        self._entries: dict[EntityId, tuple[object, Threat]] = {}

    def list_enemy_threats(self, fight: FightState, entity_id: EntityId) -> list[Threat]:
        """Return a threat for each enemy of `entity_id`."""
        threats = []
        for foe in fight.get_enemies(entity_id):
            intent = fight.intents.get(foe)
            key = (
                fight.turn,
                fight.at[foe],
                fight.statuses[foe],
                intent,
                intent is not None and fight.health[foe] <= intent.interrupt_health,
                foe in fight.actions_used,
                fight.terrain,
            )
            entry = self._entries.get(foe)
            if entry is None or entry[0] != key or foe in fight.actions_used:
                entry = self._entries[foe] = key, _build_enemy_threat(self._tactics, fight, foe)
            threats.append(entry[1])
        return threats


def estimate_danger_on_square(
    threats: list[Threat], entity_id: EntityId, square: Square, ally_squares: SquareMask
) -> Danger:
    """Return the danger to `entity_id` on `square`. `ally_squares` are those of its other allies."""
    danger, bit = Danger(), 1 << square
    for threat in threats:
        if threat.intent_squares & bit:
            if threat.target is None:
                danger.area += threat.intent_damage
            elif threat.target == entity_id:
                danger.intent += threat.intent_damage
        if threat.basic_squares & bit:
            if other_count := (threat.basic_squares & ally_squares).bit_count():
                danger.shared += threat.basic_damage / (1 + other_count)
            else:
                danger.sole += threat.basic_damage
    return danger
