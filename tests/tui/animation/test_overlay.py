"""The frames of whole fights, drawn at each scale."""

import pytest

from content.library import load_builtin_library
from engine.grid.bitboard import decode_square
from engine.setup.skirmish_config import SkirmishConfig
from saves.store import SaveStore
from tui.animation.event_animations import build_animation_timeline
from tui.session.services import GameServices, PlayOptions
from tui.session.skirmish_launcher import start_skirmish
from tui.theme.ascii_fallback import convert_to_ascii
from tui.theme.map_cells import MapHighlights
from tui.theme.palettes import build_palette
from tui.widgets.map_drawing.animation_overlay import build_animation_overlay
from tui.widgets.map_drawing.painter import paint_map
from tui.widgets.map_scene_builder import build_fight_map_scene
from tui.widgets.map_view import SQUARE_SIZES


@pytest.mark.parametrize(("rules", "theme"), [("d6", "night"), ("roc", "mono")])
def test_boss_fight_ends_each_action_in_the_real_state_with_legible_labels(tmp_path, rules, theme):
    library, palette = load_builtin_library(), build_palette(theme, None, no_color=False)
    services = GameServices(PlayOptions(library, watch=True), SaveStore(tmp_path))
    session, label_count = start_skirmish(services, SkirmishConfig(rules, 1, "old-sting")), 0
    fight = session.fight
    for index in range(60):
        if fight.outcome:
            break
        result, size = session.play_automatic_action(), SQUARE_SIZES[index % len(SQUARE_SIZES)]
        timeline = build_animation_timeline(
            result.previous_fight, fight, result.events, result.preview.squares
        )
        scene, final_scene = (
            build_fight_map_scene(library, state, MapHighlights()) for state in (result.previous_fight, fight)
        )
        frame = timeline.build_animation_frame(timeline.duration_seconds)
        overlay = build_animation_overlay(frame, scene, final_scene.figures, size)
        figures = {**scene.figures, **overlay.figures}
        assert {entity_id: figure.position for entity_id, figure in figures.items() if figure} == {
            entity_id: decode_square(fight.at[entity_id]) for entity_id in final_scene.figures
        }
        if amounts := [label.text for (_, slot), label in frame.labels.items() if slot == "amount"]:
            grid = paint_map(scene, overlay, size, palette, is_textured=palette.is_rgb_theme)
            text = convert_to_ascii("\n".join("".join(cell[0] for cell in row) for row in grid.rows))
            assert all(convert_to_ascii(amount) in text for amount in amounts)
            label_count += len(amounts)
    assert label_count
