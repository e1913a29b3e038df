import pytest

from engine.d6.attack import AttackAction, forecast_hit_damage
from engine.roc.attack import AttackAction as RocAttackAction
from engine.systems.damage_forecast import WeaponDamage
from engine.systems.status_effects import set_status
from tests.support import roc_combatants
from tests.support.d6_combatants import build_fight, build_grimm, build_hero


@pytest.mark.parametrize(
    ("trait", "mode", "faces", "damage"),
    [
        ("bulletproof", "ranged", (6,), 2),
        ("bulletproof", "ranged", (3,), 1),
        ("bulletproof", "melee", (3, 3), 6),
        ("bladeproof", "ranged", (6,), 6),
        ("bladeproof", "melee", (3, 3), 2),
    ],
)
def test_trait_reduces_only_hits_of_its_form(trait, mode, faces, damage):
    fixture = build_fight("Aa", {"A": build_hero(mode=mode), "a": build_grimm(traits={trait: 4})})
    fixture.apply_action(AttackAction(0, 1), dice=(6, *faces))
    assert fixture.fight.health[1] == 20 - damage
    assert (trait in fixture.log_text) == (damage < sum(faces))


def test_forecast_reduces_each_hit_by_its_own_form_unless_weakened():
    fight = build_fight("Aa", {"a": build_grimm(traits={"bulletproof": 9})}).fight
    hits = (WeaponDamage(1, form="ranged"), WeaponDamage(1, form="melee"))
    assert forecast_hit_damage(fight, hits, 1).mean == pytest.approx(4.5)
    set_status(fight, 1, "weakened", until=9)
    assert forecast_hit_damage(fight, hits, 1).mean == pytest.approx(7)


@pytest.mark.parametrize(("attack_type", "damage"), [("ranged", 2), ("melee", 9)])
def test_bulletproof_reduces_only_shots_under_roc(attack_type, damage):
    fixture = roc_combatants.build_fight(a=roc_combatants.build_foe(traits={"bulletproof": 4}))
    fixture.apply_action(RocAttackAction(0, 1, attack_type), dice=(5, 5, 6))
    assert roc_combatants.get_health_lost(fixture, 1) == damage
