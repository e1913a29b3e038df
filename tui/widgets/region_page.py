"""The page of a generated campaign between jobs: the region map, the nemesis panel and the week's menu."""

from itertools import zip_longest

from rich.text import Text
from textual import events
from textual.geometry import Offset

from engine.campaign.frontier import reports
from engine.campaign.frontier.nemesis import compute_finale_strength_percent
from engine.campaign.frontier.region_prompt import (
    CAMP_MENU_TITLE,
    RegionPrompt,
    TakeJobDecision,
    TravelDecision,
)
from engine.campaign.presentation.story_rendering import render_story_text
from engine.campaign.state import CampaignState
from engine.presentation.menus import MenuItem
from tui.session.campaign import CampaignSession
from tui.widgets import region_map, team_summary, text_layout
from tui.widgets.campaign_page import SCREEN_BAR_COUNT
from tui.widgets.illustrated_page import IllustratedPageView
from tui.widgets.line_layout import fit_to_width, render_divider
from tui.widgets.text_styler import TextStyler

MAX_PAGE_WIDTH, MAX_MAP_HEIGHT = 150, 27
PANEL_WIDTH_BOUNDS = 27, 40
MENU_HEIGHT_BOUNDS = 9, 11  # of the rows and the details
DETAIL_LINE_COUNT = 4
MAX_THREAT_PIPS = 16
MAP_LEGEND = (
    (region_map.TEAM_GLYPH, "ally", "you"),
    (region_map.NEMESIS_GLYPH, "foe", "nemesis"),
    (region_map.FEAR_GLYPH, "fair", "fear"),
    ("──", "height", "1 day"),
    ("╌╌", "height", "2 days"),
)


def _get_menu_item_site_index(item: MenuItem | None) -> int | None:
    """Return the index of the site that `item` leads to, or None."""
    match item and item.action:
        case TakeJobDecision(offer=offer):
            return offer.site_index
        case TravelDecision(site_index=site_index):
            return site_index
    return None


def _render_nemesis_lines(campaign: CampaignState) -> list[Text]:
    frontier, limit = campaign.region, campaign.threat_limit
    lines, completed_count = [Text(frontier.nemesis.name, "foe")], frontier.nemesis.completed_step_count
    if campaign.ending:
        return [*lines, Text("is no more" if campaign.won else "has won", "dim")]
    for index, step in enumerate(campaign.nemesis_spec.plan):
        if index != completed_count:
            lines.append(
                Text(f"× {step.name}", "bad") if index < completed_count else Text(f"· {step.name}", "dim")
            )
            continue
        pip_count = min(limit, MAX_THREAT_PIPS)
        filled_count = min(limit, campaign.threat) * pip_count // limit
        lines += [
            Text(f"▸ {step.name}"),
            Text.assemble(
                "  ",
                (region_map.FEAR_GLYPH * filled_count, "bad"),
                (region_map.EMPTY_GLYPH * (pip_count - filled_count) + f" {campaign.threat}/{limit}", "dim"),
            ),
        ]
    strength = compute_finale_strength_percent(campaign)
    role = "good" if strength < 100 else "fair" if strength < 125 else "bad"
    return [*lines, Text.assemble("Finale strength ", (f"{strength}%", role))]


