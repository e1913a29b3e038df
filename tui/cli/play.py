"""The interactive commands: the title screen, `continue`, `skirmish`, `lab` and `replay`."""

from argparse import Namespace

from content.loading.packs import parse_user_path
from saves.store import SaveStore
from tui.cli.arguments import build_skirmish_config, load_library_from_args, load_policy_plugins
from tui.launcher import launch_lab, launch_latest_save, launch_replay, launch_skirmish, launch_title_menu
from tui.session.services import GameServices, PlayOptions
lazy from content.factories.skirmish import build_skirmish_scenario
lazy from engine.setup.skirmish_config import SkirmishConfig
lazy from saves import replays
lazy from tui.cli.experiment_runner import write_output_file
lazy from tui.lab.markdown_transcript import format_fight_transcript
lazy from tui.session.replay import ReplayCursor


def _build_play_options(args: Namespace, *, strict: bool = False) -> PlayOptions:
    plugins = load_policy_plugins(args)
    return PlayOptions(
        load_library_from_args(args, strict=strict),
        args.team_ai,
        args.foe_ai,
        plugins=plugins,
        plain=args.plain,
        ascii=args.ascii,
        watch=args.watch,
    )


def _build_play_options_and_skirmish_config(args: Namespace) -> tuple[PlayOptions, SkirmishConfig]:
    options = _build_play_options(args, strict=True)
    config = build_skirmish_config(args, options.library)
    build_skirmish_scenario(options.library, config)  # raises for an unknown name before the UI starts
    return options, config


def run_title_screen_command(args: Namespace) -> int:
    return launch_title_menu(_build_play_options(args))


def run_continue_command(args: Namespace) -> int:
    return launch_latest_save(_build_play_options(args))


def run_skirmish_command(args: Namespace) -> int:
    return launch_skirmish(*_build_play_options_and_skirmish_config(args), args.dice)


def run_lab_command(args: Namespace) -> int:
    return launch_lab(*_build_play_options_and_skirmish_config(args))


def run_replay_command(args: Namespace) -> int:
    options, replay = _build_play_options(args), replays.read_replay(parse_user_path(args.file))
    if not args.markdown:
        return launch_replay(options, replay)
    write_output_file(
        args.markdown, format_fight_transcript(ReplayCursor(replay, GameServices(options, SaveStore())))
    )
    print(f"Saved the transcript: {args.markdown}")
    return 0
