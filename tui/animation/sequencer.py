"""Arranges effects in time, and tracks where each entity stands as an action unfolds."""

from collections.abc import Sequence
from math import dist
from statistics import fmean

from attrs import evolve

from engine.grid.bitboard import Square, SquareMask, decode_square, iterate_squares
from engine.model.entities import EntityId
from engine.model.state import FightState
from engine.systems.body_parts import get_map_symbol_square
from tui.animation import effects
from tui.animation.particles import ParticleStyle
from tui.animation.timeline import Banner, Clip, Effect, Label, LabelSlot, Point, Timeline
from tui.theme.map_cells import get_entity_style_role

STEP_SECONDS, MAX_WALK_SECONDS, SLIDE_SECONDS = 0.04, 0.24, 0.15
STRIKE_SECONDS, WAVE_SECONDS = 0.14, 0.35
LABEL_SECONDS, BURST_SECONDS = 0.2, 0.35
BANNER_SECONDS, CLIMAX_SECONDS = 1.1, 2.2
LUNGE_SQUARES = 0.6
CLIMAX_RADIUS_SQUARES = 7


class Sequencer:
    """`add_` methods start an effect at the cursor. `play_` methods also advance the cursor past it.

    An entity that is not on the board, such as a prop, has no centre, and effects on it are omitted.
    """

    def __init__(self, before: FightState, after: FightState) -> None:
        self._before, self._after = before, after
        self.anchors = {
            entity_id: square for entity_id, square in before.at.items() if entity_id not in before.parts
        }
        self._clips: list[Clip] = []
        self._cursor_seconds = 0.0

    def build_animation_timeline(self) -> Timeline:
        return Timeline(tuple(self._clips))

    def add_animation_effect(self, effect: Effect, seconds: float = 0) -> None:
        self._clips.append(Clip(self._cursor_seconds, seconds, effect))

    def advance_timeline_cursor(self, seconds: float) -> None:
        self._cursor_seconds += seconds

    def advance_timeline_past_effects(self) -> None:
        self._cursor_seconds = max(self._cursor_seconds, self.build_animation_timeline().duration_seconds)

    def get_size(self, entity_id: EntityId) -> int:
        """Return the drawn size, which is 1 for a part."""
        return 1 if entity_id in self._after.parts else self._after.get_size(entity_id)

    def find_entity_centre(self, entity_id: EntityId | None) -> Point | None:
        if entity_id is None or (body_id := self._after.get_body_entity_id(entity_id)) not in self.anchors:
            return None
        square = self.anchors[body_id]
        if entity_id != body_id and entity_id in self._before.at:
            square += get_map_symbol_square(self._before, entity_id) - self._before.at[entity_id]
        (x, y), offset = decode_square(square), (self.get_size(entity_id) - 1) / 2
        return x + offset, y + offset

    def add_particle_burst(
        self, entity_id: EntityId, style: ParticleStyle, seconds: float, reach: float = 1
    ) -> None:
        """`reach` is the distance in squares that particles travel beyond the footprint."""
        if centre := self.find_entity_centre(entity_id):
            self.add_animation_effect(
                effects.Burst(centre, self.get_size(entity_id) / 2 + reach, style), seconds
            )

    def add_flash_animation(self, entity_id: EntityId, role: str, seconds: float = LABEL_SECONDS) -> None:
        self.add_animation_effect(effects.Flash(self._after.get_body_entity_id(entity_id), role), seconds)

    def add_floating_label(self, entity_id: EntityId, slot: LabelSlot, text: str, role: str) -> None:
        if centre := self.find_entity_centre(entity_id):
            label = Label(centre, self.get_size(entity_id), text, role)
            self.add_animation_effect(effects.ShowLabel(entity_id, slot, label), LABEL_SECONDS)
            self.add_animation_effect(effects.Focus((centre,)))

    def add_walk_animation(self, entity_id: EntityId, path: Sequence[Square], trail_role: str = "") -> float:
        """Return the duration in seconds."""
        seconds = SLIDE_SECONDS if trail_role else min(MAX_WALK_SECONDS, STEP_SECONDS * len(path))
        points = tuple(map(decode_square, path))
        self.add_animation_effect(
            effects.Walk(entity_id, points, self.get_size(entity_id), trail_role), seconds
        )
        self.anchors[entity_id] = path[-1]
        return seconds

    def add_teleport_animation(self, entity_id: EntityId, destination: Square, style: ParticleStyle) -> float:
        """Burst at both ends of a move that has no path. Return the duration in seconds."""
        self.add_particle_burst(entity_id, style, BURST_SECONDS)
        self.add_walk_animation(entity_id, (destination, destination))
        self.add_particle_burst(entity_id, style, BURST_SECONDS)
        return LABEL_SECONDS

    def add_lunge_animation(self, entity_id: EntityId, offset: Point, seconds: float) -> None:
        if entity_id in self.anchors:
            self.add_animation_effect(
                effects.Lunge(entity_id, decode_square(self.anchors[entity_id]), offset), seconds
            )

    def add_strike_animation(
        self, actor: EntityId, target: EntityId, style: ParticleStyle | None, seconds: float
    ) -> None:
        """Lunge at an adjacent `target`, and fire a tracer at any other."""
        start, end = self.find_entity_centre(actor), self.find_entity_centre(target)
        body_id = self._after.get_body_entity_id(target)
        body_centre = self.find_entity_centre(body_id)
        if not (start and end and body_centre) or start == end:
            return
        self.add_animation_effect(effects.Focus((start, end)))
        gap = max(abs(start[0] - body_centre[0]), abs(start[1] - body_centre[1]))
        if gap <= (self.get_size(actor) + self.get_size(body_id)) / 2:
            scale = LUNGE_SQUARES / max(abs(end[0] - start[0]), abs(end[1] - start[1]))
            self.add_lunge_animation(
                actor, ((end[0] - start[0]) * scale, (end[1] - start[1]) * scale), seconds
            )
        elif style:
            self.add_animation_effect(effects.Tracer(start, end, style.role, style.glyphs[1]), seconds)
        else:
            self.add_animation_effect(
                effects.Tracer(start, end, get_entity_style_role(self._after, actor)), seconds
            )

    def animate_area_effect(self, actor: EntityId, mask: SquareMask, style: ParticleStyle) -> None:
        """Spread from `actor` if the area touches it, and otherwise from the centroid, after a tracer."""
        squares = tuple(iterate_squares(mask))
        points = [decode_square(square) for square in squares]
        origin = fmean(x for x, _ in points), fmean(y for _, y in points)
        start = self.find_entity_centre(actor) or origin
        self.add_animation_effect(effects.Focus((start, origin)))
        if min(dist(start, point) for point in points) <= self.get_size(actor) / 2 + 1:
            origin = start
        else:
            self.add_animation_effect(effects.Tracer(start, origin, style.role), STRIKE_SECONDS)
            self.advance_timeline_cursor(STRIKE_SECONDS)
        self.add_animation_effect(effects.Wave(origin, squares, style), WAVE_SECONDS)
        self.advance_timeline_cursor(0.7 * WAVE_SECONDS)

    def animate_banner(self, banner: Banner) -> None:
        self.advance_timeline_past_effects()
        self.add_animation_effect(
            effects.ShowBanner(banner), CLIMAX_SECONDS if banner.is_climax else BANNER_SECONDS
        )
        self.advance_timeline_past_effects()

    def animate_team_burst(self, entity_ids: Sequence[EntityId], style: ParticleStyle) -> None:
        """Ignite each entity in turn, with particles of its own colour that cross the board."""
        self.advance_timeline_past_effects()
        for entity_id in entity_ids:
            role = get_entity_style_role(self._after, entity_id)
            self.add_flash_animation(entity_id, "title", 2 * BURST_SECONDS)
            self.add_particle_burst(
                entity_id, evolve(style, role=role), 2 * BURST_SECONDS, CLIMAX_RADIUS_SQUARES
            )
            self.advance_timeline_cursor(BURST_SECONDS / len(entity_ids))
