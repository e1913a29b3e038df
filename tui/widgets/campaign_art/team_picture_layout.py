"""The description and layout of a picture of the team in a landscape."""

from typing import Literal

from attrs import frozen

Mood = Literal["night", "dusk", "dawn", "storm"]
MIN_TABLEAU_HEIGHT, MAX_TABLEAU_HEIGHT = 4, 16
MAX_FIGURE_SPACING = 26
MAX_GRAVE_COUNT = 6
_FIRE_GAP = 8


@frozen
class Figure:
    """`role` is the palette role of the hero's colour. A dead hero is drawn as a gravestone."""

    role: str
    emblem_glyph: str
    is_faunus: bool = False
    is_hurt: bool = False
    is_dead: bool = False


@frozen
class Tableau:
    """`grave_roles` has the colour of each distant gravestone. `seed` selects the stars and the skyline."""

    mood: Mood
    figures: tuple[Figure, ...] = ()
    grave_roles: tuple[str, ...] = ()
    seed: int = 0

    @property
    def has_campfire(self) -> bool:
        return any(not figure.is_dead for figure in self.figures)

    def list_hero_figure_columns(self, width: int) -> list[int]:
        """Return the centre of each figure. The first half are left of the fire, which is at `width // 2`."""
        if len(self.figures) == 1 and not self.has_campfire:
            return [width // 2]
        spacing, left_count = get_figure_spacing(width), (len(self.figures) + 1) // 2
        inner_offset = (spacing + _FIRE_GAP) // 2
        return [
            width // 2 - inner_offset - (left_count - 1 - index) * spacing
            if index < left_count
            else width // 2 + inner_offset + (index - left_count) * spacing
            for index in range(len(self.figures))
        ]

    def list_grave_positions(self, width: int) -> list[tuple[int, str]]:
        """Return the column and role of each of the last `MAX_GRAVE_COUNT` graves, between the figures."""
        offset = get_figure_spacing(width) + _FIRE_GAP // 2
        offsets = (offset, -offset, 2 * offset - 4, 4 - 2 * offset, 2 * offset + 2, -2 - 2 * offset)
        roles = self.grave_roles[-MAX_GRAVE_COUNT:]
        return [(width // 2 + dx, role) for dx, role in zip(offsets, roles, strict=False)]


def get_figure_spacing(width: int) -> int:
    return min(MAX_FIGURE_SPACING, (width - _FIRE_GAP) // 4)
