"""Rendering of a table's chat. Players' text is shown exactly as typed."""

from collections.abc import Sequence

from rich.text import Text

from tui.menus.multiplayer_text import format_chat_line
from tui.table.messages import ChatLine
from tui.widgets.text_styler import TextStyler


def style_chat_line(line: ChatLine) -> Text:
    text = Text(format_chat_line(line), "speech" if line.author else "dim")
    text.stylize("key", 0, len(line.author))
    return text


def render_chat_history(styler: TextStyler, lines: Sequence[ChatLine], width: int, height: int) -> list[Text]:
    """Wrap the end of `lines` to at most `height` rows."""
    if height <= 0:
        return []
    return styler.wrap_paragraphs([*map(style_chat_line, lines[-height:])], width, hanging_indent=2)[-height:]
