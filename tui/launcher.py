"""Starts the Textual or the plain front end and reports a crash, for local and SSH players."""

import io
import os
import sys
from collections.abc import Callable
from contextlib import suppress

from attrs import evolve

from content.library import ContentError
from saves.format import SaveError
from saves.store import SaveStore
from tui.session.services import GameServices, PlayOptions
from tui.text_sanitizing import sanitize_line
from tui.theme.ascii_fallback import is_terminal_ascii_only
lazy from ai.policies.registry import PolicyError
lazy from engine.setup.skirmish_config import SkirmishConfig
lazy from saves.replays import Replay
lazy from tui import gc_tuning
lazy from tui.app import RemnantApp
lazy from tui.crash_report import write_crash_report
lazy from tui.lab.experiment_form import ExperimentForm
lazy from tui.lab.reproduction_command_line import format_skirmish_command
lazy from tui.plain.app import PlainApp
lazy from tui.session import campaign
lazy from tui.session.campaign import GameSession
lazy from tui.session.replay import ReplayCursor
lazy from tui.session.skirmish_launcher import start_skirmish
lazy from tui.terminal import run_app

type LaunchTarget = GameSession | ReplayCursor | ExperimentForm | None


def launch_title_menu(options: PlayOptions, store: SaveStore | None = None) -> int:
    return _run_front_end(options, lambda services: None, store)


def launch_skirmish(options: PlayOptions, config: SkirmishConfig, dice_seed: int | None = None) -> int:
    return _run_front_end(options, lambda services: start_skirmish(services, config, dice_seed=dice_seed))


def launch_replay(options: PlayOptions, replay: Replay) -> int:
    return _run_front_end(options, lambda services: ReplayCursor(replay, services))


def launch_lab(options: PlayOptions, config: SkirmishConfig) -> int:
    return _run_front_end(options, lambda services: ExperimentForm(services, config))


def launch_latest_save(options: PlayOptions) -> int:
    latest = GameServices(options, SaveStore()).get_latest_save()
    return _run_front_end(options, lambda services: campaign.resume_saved_game(services, latest))


def _run_front_end(
    options: PlayOptions,
    create_target: Callable[[GameServices], LaunchTarget],
    store: SaveStore | None = None,
) -> int:
    if not options.plain and not all(stream and stream.isatty() for stream in (sys.stdin, sys.__stderr__)):
        print("remnant: the game needs a terminal: run it in one (ssh -t), or add --plain", file=sys.stderr)
        return 1
    services = GameServices(
        evolve(options, ascii=options.ascii or is_terminal_ascii_only()), store or SaveStore()
    )
    key_history: list[str] = []
    try:
        front_end = _run_plain_app if options.plain or os.environ.get("TERM") == "dumb" else _run_textual_app
        front_end(services, create_target(services), key_history)
    except ContentError, SaveError, PolicyError, BrokenPipeError:
        raise
    except Exception as error:
        return _report_crash(error, services, key_history)
    if (session := services.crash_context.current_session) and session.save_error:
        session.save_game()
        if session.save_error:
            raise SaveError(session.save_error)
    if (
        services.crash_context.fight_session
        and not options.guest
        and (command := format_skirmish_command(services, services.crash_context.fight_session))
    ):
        with suppress(OSError):  # the terminal may be closed
            print(f"The same fight, to play again or share:\n  {command}", flush=True)
    return 0


def _run_plain_app(services: GameServices, initial_target: LaunchTarget, key_history: list[str]) -> None:
    if isinstance(initial_target, ExperimentForm):
        raise ContentError("the Lab is a screen: `remnant sim` gives the same reports as lines")
    if isinstance(sys.stdin, io.TextIOWrapper):
        sys.stdin.reconfigure(errors="replace")
    gc_tuning.freeze_and_enable_gc()
    PlainApp(services, key_history).run_main_loop(initial_target)


def _run_textual_app(services: GameServices, initial_target: LaunchTarget, key_history: list[str]) -> None:
    os.environ.setdefault("TEXTUAL_FPS", "120")  # Textual reads these as it is imported
    os.environ.setdefault("ESCDELAY", "40")
    # Textual would prefer these two to the terminal's size, and let NO_COLOR, even empty, override any theme.
    for name in ("COLUMNS", "LINES"):
        os.environ.pop(name, None)
    prefers_no_color = bool(os.environ.pop("NO_COLOR", ""))
    app = RemnantApp(services, initial_target, key_history, prefers_no_color=prefers_no_color)
    run_app(app, mouse=app.settings.mouse)
    if app.fatal_error:
        raise app.fatal_error


def _report_crash(error: Exception, services: GameServices, key_history: list[str]) -> int:
    try:
        report_message = f"Please send the report {write_crash_report(error, services, key_history)}"
    except OSError as write_error:
        report_message = f"No report could be written: {write_error.strerror}"
    cause = sanitize_line(f"{type(error).__name__}: {error}")
    message = f"remnant: the game crashed ({cause})."
    if save_error := services.get_save_error():
        message += f" Your latest moves are lost: {save_error}."
    elif (game := services.crash_context.current_session) and game.autosave.is_on_disk:
        message += " Your last save is intact."
    print(f"{message}\n{report_message}", file=sys.stderr)
    return 1
