"""A campaign page: the previous result, the scene text, the team and the menu."""

import re
from itertools import zip_longest

from attrs import evolve
from rich.cells import cell_len
from rich.text import Text
from textual import events
from textual.geometry import Offset

from engine.campaign.builder.decisions import TeamBuilderState
from engine.campaign.identity_defaults import fill_draft_identity_defaults
from engine.campaign.runner import HeroStatus
from engine.presentation.menus import Menu, MenuItem
from tui.session.campaign import CampaignSession
from tui.widgets import team_summary, text_layout
from tui.widgets.line_layout import fit_to_width, render_divider
from tui.widgets.menu import MIN_DETAIL_LINES, MenuPanel
from tui.widgets.menu_rows import (
    apply_row_highlight,
    format_menu_item_details,
    has_odds_or_outcome,
    measure_menu_columns,
)
from tui.widgets.text_layout import MAX_TEXT_WIDTH, TextBlock, build_text_blocks, prepend_heading
from tui.widgets.text_styler import TextStyler

MIN_WIDTH_FOR_TEAM_COLUMN = 110
MIN_TEAM_COLUMN_WIDTH = 30
MAX_TEAM_COLUMN_WIDTH = 40
RESERVED_MENU_LINES = 7  # menu rows that take precedence over the story text
RESERVED_DETAIL_LINES = 6
BUILDER_DETAIL_LINES = 4
SCREEN_BAR_COUNT = 2  # the header and the footer
DETAIL_SEPARATOR_PATTERN = r"(?<=\.) (?=[^:.]{1,28}: )"  # a sentence with a label starts a line
OUTCOME_LABEL_PATTERN = rf"^(?P<good>Success:)|^(?P<bad>Failure:)|{text_layout.LABEL_PATTERN}"


def _get_text_width(width: int) -> int:
    if width >= MIN_WIDTH_FOR_TEAM_COLUMN:
        width -= MIN_TEAM_COLUMN_WIDTH + 2
    return min(width, MAX_TEXT_WIDTH)


