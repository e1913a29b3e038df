"""Squares as integers and sets of squares as bit masks, with the same encoding on every board."""

from collections.abc import Iterator
from functools import cache, lru_cache

Square = int  # `y * ROW_STRIDE + x`
SquareMask = int  # bit n is set if square n is in the set

ROW_STRIDE = 64
# The last column stays empty, so a shifted mask never wraps into the next row.
MAX_BOARD_SIZE = ROW_STRIDE - 1
FEET_PER_SQUARE = 5
_FIRST_COLUMN_MASK = sum(1 << ROW_STRIDE * row for row in range(MAX_BOARD_SIZE))
BOARD_MASK = (_FIRST_COLUMN_MASK << MAX_BOARD_SIZE) - _FIRST_COLUMN_MASK  # every square of the largest board


def encode_square(x: int, y: int) -> Square:
    return y * ROW_STRIDE + x


def decode_square(square: Square) -> tuple[int, int]:
    return square & MAX_BOARD_SIZE, square >> 6


def get_distance(start: Square, end: Square) -> int:
    """Return the Chebyshev distance in squares: a diagonal step counts as one."""
    delta_x = (start & MAX_BOARD_SIZE) - (end & MAX_BOARD_SIZE)
    delta_y = (start >> 6) - (end >> 6)
    if delta_x < 0:  # comparisons are faster than calls of `abs` and `max`
        delta_x = -delta_x
    if delta_y < 0:
        delta_y = -delta_y
    return delta_x if delta_x > delta_y else delta_y


def contains_square(mask: SquareMask, square: Square) -> bool:
    return square >= 0 and mask >> square & 1 == 1


def iterate_squares(mask: SquareMask) -> Iterator[Square]:
    while mask:
        square = mask.bit_length() - 1
        yield square
        mask ^= 1 << square


def dilate_mask(mask: SquareMask) -> SquareMask:
    """Return `mask` plus all adjacent squares. Callers must intersect the result with the board."""
    mask |= mask << 1 | mask >> 1
    return mask | mask << ROW_STRIDE | mask >> ROW_STRIDE


@lru_cache(maxsize=16384)
def get_radius_mask(centre: Square, radius: int) -> SquareMask:
    x, y = decode_square(centre)
    left, right = max(0, x - radius), min(MAX_BOARD_SIZE - 1, x + radius)
    top, bottom = max(0, y - radius), min(MAX_BOARD_SIZE - 1, y + radius)
    if left > right or top > bottom:
        return 0
    column = _FIRST_COLUMN_MASK >> ROW_STRIDE * (MAX_BOARD_SIZE - (bottom - top + 1))
    return (column << right + 1) - (column << left) << ROW_STRIDE * top


def iterate_squares_by_distance(mask: SquareMask, centre: Square, min_distance: int = 0) -> Iterator[Square]:
    """Yield the squares of `mask` by distance from `centre`, with ties broken by Manhattan distance.

    `min_distance` skips the smaller radii; no square of `mask` may be nearer than that.
    """
    x, y = centre & MAX_BOARD_SIZE, centre >> 6
    for radius in range(min_distance, ROW_STRIDE):
        if ring := mask & get_radius_mask(centre, radius):
            mask ^= ring
            sort_keys = []
            while ring:
                square = ring.bit_length() - 1
                ring ^= 1 << square
                sort_keys.append((abs((square & MAX_BOARD_SIZE) - x) + abs((square >> 6) - y), -square))
            sort_keys.sort()
            for _, negated in sort_keys:
                yield -negated
        if not mask:
            return


def find_nearest_square(mask: SquareMask, centre: Square) -> Square | None:
    return next(iterate_squares_by_distance(mask, centre), None)


def get_compass_direction(origin: Square, target: Square) -> int:
    """Return the square offset of the compass direction closest to the line from `origin` to `target`."""
    (x, y), (end_x, end_y) = decode_square(origin), decode_square(target)
    length = get_distance(origin, target) or 1
    return encode_square(round((end_x - x) / length), round((end_y - y) / length))


@lru_cache(maxsize=32768)
def get_line_of_sight_masks(start: Square, end: Square) -> tuple[SquareMask, SquareMask]:
    """Return the squares strictly between `start` and `end`: one mask for each way of rounding a tie."""
    (x, y), (end_x, end_y) = decode_square(start), decode_square(end)
    corner = encode_square(min(x, end_x), min(y, end_y))
    rounded_up, rounded_down = _rasterize_line(start - corner, end - corner)
    return rounded_up << corner, rounded_down << corner


@cache
def _rasterize_line(start: Square, end: Square) -> tuple[SquareMask, SquareMask]:
    """Compute `get_line_of_sight_masks` for a line translated to the board's top left corner."""
    (x, y), (end_x, end_y) = decode_square(start), decode_square(end)
    length = get_distance(start, end)
    rounded_up = rounded_down = 0
    for step in range(1, length):
        scaled_x = 2 * (x * length + (end_x - x) * step) + length
        scaled_y = 2 * (y * length + (end_y - y) * step) + length
        rounded_up |= 1 << encode_square(scaled_x // (2 * length), scaled_y // (2 * length))
        rounded_down |= 1 << encode_square((scaled_x - 1) // (2 * length), (scaled_y - 1) // (2 * length))
    return rounded_up, rounded_down


def format_coordinates(square: Square) -> str:
    """Return `square` as the 1-based `COLUMN,ROW` that the player reads and types."""
    return ",".join(str(part + 1) for part in decode_square(square))
