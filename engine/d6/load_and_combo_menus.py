"""Menus that select a subset: the cartridges to load, or the partners of a combo.

`build_item` maps a finished action to its row, which either applies it or returns to the Dust menu.
"""

from collections import Counter
from collections.abc import Callable
from functools import partial
from itertools import combinations

from attrs import evolve

from engine.d6.character_action import CharacterAction
from engine.d6.combo import ComboAction
from engine.d6.dust import format_dust_name
from engine.d6.equipment import LoadDustAction, count_free_dust_slots
from engine.d6.state import D6FightState
from engine.offers import assign_hotkeys
from engine.presentation.menus import Menu, MenuItem

MAX_ENUMERATED_PARTNERS = 3
type ItemBuilder = Callable[[CharacterAction], MenuItem]


def list_full_dust_loadouts(fight: D6FightState, load: LoadDustAction) -> list[LoadDustAction]:
    """Return the distinct ways to fill the weapon after `load.kinds`, each preferring one kind."""
    remaining = list((Counter(fight.carried[load.actor]) - Counter(load.kinds)).elements())
    slot_count = _count_dust_slots_left(fight, load)
    additions = (sorted(remaining, key=preferred.__ne__)[:slot_count] for preferred in remaining)
    by_contents = {tuple(sorted(kinds)): evolve(load, kinds=(*load.kinds, *kinds)) for kinds in additions}
    return list(by_contents.values()) or [load]


def _count_dust_slots_left(fight: D6FightState, load: LoadDustAction) -> int:
    return max(0, count_free_dust_slots(fight, load.actor) + len(load.dust) - len(load.kinds))


def build_load_dust_menu(fight: D6FightState, load: LoadDustAction, build_item: ItemBuilder) -> Menu:
    """List `load` if it is not empty, its full loads, and a row that adds one cartridge of each kind."""
    loads = dict.fromkeys(([load] if load.kinds else []) + list_full_dust_loadouts(fight, load))
    items = [build_item(action) for action in loads]
    remaining = Counter(fight.carried[load.actor]) - Counter(load.kinds)
    if _count_dust_slots_left(fight, load) and (load.kinds or not items[0].disabled_reason):
        items += [
            MenuItem(
                f"One {format_dust_name(kind)} ({count})…",
                "d6.dust.load",
                open_submenu=partial(
                    build_load_dust_menu, fight, evolve(load, kinds=(*load.kinds, kind)), build_item
                ),
                is_compact=True,
            )
            for kind, count in remaining.items()
        ]
    return Menu("Load which?", assign_hotkeys(items))


def build_combo_partner_menu(fight: D6FightState, combo: ComboAction, build_item: ItemBuilder) -> Menu:
    """List each subset of `combo.partners`. With too many, list `combo` and a row that omits each."""
    partners = combo.partners
    is_enumerated = len(partners) <= MAX_ENUMERATED_PARTNERS
    items = [
        evolve(
            build_item(evolve(combo, partners=subset)),
            label=", ".join(fight.get_name(partner.entity_id) for partner in subset),
        )
        for count in (range(len(partners), 0, -1) if is_enumerated else [len(partners)])
        for subset in combinations(partners, count)
    ]
    for omitted in () if is_enumerated else partners:
        smaller_combo = evolve(combo, partners=tuple(partner for partner in partners if partner != omitted))
        items.append(
            MenuItem(
                f"Without {fight.get_name(omitted.entity_id)}…",
                "d6.combo",
                open_submenu=partial(build_combo_partner_menu, fight, smaller_combo, build_item),
            )
        )
    return Menu("Combo with whom?", assign_hotkeys(items))
