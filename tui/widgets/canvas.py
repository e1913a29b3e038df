"""A widget that draws lines of Rich text and repaints only those that change."""

from collections.abc import Callable

from rich.segment import Segment
from rich.text import Text
from textual.geometry import Region
from textual.strip import Strip
from textual.widget import Widget

from tui.widgets.line_layout import fit_to_width
from tui.widgets.text_styler import TextStyler

type RenderCallback = Callable[[int, int], list[Text]]


def _count_common_suffix_cells(old_strip: Strip, new_strip: Strip) -> int:
    """Count the trailing cells that are equal. Textual always redraws a line from its first cell."""
    cell_count = 0
    for old_segment, new_segment in zip(reversed(old_strip), reversed(new_strip), strict=False):
        if old_segment != new_segment:
            break
        cell_count += old_segment.cell_length
    return cell_count


class Canvas(Widget):
    """Draws the lines of `render_content`, which by default calls `render_callback(width, height)`.

    Styles are the palette's role names, and text is never parsed as markup.
    """

    def __init__(
        self, styler: TextStyler, render_callback: RenderCallback | None = None, *, id: str | None = None
    ) -> None:
        super().__init__(id=id)
        self.styler = styler
        self._render_callback = render_callback
        self._rendered_lines: list[Text] = []
        self._strips_by_row: dict[int, Strip] = {}

    def render_content(self, width: int, height: int) -> list[Text]:
        return self._render_callback(width, height) if self._render_callback else []

    def repaint_lines(self, *, full_repaint: bool = False) -> None:
        """Render the content again, and refresh the lines that changed, or all if `full_repaint`."""
        width, height = self.size
        if not width or not height:
            return
        old_lines = self._rendered_lines
        self._rendered_lines = (self.render_content(width, height) + [Text()] * height)[:height]
        if full_repaint or len(old_lines) != height:
            self._strips_by_row.clear()
            self.refresh()
            return
        for y, (line, old_line) in enumerate(zip(self._rendered_lines, old_lines, strict=True)):
            if y in self._strips_by_row and (line != old_line or line.style != old_line.style):
                new_strip = self._convert_to_strip(line, width)
                unchanged_width = _count_common_suffix_cells(self._strips_by_row[y], new_strip)
                self._strips_by_row[y] = new_strip
                self.refresh(Region(0, y, width - unchanged_width, 1))

    def _convert_to_strip(self, line: Text, width: int) -> Strip:
        """A style change costs about 40 bytes, so spaces join a neighbouring segment of equal background."""
        segments: list[Segment] = []
        base_style, previous_background = self.rich_style, None
        padded_line = Text.assemble(fit_to_width(line, width))
        for text, segment_style, _ in padded_line.render(self.styler.palette.console):
            style = base_style + segment_style
            background = style.bgcolor, style.reverse and style.color, style.reverse, style.underline
            if background == previous_background and (text.isspace() or style == segments[-1].style):
                segments[-1] = Segment(segments[-1].text + text, segments[-1].style)
            elif background == previous_background and segments[-1].text.isspace():
                segments[-1] = Segment(segments[-1].text + text, style)
            else:
                segments.append(Segment(text, style))
            previous_background = background
        return Strip(segments)

    def on_resize(self) -> None:
        self.repaint_lines(full_repaint=True)

    def notify_style_update(self) -> None:
        super().notify_style_update()
        if self._rendered_lines:
            self.call_later(self.repaint_lines, full_repaint=True)

    def render_line(self, y: int) -> Strip:
        if len(self._rendered_lines) != self.size.height:
            self.repaint_lines(full_repaint=True)
        if y >= len(self._rendered_lines):
            return Strip.blank(self.size.width, self.rich_style)
        if y not in self._strips_by_row:
            self._strips_by_row[y] = self._convert_to_strip(self._rendered_lines[y], self.size.width)
        return self._strips_by_row[y]
