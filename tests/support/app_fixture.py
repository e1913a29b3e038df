"""A small fight of the tests' own, and ways to play it with no screen or with a headless one."""

import asyncio
import tomllib
from collections import defaultdict
from contextlib import asynccontextmanager
from functools import cache, wraps
from pathlib import Path
from xml.etree import ElementTree

from attrs import evolve
from textual import events
from textual.keys import _character_to_key

from content.factories.skirmish import build_skirmish_scenario
from content.library import Library, load_builtin_library
from engine.runner import FightRunner
from engine.setup.skirmish_config import SkirmishConfig
from saves.format import SessionState
from saves.store import SaveStore
from tui.app import RemnantApp
from tui.menus.fight import FightMenuController
from tui.session.fight import FightSession
from tui.session.services import GameServices, PlayOptions
from tui.session.skirmish_launcher import start_skirmish_from_scenario

RULESET_IDS = ("d6", "roc")
SVG_CELL_WIDTH = 12.2  # the width of a character in Rich's SVG
WAIT_TIMEOUT_SECONDS = 60  # detects a hang, and must outlast a simulation on a busy machine


@cache
def load_test_library():
    library = Library(rules=load_builtin_library().rules)
    library.add_tables_without_validation(
        "pack.toml", tomllib.loads(Path(__file__).with_name("pack.toml").read_text())
    )
    return library


def build_services(data_directory, **options):
    return GameServices(PlayOptions(load_test_library(), **options), SaveStore(data_directory))


def start_test_fight(services, rules="d6", controllers=None, seed=1, save=None, **changes):
    """Ash (0) and Birch (1) ambush a hound (2) and a toad (3). `changes` alter the scenario."""
    config = SkirmishConfig(rules, seed, "drill")
    scenario = evolve(build_skirmish_scenario(load_test_library(), config), **{"ambush_side": 0} | changes)
    session_state, controllers = (
        SessionState(scenario, config),
        services.assign_controllers(scenario) | (controllers or {}),
    )
    if save is None:
        return start_skirmish_from_scenario(
            services, session_state, rules, seed=seed, controllers=controllers
        )
    runner, opening_events = FightRunner.start_fight(
        load_test_library().rules[rules], scenario, seed, controllers=controllers
    )
    session = FightSession(runner, session_state, save, plugins=services.options.plugins)
    session.start_fight(opening_events)
    return session


def advance_to_human_question(session):
    """Let the NPCs play, and return the person's menus, or None when the fight is over."""
    while not session.fight.outcome and not session.human_question:
        session.play_automatic_action()
    return session.human_question and FightMenuController(
        session, session.human_question, always_suggests=True
    )


def select_by_keys(menu_controller, *keys):
    """Press keys in a person's menus, and do what the last one chooses."""
    for key in keys:
        selected_item = menu_controller.navigator.handle_key(key)
    return (
        menu_controller.session.submit_action(selected_item.action)
        if selected_item.action
        else selected_item.on_select()
    )


def play_suggestions(session, until=lambda asking: False):
    """Take every suggestion, until a question that is wanted."""
    while (menu_controller := advance_to_human_question(session)) and not until(menu_controller):
        select_by_keys(menu_controller, "enter")
    return menu_controller


def get_log_text(session):
    return "\n".join(line.text for line in session.log)


def run_async_test(test):
    @wraps(test)
    def run_test(*args, **kwargs):
        asyncio.run(test(*args, **kwargs))

    return run_test


def build_key_event(key):
    return events.Key(_character_to_key(key), key) if len(key) == 1 else events.Key(key, None)


class AppTester:
    def __init__(self, pilot):
        self.pilot, self.app = pilot, pilot.app

    def queue_keys(self, *keys):
        """Post `keys`, which are characters or key names, at once, as typed-ahead input arrives."""
        for key in keys:
            self.app.post_message(build_key_event(key))

    async def press_keys(self, *keys):
        for key in keys:
            self.app.input_queue.reset_key_repeat()
            self.queue_keys(key)
            await self.wait_for_idle()

    async def wait_for_idle(self):
        await self.pilot.pause(0.001)
        async with asyncio.timeout(WAIT_TIMEOUT_SECONDS):
            while not (self.app.input_queue.is_idle and self._is_footer_current()) and self.app.is_running:
                await asyncio.sleep(0.001)
        await self.pilot.pause(0.001)

    def _is_footer_current(self):
        """The footer and the notice are laid out a frame after they change."""
        screen = self.app.screen
        if screen.is_terminal_too_small:
            return True
        if screen.notice and screen.query_one("#notice").display:
            return screen.query_one("#notice").size.height == screen.query_one("#notice").styles.height.value
        expected = {
            active.binding.description for active in screen.active_bindings.values() if active.binding.show
        }
        return expected == {key.description for key in screen.query("FooterKey") if key.size}

    async def send_message(self, message):
        self.app.post_message(message)
        await self.wait_for_idle()

    async def wait_until(self, condition):
        async with asyncio.timeout(WAIT_TIMEOUT_SECONDS):
            while not condition():
                await asyncio.sleep(0.005)
        await self.wait_for_idle()

    async def wait_for_question(self):
        await self.wait_until(lambda: getattr(self.app.screen, "menu_controller", None))

    @property
    def screen_text(self):
        rows = defaultdict(str)
        for node in ElementTree.fromstring(self.app.export_screenshot()).findall(".//{*}text[@clip-path]"):
            y = int(node.get("clip-path").rstrip(")").rpartition("-")[2])
            rows[y] = rows[y].ljust(round(float(node.get("x")) / SVG_CELL_WIDTH)) + node.text.replace(
                "\xa0", " "
            )
        return "".join(rows[y].rstrip() + "\n" for y in range(self.app.size.height))


@asynccontextmanager
async def run_headless_app(services, driver=None, size=(80, 24), **settings):
    """With no pauses or flashes unless `settings` ask for them."""
    app = RemnantApp(services, driver)
    app.settings_store.current = evolve(
        app.settings, **{"pace": "instant", "animation": False, "briefings": False} | settings
    )
    async with app.run_test(size=size) as pilot:
        player = AppTester(pilot)
        await player.wait_for_idle()
        yield player
