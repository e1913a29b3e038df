"""Stepping through a replay in either direction, and continuing it as a skirmish."""

from bisect import bisect_left, bisect_right
from contextlib import suppress

from attrs import evolve

from ai.policies.defaults import DEFAULT_POLICY
from ai.policies.registry import BUILTIN_POLICIES
from content.factories.skirmish import build_skirmish_scenario
from content.library import ContentError, Library
from engine.dice.sources import SeededDice
from engine.grid.bitboard import decode_square
from engine.model.entities import PLAYER_FACTION
from engine.model.events import RollEvent
from engine.model.state import FightState
from engine.presentation.entity_text import format_entity_details
from engine.presentation.event_text import LogLine, format_events
from engine.presentation.menus import MenuItem
from engine.runner import HUMAN_CONTROLLER, FightRunner
from engine.serialization.converter import STRUCTURE_ERRORS
from saves import replays
from saves.format import SaveError, SessionState
from tui.session.fight import ActionResult, FightSession
from tui.session.services import GameServices
from tui.session.skirmish_launcher import create_skirmish_session

ROLL_KIND_LABELS = frozendict(attack="attacks hit", combo="attacks hit", defense="defenses held")
INCONSISTENT_REPLAY_MESSAGE = "This replay's steps do not fit its fighters or its map: ask for a fresh copy."


def matches_current_library(
    library: Library, session_state: SessionState, ruleset_id: str, rules_config: object
) -> bool:
    """Return whether `library` has `rules_config` and builds the same scenario from the skirmish config."""
    with suppress(ContentError):
        is_same_scenario = (
            session_state.skirmish_config is not None
            and build_skirmish_scenario(library, session_state.skirmish_config) == session_state.scenario
        )
        return is_same_scenario and library.rules[ruleset_id].config == rules_config
    return False


