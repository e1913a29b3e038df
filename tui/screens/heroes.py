"""The character sheets of a campaign's heroes."""

from rich.text import Text
from textual.binding import Binding

from engine.campaign.presentation.hero_details import format_hero_details
from tui.screens.bindings import build_command_key_binding
from tui.screens.read_only_page import ReaderScreen
from tui.widgets.line_layout import fit_to_width
from tui.widgets.team_summary import get_colour_style_role
from tui.widgets.text_layout import build_text_blocks, flatten_text_blocks, prepend_heading


class HeroScreen(ReaderScreen):
    """Each hero is one section."""

    BINDINGS = [
        Binding("left,shift+tab", "cycle_hero(-1)", key_display="←→"),
        Binding("right,tab", "cycle_hero(1)"),
        *(Binding(str(index + 1), f"select_hero({index})") for index in range(9)),
        build_command_key_binding("examine", "go_back"),
    ]

    def get_key_hints(self) -> dict[str, str]:
        return {"left": "hero", "up": "scroll", "escape": "back"}

    def action_cycle_hero(self, delta: int) -> None:
        self.action_select_hero((self.section_index + delta) % len(self.session.page.team))

    def action_select_hero(self, index: int) -> None:
        if index < len(self.session.page.team):
            self.section_index = index
            self.body.action_scroll_home()

    def render_heading(self, width: int) -> Text:
        tabs = [
            Text(f"▸{hero.name} ", "pick") if index == self.section_index else Text(f" {hero.name} ")
            for index, hero in enumerate(self.session.page.team)
        ]
        return Text(" ").join(fit_to_width(tab, min(tab.cell_len, width // len(tabs) - 1)) for tab in tabs)

    def build_lines(self, width: int) -> list[Text]:
        name, *lines = format_hero_details(self.session.runner.campaign, self.section_index)
        role = get_colour_style_role(self.session.page.team[self.section_index].colour, "title")
        blocks = build_text_blocks(self.styler, lines, width)
        return flatten_text_blocks(prepend_heading(name.text, blocks, width, role=role))
