"""The board as map cells: text two columns wide, with a foreground role and a background role."""

from collections.abc import Iterable
from functools import lru_cache

from attrs import frozen
from rich.cells import cell_len, set_cell_size

from engine.grid.bitboard import (
    FEET_PER_SQUARE,
    Square,
    SquareMask,
    dilate_mask,
    encode_square,
    iterate_squares,
)
from engine.grid.board import COVER, GAP, HEIGHTS_BY_SYMBOL, STAIRS, WALL, Board, Prop
from engine.model.components import ConstructKind
from engine.model.entities import EntityId
from engine.model.state import FightState
from engine.presentation.entity_text import build_intent_preview, get_hazard_squares
from engine.presentation.objective_text import list_reinforcement_previews
from engine.systems.body_parts import find_entity_shown_on_square
from engine.systems.map_events import get_due_map_event_squares
from engine.systems.objectives import get_objective_goal_squares
from engine.systems.semblance_constructs import get_glyph_squares

type MapCell = tuple[str, str, str]

MARK_WIDTH = 2
HERO_COLOR_COUNT = 4  # the roles hero.0 to hero.3
OPEN_GROUND_GLYPH = "· "
DANGER_GLYPH = ":"
TERRAIN_GLYPHS = {WALL: ("██", "wall"), GAP: ("░░", "gap"), COVER: ("♣ ", "tree"), STAIRS: ("≡ ", "height")}
PROP_GLYPHS = {"barrier": ("▓▓", "ice"), "platform": ("▀▀", "light"), "scenery": ("◆ ", "scenery")}
# The glyph of each construct. A decoy's or a spirit's is followed by its owner's initial.
CONSTRUCT_GLYPHS: frozendict[ConstructKind, str] = frozendict({"decoy": "?", "spirit": "&", "glyph": "◇"})
MAP_LEGEND = (
    ("██", "wall", "wall"),
    ("░░", "gap", "gap"),
    ("♣ ", "tree", "obstacle"),
    ("¹²", "height", "5 ft up, 10 ft up"),
    ("≡ ", "height", "stairs"),
    ("◆ ", "scenery", "scenery to set off"),
    ("▓▓", "ice", "barrier"),
    ("▀▀", "light", "platform"),
    ("≈ ", "hazard", "hazard"),
    ("?&", "ally", "a decoy, a spirit"),
    ("◇ ", "ally", "glyph"),
    ("» ", "goal", "the objective's goal"),
    ("▼3", "threat", "arrival in round 3"),
    ("! ", "threat", "about to be hit"),
    (": ", "threat", "a foe can hit here"),
    ("× ", "area", "rim of an area"),
    ("• ", "reach", "within your move"),
    ("◦ ", "reach", "further, at a cost"),
    ("()", "landing", "where you would be"),
    ("^§", "ally", "riding, holding"),
    ("+ ", "ally", "damage stored"),
    ("─→", "threat", "an intent, or a path"),
    ("†a", "dim", "fallen"),
    ("●○", "ally", "actions left, spent"),
    ("HP", "dim", "Health; C: Capacity"),
)


@frozen
class MapHighlights:
    """The entities and squares to highlight. `danger_mask` has the squares that foes can hit."""

    actor: EntityId | None = None
    target: EntityId | None = None
    destination: Square | None = None
    cursor: Square | None = None
    area_mask: SquareMask = 0
    free_move_mask: SquareMask = 0
    costly_move_mask: SquareMask = 0
    danger_mask: SquareMask = 0
    ping_squares: tuple[Square, ...] = ()


def get_faction_style_role(faction: int) -> str:
    return ("ally", "foe", "third")[min(faction, 2)]


def get_entity_style_role(fight: FightState, entity_id: EntityId) -> str:
    """Return the faction's role, or for a character of the first side the role of its colour or index."""
    heroes = [hero for hero in fight.loadouts if fight.entity_sides[hero] == 0]
    if entity_id in heroes:
        if colour := fight.profiles[entity_id].colour:
            return f"hero.{colour}"
        return f"hero.{heroes.index(entity_id) % HERO_COLOR_COUNT}"
    return get_faction_style_role(fight.get_faction(entity_id))


def fit_map_symbol_width(mark: str) -> str:
    """Return `mark` in exactly `MARK_WIDTH` columns. A mark that is too wide keeps its trailing digit."""
    if cell_len(mark) > MARK_WIDTH and mark[-1].isascii() and mark[-1].isdigit():
        return f"#{mark[-1]}"
    return set_cell_size(mark, MARK_WIDTH)


@lru_cache(maxsize=8)
def build_terrain_cells(board: Board) -> dict[Square, MapCell]:
    cells = {}
    for y, row in enumerate(board.rows):
        for x, symbol in enumerate(row):
            if symbol in TERRAIN_GLYPHS:
                cells[encode_square(x, y)] = (*TERRAIN_GLYPHS[symbol], "")
            elif steps := HEIGHTS_BY_SYMBOL[symbol] // FEET_PER_SQUARE:
                cells[encode_square(x, y)] = ("¹²³"[steps - 1] + " ", "height", "on.height")
            else:
                cells[encode_square(x, y)] = (OPEN_GROUND_GLYPH, "ground", "")
    return cells


