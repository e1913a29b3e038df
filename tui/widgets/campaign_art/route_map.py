"""Drawing of a written campaign's route: a band for each act, and a one-line strip."""

from collections.abc import Sequence
from itertools import batched
from math import ceil
from random import Random

from rich.text import Text

from engine.campaign.presentation.story_route import RouteAct, RouteStop
from tui.theme.palettes import blend_colors
from tui.widgets.cell_grid import CellGrid
from tui.widgets.line_layout import center_in_width, render_divider
from tui.widgets.region_map import TEAM_GLYPH
from tui.widgets.text_layout import TextBlock
from tui.widgets.text_styler import TextStyler

MIN_STOP_WIDTH, MIN_WIDTH_FOR_PLACES = 13, 18
NAME_LINE_COUNT = 2
FORK_HALF_WIDTH = 4
_FINALE_GLYPH, _TRAVELLED_ROAD, _UNTRAVELLED_ROAD = "♜", ("━", "height"), ("╌", "dim")
_MARKS = frozendict(
    won=("●", "good"), lost=("×", "bad"), played=("●", "height"), next=(TEAM_GLYPH, "key"),
    ahead=("○", "plain"), possible=("?", "plain"), skipped=("·", "dim"),
)  # fmt: skip
_LEGEND = (
    ("next", "you"),
    ("won", "won"),
    ("lost", "a defeat"),
    ("ahead", "ahead"),
    ("possible", "uncertain"),
    ("skipped", "not taken"),
)
_ACT_TERRAINS = (("#58b068", "♣♠,"), ("#b09c74", "∆.,"), ("#5898ff", "≈~·"))  # a colour and its glyphs
_TERRAIN_DENSITY, _GROUND_STRENGTH, _GLYPH_STRENGTH = 0.07, 0.12, 0.4


def _get_route_stop_glyph(stop: RouteStop) -> tuple[str, str]:
    return (_FINALE_GLYPH, "foe") if stop.is_last and stop.status == "ahead" else _MARKS[stop.status]


def _get_road_glyph(stop: RouteStop) -> tuple[str, str]:
    """Return the glyph and role of the road that leads to `stop`."""
    return _UNTRAVELLED_ROAD if stop.status in ("ahead", "possible") else _TRAVELLED_ROAD


def render_route_stop_glyphs(acts: Sequence[RouteAct], width: int) -> Text:
    """Render a mark for each stop of `acts` if they fit in `width`, or else for those of the current act."""
    for visible_acts in (acts, [act for act in acts if act.is_current]):
        strip = Text("  ").join(
            Text.assemble(
                *(
                    part
                    for stop in act.stops
                    for part in (_get_road_glyph(stop), _get_road_glyph(stop), _get_route_stop_glyph(stop))
                )
            )
            for act in visible_acts
        )
        if strip.cell_len <= width:
            break
    return strip


def render_route_strip(acts: Sequence[RouteAct], width: int) -> Text:
    return render_divider(
        Text.assemble(("Route ", "title"), render_route_stop_glyphs(acts, width - 10)), width
    )


def render_route_legend(width: int) -> Text:
    entries = [*((_MARKS[status], name) for status, name in _LEGEND), ((_FINALE_GLYPH, "foe"), "finale")]
    return center_in_width(
        Text("  ").join(Text.assemble(mark, (f" {name}", "dim")) for mark, name in entries), width
    )


def _paint_terrain(grid: CellGrid, styler: TextStyler, act_index: int) -> None:
    """Tint the band, and scatter scenery over cells that are not next to a label."""
    palette, rng = styler.palette, Random(f"route {act_index}")
    if not palette.is_rgb_theme:
        return
    color, glyphs = _ACT_TERRAINS[act_index % len(_ACT_TERRAINS)]
    background = f"on {blend_colors(palette.background, color, _GROUND_STRENGTH)}"
    role = blend_colors(palette.background, color, _GLYPH_STRENGTH)
    for y in range(grid.height):
        for x in range(grid.width):
            grid.backgrounds[x, y] = background
            if rng.random() < _TERRAIN_DENSITY and not any((x + dx, y) in grid.glyphs for dx in range(-2, 3)):
                grid.glyphs[x, y] = rng.choice(glyphs), role


