"""Drawing of a `Tableau` in RGB colour, with two pixels to a cell."""

from collections.abc import Mapping
from itertools import groupby
from math import hypot, sin
from random import Random

from attrs import frozen
from rich.text import Text

from tui.theme.palettes import Palette, blend_colors
from tui.widgets.campaign_art import pixel_art as sprites
from tui.widgets.campaign_art.team_picture_layout import Figure, Tableau

MIN_LARGE_SPRITE_ROWS = 10
MIN_PIXEL_HEIGHT_FOR_MOON = 14  # in a lower picture, it would touch a figure
GLOW_LEVEL_COUNT = 5  # few levels give long runs of one colour, and so less output
_GLOW_COLOR, _STAR_COLOR = "#e07828", "#d8e0ff"
_FIXED_COLORS = frozendict(
    w="#b8c0d0", s="#e8b888", k="#281820", d="#484860", l="#68442a", L="#8a5c34", g="#8c92a0", e="#fff8e0",
    r="#e04820", o="#ff9030", y="#ffd050", Y="#fff8d0", m="#e8ecf8",
)  # fmt: skip


@frozen
class _SceneColors:
    zenith: str
    horizon: str
    hills: str
    trees: str
    ground: str
    star_density: float


_COLORS_BY_MOOD: frozendict[str, _SceneColors] = frozendict(
    night=_SceneColors("#0a0e24", "#26305c", "#1a2244", "#0c1424", "#141a1e", 0.012),
    dusk=_SceneColors("#241c50", "#e88858", "#583860", "#20182c", "#1c1820", 0.006),
    dawn=_SceneColors("#4878c0", "#ffd8a0", "#8890b8", "#305050", "#2c4430", 0.0),
    storm=_SceneColors("#100810", "#781c24", "#381018", "#140a10", "#161014", 0.0),
)


