"""What each command leaves unloaded, and that loading on demand gives the same game."""

import asyncio
import json
import pickle
import subprocess
import sys
import tomllib

import pytest

from content.builtin_pack import PACK_DIRECTORY
from content.factories.campaigns import build_campaign_content
from content.library import Library, UnknownNameError, load_builtin_library
from engine.registry import RULESETS
from engine.ruleset_summaries import RULESET_SUMMARIES
from engine.setup.skirmish_config import SkirmishConfig
from saves.store import SaveStore
from tui.preloading import iter_preload_steps, run_preload_steps
from tui.session.distance_units import ProtectedNames
from tui.session.services import GameServices, PlayOptions
from tui.session.skirmish_launcher import start_skirmish

# Runs a command, without a terminal and up to its first screen, and prints what it has loaded.
COMMAND_SCRIPT = """
import json, sys
from content import builtin_pack
from tui import launcher
from tui.cli.main import main

def print_loaded():
    print("LOADED" + json.dumps([list(sys.modules), parsed_files]), file=sys.__stdout__)

def run_headless(app, mouse):
    async def exit_app(pilot):
        print_loaded()
        app.exit()
    app.run(headless=True, auto_pilot=exit_app)

parsed_files, parse_file = [], builtin_pack._parse_toml_file
builtin_pack._parse_toml_file = lambda file: parsed_files.append(file.name) or parse_file(file)
launcher.run_app = run_headless
sys.stdin = sys.__stderr__ = type("Terminal", (), {"isatty": lambda self: True, "flush": print})()
assert main(sys.argv[1:]) == 0
print_loaded()
"""
UNUSED_PREFIXES = ("tomlkit", "jinja2", "asyncssh", "engine.campaign", "content.validation", "tui.table")
STORY_FILES = {"act-1.toml", "glory.toml", "jobs.toml", "camp.toml"}


def run_command(data_directory, *arguments):
    """Return the names of the modules that the command imported, and of the pack's files that it parsed."""
    result = subprocess.run(
        [sys.executable, "-c", COMMAND_SCRIPT, *arguments],
        env={"REMNANT_HOME": str(data_directory), "TERM": "xterm-256color", "LANG": "C.UTF-8"},
        capture_output=True,
        text=True,
    )
    assert result.returncode == 0, result.stderr
    return json.loads(result.stdout.partition("LOADED")[2].splitlines()[0])


def select_modules(module_names, *prefixes):
    return sorted(name for name in module_names if name.startswith((*UNUSED_PREFIXES, *prefixes)))


def test_the_title_screen_loads_no_rules_and_continue_then_does(tmp_path):
    start_skirmish(
        GameServices(PlayOptions(load_builtin_library()), SaveStore(tmp_path)), SkirmishConfig("roc", 1)
    )
    module_names, file_names = run_command(tmp_path)
    assert "tui.screens.title" in module_names
    unused_prefixes = (
        "engine.registry",
        "engine.systems",
        "ai.tactics",
        "tui.screens.fight",
        "tui.lab",
        "filelock",
    )
    assert select_modules(module_names, "multiprocessing", *unused_prefixes) == []
    assert STORY_FILES.isdisjoint(file_names)
    # A new process can read the tags of a save only once it has imported the rulesets.
    module_names, _ = run_command(tmp_path, "continue")
    assert "tui.screens.fight" in module_names
    assert select_modules(module_names) == []


def test_a_skirmish_loads_no_campaign(tmp_path):
    module_names, file_names = run_command(tmp_path, "skirmish", "--seed=3")
    assert "tui.screens.fight" in module_names
    assert select_modules(module_names, "multiprocessing", "tui.screens.lab", "tui.screens.title") == []
    assert "grimm.toml" in file_names
    assert STORY_FILES.isdisjoint(file_names)


