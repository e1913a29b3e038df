"""Drawing of a generated region: biomes, roads, sites with their fear, jobs, the nemesis and the team."""

from collections import defaultdict
from collections.abc import Mapping
from itertools import pairwise
from random import Random

from attrs import frozen
from rich.text import Text

from engine.campaign.frontier.nemesis import MAX_CALM_FEAR, MIN_AFRAID_FEAR
from engine.campaign.frontier.state import LAYOUT_COLUMNS, LAYOUT_ROWS, FrontierState
from engine.campaign.frontier.travel_routes import find_fastest_road_routes
from engine.campaign.state import CampaignState
from engine.definitions.region_schema import MAX_FEAR
from tui.theme.biomes import get_biome
from tui.theme.palettes import Palette, blend_colors
from tui.widgets.cell_grid import CellGrid, Point

MIN_MAP_HEIGHT = 10
TEAM_GLYPH, NEMESIS_GLYPH, FEAR_GLYPH, EMPTY_GLYPH = "▼", "♦", "■", "▫"
_SITE_GLYPHS = frozendict({"standing": "♜", "rebuilt": "♜", "fallen": "†", "wild": "○"})
_TERRAIN_GLYPHS = frozendict(
    {
        "forest": "♣♠♣", "snow": "*·∆", "marsh": '"≈,', "desert": "·.~", "cave": "▲∆∆", "town": "\"',",
        "ruins": "·,'", "docks": "≈≈~", "industrial": "·=.", "arena": "·",
    }
)  # fmt: skip
_TERRAIN_DENSITY = 0.13
_GROUND_STRENGTH, _GLYPH_STRENGTH, _FALLEN_COLOR = 0.16, 0.5, "#e02828"
# The glyph that joins a set of directions, each the initial of left, right, up or down.
_ROAD_GLYPHS = frozendict(
    {
        "l": "─", "r": "─", "lr": "─", "u": "│", "d": "│", "du": "│", "dr": "╭", "dl": "╮", "ru": "╰",
        "lu": "╯", "dlr": "┬", "lru": "┴", "dru": "├", "dlu": "┤", "dlru": "┼",
    }
)  # fmt: skip
_SLOW_ROAD_GLYPHS = frozendict({"─": "╌", "│": "╎"})
_DIRECTION_NAMES = frozendict({(-1, 0): "l", (1, 0): "r", (0, -1): "u", (0, 1): "d"})


@frozen
class RegionDrawing:
    """`site_indexes` has the index of the nearest site for each cell."""

    lines: list[Text]
    site_indexes: Mapping[Point, int]


def get_fear_style_role(fear: int) -> str:
    return "good" if fear <= MAX_CALM_FEAR else "fair" if fear < MIN_AFRAID_FEAR else "bad"


def _compute_site_positions(frontier: FrontierState, width: int, height: int) -> list[Point]:
    """Return the position of each site's glyph. Sites are displaced at random as far as the size allows."""
    rng, cell_width = Random(f"layout {frontier.seed}"), width / LAYOUT_COLUMNS
    margin = height // 8
    row_step = (height - 2 - 2 * margin) / (LAYOUT_ROWS - 1)
    max_dx, max_dy = max(0.0, (cell_width - 13) / 2), min(margin, max(0.0, (row_step - 4) / 2))
    return [
        (
            int((site.column + 0.5) * cell_width + (2 * rng.random() - 1) * max_dx),
            round(margin + site.row * row_step + (2 * rng.random() - 1) * max_dy),
        )
        for site in frontier.sites
    ]


def _trace_road(start: Point, end: Point) -> list[Point]:
    """Return a staircase of orthogonally adjacent points from `start` to `end`."""
    (x, y), points = start, [start]
    width, height = abs(end[0] - x), abs(end[1] - y)
    step_x, step_y = (1 if end[0] > x else -1), (1 if end[1] > y else -1)
    while (x, y) != end:
        if (2 * abs(x - start[0]) + 1) * height < (2 * abs(y - start[1]) + 1) * width:
            x += step_x
        else:
            y += step_y
        points.append((x, y))
    return points


