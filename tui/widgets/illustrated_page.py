"""Campaign pages with a picture: the camp, act cards, the route map and the ending."""

from attrs import frozen
from rich.text import Text
from textual import events
from textual.geometry import Offset

from engine.campaign.camp import CampPrompt
from engine.campaign.camp_page_decisions import ViewCampfireDecision, ViewRouteDecision
from engine.campaign.decisions import Illustration, NoticePrompt
from engine.campaign.presentation.campaign_summary import list_all_heroes
from engine.campaign.presentation.story_route import build_story_route, format_act_number
from engine.campaign.state import CampaignState
from tui.session.campaign import CampaignSession
from tui.widgets import text_layout
from tui.widgets.campaign_art import route_map, team_picture
from tui.widgets.campaign_art.summary_tables import build_campaign_summary_blocks
from tui.widgets.campaign_art.team_picture_layout import MAX_TABLEAU_HEIGHT, MIN_TABLEAU_HEIGHT
from tui.widgets.campaign_page import SCREEN_BAR_COUNT, CampaignPageView
from tui.widgets.line_layout import center_in_width
from tui.widgets.text_layout import MAX_TEXT_WIDTH, TextBlock, build_text_blocks, flatten_text_blocks
from tui.widgets.text_styler import TextStyler

MAX_ROUTE_WIDTH = 144
MIN_CAMP_MENU_ROWS, CAMP_DETAIL_LINES = 6, 3
NOTICE_MENU_HEIGHT = 2  # a divider and one row
MIN_TALL_LAYOUT_HEIGHT = 40
MIN_CAMP_PICTURE_HEIGHT = MIN_TABLEAU_HEIGHT + team_picture.MIN_CAPTION_HEIGHT


@frozen
class _PageTop:
    """The lines above the menu. Those before `picture_end` are the picture, and then the route's follow."""

    lines: list[Text]
    picture_end: int
    route_end: int


def _indent_lines(lines: list[Text], margin: int) -> list[Text]:
    return [Text.assemble(" " * margin, line) for line in lines] if margin else lines


