"""Menus that select a file to export or import, or confirm a deletion."""

import os
from collections.abc import Callable
from contextlib import suppress
from functools import partial
from itertools import chain, count, filterfalse
from pathlib import Path

from attrs import frozen

from content.library import ContentError
from engine.campaign.builder.hero_generator import extract_ascii_letters
from engine.presentation.menus import Menu, MenuItem, TextInput
from engine.serialization.converter import join_first_items_and_count_rest
from engine.serialization.player_text_validation import get_player_text_error
from saves.format import SaveError
from tui.menus.callbacks import MessageCallback
from tui.menus.navigator import MAX_INPUT_LENGTH, CommandItem
from tui.text_sanitizing import sanitize_line

MAX_LISTED_FILES = 12


@frozen
class StatusMessage:
    """A result of `wrap_with_status_message`'s `operation`, whose `text` replaces `success_message`."""

    text: str


def wrap_with_status_message(
    show_message: MessageCallback, operation: Callable[[], object], success_message: str
) -> Callable[[], None]:
    """Return a function that calls `operation` and shows `success_message` or the error's first line."""

    def run_operation() -> None:
        try:
            result = operation()
        except (SaveError, ContentError) as error:
            message = join_first_items_and_count_rest(
                [sanitize_line(line) for line in str(error).splitlines()], 1, "; "
            )
            show_message(message[0].upper() + message[1:])
        else:
            show_message(sanitize_line(result.text if isinstance(result, StatusMessage) else success_message))

    return run_operation


def _build_path_input(build_item: Callable[[Path], MenuItem]) -> TextInput:
    def parse_path(text: str) -> MenuItem:
        text = text.strip().strip("'\"")  # as a file manager pastes it
        if error_message := get_player_text_error("a path", text, MAX_INPUT_LENGTH):
            return MenuItem("Use this path", disabled_reason=error_message)
        return build_item(Path(os.path.expanduser(text)))

    return TextInput("Type a path", parse_path)


def _format_path(path: Path) -> str:
    with suppress(OSError):
        path = path.absolute()
    return sanitize_line(str(path).encode(errors="replace").decode())


def build_export_menu(
    show_message: MessageCallback,
    description: str,
    base_name: str,
    *,
    suffix: str,
    write_file: Callable[[Path], object],
) -> Menu:
    """The default is a new file in the working directory, named from the ASCII letters of `base_name`."""
    stem = "-".join(["remnant", *filter(None, map(extract_ascii_letters, base_name.split()))]).lower()[:48]

    def build_path_item(path: Path) -> MenuItem:
        if os.path.isdir(path):
            names = chain([stem], (f"{stem}-{number}" for number in count(2)))
            candidates = (path / f"{name}{suffix}" for name in names)
            path = next(filterfalse(os.path.lexists, candidates))
        label = f"Write {sanitize_line(path.name)}"
        if os.path.lexists(path):
            return MenuItem(label, disabled_reason="it already exists, so choose another name")
        on_select = wrap_with_status_message(
            show_message, partial(write_file, path), f"Exported to {_format_path(path)}"
        )
        return CommandItem(label, detail=_format_path(path), on_select=on_select)

    return Menu(
        f"Export {description}", (build_path_item(Path()),), text_input=_build_path_input(build_path_item)
    )


def build_import_menu(
    show_message: MessageCallback, description: str, *, suffix: str, read_file: Callable[[Path], object]
) -> Menu:
    """List the files in the working directory that have `suffix`, the game's own exports first."""

    def build_path_item(path: Path) -> MenuItem:
        name = Path(_format_path(path)).name
        if not os.path.isfile(path):
            return MenuItem(f"Read {name}", disabled_reason="there is no such file")
        return CommandItem(
            f"Read {name}",
            detail=_format_path(path),
            on_select=wrap_with_status_message(show_message, partial(read_file, path), f"Imported {name}."),
        )

    paths: list[Path] = []
    with suppress(OSError):
        paths = [path for path in Path().iterdir() if path.suffix.lower() == suffix]
    paths.sort(key=lambda path: (not path.name.startswith("remnant-"), path.name))
    return Menu(
        f"Import {description}",
        tuple(map(build_path_item, paths[:MAX_LISTED_FILES])),
        text_input=_build_path_input(build_path_item),
    )


def build_delete_menu_item(
    show_message: MessageCallback, name: str, on_delete: Callable[[], object], *, recovery_hint: str = ""
) -> MenuItem:
    """`recovery_hint` says how to undo the deletion, if that is possible."""
    on_select = wrap_with_status_message(show_message, on_delete, f"Deleted {name}. {recovery_hint}".strip())
    items = (
        CommandItem("Keep it", key="n"),
        CommandItem("Delete it", key="y", detail=recovery_hint, on_select=on_select),
    )
    title = f"Delete {name}?" if recovery_hint else f"Delete {name} for good?"
    return MenuItem("Delete…", key="d", open_submenu=partial(Menu, title, items, is_confirmation=True))
