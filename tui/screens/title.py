"""The title screen."""

from rich.text import Text
from textual.app import ComposeResult
from textual.binding import Binding
from textual.containers import Center

from engine.presentation.menus import Menu
from engine.ruleset_summaries import RULESET_SUMMARIES
from tui.menus.title import build_title_menu
from tui.screens.base import ScreenContext
from tui.screens.bindings import ARROW_KEYS, build_command_key_binding
from tui.screens.menu import MenuScreen
from tui.widgets.canvas import Canvas
lazy from tui.screens.help import HelpScreen, RulebookScreen
lazy from tui.screens.messages import ShowLab
lazy from tui.screens.saves import SavesScreen
lazy from tui.screens.settings import SettingsScreen
lazy from tui.screens.skirmish_setup import SkirmishSetupScreen
lazy from tui.screens.teams import TeamsScreen

LOGO = """\
████▄  █████ █▄   ▄█ █▄   █  ▄███▄  █▄   █ ███████
█   █  █     ██▄ ▄██ ██▄  █ █▀   ▀█ ██▄  █    █
████▀  ████  █ ▀█▀ █ █ ▀█▄█ ███████ █ ▀█▄█    █
█  ▀█▄ █████ █     █ █   ▀█ █     █ █   ▀█    █"""
ASCII_LOGO = r""" ___  ___  __  __  _  _    _    _  _  _____
| _ \| __||  \/  || \| |  /_\  | \| ||_   _|
|   /| _| | |\/| || .` | / _ \ | .` |  | |
|_|_\|___||_|  |_||_|\_|/_/ \_\|_|\_|  |_|"""


class TitleScreen(MenuScreen):
    BINDINGS = [build_command_key_binding("help", "open_help"), Binding("q", "send_key('q')")]
    RESERVED_COMMANDS = (*ARROW_KEYS, "help")

    def __init__(self, context: ScreenContext) -> None:
        super().__init__(context, self._build_menu, min_title_depth=2)
        options = self.services.options
        self.notice = options.title_notice
        if not options.guest and (skipped_pack_messages := options.library.skipped_pack_messages):
            self.notice = f"The game {skipped_pack_messages[0]}"

    def _build_menu(self) -> Menu:
        app, context = self.app, self.context
        return build_title_menu(
            self.services,
            {
                "setup": lambda: app.push_screen(SkirmishSetupScreen(context)),
                "teams": lambda: app.push_screen(TeamsScreen(context)),
                "saves": lambda: app.push_screen(SavesScreen(context)),
                "lab": lambda: app.post_message(ShowLab()),
                "help": self.action_open_help,
                "rulebook": lambda: app.push_screen(RulebookScreen(context)),
                "settings": lambda: app.push_screen(SettingsScreen(context)),
                "quit": app.exit,
            },
            open_game=self.open_game,
            open_replay=self.open_replay,
        )

    def compose_content(self) -> ComposeResult:
        yield Canvas(self.styler, self._render_banner, id="banner")
        yield Center(self.menu_panel, classes="tall" if self.services.options.table_client else "")
        yield Canvas(self.styler, self._render_credits, id="credits")

    def get_key_hints(self) -> dict[str, str]:
        if len(self.navigator.levels) > 1:
            return super().get_key_hints()
        quit_hints = {} if "q" in self.reserved_keys else {"q": "quit"}
        return {"enter": "choose", "up": "move", **quit_hints}

    def action_open_help(self) -> None:
        self.app.push_screen(HelpScreen(self.context))

    def action_go_back(self) -> None:
        """Do nothing: this is the first screen on the stack."""

    def on_screen_resume(self) -> None:
        if len(self.navigator.levels) == 1:
            self.navigator.rebuild_root_menu()

    def _render_banner(self, width: int, height: int) -> list[Text]:
        rows = (ASCII_LOGO if self.context.ascii_only else LOGO).splitlines()
        indent = " " * ((width - max(map(len, rows))) // 2)
        lines = [Text(indent + row, "foe") for row in rows]
        lines += [Text("T  A  C  T  I  C  S".center(width), "title"), Text()]
        return [Text()] * (height - len(lines)) + lines

    def _render_credits(self, width: int, height: int) -> list[Text]:
        if error_message := self.context.settings_store.error_message:
            return self.styler.wrap_text(Text(error_message, "loud"), width)
        authors = " · ".join(f"{ruleset.name} by {ruleset.author}" for ruleset in RULESET_SUMMARIES.values())
        return [Text(line.center(width), "dim") for line in ("An unofficial RWBY fan work", authors)]
