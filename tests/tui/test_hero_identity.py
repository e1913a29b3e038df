"""A hero's colour, emblem and long name on the battle screen."""

import pytest
from attrs import evolve
from rich.cells import cell_len

from engine.model.hero_identity import EMBLEM_GLYPHS, HERO_COLOURS
from engine.presentation.presenter import get_presenter
from tests.support.app_fixture import RULESET_IDS, build_services, start_test_fight
from tui.theme.ascii_fallback import convert_to_ascii
from tui.theme.map_cells import get_entity_style_role
from tui.theme.palettes import TEXTUAL_THEMES, build_palette
from tui.widgets.roster_rows import RosterRowRenderer, RosterState


def test_every_emblem_is_one_cell_with_an_ascii_fallback():
    for glyph in EMBLEM_GLYPHS.values():
        assert (cell_len(glyph), convert_to_ascii(glyph) == "?") == (1, False)


@pytest.mark.parametrize("theme", [theme.name for theme in TEXTUAL_THEMES])
def test_every_colour_has_a_style_that_is_colourless_in_mono(theme):
    console = build_palette(theme, None, no_color=False).console
    assert {console.get_style(f"hero.{colour}").color is None for colour in HERO_COLOURS} == {theme == "mono"}


@pytest.mark.parametrize("rules", RULESET_IDS)
@pytest.mark.parametrize("width", [31, 35, 60])
@pytest.mark.parametrize(
    ("name", "expected_start"), [("Rosalind Featherstonehau", "Rosal"), ("物語" * 12, "物語")]
)
def test_roster_row_fits_a_long_name_with_its_emblem_and_gauges(rules, width, name, expected_start, tmp_path):
    runner = start_test_fight(build_services(tmp_path), rules).runner
    fight = runner.fight
    fight.profiles[0] = evolve(fight.profiles[0], name=name, colour="red", emblem="flower")
    (row,) = RosterRowRenderer(None, RosterState(runner, {}), width, shows_outcomes=False).render_rows([0])
    aura = get_presenter(fight).build_status_panel(fight, 0).gauges[0]
    assert row.line.cell_len <= width
    assert f"✿ {expected_start}" in row.line.plain
    assert f"{aura.value}/{aura.maximum}" in row.line.plain
    assert get_entity_style_role(fight, 0) == "hero.red"
