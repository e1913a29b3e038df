"""The sizes of the fight screen's panels, for each terminal size."""

from attrs import frozen

from engine.grid.board import Board
from tui.widgets.map_view import compute_square_size

FIXED_LINE_COUNT = 3  # the header, the divider and the footer
MIN_MAP_WIDTH = 30
SHORT_FORECAST_HEIGHT, TALL_FORECAST_HEIGHT = 5, 9  # the tall one also has the plans


@frozen
class Breakpoint:
    """The limits that apply from a terminal width of `min_width`."""

    min_width: int
    min_sidebar_width: int
    max_sidebar_width: int
    max_menu_width: int
    has_forecast_column: bool = False


BREAKPOINTS = (
    Breakpoint(170, min_sidebar_width=44, max_sidebar_width=64, max_menu_width=76, has_forecast_column=True),
    Breakpoint(120, min_sidebar_width=32, max_sidebar_width=56, max_menu_width=66),
    Breakpoint(0, min_sidebar_width=36, max_sidebar_width=56, max_menu_width=66),
)


@frozen
class FightGeometry:
    """The map and the sidebar are above; the menu, the forecast and the log take the remaining lines.

    `upper_height` includes the boss bar's line, if `has_boss_bar`.
    """

    map_width: int
    upper_height: int
    menu_width: int
    forecast_height: int
    has_boss_bar: bool
    has_forecast_column: bool


def compute_fight_panel_sizes(
    board: Board, width: int, height: int, *, roster_height: int, has_boss: bool
) -> FightGeometry:
    """Give the map the largest scale that leaves each other panel its minimum size."""
    limits = next(limits for limits in BREAKPOINTS if width >= limits.min_width)
    min_lower_height = 9 + max(0, height - 26) // 6
    max_upper_height = max(1, height - FIXED_LINE_COUNT - min_lower_height)
    max_map_width = width - limits.min_sidebar_width
    square_size = compute_square_size(board, max_map_width, max_upper_height)
    board_height = square_size.height * board.height
    has_boss_bar = has_boss and board_height != max_upper_height  # not if it alone would make the map scroll
    content_height = max(board_height + 1 if has_boss_bar else board_height, roster_height)
    map_width = max(MIN_MAP_WIDTH, square_size.width * board.width)
    if square_size.height > 1:
        map_width = max(map_width, width - limits.max_sidebar_width)
    upper_height = min(content_height, max_upper_height)
    lower_height = height - FIXED_LINE_COUNT - upper_height
    stacked_height = (
        TALL_FORECAST_HEIGHT if lower_height >= TALL_FORECAST_HEIGHT + 5 else SHORT_FORECAST_HEIGHT
    )
    return FightGeometry(
        map_width=min(map_width, max_map_width),
        upper_height=upper_height,
        forecast_height=lower_height if limits.has_forecast_column else stacked_height,
        menu_width=max(46, min(limits.max_menu_width, width // 2 + 6)),
        has_boss_bar=has_boss_bar,
        has_forecast_column=limits.has_forecast_column,
    )
