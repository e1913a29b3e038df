"""Validation of a map's markers, open ground and connectivity."""

from itertools import pairwise

from content.factories import combatants
from content.library import Library
from content.validation import limits
from content.validation.abilities import EntryErrors
from engine.grid.bitboard import FEET_PER_SQUARE, decode_square, iterate_squares
from engine.grid.board import CAPTIVE_START, EXIT, FOE_START, SCENERY_SYMBOLS, TEAM_START, THIRD_START
from engine.grid.pathfinding import flood_fill_from_goal
from engine.grid.terrain import build_terrain

MAP_MARKER_NAMES = {
    TEAM_START: "the team's start",
    FOE_START: "the foes' start",
    THIRD_START: "the third start",
    EXIT: "the exit",
    CAPTIVE_START: "the captive",
}


def validate_map(library: Library, key: str, map_id: str) -> EntryErrors:
    for marker in library.maps[map_id].scenery:
        if marker.upper() not in list(SCENERY_SYMBOLS):
            yield (
                f"{key}.scenery.{marker}",
                f"scenery stands on {' and '.join(SCENERY_SYMBOLS)} only: use one of those",
            )
    if any(low >= high for low, high in pairwise(library.maps[map_id].cars)):
        yield f"{key}.cars", "give the columns in ascending order"
    key = f"{key}.rows"
    try:
        board = combatants.build_board(library, map_id)
    except ValueError as error:
        yield key, str(error)
        return
    terrain = build_terrain(board, combatants.build_map_props(library, map_id, next(iter(library.rules))))
    for marker in (TEAM_START, FOE_START):
        if not board.get_map_symbol_mask(marker):
            yield key, f"it lacks {MAP_MARKER_NAMES[marker]}: draw at least one {marker}"
    if (open_square_count := terrain.masks_by_height.get(0, 0).bit_count()) < limits.MIN_OPEN_SQUARES:
        yield (
            key,
            f"it has {open_square_count} squares of open ground: draw at least {limits.MIN_OPEN_SQUARES}",
        )
    if start_mask := board.get_map_symbol_mask(TEAM_START):
        connected = flood_fill_from_goal(terrain, start_mask & -start_mask, FEET_PER_SQUARE)[-1]
        for marker, marker_name in MAP_MARKER_NAMES.items():
            if unreachable := board.get_map_symbol_mask(marker) & ~connected:
                x, y = decode_square(min(iterate_squares(unreachable)))
                location = f"{marker_name} ({marker}) at row {y + 1}, column {x + 1}"
                yield key, f"{location} is unreachable from the first {TEAM_START}: open a way to it"
