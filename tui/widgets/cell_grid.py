"""A grid of terminal cells that a drawing fills in any order."""

from collections.abc import Sequence
from itertools import groupby

from rich.cells import cell_len
from rich.text import Text

type Point = tuple[int, int]  # a column and a row of the terminal


class CellGrid:
    def __init__(self, width: int, height: int) -> None:
        self.width, self.height = width, height
        self.glyphs: dict[Point, tuple[str, str]] = {}  # a character and its role
        self.backgrounds: dict[Point, str] = {}

    def paint_centred_label(self, center: Point, parts: Sequence[tuple[str, str]]) -> list[Point]:
        """Draw the (text, role) `parts`, centred on `center` and within the grid. Return their cells."""
        cells: list[tuple[str, str]] = []
        for text, role in parts:
            for character in text:
                if not cell_len(character) and cells:  # a combining mark shares the previous cell
                    cells[-1] = cells[-1][0] + character, role
                else:
                    cells += [(character, role), *[("", role)] * (cell_len(character) - 1)]
        left = max(0, min(center[0] - len(cells) // 2, self.width - len(cells)))
        points = [(x, center[1]) for x in range(left, left + len(cells))]
        self.glyphs.update(zip(points, cells, strict=True))
        return points

    def build_lines(self) -> list[Text]:
        lines = []
        for y in range(self.height):
            line = Text()
            cells = [
                (*self.glyphs.get((x, y), (" ", "")), self.backgrounds.get((x, y), ""))
                for x in range(self.width)
            ]
            for (role, background), run in groupby(cells, key=lambda cell: cell[1:]):
                line.append_text(Text.assemble(("".join(cell[0] for cell in run), role), style=background))
            lines.append(line)
        return lines
