"""The entry point: parse the command line, run one command, and map errors to exit codes."""

import gc
import io
import os
import sys
from argparse import Namespace
from collections.abc import Sequence
from contextlib import nullcontext

from tui import gc_tuning
from tui.cli.argument_types import UsageError
from tui.cli.installation_info import get_shadowed_package_error
from tui.cli.parser import INTERRUPTED_EXIT_CODE, build_argument_parser

# Lazy, so that `--help` is fast and each command imports only its own modules.
lazy from ai.policies.registry import PolicyError, UnknownPolicyError
lazy from content.library import ContentError, UnknownNameError
lazy from saves.format import SaveError
lazy from tui.cli import list_command, map_command, pack_commands, play, serve, sim

INTERACTIVE_COMMANDS = (None, "continue", "skirmish", "replay", "lab")  # None opens the title screen


def main(arguments: Sequence[str] | None = None) -> int:
    gc.set_threshold(gc_tuning.GC_THRESHOLD)
    if error_message := get_shadowed_package_error():
        return _report_error(error_message, 1)
    args = build_argument_parser().parse_args(arguments)
    args.pack = [*args.first_packs, *getattr(args, "pack", ())]
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="replace")  # a pack's names may not fit the terminal's encoding
    with gc_tuning.disable_gc_during_startup() if args.command in INTERACTIVE_COMMANDS else nullcontext():
        return _run_command(args)


def _dispatch_command(args: Namespace) -> int:  # noqa: C901 (one case for each command)
    match args.command:
        case "continue":
            return play.run_continue_command(args)
        case "skirmish":
            return play.run_skirmish_command(args)
        case "replay":
            return play.run_replay_command(args)
        case "lab":
            return play.run_lab_command(args)
        case "sim":
            return sim.run_sim_command(args)
        case "tune":
            return sim.run_tune_command(args)
        case "ladder":
            return sim.run_ladder_command(args)
        case "new-pack":
            return pack_commands.run_new_pack_command(args)
        case "check":
            return pack_commands.run_check_pack_command(args)
        case "schema":
            return pack_commands.run_schema_command(args)
        case "map":
            return map_command.run_map_command(args)
        case "list":
            return list_command.run_list_command(args)
        case "serve":
            return serve.run_serve_command(args)
        case "playtests":
            return serve.run_playtests_command(args)
        case _:
            return play.run_title_screen_command(args)


def _run_command(args: Namespace) -> int:
    try:
        exit_code = _dispatch_command(args)
        sys.stdout.flush()
    except KeyboardInterrupt:  # first, because evaluating the next clauses resolves lazy imports
        return INTERRUPTED_EXIT_CODE
    except (UsageError, UnknownNameError, UnknownPolicyError) as error:
        return _report_error(error, 2)
    except (ContentError, PolicyError, SaveError) as error:
        return _report_error(error, 1)
    except BrokenPipeError:
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        return 1
    except OSError as error:
        return _report_error(f"{error.filename}: {error.strerror}" if error.filename else error, 1)

    return exit_code


def _report_error(error: object, exit_code: int) -> int:
    print(f"remnant: {error}", file=sys.stderr)
    return exit_code
