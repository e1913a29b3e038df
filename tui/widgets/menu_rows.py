"""Rendering of menu items as rows of text."""

from attrs import evolve, frozen
from rich.cells import cell_len
from rich.text import Text
from textual.geometry import Region

from engine.model.actions import Action
from engine.presentation.menus import MenuItem
from tui.menus.navigator import CommandItem
from tui.widgets.gauges import render_odds
from tui.widgets.line_layout import fit_to_width, justify_left_right
from tui.widgets.text_styler import TextStyler
lazy from engine.model.state import FightState

MAX_SHORT_FLAG_WIDTH = 5  # flags up to this width may truncate the outcome
ODDS_COLUMN_WIDTH = 5
ROW_MARGIN_WIDTH = 4  # the pointer, the hotkey and two spaces
MAX_COMPACT_COLUMNS = 4


@frozen
class ColumnWidths:
    label: int
    odds: int

    @property
    def outcome_column_offset(self) -> int:
        return ROW_MARGIN_WIDTH + self.label + self.odds


def has_odds_or_outcome(item: MenuItem) -> bool:
    return bool(item.outcome or item.disabled_reason) or item.odds is not None


def measure_menu_columns(items: list[MenuItem], width: int) -> ColumnWidths:
    label_width = max((cell_len(item.label) for item in items if has_odds_or_outcome(item)), default=0)
    odds_width = ODDS_COLUMN_WIDTH if any(item.odds is not None for item in items) else 0
    return ColumnWidths(min(label_width + 1, max(20, width - 24)), odds_width)


def abbreviate_target_names(fight: FightState, items: list[MenuItem], width: int) -> list[MenuItem]:
    """Replace target names in labels with map marks if the rows of `items` are wider than `width`."""
    columns = measure_menu_columns(items, width)
    outcomes = [
        item.disabled_reason or f"{item.outcome} {_render_item_badges(item, MAX_SHORT_FLAG_WIDTH)}".strip()
        for item in items
    ]
    is_label_clipped = any(cell_len(item.label) > columns.label for item in items if item.outcome)
    if is_label_clipped or columns.outcome_column_offset + max(map(cell_len, outcomes), default=0) > width:
        return [_abbreviate_target_name(fight, item) for item in items]
    return items


def _abbreviate_target_name(fight: FightState, item: MenuItem) -> MenuItem:
    profile = None if item.target is None else fight.profiles.get(item.target)
    if profile is None or item.label == profile.name:
        return item
    return evolve(item, label=item.label.replace(profile.name, profile.mark))


def _render_item_badges(item: MenuItem, max_width: int, *, include_cost_badges: bool = False) -> Text:
    """Render the badges of `item`, or `◆` if they exceed `max_width`, and `!` if it has a warning."""
    badges = [
        Text(badge, "dim" if badge in item.cost else "good")
        for badge in item.badges
        if include_cost_badges or badge not in item.cost
    ]
    flags = Text(" ").join(badges)
    if flags.cell_len > max_width:
        flags = Text("◆" if any(badge not in item.cost for badge in item.badges) else "", "good")
    return Text.assemble(flags, ("!" if item.warning else "", "loud"))


def apply_row_highlight(styler: TextStyler, line: Text) -> Text:
    if styler.palette.uses_reverse_video:
        return Text(line.plain, "pick")  # reversed, each foreground colour would become a background
    return Text.assemble(line, style="pick")


def format_menu_item_summary(styler: TextStyler, item: MenuItem) -> Text:
    label, outcome = styler.style_game_text(item.label, "title"), styler.style_game_text(item.outcome)
    return Text("  ").join(filter(None, (label, render_odds(item.odds), outcome)))


def format_menu_item_details(styler: TextStyler, item: MenuItem) -> Text:
    if item.is_reference:
        return styler.style_game_text(item.detail)
    if item.disabled_reason:
        return styler.style_game_text(f"{item.label.rstrip('…')}: {item.disabled_reason}.", "bad")
    parts = [
        styler.style_game_text(item.warning, "loud"),
        styler.style_game_text(item.cost, "title"),
        Text(", ".join(badge for badge in item.badges if badge not in item.cost), "good"),
        styler.style_game_text(item.outcome if item.is_compact else ""),
        styler.style_game_text(item.detail, "dim"),
    ]
    return Text(" · ").join(filter(None, parts))


