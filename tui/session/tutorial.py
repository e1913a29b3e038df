"""The hints of the guided fight, each shown once, when it first applies."""

from collections.abc import Iterator

from engine.grid.bitboard import contains_square
from tui.session.settings import Settings
lazy from engine.places import get_ground_targeted_intent_squares
lazy from engine.registry import DEFINITIONS
lazy from tui.menus.fight import FightMenuController
lazy from tui.session.fight import FightSession
lazy from tui.session.obvious_answers import has_only_minor_actions_left

TUTORIAL_ENCOUNTER_ID = "first-blood"

# A placeholder such as `{undo}` is that command's key. Each ruleset's definition has further hints.
INTRO_HINT = "You play {hero}. Enter takes the highlighted row; a letter takes its own."
SUGGESTION_HINT = "Here each menu opens on the AI's pick, ★. In other fights, {hint} asks for it."
SPENT_TURN_HINT = "Your turn ends by itself, unless a move or a small action still helps, as now."
AREA_THREAT_HINT = "A foe has aimed at the ground marked !. Press m to get out of it."
FORECAST_HINT = "Right of the menu is each hero's expected damage. {danger} shades foes' reach."
GENERAL_HINTS = (
    "Beside each foe is its next move, with the odds. Tab aims at another.",
    "{undo} undoes as far back as the last roll, and {examine} examines anything.",
    "{orders} gives your teammates orders, and {wait} lets them act before you.",
    "{help} explains the highlighted row, and {log} shows why the others did things.",
)


def _list_applicable_tutorial_hints(menu_controller: FightMenuController) -> Iterator[str]:
    """Yield the hints that apply to the open question in order of priority. Some may be empty."""
    fight, entity_id = menu_controller.fight, menu_controller.actor
    definition = DEFINITIONS[fight.rules.id]
    if not menu_controller.is_turn_question:
        yield definition.question_hints.get(menu_controller.question.kind, "")
        return
    yield INTRO_HINT
    if has_only_minor_actions_left(fight, entity_id):
        yield SPENT_TURN_HINT
    if contains_square(get_ground_targeted_intent_squares(fight, entity_id), fight.at[entity_id]):
        yield AREA_THREAT_HINT
    yield SUGGESTION_HINT
    yield GENERAL_HINTS[0]
    yield FORECAST_HINT
    yield from (
        definition.rule_hints.get(item.rule, "")
        for item in menu_controller.navigator.menu.options
        if not item.disabled_reason
    )
    yield from GENERAL_HINTS[1:]


def is_tutorial_fight(session: FightSession) -> bool:
    config = session.state.skirmish_config
    return config is not None and config.encounter == TUTORIAL_ENCOUNTER_ID


def show_tutorial_hint(menu_controller: FightMenuController, settings: Settings) -> None:
    """If this is the guided fight, log the first applicable hint that has not been shown."""
    session = menu_controller.session
    if not is_tutorial_fight(session):
        return
    for hint in _list_applicable_tutorial_hints(menu_controller):
        if hint and not session.has_shown_message(hint):
            text = hint.format(hero=session.fight.get_name(menu_controller.actor), **settings.command_keys)
            session.show_message_once(hint, f"Hint: {text}")
            return
