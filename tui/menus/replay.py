"""The list of saved replays, and a replay's controls as a menu."""

from collections.abc import Callable, Sequence
from functools import partial
from pathlib import Path

from engine.offers import assign_hotkeys
from engine.presentation.event_text import LogLine
from engine.presentation.menus import Menu, MenuItem
from saves import replays
from saves.format import SaveError
from saves.replay_directory import list_saved_replays
from tui.menus.callbacks import MessageCallback, OpenGameCallback, OpenReplayCallback
from tui.menus.navigator import CommandItem
from tui.session.replay import ReplayCursor
from tui.session.services import GameServices

MAX_LISTED_REPLAYS = 200


def save_replay_with_message(services: GameServices, replay: replays.Replay) -> str:
    return f"Saved as {replays.save_replay(replay, services.store.root)}"


def build_saved_replays_menu(services: GameServices, open_replay: OpenReplayCallback) -> Menu:
    def load_cursor(path: Path) -> ReplayCursor:
        return ReplayCursor(replays.read_replay(path), services)

    items = [
        CommandItem(path.stem, on_select=partial(open_replay, partial(load_cursor, path)))
        for path in list_saved_replays(services.store.root)[:MAX_LISTED_REPLAYS]
        if path.stem.isprintable()
    ]
    return Menu(
        "Replays",
        assign_hotkeys(items) or (MenuItem("None yet", disabled_reason="save one from a fight's replay"),),
    )


def build_replay_controls_menu(
    services: GameServices,
    replay_cursor: ReplayCursor,
    *,
    open_game: OpenGameCallback,
    show_message: MessageCallback,
) -> Menu:
    """Build the `--plain` controls. Moving forward shows the new log lines, and back the current action's."""

    def move_and_show(move: Callable[[int], None], delta: int) -> None:
        log_length = len(replay_cursor.session.log)
        move(delta)
        lines: Sequence[LogLine] = replay_cursor.session.log[log_length:]
        if delta < 0:
            lines = replay_cursor.action_result.log_lines if replay_cursor.action_result else ()
        for line in lines:
            show_message(line.text)

    def save_replay() -> None:
        try:
            show_message(save_replay_with_message(services, replay_cursor.replay))
        except SaveError as error:
            show_message(str(error))

    fight = replay_cursor.session.fight
    end_reason = "it is the end" if replay_cursor.frame_index == replay_cursor.step_indexes[-1] else None
    items = (
        CommandItem(
            "Next",
            key="n",
            disabled_reason=end_reason,
            on_select=partial(move_and_show, replay_cursor.seek_by_steps, 1),
        ),
        CommandItem("Back", key="b", on_select=partial(move_and_show, replay_cursor.seek_by_steps, -1)),
        CommandItem(
            "Next round",
            key="r",
            disabled_reason=end_reason,
            on_select=partial(move_and_show, replay_cursor.seek_by_round, 1),
        ),
        CommandItem("Take control", key="t", on_select=partial(open_game, replay_cursor.fork_as_skirmish)),
        *([] if services.options.guest else [CommandItem("Save", key="s", on_select=save_replay)]),
    )
    result = f", {fight.outcome.result}" if fight.outcome else ""
    return Menu(
        f"Replay of {fight.title}, Round {fight.round}, {replay_cursor.progress_label}{result}", items
    )
