"""Menus as data. A ruleset builds them in stages; any front end can show them."""

from collections.abc import Callable

from attrs import field, fields, frozen

from engine.grid.bitboard import Square, SquareMask
from engine.model.actions import Action, ActionPreview

# Front ends reserve these keys in every menu, and the digits for targets in a turn's root menu.
RESERVED_KEYS = frozenset("oquvwxz")


@frozen
class MenuItem(ActionPreview):
    """A menu row. Selecting it applies `action` or calls `open_submenu`, unless `disabled_reason` is set.

    At 80 columns a row fits about 20 characters of `label`, the `odds`, and 18 of `outcome`. `cost`, `detail`
    and `warning` are shown for the highlighted row, and its `target`, `squares` and `approach_square` are
    highlighted on the map. `is_compact` rows may share a line. A menu opens on its `is_initial` row.
    An `is_reference` row only informs: its `disabled_reason` is a summary, and `detail` the full text.
    """

    key: str = ""
    disabled_reason: str | None = field(default=None, kw_only=True)
    action: Action | None = field(default=None, kw_only=True)
    open_submenu: Callable[[], Menu] | None = field(default=None, kw_only=True)
    is_compact: bool = field(default=False, kw_only=True)
    is_reference: bool = field(default=False, kw_only=True)


def build_menu_item(
    preview: ActionPreview,
    action: Action,
    *,
    key: str = "",
    disabled_reason: str | None = None,
    is_compact: bool = False,
) -> MenuItem:
    """Return the row that displays `preview` and performs `action`."""
    values = {attribute.name: getattr(preview, attribute.name) for attribute in fields(ActionPreview)}
    return MenuItem(**values, key=key, disabled_reason=disabled_reason, action=action, is_compact=is_compact)


@frozen
class SquarePicker:
    """Square selection with a cursor. `free_squares` have no extra cost; `costly_squares` do."""

    start: Square
    free_squares: SquareMask
    build_item: Callable[[Square], MenuItem]
    costly_squares: SquareMask = 0


@frozen
class TextInput:
    prompt: str
    build_item: Callable[[str], MenuItem]


@frozen
class Menu:
    """With a `square_picker` or `text_input`, `options` are the named alternatives shown beside it."""

    title: str
    options: tuple[MenuItem, ...]
    square_picker: SquarePicker | None = None
    text_input: TextInput | None = None
    is_confirmation: bool = False  # a front end must not let a held key answer it
