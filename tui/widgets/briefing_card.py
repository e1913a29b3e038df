"""The card that opens a fight."""

from rich.text import Text
from textual.geometry import Offset, Size

from tui.widgets.canvas import Canvas
from tui.widgets.text_styler import TextStyler
lazy from tui.session.briefing import Briefing

MAX_CARD_WIDTH = 80
BORDER_SIZE = 2
RESERVED_LINE_COUNT = 2  # the screen's header and footer


class BriefingCard(Canvas):
    """Floats above the fight screen while `briefing` is set."""

    def __init__(self, styler: TextStyler) -> None:
        super().__init__(styler)
        self.briefing: Briefing | None = None
        self.display = False

    def fit_card_to_screen(self, screen_size: Size, upper_height: int) -> None:
        """Fit the card to its text, centred on the `upper_height` lines below the header."""
        self.display = self.briefing is not None
        if self.briefing:
            width = min(MAX_CARD_WIDTH, screen_size.width)
            max_height = screen_size.height - RESERVED_LINE_COUNT - BORDER_SIZE
            height = len(self.render_content(width - BORDER_SIZE, max_height)) + BORDER_SIZE
            self.styles.width, self.styles.height = width, height
            self.styles.offset = Offset(
                (screen_size.width - width) // 2, 1 + max(0, upper_height - height) // 2
            )

    def render_content(self, width: int, height: int) -> list[Text]:
        briefing, style_text = self.briefing, self.styler.style_game_text
        if briefing is None:
            return []
        paragraphs = [
            Text.assemble((briefing.title.upper(), "title"), "  ", style_text(briefing.objective, "goal")),
            *([style_text(briefing.bonus_goal, "good")] if briefing.bonus_goal else []),
            *(style_text(line, "fair") for line in briefing.arrivals + briefing.map_events),
            *(Text.assemble((f"{foe.name}: ", "foe"), style_text(foe.trick)) for foe in briefing.tricks),
            *(style_text(line, "dim") for line in briefing.rule_reminders),
        ]
        lines = self.styler.wrap_paragraphs(paragraphs, width - 1, hanging_indent=2)
        if len(lines) >= height:
            lines[max(0, height - 2) :] = [Text(" … Examine has the rest.", "dim")]
        prompt = Text.assemble(("Enter", "key"), (" begins ", "dim"))
        prompt.align("right", width)
        return [*lines, prompt]
