"""Cones and lines as square masks."""

from functools import lru_cache
from math import hypot

from engine.grid.bitboard import Square, SquareMask, decode_square, get_radius_mask, iterate_squares
from engine.grid.terrain import Terrain

_TOLERANCE = 1e-6  # includes a square whose centre is exactly on the edge


@lru_cache(maxsize=4096)
def compute_line_or_cone_mask(
    terrain: Terrain, origin: Square, aim: Square, length: int, width: int, *, is_cone: bool
) -> SquareMask:
    """Return the squares in sight of `origin` that a ray through `aim` covers.

    `length` and `width` are in squares. A cone widens linearly and reaches `width` at its far end.
    """
    (x, y), (aim_x, aim_y) = decode_square(origin), decode_square(aim)
    if origin == aim:
        return 0
    norm = hypot(aim_x - x, aim_y - y)
    unit_x, unit_y = (aim_x - x) / norm, (aim_y - y) / norm
    mask = 0
    for square in iterate_squares(get_radius_mask(origin, length) & terrain.non_walls):
        square_x, square_y = decode_square(square)
        forward = (square_x - x) * unit_x + (square_y - y) * unit_y
        sideways = abs((square_x - x) * unit_y - (square_y - y) * unit_x)
        local_width = max(1, width * min(1, forward / length)) if is_cone else width
        eye_height = max(terrain.heights.get(origin, 0), terrain.heights.get(square, 0))
        if (
            forward > _TOLERANCE
            and sideways <= local_width / 2 + _TOLERANCE
            and terrain.has_line_of_sight(origin, square, eye_height)
        ):
            mask |= 1 << square
    return mask
