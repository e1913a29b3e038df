"""The lines on a fight's map: the foes' intents, and the path of a move."""

from collections.abc import Iterator, Mapping

from engine.grid.bitboard import Square, decode_square
from engine.model.entities import EntityId
from engine.model.state import FightState
from engine.presentation.entity_text import IntentPreview
from tui.theme.map_cells import MapHighlights, get_entity_style_role
from tui.widgets.map_drawing.grid import Point
from tui.widgets.map_drawing.scene import MapLine
lazy from tui.menus.danger_view import DangerView


def _get_footprint_centre(fight: FightState, entity_id: EntityId, anchor: Square) -> Point:
    (x, y), offset = decode_square(anchor), (fight.get_size(entity_id) - 1) / 2
    return x + offset, y + offset


def _iterate_intent_polylines(
    fight: FightState,
    intents: Mapping[EntityId, IntentPreview],
    view: DangerView | None,
    target: EntityId | None,
) -> Iterator[MapLine]:
    """Yield a line from each foe, through the square that it will move to, to its target or area."""
    landings = {overlay.foe: overlay.landing for overlay in view.report.intents} if view else {}
    for foe, preview in intents.items():
        if preview.spoiled_reason or foe not in fight.at or foe not in fight.intents:
            continue
        aim_square = fight.intents[foe].aim_square if preview.decoy_square is None else preview.decoy_square
        if aim_square is not None:
            end: Point = decode_square(aim_square)
        elif preview.target is not None and preview.target in fight.at:
            end = _get_footprint_centre(fight, preview.target, fight.at[preview.target])
        else:
            continue
        anchors = dict.fromkeys((fight.at[foe], landings.get(foe, fight.at[foe])))
        points = [_get_footprint_centre(fight, foe, anchor) for anchor in anchors]
        is_approach = preview.odds is None and not preview.squares
        is_prominent = preview.is_windup or (target is not None and fight.get_body_entity_id(target) == foe)
        if is_approach:  # an approach binds the foe to no target, so it ends where the foe stops
            yield MapLine(tuple(points), "threat" if is_prominent else "approach", is_dotted=True)
        else:
            yield MapLine(
                (*points, end), "loud" if preview.is_windup else "threat", is_dotted=not is_prominent
            )


def list_map_polylines(
    fight: FightState,
    intents: Mapping[EntityId, IntentPreview],
    view: DangerView | None,
    highlights: MapHighlights,
) -> list[MapLine]:
    lines = list(_iterate_intent_polylines(fight, intents, view, highlights.target))
    if view and view.square and view.square.path:
        lines.append(
            MapLine(tuple(map(decode_square, view.square.path)), get_entity_style_role(fight, view.actor))
        )
    return lines
