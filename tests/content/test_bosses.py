"""Ruleset variants of parts, and the scaling of bosses in generated fights."""

import pytest

from content.factories.combatants import build_foe, build_foe_species, build_team
from content.library import load_builtin_library

LIBRARY = load_builtin_library()
BOSS_IDS = [name for name, foe in LIBRARY.foes.items() if foe.rank == "boss"]


def test_part_variant_overrides_only_its_ruleset():
    entry = LIBRARY.foes["death-stalker"].parts[0]
    d6_part, roc_part = (
        build_foe(LIBRARY, "death-stalker", rules).monster.parts[0] for rules in ("d6", "roc")
    )
    assert (d6_part.guard, d6_part.health_percent) == (entry.guard, entry.health_percent)
    assert (roc_part.guard, roc_part.health_percent) == (entry.roc.guard, entry.roc.health_percent)
    assert d6_part.guard != roc_part.guard


@pytest.mark.parametrize("boss_id", BOSS_IDS)
def test_generated_standard_fight_keeps_a_block_with_a_stated_cost(boss_id):
    rules, foes = LIBRARY.rules["roc"], build_foe_species(LIBRARY, boss_id, "roc").combatants
    party = build_team(LIBRARY, "sage", "roc")
    scaled_boss = rules.scale_foes(foes, party, 1, difficulty="standard", fit_to_budget=True)[0]
    assert sum(map(rules.get_foe_budget_cost, foes)) <= rules.get_encounter_budget(party, "standard") * 1.1
    assert scaled_boss.stats.defense == foes[0].stats.defense
    assert scaled_boss.stats.health == pytest.approx(foes[0].stats.health, rel=0.1)


def test_at_most_two_bosses_have_a_small_fury():
    furies = [LIBRARY.foes[boss_id].roc.fury for boss_id in BOSS_IDS]
    assert max(furies) <= 3
    assert sum(map(bool, furies)) <= 2
