"""The components that both rulesets use, and the combatant that they are copied from."""

from typing import Annotated, Literal

from attrs import Factory, field, frozen
from cattrs import override

from engine.grid.bitboard import Square
from engine.model.abilities import Ability, Effect, Reaction
from engine.model.body_parts import Part
from engine.model.entities import EntityId
from engine.model.goals import ArrivalRules
from engine.model.hero_identity import Emblem, HeroColour
from engine.model.statuses import NEVER_EXPIRES, Trait
from engine.model.weapons import WeaponFamily, WeaponForm
from engine.serialization.converter import Id
from engine.serialization.tagged import Tagged

RemarkTrigger = Literal["attack", "finish", "combo", "control", "semblance", "heal", "rescue", "evade"]
Role = Literal["player", "teammate", "rival", "opponent", "bystander"]
OrderKind = Literal["focus", "protect", "fall back", "save dust", "all out", "go to", "hold", "objective"]
FoeRole = Literal[
    "artillery", "blocker", "guard", "healer", "punisher", "pusher", "ritualist", "screen", "sniper", "thief"
]
ConstructKind = Literal["decoy", "spirit", "glyph"]
Difficulty = Literal["easy", "standard", "hard", "deadly"]


@frozen
class Temperament:
    """Weights that only policies read, where 1 is neutral.

    `caution` weighs the entity's own safety, `care` that of its allies, `thrift` Dust and Aura, `guile`
    control relative to damage, and `cruelty` wounded targets. A monster also has `flanking` (attacking an
    ally's target), `aloofness` (keeping its distance) and `patience` (delaying its best attack until the odds
    are best).
    """

    name: str = "steady"
    about: str = ""
    caution: float = 1.0
    care: float = 1.0
    thrift: float = 1.0
    guile: float = 1.0
    cruelty: float = 1.0
    flanking: float = 0.0
    aloofness: float = 0.0
    patience: float = 0.0
    remarks: dict[RemarkTrigger, tuple[str, ...]] = Factory(dict)


@frozen
class Profile:
    """A combatant's ruleset-independent identity. `mark` is its two-character map label."""

    id: str
    name: str
    mark: str = ""
    kind: Literal["huntsman", "bystander", "grimm", "machine", "criminal"] = "huntsman"
    about: str = ""
    pronouns: str = "it"
    faunus: str = ""
    desire: str = ""
    temperament: Temperament = Factory(Temperament)
    voice: dict[RemarkTrigger, tuple[str, ...]] = Factory(dict)
    colour: HeroColour | None = field(default=None, kw_only=True)
    emblem: Emblem | None = field(default=None, kw_only=True)
    # `name` without its copy number, if it has one. For statistics of generated scenarios; not stored.
    base_name: Annotated[str, override(omit=True)] = field(default="", eq=False)


@frozen
class Weapon:
    """`aim` is the attack bonus and `bite` the damage bonus from improvements.

    `melee_family` and `ranged_family` are ids of `WeaponFamily` entries, or empty for no property.
    """

    name: str
    melee: str
    ranged: str
    aim: int = 0
    bite: int = 0
    melee_family: Id = field(default="", kw_only=True)
    ranged_family: Id = field(default="", kw_only=True)

    def get_weapon_family_id(self, form: WeaponForm) -> str:
        return self.melee_family if form == "melee" else self.ranged_family

    def get_form_name(self, form: WeaponForm) -> str:
        return self.melee if form == "melee" else self.ranged


@frozen
class Semblance:
    name: str
    about: str
    weak: Ability
    strong: Ability


@frozen
class EquippedPerk:
    """A perk that is already applied to its `Loadout`, for display. It changed `ability_names`."""

    name: str
    summary: str
    ability_names: tuple[str, ...] = ()


