"""Lines between squares, drawn with one glyph for each direction."""

from collections.abc import Iterator
from itertools import pairwise
from math import atan2, pi

from tui.theme.map_cells import OPEN_GROUND_GLYPH
from tui.widgets.map_drawing.grid import CellGrid, CellPosition, Point
from tui.widgets.map_drawing.scene import MapLine

ARROWS, STROKES = "→↘↓↙←↖↑↗", "─╲│╱"  # by octant, clockwise from east
OVERDRAWN_GLYPHS = OPEN_GROUND_GLYPH + STROKES + "•◦:"


def _get_octant(start: Point, end: Point) -> int:
    return round(atan2(end[1] - start[1], end[0] - start[0]) / (pi / 4)) % 8


def get_arrow_glyph(start: Point, end: Point) -> str:
    return ARROWS[_get_octant(start, end)]


def _iterate_polyline_cells(grid: CellGrid, line: MapLine) -> Iterator[CellPosition]:
    """Yield the cells of `line`. One with an arrow ends with the first cell of its final square."""
    size = grid.square_size
    for index, (start, end) in enumerate(pairwise(line.points), 2):
        (x, y), (end_x, end_y), (left, top) = (
            size.get_square_centre_cell(start),
            size.get_square_centre_cell(end),
            size.get_origin(end),
        )
        step_count = max(abs(end_x - x), abs(end_y - y))
        for step in range(1, step_count + 1):
            column, row = (
                round(x + (end_x - x) * step / step_count),
                round(y + (end_y - y) * step / step_count),
            )
            yield column, row
            is_inside = 0 <= column - left < size.width and 0 <= row - top < size.height
            if line.has_arrow and is_inside and index == len(line.points):
                return


def _can_polyline_cover_cell(grid: CellGrid, position: CellPosition, *, is_textured: bool) -> bool:
    """A line never covers a glyph that alone identifies its square's terrain or marker."""
    cell = grid.get_cell(position)
    if cell is None:
        return False
    is_decoration = is_textured and grid.square_size.height > 1 and cell[1].startswith("#")
    return cell[0] in OVERDRAWN_GLYPHS or (is_decoration and cell[0] not in "¹²³▀▄█")


def draw_polyline(grid: CellGrid, line: MapLine, *, is_textured: bool) -> None:
    has_dots = is_textured and grid.square_size.height > 1  # elsewhere, open ground is drawn with dots
    for index, (position, next_position) in enumerate(pairwise(_iterate_polyline_cells(grid, line))):
        if (line.is_dotted and index % 2 == 0) or not _can_polyline_cover_cell(
            grid, position, is_textured=is_textured
        ):
            continue
        glyph = "·" if line.is_dotted and has_dots else STROKES[_get_octant(position, next_position) % 4]
        grid.set_cell(position, glyph, line.role)


def draw_arrowhead(grid: CellGrid, line: MapLine, *, is_textured: bool) -> None:
    """Draw the arrowhead in the last cell of `line` that is outside its final square."""
    positions = list(_iterate_polyline_cells(grid, line))
    if len(positions) > 1 and _can_polyline_cover_cell(grid, positions[-2], is_textured=is_textured):
        grid.set_cell(positions[-2], get_arrow_glyph(*line.points[-2:]), line.role)