def _paint_route_fork(grid: CellGrid, stop: RouteStop, x: int, road_y: int) -> None:
    """Draw the alternatives to `stop` as a loop above the road."""
    glyph, role = _MARKS["skipped" if stop.name or stop.status == "skipped" else "possible"]
    marks = glyph * min(stop.alternative_count, FORK_HALF_WIDTH)
    grid.paint_centred_label((x, road_y - 1), [(f"╭{marks.center(2 * FORK_HALF_WIDTH - 1, '╌')}╮", "dim")])
    grid.paint_centred_label((x, road_y - 1), [(marks, role)])
    for dx in (-FORK_HALF_WIDTH, FORK_HALF_WIDTH):
        grid.glyphs[x + dx, road_y] = "┴", grid.glyphs.get((x + dx, road_y), _UNTRAVELLED_ROAD)[1]


def _list_route_stop_labels(styler: TextStyler, stop: RouteStop, width: int) -> list[tuple[str, str]]:
    if not stop.name:
        return []
    lines = styler.wrap_text(Text(stop.name), max(MIN_STOP_WIDTH - 1, width - 3))
    labels = [(line, "key" if stop.status == "next" else "title") for line in lines[:NAME_LINE_COUNT]]
    if len(lines) > NAME_LINE_COUNT:
        labels[-1][0].rstrip()
        labels[-1][0].append("…")
    if width >= MIN_WIDTH_FOR_PLACES:
        labels.append((Text(stop.place), "dim"))
    for text, _ in labels:
        text.rstrip()
        text.truncate(width - 1, overflow="ellipsis")
    return [(text.plain, role) for text, role in labels]


def _draw_route_band(
    styler: TextStyler, title: Text, stops: Sequence[RouteStop], width: int, act_index: int, padding: int
) -> TextBlock:
    stop_width, road_y = width // len(stops), 1 + padding + any(stop.alternative_count for stop in stops)
    labels = [_list_route_stop_labels(styler, stop, stop_width) for stop in stops]
    grid = CellGrid(width, road_y + 1 + padding + max(1, *map(len, labels)))
    grid.paint_centred_label((0, 0), [(f" {title.plain}", str(title.style))])
    columns = [stop_width * index + stop_width // 2 for index in range(len(stops))]
    for stop, start, end in zip(stops, (0, *columns), columns, strict=False):
        grid.glyphs.update(((x, road_y), _get_road_glyph(stop)) for x in range(start, end))
    if not stops[-1].is_last:
        road = _UNTRAVELLED_ROAD if stops[-1].status == "next" else _get_road_glyph(stops[-1])
        grid.glyphs.update(((x, road_y), road) for x in range(columns[-1], width))
    for stop, x, stop_labels in zip(stops, columns, labels, strict=True):
        glyph, role = _get_route_stop_glyph(stop)
        grid.paint_centred_label((x, road_y), [(f" {glyph} ", "actor" if stop.status == "next" else role)])
        if stop.alternative_count:
            _paint_route_fork(grid, stop, x, road_y)
        for y, label in enumerate(stop_labels, road_y + 1):
            grid.paint_centred_label((x, y), [label])
    _paint_terrain(grid, styler, act_index)
    return grid.build_lines()


def draw_act_route_map(
    styler: TextStyler, act: RouteAct, act_index: int, width: int, padding: int = 0
) -> list[TextBlock]:
    """Draw `act` as one band, or as several if its stops do not fit in `width`.

    `padding` is the number of empty rows above the road and below the names.
    """
    band_count = ceil(len(act.stops) / max(1, width // MIN_STOP_WIDTH))
    title = Text(
        act.title, "loud" if act.is_current else "title" if any(stop.name for stop in act.stops) else "dim"
    )
    return [
        _draw_route_band(styler, Text() if index else title, stops, width, act_index, padding)
        for index, stops in enumerate(batched(act.stops, ceil(len(act.stops) / band_count), strict=False))
    ]