class _RegionPainter(CellGrid):
    def __init__(self, campaign: CampaignState, palette: Palette, width: int, height: int) -> None:
        self.campaign, self.frontier, self.palette = campaign, campaign.region, palette
        super().__init__(width, height)
        self.points = _compute_site_positions(self.frontier, width, height)
        self.site_indexes: dict[Point, int] = {}
        self.terrain_points: set[Point] = set()  # where `glyphs` has only decoration

    def paint_terrain(self) -> None:
        rng, palette = Random(f"terrain {self.frontier.seed}"), self.palette
        biomes = [
            self.campaign.generated_region_content.places[site.place_id].biome for site in self.frontier.sites
        ]
        colors = [
            _FALLEN_COLOR if site.status == "fallen" else get_biome(biome).ground
            for site, biome in zip(self.frontier.sites, biomes, strict=True)
        ]
        for y in range(self.height):
            row_offsets = [rng.random() * 4 - 2 for _ in self.points]  # roughens the borders between biomes
            for x in range(self.width):
                distances = [
                    (x - site_x - offset) ** 2 + (2.6 * (y - site_y - 0.5)) ** 2
                    for (site_x, site_y), offset in zip(self.points, row_offsets, strict=True)
                ]
                index = self.site_indexes[x, y] = distances.index(min(distances))
                role = "ground"
                if palette.is_rgb_theme:
                    self.backgrounds[x, y] = (
                        f"on {blend_colors(palette.background, colors[index], _GROUND_STRENGTH)}"
                    )
                    role = blend_colors(palette.background, colors[index], _GLYPH_STRENGTH)
                if (sample := rng.random() / _TERRAIN_DENSITY) < 1:
                    glyphs = _TERRAIN_GLYPHS[biomes[index]]
                    self.glyphs[x, y] = glyphs[int(sample * len(glyphs))], role
                    self.terrain_points.add((x, y))

    def paint_roads(self, destination_index: int | None) -> None:
        """The route from the team to `destination_index` is highlighted."""
        frontier, directions = self.frontier, defaultdict[Point, set[str]](set)
        routes = find_fastest_road_routes(frontier.roads, frontier.team_index)
        route = () if destination_index is None else routes[destination_index].site_indexes
        route_links = [set(link) for link in pairwise(route)]
        for road in sorted(
            frontier.roads, key=lambda road: {road.first_index, road.second_index} in route_links
        ):
            points = _trace_road(self.points[road.first_index], self.points[road.second_index])
            for first, second in (*pairwise(points), *pairwise(points[::-1])):
                directions[first].add(_DIRECTION_NAMES[second[0] - first[0], second[1] - first[1]])
            role = "key" if {road.first_index, road.second_index} in route_links else "height"
            self.terrain_points.difference_update(points)
            for point in points:
                glyph = _ROAD_GLYPHS["".join(sorted(directions[point]))]
                self.glyphs[point] = _SLOW_ROAD_GLYPHS.get(glyph, glyph) if road.days > 1 else glyph, role

    def _paint_site_label(self, center: Point, parts: list[tuple[str, str]], site_index: int) -> None:
        points = self.paint_centred_label(center, parts)
        self.terrain_points.difference_update(points)
        self.site_indexes.update(dict.fromkeys(points, site_index))
        for x in (points[0][0] - 1, points[-1][0] + 1):  # terrain beside a name would read as punctuation
            if (x, center[1]) in self.terrain_points:
                self.glyphs.pop((x, center[1]), None)

    def paint_site(self, site_index: int, job_key: str, *, is_selected: bool) -> None:
        frontier, (x, y) = self.frontier, self.points[site_index]
        site = frontier.sites[site_index]
        role = {"fallen": "bad", "wild": "dim"}.get(site.status, "title")
        parts = [(_SITE_GLYPHS[site.status], role)]
        if site.is_inhabited:
            parts += [
                (FEAR_GLYPH * site.fear, get_fear_style_role(site.fear)),
                (EMPTY_GLYPH * (MAX_FEAR - site.fear), "dim"),
            ]
        if site_index == frontier.team_index:
            parts.insert(0, (TEAM_GLYPH, "actor"))
        if site_index == frontier.nemesis.site_index and not self.campaign.won:
            parts.append((NEMESIS_GLYPH, "hit"))
        if job_key:
            parts.append((f"[{job_key}]", "key"))
        self._paint_site_label((x, y), parts, site_index)
        name_role = "cursor" if is_selected else "plain" if site.status == "wild" else role
        self._paint_site_label((x, y + 1), [(site.name, name_role)], site_index)


def draw_region_map(
    campaign: CampaignState,
    palette: Palette,
    size: tuple[int, int],
    job_keys: Mapping[int, str],
    selected_index: int | None,
) -> RegionDrawing:
    """`job_keys` has the hotkey of the job at each site index. The route to `selected_index` is marked."""
    painter = _RegionPainter(campaign, palette, *size)
    painter.paint_terrain()
    painter.paint_roads(selected_index)
    for site_index in range(len(campaign.region.sites)):
        painter.paint_site(site_index, job_keys.get(site_index, ""), is_selected=site_index == selected_index)
    return RegionDrawing(painter.build_lines(), painter.site_indexes)
