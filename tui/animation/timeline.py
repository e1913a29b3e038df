"""A timeline of effects, and the frame that it shows at a given time. All coordinates are in squares."""

from typing import ClassVar, Literal

from attrs import Factory, define, frozen

from engine.grid.bitboard import Square
from engine.model.entities import EntityId

type Point = tuple[float, float]
type LabelSlot = Literal["amount", "note"]  # an entity shows at most one label in each slot


@frozen
class Particle:
    point: Point
    glyph: str
    role: str


@frozen
class Beam:
    points: tuple[Point, ...]
    role: str


@frozen
class Label:
    """Text beside the footprint of `size` squares around `centre`."""

    centre: Point
    size: int
    text: str
    role: str


@frozen
class Banner:
    """`is_climax` draws `title` in block letters."""

    title: str
    subtitle: str
    role: str
    is_climax: bool = False


@define
class AnimationFrame:
    """The differences from the state before the action.

    `positions` are anchors. `erosions` run from 0 (whole) to 1 (hidden). `updated_ids` are drawn as they
    are after the action.
    """

    positions: dict[EntityId, Point] = Factory(dict)
    flash_roles: dict[EntityId, str] = Factory(dict)
    erosions: dict[EntityId, float] = Factory(dict)
    updated_ids: set[EntityId] = Factory(set)
    tints: dict[Square, str] = Factory(dict)
    beams: list[Beam] = Factory(list)
    particles: list[Particle] = Factory(list)
    labels: dict[tuple[EntityId, LabelSlot], Label] = Factory(dict)
    banner: Banner | None = None
    focus_points: tuple[Point, ...] = ()


class Effect:
    """If `is_persistent`, the effect stays at a `progress` of 1 until the timeline ends."""

    is_persistent: ClassVar[bool] = False

    def draw_frame(self, frame: AnimationFrame, progress: float) -> None:
        """Add the effect to `frame`. `progress` runs from 0 to 1."""
        raise NotImplementedError


@frozen
class Clip:
    start_seconds: float
    duration_seconds: float
    effect: Effect

    @property
    def end_seconds(self) -> float:
        return self.start_seconds + self.duration_seconds


@frozen
class Timeline:
    """Later `clips` draw over earlier ones. Times are at the normal pace."""

    clips: tuple[Clip, ...] = ()

    @property
    def duration_seconds(self) -> float:
        return max((clip.end_seconds for clip in self.clips), default=0)

    def build_animation_frame(self, seconds: float) -> AnimationFrame:
        frame = AnimationFrame()
        for clip in self.clips:
            if clip.start_seconds <= seconds < clip.end_seconds:
                clip.effect.draw_frame(frame, (seconds - clip.start_seconds) / clip.duration_seconds)
            elif seconds >= clip.end_seconds and clip.effect.is_persistent:
                clip.effect.draw_frame(frame, 1)
        return frame
