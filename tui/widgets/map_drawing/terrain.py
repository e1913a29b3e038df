"""The terrain layer: plain glyphs in 16 colours, and a biome's textures and relief in RGB."""

from functools import lru_cache
from itertools import product
from zlib import crc32

from engine.grid.bitboard import FEET_PER_SQUARE, Square, decode_square, encode_square
from engine.grid.board import COVER, GAP, HEIGHTS_BY_SYMBOL, STAIRS, WALL, Board
from tui.theme.biomes import Biome
from tui.theme.map_cells import MapCell, build_terrain_cells
from tui.theme.palettes import Palette, blend_colors
from tui.widgets.map_drawing.grid import Cell, CellGrid, CellPosition, SquareSize
lazy from tui.widgets.map_drawing.sprite_scaling import iterate_sprite_cells, scale_sprite

BLACK = "#000000"
SCENERY_SPRITE = (".......", "...l...", "..lld..", ".llldd.", "..ldd..", "...d...")
TEXTURE_PERIOD = 11  # one cell in this many has a texture glyph


def draw_square_cell(grid: CellGrid, square: Square, cell: MapCell) -> None:
    """Fill `square` if the text of `cell` is a repeated symbol, and otherwise centre the text on it."""
    text, foreground, _ = cell
    if text == text[0] * 2 and not text.isalnum():
        for position in grid.square_size.iterate_square_cells(square):
            grid.set_cell(position, text[0], foreground)
    else:
        grid.write_text(grid.square_size.get_square_centre_cell(decode_square(square)), text, foreground)


def _draw_square_sprite(
    grid: CellGrid, square: Square, sprite: tuple[str, ...], colors: dict[str, str]
) -> None:
    (width, height), (left, top) = grid.square_size, grid.square_size.get_origin(decode_square(square))
    for (column, row), cell in iterate_sprite_cells(scale_sprite(sprite, width, 2 * height), colors):
        grid.set_cell((left + column, top + row), *cell)


def draw_scenery(grid: CellGrid, square: Square) -> None:
    color = grid.palette.get_color("scenery")
    _draw_square_sprite(grid, square, SCENERY_SPRITE, {"l": color, "d": blend_colors(color, BLACK, 0.35)})


def _hash_cell_position(position: CellPosition) -> int:
    return crc32(repr(position).encode()) >> 7


