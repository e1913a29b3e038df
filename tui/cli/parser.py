"""The argument parser, with every command and the flags that only it has."""

from argparse import (
    SUPPRESS,
    ArgumentParser,
    RawDescriptionHelpFormatter,
    _SubParsersAction,
)
from pathlib import Path
from typing import Any

from tui.cli.argument_types import (
    build_integer_parser,
    build_output_path_parser,
    parse_duration,
    parse_host_address,
    parse_win_rate,
)
from tui.cli.parser_actions import PrintCompletionAction, PrintVersionAction
from tui.cli.shared_flags import (
    CHALLENGES,
    add_display_arguments,
    add_experiment_arguments,
    add_fight_arguments,
    add_pack_argument,
    add_policy_arguments,
    add_ruleset_argument,
)
lazy from engine.serialization.converter import format_unknown_name

INTERRUPTED_EXIT_CODE = 130
PROGRAM_DESCRIPTION = """A solo tactics RPG for the terminal. With no command, it opens the title screen.

An unofficial fan work that plays two fan-made RWBY rulesets: Test Chamber
by True_Neutral (d6) and the Rule of Cool system by Andrew Diederich (roc).
The rules belong to their authors, and the setting to the owners of RWBY."""
LADDER_ROLES = ("team", "hero", "foes")
DEFAULT_TUNING_FIGHTS = 500
COMPLETION_SHELLS = ("bash", "zsh", "fish", "tcsh", "powershell")


class _SuggestingParser(ArgumentParser):
    def _check_value(self, action: Any, value: Any) -> None:
        """Report an invalid choice with its close matches, like any other unknown name."""
        if action.choices is not None and value not in action.choices:
            self.error(format_unknown_name(action.dest, str(value), action.choices))


def _add_subcommand_parser(
    commands: _SubParsersAction[Any], name: str, *, description: str, example: str
) -> ArgumentParser:
    parser: ArgumentParser = commands.add_parser(
        name,
        help=description,
        description=f"{description[0].upper()}{description[1:]}.",
        epilog=f"example:\n  remnant {name} {example}".rstrip(),
        formatter_class=RawDescriptionHelpFormatter,
    )
    return parser


def _add_tuning_subcommands(commands: _SubParsersAction[Any]) -> None:
    tune = _add_subcommand_parser(
        commands,
        "tune",
        description="find a small change that gives an encounter a win rate",
        example="example --pack mine --target 60% --patch tuned.toml",
    )
    add_fight_arguments(tune, requires_encounter=True)
    add_experiment_arguments(
        tune, DEFAULT_TUNING_FIGHTS, "to confirm the result; the search plays about three times as many"
    )
    tune.add_argument("--target", type=parse_win_rate, required=True, metavar="RATE", help="such as 60%%")
    tune.add_argument(
        "--max-rounds",
        type=parse_duration,
        metavar="N",
        help="the longest acceptable mean length (default: a quarter above the present one)",
    )
    tune.add_argument(
        "--patch", type=build_output_path_parser(".toml"), metavar="FILE", help="write the change as a pack"
    )
    tune.add_argument("--replays", metavar="DIR", help="save the worst, typical and best tuned fights in DIR")

    ladder = _add_subcommand_parser(
        commands,
        "ladder",
        description="compare policies on the same seeds",
        example="brawler tactician mine.py:Mine --difficulty hard",
    )
    ladder.add_argument(
        "policies", nargs="+", metavar="POLICY", help="each is compared with the one before it"
    )
    add_fight_arguments(ladder, "--encounter")
    add_experiment_arguments(ladder, 200, "for each policy")
    ladder.add_argument(
        "--role", type=str.lower, choices=LADDER_ROLES, default="team", help="whom they play (default: team)"
    )


