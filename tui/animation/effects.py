"""The effects from which timelines are built, one small class for each."""

from math import dist, pi, sin
from typing import ClassVar

from attrs import evolve, frozen

from engine.grid.bitboard import Square, decode_square
from engine.model.entities import EntityId
from tui.animation.particles import ParticleStyle, compute_repeatable_noise
from tui.animation.timeline import AnimationFrame, Banner, Beam, Effect, Label, LabelSlot, Particle, Point

PARTICLES_PER_SQUARE = 14  # of a burst's radius
TRACER_TAIL_FRACTION = 0.7
WAVE_WIDTH_SQUARES = 2.5


def interpolate_points(start: Point, end: Point, fraction: float) -> Point:
    return start[0] + (end[0] - start[0]) * fraction, start[1] + (end[1] - start[1]) * fraction


@frozen
class Walk(Effect):
    """Moves an anchor and its labels along `path`. A `trail_role` draws the line of forced movement."""

    is_persistent: ClassVar[bool] = True
    entity_id: EntityId
    path: tuple[Point, ...]
    size: int = 1
    trail_role: str = ""

    def draw_frame(self, frame: AnimationFrame, progress: float) -> None:
        distance = progress * (len(self.path) - 1)
        index = min(int(distance), len(self.path) - 2)
        position = interpolate_points(self.path[index], self.path[index + 1], distance - index)
        frame.positions[self.entity_id] = position
        frame.focus_points = (self.path[-1], position)
        offset = (self.size - 1) / 2
        for key, label in frame.labels.items():
            if key[0] == self.entity_id:
                frame.labels[key] = evolve(label, centre=(position[0] + offset, position[1] + offset))
        if progress < 1:
            trail = [(x + offset, y + offset) for x, y in (*self.path[: index + 1], position)]
            if self.trail_role:
                frame.beams.append(Beam(tuple(trail), self.trail_role))
            else:
                frame.particles += [Particle(point, "•", "dim") for point in trail[-4:-1]]


@frozen
class Lunge(Effect):
    """Displaces an anchor from `position` by `offset`, and back."""

    entity_id: EntityId
    position: Point
    offset: Point

    def draw_frame(self, frame: AnimationFrame, progress: float) -> None:
        (x, y), extent = self.position, sin((0.15 + 0.85 * progress) * pi)
        frame.positions[self.entity_id] = x + self.offset[0] * extent, y + self.offset[1] * extent


@frozen
class Tracer(Effect):
    start: Point
    end: Point
    role: str
    glyph: str = "●"

    def draw_frame(self, frame: AnimationFrame, progress: float) -> None:
        fraction = min(1, 0.35 + progress)
        head = interpolate_points(self.start, self.end, fraction)
        tail = interpolate_points(self.start, self.end, max(0, progress - TRACER_TAIL_FRACTION))
        frame.beams.append(Beam((tail, head), self.role))
        frame.particles.append(Particle(head, self.glyph, self.role))


@frozen
class Burst(Effect):
    """Particles within `radius` squares of `centre`."""

    centre: Point
    radius: float
    style: ParticleStyle

    def draw_frame(self, frame: AnimationFrame, progress: float) -> None:
        count = round(PARTICLES_PER_SQUARE * self.radius)
        for index in range(count):
            x, y = self.style.motion(index / count, progress)
            point = self.centre[0] + x * self.radius, self.centre[1] + y * self.radius
            age = 0.75 * progress + 0.25 * compute_repeatable_noise(index)
            frame.particles.append(Particle(point, self.style.get_particle_glyph(age), self.style.role))


@frozen
class Wave(Effect):
    """A front that crosses `squares` outward from `origin`: a cone, a line or a blast."""

    origin: Point
    squares: tuple[Square, ...]
    style: ParticleStyle

    def draw_frame(self, frame: AnimationFrame, progress: float) -> None:
        distances = {square: dist(self.origin, decode_square(square)) for square in self.squares}
        nearest, furthest = min(distances.values()), max(distances.values())
        front = nearest + 0.5 + progress * (furthest - nearest + WAVE_WIDTH_SQUARES / 2)
        for square, distance in distances.items():
            if 0 <= (age := (front - distance) / WAVE_WIDTH_SQUARES) < 1:
                x, y = decode_square(square)
                frame.tints[square] = self.style.role
                frame.particles += [
                    Particle((x + offset, y + offset / 2), self.style.get_particle_glyph(age), "title")
                    for offset in (-0.25, 0.25)
                ]


@frozen
class Flash(Effect):
    entity_id: EntityId
    role: str

    def draw_frame(self, frame: AnimationFrame, progress: float) -> None:
        frame.flash_roles[self.entity_id] = self.role


@frozen
class Fade(Effect):
    """Erodes a figure until it is hidden, or the reverse if `is_appearing`."""

    is_persistent: ClassVar[bool] = True
    entity_id: EntityId
    is_appearing: bool = False

    def draw_frame(self, frame: AnimationFrame, progress: float) -> None:
        frame.erosions[self.entity_id] = 1 - progress if self.is_appearing else progress


@frozen
class Update(Effect):
    """Draws an entity with the gauge, parts and mark that it has after the action."""

    is_persistent: ClassVar[bool] = True
    entity_id: EntityId

    def draw_frame(self, frame: AnimationFrame, progress: float) -> None:
        frame.updated_ids.add(self.entity_id)


@frozen
class Focus(Effect):
    """Scrolls `points` into view. The last takes precedence."""

    is_persistent: ClassVar[bool] = True
    points: tuple[Point, ...]

    def draw_frame(self, frame: AnimationFrame, progress: float) -> None:
        frame.focus_points = self.points


@frozen
class ShowLabel(Effect):
    is_persistent: ClassVar[bool] = True
    entity_id: EntityId
    slot: LabelSlot
    label: Label

    def draw_frame(self, frame: AnimationFrame, progress: float) -> None:
        frame.labels[self.entity_id, self.slot] = self.label


@frozen
class ShowBanner(Effect):
    banner: Banner

    def draw_frame(self, frame: AnimationFrame, progress: float) -> None:
        frame.banner = self.banner
