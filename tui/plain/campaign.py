"""A campaign or the team builder in the `--plain` front end."""

from collections.abc import Callable

from engine.campaign.presentation import journal
from engine.campaign.presentation.hero_details import format_hero_details
from engine.presentation.event_text import LogLine
from tui.menus.navigator import CommandItem, MenuNavigator
from tui.menus.saves import build_journal_export_menu
from tui.plain.console import PlainConsole, format_gauge
from tui.session.campaign import CampaignSession
from tui.session.fight import FightSession

CAMPAIGN_HELP_TEMPLATE = """\
Type a row's letter, or # and its number. An empty line takes the default, and `back` goes back.
`again` repeats the page and `status` lists the team. {examine} examines each hero, or the one named after it.
{log} reads the journal's last lines, or `all` after it the whole.{export}
{help} explains the default row's rule; after it, a letter picks another row and words search the rulebook.
{quit} quits. The game saves after each decision, and tells you if that fails."""
RECENT_ENTRY_COUNT = 20


class PlainCampaignConsole(PlainConsole):
    def play_campaign(
        self, campaign_session: CampaignSession, play_fight: Callable[[FightSession], None]
    ) -> None:
        """Return only when the team builder closes. `play_fight` must play a fight to its outcome."""
        campaign_session.reserved_keys = self._settings_store.current.reserved_keys
        campaign_session.load_current_page()
        self._print_lines("Type `help` for the commands.")
        printed_headers: tuple[object, ...] = ()
        while not campaign_session.is_closed:
            if campaign_session.recap:
                self._print_log_lines([LogLine("The story so far"), *campaign_session.recap])
            if campaign_session.runner.is_fighting:
                campaign_session.recap = []
                play_fight(fight_session := campaign_session.open_fight())
                campaign_session.conclude_fight(fight_session)
                continue
            page = campaign_session.page
            self._print_lines(campaign_session.pop_notice())
            self._print_log_lines(page.result_lines)
            self._print_lines(
                *(fact for fact in (str(page.location), page.status) if fact not in printed_headers),
                page.title,
            )
            self._print_log_lines(page.lines)
            printed_headers = str(page.location), page.status
            self._prompt_for_decision(campaign_session)
        self._print_lines(campaign_session.pop_notice())

    def _prompt_for_decision(self, session: CampaignSession) -> None:
        """Read lines until one submits a decision or asks for the page again."""
        navigator, printed_level = session.navigator, None
        while session.navigator is navigator and not session.is_closed:
            if navigator.current_menu_level is not printed_level:
                self._print_menu(navigator)
            printed_level, line = navigator.current_menu_level, self._read_line()
            command, argument = ("", "") if navigator.menu.text_input else self._parse_command(line)
            if line.lower() == "back":
                if session.go_back():
                    continue
                if session.is_team_draft_unchanged:
                    session.close_and_delete_team_draft()
                else:
                    self._print_lines("There is no going back from here.")
            elif command == "again":
                return
            elif not self._handle_info_command(session, command, argument) and (
                selected_item := self._select_item_from_input(navigator, line)
            ):
                assert selected_item.action
                session.submit_decision(selected_item.action)

    def _handle_info_command(self, session: CampaignSession, command: str, argument: str) -> bool:
        """Run `command` if it is one that does not change the campaign, and return whether it is."""
        has_team = bool(session.page.team)
        match command:
            case "quit":
                self._quit_game()
            case "help":
                self._print_help(session, argument)
            case "status" if has_team:
                self._print_team_status(session)
            case "examine" if has_team:
                self._print_hero_details(session, argument)
            case "log" if has_team:
                entries = session.campaign_save.read_journal()
                start_index = 0 if argument == "all" else -RECENT_ENTRY_COUNT
                self._print_log_lines(journal.format_journal_lines(entries[start_index:]))
            case "export" if has_team and not self._services.options.guest:
                self._export_journal(session)
            case _:
                return False
        return True

    def _print_help(self, session: CampaignSession, query: str) -> None:
        self._print_rulebook_entries(session.navigator, session.runner.campaign.content.rules_id, query)
        if not query:
            export_hint = "" if self._services.options.guest else " `export` writes it as Markdown."
            keys = self._settings_store.current.command_keys
            self._print_lines(CAMPAIGN_HELP_TEMPLATE.format(export=export_hint, **keys))

    def _print_team_status(self, session: CampaignSession) -> None:
        self._print_lines(session.page.status)
        for hero in session.page.team:
            facts = filter(None, (*map(format_gauge, hero.gauges), hero.dust))
            self._print_lines(f"  {hero.name}: {', '.join(facts)}")

    def _print_hero_details(self, session: CampaignSession, name_prefix: str) -> None:
        """Print every hero if no name starts with `name_prefix`."""
        campaign = session.runner.campaign
        matching_indexes = [
            hero_index
            for hero_index, hero in enumerate(session.page.team)
            if hero.name.lower().startswith(name_prefix.lower())
        ]
        for hero_index in matching_indexes or campaign.hero_indexes:
            self._print_log_lines(format_hero_details(campaign, hero_index))

    def _export_journal(self, session: CampaignSession) -> None:
        navigator = MenuNavigator(lambda: build_journal_export_menu(self._print_lines, session))
        self._print_menu(navigator)
        selected_item = self._select_item_from_input(navigator, self._read_line())
        if isinstance(selected_item, CommandItem) and selected_item.on_select:
            selected_item.on_select()
