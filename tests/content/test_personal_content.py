"""The built-in arcs and story lines, and the validation of those that packs add."""

import re
import tomllib
from itertools import combinations
from pathlib import Path
from typing import get_args

import pytest

from content.factories import campaigns
from content.library import load_builtin_library
from content.loading.packs import apply_pack_tables
from content.validation.entries import FIGHT_SETUP_VALIDATORS
from content.validation.story import iter_story_node_results
from engine.definitions.personal_schema import DeedKind, LineOccasion
from engine.setup.character_spec import DRIVES

LIBRARY = load_builtin_library()
TEMPERAMENTS = LIBRARY.creation["built-in"].temperaments
DOCS = (Path(__file__).parents[2] / "docs" / "stories.md").read_text("utf-8")
EXAMPLE_PACK = "\n".join(re.findall(r"```toml\n(.*?)```", DOCS, re.DOTALL))


def list_lines(occasion):
    return [line for line in LIBRARY.lines.values() if line.occasion == occasion]


@pytest.mark.parametrize("table", ["arcs", "lines"])
def test_builtin_entries_pass_validation(table):
    validate = FIGHT_SETUP_VALIDATORS[table]
    assert [error for name in getattr(LIBRARY, table) for error in validate(LIBRARY, name, name)] == []


def test_each_drive_has_two_arcs_of_three_chapters_with_a_fight_and_every_voice():
    assert sorted(str(arc.drive) for arc in LIBRARY.arcs.values()) == sorted([*DRIVES, "None"] * 2)
    for arc in LIBRARY.arcs.values():
        assert (len(arc.chapters), len(arc.fights)) == (3, 1)
        assert set(arc.scenes[arc.chapters[0]].voices) == set(TEMPERAMENTS)
        assert max(len(scene.text.split()) for scene in arc.scenes.values()) <= 110
        labels = [approach.label for scene in arc.scenes.values() for approach in scene.approaches]
        assert [label for label in labels if len(label) > 48] == []


def test_a_desire_is_always_quoted_after_a_colon_as_a_whole_sentence():
    texts = [text for line in LIBRARY.lines.values() for text in line.texts]
    for arc in LIBRARY.arcs.values():
        nodes = [*arc.scenes.values(), *arc.fights.values()]
        texts += [part.text for part in (*arc.scenes.values(), *arc.epilogues)]
        texts += [result.text for node in nodes for _, result in iter_story_node_results(node)]
    contexts = [match for text in texts for match in re.findall(r"(.)\s\{actor\.desire\}(\s*.?)", text)]
    assert len(contexts) == sum(text.count(".desire}") for text in texts) > 30
    assert [context for context in contexts if not re.fullmatch(r':(\s+[A-Z{"]|\s*)', "".join(context))] == []


def test_every_occasion_deed_and_pair_of_temperaments_has_lines():
    assert all(map(list_lines, get_args(LineOccasion)))
    epilogue_lines = list_lines("epilogue-deed") + list_lines("epilogue-scar")
    assert {line.deed for line in epilogue_lines} == set(get_args(DeedKind))
    assert {line.deed for line in list_lines("highlight")} == set(get_args(DeedKind)) - {
        "scar",
        "heirloom",
        "service",
    }
    for occasion in ("camp", "road"):
        pairs = {
            frozenset(line.needs.temperaments + line.partner_temperaments) for line in list_lines(occasion)
        }
        assert pairs >= set(map(frozenset, combinations(TEMPERAMENTS, 2)))


def test_every_semblance_effect_that_opens_an_approach_has_its_own_text():
    scenes = [scene for act in LIBRARY.acts.values() for scene in act.scenes.values()]
    for approach in (approach for scene in scenes for approach in scene.approaches):
        if len(approach.needs.effects) > 1:
            assert set(approach.needs.effects) <= approach.success.effect_texts.keys(), approach.label


def load_pack(text):
    return apply_pack_tables(LIBRARY, Path("pack.toml"), tomllib.loads(text))


def test_the_documented_pack_joins_every_campaign():
    result = load_pack(EXAMPLE_PACK)
    assert result.problems == []
    content = campaigns.build_campaign_content(result.library, "roc", "milk-run")
    assert "lost-dog/notice" in content.scenes
    assert "dog-talk" in content.lines


@pytest.mark.parametrize(
    ("old", "new", "key", "message"),
    [
        ('chapters = ["notice"]', 'chapters = ["notise"]', "arcs.lost-dog.chapters", "did you mean notice"),
        ('go = "done"', 'go = "notice"', "arcs.lost-dog.scenes.notice", "back to itself"),
        ("{past.relation}", "{past.weapon}", "arcs.lost-dog.scenes.notice.text", "'weapon'"),
        ("voices.proud", "voices.prowd", "arcs.lost-dog.scenes.notice.voices", "did you mean proud"),
        ('set_personal = ["has-dog"]', 'set_personal = ["dog"]', "lines.dog-talk.needs", "nothing sets"),
        ("Your dog", "{deed.foe}", "lines.dog-talk.texts[0]", "needs the line's `deed`"),
        ('"camp"', '"campp"', "lines.dog-talk.occasion", "did you mean camp"),
        ("min_bond = 2", "min_bond = 2\nmax_bond = 1", "lines.dog-talk.max_bond", "less than `min_bond`"),
    ],
)
def test_check_reports_the_key_of_each_problem(old, new, key, message):
    assert old in EXAMPLE_PACK
    problems = load_pack(EXAMPLE_PACK.replace(old, new)).problems
    assert any(problem.key == key and message in problem.message for problem in problems), problems
