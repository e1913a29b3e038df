"""The base class of a campaign's read-only screens."""

from rich.text import Text
from textual.app import ComposeResult
from textual.binding import Binding
from textual.widget import Widget

from tui.screens.base import BaseScreen, ScreenContext
from tui.screens.bindings import BACK_BINDING, build_command_key_binding
from tui.session.campaign import CampaignSession
from tui.widgets.canvas import Canvas
from tui.widgets.scroll_panel import ScrollPanel
from tui.widgets.text_layout import MAX_TEXT_WIDTH


class ReaderScreen(BaseScreen):
    """Shows section `section_index` of a document, centred and scrolling, below a heading."""

    BINDINGS = [BACK_BINDING, Binding("enter", "go_back"), build_command_key_binding("quit", "go_back")]

    def __init__(self, context: ScreenContext, session: CampaignSession) -> None:
        super().__init__(context)
        self.session = session
        self.section_index = 0
        self.body = ScrollPanel(self.styler, self._get_centered_lines)
        self._lines_by_layout: dict[tuple[int, int], list[Text]] = {}

    def render_heading(self, width: int) -> Text:
        raise NotImplementedError

    def build_lines(self, width: int) -> list[Text]:
        raise NotImplementedError

    def compose_content(self) -> ComposeResult:
        yield Canvas(
            self.styler,
            lambda width, _: [Text.assemble(self.render_heading(width), style="bar")],
            id="header",
        )
        yield self.body

    def get_widget_to_focus(self) -> Widget:
        return self.body

    def _get_centered_lines(self, width: int) -> list[Text]:
        layout = self.section_index, width
        if layout not in self._lines_by_layout:
            margin = Text(" " * max(0, (width - MAX_TEXT_WIDTH) // 2))
            lines = self.build_lines(min(MAX_TEXT_WIDTH, width))
            self._lines_by_layout = {layout: [margin + line for line in lines]}
        return self._lines_by_layout[layout]
