"""Renders the cells of a pyte screen as an image."""

from functools import cache
from pathlib import Path

from matplotlib import get_data_path
from PIL import Image, ImageDraw, ImageFont

CELL_WIDTH, CELL_HEIGHT, FONT_SIZE, BASELINE = 8, 16, 13, 12
DEFAULT_FOREGROUND, DEFAULT_BACKGROUND = "#d4d8e0", "#121316"
FONT_DIRECTORY = Path(get_data_path(), "fonts", "ttf")  # matplotlib ships DejaVu on every platform
# A font leaves seams between block characters, so they are drawn as rectangles. An index is a bit set of
# the top left, top right, bottom left and bottom right quadrants.
QUADRANT_GLYPHS = " ▘▝▀▖▌▞▛▗▚▐▜▄▙▟█"
SHADE_OPACITIES = frozendict({"░": 64, "▒": 128, "▓": 192})
ALPHA_LEVEL_COUNT = 4  # fewer antialiasing levels compress better


@cache
def _load_font(*, is_bold: bool) -> ImageFont.FreeTypeFont:
    return ImageFont.truetype(FONT_DIRECTORY / f"DejaVuSansMono{'-Bold' if is_bold else ''}.ttf", FONT_SIZE)


def _render_glyph_mask(glyph: str, *, is_bold: bool) -> Image.Image:
    mask = Image.new("L", (CELL_WIDTH, CELL_HEIGHT), SHADE_OPACITIES.get(glyph, 0))
    draw, half_width, half_height = ImageDraw.Draw(mask), CELL_WIDTH // 2, CELL_HEIGHT // 2
    if glyph in QUADRANT_GLYPHS:
        for index in range(4):
            if QUADRANT_GLYPHS.index(glyph) >> index & 1:
                left, top = index % 2 * half_width, index // 2 * half_height
                draw.rectangle((left, top, left + half_width - 1, top + half_height - 1), 255)
    elif glyph not in SHADE_OPACITIES:
        draw.text((0, BASELINE), glyph, 255, _load_font(is_bold=is_bold), anchor="ls")
    step = 255 // (ALPHA_LEVEL_COUNT - 1)
    return mask if glyph in SHADE_OPACITIES else mask.point(lambda alpha: round(alpha / step) * step)


def _resolve_color(color: str, default: str) -> str:
    """`color` is six hexadecimal digits, because the recording uses an RGB theme, or else "default"."""
    return default if color == "default" else f"#{color}"


@cache
def _render_cell(cell) -> Image.Image:
    colors = _resolve_color(cell.fg, DEFAULT_FOREGROUND), _resolve_color(cell.bg, DEFAULT_BACKGROUND)
    foreground, background = reversed(colors) if cell.reverse else colors
    image = Image.new("RGB", (CELL_WIDTH, CELL_HEIGHT), background)
    image.paste(foreground, mask=_render_glyph_mask(cell.data, is_bold=cell.bold))
    return image


def copy_screen_cells(screen) -> tuple[tuple, ...]:
    return tuple(tuple(screen.buffer[y][x] for x in range(screen.columns)) for y in range(screen.lines))


def render_cells_to_image(rows: tuple[tuple, ...]) -> Image.Image:
    image = Image.new("RGB", (len(rows[0]) * CELL_WIDTH, len(rows) * CELL_HEIGHT))
    for y, row in enumerate(rows):
        for x, cell in enumerate(row):
            image.paste(_render_cell(cell), (x * CELL_WIDTH, y * CELL_HEIGHT))
    return image
