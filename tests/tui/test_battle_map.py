"""The battle screen's layout, map layers, forecast, briefing and mouse input."""

from typing import get_args

import pytest
from attrs import evolve
from rich.text import Text
from textual import events

from content.library import load_builtin_library
from content.schema import FIGURE_PIXELS
from content.validation.foe_pixel_art import validate_foe_pixel_art
from engine.definitions.region_schema import BiomeName
from engine.grid.bitboard import decode_square, encode_square
from engine.grid.board import Board
from engine.model.scenario import Objective
from engine.presentation.danger.enemy_turn import HeroForecast
from engine.presentation.presenter import Gauge
from engine.roc.state import Grapple
from engine.systems.status_effects import set_status
from tests.support.app_fixture import (
    RULESET_IDS,
    run_async_test,
    run_headless_app,
    start_test_fight,
)
from tui.screens.fight_geometry import compute_fight_panel_sizes
from tui.theme.biomes import BIOMES
from tui.theme.map_cells import build_terrain_cells
from tui.theme.palettes import build_palette
from tui.widgets.forecast_panel import ForecastPanel
from tui.widgets.gauges import combine_vital_gauges, count_filled_gauge_cells
from tui.widgets.map_drawing.figures import PIXEL_COLORS
from tui.widgets.map_drawing.grid import convert_cells_to_text
from tui.widgets.map_drawing.painter import paint_map
from tui.widgets.map_drawing.scene import Figure, MapLine, MapOverlay, MapScene
from tui.widgets.map_view import SQUARE_SIZES, compute_square_size

pytestmark = pytest.mark.usefixtures("deterministic_screens")

STANDARD_BOARD = Board("Field", ("." * 22,) * 11)
TERRAIN_BOARD = Board("Terrain", (".#~T/2", "......", "......", "......"))


def paint_lines(scene, overlay, size, theme):
    palette = build_palette(theme, None, no_color=False)
    grid = paint_map(scene, overlay, size, palette, is_textured=palette.is_rgb_theme)
    return [convert_cells_to_text(row) for row in grid.rows]


async def send_mouse_event(player, event_type, x, y, button=1):
    player.app.input_queue.reset_key_repeat()
    await player.send_message(event_type(None, x, y, 0, 0, button, False, False, False))


async def click_text(player, text, button=1):
    y, line = next((y, line) for y, line in enumerate(player.screen_text.splitlines()) if text in line)
    await send_mouse_event(player, events.MouseDown, line.index(text), y, button)


async def click_square(player, square):
    view = player.app.screen.map_view
    offsets = ((x, y) for y in view.region.line_range for x in view.region.column_range)
    x, y = next(offset for offset in offsets if view.find_square(-view.region.offset + offset) == square)
    await send_mouse_event(player, events.MouseDown, x, y)


@pytest.mark.parametrize(("width", "height"), [(120, 40), (160, 50), (200, 55), (240, 70)])
def test_standard_map_takes_40_percent_of_a_large_screen(width, height):
    geometry = compute_fight_panel_sizes(STANDARD_BOARD, width, height, roster_height=14, has_boss=True)
    size = compute_square_size(STANDARD_BOARD, geometry.map_width, geometry.upper_height - 1)
    assert 22 * size.width * 11 * size.height >= 0.4 * width * height


def test_every_biome_and_pixel_of_the_schema_has_colors():
    assert set(BIOMES) == set(get_args(BiomeName))
    assert {".", *PIXEL_COLORS} == set(FIGURE_PIXELS)


@pytest.mark.parametrize(
    ("figure_id", "pixels", "expected"),
    [
        ("paladin", " W#\n\n r. ", ""),
        ("paladin", "ww\nw", "row 2 has 1 pixels"),
        ("paladin", "wq", "'q' is not one of"),
        ("paladin", "", "1 to 32 rows"),
        ("paladn", "w", "paladin"),
    ],
)
def test_figure_validation(figure_id, pixels, expected):
    library = load_builtin_library().copy_library()
    library.set_library_entry("figures", figure_id, {"pixels": pixels})
    messages = "".join(message for _, message in validate_foe_pixel_art(library, "key", figure_id))
    assert expected in messages
    assert bool(messages) == bool(expected)


@pytest.mark.parametrize("theme", ["night", "day", "mono"])
@pytest.mark.parametrize("size", SQUARE_SIZES)
def test_overlay_displaces_hides_and_labels_at_every_scale(size, theme):
    figures = {
        0: Figure((0, 1), "As", "hero.0", gauge=Gauge("Aura", 1, 2)),
        1: Figure((1, 1), "漢", "foe"),
        2: Figure((3, 1), "G1", "foe", size=3),
    }
    lines = (MapLine(((0, 0), (5, 3)), "threat"),)
    scene = MapScene(TERRAIN_BOARD, build_terrain_cells(TERRAIN_BOARD), figures, lines=lines)
    overlay = MapOverlay(
        figures={0: evolve(figures[0], position=(1.5, 2)), 2: None},
        labels={(5, 3): ("123", "hit", "hit")},
        cells={size.get_square_centre_cell((1, 1)): ("*", "fire", ""), (-1, 999): ("*", "", "")},
    )
    before, after = paint_lines(scene, MapOverlay(), size, theme), paint_lines(scene, overlay, size, theme)
    assert {line.cell_len for line in before + after} == {6 * size.width}
    assert all(mark in Text().join(before) for mark in ("As", "漢", "G1", "²"))
    column, row = size.get_square_centre_cell((1.5, 2))
    assert after[row].plain[column : column + 2] == "As"
    assert [text in Text().join(after) for text in ("123", "G1", "漢")] == [True, False, False]


