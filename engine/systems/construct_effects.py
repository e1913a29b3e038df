"""The creation of decoys, spirits, glyphs and platforms, and what constructs do as a turn begins."""

from attrs import evolve

from engine.grid.bitboard import FEET_PER_SQUARE, Square, SquareMask, find_nearest_square, get_radius_mask
from engine.grid.board import Prop
from engine.model.abilities import Effect
from engine.model.action_context import ActionContext
from engine.model.components import Construct
from engine.model.entities import EntityId
from engine.model.events import ConstructEvent, MessageEvent
from engine.model.state import FightState
from engine.systems.damage import apply_hit, roll_damage_for_hit
from engine.systems.movement import add_props_to_board
from engine.systems.semblance_constructs import (
    RULE_ID,
    add_construct,
    apply_glyph_status,
    get_construct_squares,
    list_constructs,
    remove_construct,
    set_constructs,
)
from engine.systems.status_effects import apply_status
from engine.systems.targeting import find_closest_entity, is_untouchable

SPIRIT_SPEED_FEET = 40
PLATFORM_NAME = "platform"


def _get_free_squares(fight: FightState) -> SquareMask:
    return fight.vacant & ~get_construct_squares(fight)


def _find_free_square(fight: FightState, preferred_square: Square) -> Square:
    square = find_nearest_square(_get_free_squares(fight), preferred_square)
    return preferred_square if square is None else square


def create_decoys(
    fight: FightState, context: ActionContext, owner: EntityId, effect: Effect, until: int
) -> None:
    """Create the decoys of `effect` on the free squares nearest to `owner`, toward its closest enemy."""
    own_square, enemies = fight.at[owner], fight.get_enemies(owner)
    enemy_square = fight.at[find_closest_entity(fight, own_square, enemies)] if enemies else own_square
    for _ in range(max(1, effect.amount.flat)):
        square = find_nearest_square(_get_free_squares(fight) & get_radius_mask(own_square, 1), enemy_square)
        if square is None:
            square = _find_free_square(fight, own_square)
        add_construct(fight, context, owner, Construct("decoy", square, until, effect))


def create_glyph(
    fight: FightState, context: ActionContext, owner: EntityId, effect: Effect, centre: Square, until: int
) -> None:
    glyph = Construct("glyph", centre, until, effect)
    add_construct(fight, context, owner, glyph)
    apply_glyph_status(fight, context, owner, glyph)


def create_spirit(
    fight: FightState, context: ActionContext, owner: EntityId, effect: Effect, target: EntityId, until: int
) -> None:
    """Create a spirit beside `target`. It attacks at once, and prefers `target` if that is an enemy."""
    spirit = Construct("spirit", _find_free_square(fight, fight.at[target]), until, effect)
    add_construct(fight, context, owner, spirit)
    _run_spirit_turn(fight, context, owner, spirit, preferred_target=target)


def _run_spirit_turn(
    fight: FightState,
    context: ActionContext,
    owner: EntityId,
    spirit: Construct,
    preferred_target: EntityId | None = None,
) -> None:
    """Move `spirit` toward the closest enemy, through any terrain, and attack if it arrives beside it."""
    enemies = [enemy for enemy in fight.get_enemies(owner) if not is_untouchable(fight, enemy)]
    if not enemies:
        return
    target = find_closest_entity(fight, spirit.square, enemies)
    if preferred_target is not None and preferred_target in enemies:
        target = preferred_target
    remove_construct(fight, owner, spirit)
    squares = _get_free_squares(fight) & get_radius_mask(spirit.square, SPIRIT_SPEED_FEET // FEET_PER_SQUARE)
    square = find_nearest_square(squares & fight.get_squares_within_radius(target, 1), spirit.square)
    if square is None:
        square = find_nearest_square(squares, fight.at[target])
    spirit = evolve(spirit, square=spirit.square if square is None else square)
    set_constructs(fight, owner, [*fight.constructs.get(owner, ()), spirit])
    if not fight.get_squares_within_radius(target, 2) >> spirit.square & 1:
        return
    context.emit_event(ConstructEvent(RULE_ID, owner, "spirit", "attacks", spirit.square, target))
    if spirit.effect.amount:
        apply_hit(
            fight,
            context,
            target,
            hit=roll_damage_for_hit(context, RULE_ID, owner, amount=spirit.effect.amount),
        )
    if spirit.effect.status:
        apply_status(fight, context, RULE_ID, entity_id=target, status=spirit.effect.status, source=owner)


def activate_glyphs_and_spirits(fight: FightState, context: ActionContext) -> None:
    """As a turn begins, apply the glyphs and run the spirits of the active side."""
    for owner in list(fight.constructs):
        if fight.entity_sides[owner] == fight.active_side:
            for glyph in list_constructs(fight, owner, "glyph"):
                apply_glyph_status(fight, context, owner, glyph)
            for spirit in list_constructs(fight, owner, "spirit"):
                _run_spirit_turn(fight, context, owner, spirit)


def can_create_platform_under(fight: FightState, entity_id: EntityId) -> bool:
    """Whether a platform can appear under `entity_id`: it is neither a giant, immovable, nor on a prop."""
    return (
        entity_id not in fight.sizes
        and "steady" not in fight.statuses[entity_id]
        and not fight.terrain.raised_props >> fight.at[entity_id] & 1
    )


def raise_platform(
    fight: FightState, context: ActionContext, entity_id: EntityId, feet: int, until: int
) -> None:
    """Lift `entity_id` by `feet`, rounded down to whole squares, on a platform."""
    if can_create_platform_under(fight, entity_id):
        square, rise = fight.at[entity_id], feet // FEET_PER_SQUARE * FEET_PER_SQUARE
        top_height = fight.terrain.heights.get(square, 0) + rise
        add_props_to_board(fight, Prop("platform", PLATFORM_NAME, square, top_height=top_height, until=until))
        text = "{actor} rises {detail} ft on a platform."
        context.emit_event(MessageEvent(RULE_ID, text, entity_id, detail=str(rise), is_consequence=True))
