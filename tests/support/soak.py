"""Random fights and random keys, each from one seed. CI runs a few; tests/bench/soak.py runs many."""

import asyncio
from random import Random
from typing import get_args

from attrs import evolve

from ai.policy_dispatcher import PolicyDispatcher
from content.factories.skirmish import build_skirmish_scenario
from content.library import load_builtin_library
from engine.model.scenario import ObjectiveKind
from engine.presentation.event_text import format_events
from engine.runner import FightRunner
from engine.setup.skirmish_config import SkirmishConfig
from saves.store import SaveStore
from tests.support.app_fixture import run_headless_app
from tests.support.invariants import check_invariants
from tests.support.random_pack import ENCOUNTER_ID, build_random_library
from tui.session.services import GameServices, PlayOptions
from tui.session.skirmish_launcher import start_skirmish

MAX_ACTIONS = 20_000
RANDOM_PACK_PERIOD = 5
POLICY_NAMES = ("random", "brawler", "tactician")
WEIGHTED_OBJECTIVES = ("defeat",) * 2 + get_args(ObjectiveKind)
WEIGHTED_KEYS = ["enter"] * 14 + ["up", "down", "left", "right", "tab", "escape", "backspace", "pagedown"] * 2
WEIGHTED_KEYS += list("abcdefghijklmnopqrstuvwxyz?12345 [/é漢")
TERMINAL_SIZES = ((80, 24), (80, 23), (120, 40), (200, 60), (95, 27))


def build_random_config(rng):
    library = load_builtin_library()
    encounter = rng.choice(list(library.encounters)) if rng.random() < 0.35 else None
    return SkirmishConfig(
        rng.choice(list(library.rules)),
        rng.randrange(10**9),
        encounter,
        level=rng.randint(1, 20),
        difficulty=rng.choice(["easy", "standard", "hard", "deadly"]),
        hero=rng.randrange(4),
        size=rng.choice([None] * 6 + [1, 2, 6]),
        objective=None if encounter else rng.choice(WEIGHTED_OBJECTIVES),
    )


def play_checked_fight(library, config, rng):
    """Play `config` with a random policy for each entity, checking the invariants.

    Return the runner and the scenario.
    """
    scenario = build_skirmish_scenario(library, config)
    controllers = {entity_id: rng.choice(POLICY_NAMES) for entity_id in range(len(scenario.participants))}
    runner, _ = FightRunner.start_fight(
        library.rules[config.rules], scenario, config.seed, controllers=controllers, keeps_snapshots=False
    )
    dispatcher = PolicyDispatcher(runner.fight, config.seed)
    while pending := runner.get_pending_question():
        format_events(
            runner.fight,
            runner.apply_action(dispatcher.choose_idea(pending[0], runner.fight, pending[1]).action),
        )
        check_invariants(runner.fight)
        assert len(runner.action_history) < MAX_ACTIONS, "the fight hangs"
    return runner, scenario


def run_random_fight(seed):
    """Return the outcome of the fight of `seed`. One in `RANDOM_PACK_PERIOD` is from a random pack."""
    rng = Random(seed)
    library, config = load_builtin_library(), build_random_config(rng)
    if seed % RANDOM_PACK_PERIOD == 0:
        library, config = build_random_library(rng), evolve(config, encounter=ENCOUNTER_ID, objective=None)
    runner, _ = play_checked_fight(library, config, rng)
    return runner.fight.outcome


async def press_random_keys(seed, data_directory, key_count):
    """Return the names of the screens visited. It may export files to the working directory."""
    rng, screen_names = Random(seed), set()
    services = GameServices(PlayOptions(load_builtin_library()), SaveStore(data_directory))
    session = start_skirmish(services, build_random_config(rng)) if seed % 2 else None
    async with run_headless_app(services, session, rng.choice(TERMINAL_SIZES)) as player:
        original_exit, player.app.exit = player.app.exit, lambda *_, **__: None  # `q` must not end the run
        for _ in range(key_count):
            player.app.screen.ignore_input_until = 0
            player.app.input_queue.reset_key_repeat()
            player.queue_keys(rng.choice(WEIGHTED_KEYS))
            await asyncio.sleep(0.001)
            if rng.random() < 0.1:
                await player.wait_for_idle()
            if rng.random() < 0.005:
                await player.pilot.resize_terminal(*rng.choice([*TERMINAL_SIZES, (40, 12)]))
                await player.pilot.resize_terminal(*rng.choice(TERMINAL_SIZES))
            screen_names.add(type(player.app.screen).__name__)
        await player.wait_for_idle()
        player.app.exit = original_exit
    return screen_names
