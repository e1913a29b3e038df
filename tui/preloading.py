"""Work that start-up defers, done in short steps while the title screen waits for a key."""

import asyncio
import pkgutil
from collections.abc import Callable, Iterator
from importlib import import_module

from content.library import Library

STEP_INTERVAL_SECONDS = 0.002
INPUT_PAUSE_SECONDS = 0.1  # long enough to answer a key
# Lowest layer first, so that one step imports about one module.
FIGHT_PACKAGES = (
    *("engine.model", "engine.systems", "engine.setup", "engine.presentation", "engine.definitions"),
    *("engine.d6", "engine.roc", "ai.tactics", "ai.tactics.d6", "ai.tactics.roc", "ai.policies"),
    "tui.animation",
)
FIGHT_MODULES = (
    *("content.schema", "content.factories.skirmish", "filelock", "tui.session.fight"),
    *("tui.session.skirmish_launcher", "tui.screens.fight_layout", "tui.screens.fight"),
)
FIGHT_TABLES = ("rules", "effects", "heroes", "teams", "foes", "maps", "encounters")


def iter_preload_steps(library: Library) -> Iterator[object]:
    """Import one module, or build one entry of `library`, for each item that is taken.

    Only what a fight needs is loaded, because the campaign engine would take memory in every game.
    """
    for package_name in FIGHT_PACKAGES:
        for module in pkgutil.iter_modules(import_module(package_name).__path__, f"{package_name}."):
            yield import_module(module.name)
    yield from map(import_module, FIGHT_MODULES)
    for table in FIGHT_TABLES:
        yield from library.registries[table].values()


async def run_preload_steps(
    steps: Iterator[object], *, should_continue: Callable[[], bool], get_key_count: Callable[[], int]
) -> None:
    """Take `steps` while `should_continue()`, and pause after each key."""
    key_count = get_key_count()
    while should_continue():
        if key_count != get_key_count():
            key_count = get_key_count()
            await asyncio.sleep(INPUT_PAUSE_SECONDS)
        elif next(steps, None) is None:
            return
        else:
            await asyncio.sleep(STEP_INTERVAL_SECONDS)