class IllustratedPageView(CampaignPageView):
    """The picture takes the lines that the text and the menu leave, and is drawn once for each page.

    In camp, a click on the picture or the route chooses the row that opens it.
    """

    def __init__(self, styler: TextStyler, session: CampaignSession) -> None:
        super().__init__(styler, session)
        self._page_top: tuple[object, _PageTop] | None = None  # with its cache key

    @property
    def _campaign(self) -> CampaignState:
        return self._session.runner.campaign

    @property
    def _is_in_camp(self) -> bool:
        return isinstance(self._campaign.question, CampPrompt)

    @property
    def _illustration_kind(self) -> Illustration | None:
        question = self._campaign.question
        if isinstance(question, NoticePrompt):
            return question.illustration
        return "campfire" if self._is_in_camp else None

    @property
    def _hero_name(self) -> str:
        return question.hero_name if isinstance(question := self._campaign.question, NoticePrompt) else ""

    def load_current_page(self) -> None:
        super().load_current_page()
        self._page_top = None

    def on_mouse_down(self, event: events.MouseDown) -> None:
        if not self._is_in_camp or self.has_next_page or self._page_top is None:
            return
        page_top = self._page_top[1]
        decision = ViewCampfireDecision() if event.y < page_top.picture_end else ViewRouteDecision()
        keys = [item.key for item in self._session.navigator.menu.options if item.action == decision]
        if keys and event.y < page_top.route_end:
            event.prevent_default()
            self.app.simulate_key(keys[0])

    def _render_camp_route(self, width: int, height: int) -> list[Text]:
        acts = build_story_route(self._campaign)
        route_width = min(width, MAX_ROUTE_WIDTH if height >= MIN_TALL_LAYOUT_HEIGHT else MAX_TEXT_WIDTH)
        lines = [route_map.render_route_strip(acts, route_width)]
        for index, act in enumerate(acts):
            if act.is_current and height >= MIN_TALL_LAYOUT_HEIGHT:
                bands = route_map.draw_act_route_map(self.styler, act, index, route_width)
                lines = bands[0] if len(bands) == 1 else lines
        return _indent_lines(lines, (width - route_width) // 2)

    def _build_route_map_blocks(self, width: int, height: int) -> list[TextBlock]:
        route_width, padding = min(width, MAX_ROUTE_WIDTH), int(height >= MIN_TALL_LAYOUT_HEIGHT)
        blocks = [
            band
            for index, act in enumerate(build_story_route(self._campaign))
            for band in route_map.draw_act_route_map(self.styler, act, index, route_width, padding)
        ]
        blocks.append([route_map.render_route_legend(route_width)])
        return [_indent_lines(block, (width - route_width) // 2) for block in blocks]

    def _build_act_title_blocks(self, width: int) -> list[TextBlock]:
        campaign = self._campaign
        number = format_act_number(campaign, campaign.act_index)
        name = campaign.content.acts[campaign.act_index].name
        spaced_name = Text(" ".join(name.upper()), "loud")
        heading = [Text(number, "dim"), spaced_name if spaced_name.cell_len < width else Text(name, "loud")]
        paragraphs = [
            [Text(), *self.styler.wrap_text(Text(line.text, "speech"), width * 3 // 4)]
            for line in self._session.page.lines
        ]
        for line in flatten_text_blocks(paragraphs):
            line.rstrip()
        strip = route_map.render_route_stop_glyphs(build_story_route(campaign), width)
        return [
            [center_in_width(line, width) for line in block]
            for block in (heading, *paragraphs, [Text(), strip])
        ]

    def _build_page_text_blocks(self, width: int) -> list[TextBlock]:
        """Return the blocks of the page's own text, for a column of `width` cells."""
        page, campaign = self._session.page, self._campaign
        if self._illustration_kind == "act":
            return self._build_act_title_blocks(width)
        if self._illustration_kind == "summary":
            blocks = build_campaign_summary_blocks(self.styler, campaign, width)
        else:
            blocks = build_text_blocks(self.styler, page.lines, width)
        if self._is_in_camp:
            return [block for block in blocks if any(block)]
        role = "title"
        for hero in list_all_heroes(campaign):
            role = team_picture.get_hero_style_role(hero) if hero.name == self._hero_name else role
            if self._illustration_kind == "campfire":
                for block in blocks:
                    block[0].highlight_words(
                        [f" {hero.name}{mark}" for mark in ":,"], team_picture.get_hero_style_role(hero)
                    )
        return text_layout.prepend_heading(page.title, blocks, width, role=role)

    def _measure_reserved_height(self, width: int, height: int) -> int:
        """Return the lines that the last page needs for everything but its text."""
        if self._is_in_camp:
            row_count = min(MIN_CAMP_MENU_ROWS, len(self._session.navigator.levels[0].menu.options))
            route_height = len(self._render_camp_route(width, height))
            return MIN_CAMP_PICTURE_HEIGHT + route_height + 1 + row_count + CAMP_DETAIL_LINES
        picture_height = {"campfire": MIN_CAMP_PICTURE_HEIGHT, "act": MIN_TABLEAU_HEIGHT}
        return NOTICE_MENU_HEIGHT + picture_height.get(self._illustration_kind or "", 0)

    def _build_pages(self, width: int, height: int) -> list[list[Text]]:
        session, text_width = self._session, min(width, MAX_TEXT_WIDTH)
        leading_blocks = self._build_recap_blocks(text_width)
        if result := build_text_blocks(self.styler, session.page.result_lines, text_width, quiet_role="dim"):
            leading_blocks += [*result, [Text()]]
        final_height = height - self._measure_reserved_height(width, height)
        blocks = [] if self._illustration_kind == "route" else self._build_page_text_blocks(text_width)
        has_prose = any(line.tone == "plain" for line in session.page.result_lines)
        if self._is_in_camp and result and not has_prose and not session.recap:
            # The outcome of a camp decision displaces the mission's description instead of adding a page.
            brief_blocks = [*result, blocks[0], blocks[-1]]
            if (
                len(flatten_text_blocks(brief_blocks))
                <= final_height
                < len(flatten_text_blocks(leading_blocks + blocks))
            ):
                leading_blocks, blocks = [], brief_blocks
        margin = (width - text_width) // 2
        leading_blocks = [_indent_lines(block, margin) if any(block) else block for block in leading_blocks]
        blocks = [_indent_lines(block, margin) if any(block) else block for block in blocks]
        blocks = blocks or self._build_route_map_blocks(width, height)
        return text_layout.paginate_text_blocks(
            leading_blocks + blocks,
            final_block_count=len(blocks),
            final_page_height=final_height,
            page_height=height - NOTICE_MENU_HEIGHT - (MIN_CAMP_PICTURE_HEIGHT if self._is_in_camp else 0),
        )

    def _paginate_story(self) -> list[list[Text]]:
        if self._illustration_kind is None:
            return super()._paginate_story()
        width, height = self.app.size.width, self.app.size.height - SCREEN_BAR_COUNT
        layout = width, height, self.styler.settings.units, self.styler.palette.name
        if layout not in self._pages_by_layout:
            self._pages_by_layout = {layout: self._build_pages(width, height)}
        return self._pages_by_layout[layout]

    def render_picture(self, illustration: Illustration, width: int, height: int) -> list[Text]:
        """Render the picture and any captions in at most `height` lines, or nothing if they do not fit."""
        tableau, captions = team_picture.build_team_picture(self._campaign, illustration, self._hero_name), []
        if illustration == "campfire":
            team = self._session.page.team
            captions = team_picture.render_hero_captions(self.styler, self._campaign, team, tableau, width)
            captions = captions[: max(team_picture.MIN_CAPTION_HEIGHT, height // 3)]
        picture_height = min(MAX_TABLEAU_HEIGHT, height - len(captions))
        if picture_height < MIN_TABLEAU_HEIGHT:
            return []
        return team_picture.draw_team_picture(self.styler, tableau, width, picture_height) + captions

    def _build_page_picture_and_text(self, illustration: Illustration, width: int, height: int) -> _PageTop:
        text_lines, route_lines, menu_height = self._paginate_story()[self.page_index], [], NOTICE_MENU_HEIGHT
        if self._is_in_camp and not self.has_next_page:
            route_lines = self._render_camp_route(width, height)
            options = self._session.navigator.levels[0].menu.options
            menu_height = 2 + sum(not item.is_compact for item in options) + CAMP_DETAIL_LINES
        free_height = height - len(text_lines) - len(route_lines) - menu_height
        gap = [Text()] if free_height > MIN_CAMP_PICTURE_HEIGHT + 2 else []
        picture_height = max(free_height - 2 * len(gap), MIN_CAMP_PICTURE_HEIGHT if self._is_in_camp else 0)
        picture = self.render_picture(illustration, width, picture_height)
        middle = [*route_lines, *gap] if len(route_lines) > 1 else [*gap, *route_lines]
        return _PageTop([*picture, *middle, *text_lines, *gap], len(picture), len(picture) + len(middle))

    def render_content(self, width: int, height: int) -> list[Text]:
        if self._session.is_closed or (illustration := self._illustration_kind) is None:
            return super().render_content(width, height)
        styler, text_width = self.styler, min(width, MAX_TEXT_WIDTH)
        self.page_index = min(self.page_index, len(self._paginate_story()) - 1)
        cache_key = (
            width,
            height,
            self.page_index,
            styler.palette.name,
            styler.ascii_only,
            styler.settings.units,
        )
        if self._page_top is None or self._page_top[0] != cache_key:
            self._page_top = cache_key, self._build_page_picture_and_text(illustration, width, height)
        lines, margin = self._page_top[1].lines, (width - text_width) // 2
        menu_lines = [self._render_menu_title(self._session.navigator.menu.title, text_width)]
        if self.has_next_page:
            menu_lines.append(self._render_next_page_prompt(text_width))
        else:
            self.min_detail_lines = CAMP_DETAIL_LINES if self._is_in_camp else 0
            menu_lines += self.render_menu(
                text_width, height - len(lines) - 1, Offset(margin, len(lines) + 1)
            )
        return lines + _indent_lines(menu_lines, margin)
