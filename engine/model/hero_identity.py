"""A hero's colour, emblem and the person from their past. No rule reads them."""

from typing import Literal, get_args

from attrs import frozen

HeroColour = Literal[
    "blue", "yellow", "green", "violet", "orange", "pink", "teal", "white",
    "red", "cyan", "lime", "magenta", "indigo", "brown", "grey", "black",
]  # fmt: skip
HERO_COLOURS: tuple[HeroColour, ...] = get_args(HeroColour)

Emblem = Literal[
    "sun", "moon", "star", "flower", "snowflake", "flame", "leaf", "heart", "diamond", "note",
    "wave", "peak", "bolt", "tower", "dagger", "crown", "eye", "knot", "arrow", "gear",
]  # fmt: skip
EMBLEMS: tuple[Emblem, ...] = get_args(Emblem)
# Each glyph is one cell wide.
EMBLEM_GLYPHS = frozendict(zip(EMBLEMS, "☼☾★✿✼✦♠♥♦♪≈∆↯♜†♛◉∞➤✲", strict=True))


def prefix_name_with_emblem(emblem: Emblem | None, name: str) -> str:
    return f"{EMBLEM_GLYPHS[emblem]} {name}" if emblem else name


@frozen
class PastPerson:
    """`relation` is a noun phrase that can follow a possessive, such as "older sister"."""

    name: str
    relation: str
    pronouns: str = "they"
