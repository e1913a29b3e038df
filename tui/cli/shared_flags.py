"""The flags that several commands share, and their choices."""

from argparse import (
    SUPPRESS,
    ArgumentParser,
)
from os.path import expanduser
from pathlib import Path
from typing import Any

from tui.cli.argument_types import (
    build_integer_parser,
    build_output_path_parser,
)

# Copies of the engine's values, because importing the engine would slow `--help`. A test compares them.
RULESET_IDS = ("d6", "roc")
DIFFICULTIES = ("easy", "standard", "hard", "deadly")
CHALLENGES = ("story", "standard", "hard")
OBJECTIVES = ("defeat", "hold", "escort", "rescue", "escape", "bout", "protect", "nest", "ride")


def add_ruleset_argument(parser: ArgumentParser, default: str | None) -> None:
    parser.add_argument("--rules", type=str.lower, choices=RULESET_IDS, default=default, help="the ruleset")


def add_pack_argument(parser: ArgumentParser, dest: str = "pack") -> None:
    parser.add_argument(
        "--pack",
        dest=dest,
        action="append",
        default=[],
        type=lambda text: Path(expanduser(text)),
        metavar="PATH",
        help="a homebrew folder or file; repeat it for more, the later over the earlier",
    )


def add_policy_arguments(parser: ArgumentParser, default: Any = SUPPRESS) -> None:
    policy_help = "a built-in name, PATH.py:Class, module:Class or an entry point (default: tactician)"
    parser.add_argument("--team-ai", metavar="POLICY", default=default, help=f"plays the team: {policy_help}")
    parser.add_argument("--foe-ai", metavar="POLICY", default=default, help="plays the foes")


def add_display_arguments(parser: ArgumentParser, default: Any = SUPPRESS) -> None:
    """These flags may precede or follow the command, so only the top-level parser sets `default`."""
    for flag, description in (
        ("--plain", "play line by line, for screen readers and pipes"),
        ("--ascii", "draw with ASCII only"),
    ):
        parser.add_argument(flag, action="store_true", default=default, help=description)


def add_fight_arguments(
    parser: ArgumentParser, encounter_name: str = "encounter", *, requires_encounter: bool = False
) -> None:
    """`encounter_name` is the name of the encounter's argument: a positional one, or a flag."""
    add_argument = parser.add_argument
    is_optional_positional = encounter_name == "encounter" and not requires_encounter
    add_argument(
        encounter_name,
        nargs="?" if is_optional_positional else None,
        type=lambda name: name.strip().lower(),
        metavar="ENCOUNTER",
        help="see `remnant list encounters` and `list fights`"
        + ("" if requires_encounter else " (default: generated)"),
    )
    add_ruleset_argument(parser, "d6")
    add_argument(
        "--seed",
        type=build_integer_parser(-(2**63), 2**63),
        metavar="N",
        help="the same seed gives the same fight and dice",
    )
    add_argument(
        "--level", type=build_integer_parser(1, 100), default=1, metavar="N", help="of the team (default: 1)"
    )
    add_argument(
        "--difficulty", type=str.lower, choices=DIFFICULTIES, help="default: a campaign fight's, or standard"
    )
    add_argument(
        "--objective", type=str.lower, choices=OBJECTIVES, help="default: the encounter's, or defeat"
    )
    add_argument("--map", metavar="NAME", help="see `remnant list maps`")
    add_argument("--team", metavar="NAME", help="see `remnant list teams`")
    add_argument(
        "--hero",
        type=build_integer_parser(1, 4),
        default=1,
        metavar="N",
        help="which member of the team is the hero",
    )
    add_argument(
        "--size",
        type=build_integer_parser(1, 40),
        metavar="N",
        help="cut the team to N, or repeat its members up to N",
    )
    add_pack_argument(parser)
    add_argument(
        "--set", action="append", default=[], metavar="KEY=VALUE", help="change a field: foes.ursa.health=40"
    )
    add_policy_arguments(parser)


def add_experiment_arguments(parser: ArgumentParser, default_fight_count: int, fights_help: str) -> None:
    add_argument = parser.add_argument
    add_argument("--hero-ai", metavar="POLICY", help="plays the hero alone (default: the team's)")
    add_argument(
        "--fights",
        type=build_integer_parser(1, 10**8),
        default=default_fight_count,
        metavar="N",
        help=f"{fights_help} (default: {default_fight_count})",
    )
    add_argument(
        "--jobs",
        type=build_integer_parser(1, 256),
        metavar="N",
        help="processes (default: one for each core)",
    )
    format_group = parser.add_mutually_exclusive_group()
    format_group.add_argument("--json", action="store_true", help="print the report as JSON")
    format_group.add_argument("--csv", action="store_true", help="print the report as CSV")
    add_argument(
        "--html",
        type=build_output_path_parser(".html", ".htm"),
        metavar="FILE",
        help="also write the report as one offline page with charts",
    )
    parser.set_defaults(log=None, replays=None, patch=None)
