"""The `--plain` front end's main loop: the title, form, result and replay menus."""

from collections.abc import Callable
from contextlib import suppress
from functools import partial

from content.library import ContentError
from engine.presentation.menus import Menu
from saves.format import SaveError
from tui.menus.navigator import MenuNavigator
from tui.menus.replay import build_replay_controls_menu
from tui.menus.result import build_result_menu
from tui.menus.saves import build_saved_games_menu
from tui.menus.settings import build_settings_menu
from tui.menus.skirmish_setup import SkirmishForm
from tui.menus.teams import build_teams_menu
from tui.menus.title import build_title_menu
from tui.plain.campaign import PlainCampaignConsole
from tui.plain.console import PlainConsole, QuitError
from tui.plain.fight import PlainFightConsole
from tui.session.campaign import CampaignSession, GameSession
from tui.session.fight import FightSession
from tui.session.replay import ReplayCursor
from tui.session.services import GameServices
from tui.session.settings import SettingsStore
lazy from tui.plain.multiplayer_table import PlainTableConsole


class PlainApp(PlainConsole):
    def __init__(self, services: GameServices, input_history: list[str]) -> None:
        settings_store = SettingsStore(services.store.root)
        settings_store.on_change = lambda: self._print_lines(settings_store.error_message)
        super().__init__(services, settings_store, input_history)
        self._fight_console = PlainFightConsole(services, settings_store, input_history)
        self._campaign_console = PlainCampaignConsole(services, settings_store, input_history)
        self._next_session: GameSession | None = None

    def run_main_loop(self, initial_target: GameSession | ReplayCursor | None) -> None:
        """Start at `initial_target`, or at the title menu. Only the latter leads to result menus."""
        self._print_lines(self._settings_store.error_message)
        with suppress(QuitError):
            if initial_target is None:
                self._run_menu_loop(self._build_title_menu)
            elif isinstance(initial_target, ReplayCursor):
                self._open_replay(lambda: initial_target)
            else:
                self._next_session = initial_target
            while session := self._next_session:
                self._next_session = None
                if isinstance(session, CampaignSession):
                    self._campaign_console.play_campaign(session, self._fight_console.play_fight)
                    self._run_menu_loop(self._build_teams_menu)
                    self._run_menu_loop(self._build_title_menu)
                else:
                    self._fight_console.play_fight(session)
                    if initial_target is None:
                        self._run_menu_loop(partial(self._build_result_menu, session))

    def _open_game(self, create_session: Callable[[], GameSession]) -> None:
        try:
            self._next_session = create_session()
        except (ContentError, SaveError) as error:
            self._print_lines(str(error))

    def _open_replay(self, create_cursor: Callable[[], ReplayCursor]) -> None:
        try:
            cursor = create_cursor()
        except SaveError as error:
            self._print_lines(str(error))
            return
        self._print_lines(cursor.notice)
        self._print_log_lines(cursor.session.log)
        self._run_menu_loop(
            lambda: build_replay_controls_menu(
                self._services, cursor, open_game=self._open_game, show_message=self._print_lines
            )
        )

    def _build_title_menu(self) -> Menu:
        services = self._services
        build_saves_menu = partial(build_saved_games_menu, services, self._open_game, self._print_lines)
        return build_title_menu(
            services,
            {
                "setup": lambda: self._run_menu_loop(SkirmishForm(services, self._open_game).build_menu),
                "teams": partial(self._run_menu_loop, self._build_teams_menu),
                "saves": partial(self._run_menu_loop, build_saves_menu),
                "settings": partial(self._run_menu_loop, partial(build_settings_menu, self._settings_store)),
                "quit": self._quit_game,
            },
            open_game=self._open_game,
            open_replay=self._open_replay,
            show_table=self._play_at_table,
            title="Remnant Tactics, an unofficial RWBY fan work",
        )

    def _play_at_table(self) -> None:
        if client := self._services.options.table_client:
            PlainTableConsole(
                self._services, self._settings_store, self._input_history, client
            ).play_at_table()

    def _build_teams_menu(self) -> Menu:
        return build_teams_menu(self._services, self._open_game, self._print_lines)

    def _build_result_menu(self, session: FightSession) -> Menu:
        return build_result_menu(
            self._services,
            session,
            open_game=self._open_game,
            open_replay=self._open_replay,
            quit_game=self._quit_game,
            title="What now?",
            is_quit_first=True,
        )

    def _run_menu_loop(self, build_menu: Callable[[], Menu]) -> None:
        """Return when a command opens a game, or when the player goes back from the root menu."""
        navigator = MenuNavigator(build_menu)
        while self._next_session is None:
            self._print_menu(navigator)
            if not self._handle_menu_input_line(navigator, self._read_line()):
                return
