"""The log of one fight, with the bookkeeping for undo and for merging moves."""

from collections.abc import Callable, Iterable, Sequence

from attrs import evolve

from engine.model.entities import PLAYER_FACTION
from engine.model.events import Event, MoveEvent, Tone
from engine.presentation.event_text import LogLine, format_events
from engine.runner import HUMAN_CONTROLLER, FightRunner

_OPPOSITE_TONES: frozendict[Tone, Tone] = frozendict({"good": "bad", "bad": "good"})


def swap_good_and_bad_tone(line: LogLine) -> LogLine:
    """Return `line` as an enemy of `PLAYER_FACTION` reads it."""
    return evolve(line, tone=_OPPOSITE_TONES.get(line.tone, line.tone))


class FightLog:
    """`lines` is mutated in place, so a view may keep a reference to it."""

    def __init__(self, runner: FightRunner, lines: Iterable[LogLine] = ()) -> None:
        self._runner = runner
        self.lines = list(lines)
        self.faction = PLAYER_FACTION  # the point of view of the tones of new actions
        self._mergeable_move: MoveEvent | None = None  # the NPC move that the last line describes
        self._line_counts_by_action: dict[int, int] = {}

    def append_line(self, line: LogLine) -> None:
        self._mergeable_move = None
        self.lines.append(line)

    def append_action_to_log(
        self, events: Sequence[Event], policy_reason: str, build_remark_line: Callable[[], LogLine | None]
    ) -> int:
        """Log the `events` of the runner's latest action, and return the index of the first new line.

        Consecutive moves of an NPC share one line. `policy_reason` is attached to the lines before the next
        heading. `build_remark_line` is called only if `events` produce a line, and its result precedes them.
        """
        self._line_counts_by_action[len(self._runner.action_history) - 1] = len(self.lines)
        previous_move, move = self._mergeable_move, self._find_npc_move(events)
        if move and previous_move and (previous_move.actor, previous_move.verb) == (move.actor, move.verb):
            move = evolve(move, origin=previous_move.origin)
            self.lines.pop()
        self._mergeable_move = move
        start_index = len(self.lines)
        new_lines = format_events(self._runner.fight, [move] if move else events)
        if new_lines and (remark_line := build_remark_line()):
            self.lines.append(remark_line)
        for line in new_lines:
            if line.tone == "heading":
                policy_reason = ""
            viewed_line = line if self.faction == PLAYER_FACTION else swap_good_and_bad_tone(line)
            self.lines.append(evolve(viewed_line, policy_reason=policy_reason))
        return start_index

    def replace_log_lines(self, lines: Iterable[LogLine]) -> None:
        """Replace the log with `lines`, whose tones are those of `PLAYER_FACTION`."""
        self._mergeable_move = None
        self.lines[:] = lines if self.faction == PLAYER_FACTION else map(swap_good_and_bad_tone, lines)

    def remove_undone_log_lines(self) -> None:
        """Delete the lines of the actions that are no longer in the runner's history."""
        self._mergeable_move = None
        del self.lines[self._line_counts_by_action[len(self._runner.action_history)] :]

    def _find_npc_move(self, events: Sequence[Event]) -> MoveEvent | None:
        match events:
            case [MoveEvent() as move] if self._runner.controllers[move.actor] != HUMAN_CONTROLLER:
                return move
        return None
