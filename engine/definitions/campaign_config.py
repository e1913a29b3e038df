"""Character creation options, and a ruleset's campaign configuration."""

from attrs import Factory, fields, frozen

from engine.definitions.challenge import Challenge, ChallengeName
from engine.definitions.growth_schema import TownPrices
from engine.definitions.hero_concept import HeroConcept
from engine.definitions.story_schema import CheckDifficulty
from engine.model.components import Weapon
from engine.model.hero_identity import PastPerson
from engine.serialization.converter import Id
from engine.setup.character_spec import Drive, SemblanceSpec


@frozen
class FaunusTrait:
    """`suits` is the attribute that the trait favours, where a ruleset gives a bonus."""

    trait: str
    suits: Id


@frozen
class Desire:
    drive: Drive
    text: str


@frozen
class PastOption:
    """A ready backstory that suits `drive`, and the person whom it concerns."""

    drive: Drive
    backstory: str
    person: PastPerson


@frozen
class Archetype:
    """A ready combination of a concept and a weapon."""

    name: str
    concept: HeroConcept
    weapon: Weapon
    about: str = ""


@frozen
class CreationOptions:
    """Values for generated heroes, concatenated across all packs. `temperaments` are ids."""

    names: tuple[str, ...] = ()
    team_names: tuple[str, ...] = ()
    faunus: tuple[FaunusTrait, ...] = ()
    desires: tuple[Desire, ...] = ()
    temperaments: tuple[Id, ...] = ()
    weapons: tuple[Weapon, ...] = ()
    semblances: tuple[SemblanceSpec, ...] = ()
    scars: tuple[str, ...] = ()
    pasts: tuple[PastOption, ...] = ()
    archetypes: tuple[Archetype, ...] = ()

    def __add__(self, other: CreationOptions) -> CreationOptions:
        return CreationOptions(
            *(
                getattr(self, attribute.name) + getattr(other, attribute.name)
                for attribute in fields(CreationOptions)
            )
        )


@frozen
class CampaignConfig:
    """A ruleset's campaign parameters. The built-in pack documents each field."""

    difficulties: dict[CheckDifficulty, int]
    growth: float
    most_growth: int
    starting_dust: int
    prices: dict[Id, int]
    house: dict[str, int] = Factory(dict)
    challenges: dict[ChallengeName, Challenge] = Factory(dict)
    dust_budget: int | None = None
    stipend: int = 0
    town: TownPrices | None = None
