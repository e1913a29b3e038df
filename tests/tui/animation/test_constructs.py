"""Decoys, spirits and glyphs on the map and in the animation."""

from content.library import load_builtin_library
from engine.systems.monster_abilities import plan_ability_action
from tests.engine.test_semblance_verbs import build_ability, build_effect, use_ability
from tui.animation.event_animations import build_animation_timeline
from tui.theme.map_cells import MapHighlights, build_map_cells
from tui.widgets.map_scene_builder import build_fight_map_scene


def test_constructs_and_stored_damage_are_drawn():
    effects = (
        build_effect("decoy"),
        build_effect("conjure", 1),
        build_effect("glyph", status="cover"),
        build_effect("status", 3, "charged"),
    )
    fight = use_ability(build_ability("self", *effects)).fight
    figures = build_fight_map_scene(load_builtin_library(), fight, MapHighlights()).figures
    assert {"?A", "&A", "◇ "} <= {text for text, _, _ in build_map_cells(fight, MapHighlights(), 0).values()}
    assert {"?A", "&A"} <= {figure.mark for figure in figures.values()}
    assert figures[0].badge == "+"


def test_attack_on_a_decoy_labels_the_attacker():
    fixture = use_ability(build_ability("self", build_effect("decoy")))
    fixture.end_side_turn()
    before = fixture.fight.clone_state()
    events = fixture.apply_action(plan_ability_action(fixture.fight, 1, 0, target=0))
    timeline = build_animation_timeline(before, fixture.fight, events)
    assert timeline.build_animation_frame(timeline.duration_seconds).labels[1, "note"].text == "a decoy!"
