"""What the map shows, independent of its scale: a `MapScene`, and a transient `MapOverlay` above it."""

from collections.abc import Mapping
from typing import Literal

from attrs import frozen
from rich.text import Text

from engine.grid.bitboard import Square
from engine.grid.board import Board
from engine.model.entities import EntityId
from engine.presentation.presenter import Gauge
from tui.theme.map_cells import MapCell
from tui.widgets.map_drawing.grid import Cell, CellPosition, Point

type Emphasis = Literal["", "actor", "target"]


@frozen
class PartMark:
    """The mark of a giant's part, on the square at `offset` from the giant's anchor."""

    offset: tuple[int, int]
    mark: str
    emphasis: Emphasis = ""


@frozen
class Figure:
    """An entity whose top left square is at `position`. `kind` is that of its `Profile`.

    `art` is the pixel rows of a giant, or empty for the default. `flash_role` recolours the whole figure.
    """

    position: Point
    mark: str
    role: str
    kind: str = "huntsman"
    size: int = 1
    gauge: Gauge | None = None
    emphasis: Emphasis = ""
    is_fallen: bool = False
    art: tuple[str, ...] = ()
    parts: tuple[PartMark, ...] = ()
    badge: str = ""  # one glyph before the mark, unless that would cover another
    flash_role: str = ""
    emblem: str = ""  # one glyph before the mark, on a token that has a margin

    @property
    def centre(self) -> Point:
        return self.position[0] + (self.size - 1) / 2, self.position[1] + (self.size - 1) / 2


@frozen
class MapLine:
    """A polyline through the centres of `points`, which ends in an arrowhead if `has_arrow`."""

    points: tuple[Point, ...]
    role: str
    has_arrow: bool = True
    is_dotted: bool = False


@frozen
class MapScene:
    """`cells` are the squares' ground cells. The last of `focus_squares` is always in view.

    `goal_square` gets a pointer at the view's edge while it is out of view.
    """

    board: Board
    cells: Mapping[Square, MapCell]
    figures: Mapping[EntityId, Figure]
    biome: str = ""
    lines: tuple[MapLine, ...] = ()
    cursor: Square | None = None
    focus_squares: tuple[Square, ...] = ()
    goal_square: Square | None = None
    ping_squares: tuple[Square, ...] = ()


@frozen
class MapOverlay:
    """One frame of transient changes to a scene, painted in the order of these fields.

    `tints` blends each square's background towards a role. `figures` replaces the scene's: None hides one,
    a changed `position` displaces one, and a new key adds one. `labels` centres text on a point at any
    scale. `cells` writes text at exact cells, which `MapView.square_size` computes from points. In both, an
    empty foreground or background keeps the one below. `banner` covers the middle lines of the view.
    """

    tints: Mapping[Square, str] = frozendict()
    lines: tuple[MapLine, ...] = ()
    figures: Mapping[EntityId, Figure | None] = frozendict()
    labels: Mapping[Point, Cell] = frozendict()
    cells: Mapping[CellPosition, Cell] = frozendict()
    banner: tuple[Text, ...] = ()
    focus_squares: tuple[Square, ...] = ()  # these take precedence over the scene's
