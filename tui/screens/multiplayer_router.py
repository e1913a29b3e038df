"""Connects a `TableClient` to the app: it reads updates, and shows the screen that the table calls for."""

import asyncio
from collections.abc import Callable

from textual.app import App

from tui.screens.base import BaseScreen, ScreenContext
from tui.screens.title import TitleScreen
from tui.table.client import TableClient
from tui.table.replica import ReplicaSession
lazy from tui.menus.multiplayer_text import format_chat_line
lazy from tui.screens.multiplayer_fight import TableFightScreen
lazy from tui.screens.multiplayer_lobby import ChatDialog, TableResultScreen, TableScreen

TICK_INTERVAL_SECONDS = 0.25
TYPING_INPUT_DELAY_SECONDS = (
    1.5  # so that the rest of a chat line does not act in a fight that has just begun
)


class TableRouter:
    """`reset_screen_stack` replaces every screen with its argument."""

    def __init__(
        self,
        app: App[None],
        context: ScreenContext,
        client: TableClient,
        reset_screen_stack: Callable[[BaseScreen], None],
    ) -> None:
        self._app, self._context, self._client = app, context, client
        self._reset_screen_stack = reset_screen_stack
        self._shown_view: tuple[str, ReplicaSession | None] = ("", None)
        self._shown_chat_count = 0
        self._pending_notice = ""
        self._tick_timer = app.set_interval(TICK_INTERVAL_SECONDS, self._handle_clock_tick, pause=True)
        client.on_change = lambda: app.call_later(self._route_table_update)
        app.run_worker(self._receive_updates())

    def detach_from_table(self) -> None:
        self._client.detach_from_table()
        self._shown_view = ("", None)
        self._tick_timer.pause()

    async def _receive_updates(self) -> None:
        link, loop, readable_event = self._client.link, asyncio.get_running_loop(), asyncio.Event()
        loop.add_reader(link.descriptor, readable_event.set)
        try:
            while not link.is_closed:
                await readable_event.wait()
                readable_event.clear()
                self._client.receive_updates()
        finally:
            loop.remove_reader(link.descriptor)

    def _route_table_update(self) -> None:
        client = self._client
        if (view := (client.code, client.session)) != self._shown_view:
            self._shown_view = view
            self._show_screen_for_table_state()
        for screen in self._app.screen_stack:
            if isinstance(screen, TableFightScreen | TableScreen | ChatDialog | TableResultScreen):
                screen.call_later(screen.handle_multiplayer_update)
        notice, top_screen = client.pop_notice(), self._app.screen
        has_new_chat, self._shown_chat_count = client.chat_count > self._shown_chat_count, client.chat_count
        if has_new_chat and not isinstance(top_screen, TableFightScreen | TableScreen | ChatDialog):
            notice = notice or format_chat_line(client.chat[-1])
        if notice and isinstance(top_screen, BaseScreen):
            top_screen.show_notice(notice)
            top_screen.call_later(top_screen.refresh_view)

    def _show_screen_for_table_state(self) -> None:
        client, previous_screen = self._client, self._app.screen
        screen: BaseScreen
        if client.session:
            screen = TableFightScreen(self._context, client.session, client)
        elif client.code:
            screen = TableScreen(self._context, client, is_lobby=True)
        else:
            screen = TitleScreen(self._context)
        was_typing = isinstance(previous_screen, BaseScreen) and previous_screen.accepts_text_input
        if was_typing and not isinstance(previous_screen, TitleScreen):
            screen.ignore_input_for_seconds(TYPING_INPUT_DELAY_SECONDS)
        self._reset_screen_stack(screen)
        (self._tick_timer.resume if client.code else self._tick_timer.pause)()

    def _handle_clock_tick(self) -> None:
        """Send a heartbeat, and count down on the fight screen or on any screen that covers it."""
        self._client.send_heartbeat_if_due()
        top_screen = self._app.screen
        for screen in self._app.screen_stack:
            if isinstance(screen, TableFightScreen) and isinstance(top_screen, BaseScreen):
                screen.handle_clock_tick()
                notice = "" if top_screen is screen else screen.format_awaiting_player_notice()
                if notice != self._pending_notice and top_screen.notice in ("", self._pending_notice):
                    top_screen.show_notice(notice)
                    top_screen.refresh_view()
                self._pending_notice = notice
