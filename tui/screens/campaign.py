"""A campaign between its fights, and the team builder."""

from rich.text import Text
from textual.app import ComposeResult
from textual.binding import Binding
from textual.widget import Widget

from tui.menus.navigator import CommandItem
from tui.screens.base import BaseScreen, ScreenContext
from tui.screens.bindings import BACK_KEYS, MENU_BINDINGS, build_command_key_binding
from tui.screens.fight import FightScreen
from tui.screens.game_menu import open_game_menu
from tui.screens.help import RulebookScreen
from tui.screens.heroes import HeroScreen
from tui.screens.journal import JournalScreen
from tui.screens.messages import ShowTeams
from tui.screens.result import ResultScreen
from tui.session.campaign import CampaignSession
from tui.session.fight import FightSession
from tui.widgets.canvas import Canvas
from tui.widgets.illustrated_page import IllustratedPageView
from tui.widgets.line_layout import prepend_save_warning, render_header_bar
from tui.widgets.menu_rows import format_menu_item_details
from tui.widgets.region_page import RegionPageView

PREVIOUS_PAGE_KEYS = ("pageup", "left")
DEFAULT_RULE_ID = "house.scenes"
# The pages that report a result or a death.
OUTCOME_QUESTION_KINDS = ("defeat", "memorial", "mortality", "notice", "recruiting")


class CampaignScreen(BaseScreen):
    """It stays on the stack below its fights. A closed team builder leads to the list of teams."""

    BINDINGS = [
        *MENU_BINDINGS,
        Binding("left", "send_key('left')", key_display="←"),
        build_command_key_binding("examine", "open_heroes"),
        build_command_key_binding("log", "open_journal"),
        build_command_key_binding("quit", "open_game_menu"),
        build_command_key_binding("help", "open_rule"),
    ]

    def __init__(self, context: ScreenContext, session: CampaignSession) -> None:
        super().__init__(context)
        self.session = session
        view_type = RegionPageView if session.runner.campaign.content.frontier else IllustratedPageView
        self.page_view = view_type(self.styler, session)
        self.update_widgets()

    @property
    def ignores_key_auto_repeat(self) -> bool:
        session = self.session
        return (
            session.navigator.menu.is_confirmation or session.runner.question_kind in OUTCOME_QUESTION_KINDS
        )

    def compose_content(self) -> ComposeResult:
        yield Canvas(self.styler, self._render_header, id="header")
        yield self.page_view

    def get_widget_to_focus(self) -> Widget | None:
        return self.page_view.active_text_input

    def update_widgets(self) -> None:
        if self.session.reserved_keys != self.settings.reserved_keys:
            self.session.reserved_keys = self.settings.reserved_keys
            self.session.load_current_page()
            self.page_view.load_current_page()

    def show_current_state(self) -> None:
        """Show the campaign's pending question or fight. This screen must be on top of the stack."""
        session = self.session
        if session.is_closed:
            self.app.post_message(ShowTeams(session.pop_notice()))
        elif session.runner.is_fighting:
            self.app.push_screen(FightScreen(self.context, session.open_fight(), self._show_fight_result))
        else:
            self.page_view.load_current_page()
            self.show_notice(session.pop_notice())

    def _show_fight_result(self, fight_session: FightSession) -> None:
        def return_to_campaign() -> None:
            while self.app.screen is not self:
                self.app.pop_screen()
            self.session.conclude_fight(fight_session)
            self.show_current_state()

        self.app.push_screen(ResultScreen(self.context, fight_session, return_to_campaign))

    def _render_header(self, width: int, height: int) -> list[Text]:
        page, ruleset_name = self.session.page, self.session.runner.campaign.content.rules.name
        status = Text.assemble(page.status or (ruleset_name, "dim"), " ")
        status = prepend_save_warning(status, self.session.save_error)
        title = Text.assemble(" ", (page.location.name, "title"))
        for detail in filter(None, (page.location.act, ruleset_name if page.status else "")):
            extended_title = Text.assemble(title, " · ", (detail, "dim"))
            if extended_title.cell_len + status.cell_len + 2 <= width:
                title = extended_title
        return [render_header_bar(title, status, width)]

    def get_key_hints(self) -> dict[str, str]:
        session = self.session
        if session.is_closed:
            return {}
        if self.accepts_text_input:
            return {"enter": "do it", "up": "pick one", "escape": "back"}
        hints = {"enter": "read on"} if self.page_view.has_next_page else {"enter": "choose", "up": "move"}
        if self.page_view.page_index:
            hints["left"] = "reread"
        if len(session.navigator.levels) > 1 or session.runner.get_decision_for_going_back():
            hints["escape"] = "back"
        return hints | {"examine": "heroes", "log": "journal", "quit": "quit", "help": "rule"}

    def check_action(self, action: str, parameters: tuple[object, ...]) -> bool:
        return action not in ("open_heroes", "open_journal") or bool(self.session.page.team)

    def action_send_key(self, key: str) -> None:
        page_view = self.page_view
        if page_view.page_index and key in PREVIOUS_PAGE_KEYS:
            page_view.page_index -= 1
        elif page_view.has_next_page:
            if key not in (*PREVIOUS_PAGE_KEYS, *BACK_KEYS, "up"):
                page_view.page_index += 1
        elif key in BACK_KEYS and not self.session.navigator.current_menu_level.input_text:
            self._leave_menu(key)
        elif selected_item := self.session.navigator.handle_key(key):
            assert selected_item.action
            self.session.submit_decision(selected_item.action)
            self.show_current_state()

    def _leave_menu(self, key: str) -> None:
        session, navigator = self.session, self.session.navigator
        if session.go_back():
            if session.navigator is not navigator:
                self.show_current_state()
        elif session.is_team_draft_unchanged:
            self._discard_team_draft()
        elif key == "escape":
            self.action_open_game_menu()

    def _discard_team_draft(self) -> None:
        self.session.close_and_delete_team_draft()
        self.show_current_state()

    def action_open_heroes(self) -> None:
        self.app.push_screen(HeroScreen(self.context, self.session))

    def action_open_journal(self) -> None:
        self.app.push_screen(JournalScreen(self.context, self.session))

    def action_open_rule(self) -> None:
        """Open the rulebook at the rule of the highlighted row, or else at the first rule of the page."""
        session, rulebook = self.session, self.services.options.library.rulebook
        item, page = session.navigator.highlighted_item, session.page
        rule_ids = [item.rule if item else "", *(line.rule for line in page.lines + page.result_lines)]
        rule_id = next((rule_id for rule_id in rule_ids if rule_id in rulebook), DEFAULT_RULE_ID)
        context_lines = []
        if item and not self.page_view.has_next_page:
            context_lines = [Text(item.label, "title"), format_menu_item_details(self.styler, item)]
        ruleset_id = session.runner.campaign.content.rules_id
        self.app.push_screen(RulebookScreen(self.context, rule_id, ruleset_id, context_lines))

    def action_open_game_menu(self) -> None:
        """The menu opens on its Back row, because an extra Esc also opens it."""
        session = self.session
        items = [CommandItem("Back to the game", key="b", is_initial=True)]
        if session.is_team_builder:
            warning = "They cannot be got back."
            items.append(
                CommandItem(
                    "Discard these changes", key="d", warning=warning, on_select=self._discard_team_draft
                )
            )
        ruleset_id = session.runner.campaign.content.rules_id
        open_game_menu(self, session, title=session.title, ruleset_id=ruleset_id, extra_items=items)
