"""Entries without a table for a ruleset whose tables are optional."""

import pytest
from attrs import evolve, frozen

from content.factories import combatants
from content.library import load_builtin_library
from content.schema import add_per_ruleset_fields
from content.validation import entries
from engine.registry import DEFINITIONS
from engine.serialization.converter import converter
from engine.setup.encounter import Encounter, FoeWave


def test_only_a_required_table_must_be_present():
    definitions = {"old": DEFINITIONS["d6"], "new": evolve(DEFINITIONS["d6"], requires_tables=False)}

    @frozen
    @add_per_ruleset_fields(lambda _definition: int, definitions=definitions)
    class Entry:
        name: str

    assert converter.structure({"name": "a", "old": 1}, Entry) == Entry("a", old=1, new=None)
    assert converter.structure({"name": "a", "old": 1, "new": 2}, Entry).new == 2
    with pytest.raises(KeyError, match="old"):
        converter.structure({"name": "a", "new": 2}, Entry)


@pytest.fixture
def library():
    """The built-in pack, with a foe that has no `roc` table and an encounter that names it."""
    library = load_builtin_library().copy_library()
    library.foes["partial"] = evolve(library.foes["ursa"], name="Partial", roc=None)
    library.encounters["den"] = Encounter("Den", foes=(FoeWave("partial"),))
    return library


def test_foe_without_a_table_raises_an_error_that_names_the_table(library):
    with pytest.raises(combatants.MissingTableError, match="Partial has no `roc` table"):
        combatants.build_foe(library, "partial", "roc")


def test_foe_without_a_table_is_omitted_only_from_that_ruleset(library):
    assert [
        rules
        for rules in library.rules
        if "partial" in combatants.build_encounter_catalog(library, rules).foes
    ] == ["d6"]


def test_encounter_is_validated_only_under_the_rulesets_that_its_foes_support(library):
    assert list(entries.FIGHT_SETUP_VALIDATORS["encounters"](library, "encounters.den", "den")) == []
