"""The panel that shows a navigator's open menu and the details of its highlighted row."""

from rich.text import Text
from textual import events
from textual.app import ComposeResult
from textual.geometry import Offset, Region

from engine.model.actions import Action
from engine.presentation.menus import MenuItem
from tui.menus.navigator import MAX_INPUT_LENGTH, MenuNavigator
from tui.widgets.canvas import Canvas
from tui.widgets.line_input import LineInput
from tui.widgets.line_layout import compute_scroll_offset, fit_to_width, justify_left_right, render_divider
from tui.widgets.menu_rows import MenuRowRenderer, abbreviate_target_names, format_menu_item_details
from tui.widgets.text_styler import TextStyler
lazy from engine.model.state import FightState

MIN_DETAIL_LINES = 2
MIN_INPUT_WIDTH = 8


class MenuPanel(Canvas):
    """Shows the menu of `navigator`, with its title from depth `min_title_depth` on (0 for never).

    The row of `suggested_action` gets a star, and `suggestion_reason` if it fits. If `fight` is set,
    map marks replace target names in rows that are too wide.
    """

    def __init__(
        self,
        styler: TextStyler,
        navigator: MenuNavigator | None = None,
        *,
        min_title_depth: int = 1,
        id: str | None = None,
    ) -> None:
        super().__init__(styler, id=id)
        self.navigator = navigator
        self.suggested_action: Action | None = None
        self.suggestion_reason = ""
        self.fight: FightState | None = None
        self.min_detail_lines = MIN_DETAIL_LINES
        self._min_title_depth = min_title_depth
        self._top_row_index = 0
        self._option_regions: list[Region] = []  # by option index; empty for a row that is scrolled out
        self._line_input = LineInput(self._store_input_text, MAX_INPUT_LENGTH)
        self._line_input.display = False

    def compose(self) -> ComposeResult:
        yield self._line_input

    @property
    def accepts_text_input(self) -> bool:
        return self.navigator is not None and self.navigator.menu.text_input is not None

    @property
    def active_text_input(self) -> LineInput | None:
        return self._line_input if self.accepts_text_input else None

    def on_mouse_down(self, event: events.MouseDown) -> None:
        """Highlight the clicked row, or choose it if it is already highlighted."""
        index = next(
            (
                index
                for index, region in enumerate(self._option_regions)
                if region.contains_point(event.offset)
            ),
            None,
        )
        if self.navigator is None or index is None or index >= len(self.navigator.menu.options):
            return
        level = self.navigator.current_menu_level
        if index == level.selected_index and level.cursor is None and not level.input_text:
            self.app.simulate_key("enter")
        level.selected_index, level.cursor, level.input_text = index, None, ""

    def _store_input_text(self, text: str) -> None:
        if self.navigator:
            self.navigator.current_menu_level.input_text = text

    def repaint_lines(self, *, full_repaint: bool = False) -> None:
        line_input, navigator = self._line_input, self.navigator
        line_input.display = self.accepts_text_input
        if navigator and navigator.menu.text_input:
            line_input.value = navigator.current_menu_level.input_text
            line_input.placeholder = "type, or pick one" if navigator.menu.options else ""
        super().repaint_lines(full_repaint=full_repaint)

    def render_content(self, width: int, height: int) -> list[Text]:
        return self.render_menu(width, height, origin=Offset(0, 0))

    def render_menu(self, width: int, height: int, origin: Offset) -> list[Text]:
        """Render the menu for an area of `width` by `height` cells at `origin` within this widget."""
        navigator = self.navigator
        if navigator is None:
            return []
        renderer = MenuRowRenderer(
            self.styler, width, self.suggested_action, shows_hotkeys=navigator.menu.text_input is None
        )
        lines = self._render_heading(navigator, width, origin)
        selected_index = navigator.current_menu_level.selected_index
        if input_item := navigator.item_for_cursor_or_text:
            lines += renderer.render_rows([self.adapt_menu_item_for_display(input_item)], selected_index=0)
            selected_index = -1
        rows, regions = self._render_menu_options(navigator, renderer, selected_index)
        focus_index = regions[selected_index].y if 0 <= selected_index < len(regions) else -1
        rows = self._clip_rows_to_scroll_window(
            rows, focus_index, width=width, height=max(1, height - len(lines) - self.min_detail_lines)
        )
        window = Region(origin.x, origin.y + len(lines), width, len(rows))
        self._option_regions = [
            region.translate((window.x, window.y - self._top_row_index)).intersection(window)
            for region in regions
        ]
        lines += rows
        return lines + self._render_item_details(navigator.highlighted_item, width, height - len(lines))

    def adapt_menu_item_for_display(self, item: MenuItem) -> MenuItem:
        """Return `item` as its row displays it."""
        return item

    def render_detail_lines(self, item: MenuItem, width: int) -> list[Text]:
        lines = self.styler.wrap_text(format_menu_item_details(self.styler, item), width - 2)
        return [Text(" ") + line for line in lines if line]

    def _render_heading(self, navigator: MenuNavigator, width: int, origin: Offset) -> list[Text]:
        """Render the title and the input prompt, and move the text field to the right of the prompt."""
        menu, lines = navigator.menu, []
        if 0 < self._min_title_depth <= len(navigator.levels):
            lines.append(render_divider(self.styler.style_game_text(menu.title, "title"), width))
        if menu.text_input:
            prompt = Text.assemble(" ", (f"{menu.text_input.prompt}: ", "key"))
            prompt_width = min(prompt.cell_len, width - MIN_INPUT_WIDTH)
            self._line_input.styles.offset = origin + Offset(prompt_width, len(lines))
            self._line_input.styles.width = width - prompt_width
            lines.append(prompt)
        return lines

    def _render_menu_options(
        self, navigator: MenuNavigator, renderer: MenuRowRenderer, selected_index: int
    ) -> tuple[list[Text], list[Region]]:
        """Return the lines of all options, and the region of each option within those lines."""
        full_items = [
            self.adapt_menu_item_for_display(item) for item in navigator.menu.options if not item.is_compact
        ]
        compact_items = [item for item in navigator.menu.options if item.is_compact]
        if self.fight:
            full_items = abbreviate_target_names(self.fight, full_items, renderer.width)
        lines = renderer.render_rows(full_items, selected_index)
        regions = [Region(0, y, renderer.width, 1) for y in range(len(lines))]
        if not compact_items:
            return lines, regions
        compact_index = selected_index - len(full_items)
        compact_lines, compact_regions = renderer.render_compact_rows(compact_items, compact_index)
        navigator.column_stride = len(compact_lines)
        return lines + compact_lines, regions + [
            region.translate((0, len(lines))) for region in compact_regions
        ]

    def _clip_rows_to_scroll_window(
        self, rows: list[Text], focus_index: int, *, width: int, height: int
    ) -> list[Text]:
        """Return at most `height` of `rows`, with an arrow at each end beyond which rows are hidden."""
        if len(rows) <= height:
            self._top_row_index = 0
            return rows
        top = self._top_row_index = compute_scroll_offset(
            len(rows), height, focus_index, current_offset=self._top_row_index
        )
        visible_rows = rows[top : top + height]
        for index, hidden_count, arrow in ((0, top, "↑"), (-1, len(rows) - height - top, "↓")):
            if hidden_count:
                row = fit_to_width(visible_rows[index], width)
                visible_rows[index] = Text.assemble(row[:-1], (arrow, "key"))
        return visible_rows

    def _render_item_details(self, item: MenuItem | None, width: int, height: int) -> list[Text]:
        """Render the details of `item`, ending with the help key if they exceed `height` lines."""
        if item is None:
            return []
        lines = self.render_detail_lines(item, width)
        if self.suggestion_reason and item.action is not None and item.action == self.suggested_action:
            reason = self.styler.style_game_text(f" ★ {self.suggestion_reason}", "speech")
            reason_lines = self.styler.wrap_text(reason, width - 1, hanging_indent=3)
            if len(lines) + len(reason_lines) <= height:
                lines += reason_lines
        if 0 < height < len(lines):
            last_line = lines[height - 1]
            last_line.rstrip()
            help_key = Text(f" {self.styler.settings.get_key_for_command('help')}", "key")
            lines[height - 1] = justify_left_right(last_line.append("…", "dim"), help_key, width)
        return [Text(), *lines] if height > max(len(lines), 3) else lines
