"""Builds the map's scene from a fight."""

from collections.abc import Iterable

from content.library import Library
from engine.grid.bitboard import Square, SquareMask, contains_square, decode_square, find_nearest_square
from engine.grid.board import Board
from engine.model.entities import EntityId
from engine.model.hero_identity import EMBLEM_GLYPHS
from engine.model.state import FightState
from engine.presentation.presenter import get_presenter
from engine.systems.body_parts import get_map_symbol_square, list_body_parts
from engine.systems.objectives import get_objective_goal_squares
from tui.theme.map_cells import (
    MapHighlights,
    build_ground_cells,
    format_construct_map_symbol,
    format_entity_map_symbol,
    get_entity_style_role,
)
from tui.widgets.gauges import combine_vital_gauges
from tui.widgets.map_drawing.scene import Emphasis, Figure, MapLine, MapScene, PartMark


def find_biome_name(library: Library, board: Board) -> str:
    """Appearance is not saved with a fight, so a map that is no longer installed has the default biome."""
    return next((entry.biome for entry in library.maps.values() if entry.name == board.name), "")


def find_foe_pixel_art(library: Library, foe_id: str) -> tuple[str, ...]:
    return library.figures[foe_id].rows if foe_id in library.figures else ()


def _get_entity_highlight_kind(entity_id: EntityId, highlights: MapHighlights) -> Emphasis:
    if entity_id == highlights.actor:
        return "actor"
    return "target" if entity_id == highlights.target else ""


def _get_grapple_badge(fight: FightState, entity_id: EntityId) -> str:
    hold = get_presenter(fight).get_maintained_grapple(fight, entity_id)
    if hold is None:
        return ""
    return "^" if hold.is_ride else "§"


def _build_construct_figures(fight: FightState) -> dict[EntityId, Figure]:
    """Return a figure for each decoy and spirit on an empty square. The keys are negative."""
    figures = [
        Figure(
            decode_square(construct.square),
            format_construct_map_symbol(fight, owner, construct.kind),
            get_entity_style_role(fight, owner),
            kind=fight.profiles[owner].kind if construct.kind == "decoy" else "grimm",
        )
        for owner, constructs in fight.constructs.items()
        for construct in constructs
        if construct.kind != "glyph" and not contains_square(fight.occupied, construct.square)
    ]
    return {-1 - index: figure for index, figure in enumerate(figures)}


def build_entity_map_figure(
    library: Library, fight: FightState, entity_id: EntityId, highlights: MapHighlights
) -> Figure:
    """Return the figure of `entity_id`, which must be on the board and not be a part."""
    anchor, profile = fight.at[entity_id], fight.profiles[entity_id]
    parts = tuple(
        PartMark(
            decode_square(offset),
            format_entity_map_symbol(fight, part_id),
            _get_entity_highlight_kind(part_id, highlights),
        )
        for part_id in list_body_parts(fight, entity_id)
        if part_id in fight.at and (offset := get_map_symbol_square(fight, part_id) - anchor)
    )
    is_anchor_part_targeted = highlights.target in list_body_parts(fight, entity_id) and not any(
        part.emphasis for part in parts
    )
    return Figure(
        decode_square(anchor),
        format_entity_map_symbol(fight, entity_id),
        get_entity_style_role(fight, entity_id),
        kind=profile.kind,
        size=fight.get_size(entity_id),
        gauge=combine_vital_gauges(get_presenter(fight).build_status_panel(fight, entity_id).gauges),
        emphasis=_get_entity_highlight_kind(entity_id, highlights)
        or ("target" if is_anchor_part_targeted else ""),
        is_fallen=entity_id in fight.defeat_states,
        art=find_foe_pixel_art(library, profile.id),
        parts=parts,
        emblem=EMBLEM_GLYPHS[profile.emblem] if profile.emblem else "",
        badge=_get_grapple_badge(fight, entity_id) or ("+" if "charged" in fight.statuses[entity_id] else ""),
    )


def build_fight_map_scene(
    library: Library,
    fight: FightState,
    highlights: MapHighlights,
    *,
    threat_mask: SquareMask = 0,
    lines: Iterable[MapLine] = (),
    focus_squares: tuple[Square, ...] = (),
) -> MapScene:
    return MapScene(
        fight.board,
        build_ground_cells(fight, highlights, threat_mask),
        figures=_build_construct_figures(fight)
        | {
            entity_id: build_entity_map_figure(library, fight, entity_id, highlights)
            for entity_id in fight.at
            if entity_id not in fight.parts
        },
        biome=find_biome_name(library, fight.board),
        lines=tuple(lines),
        cursor=highlights.cursor,
        ping_squares=highlights.ping_squares,
        focus_squares=focus_squares,
        goal_square=find_nearest_square(
            get_objective_goal_squares(fight), focus_squares[-1] if focus_squares else 0
        ),
    )
