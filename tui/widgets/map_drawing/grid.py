"""A mutable grid of terminal cells that covers a whole board."""

from collections.abc import Iterator, Sequence
from functools import lru_cache
from itertools import groupby, product
from operator import itemgetter
from typing import NamedTuple

from rich.cells import cell_len, split_graphemes
from rich.text import Span, Text

from engine.grid.bitboard import Square, decode_square
from tui.theme.palettes import Palette

type Cell = tuple[str, str, str]  # a glyph, and a foreground and a background: role names or Rich styles
type CellPosition = tuple[int, int]  # the column and row, from the board's top left cell
type Point = tuple[float, float]  # the x and y of a square; a fraction lies between squares

_tint_background = lru_cache(maxsize=1024)(Palette.tint_background)


class SquareSize(NamedTuple):
    """The size of one square in cells."""

    width: int
    height: int

    def get_origin(self, point: Point) -> CellPosition:
        """Return the top left cell of the square at `point`."""
        return round(point[0] * self.width), round(point[1] * self.height)

    def get_square_centre_cell(self, point: Point) -> CellPosition:
        """Return the first of the two cells that show the mark of the square at `point`."""
        column, row = self.get_origin(point)
        return column + (self.width - 2) // 2, row + (self.height - 1) // 2

    def iterate_square_cells(self, square: Square) -> Iterator[CellPosition]:
        left, top = self.get_origin(decode_square(square))
        return product(range(left, left + self.width), range(top, top + self.height))


class CellGrid:
    """Writes outside the grid are ignored. The cell after a double-width glyph has an empty glyph."""

    def __init__(self, rows: Sequence[Sequence[Cell]], square_size: SquareSize, palette: Palette) -> None:
        self.rows = [list(row) for row in rows]
        self.square_size, self.palette = square_size, palette

    def get_cell(self, position: CellPosition) -> Cell | None:
        column, row = position
        return (
            self.rows[row][column] if 0 <= row < len(self.rows) and 0 <= column < len(self.rows[0]) else None
        )

    def set_cell(
        self, position: CellPosition, glyph: str | None, foreground: str = "", background: str = ""
    ) -> None:
        """A `glyph` of None, or an empty `foreground` or `background`, keeps the cell's current one."""
        if cell := self.get_cell(position):
            self.rows[position[1]][position[0]] = (
                cell[0] if glyph is None else glyph,
                foreground or cell[1],
                background or cell[2],
            )

    def write_text(
        self, position: CellPosition, text: str, foreground: str = "", background: str = ""
    ) -> None:
        column, row = position
        for start, end, width in split_graphemes(text)[0]:
            for offset in range(width):
                self.set_cell(
                    (column + offset, row), "" if offset else text[start:end], foreground, background
                )
            column += width

    def tint_square(self, square: Square, role: str, strength: float = 0.65) -> None:
        """Blend the background of `square` towards `role`, or set it to `role` in a theme without RGB."""
        for position in self.square_size.iterate_square_cells(square):
            if cell := self.get_cell(position):
                self.set_cell(position, None, "", _tint_background(self.palette, cell[2], role, strength))


def _repair_wide_glyphs(glyphs: list[str]) -> None:
    """Replace with a space each half of a double-width glyph whose other half was overwritten or cropped."""
    for index, glyph in enumerate(glyphs):
        is_orphan = not glyph and (index == 0 or cell_len(glyphs[index - 1]) < 2)
        if is_orphan or (cell_len(glyph) > 1 and glyphs[index + 1 : index + 2] != [""]):
            glyphs[index] = " "


def convert_cells_to_text(cells: Sequence[Cell]) -> Text:
    glyphs = [cell[0] for cell in cells]
    if "" in glyphs or cell_len("".join(glyphs)) != len(glyphs):
        _repair_wide_glyphs(glyphs)
    spans: list[Span] = []
    index = offset = 0
    for styles, run in groupby(cells, key=itemgetter(1, 2)):
        end_index = index + len(list(run))
        end_offset = offset + sum(map(len, glyphs[index:end_index]))
        spans += [Span(offset, end_offset, style) for style in styles if style]
        index, offset = end_index, end_offset
    return Text("".join(glyphs), spans=spans)