class _PixelPainter:
    def __init__(self, tableau: Tableau, palette: Palette, width: int, row_count: int) -> None:
        self.tableau, self.palette, self.width, self.height = tableau, palette, width, 2 * row_count
        self.colors, self.rng = _COLORS_BY_MOOD[tableau.mood], Random(tableau.seed)
        self.is_large = row_count >= MIN_LARGE_SPRITE_ROWS
        self.horizon_y = self.height - max(2, self.height // 5)
        self.pixels = [[self._get_sky_row_color(y)] * width for y in range(self.height)]

    def _get_sky_row_color(self, y: int) -> str:
        if y >= self.horizon_y:
            return self.colors.ground
        return blend_colors(self.colors.zenith, self.colors.horizon, y / self.horizon_y)

    def _set_pixel(self, x: int, y: int, color: str) -> None:
        if 0 <= x < self.width and 0 <= y < self.height:
            self.pixels[y][x] = color

    def _paint_sprite(
        self, sprite: sprites.Sprite, x: int, bottom: int, colors: Mapping[str, str], *, mirror: bool = False
    ) -> None:
        """Draw `sprite` centred on column `x` and above row `bottom`. Letters not in `colors` are skipped."""
        for y, row in enumerate(sprite, bottom - len(sprite)):
            for column, letter in enumerate(row[::-1] if mirror else row, x - len(row) // 2):
                if letter in colors:
                    self._set_pixel(column, y, colors[letter])

    def paint_sky(self) -> None:
        rng = self.rng
        for _ in range(int(self.width * self.horizon_y * self.colors.star_density)):
            x, y = rng.randrange(self.width), rng.randrange(max(1, self.horizon_y * 2 // 3))
            self.pixels[y][x] = blend_colors(self.pixels[y][x], _STAR_COLOR, rng.choice((0.15, 0.3, 0.6)))
        if self.tableau.figures and self.height < MIN_PIXEL_HEIGHT_FOR_MOON:
            return
        x = self.width * 7 // 8
        is_clear = all(x - column > 12 for column in self.tableau.list_hero_figure_columns(self.width))
        if self.is_large and is_clear:
            self._paint_sprite(sprites.LARGE_MOON, x, len(sprites.LARGE_MOON) + 2, _FIXED_COLORS)
        else:
            self._paint_sprite(
                sprites.SMALL_MOON, self.width * 3 // 4 + 1, len(sprites.SMALL_MOON) + 1, _FIXED_COLORS
            )

    def paint_skyline(self) -> None:
        rng, horizon_y, phase = self.rng, self.horizon_y, self.rng.random() * 100
        for x in range(self.width):
            rise = horizon_y * (0.27 + 0.14 * sin(x / 13 + phase) + 0.06 * sin(x / 4.7 + 2 * phase))
            for y in range(horizon_y - round(rise), horizon_y):
                self.pixels[y][x] = self.colors.hills
        for x in range(0, self.width, 4):
            edge_fraction = abs(2 * x / self.width - 1)
            if rng.random() < edge_fraction:
                tree_height = round(horizon_y * (0.15 + 0.4 * edge_fraction * rng.uniform(0.4, 1)))
                for depth in range(tree_height):
                    half_width = (depth + 1) // 3
                    for dx in range(-half_width, half_width + 1):
                        self._set_pixel(x + dx, horizon_y - tree_height + depth, self.colors.trees)

    def paint_firelight(self, baseline: int) -> None:
        radius_x, radius_y = min(52, self.width * 0.42), max(5, self.height * 0.42)
        for y, row in enumerate(self.pixels):
            strength = 0.5 if y >= self.horizon_y else 0.16
            for x in range(self.width):
                distance = hypot((x - self.width // 2) / radius_x, (y - baseline + 1) / radius_y)
                if (level := round((1 - distance) * GLOW_LEVEL_COUNT)) > 0:
                    row[x] = blend_colors(row[x], _GLOW_COLOR, strength * level / GLOW_LEVEL_COUNT)

    def _get_hero_color(self, role: str) -> str:
        """The light theme's colours are lightened, because the picture is dark in every theme."""
        color = self.palette.get_color(role)
        return blend_colors(color, "#ffffff", 0.35) if self.palette.name == "day" else color

    def _build_figure_colors(self, figure: Figure) -> dict[str, str]:
        color = self._get_hero_color(figure.role)
        colors = dict(_FIXED_COLORS) | {
            "h": color,
            "b": "#ffffff" if figure.is_hurt else color,
            "C": blend_colors(color, "#000000", 0.25),
            "c": blend_colors(color, "#000000", 0.5),
        }
        return colors | {"f": color} if figure.is_faunus else colors

    def paint_team(self) -> None:
        tableau, sprite_set = self.tableau, sprites.LARGE_SPRITES if self.is_large else sprites.SMALL_SPRITES
        baseline = self.height - (self.height >= 12) - self.is_large
        if tableau.has_campfire:
            self.paint_firelight(baseline)
            self._paint_sprite(sprite_set.fire, self.width // 2, baseline, _FIXED_COLORS)
        for x, role in tableau.list_grave_positions(self.width):
            colors = {"g": _FIXED_COLORS["g"], "h": self._get_hero_color(role)}
            self._paint_sprite(sprites.DISTANT_GRAVE, x, self.horizon_y + 1, colors)
        for figure, x in zip(tableau.figures, tableau.list_hero_figure_columns(self.width), strict=True):
            sprite = sprite_set.grave if figure.is_dead else sprite_set.hero
            self._paint_sprite(
                sprite, x, baseline, self._build_figure_colors(figure), mirror=x > self.width // 2
            )

    def build_lines(self) -> list[Text]:
        lines = []
        for upper_row, lower_row in zip(self.pixels[::2], self.pixels[1::2], strict=True):
            line = Text()
            for (upper, lower), run in groupby(zip(upper_row, lower_row, strict=True)):
                glyph, style = (" ", f"on {lower}") if upper == lower else ("▀", f"{upper} on {lower}")
                line.append(glyph * len(list(run)), style)
            lines.append(line)
        return lines


def draw_team_picture_as_pixels(tableau: Tableau, palette: Palette, width: int, height: int) -> list[Text]:
    painter = _PixelPainter(tableau, palette, width, height)
    painter.paint_sky()
    painter.paint_skyline()
    painter.paint_team()
    return painter.build_lines()