def build_scenery_cells(board: Board, props: Iterable[Prop]) -> dict[Square, MapCell]:
    """Return the terrain cells of `board`, with `props` drawn over them."""
    cells = dict(build_terrain_cells(board))
    for prop in props:
        if prop.kind in PROP_GLYPHS:
            cells[prop.square] = (*PROP_GLYPHS[prop.kind], "")
    return cells


def get_threat_mask(fight: FightState) -> SquareMask:
    mask = get_due_map_event_squares(fight)
    for foe in fight.intents:
        if intent := build_intent_preview(fight, foe):
            mask |= intent.squares
    return mask


def _draw_overlays(
    cells: dict[Square, MapCell], fight: FightState, highlights: MapHighlights, threat_mask: SquareMask
) -> None:
    non_walls = fight.terrain.non_walls
    for square in iterate_squares(highlights.area_mask & non_walls):
        cells[square] = (*cells[square][:2], "on.area")
    area_border = highlights.area_mask & dilate_mask(non_walls & ~highlights.area_mask)
    for mask, glyph, foreground, background in (
        (get_objective_goal_squares(fight), "»", "goal", "on.goal"),
        (get_hazard_squares(fight), "≈", "hazard", "on.hazard"),
        (highlights.costly_move_mask, "◦", "reach", ""),
        (highlights.free_move_mask, "•", "reach", "on.reach"),
        (highlights.danger_mask, DANGER_GLYPH, "threat", "on.danger"),
        (area_border, "×", "area", ""),
        (threat_mask, "!", "threat", "on.threat"),
    ):
        for square in iterate_squares(mask & non_walls):
            text, old_foreground, old_background = cells[square]
            is_open = text == OPEN_GROUND_GLYPH
            cells[square] = (
                f"{glyph} " if is_open else text[0] + glyph,
                foreground if is_open or foreground == "threat" else old_foreground,
                background or old_background,
            )


def format_entity_map_symbol(fight: FightState, entity_id: EntityId) -> str:
    mark = fight.profiles[entity_id].mark
    return fit_map_symbol_width("†" + mark[0].lower() if entity_id in fight.defeat_states else mark)


def format_construct_map_symbol(fight: FightState, owner: EntityId, kind: ConstructKind) -> str:
    initial = "" if kind == "glyph" else fight.profiles[owner].mark[:1]
    return fit_map_symbol_width(CONSTRUCT_GLYPHS[kind] + initial)


def _draw_constructs(
    cells: dict[Square, MapCell], fight: FightState, kinds: tuple[ConstructKind, ...]
) -> None:
    for owner, constructs in fight.constructs.items():
        for construct in (construct for construct in constructs if construct.kind in kinds):
            mark, role = (
                format_construct_map_symbol(fight, owner, construct.kind),
                get_entity_style_role(fight, owner),
            )
            if construct.kind != "glyph":
                cells[construct.square] = (mark, role, cells[construct.square][2])
                continue
            for square in iterate_squares(get_glyph_squares(fight, construct.square)):
                if cells[square][0] == OPEN_GROUND_GLYPH:
                    cells[square] = (mark, role, "")


def build_ground_cells(
    fight: FightState, highlights: MapHighlights, threat_mask: SquareMask
) -> dict[Square, MapCell]:
    """Return every square without its occupant. Each overlay changes a character, so none needs colour."""
    cells = build_scenery_cells(fight.board, fight.props.values())
    _draw_constructs(cells, fight, ("glyph",))
    _draw_overlays(cells, fight, highlights, threat_mask)
    _draw_constructs(cells, fight, ("decoy", "spirit"))
    for preview in reversed(list_reinforcement_previews(fight)):
        round_text = str(preview.round % 10) if preview.round else "?"
        cells[preview.square] = (f"▼{round_text}", "threat", cells[preview.square][2])
    if highlights.destination in cells:
        cells[highlights.destination] = ("()", "landing", "")
    return cells


def build_map_cells(
    fight: FightState, highlights: MapHighlights, threat_mask: SquareMask
) -> dict[Square, MapCell]:
    """Return the ground cells with each occupant's mark, for a map in plain text."""
    cells = build_ground_cells(fight, highlights, threat_mask)
    for square in iterate_squares(fight.occupied):
        if (entity_id := find_entity_shown_on_square(fight, square)) is not None:
            cells[square] = (
                format_entity_map_symbol(fight, entity_id),
                get_entity_style_role(fight, entity_id),
                "",
            )
    return cells


def format_map_rows(fight: FightState) -> list[str]:
    """Return the rows of the map as plain text, with occupants and threatened squares."""
    cells = build_map_cells(fight, MapHighlights(), get_threat_mask(fight))
    return [
        "".join(cells[encode_square(x, y)][0] for x in range(fight.board.width))
        for y in range(fight.board.height)
    ]
