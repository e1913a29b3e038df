"""The values that extend an objective: arrival triggers, map events and bonus goals."""

from typing import Literal

from attrs import frozen

from engine.model.entities import EntityId

ArrivalTrigger = Literal["foe-falls", "captive-freed", "alarm", "structure-hurt", "zone"]
BonusKind = Literal["swift", "unbroken", "no-losses", "fall", "scenery", "block", "hunt", "part"]
BonusStatus = Literal["open", "met", "failed"]


@frozen
class ArrivalRules:
    """How a pending arrival reacts to the fight.

    `trigger` schedules it for the round after that event. It is cancelled when `nest` is destroyed. If
    `is_blockable`, an enemy or a barrier on its square postpones it.
    """

    trigger: ArrivalTrigger | None = None
    nest: EntityId | None = None
    is_blockable: bool = False


@frozen
class MapEvent:
    """A change that happens when `round` ends.

    `collapse` turns the first `columns` columns into gaps. `sweep` hits everyone above ground level.
    `onslaught` deals `damage` to each character of the player's faction, and is displayed as `name`.
    """

    kind: Literal["collapse", "sweep", "onslaught"]
    round: int
    columns: int = 0
    damage: int = 0
    name: str = "onslaught"


@frozen
class OnslaughtSchedule:
    """An onslaught that first strikes when `first_round` ends, and gains `damage_step` in each round."""

    first_round: int
    damage_step: int


@frozen
class BonusGoal:
    """An optional goal. `rounds` is the last round of `swift`, and `target` the foe of `hunt`."""

    kind: BonusKind
    rounds: int = 0
    target: EntityId | None = None
