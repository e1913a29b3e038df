"""Styling and wrapping of text under the current settings and palette."""

from attrs import define
from rich.text import Text

from tui.session.services import GameServices
from tui.session.settings import Settings
from tui.theme.palettes import ELEMENT_PATTERN, Palette


@define
class TextStyler:
    """Shared by all widgets. The app replaces `settings` and `palette` when a setting changes."""

    settings: Settings
    palette: Palette
    services: GameServices

    @property
    def ascii_only(self) -> bool:
        return self.settings.ascii or self.services.options.ascii

    def style_game_text(self, text: str, role: str = "") -> Text:
        """Return `text` in the style `role`, with distances in the chosen units and elements coloured."""
        styled = Text(self.settings.convert_distance_units(text, self.services.protected_names), role)
        styled.highlight_regex(ELEMENT_PATTERN)
        return styled

    def wrap_text(self, text: Text, width: int, hanging_indent: int = 0) -> list[Text]:
        """Wrap `text` to `width` cells, indenting every line but the first by `hanging_indent`."""
        console = self.palette.console
        first_line, *other_lines = text.wrap(console, max(width, 1))
        if other_lines and hanging_indent:
            remainder = text[len(text) - len(text.plain[len(first_line) :].lstrip()) :]
            other_lines = [
                Text(" " * hanging_indent) + line
                for line in remainder.wrap(console, max(width - hanging_indent, 1))
            ]
        return [first_line, *other_lines]

    def wrap_paragraphs(self, paragraphs: list[Text], width: int, hanging_indent: int = 0) -> list[Text]:
        """Wrap `paragraphs` to `width` cells, of which the first is a margin."""
        return [
            Text(" ") + line
            for paragraph in paragraphs
            for line in self.wrap_text(paragraph, width - 1, hanging_indent)
        ]