class RegionPageView(IllustratedPageView):
    """Shows the map at the region prompt, or the campfire while its camp menu is open.

    A click on a site highlights its row of the menu or, if it has none, describes it beside the map.
    """

    def __init__(self, styler: TextStyler, session: CampaignSession) -> None:
        super().__init__(styler, session)
        self._inspected: tuple[int, MenuItem | None] | None = (
            None  # a site, until the highlight leaves the row
        )
        self._drawing: tuple[object, region_map.RegionDrawing] | None = None  # with its cache key
        self._map_origin = Offset()
        self._camp_picture: tuple[object, list[Text]] | None = None  # with its cache key

    @property
    def _is_camp_menu_open(self) -> bool:
        return self._session.navigator.menu.title == CAMP_MENU_TITLE

    @property
    def _shows_region_map(self) -> bool:
        return isinstance(self._campaign.question, RegionPrompt)

    def load_current_page(self) -> None:
        super().load_current_page()
        self._inspected = self._drawing = self._camp_picture = None

    def _paginate_story(self) -> list[list[Text]]:
        """At the region prompt, the last page holds only the results that fit above the map."""
        if not self._shows_region_map:
            return super()._paginate_story()
        width, height = (
            min(self.app.size.width, text_layout.MAX_TEXT_WIDTH),
            self.app.size.height - SCREEN_BAR_COUNT,
        )
        session = self._session
        blocks = text_layout.build_text_blocks(
            self.styler, [*session.recap[1:], *session.page.result_lines], width, quiet_role="dim"
        )
        return text_layout.paginate_text_blocks(
            blocks,
            final_block_count=0,
            final_page_height=height - 2 - MENU_HEIGHT_BOUNDS[0] - region_map.MIN_MAP_HEIGHT,
            page_height=height - 3,
        )

    def on_mouse_down(self, event: events.MouseDown) -> None:
        if (
            not self._shows_region_map
            or self.has_next_page
            or self._drawing is None
            or self._is_camp_menu_open
        ):
            return
        x, y = event.offset - self._map_origin
        if (site_index := self._drawing[1].site_indexes.get((x, y))) is None:
            return
        event.prevent_default()
        navigator, self._inspected = self._session.navigator, None
        target_indexes = [_get_menu_item_site_index(item) for item in navigator.menu.options]
        if site_index not in target_indexes:
            self._inspected = site_index, navigator.highlighted_item
        elif _get_menu_item_site_index(navigator.highlighted_item) == site_index:
            self.app.simulate_key("enter")
        else:
            navigator.current_menu_level.selected_index = target_indexes.index(site_index)

    def _get_inspected_site_index(self) -> int | None:
        if self._inspected and self._inspected[1] is not self._session.navigator.highlighted_item:
            self._inspected = None
        return self._inspected[0] if self._inspected else None

    def _render_region_side_panel(self, width: int, height: int, selected_index: int | None) -> list[Text]:
        """Render the nemesis, the vows and the rival, and the selected site if it fits or was clicked."""
        campaign, frontier, site_lines = self._campaign, self._campaign.region, []
        if selected_index is not None:
            site = frontier.sites[selected_index]
            details = self.styler.style_game_text(
                reports.format_site_details(campaign, selected_index), "dim"
            )
            site_lines = [
                Text.assemble((site.name, "title"), f" · {reports.format_site_status(site)}"),
                *self.styler.wrap_text(details, width),
            ]
        if self._get_inspected_site_index() is not None:
            return site_lines[:height]
        lines = _render_nemesis_lines(campaign)
        for vow in (vow for vow in frontier.vows if vow.status == "open"):
            text = Text.assemble(("Vow ", "loud"), reports.format_vow_deadline(campaign, vow))
            lines += self.styler.wrap_text(text, width, hanging_indent=2)
        if frontier.rival_team_id:
            lines.append(
                Text(
                    f"{render_story_text(campaign, '{rivals}')}: {reports.format_rival_standing(frontier)}",
                    "dim",
                )
            )
        return ([*lines, Text(), *site_lines] if len(lines) + len(site_lines) < height else lines)[:height]

    def _render_map(self, width: int, height: int) -> list[Text]:
        navigator = self._session.navigator
        panel_width = max(PANEL_WIDTH_BOUNDS[0], min(PANEL_WIDTH_BOUNDS[1], width * 2 // 7))
        selected_index = self._get_inspected_site_index()
        if selected_index is None:
            selected_index = _get_menu_item_site_index(navigator.highlighted_item)
        size = width - panel_width - 1, height
        cache_key = size, selected_index, self.styler.palette.name
        if self._drawing is None or self._drawing[0] != cache_key:
            job_keys = {
                site_index: item.key
                for item in navigator.levels[0].menu.options
                if (site_index := _get_menu_item_site_index(item)) is not None
            }
            drawing = region_map.draw_region_map(
                self._campaign, self.styler.palette, size, job_keys, selected_index
            )
            self._drawing = cache_key, drawing
        panel_lines = self._render_region_side_panel(panel_width, height, selected_index)
        return [
            Text.assemble(map_line, " ", fit_to_width(panel_line, panel_width))
            for map_line, panel_line in zip_longest(self._drawing[1].lines, panel_lines, fillvalue=Text())
        ]

    def _render_camp(self, width: int, height: int) -> list[Text]:
        cache_key = width, height, self.styler.palette.name, self.styler.ascii_only
        if self._camp_picture is None or self._camp_picture[0] != cache_key:
            self._camp_picture = cache_key, self.render_picture("campfire", width, height)
        return self._camp_picture[1]

    def _render_menu_heading(self, width: int) -> Text:
        title = Text.assemble((self._session.navigator.menu.title, "title"))
        legend = Text("  ").join(
            Text.assemble((glyph, role), (f" {name}", "dim")) for glyph, role, name in MAP_LEGEND
        )
        divider_width = width - legend.cell_len - 2
        if title.cell_len + 4 > divider_width:
            return render_divider(title, width)
        return Text.assemble(render_divider(title, divider_width), " ", legend)

    def render_content(self, width: int, height: int) -> list[Text]:
        if not self._shows_region_map or self.has_next_page:
            return super().render_content(width, height)
        margin, width = max(0, width - MAX_PAGE_WIDTH) // 2, min(width, MAX_PAGE_WIDTH)
        lines = list(self._paginate_story()[-1])
        if 1 < len(lines) < height - 2 - MENU_HEIGHT_BOUNDS[0] - region_map.MIN_MAP_HEIGHT:
            lines.append(Text())
        free_height = height - len(lines) - 2
        menu_height = max(MENU_HEIGHT_BOUNDS[0], min(MENU_HEIGHT_BOUNDS[1], free_height * 2 // 5))
        map_height = max(region_map.MIN_MAP_HEIGHT, min(MAX_MAP_HEIGHT, free_height - menu_height))
        self._map_origin = Offset(margin, len(lines))
        if self._is_camp_menu_open:
            lines += [*self._render_camp(width, map_height), self._render_menu_title(CAMP_MENU_TITLE, width)]
        else:
            lines += self._render_map(width, map_height)
            lines += [
                team_summary.render_team_line(self._session.page.team, width),
                self._render_menu_heading(width),
            ]
        self.min_detail_lines = DETAIL_LINE_COUNT
        lines += self.render_menu(width, height - len(lines), origin=Offset(margin, len(lines)))
        return [Text.assemble(" " * margin, line) for line in lines]
