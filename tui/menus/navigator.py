"""Keyboard navigation of nested menus, independent of any front end."""

from collections.abc import Callable, Collection, Mapping
from functools import partial

from attrs import define, evolve, frozen

from engine.grid.bitboard import Square, decode_square, encode_square
from engine.presentation.menus import Menu, MenuItem
lazy from engine.grid.board import Board
lazy from engine.offers import assign_hotkeys

MAX_INPUT_LENGTH = 240
PAGE_ROW_COUNT = 8
CURSOR_OFFSETS = frozendict(
    {
        "up": (0, -1),
        "down": (0, 1),
        "left": (-1, 0),
        "right": (1, 0),
        "home": (-1, -1),
        "end": (-1, 1),
        "pageup": (1, -1),
        "pagedown": (1, 1),
        **{str(digit): ((digit - 1) % 3 - 1, 1 - (digit - 1) // 3) for digit in (1, 2, 3, 4, 6, 7, 8, 9)},
    }
)


@frozen
class CommandItem(MenuItem):
    """A row that runs a callback instead of an action. `on_cycle` receives -1 for left and 1 for right."""

    on_select: Callable[[], object] | None = None
    on_cycle: Callable[[int], object] | None = None


def build_cycling_choice_menu_item[T](
    label: str,
    key: str,
    labels: Mapping[T, str],
    *,
    value: T,
    on_change: Callable[[T], object],
    descriptions: Mapping[T, str] | None = None,
    detail: str = "",
) -> CommandItem:
    """Build a row that shows `value`. Left and right cycle through `labels`, and selecting it lists them."""
    values, details = list(labels), descriptions or {}
    index = values.index(value) if value in labels else 0

    def build_choices_menu() -> Menu:
        items = [
            CommandItem(
                name,
                detail=details.get(choice, ""),
                on_select=partial(on_change, choice),
                is_initial=choice == value,
            )
            for choice, name in labels.items()
        ]
        return Menu(label, assign_hotkeys(items))

    return CommandItem(
        label,
        key=key,
        outcome=labels.get(value, str(value)),
        detail=details.get(value) or detail,
        open_submenu=build_choices_menu,
        on_cycle=lambda delta: on_change(values[(index + delta) % len(values)]),
    )


def move_cursor(board: Board, square: Square, key: str) -> Square:
    """Return the square that the arrow or keypad digit `key` leads to from `square`, within `board`."""
    (x, y), (delta_x, delta_y) = decode_square(square), CURSOR_OFFSETS[key]
    return encode_square(
        min(max(x + delta_x, 0), board.width - 1), min(max(y + delta_y, 0), board.height - 1)
    )


@define
class MenuLevel:
    """One open menu. When `cursor` or `input_text` is set, it takes priority over `selected_index`."""

    menu: Menu
    selected_index: int = 0
    cursor: Square | None = None
    input_text: str = ""


class MenuNavigator:
    """`build_menu` builds the root menu. Rows may not use `reserved_keys`. A square picker needs `board`.

    `prepare_menu` transforms each menu before it is opened.
    """

    def __init__(
        self,
        build_menu: Callable[[], Menu],
        board: Board | None = None,
        reserved_keys: Collection[str] = (),
        *,
        prepare_menu: Callable[[Menu], Menu] = lambda menu: menu,
    ) -> None:
        self._prepare_menu = prepare_menu
        self._build_menu, self._board, self._reserved_keys = build_menu, board, reserved_keys
        self.levels: list[MenuLevel] = []
        self.column_stride = 1  # the rows that left and right skip; set by the view that lays out columns
        self._push_menu(build_menu())

    @property
    def current_menu_level(self) -> MenuLevel:
        return self.levels[-1]

    @property
    def menu(self) -> Menu:
        return self.current_menu_level.menu

    @property
    def item_for_cursor_or_text(self) -> MenuItem | None:
        """The item for the cursor's square or the typed text, if there is either."""
        level, menu = self.current_menu_level, self.menu
        if menu.square_picker and level.cursor is not None:
            return menu.square_picker.build_item(level.cursor)
        return menu.text_input.build_item(level.input_text) if menu.text_input and level.input_text else None

    @property
    def highlighted_item(self) -> MenuItem | None:
        options = self.menu.options
        return self.item_for_cursor_or_text or (
            options[self.current_menu_level.selected_index] if options else None
        )

    def rebuild_root_menu(self) -> None:
        """Close all submenus and rebuild the root menu, keeping its selected index."""
        index, self.levels = self.levels[0].selected_index, []
        self._push_menu(self._build_menu())
        self.current_menu_level.selected_index = max(0, min(index, len(self.menu.options) - 1))

    def restore_open_submenus(self, previous: MenuNavigator) -> bool:
        """Repeat the path of `previous` from the root, and return whether each of its rows still exists.

        A row is identified by its label and target. The square cursor and the typed text are kept, and so is
        a menu that is already open above the root.
        """
        for depth, old_level in enumerate(previous.levels):
            if depth == len(self.levels):
                self.select_menu_item(self.highlighted_item)
            if depth == len(self.levels) or (depth and self.levels[depth].menu.title != old_level.menu.title):
                del self.levels[depth:]
                return False
            level = self.levels[depth]
            level.cursor, level.input_text = old_level.cursor, old_level.input_text
            identities = [(item.label, item.target) for item in level.menu.options]
            for old_item in old_level.menu.options[old_level.selected_index :][:1]:
                if (old_item.label, old_item.target) in identities:
                    level.selected_index = identities.index((old_item.label, old_item.target))
                elif level.cursor is None:
                    del self.levels[depth + 1 :]
                    return False
        return True

    def open_menu_above_root(self, menu: Menu) -> None:
        """Close all submenus and open `menu` directly above the root menu."""
        del self.levels[1:]
        self._push_menu(menu)

    def replace_highlighted_item(self, item: MenuItem) -> None:
        """Show `item` in place of the highlighted row, with that row's key and layout."""
        level, items = self.current_menu_level, list(self.menu.options)
        old_item = items[level.selected_index]
        items[level.selected_index] = evolve(item, key=old_item.key, is_compact=old_item.is_compact)
        self.levels[-1] = evolve(level, menu=self._prepare_menu(evolve(self.menu, options=tuple(items))))

    def _push_menu(self, menu: Menu) -> None:
        items = self._prepare_menu(menu).options
        if any(item.key in self._reserved_keys for item in items):
            placeholders = [MenuItem("", key=key) for key in self._reserved_keys]
            unreserved_items = [
                evolve(item, key="") if item.key in self._reserved_keys else item for item in items
            ]
            items = assign_hotkeys(placeholders + unreserved_items)[len(placeholders) :]
        items = tuple(sorted(items, key=lambda item: item.is_compact))
        initial_indexes = [index for index, item in enumerate(items) if item.is_initial]
        enabled_indexes = [index for index, item in enumerate(items) if not item.disabled_reason]
        cursor = menu.square_picker.start if menu.square_picker and not enabled_indexes else None
        self.levels.append(
            MenuLevel(evolve(menu, options=items), (initial_indexes or enabled_indexes or [0])[0], cursor)
        )

    def go_back(self) -> bool:
        if self.current_menu_level.input_text:
            self.current_menu_level.input_text = ""
        elif len(self.levels) > 1:
            self.levels.pop()
        else:
            return False
        return True

    def select_menu_item(self, item: MenuItem | None) -> MenuItem | None:
        """Open the submenu of `item`, or return `item` if it has none. A disabled item does neither."""
        if item is None or item.disabled_reason:
            return None
        if item.open_submenu and not item.action:
            self._push_menu(item.open_submenu())
            return None
        return item

    def handle_key(self, key: str) -> MenuItem | None:
        """Handle a character or a key name, and return the item to execute if `key` selected one."""
        level, menu = self.current_menu_level, self.menu
        if key == "enter":
            return self.select_menu_item(self.highlighted_item)
        if key == "backspace" and level.input_text:
            level.input_text = level.input_text[:-1]
        elif key in ("escape", "backspace"):
            self.go_back()
        elif menu.text_input and len(key) == 1:
            level.input_text = (level.input_text + key).lstrip()[:MAX_INPUT_LENGTH]
        elif menu.square_picker and self._board and key in CURSOR_OFFSETS:
            if level.cursor is None:
                # The cursor starts at the square of a row that the player has moved to.
                item = self.highlighted_item if level.selected_index else None
                square = item.approach_square if item else None
                level.cursor = menu.square_picker.start if square is None else square
            level.cursor = move_cursor(self._board, level.cursor, key)
        elif len(key) == 1:
            return (
                self.select_menu_item(self.highlighted_item)
                if self.highlight_item_with_hotkey(key.lower())
                else None
            )
        elif menu.options:
            self._handle_navigation_key(key)
        return None

    def highlight_item_with_hotkey(self, key: str) -> bool:
        """Highlight the row whose hotkey is `key`, and return whether there is one."""
        for index, item in enumerate(self.menu.options):
            if item.key == key:
                self.current_menu_level.selected_index, self.current_menu_level.cursor = index, None
                return True
        return False

    def _handle_navigation_key(self, key: str) -> None:
        level, items = self.current_menu_level, self.menu.options
        item, last_index = items[level.selected_index], len(items) - 1
        if key in ("left", "right"):
            delta = 1 if key == "right" else -1
            if isinstance(item, CommandItem) and item.on_cycle:
                item.on_cycle(delta)
                self._rebuild_open_menus()
            elif (
                item.is_compact
                and (new_index := min(last_index, level.selected_index + delta * self.column_stride)) >= 0
                and items[new_index].is_compact
            ):
                level.selected_index = new_index
        elif step := {"down": 1, "tab": 1, "up": -1, "shift+tab": -1}.get(key):
            if level.cursor is None and not level.input_text:
                level.selected_index = (level.selected_index + step) % len(items)
            level.cursor, level.input_text = None, ""
        elif jump := {
            "pagedown": PAGE_ROW_COUNT,
            "pageup": -PAGE_ROW_COUNT,
            "end": last_index,
            "home": -last_index,
        }.get(key):
            level.selected_index = min(last_index, max(0, level.selected_index + jump))

    def run_command(self, command: CommandItem) -> None:
        """Run `command`, go back to the nearest menu with a cycling row or else the root, and rebuild it."""
        if command.on_select:
            command.on_select()
        while len(self.levels) > 1:
            self.levels.pop()
            if any(isinstance(item, CommandItem) and item.on_cycle for item in self.menu.options):
                break
        self._rebuild_open_menus()

    def _rebuild_open_menus(self) -> None:
        selected_indexes = [level.selected_index for level in self.levels]
        self.rebuild_root_menu()
        for index in selected_indexes[1:]:
            self.select_menu_item(self.highlighted_item)
            self.current_menu_level.selected_index = min(index, len(self.menu.options) - 1)
