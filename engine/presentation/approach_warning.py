"""The warning for an action whose automatic move gives up a platform or a friendly glyph."""

from engine.grid.bitboard import Square, contains_square
from engine.model.entities import EntityId
from engine.model.state import FightState
from engine.systems.semblance_constructs import get_glyph_squares, is_beneficial_glyph, list_constructs


def _is_on_platform(fight: FightState, square: Square) -> bool:
    return any(prop.kind == "platform" and prop.square == square for prop in fight.props.values())


def _collect_glyph_statuses(fight: FightState, entity_id: EntityId, square: Square) -> set[str | None]:
    """Return the statuses that friendly glyphs give to `entity_id` at `square`."""
    return {
        glyph.effect.status
        for owner in fight.constructs
        if fight.get_faction(owner) == fight.get_faction(entity_id)
        for glyph in list_constructs(fight, owner, "glyph")
        if is_beneficial_glyph(glyph.effect)
        and contains_square(get_glyph_squares(fight, glyph.square), square)
    }


def format_approach_warning(fight: FightState, entity_id: EntityId, destination: Square) -> str:
    """Return what `entity_id` leaves by moving to `destination`, or "" if it leaves nothing."""
    start, names = fight.at[entity_id], []
    if _is_on_platform(fight, start) and not _is_on_platform(fight, destination):
        names.append("the platform")
    if _collect_glyph_statuses(fight, entity_id, start) - _collect_glyph_statuses(
        fight, entity_id, destination
    ):
        names.append("the glyph")
    return f"Moves {fight.get_name(entity_id)} off {' and '.join(names)}." if names else ""
