"""The skirmish set-up form, with a preview of the map and the sides."""

from rich.text import Text
from textual.app import ComposeResult
from textual.containers import Horizontal, Vertical

from engine.grid.bitboard import decode_square
from tui.menus.skirmish_setup import OBJECTIVE_LABELS, SkirmishForm
from tui.screens.base import ScreenContext
from tui.screens.menu import MenuScreen
from tui.theme.map_cells import build_scenery_cells, fit_map_symbol_width, get_faction_style_role
from tui.widgets.canvas import Canvas
from tui.widgets.line_layout import render_divider
from tui.widgets.map_drawing.scene import Figure, MapScene
from tui.widgets.map_scene_builder import find_biome_name, find_foe_pixel_art
from tui.widgets.map_view import MapView
from tui.widgets.scroll_panel import ScrollPanel


class SkirmishSetupScreen(MenuScreen):
    def __init__(self, context: ScreenContext, form: SkirmishForm | None = None) -> None:
        self.form = form or SkirmishForm(context.services, self.open_game)
        super().__init__(context, self.form.build_menu)
        self._map_view = MapView(self.styler)

    def compose_content(self) -> ComposeResult:
        self.update_widgets()
        heading = Canvas(self.styler, self._render_heading, id="heading")
        lineup = ScrollPanel(self.styler, self._render_combatant_lineup, id="lineup")
        yield Horizontal(self.menu_panel, Vertical(heading, self._map_view, lineup))

    def update_widgets(self) -> None:
        super().update_widgets()
        scenario = self.form.scenario
        library, figures = self.services.options.library, {}
        for entity_id, participant in enumerate(scenario.participants):
            profile, monster = participant.combatant.profile, participant.combatant.monster
            if not participant.round and participant.summoner is None:
                figures[entity_id] = Figure(
                    decode_square(participant.square),
                    fit_map_symbol_width(profile.mark),
                    get_faction_style_role(scenario.sides[participant.side].faction),
                    kind=profile.kind,
                    size=monster.size if monster else 1,
                    art=find_foe_pixel_art(library, profile.id),
                )
        self._map_view.scene = MapScene(
            scenario.board,
            build_scenery_cells(scenario.board, scenario.props),
            figures,
            biome=find_biome_name(library, scenario.board),
            focus_squares=tuple(participant.square for participant in reversed(scenario.participants)),
        )

    def _render_heading(self, width: int, height: int) -> list[Text]:
        return [render_divider(Text(self.form.scenario.title, "title"), width)]

    def _render_combatant_lineup(self, width: int) -> list[Text]:
        form = self.form
        if form.error_message:
            paragraphs = [Text(), Text(form.error_message, "bad")]
        else:
            paragraphs = [Text(OBJECTIVE_LABELS[form.scenario.objective.kind], "goal")]
            paragraphs += [
                Text.assemble((f"{name}: ", get_faction_style_role(side.faction)), members)
                for side, (name, members) in zip(
                    form.scenario.sides, form.describe_fight_sides(), strict=True
                )
            ]
        return self.styler.wrap_paragraphs(paragraphs, width, hanging_indent=2)
