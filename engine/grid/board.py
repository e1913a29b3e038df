"""Maps and the props on them."""

from functools import lru_cache
from typing import Annotated, Literal

from attrs import field, frozen
from cattrs import override

from engine.grid.bitboard import MAX_BOARD_SIZE, Square, SquareMask, encode_square
from engine.model.abilities import Ability
from engine.model.statuses import NEVER_EXPIRES
from engine.serialization.converter import format_unknown_name

WALL, GAP, COVER, STAIRS = "#", "~", "T", "/"
TEAM_START, FOE_START, THIRD_START, EXIT, CAPTIVE_START = "@", "x", "y", "E", "W"
SCENERY_SYMBOLS = "PC"
HEIGHTS_BY_SYMBOL = frozendict(
    {**dict.fromkeys(".@xyEW" + SCENERY_SYMBOLS, 0), STAIRS: 5, "1": 5, "2": 10, "3": 15}
)
MAP_SYMBOLS = {*HEIGHTS_BY_SYMBOL, WALL, GAP, COVER}


@frozen(cache_hash=True)
class Board:
    """A map with one character per square. `depth` is the depth of its gaps in feet."""

    name: str
    rows: tuple[str, ...] = field()
    depth: int = 20

    @rows.validator
    def _validate_map_rows(self, _: object, rows: tuple[str, ...]) -> None:
        if not 0 < len(rows) <= MAX_BOARD_SIZE or not 0 < len(rows[0]) <= MAX_BOARD_SIZE:
            raise ValueError(f"a map has 1 to {MAX_BOARD_SIZE} rows of 1 to {MAX_BOARD_SIZE} squares")
        for number, row in enumerate(rows, 1):
            if len(row) != len(rows[0]):
                raise ValueError(f"row {number} has {len(row)} squares but row 1 has {len(rows[0])}")
            if unknown_symbols := set(row) - MAP_SYMBOLS:
                raise ValueError(
                    f"row {number}: {format_unknown_name('map mark', min(unknown_symbols), MAP_SYMBOLS)}"
                )

    @property
    def width(self) -> int:
        return len(self.rows[0])

    @property
    def height(self) -> int:
        return len(self.rows)

    def get_map_symbol_mask(self, symbols: str) -> SquareMask:
        """Return the squares that are drawn with any of `symbols`."""
        return _build_map_symbol_mask(self, symbols)


@lru_cache(maxsize=2048)
def _build_map_symbol_mask(board: Board, symbols: str) -> SquareMask:
    return sum(
        1 << encode_square(x, y)
        for y, row in enumerate(board.rows)
        for x, symbol in enumerate(row)
        if symbol in symbols
    )


@frozen(cache_hash=True)
class Prop:
    """An object on `square`, removed when turn `until` ends.

    A barrier or platform sets the square's height to `top_height` feet. Scenery blocks its square until a
    combatant passes the check of its `interaction`. A hazard only marks the area within `radius` feet; the
    ruleset implements its effect, unless it has `damage`, which is dealt to whoever ends a turn on it.
    """

    kind: Literal["barrier", "platform", "scenery", "hazard"]
    name: str
    square: Square
    top_height: Annotated[int, override(rename="top")] = 0
    until: int = NEVER_EXPIRES
    radius: int = 0
    interaction: Annotated[Ability | None, override(rename="use")] = None
    damage: int = 0
