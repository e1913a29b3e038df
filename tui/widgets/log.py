"""The fight log, following its last line or scrolled to a selected line."""

from collections.abc import Sequence

from rich.text import Text

from engine.presentation.enemy_turn_recap import RECAP_TITLE
from engine.presentation.event_text import LogLine
from tui.widgets.canvas import Canvas
from tui.widgets.line_layout import fit_to_width, render_divider
from tui.widgets.text_styler import TextStyler

ROLL_RESULT_PATTERN = (
    r"(?P<title>\b(?:hit|success|defended)\.)|(?P<dim>\b(?:miss|fails)\.)|(?P<key>\[[\d,]+\])"
)


class LogPanel(Canvas):
    """Shows the end of `log_lines`, or the part around `selected_index` if that is set.

    The last line is omitted if it equals `suppressed_text`, which the screen shows as a notice. Any
    `recap_lines` are pinned below the end.
    """

    def __init__(self, styler: TextStyler, lines: Sequence[LogLine], *, id: str | None = None) -> None:
        super().__init__(styler, id=id)
        self.log_lines = lines
        self.selected_index: int | None = None
        self.suppressed_text = ""
        self.recap_lines: Sequence[str] = ()
        self._top_line_index: int | None = None
        self._wrap_cache: dict[tuple[LogLine, int, str], list[Text]] = {}

    def wrap_log_line(self, line: LogLine, width: int) -> list[Text]:
        key = line, width, self.styler.settings.units
        if key not in self._wrap_cache:
            if line.tone == "heading":
                self._wrap_cache[key] = [render_divider(Text(line.text, "title"), width)]
            else:
                text = self.styler.style_game_text(line.text, "dim" if line.tone == "quiet" else line.tone)
                text.highlight_regex(ROLL_RESULT_PATTERN)
                self._wrap_cache[key] = self.styler.wrap_text(text, width, hanging_indent=2)
        return self._wrap_cache[key]

    def _render_recap(self, width: int, height: int) -> list[Text]:
        """If the wrapped recap exceeds `height`, omit its heading, and then truncate each line instead."""
        lines = [render_divider(Text(RECAP_TITLE, "loud"), width)] if self.recap_lines else []
        for recap_line in self.recap_lines:
            lines += self.styler.wrap_text(Text(recap_line, "title"), width, hanging_indent=2)
        if len(lines) > height + 1:
            lines = [lines[0], *(fit_to_width(Text(line, "title"), width) for line in self.recap_lines)]
        return lines[-height:]

    def render_content(self, width: int, height: int) -> list[Text]:
        visible_lines: list[Text] = []
        if self.selected_index is None:
            visible_lines = self._render_recap(width, height)
            for index_from_end, line in enumerate(reversed(self.log_lines)):
                if index_from_end or line.text != self.suppressed_text:
                    visible_lines[:0] = self.wrap_log_line(line, width)
                if len(visible_lines) >= height:
                    break
            return visible_lines[-height:]
        max_top_index = self._find_first_visible_index(len(self.log_lines) - 1, width - 1, height)
        top = max_top_index if self._top_line_index is None else min(self._top_line_index, max_top_index)
        self._top_line_index = min(
            self.selected_index,
            max(top, self._find_first_visible_index(self.selected_index, width - 1, height)),
        )
        for index in range(self._top_line_index, min(len(self.log_lines), self._top_line_index + height)):
            rows = self.wrap_log_line(self.log_lines[index], width - 1)
            if index == self.selected_index:
                visible_lines += [Text("▸" + fit_to_width(row, width - 1).plain, "pick") for row in rows]
            else:
                visible_lines += [Text(" ") + row for row in rows]
        return visible_lines[:height]

    def find_line_index(self, y: int) -> int | None:
        """Return the index of the log line in row `y`. It is None unless `selected_index` is set."""
        if self._top_line_index is not None:
            for index in range(self._top_line_index, len(self.log_lines)):
                y -= len(self.wrap_log_line(self.log_lines[index], self.size.width - 1))
                if y < 0:
                    return index
        return None

    def _find_first_visible_index(self, last_index: int, width: int, height: int) -> int:
        """Return the lowest index from which the lines up to `last_index` fit in `height` rows."""
        for first_index in range(last_index, -1, -1):
            height -= len(self.wrap_log_line(self.log_lines[first_index], width))
            if height < 0:
                return min(last_index, first_index + 1)
        return 0
