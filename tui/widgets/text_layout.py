"""Wrapping and pagination of campaign text."""

import re
from collections.abc import Sequence

from rich.text import Text

from engine.presentation.event_text import LogLine
from tui.widgets.line_layout import render_divider
from tui.widgets.log import ROLL_RESULT_PATTERN
from tui.widgets.text_styler import TextStyler

MAX_TEXT_WIDTH = 84
SPEECH_PATTERN = r'(?P<speech>["“][^"“”]*["”])'
HEADING_PATTERN = r"^(?P<title>[^·]+)"
LABEL_PATTERN = r"^ *(?P<title>[^:.·]{1,28}:)"
VALUE_CHANGE_PATTERN = r"→ (?P<loud>[^,.]+)"

type TextBlock = list[Text]  # lines that stay on one page; a blank block separates paragraphs


def wrap_at_list_separators(styler: TextStyler, text: Text, width: int, hanging_indent: int) -> list[Text]:
    """Wrap `text` at its list separators, and inside an item only if it is wider than `width`."""
    if " → " not in text.plain and " · " not in text.plain:
        return styler.wrap_text(text, width, hanging_indent)
    separators = "·,." if " → " in text.plain else "·"
    first, *items = text.divide([match.end() for match in re.finditer(f"[{separators}] ", text.plain)])
    lines = styler.wrap_text(first, width, hanging_indent)
    for item in items:
        lines[-1].rstrip()
        item.rstrip()
        joined = Text.assemble(lines[-1], " ", item)
        if joined.cell_len <= width:
            lines[-1] = joined
        else:
            lines += styler.wrap_text(Text.assemble(" " * hanging_indent, item), width, hanging_indent)
    return lines


def _style_story_line(styler: TextStyler, line: LogLine, quiet_role: str) -> Text:
    if line.tone in ("plain", "heading"):
        text = Text(line.text)
        text.highlight_regex(SPEECH_PATTERN if line.tone == "plain" else HEADING_PATTERN)
        return text
    role = quiet_role if line.tone == "quiet" else line.tone
    if " → " in line.text:
        role = "plain"
    text = styler.style_game_text(line.text, role)
    text.highlight_regex(ROLL_RESULT_PATTERN)
    if role == "plain":
        text.highlight_regex(f"{LABEL_PATTERN}|{VALUE_CHANGE_PATTERN}")
    return text


def build_text_blocks(
    styler: TextStyler, lines: Sequence[LogLine], width: int, quiet_role: str = "plain"
) -> list[TextBlock]:
    """Wrap each of `lines` into a block, with blank lines around prose. `quiet_role` styles quiet lines."""
    blocks: list[TextBlock] = []
    for previous, line in zip((None, *lines), lines, strict=False):
        if previous and previous.tone != "heading" and "plain" in (previous.tone, line.tone):
            blocks.append([Text()])
        text = _style_story_line(styler, line, quiet_role)
        if line.tone == "plain":
            rows = styler.wrap_text(text, width - 2)
        else:
            indent = len(line.text) - len(line.text.lstrip())
            rows = wrap_at_list_separators(styler, text, width - 2, hanging_indent=indent + 2)
        blocks.append([Text(" ") + row for row in rows])
    return blocks


def prepend_heading(title: str, blocks: list[TextBlock], width: int, role: str = "title") -> list[TextBlock]:
    """Add a divider with `title` to the first of `blocks`, so that no page break separates them."""
    first, *rest = blocks or [[]]
    return [[render_divider(Text(title, role), width), *first], *rest]


def flatten_text_blocks(blocks: Sequence[TextBlock]) -> list[Text]:
    """Concatenate `blocks`, without leading and trailing blank lines."""
    lines = [line for block in blocks for line in block]
    nonblank_indexes = [index for index, line in enumerate(lines) if line]
    return lines[nonblank_indexes[0] : nonblank_indexes[-1] + 1] if nonblank_indexes else []


def paginate_text_blocks(
    blocks: list[TextBlock], *, final_block_count: int, final_page_height: int, page_height: int
) -> list[list[Text]]:
    """Split `blocks` into pages of `page_height` lines, and a last page of `final_page_height`.

    The last page has all blocks if they fit, or else as many of the last `final_block_count` as fit.
    """
    starts = (0, *range(len(blocks) - final_block_count, len(blocks) + 1))
    start = next(index for index in starts if len(flatten_text_blocks(blocks[index:])) <= final_page_height)
    pages: list[list[Text]] = [[]]
    for block in blocks[:start]:
        for part in (block[top : top + page_height] for top in range(0, len(block), page_height)):
            if len(pages[-1]) + len(part) > page_height:
                pages.append([])
            pages[-1] += part
    return [
        *filter(None, (flatten_text_blocks([page]) for page in pages)),
        flatten_text_blocks(blocks[start:]),
    ]
