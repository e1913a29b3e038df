"""`remnant new-pack`, `remnant schema` and `remnant check`."""

import json
import shlex
import sys
from argparse import Namespace
from contextlib import suppress
from importlib.resources import files
from pathlib import Path
from typing import Any

from attrs import asdict

from content.json_schema import build_pack_schema
from content.library import ContentError, ContentSources, Library, load_builtin_library
from content.loading import packs
from content.loading.toml_reader import PackProblem
from content.validation.budget_report import BudgetComparison, list_changed_encounter_budgets
from saves.export import write_new_file
from saves.format import SaveError
from saves.store import get_data_directory
from tui.cli.arguments import load_library_from_args, print_pack_warnings

TEMPLATE_FILE_NAME = "example.toml"
SCHEMA_FILE_NAME = "pack.schema.json"  # the template's first line refers to it


def run_new_pack_command(args: Namespace) -> int:
    pack_directory = packs.parse_user_path(args.folder)
    if pack_directory.exists() and (not pack_directory.is_dir() or any(pack_directory.glob("[!.]*"))):
        raise ContentError(f"{pack_directory} already exists and is not an empty folder: choose another name")
    texts_by_name = {
        SCHEMA_FILE_NAME: _format_pack_json_schema(load_builtin_library()),
        TEMPLATE_FILE_NAME: (files("content") / "template" / TEMPLATE_FILE_NAME).read_text("utf-8"),
    }
    written_paths = []
    new_directories = [path for path in (pack_directory, *pack_directory.parents) if not path.exists()]
    try:
        pack_directory.mkdir(parents=True, exist_ok=True)
        for name, text in texts_by_name.items():
            write_new_file(pack_directory / name, text)
            written_paths.append(pack_directory / name)
    except OSError, SaveError:
        for path in written_paths:
            path.unlink()
        for directory in new_directories:
            with suppress(OSError):
                directory.rmdir()
        raise
    print(f"Wrote {pack_directory / TEMPLATE_FILE_NAME} and its schema. Edit it, then:")
    for command in ("check", "map example --watch --pack", "sim example --pack", "skirmish example --pack"):
        print(f"  remnant {command} {shlex.quote(str(pack_directory))}")
    return 0


def _format_pack_json_schema(library: Library) -> str:
    return json.dumps(build_pack_schema(library), indent=2) + "\n"


def run_schema_command(args: Namespace) -> int:
    print(_format_pack_json_schema(load_library_from_args(args)), end="")
    return 0


def run_check_pack_command(args: Namespace) -> int:
    path = packs.parse_user_path(args.path)
    try:
        base_library = packs.load_library(
            ContentSources(get_data_directory(), tuple(args.pack)), strict=True, excluded_path=path
        )
    except packs.InvalidPackError as error:
        if not args.json:
            raise
        return _print_json_report(path, error.problems)
    print_pack_warnings(base_library)
    layer = packs.apply_pack(base_library, path)
    problems = layer.problems
    if not (problems or layer.entries):
        problems = [PackProblem(str(path), "", "it has no entries: add one, or run `remnant new-pack`")]
    if problems:
        return _print_json_report(path, problems) if args.json else _print_pack_problems(problems)
    added_keys, changed_keys = (
        [".".join(entry) for entry in layer.entries if (entry in base_library.raw_entries) == is_override]
        for is_override in (False, True)
    )
    budgets = list_changed_encounter_budgets(layer.library, base_library)
    if args.json:
        rows = [_build_encounter_budget_row(*budget) for budget in budgets]
        return _print_json_report(path, [], adds=added_keys, changes=changed_keys, budgets=rows)
    for verb, keys in (("Adds", added_keys), ("Changes", changed_keys)):
        if keys:
            print(f"{verb} {', '.join(keys)}")
    if lines := [f"  {name}: {comparison.format_summary()}" for _, name, comparison in budgets]:
        print("\nTest Chamber damage dice, for four level-1 characters:", *lines, "", sep="\n")
    print(f"{path}: no problems.")
    return 0


def _print_pack_problems(problems: list[PackProblem]) -> int:
    count = len(problems)
    print(*problems, sep="\n", file=sys.stderr)
    print(f"remnant: {count} problem{'s' if count > 1 else ''}, so the pack will not load", file=sys.stderr)
    return 1


def _build_encounter_budget_row(
    rules_id: str, encounter_id: str, comparison: BudgetComparison
) -> dict[str, Any]:
    return {
        "encounter": encounter_id,
        "rules": rules_id,
        "dice": round(comparison.dice, 2) if comparison.encounter.foes else None,
        "budget": comparison.budget,
        "rounds": comparison.rounds,
        "difficulty": comparison.difficulty,
        "off_budget": comparison.is_wrongly_labelled_standard,
    }


def _print_json_report(path: Path, problems: list[PackProblem], **details: list[Any]) -> int:
    """Print every key whether or not the pack loads, and return the exit code."""
    report = {"path": str(path), "ok": not problems, "problems": [asdict(problem) for problem in problems]}
    print(json.dumps(report | {"adds": [], "changes": [], "budgets": []} | details, indent=2))
    return 1 if problems else 0
