"""The state of a fight: entities are integers, and each kind of component has a table."""

from typing import Annotated, Literal, Self

from attrs import Factory, define, field, frozen
from cattrs import override

from engine.grid.bitboard import Square, SquareMask, contains_square, get_distance, get_radius_mask
from engine.grid.board import Board, Prop
from engine.grid.footprint import clamp_to_footprint, get_anchors_overlapping_squares, get_footprint_mask
from engine.grid.large_footprint_terrain import build_giant_terrain
from engine.grid.terrain import Terrain, build_terrain
from engine.model.abilities import Ability
from engine.model.actions import Action, Question, Step
from engine.model.body_parts import PartLink
from engine.model.components import (
    ArmedReaction,
    BondedPair,
    Construct,
    Intent,
    Loadout,
    MaxVitals,
    Monster,
    PendingArrival,
    Profile,
    StolenDust,
    TeammateOrder,
)
from engine.model.entities import EntityId
from engine.model.events import DefeatState
from engine.model.goals import BonusStatus
from engine.model.ruleset import CombatRules
from engine.model.scenario import Objective, Side
from engine.model.statuses import Status, StatusName
from engine.serialization.tagged import Tagged

FLIGHT_ALTITUDE_FEET = 10


@frozen
class FightOutcome:
    """`result` is from the player's point of view. `winner` is the winning faction, if any."""

    result: Literal["Victory", "Defeat", "Draw"]
    reason: str
    winner: int | None


