"""Attributes, character sheets and monster stat blocks."""

from typing import ClassVar, Literal, get_args

from attrs import Factory, evolve, frozen

from engine.model.components import Stats
from engine.serialization.converter import Id

Attribute = Literal["leadership", "knowledge", "agility", "power"]
DustKind = Id
WeaponMode = Literal["melee", "ranged"]
ATTRIBUTES: tuple[Attribute, ...] = get_args(Attribute)
BUILTIN_DUST_KINDS = ("fire", "ice", "wind", "electricity", "gravity", "hard-light")


@frozen
class AttributeScores:
    leadership: int
    knowledge: int
    agility: int
    power: int

    def get_attribute_score(self, attribute: str) -> int:
        score: int = getattr(self, attribute)
        return score

    def increase_attribute_score(self, attribute: str, amount: int = 1) -> AttributeScores:
        return evolve(self, **{attribute: self.get_attribute_score(attribute) + amount})


@frozen
class CharacterSheet(Stats):
    """A character's stats. The attribute fields exclude the `faunus` bonus; `scores` includes it.

    The `keen` weapon mode hits with the highest attribute, and the other mode deals more damage. `aura` is
    the maximum AP, or None for the fixed starting value. `first_aura` and `first_leadership` are the
    maximum AP and the leadership score at level 1, or None if they are the current ones.
    """

    tag: ClassVar[str] = "d6.sheet"
    leadership: int
    knowledge: int
    agility: int
    power: int
    keen: WeaponMode
    range: int
    mode: WeaponMode = "ranged"
    faunus: Attribute | None = None
    leader: bool = False
    loaded: dict[DustKind, int] = Factory(dict)
    carried: dict[DustKind, int] = Factory(dict)
    aura: int | None = None
    first_aura: int | None = None
    first_leadership: int | None = None

    @property
    def scores(self) -> AttributeScores:
        scores = AttributeScores(self.leadership, self.knowledge, self.agility, power=self.power)
        return scores.increase_attribute_score(self.faunus) if self.faunus else scores

    @property
    def level_1_leadership(self) -> int:
        return self.scores.leadership if self.first_leadership is None else self.first_leadership


@frozen
class StatBlock(Stats):
    """A monster's stats. `ferocity` is added to attack rolls only."""

    tag: ClassVar[str] = "d6.block"
    health: int
    leadership: int = 0
    knowledge: int = 0
    agility: int = 0
    power: int = 0
    ferocity: int = 0

    @property
    def scores(self) -> AttributeScores:
        return AttributeScores(self.leadership, self.knowledge, self.agility, power=self.power)
