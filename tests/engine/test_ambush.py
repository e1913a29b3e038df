"""An ambush replaces the initiative roll, and says so."""

import pytest

from content.library import load_builtin_library
from tests.support import d6_combatants, roc_combatants


@pytest.mark.parametrize(("rules", "combatants"), [("d6", d6_combatants), ("roc", roc_combatants)])
def test_log_and_rulebook_state_ambush(rules, combatants):
    fixture = combatants.build_fight("A.a", ambush_side=1)
    assert "Ambush: Foes first, with no initiative roll." in fixture.log_text
    assert fixture.events[0].rule == f"{rules}.initiative"
    assert "ambush" in load_builtin_library().rulebook[f"{rules}.initiative"].house
