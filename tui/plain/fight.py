"""A fight in the `--plain` front end."""

from contextlib import suppress
from functools import partial

from engine.grid.bitboard import format_coordinates
from engine.model.entities import EntityId
from engine.model.state import FightState
from engine.presentation.danger.text import list_square_forecast_lines
from engine.presentation.enemy_turn_recap import RECAP_TITLE
from engine.presentation.entity_text import (
    build_intent_preview,
    format_entity_details,
    format_intent,
    format_square_details,
    list_status_badges,
)
from engine.presentation.objective_text import format_bonus_goal_status, list_upcoming_event_lines
from engine.presentation.presenter import get_presenter
from engine.systems.body_parts import find_entity_shown_on_square, get_map_symbol_square
from engine.systems.common_actions import format_teammate_order
from engine.systems.objectives import format_objective
from tui.menus.fight import FightMenuController, assign_target_hotkeys
from tui.menus.fight_flow import FIGHT_COMMANDS, FightFlow
from tui.plain.console import PlainConsole, format_gauge, parse_coordinates
from tui.plain.danger_text import (
    format_menu_item_danger_forecast,
    list_enemy_threat_lines,
    list_hero_forecast_lines,
    list_teammate_plan_lines,
)
from tui.session.briefing import build_briefing, build_briefing_and_mark_seen
from tui.session.fight import FightSession
from tui.session.fight_result import (
    build_ai_baseline_task,
    build_fight_result,
    get_viewer_outcome,
    has_ai_baseline,
)
from tui.session.replay import summarize_roll_statistics
from tui.theme.ascii_fallback import convert_to_ascii
from tui.theme.map_cells import format_map_rows

FIGHT_HELP_TEMPLATE = """\
Type a row's letter, or # and its number. An empty line takes the default, and `back` goes back.
A digit aims at that foe. Where a square is asked for, COLUMN,ROW picks any.
`status` lists everyone and `map` draws the field. `briefing` repeats the goals, arrivals and foes' tricks.
`danger` gives the forecast and the squares that foes can hit, and `plans` what your teammates mean to do.
`team` takes over the whole team, or hands it back.
{examine} examines the target, or a MARK or COLUMN,ROW after it, with the path, danger and odds there.
{hint} gives a hint. {dust} changes the default row's Dust or follow-up, and {boost} boosts it.
After either, a letter picks another row.
{orders} gives orders, {wait} lets teammates act, {auto} hands over.
{undo} undoes and {log} gives the log with reasons.
{help} explains the default row's rule; after it, a letter picks another row and words search the rulebook.
{quit} quits. The game saves after each decision, and tells you if that fails."""
RESUMED_LOG_LINE_COUNT = 12
LOG_COMMAND_LINE_COUNT = 24


class InputInterruptedError(Exception):
    """A shared fight has changed while a line was awaited."""


def _format_entity_status(fight: FightState, entity_id: EntityId, target_key: str) -> str:
    facts = [*map(format_gauge, get_presenter(fight).build_status_panel(fight, entity_id).gauges)]
    size = fight.get_size(entity_id)
    if entity_id not in fight.parts:
        facts.append(
            f"at {format_coordinates(fight.at[entity_id])}" + (f" ({size} by {size})" if size > 1 else "")
        )
    facts += list_status_badges(fight, entity_id)
    if entity_id in fight.orders:
        facts.append(f"told to {format_teammate_order(fight, fight.orders[entity_id])}")
    if intent := build_intent_preview(fight, entity_id):
        facts.append(format_intent(fight, intent))
    mark = fight.profiles[entity_id].mark
    identifiers = f"{mark}, foe {target_key}" if target_key else mark
    return f"  {fight.get_name(entity_id)} ({identifiers}): {', '.join(map(str.strip, facts))}"


