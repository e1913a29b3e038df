"""A fight as a sequence of frames, which can be shown without applying any action."""

from attrs import fields_dict, frozen

from engine.model.actions import Action
from engine.model.entities import EntityId
from engine.model.events import Event
from engine.model.state import FightState


@frozen
class Caption:
    """What the menu showed for an action before it was applied."""

    actor: EntityId
    label: str
    odds: float | None = None
    outcome: str = ""
    target: EntityId | None = None


@frozen
class Frame:
    """The state after one action, or at the start if `caption` is None.

    Frames share their unchanged component tables, so clone `fight` before use. `action` is None if this
    version cannot read it, and `is_resumable` is false if it cannot read part of the state.
    """

    fight: FightState
    roll_count: int
    events: tuple[Event, ...] = ()
    caption: Caption | None = None
    action: Action | None = None
    is_resumable: bool = True


def create_replay_caption(fight: FightState, action: Action) -> Caption:
    preview = action.build_preview(fight)
    return Caption(action.actor, preview.label, preview.odds, outcome=preview.outcome, target=preview.target)


def snapshot_fight(fight: FightState, previous: FightState) -> FightState:
    """Clone `fight`, reusing each table of the snapshot `previous` that has equal items in the same order."""
    snapshot = fight.clone_state()
    for name in fields_dict(type(fight)):
        table, current = getattr(previous, name, None), getattr(snapshot, name, None)
        if type(table) is dict and current is not None and table == current and list(table) == list(current):
            setattr(snapshot, name, table)
    return snapshot
