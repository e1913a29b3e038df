"""Shortens terminal output by sending only the cells, and the parts of a style, that change."""

import re
from functools import lru_cache
from typing import NamedTuple

from rich.cells import cell_len

_MOVE_PATTERN = re.compile(r"\x1b\[(\d+);(\d+)H")
_SGR_PATTERN = re.compile(r"\x1b\[([\d;]*)m")
_DRAWING_PATTERN = re.compile(r"(?:\x1b\[\d+;\d+H(?:\x1b\[[\d;]*m|[^\x00-\x1f]++)*+\n?)++")
_PARAMETER_PATTERN = re.compile(
    r"(?P<foreground>38;5;\d+|38;2;\d+;\d+;\d+|[39][0-7]|39)(?:;|$)"
    r"|(?P<background>48;5;\d+|48;2;\d+;\d+;\d+|(?:4|10)[0-7]|49)(?:;|$)"
    r"|(?P<attribute>\d+)"
)
MAX_RESENT_GAP = 3  # resending this many unchanged cells is shorter than a cursor move
_HOME_SEQUENCE = "\x1b[1;1H"
_INVISIBLE_ON_SPACES = frozenset("123")  # bold, dim and italic


class _Style(NamedTuple):
    """The SGR parameters that are in effect."""

    attributes: tuple[str, ...] = ()
    foreground: str = "39"
    background: str = "49"


@lru_cache(maxsize=4096)
def _apply_sgr_parameters(style: _Style, parameters: str) -> _Style:
    for match in _PARAMETER_PATTERN.finditer(parameters or "0"):
        if match["attribute"] == "0":
            style = _Style()
        elif match["attribute"]:
            style = style._replace(attributes=(*style.attributes, match["attribute"]))
        else:
            style = _Style(
                style.attributes,
                match["foreground"] or style.foreground,
                match["background"] or style.background,
            )
    return style


@lru_cache(maxsize=4096)
def _format_sgr_transition(old: _Style, new: _Style) -> str:
    if old == new:
        return ""
    parameters = []
    if new == _Style() or old.attributes not in ((), new.attributes):
        parameters, old = ["0"], _Style()
    if new.attributes != old.attributes:
        parameters += new.attributes
    parameters += [color for color, old_color in zip(new[1:], old[1:], strict=True) if color != old_color]
    return f"\x1b[{';'.join(map(str, parameters))}m"


@lru_cache(maxsize=4096)
def _get_style_visible_on_blank(style: _Style) -> _Style:
    """Return the part of `style` that shows on a space."""
    return _Style(background=style.background) if _INVISIBLE_ON_SPACES.issuperset(style.attributes) else style


class _OutputBuilder:
    """Accumulates output, and tracks the terminal's cursor and style."""

    def __init__(self) -> None:
        self.chunks: list[str] = []
        self.style, self.row, self.column = _Style(), 0, 0

    def write_text(self, row: int, column: int, text: str, style: _Style) -> None:
        if row != self.row or column < self.column:
            self.chunks.append(f"\x1b[{row};{column}H")
        elif column > self.column:
            self.chunks.append(f"\x1b[{column - self.column}C")
        if text != " " or _get_style_visible_on_blank(self.style) != style:
            self.chunks.append(_format_sgr_transition(self.style, style))
            self.style = style
        self.chunks.append(text)
        self.row, self.column = row, column + cell_len(text)


class OutputDiffer:
    """Remembers what the terminal shows. After a resize, a resume or a redraw, that may be stale."""

    def __init__(self) -> None:
        self._cells: dict[tuple[int, int], tuple[str, _Style]] = {}

    def compress_terminal_output(self, output: str, *, may_be_stale: bool = True) -> str:
        """Return output with the same effect. Anything but positioned, styled text is returned unchanged.

        With `may_be_stale`, output that starts at the top left cell, like a full repaint, is sent whole.
        """
        if not _DRAWING_PATTERN.fullmatch(output):
            return output
        builder, style, parts = _OutputBuilder(), _Style(), _MOVE_PATTERN.split(output)
        is_forced = may_be_stale and output.startswith(_HOME_SEQUENCE)
        for row, first_column, content in zip(parts[1::3], parts[2::3], parts[3::3], strict=True):
            column = int(first_column)
            for index, part in enumerate(_SGR_PATTERN.split(content.rstrip("\n"))):
                if index % 2:
                    style = _apply_sgr_parameters(style, part)
                elif part:
                    self._write_changed_cells(builder, (int(row), column), part, style, is_forced=is_forced)
                    column += cell_len(part)
        final_move = "" if parts[-1] else f"\x1b[{parts[-3]};{parts[-2]}H"
        return "".join(builder.chunks) + _format_sgr_transition(builder.style, style) + final_move

    def _write_changed_cells(
        self, builder: _OutputBuilder, position: tuple[int, int], text: str, style: _Style, *, is_forced: bool
    ) -> None:
        """Write the changed cells of `text`, or all of it if any character is not one cell wide."""
        row, first_column = position
        if not text.isascii() and any(cell_len(glyph) != 1 for glyph in set(text)):
            for column in range(first_column, first_column + cell_len(text)):
                self._cells.pop((row, column), None)
            builder.write_text(row, first_column, text, style)
            return
        space_cell = " ", _get_style_visible_on_blank(style)
        cells = [space_cell if glyph == " " else (glyph, style) for glyph in text]
        changed_columns = [
            column
            for column, cell in enumerate(cells, first_column)
            if is_forced or self._cells.get((row, column)) != cell
        ]
        previous_column = first_column - MAX_RESENT_GAP - 2
        for changed_column in changed_columns:
            is_near = changed_column - previous_column <= MAX_RESENT_GAP + 1
            for column in range(previous_column + 1 if is_near else changed_column, changed_column + 1):
                self._cells[row, column] = cell = cells[column - first_column]
                builder.write_text(row, column, *cell)
            previous_column = changed_column