@frozen
class Loadout:
    """Policies keep `dust_reserve` items of Dust unspent, unless ordered to go all out.

    `reactions` are armed from the start of each fight.
    """

    weapon: Weapon
    semblance: Semblance | None = None
    dust_reserve: int = field(default=0, kw_only=True)
    reactions: tuple[Reaction, ...] = field(default=(), kw_only=True)
    perks: tuple[EquippedPerk, ...] = field(default=(), kw_only=True)
    melee_family: WeaponFamily | None = field(default=None, kw_only=True)
    ranged_family: WeaponFamily | None = field(default=None, kw_only=True)

    def get_weapon_family(self, form: WeaponForm | None) -> WeaponFamily | None:
        if form is None:
            return None
        return self.melee_family if form == "melee" else self.ranged_family


@frozen
class ArmedReaction:
    """A `reaction` that is removed when turn `until` ends.

    It has fired `use_count` times, of which `round_use_count` were in `last_round`.
    """

    reaction: Reaction
    until: int = NEVER_EXPIRES
    use_count: int = 0
    last_round: int = 0
    round_use_count: int = 0


@frozen
class Construct:
    """An intangible object on `square`, created by `effect` and removed when turn `until` ends."""

    kind: ConstructKind
    square: Square
    until: int
    effect: Effect


@frozen
class PairTechnique:
    """An automatic reaction when the partner lands a `hit` or is `hurt`, with a range of `reach` feet.

    `effects` apply to the enemy that was hit, or to the partner who was hurt.
    """

    name: str
    about: str
    cue: Literal["hit", "hurt"]
    effects: tuple[Effect, ...]
    reach: int = 30


@frozen
class BondedPair:
    """Two entities that share `technique`, which triggers once per fight."""

    first: EntityId
    second: EntityId
    technique: PairTechnique


@frozen
class MonsterPhase:
    """Begins when health drops to `below` percent or less. `effects` apply to the monster itself."""

    below: int
    text: str
    effects: tuple[Effect, ...] = ()


@frozen
class Monster:
    """The abilities, traits and phases of a stat block. The first ability is its basic attack.

    `weaknesses` maps a Dust element to its extra d6s. `roles` guide encounter generation, and `trick` is a
    one-sentence hint.
    """

    abilities: tuple[Ability, ...]
    traits: dict[Trait, int] = Factory(dict)
    phases: tuple[MonsterPhase, ...] = ()
    weaknesses: dict[str, int] = Factory(dict)
    immunities: tuple[str, ...] = ()
    roles: tuple[FoeRole, ...] = ()
    trick: str = ""
    size: int = field(default=1, kw_only=True)  # the side of its footprint, in squares
    parts: tuple[Part, ...] = field(default=(), kw_only=True)
    escalation_round: int = field(default=0, kw_only=True)  # the first round in which its damage rises, or 0


@frozen
class Stats(Tagged):
    """A ruleset's character sheet or stat block."""


@frozen
class Combatant:
    """A character has `loadout` set; a foe with a stat block has `monster` set."""

    profile: Profile
    stats: Stats
    loadout: Annotated[Loadout | None, override(rename="kit")] = None
    monster: Monster | None = None


@frozen
class MaxVitals:
    """An entity's maximum Aura and health. Either may be 0."""

    aura: int
    health: int


@frozen
class Intent:
    """A monster's declared action.

    `ability` is an index, or None to approach `target`. `aim_square` is set for a ground-targeted windup.
    The intent is spoiled if the monster's health drops to `interrupt_health`.
    """

    ability: int | None
    target: EntityId
    aim_square: Annotated[Square | None, override(rename="aim")] = None
    interrupt_health: int = 0


@frozen
class StolenDust:
    """The ruleset's `items` that a thief took from `victim`. It escapes when turn `escape_turn` ends."""

    victim: EntityId
    items: tuple[str, ...]
    escape_turn: int


@frozen
class TeammateOrder:
    """The player's order to a teammate. Only policies read it. `square` is set only for `go to`."""

    kind: OrderKind
    target: EntityId | None = None
    square: Square | None = None


@frozen
class PendingArrival:
    """A reinforcement that spawns near `square` when `round` begins, or beside `summoner` when summoned."""

    square: Square
    round: int = 0
    summoner: Annotated[EntityId | None, override(rename="caller")] = None
    rules: ArrivalRules = ArrivalRules()
