"""Terrain for the movement of a footprint larger than one square."""

from functools import lru_cache

from engine.grid.bitboard import FEET_PER_SQUARE, ROW_STRIDE, iterate_squares
from engine.grid.footprint import (
    get_anchors_enclosed_by_squares,
    get_anchors_overlapping_squares,
    get_footprint_mask,
)
from engine.grid.terrain import StepTransitions, Terrain


class GiantTerrain(Terrain):
    """A view of `terrain` in which each square is the anchor of a footprint of `size`, for pathfinding.

    A footprint can stop (`standing`) where it overlaps no wall, barrier or platform and has at least `size`
    squares of ground, which includes cover and scenery. Its height is that of its lowest ground. A path
    (`floor`) also includes anchors at which it does not fit, so that it can squeeze through a narrow pass.
    """

    def __init__(self, terrain: Terrain, size: int) -> None:
        self.walls, self.non_walls, self.obstacles = terrain.walls, terrain.non_walls, terrain.obstacles
        self.barriers, self.raised_props = terrain.barriers, terrain.raised_props
        self._platforms, self._opaque_masks = terrain._platforms, terrain._opaque_masks
        self._transitions, self._max_useful_leap = {}, None
        self._extra_climb_feet = (size - 1) * FEET_PER_SQUARE
        ground = terrain.non_walls & ~terrain.gaps & ~terrain.raised_props
        fitting = get_anchors_enclosed_by_squares(terrain.non_walls & ~terrain.raised_props, size)
        self.standing, self.heights, self.masks_by_height = 0, {}, {}
        blocked = get_anchors_overlapping_squares(terrain.barriers, size)
        for anchor in iterate_squares((ground | fitting) & ~blocked):
            bit, support = 1 << anchor, get_footprint_mask(anchor, size) & ground
            if fitting & bit and support.bit_count() >= size:
                self.standing |= bit
            elif not ground & bit:
                continue
            height = min(terrain.heights.get(square, 0) for square in iterate_squares(support))
            self.heights[anchor] = height
            self.masks_by_height[height] = self.masks_by_height.get(height, 0) | bit
        self.floor = sum(self.masks_by_height.values())
        self.unsupported = fitting & ~self.standing
        self.stairs = get_anchors_overlapping_squares(terrain.stairs, size) & self.floor
        gaps = self.gaps = terrain.gaps & ~self.floor
        self.gap_edges = (gaps << 1 | gaps >> 1 | gaps << ROW_STRIDE | gaps >> ROW_STRIDE) & self.floor

    def _build_walking_transitions(self, leap: int) -> StepTransitions:
        return super()._build_walking_transitions(leap + self._extra_climb_feet)


build_giant_terrain = lru_cache(maxsize=64)(GiantTerrain)