@frozen
class MenuRowRenderer:
    """Renders rows of `width` cells. The row whose action is `suggested_action` gets a star."""

    styler: TextStyler
    width: int
    suggested_action: Action | None
    shows_hotkeys: bool

    def render_rows(self, items: list[MenuItem], selected_index: int) -> list[Text]:
        """Render one line for each of `items`, with aligned columns."""
        columns = measure_menu_columns(items, self.width)
        return [
            self._render_menu_row(item, columns, is_highlighted=index == selected_index)
            for index, item in enumerate(items)
        ]

    def render_compact_rows(
        self, items: list[MenuItem], selected_index: int
    ) -> tuple[list[Text], list[Region]]:
        """Render `items` in column-major order, on as few lines as fit. Return each one's region too."""
        labels = [self._render_compact_label(item) for item in items]
        for row_count in range(1, len(items) + 1):
            column_widths = [
                max(label.cell_len for label in labels[start : start + row_count]) + ROW_MARGIN_WIDTH
                for start in range(0, len(items), row_count)
            ]
            if sum(column_widths) < self.width and len(column_widths) <= MAX_COMPACT_COLUMNS:
                break
        padding = min(4, max(0, self.width - 1 - sum(column_widths)) // len(column_widths))
        lines, regions = [Text() for _ in range(row_count)], []
        for index, (item, label) in enumerate(zip(items, labels, strict=True)):
            column_index, row_index = divmod(index, row_count)
            is_highlighted = index == selected_index
            prefix = self._render_pointer_and_hotkey(item, is_highlighted=is_highlighted)
            cell = fit_to_width(Text.assemble(prefix, label), column_widths[column_index] + padding)
            regions.append(Region(lines[row_index].cell_len, row_index, cell.cell_len, 1))
            lines[row_index].append_text(apply_row_highlight(self.styler, cell) if is_highlighted else cell)
        return lines, regions

    def _render_compact_label(self, item: MenuItem) -> Text:
        if item.disabled_reason:
            return self.styler.style_game_text(item.label, "dim")
        parts = filter(None, (self.styler.style_game_text(item.label), render_odds(item.odds)))
        return Text(" ").join(parts) + _render_item_badges(item, max_width=0)

    def _render_pointer_and_hotkey(self, item: MenuItem, *, is_highlighted: bool) -> Text:
        star = "★" if item.action is not None and item.action == self.suggested_action else " "
        hotkey = (item.key or star) if self.shows_hotkeys else " "
        pointer = star if item.key else " "
        return Text.assemble(
            ("▸" if is_highlighted else pointer, "key"),
            (" " if item.is_reference else "-", "dim") if item.disabled_reason else (hotkey, "key"),
            " ",
        )

    def _render_menu_row(self, item: MenuItem, columns: ColumnWidths, *, is_highlighted: bool) -> Text:
        line = self._render_pointer_and_hotkey(item, is_highlighted=is_highlighted)
        label = self.styler.style_game_text(item.label, "dim" if item.disabled_reason else "")
        if has_odds_or_outcome(item):
            values = self._render_odds_and_outcome(item, columns, is_highlighted=is_highlighted)
            line.append_text(fit_to_width(label, self._compute_label_width(item, label, values, columns)))
            line.append_text(values)
        else:
            line.append_text(label)
        suffix = self._render_badges_and_cost(item, available_width=self.width - line.cell_len - 2)
        line = justify_left_right(line, Text.assemble(" ", suffix) if suffix else suffix, self.width)
        return apply_row_highlight(self.styler, line) if is_highlighted else line

    def _compute_label_width(self, item: MenuItem, label: Text, values: Text, columns: ColumnWidths) -> int:
        """Return `columns.label`, widened for a longer `label` as far as `values` and the flags allow."""
        flags = _render_item_badges(item, MAX_SHORT_FLAG_WIDTH)
        reserved_width = ROW_MARGIN_WIDTH + values.cell_len + (flags.cell_len + 1 if flags else 0)
        return max(columns.label, min(label.cell_len, self.width - reserved_width))

    def _render_odds_and_outcome(
        self, item: MenuItem, columns: ColumnWidths, *, is_highlighted: bool
    ) -> Text:
        if item.disabled_reason:
            return Text.assemble(" ", self.styler.style_game_text(item.disabled_reason, "dim"))
        odds, outcome = render_odds(item.odds), self.styler.style_game_text(item.outcome)
        odds.align("right", max(0, columns.odds - 1))
        if isinstance(item, CommandItem) and item.on_cycle:
            left_arrow, right_arrow = ("◂ ", " ▸") if is_highlighted else ("  ", "")
            outcome = Text.assemble((left_arrow, "key"), outcome, (right_arrow, "key"))
        return Text.assemble(odds, " ", outcome)

    def _render_badges_and_cost(self, item: MenuItem, available_width: int) -> Text:
        """Render the flags and the cost of `item` in the longest form that fits `available_width`."""
        if item.disabled_reason:
            return Text()
        cost = self.styler.style_game_text(item.cost, "dim")
        with_cost = Text(" ").join(filter(None, (_render_item_badges(item, self.width), cost)))
        for suffix in (with_cost, _render_item_badges(item, self.width, include_cost_badges=True)):
            if suffix.cell_len <= available_width:
                return suffix
        if item.outcome.rstrip("%")[-1:].isdigit():  # a truncated number would read as another number
            return _render_item_badges(item, available_width)
        return _render_item_badges(item, max(MAX_SHORT_FLAG_WIDTH, available_width))
