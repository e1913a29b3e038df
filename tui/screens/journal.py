"""A campaign's journal."""

from collections.abc import Iterable
from functools import partial
from itertools import groupby

from rich.text import Text
from textual.actions import SkipAction
from textual.binding import Binding

from engine.campaign.presentation.journal import format_journal_lines
from engine.campaign.state import JournalEntry
from tui.menus.saves import build_journal_export_menu
from tui.screens.base import ScreenContext
from tui.screens.bindings import build_command_key_binding
from tui.screens.menu import MenuDialog
from tui.screens.read_only_page import ReaderScreen
from tui.session.campaign import CampaignSession
from tui.widgets.line_layout import justify_left_right, render_divider
from tui.widgets.text_layout import build_text_blocks, flatten_text_blocks

HEADING_ROLES = frozendict({"loud": "loud", "heading": "title"})


def _has_scene_entry(entries: list[JournalEntry]) -> bool:
    return any(entry.kind == "scene" for entry in entries)


def _split_journal_chapters(entries: Iterable[JournalEntry]) -> list[list[JournalEntry]]:
    """Split `entries` before each act or mission, so that every chapter has a scene."""
    chapters: list[list[JournalEntry]] = [[]]
    for entry in entries:
        if entry.kind in ("act", "mission") and _has_scene_entry(chapters[-1]):
            chapters.append([])
        chapters[-1].append(entry)
    if len(chapters) > 1 and not _has_scene_entry(chapters[-1]):
        chapters[-2:] = [chapters[-2] + chapters[-1]]
    return chapters


class JournalScreen(ReaderScreen):
    """Each chapter is one section, so that a long journal opens quickly. It opens at its last line."""

    BINDINGS = [
        Binding("left", "change_chapter(-1)", key_display="←→"),
        Binding("right", "change_chapter(1)"),
        Binding("up", "scroll_past_top", key_display="↑↓", priority=True),
        Binding("pageup", "page_past_top", key_display="PgUp PgDn", priority=True),
        Binding("down,pagedown,space", "scroll_past_bottom", priority=True),
        Binding("e", "export"),
        build_command_key_binding("log", "go_back"),
    ]

    def __init__(self, context: ScreenContext, session: CampaignSession) -> None:
        super().__init__(context, session)
        self._chapters = _split_journal_chapters(session.campaign_save.read_journal())
        self.section_index = len(self._chapters) - 1

    def on_mount(self) -> None:
        self.body.action_scroll_end()

    def get_key_hints(self) -> dict[str, str]:
        return {
            "up": "scroll",
            "pageup": "page",
            "left": "chapter",
            "e": "export as Markdown",
            "escape": "back",
        }

    def check_action(self, action: str, parameters: tuple[object, ...]) -> bool:
        return action != "export" or not self.services.options.guest

    def action_change_chapter(self, delta: int) -> None:
        if 0 <= self.section_index + delta < len(self._chapters):
            self.section_index += delta
            self.body.action_scroll_home()

    def action_scroll_past_top(self) -> None:
        if self.body.scroll_y > 0 or self.section_index == 0:
            raise SkipAction
        self.section_index -= 1
        self.body.action_scroll_end()

    def action_page_past_top(self) -> None:
        """A separate action, because the footer shows one key for each action."""
        self.action_scroll_past_top()

    def action_scroll_past_bottom(self) -> None:
        if self.body.scroll_y < self.body.max_scroll_y:
            raise SkipAction
        self.action_change_chapter(1)

    def action_export(self) -> None:
        build_menu = partial(build_journal_export_menu, self.show_notice, self.session)
        self.app.push_screen(MenuDialog(self.context, build_menu))

    def render_heading(self, width: int) -> Text:
        title = Text.assemble((" Journal", "title"), " · ", self.session.title)
        position = Text(f" Chapter {self.section_index + 1} of {len(self._chapters)} ", "dim")
        return justify_left_right(title, position, width)

    def build_lines(self, width: int) -> list[Text]:
        lines: list[Text] = []
        journal_lines = format_journal_lines(self._chapters[self.section_index])
        for heading_role, group in groupby(journal_lines, lambda line: HEADING_ROLES.get(line.tone)):
            if heading_role:
                lines += [render_divider(Text(line.text, heading_role), width) for line in group]
            else:
                blocks = build_text_blocks(self.styler, list(group), width, quiet_role="dim")
                lines += [*flatten_text_blocks(blocks), Text()]
        return flatten_text_blocks([lines])
