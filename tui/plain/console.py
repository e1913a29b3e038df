"""The base of the `--plain` front end: printing menus, and parsing input lines as selections."""

import sys
from collections.abc import Callable, Iterable
from contextlib import suppress
from functools import partial

from attrs import evolve

from engine.dice.rolls import format_percent
from engine.grid.bitboard import Square, encode_square, format_coordinates
from engine.model.state import FightState
from engine.presentation.event_text import LogLine
from engine.presentation.menus import Menu, MenuItem
from engine.presentation.presenter import Gauge
from tui.menus import help_text
from tui.menus.navigator import MAX_INPUT_LENGTH, CommandItem, MenuNavigator
from tui.session.services import GameServices
from tui.session.settings import SettingsStore
from tui.text_sanitizing import sanitize_line
from tui.theme.ascii_fallback import convert_to_ascii

MAX_RULEBOOK_ENTRIES = 5


class QuitError(Exception):
    """Raised to leave the main loop."""


def parse_coordinates(fight: FightState, text: str) -> Square | None:
    """Parse `text` as a 1-based `COLUMN,ROW`. Return None if it is malformed or off the board."""
    with suppress(ValueError):
        x, y = (int(part) - 1 for part in text.split(","))
        if 0 <= x < fight.board.width and 0 <= y < fight.board.height:
            return encode_square(x, y)
    return None


def format_gauge(gauge: Gauge) -> str:
    empty_label = gauge.empty_label if gauge.value <= 0 else ""
    return f"{gauge.name} {gauge.value}/{gauge.maximum} {empty_label}".strip()


def _format_menu_item(item: MenuItem) -> str:
    if item.is_reference:
        return f"{item.label}: {item.detail}"
    if item.disabled_reason:
        return f"{item.label}: unavailable, {item.disabled_reason}"
    odds = "" if item.odds is None else format_percent(item.odds)
    approach = "" if item.approach_square is None else f"at {format_coordinates(item.approach_square)}"
    is_outcome_repeated = item.outcome in (item.cost, *item.detail.split("; "))
    outcome = "" if is_outcome_repeated else item.outcome
    facts = (odds, outcome, item.cost, approach, *item.badges, item.detail, item.warning)
    return ": ".join(filter(None, (item.label, "; ".join(filter(None, facts)))))