class _BiomePainter:
    """Paints each square of `board` on `grid`. Light falls from the north, so south faces are dark."""

    def __init__(self, grid: CellGrid, board: Board, biome: Biome) -> None:
        self._grid, self._board, self._biome = grid, board, biome
        self._size = grid.square_size
        self._is_detailed = self._size.height > 1

    def _mute_color(self, color: str, strength: float) -> str:
        return blend_colors(self._grid.palette.background, color, strength)

    def _get_terrain_symbol(self, x: int, y: int) -> str:
        return self._board.rows[min(max(y, 0), self._board.height - 1)][x]

    def _fill_square_row(self, x: int, y: int, row_offset: int, cell: Cell) -> None:
        left, top = self._size.get_origin((x, y))
        self._grid.write_text((left, top + row_offset), cell[0] * self._size.width, *cell[1:])

    def _fill_square_texture(self, square: Square, glyphs: str, foreground: str, background: str) -> None:
        for position in self._size.iterate_square_cells(square):
            index, remainder = divmod(_hash_cell_position(position), TEXTURE_PERIOD)
            glyph = glyphs[index % len(glyphs)] if self._is_detailed and not remainder else " "
            self._grid.set_cell(position, glyph, foreground, f"on {background}")

    def paint_square(self, x: int, y: int) -> None:
        symbol = self._get_terrain_symbol(x, y)
        if symbol == WALL:
            self._paint_wall(x, y)
        elif symbol == GAP:
            self._paint_chasm(x, y)
        else:
            self._paint_ground(x, y, HEIGHTS_BY_SYMBOL.get(symbol, 0) // FEET_PER_SQUARE)
        if symbol == COVER:
            self._paint_obstacle(x, y)

    def _paint_wall(self, x: int, y: int) -> None:
        variation = 0.03 * (_hash_cell_position((x, y)) % 3) if self._is_detailed else 0
        top = self._mute_color(self._biome.stone, 0.62 + variation)
        background = f"on {self._mute_color(self._biome.ground, 0.16)}"
        for row_offset in range(self._size.height):
            self._fill_square_row(
                x, y, row_offset, ("█", top, f"on {top}" if self._is_detailed else background)
            )
        if self._is_detailed and self._get_terrain_symbol(x, y + 1) != WALL:
            face = blend_colors(top, BLACK, 0.45)
            self._fill_square_row(x, y, self._size.height - 1, ("█", face, f"on {face}"))

    def _paint_chasm(self, x: int, y: int) -> None:
        biome, square = self._biome, encode_square(x, y)
        foreground, background = self._mute_color(biome.gap, 0.7), self._mute_color(biome.gap, 0.3)
        if not biome.has_water:
            background = blend_colors(background, BLACK, 0.8 if self._grid.palette.name == "night" else 0.4)
        self._fill_square_texture(square, "~" if biome.has_water else "·", foreground, background)
        if not self._is_detailed:
            draw_square_cell(self._grid, square, ("░░", foreground, ""))
        elif self._get_terrain_symbol(x, y - 1) != GAP:
            self._fill_square_row(x, y, 0, ("▀", self._mute_color(biome.earth, 0.38), ""))

    def _paint_ground(self, x: int, y: int, level: int) -> None:
        biome, square, symbol = self._biome, encode_square(x, y), self._get_terrain_symbol(x, y)
        checker = 0.03 if self._is_detailed and (x + y) % 2 else 0
        color = blend_colors(biome.ground, biome.earth, 0.6) if level else biome.ground
        strength = 0.16 + 0.12 * level + checker
        foreground, background = self._mute_color(color, strength + 0.24), self._mute_color(color, strength)
        self._fill_square_texture(square, biome.texture, foreground, background)
        text = build_terrain_cells(self._board)[square][0]
        if not self._is_detailed:
            draw_square_cell(
                self._grid, square, (text, self._mute_color(color, 0.95) if level else foreground, "")
            )
        elif symbol == STAIRS:
            draw_square_cell(self._grid, square, ("≡≡", self._mute_color(color, 0.75), ""))
        elif level:
            self._grid.write_text(self._size.get_origin((x, y)), text[0], self._mute_color(color, 0.95))
            if HEIGHTS_BY_SYMBOL.get(self._get_terrain_symbol(x, y + 1), 0) < level * FEET_PER_SQUARE:
                self._fill_square_row(
                    x, y, self._size.height - 1, ("▄", blend_colors(background, BLACK, 0.62), "")
                )

    def _paint_obstacle(self, x: int, y: int) -> None:
        biome = self._biome
        if not self._is_detailed:
            self._grid.write_text(self._size.get_origin((x, y)), "♣", self._mute_color(biome.foliage, 0.9))
            return
        colors = {
            "l": self._mute_color(biome.foliage, 0.82),
            "m": self._mute_color(biome.foliage, 0.62),
            "d": self._mute_color(biome.foliage, 0.42),
            "t": self._mute_color(biome.earth, 0.5),
        }
        _draw_square_sprite(self._grid, encode_square(x, y), biome.obstacle, colors)


@lru_cache(maxsize=4)
def paint_terrain(
    board: Board, biome: Biome, square_size: SquareSize, palette: Palette, *, is_textured: bool
) -> tuple[tuple[Cell, ...], ...]:
    blank_row = [(" ", "", "")] * (board.width * square_size.width)
    grid = CellGrid([blank_row] * (board.height * square_size.height), square_size, palette)
    if is_textured:
        painter = _BiomePainter(grid, board, biome)
        for x, y in product(range(board.width), range(board.height)):
            painter.paint_square(x, y)
    else:
        for square, cell in build_terrain_cells(board).items():
            draw_square_cell(grid, square, cell)
    return tuple(map(tuple, grid.rows))
