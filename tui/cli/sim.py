"""`remnant sim`, `remnant tune` and `remnant ladder`."""

from argparse import Namespace
from collections.abc import Sequence
from functools import partial

from ai.playtest.fight_simulation import count_available_cpus
from content.library import ContentError
from tui.cli.argument_types import UsageError
from tui.cli.arguments import build_simulation_config
from tui.cli.experiment_runner import run_experiment
from tui.cli.parser import build_argument_parser
from tui.lab.experiments import POLICY_KEYS_BY_ROLE, ComparisonExperiment, Experiment, LadderExperiment
from tui.lab.simulation_config import SimulationConfig
lazy from tui.cli import sim_campaign
lazy from tui.lab.sweeps import SearchExperiment, SweepExperiment
lazy from tui.lab.tuning.experiment import TuningExperiment
lazy from tui.lab.tuning.patch import PATCH_HEADER
lazy from tui.lab.value_ranges import parse_key_value, parse_sweep_axis

CAMPAIGN_ONLY_FLAGS = ("runs", "scars", "challenge", "length", "job_policy")
FIGHT_ONLY_FLAGS = (
    *("encounter", "level", "difficulty", "objective", "map", "hero", "size", "hero_ai"),
    *("fights", "versus", "sweep", "target", "replays", "log", "csv", "html"),
)


def _reject_incompatible_flags(args: Namespace, names: Sequence[str], reason: str) -> None:
    """Raise `UsageError` with `reason` if any flag in `names` differs from its default."""
    defaults = build_argument_parser().parse_args(["sim"])
    for name in names:
        if getattr(args, name) != getattr(defaults, name):
            flag = "ENCOUNTER" if name == "encounter" else f"--{name.replace('_', '-')}"
            raise UsageError(f"{flag} {reason}")


def run_sim_command(args: Namespace) -> int:
    if args.campaign is not None:
        args.difficulty = None if args.difficulty == "standard" else args.difficulty
        _reject_incompatible_flags(
            args, FIGHT_ONLY_FLAGS, "is for single fights: leave it out with --campaign"
        )
        return sim_campaign.run_campaign_simulation(args)
    _reject_incompatible_flags(
        args, CAMPAIGN_ONLY_FLAGS, "is for whole campaigns: add --campaign, or leave it out"
    )
    return run_experiment(partial(_build_sim_experiment, args), args)[0]


def run_tune_command(args: Namespace) -> int:
    if args.patch and args.patch.exists() and not args.patch.read_bytes().startswith(PATCH_HEADER.encode()):
        raise UsageError(f"--patch {args.patch} exists and is not an earlier patch: choose another name")
    if args.patch and any(args.patch.resolve().is_relative_to(path.resolve()) for path in args.pack):
        raise UsageError(
            f"--patch {args.patch} is part of a --pack that it would change: choose a file outside it"
        )
    exit_code, report = run_experiment(partial(_build_tuning_experiment, args), args)
    return exit_code or int(not report["reached"])


def run_ladder_command(args: Namespace) -> int:
    flag = POLICY_KEYS_BY_ROLE[args.role].replace("-", "_")
    _reject_incompatible_flags(
        args, [flag], f"is what the ladder varies with --role {args.role}: list it as a POLICY"
    )
    return run_experiment(
        lambda: LadderExperiment(
            *_build_shared_experiment_arguments(args), policy_names=args.policies, role=args.role
        ),
        args,
    )[0]


def _build_shared_experiment_arguments(args: Namespace) -> tuple[SimulationConfig, int, int]:
    return build_simulation_config(args), args.fights, args.jobs or count_available_cpus()


def _build_tuning_experiment(args: Namespace) -> Experiment:
    return TuningExperiment(
        *_build_shared_experiment_arguments(args), target_win_rate=args.target, max_rounds=args.max_rounds
    )


def _build_sim_experiment(args: Namespace) -> Experiment:
    if args.target is not None and len(args.sweep or ()) != 1:
        raise UsageError(
            "--target needs a range to search: give one --sweep, as in --sweep foes.ursa.health=20..60, "
            "or use `remnant tune`"
        )
    if (args.versus or args.sweep) and (args.log or args.replays):
        raise UsageError("--log and --replays are for one run: pick a value with --set instead")
    shared = _build_shared_experiment_arguments(args)
    try:
        if args.versus:
            return ComparisonExperiment(*shared, changes=[parse_key_value(text) for text in args.versus])
        if not args.sweep:
            return Experiment(*shared, log_events=bool(args.log))
        axes = [parse_sweep_axis(text, all_integers=args.target is not None) for text in args.sweep]
        if args.target is None:
            return SweepExperiment(*shared, axes=axes)
        return SearchExperiment(*shared, axes=axes, target_win_rate=args.target)
    except ContentError as error:
        raise UsageError(error) from None