@pytest.mark.parametrize("arguments", [("list", "foes"), ("sim", "--fights=1", "--jobs=1", "--seed=1")])
def test_a_headless_command_loads_no_campaign_or_screen(arguments, tmp_path):
    module_names, file_names = run_command(tmp_path, *arguments)
    assert select_modules(module_names, "textual", "filelock") == []
    assert "grimm.toml" in file_names
    assert STORY_FILES.isdisjoint(file_names)


def test_importing_a_reader_registers_every_tag_that_it_can_meet():
    script = """if True:
        import importlib, pkgutil, engine, engine.registry
        from engine.serialization.tagged import Tagged
        fight_tags = set(Tagged.classes_by_tag)
        import saves.campaigns
        campaign_tags = set(Tagged.classes_by_tag)
        for module in pkgutil.walk_packages(engine.__path__, "engine."):
            importlib.import_module(module.name)
        for tag, cls in Tagged.classes_by_tag.items():
            if tag not in (campaign_tags if cls.__module__.startswith("engine.campaign") else fight_tags):
                print(cls)"""
    assert subprocess.check_output([sys.executable, "-c", script], text=True) == ""


def test_tables_read_on_demand_hold_every_entry_of_the_files_in_order():
    expected_tables = {}
    for file in sorted(PACK_DIRECTORY.rglob("*.toml"), key=lambda file: file.parts):
        for table, entries in tomllib.loads(file.read_text("utf-8-sig")).items():
            expected_tables.setdefault(table, {}).update(entries)
    library = load_builtin_library()
    assert expected_tables.keys() == library.registries.keys()
    for table, registry in library.registries.items():
        assert list(registry.build_dict_of_entries()) == list(expected_tables[table])
        assert {name: library.raw_entries[table, name] for name in registry} == expected_tables[table]


def test_a_copy_shares_built_entries_but_not_changes():
    library = load_builtin_library()
    copied_library = library.copy_library()
    assert copied_library.foes[" Ursa "] is library.foes["ursa"]
    copied_library.set_library_entry("foes", "bear", library.raw_entries["foes", "ursa"])
    del copied_library.foes["ursa"]
    assert (library.list_changed_ids("foes"), copied_library.list_changed_ids("foes")) == ([], ["bear"])
    assert "ursa" in library.foes
    assert library.foes.get("bear") is None
    with pytest.raises(UnknownNameError):
        copied_library.foes["ursa"]


def test_a_library_reaches_a_worker_process_with_its_changes():
    library = load_builtin_library().copy_library()
    library.set_library_entry("foes", "bear", library.raw_entries["foes", "ursa"] | {"name": "Bear"})
    del library.foes["ursa"]
    restored = pickle.loads(pickle.dumps(library))
    assert (restored.foes["bear"].name, restored.list_changed_ids("foes")) == ("Bear", ["bear"])
    assert (restored.foes, restored.maps) == (library.foes, library.maps)
    restored = pickle.loads(pickle.dumps(Library(rules=library.rules)))
    assert (restored.rules["d6"].name, len(restored.foes)) == ("Test Chamber", 0)


def test_no_builtin_name_needs_protection_from_unit_conversion():
    library, names = load_builtin_library(), ProtectedNames()
    names.add_protected_names(*(team.name for team in library.teams.values()))
    names.protect_character_names(library.heroes.values())
    assert names == set()


def test_every_ruleset_has_a_summary():
    assert list(RULESET_SUMMARIES) == list(RULESETS)


def test_every_preload_step_runs():
    assert None not in list(iter_preload_steps(load_builtin_library()))


def test_preloading_stops_when_the_title_screen_is_left():
    steps, answers = iter(range(10)), iter([True, True, False])
    asyncio.run(run_preload_steps(steps, should_continue=lambda: next(answers), get_key_count=lambda: 0))
    assert next(steps) == 2


def test_campaign_content_reaches_a_worker_process():
    content = build_campaign_content(load_builtin_library(), "d6", "frontier")
    restored = pickle.loads(pickle.dumps(content))
    assert (restored.catalog, restored.frontier) == (content.catalog, content.frontier)
