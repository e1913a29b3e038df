"""A vertically scrolling panel of text."""

from collections.abc import Callable

from rich.text import Text
from textual.app import ComposeResult
from textual.binding import Binding
from textual.containers import VerticalScroll
from textual.geometry import Size

from tui.widgets.canvas import Canvas
from tui.widgets.text_styler import TextStyler

PAGE_OVERLAP_LINES = 2


class _ScrollContent(Canvas):
    """A canvas that is as tall as its lines, and at least as tall as its container."""

    def __init__(self, styler: TextStyler, build_lines: Callable[[int], list[Text]]) -> None:
        super().__init__(styler)
        self._build_lines = build_lines
        self._min_height = 0

    def get_content_height(self, container: Size, viewport: Size, width: int) -> int:
        self._min_height = container.height
        return max(self._min_height, len(self._build_lines(width)))

    def render_content(self, width: int, height: int) -> list[Text]:
        lines = self._build_lines(width)
        if max(self._min_height, len(lines)) != height:
            self.refresh(layout=True)
        return lines


class ScrollPanel(VerticalScroll, inherit_bindings=False):
    """Shows the lines that `build_lines(width)` returns. Scrolling is immediate, so no key is merged."""

    BINDINGS = [
        Binding("up", "scroll_lines(-1)", "scroll", key_display="↑↓"),
        Binding("down", "scroll_lines(1)"),
        Binding("pageup", "scroll_pages(-1)", key_display="PgUp PgDn"),
        Binding("pagedown,space", "scroll_pages(1)"),
        Binding("home", "scroll_home"),
        Binding("end", "scroll_end"),
    ]

    def __init__(
        self, styler: TextStyler, build_lines: Callable[[int], list[Text]], *, id: str | None = None
    ) -> None:
        super().__init__(id=id)
        self._content = _ScrollContent(styler, build_lines)

    def compose(self) -> ComposeResult:
        yield self._content

    def action_scroll_lines(self, line_count: int) -> None:
        self.scroll_to(y=self.scroll_y + line_count, animate=False, immediate=True)

    def action_scroll_pages(self, page_count: int) -> None:
        self.action_scroll_lines(page_count * max(1, self.size.height - PAGE_OVERLAP_LINES))

    def action_scroll_home(self) -> None:
        self.anchor(False)
        self.scroll_to(y=0, animate=False, immediate=True, force=True)

    def action_scroll_end(self) -> None:
        """Anchor the view to the last line, which also holds for lines that are not laid out yet."""
        self.anchor()
        self.scroll_end(animate=False, immediate=True)