class PlainFightConsole(PlainConsole):
    def play_fight(self, session: FightSession) -> None:
        """Return when the fight has an outcome."""
        fight, flow = session.fight, FightFlow(session, self._settings_store.current)
        briefing = build_briefing_and_mark_seen(
            self._services.store.root, fight, is_watched=not session.active_human_ids
        )
        self._print_lines(
            f"{fight.title}, {fight.rules.name}, Round {fight.round}. {format_objective(fight)}.",
            *briefing.list_briefing_detail_lines(),
            "Type `help` for the commands.",
        )
        printed_count = max(0, len(session.log) - RESUMED_LOG_LINE_COUNT)
        printed_turn = None
        while True:
            phase = flow.phase
            # During automatic play the last line is withheld, because the next move may be merged into it.
            end_index = len(session.log) - 1 if phase == "automatic" else len(session.log)
            self._print_log_lines(session.log[printed_count:end_index])
            self._print_lines(flow.pop_save_warning())
            printed_count = min(max(printed_count, end_index), len(session.log))
            if phase == "finished":
                result = f"{get_viewer_outcome(session).result} in round {session.fight.round}."
                self._print_lines(
                    *build_fight_result(session).list_result_lines(),
                    build_ai_baseline_task(session)().format_summary() if has_ai_baseline(session) else "",
                    *summarize_roll_statistics(session),
                    result,
                )
                return
            if phase == "automatic":
                session.play_automatic_action()
                continue
            if phase == "waiting":
                with suppress(InputInterruptedError):
                    self._wait_for_other_players(flow)
                continue
            menu_controller = flow.open_pending_question()
            self._print_log_lines(session.log[printed_count:])
            printed_count = len(session.log)
            if menu_controller.is_turn_question and printed_turn != session.fight.turn:
                printed_turn = session.fight.turn
                if session.recap.lines:
                    self._print_lines(f"{RECAP_TITLE}:", *(f"  {line}" for line in session.recap.lines))
                self._print_fight_status(session, menu_controller.actor)
            with suppress(InputInterruptedError):
                self._prompt_for_action(flow, menu_controller)

    def _wait_for_other_players(self, flow: FightFlow) -> None:
        """Handle one line while another player decides. Only a shared fight waits."""
        raise NotImplementedError

    def _handle_subclass_command(self, command: str, argument: str) -> bool:
        """Run `command` if it is one that a subclass adds, and return whether it is."""
        return False

    def _print_question_footer(self) -> None:
        """Called after each menu of a question."""

    def _prompt_for_action(self, flow: FightFlow, menu_controller: FightMenuController) -> None:
        """Read lines until one closes the question."""
        printed_level = None
        while True:
            navigator = menu_controller.navigator
            if navigator.current_menu_level is not printed_level:
                self._print_question_menu(menu_controller)
                self._print_question_footer()
            printed_level = navigator.current_menu_level
            if self._handle_input_line(flow, menu_controller, self._read_line()):
                return

    def _print_question_menu(self, menu_controller: FightMenuController) -> None:
        """Print each row with its effect on the forecast, and the details of a move to be confirmed."""
        navigator, actor = menu_controller.navigator, menu_controller.actor
        report = menu_controller.session.get_danger_report(actor)
        self._print_menu(navigator, partial(format_menu_item_danger_forecast, report))
        if navigator.levels[1:] and navigator.levels[-2].menu.square_picker:
            item = navigator.menu.options[0]
            if item.action and item.approach_square is not None:
                self._print_lines(*list_square_forecast_lines(report, actor, item.approach_square))

    def _handle_input_line(self, flow: FightFlow, menu_controller: FightMenuController, line: str) -> bool:
        """Return whether `line` closed the question. A row's hotkey has priority over a command's."""
        session, menu = flow.session, menu_controller.navigator.menu
        is_menu_input = menu.text_input or any(item.key == line.lower() for item in menu.options)
        command, argument = ("", "") if is_menu_input else self._parse_command(line)
        if command == "team":
            flow.toggle_team_control()
            return True
        if command in FIGHT_COMMANDS:
            if argument and not menu_controller.navigator.highlight_item_with_hotkey(argument.lower()):
                self._print_lines("That is not one of the choices.")
                return False
            result = flow.run_command(command)
            self._print_lines(result.message)
            return result.is_question_closed
        if (
            self._handle_subclass_command(command, argument)
            or self._handle_info_command(menu_controller, command, argument)
            or menu_controller.handle_target_key(line or "enter")
            or (not is_menu_input and menu_controller.handle_teammate_order_key(line.lower()))
        ):
            return False
        selected_item = self._select_item_from_input(menu_controller.navigator, line, session.fight)
        if selected_item is None:
            return False
        session.notice, previous_line_count = "", len(session.log)
        flow.execute_menu_item(selected_item)
        if len(session.log) == previous_line_count:  # otherwise the notice is printed with the log
            self._print_lines(session.notice)
        return True

    def _handle_info_command(self, menu_controller: FightMenuController, command: str, argument: str) -> bool:
        """Run `command` if it is one that does not change the fight, and return whether it is."""
        if command == "help":
            ruleset_id = menu_controller.fight.rules.id
            self._print_rulebook_entries(menu_controller.navigator, ruleset_id, argument)
            if not argument:
                self._print_lines(FIGHT_HELP_TEMPLATE.format(**self._settings_store.current.command_keys))
            return True
        return self._handle_fight_info_command(
            menu_controller.session, menu_controller.actor, command, argument, target=menu_controller.target
        )

    def _handle_fight_info_command(
        self,
        session: FightSession,
        actor: EntityId,
        command: str,
        argument: str,
        *,
        target: EntityId | None = None,
    ) -> bool:
        """Like `_handle_info_command`, for the commands that need no open menu."""
        match command:
            case "quit":
                self._quit_game()
            case "status":
                self._print_fight_status(session, actor)
            case "danger":
                report = session.get_danger_report(actor)
                self._print_lines(*list_hero_forecast_lines(report), *list_enemy_threat_lines(report))
            case "plans":
                self._print_lines(*list_teammate_plan_lines(session) or ["No teammate is left to act."])
            case "briefing":
                briefing = build_briefing(session.fight)
                self._print_lines(f"{briefing.objective}.", *briefing.list_briefing_detail_lines())
            case "map":
                self._print_map(session.fight)
            case "log":
                self._print_log_with_reasons(session)
            case "examine":
                self._print_examined_entity_or_square(session, actor, target, argument)
            case _:
                return False
        return True

    def _print_map(self, fight: FightState) -> None:
        columns = range(fight.board.width)
        self._print_lines("   " + "".join(f"{(x + 1) % 10:<2}" for x in columns))
        for y, row in enumerate(format_map_rows(fight)):
            self._print_lines(f"{y + 1:2} {convert_to_ascii(row)}")

    def _print_log_with_reasons(self, session: FightSession) -> None:
        for line in session.log[-LOG_COMMAND_LINE_COUNT:]:
            has_reason = line.policy_reason and not line.is_consequence
            self._print_lines(f"{line.text} Why: {line.policy_reason}." if has_reason else line.text)

    def _print_fight_status(self, session: FightSession, actor: EntityId) -> None:
        fight = session.fight
        target_keys = assign_target_hotkeys(fight, actor)
        self._print_lines(get_presenter(fight).format_header_status(fight))
        if fight.objective.kind != "defeat":
            self._print_lines(f"{format_objective(fight)}.")
        self._print_lines(format_bonus_goal_status(fight), *list_upcoming_event_lines(fight))
        for entity_id in sorted(fight.at):
            self._print_lines(_format_entity_status(fight, entity_id, target_keys.get(entity_id, "")))
        report = session.get_danger_report(actor)
        self._print_lines(*list_hero_forecast_lines(report), *list_teammate_plan_lines(session))

    def _print_examined_entity_or_square(
        self, session: FightSession, actor: EntityId, target: EntityId | None, query: str
    ) -> None:
        """`query` is a name, a mark or coordinates. If empty, it means the target, or else the actor."""
        fight = session.fight
        squares_by_name = {
            name.lower(): get_map_symbol_square(fight, entity_id)
            for entity_id in fight.at
            for name in (fight.get_name(entity_id), fight.profiles[entity_id].mark)
        }
        default_id = actor if target is None else target
        squares_by_name[""] = get_map_symbol_square(fight, default_id)
        square = squares_by_name.get(query.lower(), parse_coordinates(fight, query))
        if square is None:
            self._print_lines("Name someone by their mark, or a square as COLUMN,ROW.")
            return
        if (entity_id := find_entity_shown_on_square(fight, square)) is not None:
            self._print_lines(fight.get_name(entity_id), *format_entity_details(fight, entity_id))
        report = session.get_danger_report(actor)
        if entity_id in report.foes:
            self._print_lines(*list_enemy_threat_lines(report, entity_id))
        self._print_lines(*format_square_details(fight, square))
        self._print_lines(*list_square_forecast_lines(report, actor, square))
