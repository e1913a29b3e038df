"""Character sheets, stat blocks and the names of their values."""

from typing import ClassVar, Literal, get_args

from attrs import frozen

from engine.model.components import Stats
from engine.serialization.converter import Id

Attribute = Literal["strength", "agility", "endurance", "willpower", "perception", "discipline"]
Element = Id
Specialization = Literal["martial-arts", "armor", "mixed-capacity"]
MilestoneGain = Literal["aura", "capacity", "health", "slot"]
DustForm = Literal["crystal", "round"]
DefenseType = Literal["parry", "dodge", "resist", "semblance", "dust"]
TierEffect = Literal[
    "dispatch", "maximize", "critical", "stun", "collateral", "cleave", "cripple", "stagger", "confuse"
]
AttributePair = tuple[Attribute, ...]

ATTRIBUTES: tuple[Attribute, ...] = get_args(Attribute)
DUST_FORMS: tuple[DustForm, ...] = get_args(DustForm)
DEFENSE_TYPES: tuple[DefenseType, ...] = get_args(DefenseType)
TIER_EFFECTS: tuple[TierEffect, ...] = get_args(TierEffect)
ATTRIBUTE_ABBREVIATIONS = frozendict({attribute: attribute[:3].upper() for attribute in ATTRIBUTES})


@frozen
class CharacterSheet(Stats):
    """A character's attributes, weapon styles and slot contents.

    `semblance` is the attribute added to Willpower on Semblance rolls. The first element of `dust` starts
    loaded. `gains` has one entry per milestone.
    """

    tag: ClassVar[str] = "roc.sheet"
    strength: int
    agility: int
    endurance: int
    willpower: int
    perception: int
    discipline: int
    melee: Literal["aggressive", "precise", "elegant"]
    ranged: Literal["heavy", "accurate", "energy"]
    semblance: Attribute
    dust: tuple[Element, ...] = ()
    specializations: tuple[Specialization, ...] = ()
    gains: tuple[MilestoneGain, ...] = ()

    def sum_attributes(self, pair: AttributePair) -> int:
        total: int = getattr(self, pair[0]) + getattr(self, pair[1])
        return total

    @property
    def health(self) -> int:
        armor_bonus = 1 if "armor" in self.specializations else 0
        return self.endurance + 1 + self.gains.count("health") + armor_bonus

    @property
    def capacity(self) -> int:
        return self.discipline + 1 + self.gains.count("capacity")

    @property
    def slots(self) -> int:
        return self.discipline + self.gains.count("slot")

    @property
    def max_loaded_dust_colours(self) -> int:
        """The number of Dust colours that can be loaded at once."""
        return 2 if "mixed-capacity" in self.specializations else 1


@frozen
class StatBlock(Stats):
    """`critical` is the d6 count of a Critical pick. `fury` is the Attack and Special bonus per Cool.

    A nonzero `cost` replaces the estimated encounter cost, and marks the block as already standard.
    """

    tag: ClassVar[str] = "roc.block"
    health: int
    speed: int
    defense: int
    attack: int
    special: int
    critical: int = 1
    threat: int = 0
    fury: int = 0
    cost: int = 0