@pytest.mark.parametrize("max_health", [1, 2, 6])
def test_bar_is_never_full_at_1_health(max_health):
    gauge = combine_vital_gauges((Gauge("Aura", 30, 30), Gauge("Health", 1, max_health)))
    assert count_filled_gauge_cells(gauge, 4) == 3


@pytest.mark.parametrize("size", [(80, 23), (120, 40)])
@run_async_test
async def test_roster_shows_a_ride_and_all_gauges_despite_statuses(size, services):
    session = start_test_fight(services, "roc")
    fight = session.fight
    for name in ("crippled", "cleaved", "chilled"):
        set_status(fight, 0, name, until=9)
    fight.grapples[0] = Grapple(2, "ride")
    async with run_headless_app(services, session, size=size) as player:
        await player.wait_for_question()
        assert "15/15 ●●● HP2 C1" in player.screen_text
        assert "rides h1" in player.screen_text
        assert "^As" in player.screen_text


@run_async_test
async def test_exit_out_of_view_has_a_pointer(services):
    rows = ("." * 59 + "E",) * 6
    session = start_test_fight(services, board=Board("Long", rows), objective=Objective("escape"))
    async with run_headless_app(services, session) as player:
        await player.wait_for_question()
        assert "»→" in player.screen_text


@pytest.mark.parametrize("rules", RULESET_IDS)
@run_async_test
async def test_threats_and_the_move_forecast_are_drawn(rules, services):
    session = start_test_fight(services, rules)
    async with run_headless_app(services, session) as player:
        await player.wait_for_question()
        view, report = player.app.screen.map_view, session.get_danger_report()

        def get_shaded_mask():
            return sum(
                1 << square
                for square, cell in view.scene.cells.items()
                if cell[0][-1] == ":" or cell[0] == ": "
            )

        assert {line.points[0] for line in view.scene.lines} == {
            decode_square(session.fight.at[foe]) for foe in (2, 3)
        }
        assert not get_shaded_mask()
        await player.press_keys("!")
        assert get_shaded_mask()
        assert not get_shaded_mask() & ~report.get_threat_mask()
        await player.press_keys("!", "x")
        assert get_shaded_mask()
        assert not get_shaded_mask() & ~report.get_threat_mask(session.fight.find_occupant(view.scene.cursor))
        await player.press_keys("escape", "m", "down")
        path = report.forecast_danger_on_square(0, view.scene.cursor).path
        assert view.scene.lines[-1].points == tuple(map(decode_square, path))
        assert "In reach of" in player.screen_text
        assert "Your odds" in player.screen_text


@pytest.mark.parametrize(("key", "level_count"), [("enter", 1), ("m", 2)])
@run_async_test
async def test_briefing_consumes_only_enter(key, level_count, services):
    session = start_test_fight(services)
    async with run_headless_app(services, session, briefings=True) as player:
        await player.wait_for_question()
        assert "Enter begins" in player.screen_text
        assert "Round 1" in player.screen_text.splitlines()[0]
        await player.press_keys(key)
        assert "Enter begins" not in player.screen_text
        assert len(player.app.screen.menu_controller.navigator.levels) == level_count
        assert session.fight.count_actions_left(0) == 2


@run_async_test
async def test_foes_who_go_first_wait_for_the_briefing(services):
    session = start_test_fight(services, ambush_side=1)
    positions = dict(session.fight.at)
    async with run_headless_app(services, session, briefings=True, pace="fast") as player:
        await player.wait_until(player.app.screen._is_playback_blocked)
        assert session.fight.at == positions
        await player.press_keys("enter", "enter")
        await player.wait_for_question()
        assert session.fight.at != positions


@run_async_test
async def test_mouse_aims_moves_scrolls_and_goes_back(services):
    session = start_test_fight(services)
    async with run_headless_app(services, session) as player:
        await player.wait_for_question()
        controller, destination = player.app.screen.menu_controller, session.fight.at[0] + encode_square(0, 1)
        await click_square(player, session.fight.at[3])
        assert controller.target == 3
        await click_text(player, "h1 Hound")
        assert controller.target == 2
        await click_text(player, "Move…")
        assert controller.navigator.highlighted_item.label == "Move…"
        await click_text(player, "Move…")
        assert controller.navigator.menu.square_picker
        await click_text(player, "Round 1", button=3)
        assert len(controller.navigator.levels) == 1
        index = controller.navigator.current_menu_level.selected_index
        await send_mouse_event(player, events.MouseScrollUp, 3, 18, button=0)
        assert controller.navigator.current_menu_level.selected_index == index - 1
        await click_square(player, destination)
        assert session.fight.at[0] != destination
        await click_square(player, destination)
        assert session.fight.at[0] == destination


@run_async_test
async def test_mouse_opens_a_title_row_and_a_footer_key(services):
    async with run_headless_app(services) as player:
        await click_text(player, "Settings")
        await click_text(player, "Settings")
        await player.wait_until(lambda: "ASCII only" in player.screen_text)
        await click_text(player, "Esc back")
        await player.wait_until(lambda: "Quick fight" in player.screen_text)


@run_async_test
async def test_short_forecast_panel_keeps_the_most_endangered_hero(services):
    async with run_headless_app(services, start_test_fight(services)) as player:
        await player.wait_for_question()
        panel = player.app.screen.query_one(ForecastPanel)
        panel.view = evolve(panel.view, option=None)
        report = panel.view.report
        for endangered_id in (0, 1):
            heroes = {hero: HeroForecast(5.0 if hero == endangered_id else 0.0) for hero in (0, 1)}
            report.forecast = evolve(report.forecast, heroes=frozendict(heroes))
            _, hero_line = panel.render_content(width=60, height=2)
            assert report.fight.get_name(endangered_id) in hero_line.plain