class CampaignPageView(MenuPanel):
    """Text that does not fit above the menu is paginated, and only the last page has the menu."""

    def __init__(self, styler: TextStyler, session: CampaignSession) -> None:
        super().__init__(styler, session.navigator, min_title_depth=0, id="campaign-page")
        self._session = session
        self.page_index = 0
        self._pages_by_layout: dict[object, list[list[Text]]] = {}
        # By menu ids and layout. Each value holds its menus, so that their ids are not reused.
        self._detail_heights: dict[object, tuple[tuple[Menu, Menu], int]] = {}

    def load_current_page(self) -> None:
        session = self._session
        self.navigator = session.navigator
        self.page_index = 0
        self._pages_by_layout, self._detail_heights = {}, {}
        has_suggestion = session.runner.question_kind in ("camp", "scene")
        self.suggested_action = session.suggested_action if has_suggestion else None

    @property
    def has_next_page(self) -> bool:
        return not self._is_editing_hero and self.page_index < len(self._paginate_story()) - 1

    @property
    def accepts_text_input(self) -> bool:
        return super().accepts_text_input and not self._session.is_closed and not self.has_next_page

    @property
    def _is_editing_hero(self) -> bool:
        prompt = self._session.runner.campaign.question
        return isinstance(prompt, TeamBuilderState) and prompt.hero_index is not None

    @property
    def _displayed_hero_statuses(self) -> tuple[HeroStatus, ...]:
        """Empty during recruitment, when the team still lists the dead hero."""
        return () if self._session.runner.question_kind == "recruiting" else self._session.page.team

    def on_mouse_down(self, event: events.MouseDown) -> None:
        if self.has_next_page:
            event.prevent_default()
            self.page_index += 1

    def adapt_menu_item_for_display(self, item: MenuItem) -> MenuItem:
        return evolve(item, cost="") if item.cost in item.outcome else item

    def _list_truncated_fields(self, item: MenuItem, width: int) -> list[str]:
        """List the label and the outcome of `item` if its row of `width` cells truncates them."""
        navigator = self._session.navigator
        columns = measure_menu_columns(
            [item] if navigator.item_for_cursor_or_text else list(navigator.menu.options), width
        )
        label_width = columns.label if has_odds_or_outcome(item) else width - 3
        fields = ((item.label, label_width), (item.outcome, width - columns.outcome_column_offset))
        return [text for text, max_width in fields if cell_len(text) > max_width]

    def render_detail_lines(self, item: MenuItem, width: int) -> list[Text]:
        """Render the warning, any truncated fields and the details, with a line for each labelled part."""
        styler = self.styler
        summary, *labelled_parts = re.split(DETAIL_SEPARATOR_PATTERN, item.detail)
        details = format_menu_item_details(
            styler, evolve(self.adapt_menu_item_for_display(item), detail=summary, warning="")
        )
        paragraphs = [details]
        if not item.disabled_reason:
            truncated_fields = map(styler.style_game_text, self._list_truncated_fields(item, width))
            details = Text(" · ").join(filter(None, (*truncated_fields, details)))
            labelled_texts = [styler.style_game_text(part) for part in labelled_parts]
            for text in labelled_texts:
                text.highlight_regex(OUTCOME_LABEL_PATTERN)
            paragraphs = [styler.style_game_text(item.warning, "loud"), details, *labelled_texts]
        details.highlight_regex(text_layout.VALUE_CHANGE_PATTERN)
        lines: list[Text] = []
        for paragraph in paragraphs:
            if "→" in paragraph:
                lines += text_layout.wrap_at_list_separators(styler, paragraph, width - 4, hanging_indent=0)
            else:
                lines += styler.wrap_text(paragraph, width - 4)
        return [Text("   ") + line for line in lines if line]

    def _measure_menu_height(self, menu: Menu, width: int) -> tuple[int, int]:
        """Return the line counts of the rows of `menu` and of its longest details."""
        navigator = self._session.navigator  # its open menu decides which fields are truncated
        key = (
            id(menu),
            id(navigator.menu),
            bool(navigator.item_for_cursor_or_text),
            width,
            self.styler.settings.units,
        )
        if key not in self._detail_heights:
            heights = (len(self.render_detail_lines(item, width)) for item in menu.options)
            self._detail_heights[key] = (menu, navigator.menu), max(heights, default=0)
        detail_height = self._detail_heights[key][1]
        return len(menu.options) + (2 if menu.text_input else 0), max(MIN_DETAIL_LINES, detail_height)

    def _build_recap_blocks(self, width: int) -> list[TextBlock]:
        recap = build_text_blocks(self.styler, self._session.recap[1:], width, quiet_role="dim")
        return [*prepend_heading("The story so far", recap, width), [Text()]] if recap else []

    def _build_story_blocks(self, width: int) -> tuple[list[TextBlock], list[TextBlock]]:
        """Return the blocks of the recap and the previous result, and the blocks of the scene."""
        session, page, leading_blocks = self._session, self._session.page, self._build_recap_blocks(width)
        result = build_text_blocks(self.styler, page.result_lines, width, quiet_role="dim")
        if result and page.lines:
            if session.last_approach_label:
                result = prepend_heading(session.last_approach_label, result, width, role="dim")
            leading_blocks += [*result, [Text()]]
        scene = build_text_blocks(self.styler, page.lines, width) or result
        return leading_blocks, prepend_heading(page.title, scene, width)

    def _paginate_story(self) -> list[list[Text]]:
        """Return the pages, cached so that opening a submenu never moves a page break.

        They depend on the terminal's size and not the widget's, so they are valid before the first layout.
        """
        width, height = _get_text_width(self.app.size.width), self.app.size.height - SCREEN_BAR_COUNT
        layout = width, height, self.styler.settings.units
        if layout not in self._pages_by_layout:
            leading_blocks, scene_blocks = self._build_story_blocks(width)
            row_count, detail_height = self._measure_menu_height(
                self._session.navigator.levels[0].menu, width
            )
            menu_height = 1 + min(row_count, RESERVED_MENU_LINES) + min(detail_height, RESERVED_DETAIL_LINES)
            team_height = 1 if self._displayed_hero_statuses else 0
            pages = text_layout.paginate_text_blocks(
                leading_blocks + scene_blocks,
                final_block_count=len(scene_blocks),
                final_page_height=height - menu_height - team_height,
                page_height=height - 3,
            )
            self._pages_by_layout = {layout: pages}
        return self._pages_by_layout[layout]

    def render_content(self, width: int, height: int) -> list[Text]:
        if self._session.is_closed:
            return []
        if self._is_editing_hero:
            return self._render_hero_builder(width, height)
        team, text_width = self._displayed_hero_statuses, _get_text_width(width)
        if not team or width < MIN_WIDTH_FOR_TEAM_COLUMN:
            margin = (width - text_width) // 2
            lines = self._render_story_page(text_width, height, margin=margin, team=team)
            return [Text.assemble(" " * margin, fit_to_width(line, text_width)) for line in lines]
        column_width = min(MAX_TEAM_COLUMN_WIDTH, width - text_width - 2)
        margin = (width - text_width - column_width - 2) // 2
        lines = self._render_story_page(text_width, height, margin=margin, team=())
        team_lines = team_summary.render_team_column(self.styler, team, column_width)
        return [
            Text.assemble(" " * margin, fit_to_width(line, text_width), "  ", team_line)
            for line, team_line in zip_longest(lines, team_lines, fillvalue=Text())
        ]

    def _render_story_page(
        self, width: int, height: int, *, margin: int, team: tuple[HeroStatus, ...]
    ) -> list[Text]:
        pages, navigator = self._paginate_story(), self._session.navigator
        self.page_index = min(self.page_index, len(pages) - 1)
        lines = list(pages[self.page_index])
        if self.has_next_page:
            return [Text(), *lines, Text(), self._render_next_page_prompt(width)]
        row_count, detail_height = self._measure_menu_height(navigator.menu, width)
        root_menu_height = sum(self._measure_menu_height(navigator.levels[0].menu, width))
        spare_line_count = height - len(lines) - 1 - max(root_menu_height, row_count + detail_height)
        if team and spare_line_count > len(team) and self._session.runner.question_kind != "scene":
            team_lines = team_summary.render_team_table(self.styler, team)
        else:
            team_lines = [team_summary.render_team_line(team, width)] if team else []
        if spare_line_count > len(team_lines):
            lines.append(Text())
        if spare_line_count > len(team_lines) + 2:
            lines.insert(0, Text())
        lines += [*team_lines, self._render_menu_title(navigator.menu.title, width)]
        self._reserve_detail_lines(detail_height, menu_height=height - len(lines))
        return lines + self.render_menu(width, height - len(lines), origin=Offset(margin, len(lines)))

    def _render_next_page_prompt(self, width: int) -> Text:
        return apply_row_highlight(self.styler, fit_to_width(Text.assemble(("▸", "key"), "  Read on"), width))

    def _render_menu_title(self, title: str, width: int) -> Text:
        return render_divider(self.styler.style_game_text(title, "title"), width)

    def _reserve_detail_lines(self, line_count: int, menu_height: int) -> None:
        self.min_detail_lines = max(MIN_DETAIL_LINES, min(line_count, RESERVED_DETAIL_LINES, menu_height - 3))

    def _render_hero_builder(self, width: int, height: int) -> list[Text]:
        """Render the builder's menu on the left and the hero's sheet on the right."""
        page = self._session.page
        menu_width = min(64, width * 9 // 20 + 2)
        sheet_width = min(MAX_TEXT_WIDTH, width - menu_width - 1)
        self._reserve_detail_lines(BUILDER_DETAIL_LINES, menu_height=height - 1)
        menu_lines = [
            self._render_menu_title(self._session.navigator.menu.title or "Change", menu_width),
            *self.render_menu(menu_width, height - 1, origin=Offset(0, 1)),
        ]
        campaign = self._session.runner.campaign
        prompt = campaign.get_prompt(TeamBuilderState)
        drafts = fill_draft_identity_defaults(campaign.content.creation_options, prompt.team_draft.members)
        title_role = team_summary.get_colour_style_role(drafts[prompt.hero_index or 0].spec.colour)
        blocks = build_text_blocks(self.styler, page.result_lines + page.lines, sheet_width)
        sheet_lines = text_layout.flatten_text_blocks(
            prepend_heading(page.title, blocks, sheet_width, role=title_role)
        )
        sheet_lines += [Text()] * (height - len(sheet_lines))
        return [
            Text.assemble(fit_to_width(menu_line, menu_width), ("│" if y else "┬", "line"), sheet_line)
            for y, (menu_line, sheet_line) in enumerate(
                zip_longest(menu_lines, sheet_lines, fillvalue=Text())
            )
        ]
