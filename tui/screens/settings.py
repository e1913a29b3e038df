"""The settings form."""

from tui.menus.settings import build_settings_menu
from tui.screens.base import ScreenContext
from tui.screens.menu import MenuScreen


class SettingsScreen(MenuScreen):
    def __init__(self, context: ScreenContext) -> None:
        super().__init__(context, lambda: build_settings_menu(context.settings_store))

    def action_send_key(self, key: str) -> None:
        super().action_send_key(key)
        self.show_notice(self.context.settings_store.error_message)
