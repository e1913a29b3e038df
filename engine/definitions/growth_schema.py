"""The schema of perks and rebuilding projects. docs/growth.md describes each field."""

from typing import Literal

from attrs import Factory, frozen

from engine.model.abilities import Effect, Reaction
from engine.serialization.converter import Id

PerkKind = Literal["weapon", "semblance", "mod", "tonic"]
PerkRole = Literal["offense", "defense", "control", "support", "mobility"]
PriceCategory = Literal["dust", "infirmary", "forge"]
PROJECT_FLAG_PREFIX = "rebuilt-"


@frozen
class Perk:
    """A named change to a hero's weapon or Semblance. Distances are in feet.

    A `semblance` perk changes each ability whose target is `aimed_at`: it appends `effects`, adds `reach` and
    `radius`, and makes it arm `reaction`. Any other kind arms `reaction` for every fight, adds `reach` to the
    melee form and, if `any_range`, removes the ranged form's off-range penalty. Unless `families` is empty,
    the weapon must have one of them. `price` is that of a `mod`.
    """

    name: str
    about: str
    kind: PerkKind
    role: PerkRole
    reaction: Reaction | None = None
    effects: tuple[Effect, ...] = ()
    aimed_at: Literal["foe", "friend", "any"] = "any"
    reach: int = 0
    radius: int = 0
    any_range: bool = False
    families: tuple[Id, ...] = ()
    price: int = 0


@frozen
class TownPrices:
    """In Lien. The forge costs `forge_step` more for each weapon perk that the hero already has."""

    infirmary: int
    forge: int
    forge_step: int


@frozen
class Project:
    """Rebuilding that the team can pay for once. `text` is shown then, and `epilogue` in the ending.

    `discounts` are percentages. `income` is paid after each mission, `threat_step` is added to the
    campaign's, and `check` to the target number of each scene's check.
    """

    name: str
    price: int
    text: str
    epilogue: str
    discounts: dict[PriceCategory, int] = Factory(dict)
    income: int = 0
    threat_step: int = 0
    check: int = 0
