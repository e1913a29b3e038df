"""Plays fights through `FightFlow`, as the front ends do."""

from content.factories.skirmish import build_skirmish_scenario
from content.library import load_builtin_library
from engine.dice.sources import SeededDice
from engine.model.scenario import Scenario
from engine.runner import HUMAN_CONTROLLER, FightRunner
from saves.format import SessionState
from tui.menus.fight_flow import FightFlow
from tui.session.fight import FightSession
from tui.session.settings import Settings


def start_skirmish_flow(config, **settings):
    """Start the unsaved skirmish `config`. A human plays entity 0, and `tactician` plays the rest."""
    library = load_builtin_library()
    scenario = build_skirmish_scenario(library, config)
    controllers = dict.fromkeys(range(len(scenario.participants)), "tactician") | {0: HUMAN_CONTROLLER}
    runner, events = FightRunner.start_fight(
        library.rules[config.rules], scenario, config.seed, controllers=controllers
    )
    session = FightSession(runner, SessionState(scenario, config), lambda runner, session_state: None)
    session.start_fight(events)
    return FightFlow(session, Settings(**settings))


class PaddedDice(SeededDice):
    """Rolls `faces` first, and seeded dice after them."""

    def __init__(self, faces):
        super().__init__(0)
        self.faces = list(faces)

    def roll_die(self, sides):
        seeded_face = super().roll_die(sides)
        return self.faces.pop(0) if self.faces else seeded_face


def create_scripted_flow(fixture, dice=(), **settings):
    """Continue the fight of a `FightFixture` with a human as entity 0. The first rolls are `dice`."""
    controllers = dict.fromkeys(fixture.fight.profiles, "brawler") | {0: HUMAN_CONTROLLER}
    runner = FightRunner(fixture.fight, PaddedDice(dice), controllers)
    scenario = Scenario(fixture.fight.title, fixture.fight.board, participants=(), sides=fixture.fight.sides)
    session = FightSession(runner, SessionState(scenario), lambda runner, session_state: None)
    return FightFlow(session, Settings(**settings))


def press_keys(flow, menu_controller, *keys):
    """Press `keys` in the open menu, and execute the row that the last one selects."""
    for key in keys:
        selected_item = menu_controller.navigator.handle_key(key)
    flow.execute_menu_item(selected_item)


def list_labels(menu_controller):
    return [item.label for item in menu_controller.navigator.menu.options]


def open_next_question(flow):
    """Play the automatic actions, and return the next question's menu controller, or None at the outcome."""
    while flow.phase == "automatic":
        flow.session.play_automatic_action()
    return flow.open_pending_question() if flow.phase == "question" else None


def iterate_questions(flow):
    """Yield each question's menu controller, then execute the row that is highlighted."""
    while menu_controller := open_next_question(flow):
        yield menu_controller
        flow.execute_menu_item(menu_controller.navigator.highlighted_item)
