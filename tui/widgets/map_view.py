"""The map widget: it scales the board to its size, and scrolls if the smallest scale does not fit."""

from collections.abc import Sequence
from dataclasses import dataclass

from rich.text import Text
from textual import events
from textual.geometry import Offset, Region
from textual.message import Message

from engine.grid.bitboard import Square, decode_square, encode_square
from engine.grid.board import Board
from tui.widgets.canvas import Canvas
from tui.widgets.map_drawing.grid import Cell, CellGrid, SquareSize, convert_cells_to_text
from tui.widgets.map_drawing.painter import paint_map
from tui.widgets.map_drawing.polylines import get_arrow_glyph
from tui.widgets.map_drawing.scene import MapOverlay, MapScene
from tui.widgets.text_styler import TextStyler

SCROLL_MARGIN = 2
SQUARE_SIZES = tuple(
    SquareSize(*size) for size in ((10, 5), (8, 4), (7, 3), (6, 3), (5, 3), (5, 2), (4, 2), (3, 2), (2, 1))
)


def compute_square_size(board: Board, width: int, height: int) -> SquareSize:
    """Return the largest of `SQUARE_SIZES` at which `board` fits `width` by `height`, or the smallest."""
    return next(
        (
            size
            for size in SQUARE_SIZES
            if size.width * board.width <= width and size.height * board.height <= height
        ),
        SQUARE_SIZES[-1],
    )


def _compute_viewport_start(
    start: int, visible_count: int, total_count: int, focus_indexes: Sequence[int]
) -> int:
    """Move `start` as little as shows `focus_indexes`, of which later ones take precedence."""
    margin = min(SCROLL_MARGIN, (visible_count - 1) // 2)
    if focus_indexes and max(focus_indexes) - min(focus_indexes) < visible_count:
        margin = min(margin, (visible_count - 1 - max(focus_indexes) + min(focus_indexes)) // 2)
    for index in focus_indexes:
        start = min(max(start, index + margin - visible_count + 1), index - margin)
    return max(0, min(start, total_count - visible_count))


class MapView(Canvas):
    """Shows `scene` below `overlay`.

    `overflow_arrows` has an arrow for each direction in which the board extends past the view.
    """

    @dataclass
    class SquareClicked(Message):
        square: Square

    def __init__(self, styler: TextStyler, *, id: str | None = None) -> None:
        super().__init__(styler, id=id)
        self.scene: MapScene | None = None
        self.animated_scene: MapScene | None = None  # shown instead of `scene`
        self.overlay = MapOverlay()
        self.overflow_arrows = ""
        self._viewport = Region()  # in squares
        self._margin = Offset()  # the cells before the viewport's first square
        self._lines_by_cells: dict[tuple[Cell, ...], Text] = {}
        self._last_render: tuple[object, list[Text]] = None, []  # its inputs and its lines

    @property
    def square_size(self) -> SquareSize:
        return compute_square_size(self.scene.board, *self.size) if self.scene else SQUARE_SIZES[-1]

    def show_overlay(self, overlay: MapOverlay) -> None:
        """Replace the overlay, and repaint only the map lines that change. `MapOverlay()` clears it."""
        self.overlay = overlay
        self.repaint_lines()

    def find_square(self, offset: Offset) -> Square | None:
        """Return the square that is drawn at `offset` within this widget."""
        (column, row), size = offset - self._margin, self.square_size
        x, y = self._viewport.x + column // size.width, self._viewport.y + row // size.height
        return encode_square(x, y) if self._viewport.contains(x, y) else None

    def on_mouse_down(self, event: events.MouseDown) -> None:
        if (square := self.find_square(event.offset)) is not None:
            self.post_message(self.SquareClicked(square))

    def _update_viewport(self, scene: MapScene, width: int, height: int) -> None:
        board, size = scene.board, self.square_size
        column_count, row_count = (
            min(board.width, width // size.width),
            min(board.height, height // size.height),
        )
        points = [decode_square(square) for square in scene.focus_squares + self.overlay.focus_squares]
        left = _compute_viewport_start(self._viewport.x, column_count, board.width, [x for x, _ in points])
        top = _compute_viewport_start(self._viewport.y, row_count, board.height, [y for _, y in points])
        self._viewport = Region(left, top, column_count, row_count)
        self._margin = Offset(
            (width - column_count * size.width) // 2, (height - row_count * size.height) // 2
        )
        hidden_counts = (left, top, board.height - row_count - top, board.width - column_count - left)
        self.overflow_arrows = "".join(
            arrow for arrow, count in zip("←↑↓→", hidden_counts, strict=True) if count
        )

    def _draw_goal_pointer(self, grid: CellGrid, scene: MapScene) -> None:
        """Point at `scene.goal_square` from the nearest square in view that has no figure."""
        if scene.goal_square is None or self._viewport.contains(*(goal := decode_square(scene.goal_square))):
            return
        occupied = {
            (figure.position[0] + x, figure.position[1] + y)
            for figure in scene.figures.values()
            for x in range(figure.size)
            for y in range(figure.size)
        }
        points = {(x, y) for x in self._viewport.column_range for y in self._viewport.line_range} - occupied
        if points:
            point = min(points, key=lambda point: (abs(point[0] - goal[0]) + abs(point[1] - goal[1]), point))
            grid.write_text(
                grid.square_size.get_square_centre_cell(point),
                f"»{get_arrow_glyph(point, goal)}",
                "mend",
                "mend",
            )

    def render_content(self, width: int, height: int) -> list[Text]:
        """Reuse the last lines if no input has changed, as after most keys in a menu."""
        styler = self.styler
        inputs = (
            self.scene,
            self.animated_scene,
            self.overlay,
            width,
            height,
            styler.palette,
            styler.ascii_only,
        )
        if inputs != self._last_render[0]:
            self._last_render = inputs, self._render_map(width, height)
        return self._last_render[1]

    def _render_map(self, width: int, height: int) -> list[Text]:
        scene, size, palette = self.animated_scene or self.scene, self.square_size, self.styler.palette
        if scene is None:
            return []
        self._update_viewport(scene, width, height)
        is_textured = palette.is_rgb_theme and not self.styler.ascii_only
        grid = paint_map(scene, self.overlay, size, palette, is_textured=is_textured)
        self._draw_goal_pointer(grid, scene)
        (left, top), (right, bottom) = map(
            size.get_origin, (self._viewport.offset, self._viewport.bottom_right)
        )
        padding = [(" ", "", "")] * self._margin.x
        rows = [(*padding, *row[left:right]) for row in grid.rows[top:bottom]]
        self._lines_by_cells = {
            row: self._lines_by_cells.get(row) or convert_cells_to_text(row) for row in rows
        }
        lines = [Text()] * self._margin.y + [self._lines_by_cells[row] for row in rows]
        top = max(0, (height - len(self.overlay.banner)) // 2)
        lines += [Text()] * (height - len(lines))
        for index, line in enumerate(self.overlay.banner[:height], top):
            lines[index] = line.copy()
            lines[index].align("center", width)
        return lines