@define(slots=False, kw_only=True, eq=False)
class FightState(Tagged):
    """The state shared by all rulesets. Each adds its own tables in a subclass.

    Table values and non-table fields are immutable: replace them, never mutate them. That includes an
    entity's dict of statuses. `turn` counts the sides' turns from 0, in the sequence `turn_order`.
    `ready_entities` are the active side's entities that have not finished. `due` is the intent action that
    must be executed next. Move an entity with `set_position`, which updates the masks `occupied` and `vacant`
    (the squares on which a move may end). `actions_used` counts the actions of this turn, and is empty
    between turns. `at` holds the anchor (the top left square) of each entity's footprint.
    """

    title: str
    board: Board
    objective: Objective
    sides: tuple[Side, ...]
    fights_ahead: int = 0
    conserves_dust: bool = False
    pairs: tuple[BondedPair, ...] = ()
    turn_order: Annotated[tuple[int, ...], override(rename="order")] = ()
    turn: int = -1
    ready_entities: Annotated[tuple[EntityId, ...], override(rename="ready")] = ()
    stack: tuple[Step, ...] = ()
    question: Question | None = None
    due: Action | None = None
    outcome: FightOutcome | None = None
    next_entity: int = 0
    bonus_status: BonusStatus = "open"

    profiles: dict[EntityId, Profile] = Factory(dict)
    entity_sides: Annotated[dict[EntityId, int], override(rename="side")] = Factory(dict)
    at: dict[EntityId, Square] = Factory(dict)
    limits: dict[EntityId, MaxVitals] = Factory(dict)
    aura: dict[EntityId, int] = Factory(dict)
    health: dict[EntityId, int] = Factory(dict)
    statuses: dict[EntityId, dict[str, Status]] = Factory(dict)
    defeat_states: Annotated[dict[EntityId, DefeatState], override(rename="fates")] = Factory(dict)
    loadouts: Annotated[dict[EntityId, Loadout], override(rename="kits")] = Factory(dict)
    monsters: dict[EntityId, Monster] = Factory(dict)
    phases: dict[EntityId, int] = Factory(dict)
    cooldowns: dict[EntityId, tuple[int, ...]] = Factory(dict)
    intents: dict[EntityId, Intent] = Factory(dict)
    arrivals: dict[EntityId, PendingArrival] = Factory(dict)
    orders: dict[EntityId, TeammateOrder] = Factory(dict)
    props: dict[EntityId, Prop] = Factory(dict)
    parts: dict[EntityId, PartLink] = Factory(dict)
    pending_part_breaks: tuple[EntityId, ...] = ()
    actions_used: Annotated[dict[EntityId, int], override(rename="acted")] = Factory(dict)
    stolen_dust: dict[EntityId, StolenDust] = Factory(dict)  # by thief
    pending_deaths: dict[EntityId, Square] = Factory(dict)  # unresolved death triggers, with their squares
    countdown_starts: dict[EntityId, int] = Factory(dict)  # the first round of a monster with a round trigger
    reactions: dict[EntityId, tuple[ArmedReaction, ...]] = Factory(dict)  # no value is empty
    constructs: dict[EntityId, tuple[Construct, ...]] = Factory(dict)  # by owner; no value is empty
    copied_abilities: dict[EntityId, Ability] = Factory(dict)  # in effect while the entity is `copying`

    # Derived, so never saved. `attach_ruleset` rebuilds them.
    rules: CombatRules[Self] = field(init=False, repr=False)
    actions_per_turn: int = field(init=False, repr=False)
    terrain: Terrain = field(init=False, repr=False)
    occupied: SquareMask = field(default=0, init=False, repr=False)
    vacant: SquareMask = field(init=False, repr=False)
    sizes: dict[EntityId, int] = field(factory=dict, init=False, repr=False)  # only those above 1
    _allies: tuple[tuple[EntityId, ...], ...] = field(init=False, repr=False)
    _enemies: tuple[tuple[EntityId, ...], ...] = field(init=False, repr=False)
    _enemy_masks: dict[int, SquareMask] = field(init=False, repr=False)

    def attach_ruleset(self, rules: CombatRules[Self]) -> None:
        self.rules, self.actions_per_turn = rules, rules.actions_per_turn
        self.rebuild_terrain()
        self.rebuild_entity_indexes()

    def rebuild_terrain(self) -> None:
        """Recompute `terrain` and `vacant`. Call this after `props` changes."""
        self.terrain = build_terrain(
            self.board, tuple([prop for prop in self.props.values() if prop.kind != "hazard"])
        )
        self.vacant = self.terrain.floor & ~self.occupied

    def rebuild_entity_indexes(self) -> None:
        """Recompute the ally, enemy and occupancy indexes after an entity spawns, is defeated or leaves."""
        sides, at, defeat_states = self.sides, self.at, self.defeat_states
        self.sizes = {
            entity_id: monster.size for entity_id, monster in self.monsters.items() if monster.size > 1
        }
        self._attach_parts_to_bodies()
        footprints = {
            entity_id: self.get_footprint(entity_id) for entity_id in at if entity_id not in self.parts
        }
        active_entities = [
            (entity_id, sides[self.entity_sides[entity_id]].faction)
            for entity_id in footprints
            if entity_id not in defeat_states
        ]
        self._allies = tuple(
            [
                tuple([entity_id for entity_id, faction in active_entities if faction == side.faction])
                for side in sides
            ]
        )
        self._enemies = tuple(
            [
                tuple([entity_id for entity_id, faction in active_entities if faction != side.faction])
                for side in sides
            ]
        )
        self._enemy_masks = {
            side: sum([footprints[entity_id] for entity_id in foes])
            for side, foes in enumerate(self._enemies)
        }
        self.occupied = sum(footprints.values())
        self.vacant = self.terrain.floor & ~self.occupied

    def _attach_parts_to_bodies(self) -> None:
        """Give each part its body's position and size, or no position if either is defeated or absent."""
        for part_id, link in self.parts.items():
            if link.body in self.sizes:
                self.sizes[part_id] = self.sizes[link.body]
            if self.health[part_id] and self.is_active(link.body):
                self.at[part_id] = self.at[link.body]
            else:
                self.at.pop(part_id, None)

    def set_position(self, entity_id: EntityId, destination: Square) -> None:
        """Move `entity_id` and update the masks. Two entities may share a square during a swap."""
        changed_squares = self.get_footprint(entity_id) ^ self.get_footprint(entity_id, destination)
        self.at[entity_id] = destination
        if self.parts:
            self._attach_parts_to_bodies()
        self.occupied ^= changed_squares
        self.vacant ^= changed_squares & self.terrain.floor
        for side, enemies in enumerate(self._enemies):
            if entity_id in enemies:
                self._enemy_masks[side] ^= changed_squares

    def clone_state(self) -> Self:
        clone = object.__new__(type(self))
        clone.__dict__ = {
            name: value.copy() if type(value) is dict else value for name, value in self.__dict__.items()
        }
        return clone

    def push_steps(self, *steps: Step) -> None:
        """Push `steps` so that they execute in the given order, before any already on the stack."""
        self.stack += steps[::-1]

    def pop_step(self) -> Step:
        step = self.stack[-1]
        self.stack = self.stack[:-1]
        return step

    @property
    def round(self) -> int:
        return max(0, self.turn) // len(self.sides) + 1

    @property
    def active_side(self) -> int:
        """The side whose turn it is."""
        return self.turn_order[self.turn % len(self.turn_order)]

    def get_current_or_next_turn(self, entity_id: EntityId) -> int:
        """Return the current turn number if the side of `entity_id` is active, or else that of its next."""
        side_index = self.turn_order.index(self.entity_sides[entity_id])
        return self.turn + (side_index - self.turn) % len(self.turn_order)

    def get_next_turn(self, entity_id: EntityId) -> int:
        """Return the number of the first turn of the side of `entity_id` after the current turn."""
        turn = self.get_current_or_next_turn(entity_id)
        return turn if turn > self.turn else turn + len(self.turn_order)

    def get_name(self, entity_id: EntityId) -> str:
        return self.profiles[entity_id].name if entity_id in self.profiles else self.props[entity_id].name

    def get_faction(self, entity_id: EntityId) -> int:
        return self.sides[self.entity_sides[entity_id]].faction

    def is_monster(self, entity_id: EntityId) -> bool:
        """Whether `entity_id` has a stat block."""
        return entity_id in self.monsters

    def is_character(self, entity_id: EntityId) -> bool:
        """Whether `entity_id` has a character sheet. A prop is neither a character nor a monster."""
        return entity_id in self.loadouts

    def get_square(self, entity_id: EntityId) -> Square:
        """Return the position of a combatant or a prop."""
        return self.at[entity_id] if entity_id in self.at else self.props[entity_id].square

    def count_actions_left(self, entity_id: EntityId) -> int:
        action_count = self.actions_per_turn - self.actions_used.get(entity_id, 0)
        if statuses := self.statuses[entity_id]:
            if "down" in statuses or (
                "stunned" in statuses and self.is_restricted_by_status(entity_id, "stunned")
            ):
                return 0
            if "inert" in statuses:
                return 0
            if "quick" in statuses:
                action_count += statuses["quick"].amount
            if "staggered" in statuses:
                return max(0, action_count - self.is_restricted_by_status(entity_id, "staggered"))
        return action_count

    def is_active(self, entity_id: EntityId) -> bool:
        return entity_id in self.at and entity_id not in self.defeat_states

    def get_allies(self, entity_id: EntityId) -> tuple[EntityId, ...]:
        """Return the active entities of the faction of `entity_id`, including itself."""
        return self._allies[self.entity_sides[entity_id]]

    def get_enemies(self, entity_id: EntityId) -> tuple[EntityId, ...]:
        """Return the active entities of all factions other than that of `entity_id`."""
        return self._enemies[self.entity_sides[entity_id]]

    def get_enemies_and_their_parts(self, entity_id: EntityId) -> tuple[EntityId, ...]:
        """Return the enemies of `entity_id`, followed by their unbroken parts."""
        enemies = self._enemies[self.entity_sides[entity_id]]
        if not self.parts:
            return enemies
        return (
            *enemies,
            *(part_id for part_id, link in self.parts.items() if link.body in enemies and part_id in self.at),
        )

    def get_body_entity_id(self, entity_id: EntityId) -> EntityId:
        """Return the body of the part `entity_id`, or `entity_id` itself if it is not a part."""
        return self.parts[entity_id].body if entity_id in self.parts else entity_id

    def get_status_amount(self, entity_id: EntityId, status: StatusName) -> int:
        active_status = self.statuses[entity_id].get(status)
        return active_status.amount if active_status else 0

    def is_restricted_by_status(self, entity_id: EntityId, status: StatusName) -> bool:
        """Whether `status` restricts the coming turn of `entity_id`.

        A status applied during the entity's own turn takes effect in its next.
        """
        active_status = self.statuses[entity_id].get(status)
        return (
            active_status is not None
            and not active_status.since == self.turn == self.get_current_or_next_turn(entity_id)
        )

    def is_flying(self, entity_id: EntityId) -> bool:
        statuses = self.statuses[entity_id]
        return "flying" in statuses and "grounded" not in statuses and "held" not in statuses

    def get_elevation(self, entity_id: EntityId, square: Square) -> int:
        height = (self.get_terrain(entity_id) if self.sizes else self.terrain).heights.get(square, 0)
        return (
            height + FLIGHT_ALTITUDE_FEET
            if "flying" in self.statuses[entity_id] and self.is_flying(entity_id)
            else height
        )

    def get_enemy_squares(self, entity_id: EntityId) -> SquareMask:
        """Return the squares of the active enemies of `entity_id`."""
        return self._enemy_masks[self.entity_sides[entity_id]]

    def get_blocked_squares(self, entity_id: EntityId) -> SquareMask:
        """Return the anchors that `entity_id` cannot move through."""
        if "burrowing" in self.statuses[entity_id]:
            return 0
        squares = self._enemy_masks[self.entity_sides[entity_id]]
        return (
            get_anchors_overlapping_squares(squares, self.sizes[entity_id])
            if entity_id in self.sizes
            else squares
        )

    def find_occupant(self, square: Square) -> EntityId | None:
        return next(
            (entity_id for entity_id in self.at if contains_square(self.get_footprint(entity_id), square)),
            None,
        )

    def get_size(self, entity_id: EntityId) -> int:
        return self.sizes.get(entity_id, 1)

    def get_footprint(self, entity_id: EntityId, anchor: Square | None = None) -> SquareMask:
        """Return the squares that `entity_id` covers at `anchor`, which defaults to its position."""
        if anchor is None:
            anchor = self.at[entity_id]
        return get_footprint_mask(anchor, self.sizes[entity_id]) if entity_id in self.sizes else 1 << anchor

    def get_nearest_footprint_square(self, entity_id: EntityId, square: Square) -> Square:
        """Return the square of the footprint of `entity_id` that is nearest to `square`."""
        anchor = self.at[entity_id]
        return (
            clamp_to_footprint(square, anchor, self.sizes[entity_id]) if entity_id in self.sizes else anchor
        )

    def get_closest_footprint_square_pair(
        self, entity_id: EntityId, target: EntityId, anchor: Square | None = None
    ) -> tuple[Square, Square]:
        """Return the closest pair of squares of `entity_id` (at `anchor`, if given) and of `target`."""
        if anchor is None:
            anchor = self.at[entity_id]
        target_square = self.get_nearest_footprint_square(target, anchor)
        if entity_id in self.sizes:
            return clamp_to_footprint(target_square, anchor, self.sizes[entity_id]), target_square
        return anchor, target_square

    def get_entity_distance(self, entity_id: EntityId, target: EntityId, anchor: Square | None = None) -> int:
        """Return the distance in squares between the footprints of `entity_id` (at `anchor`) and `target`."""
        if self.sizes:
            return get_distance(*self.get_closest_footprint_square_pair(entity_id, target, anchor))
        return get_distance(self.at[entity_id] if anchor is None else anchor, self.at[target])

    def get_squares_within_radius(
        self, target: EntityId, radius: int, mover: EntityId | None = None
    ) -> SquareMask:
        """Return the anchors at which `mover` (one square if None) is within `radius` squares of `target`."""
        if not self.sizes:
            return get_radius_mask(self.at[target], radius)
        squares = get_footprint_mask(self.at[target], self.get_size(target), radius)
        return squares if mover is None else get_anchors_overlapping_squares(squares, self.get_size(mover))

    def get_terrain(self, entity_id: EntityId) -> Terrain:
        """Return the terrain on which the anchor of `entity_id` moves."""
        size = self.sizes.get(entity_id)
        return build_giant_terrain(self.terrain, size) if size else self.terrain

    def get_vacant_squares(self, entity_id: EntityId) -> SquareMask:
        """Return the anchors on which a move of `entity_id` may end, which exclude its current one."""
        if entity_id not in self.sizes:
            return self.vacant
        anchors, occupied = self.get_terrain(entity_id).standing, self.occupied
        if entity_id in self.at:
            anchors &= ~(1 << self.at[entity_id])
            occupied &= ~self.get_footprint(entity_id)
        return anchors & ~get_anchors_overlapping_squares(occupied, self.sizes[entity_id])
