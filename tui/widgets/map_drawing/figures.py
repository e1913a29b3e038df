"""Figures: a token for an entity of one square, and pixel art across the squares of a giant."""

from tui.theme.palettes import Palette, blend_colors
from tui.widgets.gauges import count_filled_gauge_cells, get_gauge_style_role
from tui.widgets.map_drawing.grid import CellGrid, CellPosition
from tui.widgets.map_drawing.scene import Emphasis, Figure
lazy from tui.widgets.map_drawing.sprite_scaling import iterate_sprite_cells, scale_sprite

DEFAULT_GIANT_ART = (
    ".w........w.",
    ".ww.####.ww.",
    "..wwwwwwww..",
    ".#wrrwwrrw#.",
    "##wwwwwwww##",
    "###w+ww+w###",
    "####w++w####",
    "#+########+#",
    "##.##ww##.##",
    "ww.######.ww",
    "..###..###..",
    "..ww....ww..",
)
PIXEL_COLORS = frozendict(
    {
        "#": "#443850",
        "+": "#6c5c7c",
        "w": "#e8e2d4",
        "r": "#ff3838",
        "y": "#f4c030",
        "s": "#8c929c",
        "b": "#58b8f0",
    }
)
PIXEL_GLYPHS = frozendict({"#": "▒", "+": "▒", "s": "▒", "w": "■", "r": "●", "y": "◆", "b": "◆"})
# The line above a token's mark, by `Profile.kind`, for a token that is 4 or 6 cells wide.
CRESTS = frozendict(
    {
        "grimm": ("▙▄▄▟", "▙▖▄▄▗▟"),
        "machine": ("▄▙▟▄", "▄▄▙▟▄▄"),
        "huntsman": ("▗██▖", " ▟██▙ "),
        "criminal": ("▄██▄", "▄▄██▄▄"),
    }
)
MAX_TOKEN_WIDTH = 6


def _get_token_styles(
    palette: Palette, role: str, emphasis: Emphasis, flash_role: str = ""
) -> tuple[str, str]:
    """Return the foreground and background of a mark."""
    if not palette.is_rgb_theme:
        return flash_role or role, emphasis or "plain"
    if flash_role or emphasis:
        color = palette.get_color(flash_role or ("target" if emphasis == "target" else role))
        return f"bold {palette.background}", f"on {color}"
    color = blend_colors(palette.background, palette.get_color(role), 0.48)
    return "title", f"on {color}"


def _draw_gauge(grid: CellGrid, figure: Figure, position: CellPosition, width: int) -> None:
    if figure.gauge is None:
        return
    filled_count = count_filled_gauge_cells(figure.gauge, width)
    grid.write_text(position, "╌" * width, "line")
    grid.write_text(position, "━" * filled_count, get_gauge_style_role(figure.gauge))


def _draw_token(grid: CellGrid, figure: Figure, *, is_textured: bool) -> None:
    size, palette = grid.square_size, grid.palette
    column, row = size.get_square_centre_cell(figure.position)
    width = min(MAX_TOKEN_WIDTH, size.width - size.width % 2)
    margin = (width - 2) // 2
    left = column - margin
    foreground, background = _get_token_styles(palette, figure.role, figure.emphasis, figure.flash_role)
    edges = (
        (" " * margin,) * 2 if palette.is_rgb_theme or not margin else ("[".rjust(margin), "]".ljust(margin))
    )
    if figure.emblem and margin:
        edges = (figure.emblem.ljust(margin), " " * margin)
    grid.write_text((left, row), figure.mark.join(edges), foreground, background)
    neighbour = grid.get_cell((column - 1, row))
    if figure.badge and (margin or (neighbour and neighbour[0] == " ")):
        grid.set_cell((column - 1, row), figure.badge, foreground, background)
    if size.height > 2 and is_textured:
        crest = CRESTS.get(figure.kind, ("▗▄▄▖", "▗▄▄▄▄▖"))[margin - 1]
        grid.write_text((left, row - 1), crest, background.removeprefix("on "))
    if size.height > 1:
        _draw_gauge(grid, figure, (left, row + 1), max(width, min(size.width, 3)))


def _draw_giant_body(grid: CellGrid, figure: Figure, *, is_textured: bool) -> None:
    size, palette, art = grid.square_size, grid.palette, figure.art or DEFAULT_GIANT_ART
    (left, top), width, height = (
        size.get_origin(figure.position),
        size.width * figure.size,
        size.height * figure.size,
    )
    backdrop = palette.tint_background("", "target" if figure.emphasis == "target" else figure.role, 0.1)
    for row in range(top, top + height):
        grid.write_text((left, row), " " * width, figure.role, backdrop if palette.is_rgb_theme else "plain")
    if not is_textured:
        for row, pixels in enumerate(scale_sprite(art, width, height), top):
            glyphs = "".join(PIXEL_GLYPHS.get(pixel, "▫") for pixel in pixels)
            grid.write_text((left, row), glyphs, figure.flash_role or figure.role)
        return
    colors = dict(PIXEL_COLORS)
    if figure.flash_role:
        flash_color = palette.get_color(figure.flash_role)
        colors = {pixel: blend_colors(color, flash_color, 0.65) for pixel, color in colors.items()}
    art_width = min(width, 2 * height)
    for (column, row), cell in iterate_sprite_cells(scale_sprite(art, art_width, 2 * height), colors):
        grid.set_cell((left + (width - art_width) // 2 + column, top + row), *cell)


def _draw_giant_map_symbol(
    grid: CellGrid, figure: Figure, offset: tuple[int, int], mark: str, emphasis: Emphasis
) -> None:
    """Draw `mark` on the square at `offset`, against the footprint's nearest edge so that the art shows."""
    size = grid.square_size
    left, top = size.get_origin(figure.position)
    column = round(offset[0] / (figure.size - 1) * (size.width * figure.size - 2))
    row = round(offset[1] / (figure.size - 1) * (size.height * figure.size - 1))
    grid.write_text((left + column, top + row), mark, *_get_token_styles(grid.palette, figure.role, emphasis))


def draw_figure(grid: CellGrid, figure: Figure, *, is_textured: bool) -> None:
    if figure.is_fallen:
        grid.write_text(
            grid.square_size.get_square_centre_cell(figure.centre), figure.mark, figure.flash_role or "dim"
        )
    elif figure.size == 1:
        _draw_token(grid, figure, is_textured=is_textured)
    else:
        _draw_giant_body(grid, figure, is_textured=is_textured)
        _draw_giant_map_symbol(grid, figure, (0, 0), figure.mark, figure.emphasis)
        for part in figure.parts:
            _draw_giant_map_symbol(grid, figure, part.offset, part.mark, part.emphasis)
