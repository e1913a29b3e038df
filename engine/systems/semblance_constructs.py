"""Decoys and glyphs, and the table that they share with spirits. A construct does not occupy its square."""

from engine.grid.bitboard import Square, SquareMask, get_radius_mask
from engine.model.abilities import Effect
from engine.model.action_context import ActionContext
from engine.model.components import Construct, ConstructKind
from engine.model.entities import EntityId
from engine.model.events import ConstructEvent
from engine.model.state import FightState
from engine.model.statuses import BUFFS, TRAITS
from engine.systems.status_effects import apply_status

RULE_ID = "house.constructs"
GLYPH_RADIUS_SQUARES = 1
MAX_CONSTRUCT_COUNTS: frozendict[ConstructKind, int] = frozendict({"decoy": 3, "spirit": 1, "glyph": 2})


def list_constructs(fight: FightState, owner: EntityId, kind: ConstructKind) -> list[Construct]:
    """Return the constructs of `owner` that are of `kind`, oldest first."""
    return [construct for construct in fight.constructs.get(owner, ()) if construct.kind == kind]


def set_constructs(fight: FightState, owner: EntityId, constructs: list[Construct]) -> None:
    if constructs:
        fight.constructs[owner] = tuple(constructs)
    else:
        fight.constructs.pop(owner, None)


def remove_construct(fight: FightState, owner: EntityId, construct: Construct) -> None:
    constructs = list(fight.constructs[owner])
    constructs.remove(construct)
    set_constructs(fight, owner, constructs)


def add_construct(fight: FightState, context: ActionContext, owner: EntityId, construct: Construct) -> None:
    """Add `construct`. If `owner` has `MAX_CONSTRUCT_COUNTS` of its kind, it replaces the oldest."""
    existing = list_constructs(fight, owner, construct.kind)
    if len(existing) >= MAX_CONSTRUCT_COUNTS[construct.kind]:
        remove_construct(fight, owner, existing[0])
    set_constructs(fight, owner, [*fight.constructs.get(owner, ()), construct])
    context.emit_event(ConstructEvent(RULE_ID, owner, construct.kind, "created", construct.square))


def expire_constructs(fight: FightState) -> None:
    for owner, constructs in list(fight.constructs.items()):
        set_constructs(fight, owner, [construct for construct in constructs if construct.until > fight.turn])


def get_construct_squares(fight: FightState) -> SquareMask:
    """Return the squares of all decoys and spirits."""
    squares = 0
    for constructs in fight.constructs.values():
        for construct in constructs:
            if construct.kind != "glyph":
                squares |= 1 << construct.square
    return squares


def find_decoy_square(fight: FightState, entity_id: EntityId) -> Square | None:
    """Return the square of the decoy that takes the next attack aimed at `entity_id`, or None."""
    decoys = list_constructs(fight, entity_id, "decoy") if entity_id in fight.constructs else []
    return decoys[0].square if decoys else None


def destroy_decoy(
    fight: FightState, context: ActionContext, owner: EntityId, attacker: EntityId | None
) -> bool:
    """Destroy the oldest decoy of `owner`. Return False if it has none."""
    decoys = list_constructs(fight, owner, "decoy")
    if decoys:
        remove_construct(fight, owner, decoys[0])
        context.emit_event(ConstructEvent(RULE_ID, owner, "decoy", "destroyed", decoys[0].square, attacker))
    return bool(decoys)


def get_glyph_squares(fight: FightState, centre: Square) -> SquareMask:
    return get_radius_mask(centre, GLYPH_RADIUS_SQUARES) & fight.terrain.non_walls


def is_beneficial_glyph(effect: Effect) -> bool:
    """Whether the glyph of `effect` affects its owner's allies. Otherwise it affects the enemies."""
    return effect.status in BUFFS or effect.status in TRAITS


def list_glyph_targets(fight: FightState, owner: EntityId, effect: Effect, centre: Square) -> list[EntityId]:
    """Return the entities that a glyph of `effect` at `centre` affects."""
    squares = get_glyph_squares(fight, centre)
    candidates = fight.get_allies(owner) if is_beneficial_glyph(effect) else fight.get_enemies(owner)
    return [entity_id for entity_id in candidates if squares & fight.get_footprint(entity_id)]


def apply_glyph_status(
    fight: FightState,
    context: ActionContext,
    owner: EntityId,
    glyph: Construct,
    only_entity: EntityId | None = None,
) -> None:
    """Apply the status of `glyph` to those on it who lack it, or only to `only_entity` if that is given."""
    effect = glyph.effect
    assert effect.status
    for entity_id in list_glyph_targets(fight, owner, effect, glyph.square):
        if only_entity in (None, entity_id) and effect.status not in fight.statuses[entity_id]:
            next_turn = fight.get_next_turn(entity_id)
            apply_status(
                fight,
                context,
                RULE_ID,
                entity_id=entity_id,
                status=effect.status,
                until=next_turn - 1 if is_beneficial_glyph(effect) else next_turn,
                amount=effect.amount.flat,
                source=owner,
            )


def apply_glyphs_after_move(fight: FightState, context: ActionContext, entity_id: EntityId) -> None:
    for owner in fight.constructs:
        for glyph in list_constructs(fight, owner, "glyph"):
            apply_glyph_status(fight, context, owner, glyph, only_entity=entity_id)
