"""The move and vault (jump or climb) actions."""

from typing import ClassVar

from attrs import frozen

from engine.dice.rolls import Roll
from engine.grid.bitboard import FEET_PER_SQUARE, Square, SquareMask, contains_square, get_distance
from engine.model.action_context import ActionContext
from engine.model.actions import ActionPreview
from engine.model.entities import EntityId
from engine.presentation.entity_text import get_hazard_squares
from engine.roc import cool
from engine.roc.character_action import CharacterAction
from engine.roc.checks import build_action_roll, resolve_check
from engine.roc.range_and_cover import get_range_band, get_range_band_name, has_cover
from engine.roc.reachability import apply_voluntary_move, get_move_destination_squares, get_move_error
from engine.roc.state import RocFightState
from engine.systems.movement import move_entity
from engine.systems.terrain_changes import format_hazard_warning, get_fire_and_acid_squares


def _format_destination_range_band(fight: RocFightState, entity_id: EntityId, destination: Square) -> str:
    """Describe the range band and cover of `destination` relative to the nearest enemy."""
    enemy_squares = [
        fight.get_nearest_footprint_square(enemy, destination) for enemy in fight.get_enemies(entity_id)
    ]
    if not enemy_squares or not contains_square(fight.get_terrain(entity_id).standing, destination):
        return ""
    enemy_square = min(enemy_squares, key=lambda square: get_distance(square, destination))
    fight_after_move = fight.clone_state()
    fight_after_move.set_position(entity_id, destination)
    text = f"foe: {get_range_band_name(get_range_band(fight, destination, enemy_square))}"
    return f"{text}, cover" if has_cover(fight_after_move, entity_id, enemy_square) else text


@frozen
class MoveAction(CharacterAction):
    """One move. This is the only `CharacterAction` that a stat block can also take."""

    tag: ClassVar[str] = "roc.move"
    rule: ClassVar[str] = "roc.move"
    to: Square

    def get_precondition_error(self, fight: RocFightState, origin: Square) -> str | None:
        return get_move_error(fight, self.actor, self.to)

    def get_error_ignoring_action_cost(self, fight: RocFightState) -> str | None:
        if self.approach_square is not None or self.boost:
            return "a move is made on its own"
        return get_move_error(fight, self.actor, self.to)

    def get_validation_error(self, fight: RocFightState) -> str | None:
        return fight.get_action_cost_error(self.actor, 0, 1) or self.get_error_ignoring_action_cost(fight)

    def resolve_action_effect(self, fight: RocFightState, context: ActionContext) -> None:
        apply_voluntary_move(fight, context, self.actor, destination=self.to)

    def build_base_action_preview(self, fight: RocFightState) -> ActionPreview:
        entity_id, origin = self.actor, fight.at[self.actor]
        touches_hazard = fight.props and (
            contains_square(
                hazard_squares := get_hazard_squares(fight) & ~get_fire_and_acid_squares(fight), origin
            )
            or contains_square(hazard_squares, self.to)
        )
        return ActionPreview(
            f"Move {get_distance(origin, self.to) * FEET_PER_SQUARE} ft",
            self.rule,
            outcome=_format_destination_range_band(fight, entity_id, self.to),
            warning="The brambles will tear at them."
            if touches_hazard
            else format_hazard_warning(fight, entity_id, self.to),
            approach_square=self.to,
        )


def get_vault_squares(fight: RocFightState, entity_id: EntityId) -> SquareMask:
    """Return the squares that one move reaches only with a Jump or Climb check."""
    terrain = fight.terrain
    if entity_id not in fight.sheets or (not terrain.gaps and len(terrain.masks_by_height) == 1):
        return 0
    return get_move_destination_squares(
        fight, entity_id, clearance=len(fight.config.vaults) * FEET_PER_SQUARE
    ) & ~get_move_destination_squares(fight, entity_id)


@frozen
class VaultAction(CharacterAction):
    """A move across a gap or up a rise. If the check fails, the actor does not move."""

    tag: ClassVar[str] = "roc.vault"
    rule: ClassVar[str] = "roc.skill-check"
    has_roll: ClassVar[bool] = True
    to: Square

    def get_skill_name(self, fight: RocFightState) -> str:
        heights = fight.terrain.heights
        return (
            "climb"
            if heights.get(self.to, 0) - heights.get(fight.at[self.actor], 0) > FEET_PER_SQUARE
            else "jump"
        )

    def build_roll(self, fight: RocFightState) -> Roll:
        """Return the check. Its difficulty depends on the largest unavoidable rise or gap on the path."""
        entity_id, config = self.actor, fight.config
        difficulty = config.vaults[-1]
        for squares, vault_difficulty in enumerate(config.vaults, 1):
            if contains_square(
                get_move_destination_squares(fight, entity_id, clearance=squares * FEET_PER_SQUARE), self.to
            ):
                difficulty = vault_difficulty
                break
        return build_action_roll(
            fight,
            entity_id,
            config.skills[self.get_skill_name(fight)],
            threshold=(difficulty, ()),
            boost=self.boost,
        )

    def get_precondition_error(self, fight: RocFightState, origin: Square) -> str | None:
        if self.approach_square is not None:
            return "a move is made on its own"
        if contains_square(get_vault_squares(fight, self.actor), self.to):
            return None
        return get_move_error(fight, self.actor, self.to) or "nothing to jump or climb on the way"

    def resolve_action_effect(self, fight: RocFightState, context: ActionContext) -> None:
        entity_id, skill = self.actor, self.get_skill_name(fight)
        if resolve_check(
            fight,
            context,
            self.rule,
            kind="check",
            roll=self.build_roll(fight),
            entity_id=entity_id,
            target=None,
            label=f"tries to {skill}",
        ).success:
            fight.vaulted_entities += (entity_id,)
            move_entity(
                fight, context, "roc.move", entity_id=entity_id, destination=self.to, verb=f"{skill}s"
            )

    def build_base_action_preview(self, fight: RocFightState) -> ActionPreview:
        entity_id, roll = self.actor, self.build_roll(fight)
        can_earn_cool_on_hit = (
            cool.can_earn_cool(fight, entity_id, "vertical")
            and fight.count_actions_left(entity_id) > 1
            and fight.count_major_actions_left(entity_id)
        )
        feet = get_distance(fight.at[entity_id], self.to) * FEET_PER_SQUARE
        return ActionPreview(
            f"{self.get_skill_name(fight).capitalize()} {feet} ft",
            self.rule,
            odds=roll.chance,
            outcome=_format_destination_range_band(fight, entity_id, self.to),
            detail=str(roll),
            badges=("+Cool on a hit",) if can_earn_cool_on_hit else (),
            warning=format_hazard_warning(fight, entity_id, self.to),
            approach_square=self.to,
        )
