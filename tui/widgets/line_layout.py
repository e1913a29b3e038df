"""Layout of single lines of text, and of a scrolling window over a list."""

from rich.cells import cell_len
from rich.text import Text


def fit_to_width(text: Text | str, width: int, role: str = "") -> Text:
    """Truncate or pad `text` to exactly `width` cells. `role` styles it if it is a `str`."""
    if width <= 0:
        return Text()
    result = Text(text, role) if isinstance(text, str) else text.copy()
    result.truncate(width, overflow="ellipsis", pad=True)
    return result


def center_in_width(text: Text, width: int) -> Text:
    """Return a line of `width` cells with `text` in its middle, truncated if necessary."""
    return fit_to_width(Text.assemble(" " * ((width - text.cell_len) // 2), text), width)


def justify_left_right(left: Text, right: Text, width: int) -> Text:
    """Return a line of `width` cells that ends with `right`. `left` is truncated if both do not fit."""
    return Text.assemble(fit_to_width(left, width - right.cell_len), right)


def render_divider(title: Text | str, width: int) -> Text:
    line = Text.assemble(("─ ", "line"), title, " ") if title else Text()
    return fit_to_width(line.append("─" * (width - line.cell_len), "line"), width)


def render_header_bar(left: Text, right: Text, width: int) -> Text:
    return Text.assemble(justify_left_right(left, right, width), style="bar")


def prepend_save_warning(status: Text, save_error: str) -> Text:
    return Text.assemble((" NOT SAVED ", "hit"), " ", status) if save_error else status


def compute_scroll_offset(item_count: int, visible_count: int, focus_index: int, current_offset: int) -> int:
    """Return the offset nearest to `current_offset` at which `focus_index` is visible."""
    offset = max(current_offset, focus_index - visible_count + 1)
    return max(0, min(offset, focus_index, item_count - visible_count))


def shorten_hero_name(name: str, max_width: int) -> str:
    """Return `name`, or only its first word if it is wider than `max_width` cells."""
    return name if cell_len(name) <= max_width else name.split()[0]