class PlainConsole:
    """End of input raises `QuitError`. Each line read is appended to `input_history`, for a crash report."""

    def __init__(
        self, services: GameServices, settings_store: SettingsStore, input_history: list[str]
    ) -> None:
        self._services, self._settings_store, self._input_history = services, settings_store, input_history

    def _print_lines(self, *lines: str) -> None:
        settings = self._settings_store.current
        for line in filter(None, lines):
            text = settings.convert_distance_units(line, self._services.protected_names)
            self._print_verbatim_line(text.replace("…", "...").replace(" · ", ", "))

    def _print_verbatim_line(self, text: str) -> None:
        is_ascii_only = self._settings_store.current.ascii or self._services.options.ascii
        print(convert_to_ascii(text) if is_ascii_only else text, flush=True)

    def _print_log_lines(self, lines: Iterable[LogLine]) -> None:
        self._print_lines(*(line.text for line in lines))

    def _parse_command(self, line: str) -> tuple[str, str]:
        """Return the command that the first word of `line` names or is bound to, and the rest of `line`."""
        word, _, argument = line.partition(" ")
        return self._settings_store.current.find_command_for_key(word) or word.lower(), argument

    def _handle_multiplayer_update(self) -> None:
        """Called repeatedly while a player at a table has yet to enter a line."""

    def _read_line(self, prompt: str = "> ") -> str:
        client = self._services.options.table_client
        try:
            print(prompt, end="", flush=True)  # on a terminal, input() would write its prompt to stderr
            self._handle_multiplayer_update()
            while client and client.code and not client.wait_for_input(sys.stdin):
                self._handle_multiplayer_update()
            self._input_history.append(sanitize_line(input().lstrip("\ufeff")))
        except EOFError, KeyboardInterrupt:
            print()
            raise QuitError from None
        return self._input_history[-1]

    def _quit_game(self) -> None:
        raise QuitError

    def _handle_menu_input_line(self, navigator: MenuNavigator, line: str) -> bool:
        """Navigate or run a command. Return False if `line` goes back from the root menu."""
        if line.lower() == "back" and len(navigator.levels) == 1:
            return False
        if line.lower() == "q" and not navigator.menu.text_input:
            self._quit_game()
        if isinstance(selected_item := self._select_item_from_input(navigator, line), CommandItem):
            navigator.run_command(selected_item)
        return True

    def _print_menu(
        self, navigator: MenuNavigator, format_forecast: Callable[[MenuItem], str] = lambda item: ""
    ) -> None:
        menu = navigator.menu
        self._print_lines(menu.title)
        for index, item in enumerate(menu.options):
            key = item.key if item.key and not menu.text_input else f"#{index + 1}"
            suffix = " (default)" if index == navigator.current_menu_level.selected_index else ""
            forecast = f"; {text}" if (text := format_forecast(item)) else ""
            self._print_lines(f"  {key} {_format_menu_item(item)}{forecast}{suffix}")
        if menu.square_picker:
            self._print_lines(
                f"  Or a square as COLUMN,ROW, starting from {format_coordinates(menu.square_picker.start)}"
            )
        if menu.text_input:
            self._print_lines(f"  Or type it. {menu.text_input.prompt}")

    def _select_item_from_input(
        self, navigator: MenuNavigator, line: str, fight: FightState | None = None
    ) -> MenuItem | None:
        """Return the item that `line` selects. Return None if it navigates, or after printing an error."""
        menu, word = navigator.menu, line.lower()
        items_by_number = {f"#{number}": item for number, item in enumerate(menu.options, 1)}
        if word == "back":
            navigator.go_back()
            return None
        if not line:
            item = navigator.highlighted_item
        elif word in items_by_number:
            item = items_by_number[word]
        elif menu.text_input:
            item = menu.text_input.build_item(line[:MAX_INPUT_LENGTH])
        elif fight and menu.square_picker and (square := parse_coordinates(fight, line)) is not None:
            item = menu.square_picker.build_item(square)
            if not item.disabled_reason and item.action:  # confirm it, to print its cost and odds first
                item = MenuItem(
                    "",
                    open_submenu=partial(
                        Menu, f"Square {format_coordinates(square)}", (evolve(item, key="y"),)
                    ),
                )
        else:
            item = next((item for item in menu.options if item.key == word), None)
        if item is None:
            help_hint = " `help` lists the commands." if fight else ""
            self._print_lines(f"That is not one of the choices.{help_hint}")
        elif item.disabled_reason:
            self._print_lines(_format_menu_item(item))
        elif item in menu.options:
            navigator.current_menu_level.selected_index = menu.options.index(item)
        return navigator.select_menu_item(item)

    def _print_rulebook_entries(self, navigator: MenuNavigator, ruleset_id: str, query: str) -> None:
        library = self._services.options.library
        item = (
            next((item for item in navigator.menu.options if item.key == query), None)
            if query
            else navigator.highlighted_item
        )
        rule_ids = [item.rule] if item else help_text.search_rulebook(library, query, ruleset_id)
        entries = [library.rulebook[rule] for rule in rule_ids if rule in library.rulebook]
        for entry in entries[:MAX_RULEBOOK_ENTRIES]:
            self._print_lines(
                entry.name,
                *(
                    f"  {help_text.RULE_SOURCE_LABELS[source]}: {text}"
                    for source, text in help_text.list_rulebook_entry_sections(entry)
                ),
            )
        if query and not entries:
            self._print_lines("No rule has all of those words.")
        elif entries[MAX_RULEBOOK_ENTRIES:]:
            self._print_lines("Also: " + ", ".join(entry.name for entry in entries[MAX_RULEBOOK_ENTRIES:]))
