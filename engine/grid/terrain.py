"""Terrain derived from a board and its props: heights, line of sight and legal steps."""

from functools import lru_cache

from engine.grid.bitboard import (
    FEET_PER_SQUARE,
    ROW_STRIDE,
    Square,
    SquareMask,
    get_line_of_sight_masks,
    iterate_squares,
)
from engine.grid.board import COVER, GAP, HEIGHTS_BY_SYMBOL, MAP_SYMBOLS, STAIRS, WALL, Board, Prop

FLIGHT_CLEARANCE = 999  # a `leap` value that clears everything but walls
# In each pair, a step from any square of the first mask may enter the second.
type StepTransitions = tuple[tuple[SquareMask, SquareMask], ...]


class Terrain:
    """Derived from `board` and `props`. It is immutable, so clones of a fight share it."""

    def __init__(self, board: Board, props: tuple[Prop, ...]) -> None:
        self.walls = board.get_map_symbol_mask(WALL)
        self.non_walls = board.get_map_symbol_mask("".join(sorted(MAP_SYMBOLS - {WALL})))
        self.gaps = board.get_map_symbol_mask(GAP)
        self.stairs = board.get_map_symbol_mask(STAIRS)
        self.obstacles = self.walls | board.get_map_symbol_mask(COVER)
        self.heights = dict(_build_height_map(board))
        masks_by_height: dict[int, int] = {}
        for symbol, height in HEIGHTS_BY_SYMBOL.items():
            masks_by_height[height] = masks_by_height.get(height, 0) | board.get_map_symbol_mask(symbol)
        for prop in props:
            bit = 1 << prop.square
            masks_by_height[self.heights.get(prop.square, 0)] &= ~bit
            if prop.kind == "scenery":
                self.obstacles |= bit
            else:
                self.heights[prop.square] = prop.top_height
                masks_by_height[prop.top_height] = masks_by_height.get(prop.top_height, 0) | bit
                self.gaps &= ~bit
                self.stairs &= ~bit
        self.masks_by_height = {height: mask for height, mask in sorted(masks_by_height.items()) if mask}
        self.floor = sum(self.masks_by_height.values())
        gaps = self.gaps
        self.gap_edges = (gaps << 1 | gaps >> 1 | gaps << ROW_STRIDE | gaps >> ROW_STRIDE) & self.floor
        self._platforms = sum(1 << prop.square for prop in props if prop.kind == "platform")
        self.barriers = sum({1 << prop.square for prop in props if prop.kind == "barrier"})
        self.raised_props = self.barriers | self._platforms
        # Where a move can end, and where a push causes a fall. `GiantTerrain` has different masks.
        self.standing, self.unsupported = self.floor, self.gaps
        self._opaque_masks: dict[int, int] = {}
        self._transitions: dict[int, StepTransitions] = {}
        self._max_useful_leap: int | None = None

    def get_sight_blocking_mask(self, eye_height: int) -> SquareMask:
        """Return the squares that block a line of sight whose higher end is at `eye_height` feet."""
        if eye_height not in self._opaque_masks:
            higher = sum(
                mask for height, mask in self.masks_by_height.items() if height > eye_height + FEET_PER_SQUARE
            )
            self._opaque_masks[eye_height] = self.walls | higher & ~self._platforms
        return self._opaque_masks[eye_height]

    @property
    def max_useful_leap(self) -> int:
        """The highest rise or widest gap in feet. A longer leap reaches no additional squares."""
        if self._max_useful_leap is None:
            self._max_useful_leap = self._compute_max_useful_leap()
        return self._max_useful_leap

    def _compute_max_useful_leap(self) -> int:
        max_feet = max(self.masks_by_height, default=0) - min(self.masks_by_height, default=0)
        for step in (1, ROW_STRIDE):
            gap_squares, feet = self.floor << step & self.gaps, FEET_PER_SQUARE
            while gap_squares:
                if gap_squares << step & self.floor:
                    max_feet = max(max_feet, feet)
                gap_squares, feet = gap_squares << step & self.gaps, feet + FEET_PER_SQUARE
        return max_feet

    def has_line_of_sight(self, start: Square, end: Square, eye_height: int) -> bool:
        opaque = self._opaque_masks.get(eye_height) or self.get_sight_blocking_mask(eye_height)
        rounded_up, rounded_down = (
            get_line_of_sight_masks(start, end) if start < end else get_line_of_sight_masks(end, start)
        )
        return not rounded_up & opaque or not rounded_down & opaque

    def is_line_on_level_ground(self, start: Square, end: Square) -> bool:
        """Whether the straight line from `start` to `end` crosses only floor of the height of `start`."""
        line = get_line_of_sight_masks(start, end)[0] | 1 << end
        return line & self.masks_by_height.get(self.heights.get(start, 0), 0) == line

    def get_movement_transitions(self, leap: int) -> StepTransitions:
        if leap not in self._transitions:
            self._transitions[leap] = (
                ((self.non_walls, self.non_walls),)
                if leap == FLIGHT_CLEARANCE
                else self._build_walking_transitions(leap)
            )
        return self._transitions[leap]

    def _build_walking_transitions(self, leap: int) -> StepTransitions:
        def get_squares_up_to(limit: int) -> SquareMask:
            return sum(mask for height, mask in self.masks_by_height.items() if height <= limit)

        sources: dict[int, int] = {}
        for height, mask in self.masks_by_height.items():
            for source, destinations in (
                (
                    mask & ~self.stairs,
                    get_squares_up_to(height + leap)
                    | get_squares_up_to(height + FEET_PER_SQUARE) & self.stairs,
                ),
                (mask & self.stairs, get_squares_up_to(height + max(leap, FEET_PER_SQUARE))),
            ):
                if source:
                    sources[destinations] = sources.get(destinations, 0) | source
        return tuple((source, destinations) for destinations, source in sources.items())


@lru_cache(maxsize=64)
def _build_height_map(board: Board) -> dict[int, int]:
    return {
        square: height
        for symbol, height in HEIGHTS_BY_SYMBOL.items()
        if height
        for square in iterate_squares(board.get_map_symbol_mask(symbol))
    }


@lru_cache(maxsize=256)
def build_terrain(board: Board, props: tuple[Prop, ...]) -> Terrain:
    return Terrain(board, props)
