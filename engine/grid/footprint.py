"""Square footprints. A footprint is `size` squares a side, and its anchor is its top left square."""

from functools import lru_cache

from engine.grid.bitboard import (
    ROW_STRIDE,
    Square,
    SquareMask,
    decode_square,
    encode_square,
    get_radius_mask,
)

MAX_SIZE = 3


@lru_cache(maxsize=4096)
def get_footprint_mask(anchor: Square, size: int, radius: int = 0) -> SquareMask:
    """Return the squares within `radius` squares of the footprint. A `radius` of 0 gives the footprint."""
    return get_footprint_covered_squares(get_radius_mask(anchor, radius), size)


def get_footprint_covered_squares(anchors: SquareMask, size: int) -> SquareMask:
    """Return the union of the footprints at `anchors`."""
    squares = anchors
    for _ in range(size - 1):
        squares |= squares << 1
        squares |= squares << ROW_STRIDE
    return squares


def get_anchors_overlapping_squares(squares: SquareMask, size: int) -> SquareMask:
    """Return the anchors of the footprints that contain any of `squares` (a dilation)."""
    for _ in range(size - 1):
        squares |= squares >> 1
        squares |= squares >> ROW_STRIDE
    return squares


def get_anchors_enclosed_by_squares(squares: SquareMask, size: int) -> SquareMask:
    """Return the anchors of the footprints that contain only `squares` (an erosion)."""
    for _ in range(size - 1):
        squares &= squares >> 1
        squares &= squares >> ROW_STRIDE
    return squares


def clamp_to_footprint(square: Square, anchor: Square, size: int) -> Square:
    """Return the square of the footprint that is nearest to `square`."""
    (x, y), (left, top) = decode_square(square), decode_square(anchor)
    return encode_square(min(max(x, left), left + size - 1), min(max(y, top), top + size - 1))
