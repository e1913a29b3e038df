"""The entry class for each top-level table of a pack."""

from collections.abc import Callable, Mapping
from typing import Literal

from attrs import NOTHING, Factory, field, frozen

from engine.definitions.region_schema import BiomeName
from engine.definitions.ruleset_definition import RulesetDefinition
from engine.dice.amount import Amount
from engine.model.abilities import Ability, Effect, Reaction
from engine.model.body_parts import PartSpec
from engine.model.components import FoeRole, MonsterPhase
from engine.model.statuses import Trait
from engine.registry import DEFINITIONS
from engine.serialization.converter import Id
from engine.serialization.unicode_lookalikes import replace_lookalikes
from engine.setup.character_spec import CharacterSpec, EffectKind
from engine.setup.encounter import FoeKind
from engine.setup.encounter_generator import Rank

FIGURE_PIXELS = ".#+wrysb"


@frozen
class AbilityVariant:
    """The fields of an ability that differ under one ruleset."""

    target: Literal["foe", "ally", "self"] | None = None
    reach: int | None = None
    radius: int | None = None
    damage: Amount | None = None
    effects: tuple[Effect, ...] | None = None
    roll: str | None = None
    difficulty: int | None = None
    every: int | None = None
    rule: str | None = None
    reaction: Reaction | None = None


def add_per_ruleset_fields[EntryT](
    get_type: Callable[[RulesetDefinition], type],
    *,
    default: object = None,
    is_optional: bool = False,
    definitions: Mapping[str, RulesetDefinition] = DEFINITIONS,
) -> Callable[[type[EntryT]], type[EntryT]]:
    """Return a class decorator, to go under `@frozen`, that adds a field named after each ruleset id.

    The field's type is `get_type(definition)`. Without a `default` or `is_optional`, it is required if the
    definition has `requires_tables`, and otherwise defaults to None.
    """

    def register_entry_class(entry_type: type[EntryT]) -> type[EntryT]:
        annotations = dict(entry_type.__annotations__)
        for rules_id, definition in definitions.items():
            table_type = get_type(definition)
            required = default is None and definition.requires_tables and not is_optional
            annotations[rules_id] = table_type | None if default is None and not required else table_type
            setattr(entry_type, rules_id, field(default=NOTHING if required else default, kw_only=True))
        entry_type.__annotations__ = annotations
        return entry_type

    return register_entry_class


@frozen
@add_per_ruleset_fields(lambda _definition: AbilityVariant, default=AbilityVariant())
class AbilityEntry(Ability):
    """An ability, with an `AbilityVariant` for each ruleset."""


@frozen
class PartVariant:
    """The fields of a part that differ under one ruleset."""

    health_percent: int | None = None
    guard: int | None = None
    guard_loss: int | None = None


@frozen(kw_only=True)
@add_per_ruleset_fields(lambda _definition: PartVariant, default=PartVariant())
class PartEntry(PartSpec):
    """A part, with the abilities that its foe loses when it breaks, and a `PartVariant` for each ruleset."""

    abilities: tuple[AbilityEntry, ...] = ()


@frozen
@add_per_ruleset_fields(lambda definition: definition.stat_block_type)
class FoeEntry:
    """A foe, with a stat block for each ruleset."""

    name: str
    abilities: tuple[AbilityEntry, ...]
    about: str = ""
    mark: str = ""
    kind: FoeKind = "grimm"
    rank: Rank = "regular"
    nature: str = ""
    traits: dict[Trait, int] = Factory(dict)
    phases: tuple[MonsterPhase, ...] = ()
    escorts: tuple[str, ...] = ()
    calls: tuple[str, ...] = ()
    weaknesses: dict[str, int] = Factory(dict)
    immunities: tuple[str, ...] = ()
    roles: tuple[FoeRole, ...] = ()
    trick: str = ""
    size: int = 1
    parts: tuple[PartEntry, ...] = ()
    escalation_round: int | None = None
    unique: bool = False


@frozen
class EffectEntry:
    """A Semblance effect, with its weak and strong abilities.

    `excludes` are the ids of modifiers that are not offered with it, besides those that its verbs rule out.
    """

    name: str
    about: str
    weak: AbilityEntry
    strong: AbilityEntry
    kind: EffectKind = "other"
    resembles: Id = ""
    excludes: tuple[Id, ...] = ()


@frozen(kw_only=True)
@add_per_ruleset_fields(lambda definition: definition.sheet_type, is_optional=True)
class HeroEntry(CharacterSpec):
    """A hero, with a sheet for one or more rulesets. A missing sheet is derived when it is needed."""


@frozen
class SceneryEntry:
    name: str
    use: AbilityEntry


@frozen
class FigureEntry:
    """The pixel art of the giant foe that has the same id. Each of `FIGURE_PIXELS` is a colour."""

    pixels: str

    @property
    def rows(self) -> tuple[str, ...]:
        """The rows of `pixels` in lower case, without whitespace or blank rows."""
        rows = replace_lookalikes(self.pixels).lower().splitlines()
        return tuple(filter(None, ("".join(row.split()) for row in rows)))


@frozen
class MapEntry:
    """A map. `scenery` maps the symbols P and C to scenery ids. An `arena` is reserved for bouts.

    `cars` are the last columns of the cars that fall away in a ride.
    """

    name: str
    rows: str
    about: str = ""
    depth: int = 20
    arena: bool = False
    cars: tuple[int, ...] = ()
    biome: BiomeName = field(default="forest", kw_only=True)
    scenery: dict[str, str] = Factory(dict)


@frozen
class RuleEntry:
    """A rulebook page: the author's rule (`written`), the published game's addition and the house ruling."""

    name: str
    scope: Literal["fight", "creation", "campaign"]
    written: str = ""
    game: str = ""
    house: str = ""