def _add_pack_authoring_subcommands(commands: _SubParsersAction[Any]) -> None:
    new_pack = _add_subcommand_parser(
        commands, "new-pack", description="write a small, working homebrew pack", example="mine"
    )
    new_pack.add_argument("folder", metavar="DIR", help="a new or empty folder")

    check = _add_subcommand_parser(
        commands, "check", description="find every problem in a pack or one file", example="mine"
    )
    check.add_argument(
        "path", metavar="PATH", help="a folder or a TOML file; --pack names those it builds on"
    )
    add_pack_argument(check)
    check.add_argument("--json", action="store_true", help="print the result as JSON")

    schema = _add_subcommand_parser(
        commands, "schema", description="print the JSON Schema of a pack file", example="> pack.schema.json"
    )
    add_pack_argument(schema)

    preview = _add_subcommand_parser(
        commands, "map", description="draw a map or an encounter", example="example --pack mine --watch"
    )
    preview.add_argument(
        "id", type=lambda name: name.strip().lower(), metavar="ID", help="a map, encounter or campaign fight"
    )
    add_pack_argument(preview)
    preview.add_argument("--watch", action="store_true", help="redraw whenever a pack's file is saved")
    add_ruleset_argument(preview, "d6")
    preview.add_argument(
        "--seed", type=build_integer_parser(-(2**63), 2**63), default=1, metavar="N", help="default: 1"
    )
    preview.add_argument("--team", metavar="NAME", help="see `remnant list teams`")
    preview.add_argument("--ascii", action="store_true", default=SUPPRESS, help="draw with ASCII only")

    listing = _add_subcommand_parser(
        commands, "list", description="list what there is", example="foes --json"
    )
    listing.add_argument(
        "kind", nargs="?", type=str.lower, metavar="KIND", help="such as foes; leave it out to list the kinds"
    )
    add_ruleset_argument(listing, None)
    add_pack_argument(listing)
    listing.add_argument("--json", action="store_true", help="print a JSON array")


def _add_server_subcommands(commands: _SubParsersAction[Any]) -> None:
    add_argument = _add_subcommand_parser(
        commands, "serve", description="let others play over SSH", example="--host 0.0.0.0 --pack draft"
    ).add_argument
    add_argument(
        "--host",
        type=parse_host_address,
        default="127.0.0.1",
        help="default: this machine only; 0.0.0.0 is all",
    )
    add_argument(
        "--port", type=build_integer_parser(0, 65535), default=2222, help="default: 2222; 0 picks a free one"
    )
    add_argument(
        "--authorized-keys", type=Path, metavar="FILE", help="default: serve/authorized_keys in your data"
    )
    add_argument(
        "--guests", action="store_true", help="admit anyone; a keyless guest gets a 24-hour resume code"
    )
    add_argument(
        "--pack", type=Path, action="append", default=[], metavar="PATH", help="a pack to offer to all"
    )
    add_argument("--feature", metavar="ENCOUNTER", help="put this encounter first on every player's title")
    add_argument(
        "--max-tables",
        type=build_integer_parser(1, 300),
        default=16,
        metavar="N",
        help="shared fights kept at once (default: 16)",
    )
    add_argument(
        "--max-players",
        type=build_integer_parser(1, 300),
        default=32,
        metavar="N",
        help="at once (default: 32)",
    )
    add_argument(
        "--login-seconds", type=parse_duration, default=60, metavar="N", help="to start a game (default: 60)"
    )
    add_argument(
        "--idle-minutes",
        type=parse_duration,
        default=30,
        metavar="N",
        help="with no key pressed (default: 30)",
    )
    add_argument(
        "--storage-mb",
        type=build_integer_parser(1, 10_000),
        default=20,
        metavar="N",
        help="for each player (default: 20)",
    )
    add_argument(
        "--guest-storage-mb",
        type=build_integer_parser(1, 100_000),
        default=500,
        metavar="N",
        help="in all (default: 500)",
    )
    playtests = _add_subcommand_parser(
        commands, "playtests", description="sum up the fights played on your server", example="--json"
    )
    playtests.add_argument("--json", action="store_true", help="print every fight as a JSON array")


