"""The index of the rulebook."""

from collections.abc import Mapping

from rich.segment import Segment
from textual import events
from textual.content import Content
from textual.reactive import reactive
from textual.strip import Strip
from textual.widgets import OptionList

from content.schema import RuleEntry


class RuleList(OptionList, can_focus=False):
    """One line for each of `rule_ids`, with the rule's name and its id's prefix."""

    highlighted: reactive[int | None] = reactive(None, repaint=False)  # only two lines change

    def __init__(
        self, rulebook: Mapping[str, RuleEntry], rule_ids: list[str], *, initial_rule_id: str
    ) -> None:
        super().__init__(compact=True)
        self._rulebook = rulebook
        self.rule_ids = rule_ids
        self._selected_index = rule_ids.index(initial_rule_id) if initial_rule_id in rule_ids else 0

    @property
    def highlighted_rule_id(self) -> str | None:
        return self.rule_ids[self._selected_index] if self.rule_ids else None

    def set_rule_ids(self, rule_ids: list[str]) -> None:
        self.rule_ids, self._selected_index = rule_ids, 0
        self._rebuild_rule_options()

    def move_highlight(self, delta: int) -> None:
        """Move by `delta` rows, stopping at the first and the last."""
        self.refresh_line(self._selected_index)
        self._selected_index = max(0, min(self._selected_index + delta, len(self.rule_ids) - 1))
        self.highlighted = self._selected_index
        self.refresh_line(self._selected_index)

    def on_mouse_down(self, event: events.MouseDown) -> None:
        self.move_highlight(self.scroll_offset.y + event.y - self._selected_index)

    def on_resize(self) -> None:
        self._rebuild_rule_options()

    def _rebuild_rule_options(self) -> None:
        self.set_options([self._build_rule_option_label(rule_id) for rule_id in self.rule_ids])
        self.highlighted = self._selected_index

    def _build_rule_option_label(self, rule_id: str) -> Content:
        suffix = Content(f" {rule_id.partition('.')[0]}").stylize("dim")
        name_width = max(1, self.size.width - suffix.cell_length)
        return (
            Content(f" {self._rulebook[rule_id].name}").truncate(name_width, ellipsis=True, pad=True) + suffix
        )

    def render_line(self, y: int) -> Strip:
        strip = super().render_line(y)
        if self.scroll_offset.y + y != self.highlighted:
            return strip
        return Strip([Segment("▸", next(iter(strip)).style), *strip.crop(1)])
