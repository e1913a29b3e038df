"""Every legal action is reachable from the menus."""

from engine.d6.combo import ComboAction
from engine.d6.equipment import LoadDustAction
from engine.offers import menu_for
from tests.support.d6_combatants import build_fight, build_hero


def list_reachable_actions(menu, depth):
    actions = set()
    for item in menu.options:
        if not item.disabled_reason and item.action:
            actions.add(item.action)
        elif not item.disabled_reason and depth:
            actions |= list_reachable_actions(item.open_submenu(), depth - 1)
    return actions


def open_submenus(menu, *labels):
    for label in labels:
        item = next(item for item in menu.options if item.label.startswith(label))
        assert not item.disabled_reason
        menu = item.open_submenu()
    return menu


def test_every_mix_of_cartridges_can_be_loaded():
    hero = build_hero(loaded={"gravity": 4}, carried={"fire": 2, "ice": 2, "wind": 2})
    menu = open_submenus(menu_for(build_fight("A.a", {"A": hero}).fight, 0), "Load Dust")
    loads = {" ".join(sorted(action.kinds)) for action in list_reachable_actions(menu, 2)}
    full_loads = {"fire fire", "fire ice", "fire wind", "ice ice", "ice wind", "wind wind"}
    assert loads == {"fire", "ice", "wind"} | full_loads


def test_dust_spent_with_load_makes_room_in_full_weapon():
    fixture = build_fight("A.a", {"A": build_hero(loaded={"fire": 6}, carried={"wind": 1})})
    labels = ("Add Dust", "Add fire", "Another action", "Load Dust", "Load Dust")
    action = open_submenus(menu_for(fixture.fight, 0), *labels).options[0].action
    assert isinstance(action, LoadDustAction)
    fixture.apply_action(action, dice=[6, 1, 1])
    assert (fixture.fight.loaded[0], fixture.fight.health[1]) == (("fire",) * 5 + ("wind",), 18)


def test_every_subset_of_four_partners_can_be_invited():
    fight = build_fight("ABDFG.a", {mark: build_hero(mark * 2) for mark in "BDFG"}).fight
    assert len(list_reachable_actions(open_submenus(menu_for(fight, 0), "Partners"), 1)) == 2**4 - 1


def test_dust_can_be_spent_with_chosen_partners():
    heroes = {"A": build_hero(loaded={"fire": 1}), "B": build_hero("Bay"), "D": build_hero("Dun")}
    labels = ("Add Dust", "Add fire", "Another action", "Partners", "Dun")
    action = open_submenus(menu_for(build_fight("ABD.a", heroes).fight, 0), *labels).options[0].action
    assert isinstance(action, ComboAction)
    assert ([partner.entity_id for partner in action.partners], len(action.dust)) == ([2], 1)
