"""Drawing of a `Tableau` with characters, for ASCII and for themes without RGB colour."""

from random import Random

from rich.text import Text

from tui.widgets.campaign_art.team_picture_layout import Figure, Tableau
from tui.widgets.cell_grid import CellGrid

MIN_SCENERY_HEIGHT = 8
_STAR_DENSITY = 0.015
_FIRE = ("   (   ", "  ) )  ", " ( ^ ) ", "=x=x=x=")
_GRAVE = (" .-. ", " |+| ", "_|_|_")
_TREE = ("  ^  ", " /|\\ ", "//|\\\\")
_MOON = (" .-' .", "(  : .", " `-. '")
_MIRROR_TABLE = str.maketrans("/\\()", "\\/)(")


def _build_hero_figure_text_rows(figure: Figure, *, faces_left: bool) -> tuple[str, ...]:
    if figure.is_dead:
        return _GRAVE
    rows: tuple[str, ...] = (
        "  ^ ^  " if figure.is_faunus else "       ",
        "\\ (+)  " if figure.is_hurt else "\\ ( )  ",
        " \\/E\\_ ",
        " ===\\_ ",
    )
    if faces_left:
        rows = tuple(row[::-1].translate(_MIRROR_TABLE) for row in rows)
    return tuple(row.replace("E", figure.emblem_glyph) for row in rows)


def _paint_text_art_rows(grid: CellGrid, rows: tuple[str, ...], x: int, bottom: int, role: str) -> None:
    for y, row in enumerate(rows, bottom - len(rows)):
        grid.paint_centred_label((x, y), [(row, role)])


def draw_team_picture_as_text(tableau: Tableau, width: int, height: int) -> list[Text]:
    grid, rng = CellGrid(width, height), Random(tableau.seed)
    sky_height = height - 4 if tableau.figures else height - 1
    if tableau.mood in ("night", "dusk"):
        for _ in range(int(width * sky_height * _STAR_DENSITY)):
            grid.glyphs[rng.randrange(width), rng.randrange(sky_height)] = rng.choice("..*"), "dim"
    for x in range(width):
        grid.glyphs[x, height - 1] = rng.choice("      .,"), "ground"
    if height >= MIN_SCENERY_HEIGHT or not tableau.figures:
        for x in range(3, width - 2, 6):
            if rng.random() < abs(2 * x / width - 1) - 0.15:
                _paint_text_art_rows(grid, _TREE, x, sky_height + (height >= 12) * rng.randrange(2), "tree")
        _paint_text_art_rows(grid, _MOON, width * 5 // 8, len(_MOON), "title")
    for x, role in tableau.list_grave_positions(width):
        grid.paint_centred_label((x, height - 1), [("†", role)])
    if tableau.has_campfire:
        _paint_text_art_rows(grid, _FIRE, width // 2, height, "fire")
    for figure, x in zip(tableau.figures, tableau.list_hero_figure_columns(width), strict=True):
        _paint_text_art_rows(
            grid, _build_hero_figure_text_rows(figure, faces_left=x > width // 2), x, height, figure.role
        )
    return grid.build_lines()
