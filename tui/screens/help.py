"""The help page and the rulebook, each of which switches to the other."""

from collections.abc import Sequence
from itertools import batched

from rich.text import Text
from textual.app import ComposeResult
from textual.binding import Binding
from textual.containers import Horizontal
from textual.widget import Widget

from tui.menus import help_text
from tui.screens.base import BaseScreen, ScreenContext
from tui.screens.bindings import BACK_BINDING, build_command_key_binding
from tui.theme.map_cells import MAP_LEGEND
from tui.widgets.canvas import Canvas
from tui.widgets.line_input import LineInput
from tui.widgets.line_layout import fit_to_width, render_divider, render_header_bar
from tui.widgets.rule_list import RuleList
from tui.widgets.scroll_panel import ScrollPanel

SOURCE_ROLES = frozendict({"written": "ally", "game": "third", "house": "key"})
LEGEND_COLUMN_COUNT = 3
LEGEND_COLUMN_WIDTH = 25
MAX_QUERY_LENGTH = 40


class HelpScreen(BaseScreen):
    BINDINGS = [
        Binding("r", "open_rulebook", "rulebook"),
        BACK_BINDING,
        Binding("enter", "go_back"),
        build_command_key_binding("help", "go_back"),
        build_command_key_binding("quit", "go_back"),
    ]

    def __init__(self, context: ScreenContext) -> None:
        super().__init__(context)
        self._help_panel = ScrollPanel(self.styler, self._render_help)

    def compose_content(self) -> ComposeResult:
        title = Text("How to play", "title")
        yield Canvas(self.styler, lambda width, _: [render_divider(title, width)], id="heading")
        yield self._help_panel

    def get_widget_to_focus(self) -> Widget:
        return self._help_panel

    def action_open_rulebook(self) -> None:
        self.app.switch_screen(RulebookScreen(self.context))

    def _render_help(self, width: int) -> list[Text]:
        key_lines = [
            Text.assemble((f"{key:9}", "key"), description)
            for key, description in help_text.list_key_descriptions(self.settings)
        ]
        legend_entries = [
            Text.assemble((glyph, role), " ", self.settings.convert_distance_units(description))
            for glyph, role, description in MAP_LEGEND
        ]
        legend_lines = [
            Text().join(fit_to_width(entry, LEGEND_COLUMN_WIDTH) for entry in entries)
            for entries in batched(legend_entries, LEGEND_COLUMN_COUNT, strict=False)
        ]
        notes = map(Text, help_text.HELP_NOTES)
        return self.styler.wrap_paragraphs(
            [Text(help_text.HELP_INTRODUCTION), *key_lines, Text(), *legend_lines, Text(), *notes], width
        )


class RulebookScreen(BaseScreen):
    """Opens at `rule_id`, below `context_lines`. `ruleset_id` hides the rules of other rulesets."""

    BINDINGS = [
        Binding("up", "move_selection(-1)", "rule", key_display="↑↓"),
        Binding("down", "move_selection(1)"),
        Binding("pageup", "move_selection(-10)"),
        Binding("pagedown", "move_selection(10)"),
        Binding("home", "select_first"),
        Binding("end", "select_last"),
        Binding("left", "scroll_entry(-1)", "scroll", key_display="←→", priority=True),
        Binding("right", "scroll_entry(1)", priority=True),
        Binding("tab,question_mark", "open_help", "how to play", key_display="Tab"),
        BACK_BINDING,
        Binding("enter", "go_back"),
    ]

    def __init__(
        self,
        context: ScreenContext,
        rule_id: str = "",
        ruleset_id: str | None = None,
        context_lines: Sequence[Text] = (),
    ) -> None:
        super().__init__(context)
        self._library = context.services.options.library
        self._ruleset_id = ruleset_id
        self._context_lines_by_rule = {rule_id: [*context_lines, Text()]} if context_lines else {}
        self._search_input = LineInput(
            self._search_rules,
            MAX_QUERY_LENGTH,
            placeholder="type to search",
            passthrough_keys=("question_mark",),
        )
        rule_ids = help_text.search_rulebook(self._library, "", ruleset_id)
        self._rule_list = RuleList(self._library.rulebook, rule_ids, initial_rule_id=rule_id)
        self._entry_panel = ScrollPanel(self.styler, self._render_selected_rulebook_entry, id="entry")

    def compose_content(self) -> ComposeResult:
        label = Text.assemble((" Rulebook", "title"), ("  Search: ", "dim"), style="bar")
        yield Horizontal(
            Canvas(self.styler, lambda width, height: [label], id="search-label"),
            self._search_input,
            Canvas(self.styler, self._render_search_match_count, id="match-count"),
            id="header",
        )
        yield Horizontal(self._rule_list, self._entry_panel)

    def get_widget_to_focus(self) -> Widget:
        return self._search_input

    def _search_rules(self, query: str) -> None:
        self._rule_list.set_rule_ids(help_text.search_rulebook(self._library, query, self._ruleset_id))
        self._entry_panel.action_scroll_home()

    def action_move_selection(self, delta: int) -> None:
        self._rule_list.move_highlight(delta)
        self._entry_panel.action_scroll_home()

    def action_select_first(self) -> None:
        self.action_move_selection(-self._rule_list.option_count)

    def action_select_last(self) -> None:
        self.action_move_selection(self._rule_list.option_count)

    def action_scroll_entry(self, page_count: int) -> None:
        self._entry_panel.action_scroll_pages(page_count)

    def action_open_help(self) -> None:
        self.app.switch_screen(HelpScreen(self.context))

    def _render_search_match_count(self, width: int, height: int) -> list[Text]:
        return [render_header_bar(Text(), Text(f"{len(self._rule_list.rule_ids)} found ", "dim"), width)]

    def _render_selected_rulebook_entry(self, width: int) -> list[Text]:
        rule_id = self._rule_list.highlighted_rule_id
        if rule_id is None:
            return [Text(" No rule has all of those words.", "dim")]
        entry = self._library.rulebook[rule_id]
        paragraphs = [
            *self._context_lines_by_rule.get(rule_id, ()),
            Text(entry.name, "title"),
            Text(f"{rule_id} · {entry.scope}", "dim"),
        ]
        for source, section_text in help_text.list_rulebook_entry_sections(entry):
            text = self.styler.style_game_text(section_text)
            if search_terms := self._search_input.value.split():
                text.highlight_words(search_terms, "loud", case_sensitive=False)
            paragraphs += [Text(), Text(help_text.RULE_SOURCE_LABELS[source], SOURCE_ROLES[source]), text]
        return self.styler.wrap_paragraphs(paragraphs, width)


def build_rule_or_help_screen(
    context: ScreenContext, rule_id: str, ruleset_id: str, *, context_lines: Sequence[Text]
) -> BaseScreen:
    if rule_id in context.services.options.library.rulebook:
        return RulebookScreen(context, rule_id, ruleset_id, context_lines)
    return HelpScreen(context)
