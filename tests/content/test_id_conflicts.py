"""Packs that define an id which the built-in pack took after version 0.1.0."""

from pathlib import Path

import pytest

from content.factories.campaigns import build_campaign_content
from content.library import ContentSources, load_builtin_library
from content.loading import packs
from content.loading.id_conflicts import RENAMED_ID_SUFFIX
from content.loading.version_0_1_ids import VERSION_0_1_IDS
from engine.serialization.converter import converter

LIBRARY = load_builtin_library()
SCENE = {"title": "Mine", "text": "Mine.", "go": "done", "approaches": [{"label": "A", "success": {}}] * 2}


def apply_tables(tables):
    result = packs.apply_pack_tables(LIBRARY, Path("pack.toml"), tables)
    assert result.problems == []
    return result.library


def test_every_newer_id_can_be_redefined_without_changing_either_entry():
    templates = {
        "foes": "beowolf", "maps": "emerald-ridge", "effects": "swap", "campaigns": "milk-run",
        "contracts": "exhibition", "creation": "built-in", "rulebook": "house.scenes",
        "encounters": min(VERSION_0_1_IDS["encounters"]),
    }  # fmt: skip
    tables = {
        table: {
            entry_id: LIBRARY.raw_entries[table, templates.get(table, min(old_ids))]
            for entry_id in LIBRARY.registries[table].keys() - old_ids
        }
        for table, old_ids in VERSION_0_1_IDS.items()
        if table != "nodes"
    }
    library = apply_tables(tables)
    copies = apply_tables(
        {table: {"copy": next(iter(entries.values()))} for table, entries in tables.items() if entries}
    )
    assert "bellwether" in tables["foes"]
    for table, entries in tables.items():
        registry = library.registries[table]
        for entry_id in entries:
            assert registry[entry_id] == copies.registries[table]["copy"]
            renamed_text = repr(converter.unstructure(registry[entry_id + RENAMED_ID_SUFFIX]))
            expected_text = repr(converter.unstructure(LIBRARY.registries[table][entry_id]))
            assert renamed_text.replace(RENAMED_ID_SUFFIX, "") == expected_text
    assert library.figures.keys().isdisjoint(tables["foes"])
    assert (
        tables["foes"]
        .keys()
        .isdisjoint(wave.id for item in library.encounters.values() for wave in item.foes)
    )
    assert build_campaign_content(library, "d6", "frontier" + RENAMED_ID_SUFFIX).frontier


def test_own_scene_keeps_an_id_that_a_shared_act_now_has():
    mission = {"name": "M", "place": "P", "about": "A.", "start": "card-game"}
    act = {
        "name": "Act", "missions": {"only": mission}, "scenes": {"card-game": SCENE | {"go": "end"}},
        "endings": {"end": {"title": "End", "text": "End."}},
    }  # fmt: skip
    campaign = {"name": "Mine", "about": "Mine.", "acts": ["mine", "camp-life"]}
    library = apply_tables({"acts": {"mine": act}, "campaigns": {"mine": campaign}})
    scenes = build_campaign_content(library, "d6", "mine").scenes
    assert scenes["card-game"].title == "Mine"
    assert scenes["card-game" + RENAMED_ID_SUFFIX] == LIBRARY.acts["camp-life"].scenes["card-game"]


@pytest.mark.parametrize(
    "entry", [{"name": "Mine"}, LIBRARY.raw_entries["foes", "beowolf"] | {"name": "Mine", "replace": True}]
)
def test_partial_entry_or_replace_still_changes_the_built_in_entry(entry):
    library = apply_tables({"foes": {"sapper": entry}})
    assert (library.foes["sapper"].name, library.foes.keys()) == ("Mine", LIBRARY.foes.keys())


def test_pack_with_a_conflict_can_change_an_entry_that_refers_to_the_renamed_one():
    encounter_id, foe_id = next(
        (encounter_id, wave.id)
        for encounter_id, encounter in LIBRARY.encounters.items()
        for wave in encounter.foes
        if wave.id not in VERSION_0_1_IDS["foes"]
    )
    library = apply_tables(
        {"foes": {foe_id: {"like": "beowolf"}}, "encounters": {encounter_id: {"about": "Mine."}}}
    )
    assert foe_id + RENAMED_ID_SUFFIX in [wave.id for wave in library.encounters[encounter_id].foes]


def test_earlier_pack_refers_to_the_entry_that_a_later_pack_defines(tmp_path):
    earlier_path, later_path = tmp_path / "a.toml", tmp_path / "b.toml"
    earlier_path.write_text('[foes.sapper]\nd6.health = 77\n[foes.chief]\nlike = "sapper"\n')
    later_path.write_text('[foes.sapper]\nlike = "beowolf"\nname = "Mine"\n')
    foes = packs.load_library(ContentSources(None, (earlier_path, later_path)), strict=True).foes
    for foe_id in ("sapper", "chief"):
        assert foes[foe_id].name == "Mine"
        assert converter.unstructure(foes[foe_id])["d6"]["health"] == 77
    assert foes["sapper" + RENAMED_ID_SUFFIX] == LIBRARY.foes["sapper"]
