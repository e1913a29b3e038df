"""Conversions between distances, range bands and square masks."""

from functools import lru_cache

from engine.grid.bitboard import FEET_PER_SQUARE, ROW_STRIDE, Square, SquareMask, get_radius_mask


class RangeBands:
    """`edges` are the outer edges of the named bands in feet; `width` is the width of each further band.

    `bands_by_distance` maps a distance in squares to its band: 0 for Adjacent, plus 1 per increment.
    """

    def __init__(self, edges: tuple[int, ...], width: int) -> None:
        self._edges, self._width = edges, width
        self.bands_by_distance = [
            self.get_band_index_for_feet(squares * FEET_PER_SQUARE) for squares in range(ROW_STRIDE)
        ]

    def get_band_index_for_feet(self, feet: int) -> int:
        edges = self._edges
        named_band = next((index for index, edge in enumerate(edges) if feet <= edge), None)
        return len(edges) - 1 - (edges[-1] - feet) // self._width if named_band is None else named_band

    def get_band_outer_edge_feet(self, band: int) -> int:
        edges = self._edges
        return edges[band] if band < len(edges) else edges[-1] + self._width * (band - len(edges) + 1)


# Equal arguments share one instance, and so share the entries of caches keyed by it.
get_cached_range_bands = lru_cache(maxsize=64)(RangeBands)


@lru_cache(maxsize=16384)
def get_range_band_mask(range_bands: RangeBands, centre: Square, min_band: int, max_band: int) -> SquareMask:
    """Return the squares whose band from `centre` is between `min_band` and `max_band`, inclusive."""
    outer_mask = get_radius_mask(
        centre, min(ROW_STRIDE, range_bands.get_band_outer_edge_feet(max_band) // FEET_PER_SQUARE)
    )
    if min_band <= 0:
        return outer_mask
    inner_mask = get_radius_mask(
        centre, range_bands.get_band_outer_edge_feet(min_band - 1) // FEET_PER_SQUARE
    )
    return outer_mask ^ (outer_mask & inner_mask)
