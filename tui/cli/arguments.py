"""Conversion of parsed arguments to libraries, configs and policies."""

import sys
from argparse import Namespace
from collections.abc import Iterator
lazy import secrets

from content.library import ContentSources, Library
from content.loading import packs
from saves.store import get_data_directory
from tui.cli.argument_types import UsageError
lazy from ai.policies.defaults import DEFAULT_POLICY
lazy from ai.policies.protocol import PolicyFactory
lazy from ai.policies.registry import BUILTIN_POLICIES, UnknownPolicyError, load_policy
lazy from content.factories.campaigns import describe_derived_sheets
lazy from content.factories.encounters import get_default_difficulty
lazy from content.validation.budget_report import format_budget_warning
lazy from engine.setup.skirmish_config import SkirmishConfig
lazy from tui.lab.simulation_config import SimulationConfig


def print_pack_warnings(library: Library) -> None:
    for error_message in library.skipped_pack_messages:
        print(f"remnant: {error_message}", file=sys.stderr)


def load_library_from_args(args: Namespace, *, strict: bool = True) -> Library:
    """Load the packs and apply `--set`. An invalid pack is skipped, but with `strict` a `--pack` raises."""
    library = packs.load_library(ContentSources(get_data_directory(), tuple(args.pack)), strict=strict)
    print_pack_warnings(library)
    base_library = library
    for key, value in _parse_content_overrides(args):
        library = packs.apply_override(library, key, value, ruleset_id=args.rules)
    if (team_id := getattr(args, "team", None)) and (
        notice := describe_derived_sheets(library, team_id, args.rules)
    ):
        print(f"remnant: {notice}", file=sys.stderr)
    if library is not base_library and (
        warning := format_budget_warning(library, base_library, args.rules, args.encounter)
    ):
        print(f"remnant: warning: with --set, {warning}", file=sys.stderr)
    return library


def _parse_content_overrides(args: Namespace) -> Iterator[tuple[str, str]]:
    for text in getattr(args, "set", ()):
        key, separator, value = text.partition("=")
        if not separator:
            raise UsageError(f"--set {text!r:.60} has no value: write it like foes.ursa.health=40")
        yield key, value


def build_simulation_config(args: Namespace) -> SimulationConfig:
    load_policy_plugins(args)
    policies = args.team_ai, args.foe_ai, args.hero_ai
    library = load_library_from_args(args)
    return SimulationConfig(
        library, build_skirmish_config(args, library), *policies, tuple(_parse_content_overrides(args))
    )


def build_skirmish_config(args: Namespace, library: Library) -> SkirmishConfig:
    return SkirmishConfig(
        rules=args.rules,
        seed=secrets.randbelow(1_000_000) if args.seed is None else args.seed,
        encounter=args.encounter,
        level=args.level,
        difficulty=args.difficulty or get_default_difficulty(library, args.encounter, args.rules),
        team=args.team,
        hero=args.hero - 1,
        size=args.size,
        objective=args.objective,
        map=args.map,
    )


def load_policy_plugins(args: Namespace) -> dict[str, PolicyFactory]:
    """Load the plug-in policies that `args` names, and lower-case built-in names in `args`."""
    plugins = {}
    for flag in ("team_ai", "foe_ai", "hero_ai"):
        name = getattr(args, flag, None)
        if name is None or name == DEFAULT_POLICY:
            continue  # without importing the policies
        if name.lower() in BUILTIN_POLICIES:
            setattr(args, flag, name.lower())
        else:
            try:
                plugins[name] = load_policy(name)
            except UnknownPolicyError as error:
                raise UsageError(error) from None
    return plugins
