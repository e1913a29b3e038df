"""The events that rules emit, consumed by the log, replays and statistics."""

from collections.abc import Iterator
from typing import Annotated, ClassVar, Literal

from attrs import define, field
from cattrs import override

from engine.dice.rolls import Modifier, Roll, RollResult
from engine.grid.bitboard import Square
from engine.model.components import ConstructKind
from engine.model.entities import EntityId
from engine.serialization.tagged import Tagged

DefeatState = Literal["down", "dead", "destroyed", "out", "withdrawn"]
# Why an intent failed. From `charmed` on, each is a status of the monster.
SpoilCause = Literal[
    "evaded", "interrupted", "out of reach", "part broken", "target gone", "target hidden", "unavailable",
    "charmed", "confused", "disarmed", "fleeing", "held", "misled",
    "nullified", "staggered", "stunned",
]  # fmt: skip
Tone = Literal["plain", "good", "bad", "loud", "quiet", "heading", "speech"]


@define
class Event(Tagged):
    """`rule` is the id of the rule that caused the event; `also` lists other rules that contributed.

    `tag` is stored in replays and, without its `event.` prefix, is the public name in `--log`.
    """

    tag: ClassVar[str] = "event"
    rule: str
    also: tuple[str, ...] = field(default=(), kw_only=True)

    def list_rule_ids(self) -> Iterator[str]:
        yield self.rule
        yield from self.also


@define
class RoundStartedEvent(Event):
    tag: ClassVar[str] = "event.round_began"
    round: int


@define
class TurnStartedEvent(Event):
    tag: ClassVar[str] = "event.turn_began"
    side: int


@define
class RollEvent(Event):
    """`kind` is attack, combo, defense or check for those rolls. `label` describes the roll's purpose.

    `chance` is the value that the menu displayed. In a combo, `other_rolls` are the discarded rolls. A
    `roll.threshold` of 0 means that there is no threshold.
    """

    tag: ClassVar[str] = "event.roll"
    kind: str
    actor: EntityId
    target: EntityId | None
    label: str
    roll: Roll
    result: Annotated[RollResult, override(rename="throw")]
    chance: float
    cool: int | None = None
    other_rolls: Annotated[tuple[tuple[int, Roll, RollResult], ...], override(rename="others")] = ()

    def list_rule_ids(self) -> Iterator[str]:
        modifiers = self.roll.modifiers + self.roll.threshold_modifiers
        rule_ids = (self.rule, *self.also, *self.roll.rules, *(modifier.rule for modifier in modifiers))
        return filter(None, dict.fromkeys(rule_ids))


@define
class AbilityUsedEvent(Event):
    """`actor` uses an ability, a Semblance or a Dust effect."""

    tag: ClassVar[str] = "event.used"
    actor: EntityId
    name: str
    target: EntityId | None = None


@define
class IntentDeclaredEvent(Event):
    """The monster `actor` declares the ability `name` on `target`, or an approach if `name` is None."""

    tag: ClassVar[str] = "event.declared"
    actor: EntityId
    name: str | None
    target: EntityId


@define
class IntentSpoiledEvent(Event):
    """The monster `actor` cannot use `name`, the ability that it declared."""

    tag: ClassVar[str] = "event.spoiled"
    actor: EntityId
    name: str
    cause: SpoilCause


@define
class DamageEvent(Event):
    """`amount` is the sum of `faces` and `modifiers`, which include reductions by armour and shields."""

    tag: ClassVar[str] = "event.harmed"
    target: EntityId
    source: EntityId | None
    amount: int
    faces: tuple[int, ...] = ()
    modifiers: tuple[Modifier, ...] = ()

    def list_rule_ids(self) -> Iterator[str]:
        return filter(
            None, dict.fromkeys((self.rule, *self.also, *(modifier.rule for modifier in self.modifiers)))
        )


@define
class HealEvent(Event):
    tag: ClassVar[str] = "event.healed"
    target: EntityId
    source: EntityId
    amount: int


@define
class MoveEvent(Event):
    tag: ClassVar[str] = "event.moved"
    actor: EntityId
    origin: Square
    to: Square
    verb: str = "moves"


@define
class StatusAppliedEvent(Event):
    tag: ClassVar[str] = "event.afflicted"
    target: EntityId
    status: str


@define
class ResourceSpentEvent(Event):
    """`resource` is `Aura`, `Capacity`, or a name that ends in `Dust`."""

    tag: ClassVar[str] = "event.spent"
    actor: EntityId
    resource: str
    amount: int
    # For statistics of live fights; not stored in replays or `--log`.
    dust_kind: Annotated[str, override(omit=True)] = field(default="", eq=False)


@define
class AuraBreakEvent(Event):
    tag: ClassVar[str] = "event.aura_broke"
    target: EntityId


@define
class DefeatEvent(Event):
    tag: ClassVar[str] = "event.fell"
    target: EntityId
    fate: DefeatState


@define
class PartBrokenEvent(Event):
    """The health of the part `target` of `body` reaches 0."""

    tag: ClassVar[str] = "event.part_broken"
    target: EntityId
    body: EntityId


@define
class ArrivalEvent(Event):
    tag: ClassVar[str] = "event.arrived"
    actor: EntityId


@define
class ConstructEvent(Event):
    """A decoy, spirit or glyph of `actor` on `square` appears, attacks `target`, or is hit by `target`."""

    tag: ClassVar[str] = "event.construct"
    actor: EntityId
    kind: ConstructKind
    change: Literal["created", "attacks", "destroyed"]
    square: Square
    target: EntityId | None = None


@define
class CoolChangedEvent(Event):
    """The party's Cool changes by `change` to `total`. `cause` is a short caption for display.

    `actor` is None for Cool that a scene carries into the fight.
    """

    tag: ClassVar[str] = "event.cool_changed"
    actor: EntityId | None
    change: int
    total: int
    cause: str


@define
class MessageEvent(Event):
    """Any other event. `text` is a constant template; names and user text go only in its placeholders.

    If `is_consequence`, it is a result of the previous event, and its log line is indented.
    """

    tag: ClassVar[str] = "event.noted"
    text: str
    actor: EntityId | None = None
    target: EntityId | None = None
    detail: str = ""
    tone: Tone = "plain"
    is_consequence: bool = field(default=False, kw_only=True)


@define
class FightEndedEvent(Event):
    tag: ClassVar[str] = "event.ended"
    result: str
    reason: str
