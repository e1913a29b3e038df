"""The lines of a banner across the map."""

from rich.text import Text

from tui.animation.timeline import Banner
from tui.widgets.text_styler import TextStyler

# The letters of the one climactic title. Each is 5 rows of 3 pixels.
BLOCK_LETTERS = frozendict(
    {
        "C": "### #.. #.. #.. ###",
        "O": "### #.# #.# #.# ###",
        "L": "#.. #.. #.. #.. ###",
        "3": "### ..# .## ..# ###",
        " ": ". . . . .",
    }
)
MAX_SUBTITLE_LINES = 2
MAX_PIXEL_WIDTH = 3
MIN_PADDED_HEIGHT = 16


def _render_block_letters(title: str, width: int) -> list[Text]:
    letters = [BLOCK_LETTERS[letter].split() for letter in title]
    rows = [".".join(pixels) for pixels in zip(*letters, strict=True)]
    pixel_width = max(1, min(MAX_PIXEL_WIDTH, width // len(rows[0])))
    return [
        Text("".join(("█" if pixel == "#" else " ") * pixel_width for pixel in row), "loud") for row in rows
    ]


def render_banner(styler: TextStyler, banner: Banner, width: int, height: int) -> tuple[Text, ...]:
    subtitle = styler.style_game_text(banner.subtitle, "title")
    subtitle_lines = styler.wrap_text(subtitle, width - 2)[:MAX_SUBTITLE_LINES] if banner.subtitle else []
    padding = [Text()] if height >= MIN_PADDED_HEIGHT else []
    if banner.is_climax:
        border = Text("★ " * (width // 2), banner.role)
        letters = _render_block_letters(banner.title, width)
        return (border, Text(), *letters, *padding, *subtitle_lines, border)
    title = Text(f"»»  {banner.title}  ««", banner.role)
    margin = [Text(" ", banner.role) for _ in padding]
    return (*margin, title, *margin, *subtitle_lines)
