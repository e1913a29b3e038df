"""`remnant map`: preview a map or an encounter, once or whenever a pack is saved."""

import time
from argparse import Namespace
from collections.abc import Iterator

from rich.console import Console
from rich.text import Text

from content.library import ContentError, ContentSources
from content.loading import packs
from content.loading.toml_reader import list_pack_paths
from engine.setup.skirmish_config import SkirmishConfig
from saves.store import get_data_directory
from tui.cli.arguments import load_library_from_args
from tui.lab.map_preview import render_map_or_encounter_preview
from tui.theme.ascii_fallback import convert_to_ascii, is_terminal_ascii_only

POLL_INTERVAL_SECONDS = 0.2
type FileStamps = dict[str, tuple[int, int]]  # the modification time and size, by path


def run_map_command(args: Namespace) -> int:
    console, config = Console(highlight=False), SkirmishConfig(args.rules, args.seed, team=args.team)
    if not args.watch:
        _print_lines(
            console,
            render_map_or_encounter_preview(load_library_from_args(args), args.id, config),
            args.ascii,
        )
        return 0
    sources = ContentSources(get_data_directory(), tuple(args.pack))
    preview: list[Text] = []
    with console.screen():
        for _ in _poll_pack_and_terminal_changes(sources, console):
            try:
                library = packs.load_library(sources, strict=True)
                errors = list(library.skipped_pack_messages)
                preview = render_map_or_encounter_preview(library, args.id, config)
            except ContentError as error:
                errors = str(error).splitlines()
            console.clear()
            _print_lines(console, _build_map_preview_screen(console, preview, errors), args.ascii)
    return 0


def _build_map_preview_screen(console: Console, preview: list[Text], errors: list[str]) -> list[Text]:
    """Return a status line, `errors` and `preview`, cut to the height of a terminal."""
    status = f"{time.strftime('%X')} " + ("Not loaded" if errors else "Loaded")
    lines = [
        Text(f"{status}. Save a pack to redraw; Ctrl+C stops.", "dim"),
        *(Text(message, "red") for message in errors),
        *([Text("The last valid version:", "dim")] if errors and preview else []),
        *preview,
    ]
    rows = [row for line in lines for row in line.wrap(console, console.width)]
    if console.is_terminal and len(rows) >= console.height:
        shown_count = max(1, console.height - 2)
        return [
            *rows[:shown_count],
            Text(f"{len(rows) - shown_count} more lines: enlarge the window.", "dim"),
        ]
    return rows


def _print_lines(console: Console, lines: list[Text], ascii_only: bool) -> None:
    for line in lines:
        if ascii_only or is_terminal_ascii_only():
            line = line.copy()
            line.plain = convert_to_ascii(line.plain)
        is_grid_row = bool(line.no_wrap)
        console.print(line, no_wrap=is_grid_row, soft_wrap=is_grid_row and not console.is_terminal)


def _read_file_change_stamps(sources: ContentSources) -> FileStamps:
    stamps = {}
    for pack_path in (*packs.list_installed_packs(sources.data_directory), *sources.pack_paths):
        for path in list_pack_paths(pack_path):
            try:
                status = path.stat()
            except OSError:  # an editor may replace a file by renaming another over it
                continue
            if ".toml" in path.name.lower() or path == pack_path:
                stamps[str(path)] = status.st_mtime_ns, status.st_size
    return stamps


def _poll_pack_and_terminal_changes(sources: ContentSources, console: Console) -> Iterator[None]:
    """Yield at once, and then whenever a pack's files or the terminal's size have changed.

    It polls, because file notifications miss network drives, containers' mounts and WSL's Windows drives.
    """
    previous_state = None
    while True:
        if (state := (_read_file_change_stamps(sources), console.size)) != previous_state:
            previous_state = state
            yield
        time.sleep(POLL_INTERVAL_SECONDS)
