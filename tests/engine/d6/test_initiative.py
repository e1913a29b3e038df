"""Initiative rolls and the choice of leader."""

from tests.support.d6_combatants import build_fight, build_hero

HIGH_LEADERSHIP_HERO = build_hero("Bay", scores=(3, 0, 1, -1))


def test_hero_with_highest_leadership_rerolls_tied_initiative():
    fixture = build_fight("AB.a", {"B": HIGH_LEADERSHIP_HERO}, opening=(1, 4, 1, 5))
    assert fixture.log_text.count("Bay rolls initiative") == 2
    assert fixture.fight.turn_order == (1, 0)


def test_chosen_leader_rolls_initiative_despite_lower_leadership():
    fixture = build_fight("AB.a", {"A": build_hero(leader=True), "B": HIGH_LEADERSHIP_HERO}, opening=(4, 3))
    assert "Ash rolls initiative" in fixture.log_text
    assert fixture.fight.turn_order == (0, 1)
