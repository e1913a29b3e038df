"""Paints a scene and its overlay on a grid, layer by layer."""

from rich.cells import cell_len

from engine.grid.bitboard import Square, decode_square
from tui.theme.biomes import get_biome
from tui.theme.map_cells import DANGER_GLYPH, PROP_GLYPHS, MapCell, build_terrain_cells
from tui.theme.palettes import Palette
from tui.widgets.map_drawing.figures import draw_figure
from tui.widgets.map_drawing.grid import CellGrid, SquareSize
from tui.widgets.map_drawing.polylines import draw_arrowhead, draw_polyline
from tui.widgets.map_drawing.scene import MapOverlay, MapScene
from tui.widgets.map_drawing.terrain import draw_scenery, draw_square_cell, paint_terrain

CURSOR_CORNERS = "┌┐└┘"


def _draw_cursor(grid: CellGrid, square: Square, *, is_ping: bool = False) -> None:
    size = grid.square_size
    left, top = size.get_origin(decode_square(square))
    right, bottom = left + size.width - 1, top + size.height - 1
    if size.height > 2:
        for position, glyph in zip(
            ((left, top), (right, top), (left, bottom), (right, bottom)), CURSOR_CORNERS, strict=True
        ):
            grid.set_cell(position, glyph, "title")
    column, row = size.get_square_centre_cell(decode_square(square))
    text = "".join(cell[0] for cell in grid.rows[row][column : column + 2])
    is_informative = any(glyph.isalnum() or (not is_ping and glyph in "█░▓!") for glyph in text)
    role, empty_text = ("mend", "@@") if is_ping else ("cursor", "[]")
    grid.write_text((column, row), text if is_informative else empty_text, role, role)


def _draw_marker_on_textured_terrain(
    grid: CellGrid, square: Square, cell: MapCell, terrain_text: str
) -> None:
    """Omit the glyphs of `cell` that the terrain's art or a tint already shows."""
    text = cell[0]
    if text.startswith(PROP_GLYPHS["scenery"][0][0]):
        draw_scenery(grid, square)
        text = " " + text[1]
    elif text[0] == terrain_text[0]:
        text = " " + text[1]
    text = text.replace(DANGER_GLYPH, " ")
    if " " not in text:
        draw_square_cell(grid, square, (text, cell[1], ""))
    elif text.strip():
        grid.write_text(grid.square_size.get_square_centre_cell(decode_square(square)), text.strip(), cell[1])


def _draw_ground_markers(grid: CellGrid, scene: MapScene, overlay: MapOverlay, *, is_textured: bool) -> None:
    """Draw the tints and markers by which `scene.cells` differs from the bare terrain."""
    terrain_cells = build_terrain_cells(scene.board)
    marked_cells = {square: cell for square, cell in scene.cells.items() if cell != terrain_cells[square]}
    for square, cell in marked_cells.items():
        if cell[2] and cell[2] != terrain_cells[square][2]:
            grid.tint_square(square, cell[2])
    for square, role in overlay.tints.items():
        grid.tint_square(square, role)
    for square, cell in marked_cells.items():
        if cell[0] == terrain_cells[square][0]:
            continue
        if is_textured and grid.square_size.height > 1:
            _draw_marker_on_textured_terrain(grid, square, cell, terrain_cells[square][0])
        else:
            draw_square_cell(grid, square, cell)


def paint_map(
    scene: MapScene, overlay: MapOverlay, square_size: SquareSize, palette: Palette, *, is_textured: bool
) -> CellGrid:
    """`is_textured` needs an RGB `palette`, and a terminal that has block characters."""
    terrain = paint_terrain(
        scene.board, get_biome(scene.biome), square_size, palette, is_textured=is_textured
    )
    grid = CellGrid(terrain, square_size, palette)
    _draw_ground_markers(grid, scene, overlay, is_textured=is_textured)
    for line in scene.lines + overlay.lines:
        draw_polyline(grid, line, is_textured=is_textured)
    for line in scene.lines + overlay.lines:
        if line.has_arrow:
            draw_arrowhead(grid, line, is_textured=is_textured)
    figures = {**scene.figures, **overlay.figures}
    for entity_id in sorted(figures, key=overlay.figures.__contains__):
        if figure := figures[entity_id]:
            draw_figure(grid, figure, is_textured=is_textured)
    for square in scene.ping_squares:
        _draw_cursor(grid, square, is_ping=True)
    if scene.cursor is not None:
        _draw_cursor(grid, scene.cursor)
    _draw_overlay_text(grid, overlay)
    return grid


def _draw_overlay_text(grid: CellGrid, overlay: MapOverlay) -> None:
    for point, cell in overlay.labels.items():
        column, row = grid.square_size.get_square_centre_cell(point)
        column = min(column - (cell_len(cell[0]) - 1) // 2, len(grid.rows[0]) - cell_len(cell[0]))
        grid.write_text((max(0, column), row), *cell)
    for position, cell in overlay.cells.items():
        grid.write_text(position, *cell)
