"""Pixel art, scaled and drawn with half blocks: two pixels to a cell."""

from collections.abc import Iterator, Mapping, Sequence
from functools import lru_cache

from tui.widgets.map_drawing.grid import Cell, CellPosition

TRANSPARENT = "."
ACCENT_PIXELS = "ry"  # these survive downscaling, so that a figure keeps its eyes


def _get_source_pixel_range(index: int, source_count: int, target_count: int) -> range:
    """Return the source indexes whose centres lie in the target pixel `index`, or else the nearest one."""
    if target_count >= source_count:
        nearest = (2 * index + 1) * source_count // (2 * target_count)
        return range(nearest, nearest + 1)
    start, end = (round(edge * source_count / target_count) for edge in (index, index + 1))
    return range(start, end)


@lru_cache(maxsize=128)
def scale_sprite(rows: tuple[str, ...], width: int, height: int) -> tuple[str, ...]:
    """Resample the rectangular `rows` to `width` by `height` pixels."""

    def sample_pixel(x: int, y: int) -> str:
        pixels = [
            rows[row][column]
            for row in _get_source_pixel_range(y, len(rows), height)
            for column in _get_source_pixel_range(x, len(rows[0]), width)
        ]
        return max(
            pixels, key=lambda pixel: (pixel in ACCENT_PIXELS, pixels.count(pixel), pixel != TRANSPARENT)
        )

    return tuple("".join(sample_pixel(x, y) for x in range(width)) for y in range(height))


def iterate_sprite_cells(
    pixels: Sequence[str], colors: Mapping[str, str]
) -> Iterator[tuple[CellPosition, Cell]]:
    """Yield the cells that are not transparent. `colors` maps each pixel character to a colour."""
    for row, (upper_row, lower_row) in enumerate(zip(pixels[::2], pixels[1::2], strict=True)):
        for column, pair in enumerate(zip(upper_row, lower_row, strict=True)):
            upper, lower = map(colors.get, pair)
            if upper and lower:
                yield (column, row), ("▀" if upper != lower else " ", upper, f"on {lower}")
            elif color := upper or lower:
                yield (column, row), ("▀" if upper else "▄", color, "")
