"""The dialog that shows how a fight ended and what can follow it."""

from collections.abc import Callable
from functools import partial

from rich.text import Text

from engine.model.state import FightState
from engine.presentation.menus import MenuItem
from engine.presentation.presenter import get_presenter
from engine.runner import HUMAN_CONTROLLER
from tui.menus.callbacks import Command
from tui.menus.navigator import CommandItem
from tui.menus.result import build_result_menu
from tui.screens.base import ScreenContext
from tui.screens.bindings import ARROW_KEYS, build_command_key_binding
from tui.screens.log import LogScreen
from tui.screens.menu import MenuDialog, MenuScreen
from tui.session.fight import FightSession
from tui.session.fight_result import (
    PARTIAL_RECORD_NOTICE,
    HeroContribution,
    build_ai_baseline_task,
    build_fight_result,
    get_viewer_outcome,
    has_ai_baseline,
)
from tui.session.replay import summarize_roll_statistics
from tui.theme.map_cells import get_entity_style_role
from tui.threads import run_in_daemon_thread
from tui.widgets.gauges import combine_vital_gauges, render_gauge_bar, render_gauge_value
from tui.widgets.line_layout import fit_to_width, shorten_hero_name
from tui.widgets.text_styler import TextStyler

RESULT_ROLES = {"Victory": "mend", "Defeat": "hit", "Draw": "cursor"}
BANNER_WIDTH = 72
MAX_LISTED_HEROES = 4
INPUT_DELAY_SECONDS = 0.8  # so that a key meant for the fight does not start the next one


def _render_hero_statistics(fight: FightState, hero: HeroContribution) -> Text:
    gauges = get_presenter(fight).build_status_panel(fight, hero.entity_id).gauges
    defeat_state = fight.defeat_states.get(hero.entity_id)
    return Text.assemble(
        fit_to_width(shorten_hero_name(hero.name, 11), 11, get_entity_style_role(fight, hero.entity_id)),
        " ",
        render_gauge_bar(combine_vital_gauges(gauges), 8),
        " ",
        fit_to_width(Text(defeat_state, "dim") if defeat_state else render_gauge_value(gauges[0]), 10),
        hero.format_summary(),
    )


def render_fight_summary(styler: TextStyler, session: FightSession) -> list[Text]:
    fight, config, result = session.fight, session.state.skirmish_config, build_fight_result(session)
    outcome = get_viewer_outcome(session)
    details = [f"Round {fight.round}", fight.rules.name]
    details += [config.difficulty, f"seed {config.seed}"] if config else []
    reason = Text(outcome.reason, "title")
    if any(
        controller == HUMAN_CONTROLLER and fight.get_faction(entity_id)
        for entity_id, controller in session.runner.controllers.items()
    ):
        winners = [side.name for side in fight.sides if side.faction == outcome.winner]
        reason.append(f" The field goes to {' and '.join(winners) or 'no one'}.")
    lines = [
        Text(outcome.result.center(BANNER_WIDTH), RESULT_ROLES[outcome.result]),
        *styler.wrap_text(Text.assemble(reason, "  ", (" · ".join(details), "dim")), BANNER_WIDTH),
        *(_render_hero_statistics(fight, hero) for hero in result.contributions[:MAX_LISTED_HEROES]),
    ]
    if point := result.turning_point:
        description = styler.style_game_text(point.description)
        text = Text.assemble((f"Turning point, round {point.round}: ", "loud"), description)
        lines += styler.wrap_text(text, BANNER_WIDTH, hanging_indent=2)[:2]
    lines += [Text(result.bonus_goal, "goal")] if result.bonus_goal else []
    notes = summarize_roll_statistics(session)[:2] if result.is_complete else [PARTIAL_RECORD_NOTICE]
    return lines + [line for note in notes for line in styler.wrap_text(Text(note, "dim"), BANNER_WIDTH)]


class ResultScreen(MenuDialog):
    """A campaign passes `on_continue`, which replaces the rows that start another skirmish."""

    BINDINGS = [build_command_key_binding("log", "open_log")]
    RESERVED_COMMANDS = (*ARROW_KEYS, "log")

    def __init__(
        self,
        context: ScreenContext,
        session: FightSession,
        on_continue: Command | None = None,
        *,
        build_next_items: Callable[[], list[MenuItem]] | None = None,
    ) -> None:
        self._session = session
        self._continue_callback = on_continue
        build_menu = partial(
            build_result_menu,
            context.services,
            session,
            open_game=self.open_game,
            open_replay=self.open_replay,
            quit_game=self.app.exit,
            show_title=self.show_title_screen,
            on_continue=on_continue,
            build_next_items=build_next_items,
        )
        self._summary_lines = render_fight_summary(context.styler, session)
        if has_ai_baseline(session):
            self._summary_lines.append(Text("…", "dim"))
        super().__init__(context, build_menu, self._summary_lines)
        self.ignore_input_for_seconds(INPUT_DELAY_SECONDS)

    def on_mount(self) -> None:
        self.call_after_refresh(self._handle_first_paint)

    def _handle_first_paint(self) -> None:
        """Restart the input delay, which a slow paint may have used up, and start the baseline fight."""
        self.ignore_input_for_seconds(INPUT_DELAY_SECONDS)
        if has_ai_baseline(self._session):
            self.run_worker(self._show_ai_baseline_result())

    async def _show_ai_baseline_result(self) -> None:
        """Replace the last summary line with the result of `tactician` on the same seed."""
        baseline = await run_in_daemon_thread(build_ai_baseline_task(self._session))
        self._summary_lines[-1] = Text(baseline.format_summary(), "speech")
        self.refresh_view()

    @property
    def ignores_key_auto_repeat(self) -> bool:
        return True

    def get_key_hints(self) -> dict[str, str]:
        if self.accepts_text_input:
            return {"enter": "send", "escape": "back"}
        escape_label = "go on" if self._continue_callback else "title"
        return {"enter": "choose", "up": "move", "log": "log", "escape": escape_label}

    def action_open_log(self) -> None:
        self.app.push_screen(LogScreen(self.context, self._session.log, self._session.fight.rules.id))

    def action_go_back(self) -> None:
        (self._continue_callback or self.show_title_screen)()

    def run_command(self, item: CommandItem) -> None:
        """Run `item` and keep the dialog open, so that a replay or an error returns to it."""
        if len(self.navigator.levels) > 1:
            MenuScreen.run_command(self, item)
        elif item.on_select:
            item.on_select()
