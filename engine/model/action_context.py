"""The context in which actions execute: a dice source and an event list."""

from collections.abc import Sequence

from engine.dice.rolls import Roll, RollResult, roll_dice
from engine.dice.sources import DiceSource
from engine.model.abilities import Ability
from engine.model.entities import EntityId
from engine.model.events import Event, RollEvent


class ActionContext:
    __slots__ = ("dice", "emit_event", "events", "scanned_event_count")

    def __init__(self, dice: DiceSource) -> None:
        self.dice = dice
        self.events: list[Event] = []
        self.emit_event = self.events.append
        self.scanned_event_count = 0  # the prefix of `events` that reactions have been queued for

    def resolve_roll(self, roll: Roll, actor: EntityId) -> RollResult:
        """Resolve `roll`. Every roll against a threshold calls this, so that previews can override it."""
        return roll_dice(roll, self.dice)

    def select_ability_victims(
        self, monster_id: EntityId, ability: Ability, victims: Sequence[EntityId]
    ) -> Sequence[EntityId]:
        """Return those of `victims` on whom a monster's `ability` resolves. Forecasts override this."""
        return victims

    def resolve_and_emit_roll(
        self, rule_id: str, kind: str, roll: Roll, actor: EntityId, target: EntityId | None, label: str
    ) -> RollResult:
        """Resolve `roll` and emit a `RollEvent` for it."""
        roll_result = self.resolve_roll(roll, actor)
        self.emit_event(
            RollEvent(
                rule_id,
                kind,
                actor,
                target=target,
                label=label,
                roll=roll,
                result=roll_result,
                chance=roll.chance,
            )
        )
        return roll_result

    def roll_d6s(self, count: int) -> tuple[int, ...]:
        roll = self.dice.roll_die
        return tuple([roll(6) for _ in range(count)])