def build_argument_parser() -> ArgumentParser:
    parser = _SuggestingParser(
        prog="remnant",
        description=PROGRAM_DESCRIPTION,
        epilog="example:\n  remnant skirmish --rules roc --difficulty hard",
        formatter_class=RawDescriptionHelpFormatter,
    )
    parser.set_defaults(watch=False)
    parser.add_argument(
        "--version", action=PrintVersionAction, nargs=0, help="print the version, then compiled or pure"
    )
    parser.add_argument(
        "--print-completion",
        action=PrintCompletionAction,
        choices=COMPLETION_SHELLS,
        help="print a shell completion script",
    )
    add_display_arguments(parser, default=False)
    add_policy_arguments(parser, "tactician")
    add_pack_argument(parser, "first_packs")
    commands = parser.add_subparsers(title="commands", metavar="COMMAND", dest="command")

    resume = _add_subcommand_parser(
        commands, "continue", description="go straight back into the latest game", example=""
    )
    add_display_arguments(resume)
    add_policy_arguments(resume)
    add_pack_argument(resume)

    skirmish = _add_subcommand_parser(
        commands, "skirmish", description="go straight into a fight", example="--rules roc --seed 7"
    )
    add_fight_arguments(skirmish)
    add_display_arguments(skirmish)
    skirmish.add_argument("--watch", action="store_true", help="let a policy play the hero too")
    skirmish.add_argument(
        "--dice", type=build_integer_parser(-(2**63), 2**63), metavar="N", help="another seed for the dice"
    )

    sim = _add_subcommand_parser(
        commands,
        "sim",
        description="play fights with no person",
        example="--fights 1000 --difficulty hard --json",
    )
    add_fight_arguments(sim)
    add_experiment_arguments(sim, 200, "for each setup")
    experiment_group = sim.add_mutually_exclusive_group()
    experiment_group.add_argument(
        "--versus",
        action="append",
        metavar="KEY=VALUE",
        help="compare on the same seeds with pack=PATH, team=NAME, team-ai=POLICY, any such flag or a field",
    )
    experiment_group.add_argument(
        "--sweep",
        action="append",
        metavar="KEY=RANGE",
        help="chart a range, as in foes.ursa.health=20..60; give two for a grid",
    )
    sim.add_argument(
        "--target", type=parse_win_rate, metavar="RATE", help="search the --sweep for a win rate: 70%%"
    )
    sim.add_argument("--replays", metavar="DIR", help="save the worst, typical and best fights in DIR")
    sim.add_argument("--log", metavar="FILE", help="write every event to FILE as JSON Lines")
    sim.add_argument("--campaign", nargs="?", const="", metavar="ID", help="play whole campaigns instead")
    sim.add_argument(
        "--runs", type=build_integer_parser(1, 10**6), default=20, metavar="N", help="campaigns (default: 20)"
    )
    sim.add_argument("--scars", action="store_true", help="in a campaign, the fallen are scarred, not killed")
    sim.add_argument(
        "--length",
        choices=("short", "long"),
        default="short",
        help="of a generated campaign (default: short)",
    )
    sim.add_argument(
        "--job-policy",
        choices=("sensible", "random"),
        default="sensible",
        help="how a generated campaign's jobs are chosen (default: sensible)",
    )
    sim.add_argument(
        "--challenge",
        type=str.lower,
        choices=CHALLENGES,
        default="standard",
        help="a campaign's difficulty (default: standard)",
    )

    _add_tuning_subcommands(commands)

    replay = _add_subcommand_parser(
        commands, "replay", description="step through a recorded fight", example="worst.json"
    )
    replay.add_argument("file", metavar="FILE", help="saved from a result screen or by `sim --replays`")
    replay.add_argument(
        "--markdown",
        type=build_output_path_parser(".md", ".markdown"),
        metavar="FILE",
        help="write a transcript instead of opening it",
    )
    add_display_arguments(replay)
    add_policy_arguments(replay)
    add_pack_argument(replay)

    lab = _add_subcommand_parser(
        commands, "lab", description="run and chart simulations on a screen", example="--pack mine"
    )
    add_fight_arguments(lab)
    add_display_arguments(lab)

    _add_pack_authoring_subcommands(commands)
    _add_server_subcommands(commands)
    return parser
