"""On-demand recording of frames by reapplying a fight's actions, so that autosaves store no frames."""

from collections.abc import Sequence
from contextlib import suppress
from typing import Any

from attrs import evolve

from engine.dice.sources import SeededDice
from engine.model.actions import Action
from engine.model.replay_frames import Frame, create_replay_caption, snapshot_fight
from engine.model.ruleset import CombatRules
from engine.model.scenario import Scenario
from engine.model.state import FightState
from engine.runner import FightRunner


def record_opening_frame(
    rules: CombatRules[Any], scenario: Scenario, seed: int, controllers: dict[int, str]
) -> tuple[FightRunner, Frame]:
    fight_runner, events = FightRunner.start_fight(
        rules, scenario, seed, controllers=dict(controllers), keeps_snapshots=False
    )
    return fight_runner, Frame(fight_runner.fight.clone_state(), fight_runner.dice.roll_count, tuple(events))


def record_action(fight_runner: FightRunner, action: Action, previous: Frame) -> Frame:
    events = fight_runner.apply_action(action)
    fight = snapshot_fight(fight_runner.fight, previous.fight)
    return Frame(
        fight,
        fight_runner.dice.roll_count,
        tuple(events),
        caption=create_replay_caption(previous.fight, action),
        action=action,
    )


def record_replay_frames(fight_runner: FightRunner, scenario: Scenario) -> tuple[Frame, ...]:
    """Return the longest verified sequence of frames that ends at the current state of `fight_runner`.

    It omits the start of the fight if the actions before `fight_runner.origin` no longer reproduce that
    snapshot.
    """
    origin = fight_runner.origin
    origin_frame = Frame(origin.fight, origin.roll_count)
    earlier_frames = (
        fight_runner.earlier_frames
        or _record_frames_before_fork(fight_runner, scenario, origin_frame)
        or (origin_frame,)
    )
    replay_runner = FightRunner(
        origin.fight.clone_state(),
        SeededDice(fight_runner.dice.seed, origin.roll_count),
        dict(fight_runner.controllers),
        keeps_snapshots=False,
    )
    current_frame = Frame(fight_runner.fight.clone_state(), fight_runner.dice.roll_count)
    start = evolve(earlier_frames[-1], fight=origin.fight)
    later_frames = _record_frames_of_actions(
        replay_runner, start, fight_runner.action_history[origin.action_count :], expected=current_frame
    )
    return (*earlier_frames[:-1], *later_frames) if later_frames else (current_frame,)


def _record_frames_before_fork(
    fight_runner: FightRunner, scenario: Scenario, expected: Frame
) -> tuple[Frame, ...]:
    with suppress(Exception):  # a scenario stored under other rules may fail in any way
        replay_runner, opening = record_opening_frame(
            fight_runner.fight.rules, scenario, fight_runner.dice.seed, controllers=fight_runner.controllers
        )
        return _record_frames_of_actions(
            replay_runner,
            opening,
            fight_runner.action_history[: fight_runner.origin.action_count],
            expected=expected,
        )
    return ()


def _record_frames_of_actions(
    fight_runner: FightRunner, start: Frame, actions: Sequence[Action], expected: Frame
) -> tuple[Frame, ...]:
    """Return `start` and a frame for each of `actions`, or () if the final state is not `expected`."""
    frames = [start]
    with suppress(Exception):  # actions recorded under other rules may fail in any way
        for action in actions:
            frames.append(record_action(fight_runner, action, frames[-1]))
        if fight_runner.dice.roll_count == expected.roll_count and _is_same_fight_state(
            fight_runner.fight, expected.fight
        ):
            return tuple(frames)
    return ()


def _is_same_fight_state(first: FightState, second: FightState) -> bool:
    if (first.turn, first.outcome, first.aura) != (second.turn, second.outcome, second.aura):
        return False
    # After the outcome, a campaign resolves its dying heroes, which changes the other tables.
    return bool(first.outcome) or (first.at, first.health) == (second.at, second.health)