class ReplayCursor:
    """`session` shows the frame at `frame_index`. Stepping stops at the frames in `step_indexes`.

    `notice` says how the replay's version or content differs from the current ones.
    """

    def __init__(self, replay: replays.Replay, services: GameServices) -> None:
        self.replay, self._services, self._ruleset = replay, services, replay.ruleset
        self._session_state = SessionState(replay.scenario, replay.skirmish_config)
        self._frames = replay.frames
        self._full_log: list[LogLine] = []
        self._log_lengths: list[int] = []
        self._action_results: list[ActionResult | None] = []
        try:
            self.step_indexes = sorted({0, len(self._frames) - 1, *self._build_log_from_frames()})
            self._rounds = [self._frames[index].fight.round for index in self.step_indexes]
        except STRUCTURE_ERRORS:
            raise SaveError(INCONSISTENT_REPLAY_MESSAGE) from None
        if replay.remaining_decisions:
            self._full_log.append(LogLine(f"{replay.notice} The remaining recorded decisions:", tone="loud"))
            self._full_log += [LogLine(f"  {text}", tone="quiet") for text in replay.remaining_decisions]
            self._log_lengths[-1] = len(self._full_log)
        if (fight := self._load_frame_state(0)) is None:
            raise SaveError(INCONSISTENT_REPLAY_MESSAGE)
        runner = FightRunner(
            fight,
            SeededDice(replay.seed),
            {entity_id: DEFAULT_POLICY for entity_id in fight.profiles if entity_id not in fight.parts},
            keeps_snapshots=False,
        )
        self.session = FightSession(runner, self._session_state, lambda runner, session_state: None)
        self.seek_frame(0)
        self.notice = self._describe_replay_mismatches(self._ruleset.config)

    def _build_log_from_frames(self) -> list[int]:
        """Build the log and the action results, and return the indexes of the frames to stop at.

        Those are the frames that log a line, and the frames before each action of the player's faction.
        """
        stop_indexes = []
        for index, frame in enumerate(self._frames):
            frame.fight.rules = self._ruleset  # selects the presenter that words the events
            lines, result = format_events(frame.fight, frame.events), None
            if caption := frame.caption:
                preview = MenuItem(
                    caption.label, odds=caption.odds, outcome=caption.outcome, target=caption.target
                )
                result = ActionResult(caption.actor, preview, frame.events, log_lines=tuple(lines), reason="")
                if frame.fight.get_faction(caption.actor) == PLAYER_FACTION:
                    stop_indexes.append(index - 1)
                if lines:
                    stop_indexes.append(index)
            self._full_log += lines
            self._log_lengths.append(len(self._full_log))
            self._action_results.append(result)
        return stop_indexes

    def _load_frame_state(self, index: int) -> FightState | None:
        """Return a frame's state, cloned and with the ruleset attached, or None if it cannot be shown."""
        fight = self._frames[index].fight.clone_state()
        with suppress(*STRUCTURE_ERRORS):
            squares = map(
                decode_square, (*fight.at.values(), *(prop.square for prop in fight.props.values()))
            )
            if all(0 <= x < fight.board.width and 0 <= y < fight.board.height for x, y in squares):
                fight.attach_ruleset(self._ruleset)
                for entity_id in fight.at:
                    format_entity_details(fight, entity_id)
                if 0 <= fight.active_side < len(fight.sides):
                    return fight
        return None

    def _describe_replay_mismatches(self, rules_config: object) -> str:
        replay = self.replay
        notes = [replay.notice] if replay.notice else []
        if replay.version != replays.get_game_version():
            notes.append(
                f"Recorded by version {replay.version:.20}; taking control uses this version's rules."
            )
        if replay.skirmish_config and not matches_current_library(
            self._services.options.library, self._session_state, replay.rules, rules_config=rules_config
        ):
            notes.append("Your packs differ from those it was recorded with, so it uses its own copy.")
        return " ".join(notes)

    @property
    def action_result(self) -> ActionResult | None:
        return self._action_results[self.frame_index]

    def build_action_result_for_animation(self) -> ActionResult | None:
        """Return `action_result` with its previous state and its area, which a replay does not store."""
        result, action = self.action_result, self._frames[self.frame_index].action
        if result is None or self._load_frame_state(self.frame_index) is None:
            return None
        previous_fight, area_mask = self._load_frame_state(self.frame_index - 1), 0
        if action and previous_fight:
            with suppress(*STRUCTURE_ERRORS):
                area_mask = action.build_preview(previous_fight).squares
        return evolve(
            result, preview=evolve(result.preview, squares=area_mask), previous_fight=previous_fight
        )

    @property
    def progress_label(self) -> str:
        return f"step {self.step_indexes.index(self.frame_index)} of {len(self.step_indexes) - 1}"

    def seek_frame(self, frame_index: int) -> None:
        self.frame_index = frame_index
        self.session.log[:] = self._full_log[: self._log_lengths[frame_index]]
        if fight := self._load_frame_state(frame_index):
            self.session.runner.fight = fight
        else:
            self.session.log.append(
                LogLine("This step's state cannot be shown, so the map is not updated.", tone="loud")
            )

    def seek_by_steps(self, delta: int) -> None:
        step = self.step_indexes.index(self.frame_index) + delta
        self.seek_frame(self.step_indexes[max(0, min(step, len(self.step_indexes) - 1))])

    def seek_by_round(self, direction: int) -> None:
        """Seek the next round start if `direction` is positive, else the previous one."""
        rounds, current_step = self._rounds, self.step_indexes.index(self.frame_index)
        target_step = (
            bisect_right(rounds, rounds[current_step])
            if direction > 0
            else bisect_left(rounds, rounds[max(0, current_step - 1)])
        )
        self.seek_by_steps(target_step - current_step)

    def fork_as_skirmish(self) -> FightSession:
        """Continue from this frame with the same dice, with a human controlling the team's next actor."""
        replay, frame = self.replay, self._frames[self.frame_index]
        fight = self._load_frame_state(self.frame_index)
        if fight is None or not frame.is_resumable:
            raise SaveError("The current rules cannot continue from this step: take control at another.")
        if fight.outcome:
            raise SaveError("The fight is over here: step back to take control.")
        known_controllers = {HUMAN_CONTROLLER, *BUILTIN_POLICIES, *self._services.options.plugins}
        controllers = dict.fromkeys(fight.profiles, DEFAULT_POLICY) | {
            entity_id: controller
            for entity_id, controller in replay.controllers.items()
            if entity_id in fight.profiles and controller in known_controllers
        }
        upcoming_actors = (
            *(result.actor for result in self._action_results[self.frame_index + 1 :] if result),
            *fight.get_allies(0),
        )
        if team := [entity_id for entity_id in upcoming_actors if entity_id in fight.get_allies(0)]:
            controllers[team[0]] = HUMAN_CONTROLLER
        earlier_frames = self._frames[: self.frame_index + 1]
        actions = [earlier_frame.action for earlier_frame in earlier_frames if earlier_frame.action]
        runner = FightRunner(
            fight,
            SeededDice(replay.seed, frame.roll_count),
            controllers,
            keeps_snapshots=True,
            action_history=actions,
            earlier_frames=earlier_frames,
        )
        session = create_skirmish_session(
            self._services,
            runner,
            evolve(self._session_state, log=tuple(self.session.log), is_taken_over=True),
        )
        session.log_notice(
            f"You take control{f' of {fight.get_name(team[0])}' if team else ''}.", tone="quiet"
        )
        session.save_game()
        return session


def summarize_roll_statistics(session: FightSession) -> list[str]:
    """Return a line for each side and roll kind, with the actual and the expected number of successes."""
    rolls: dict[tuple[bool, str], list[RollEvent]] = {}
    for frame in replays.build_replay(session.runner, session.state).frames:
        for event in frame.events:
            if isinstance(event, RollEvent) and event.kind in ROLL_KIND_LABELS:
                is_foe = frame.fight.get_faction(event.actor) != session.viewer_faction
                rolls.setdefault((is_foe, ROLL_KIND_LABELS[event.kind]), []).append(event)
    lines = []
    for (is_foe, label), events in sorted(rolls.items()):
        side = "Foes" if is_foe else "Team"
        success_count = sum(event.result.success for event in events)
        expected_count = sum(event.chance for event in events)
        lines.append(f"{side}: {success_count} of {len(events)} {label}, {expected_count:.1f} expected")
    return lines


def build_replay_cursor(services: GameServices, session: FightSession) -> ReplayCursor:
    return ReplayCursor(replays.build_replay(session.runner, session.state), services)
