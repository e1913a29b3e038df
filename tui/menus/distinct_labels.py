"""Makes the labels of a fight menu unique."""

from collections import defaultdict
from collections.abc import Iterator

from attrs import evolve

from engine.grid.bitboard import decode_square
from engine.model.state import FightState
from engine.presentation.menus import Menu, MenuItem


def _iter_label_suffixes(fight: FightState, items: list[MenuItem]) -> Iterator[list[str]]:
    """Yield one qualifier for each of `items`, for each kind of difference in order of usefulness."""
    shared_badges = set.intersection(*(set(item.badges) for item in items))
    yield [" ".join(badge for badge in item.badges if badge not in shared_badges) for item in items]
    yield [fight.profiles[item.target].mark if item.target in fight.profiles else "" for item in items]
    yield [
        "" if square is None else ",".join(str(part + 1) for part in decode_square(square))
        for square in (item.approach_square for item in items)
    ]
    yield [item.cost for item in items]


def disambiguate_duplicate_labels(fight: FightState, menu: Menu) -> Menu:
    """Return `menu` with what distinguishes them, or else an ordinal, appended to rows of equal label."""
    items, indexes_by_label = list(menu.options), defaultdict(list)
    for index, item in enumerate(items):
        indexes_by_label[item.label].append(index)
    for label, indexes in indexes_by_label.items():
        if len(indexes) == 1:
            continue
        candidates = _iter_label_suffixes(fight, [items[index] for index in indexes])
        qualifiers = next(
            (qualifiers for qualifiers in candidates if len(set(qualifiers)) == len(indexes)),
            [str(ordinal + 1) for ordinal in range(len(indexes))],
        )
        for index, qualifier in zip(indexes, qualifiers, strict=True):
            items[index] = evolve(items[index], label=f"{label} ({qualifier})" if qualifier else label)
    return evolve(menu, options=tuple(items))


def insert_or_replace_menu_item(menu: Menu, new_item: MenuItem) -> Menu:
    """Return `menu` with `new_item` first, or in place of the row that does or reads the same."""

    def get_visible_values(item: MenuItem) -> tuple[object, ...]:
        return item.label, item.odds, item.outcome, item.badges, item.target, item.disabled_reason

    items = list(menu.options)
    if any(item.action == new_item.action for item in items):
        return menu
    for index, item in enumerate(items):
        if item.action and get_visible_values(item) == get_visible_values(new_item):
            items[index] = evolve(new_item, key=item.key, is_compact=item.is_compact)
            return evolve(menu, options=tuple(items))
    return evolve(menu, options=(new_item, *items))
