"""Tells the player how to earn Cool: the reference menu of unearned sources, and the briefing's line."""

from engine.model.entities import HERO_ID, PLAYER_FACTION, EntityId
from engine.presentation.menus import Menu, MenuItem
from engine.roc.cool import count_teammate_cool_awards, format_pun_requirement, is_cool_reserved_for_hero
from engine.roc.state import CoolSource, RocFightState


def _build_reference_item(label: str, rule_id: str, summary: str, detail: str) -> MenuItem:
    return MenuItem(label, rule_id, detail=detail, disabled_reason=summary, is_reference=True)


def _list_unearned_source_items(fight: RocFightState) -> list[MenuItem]:
    """Return a row for each source that can still be earned. Its summary fits a row at 80 columns."""
    texts: dict[CoolSource, tuple[str, str]] = {
        "tandem": (
            "hit a foe that an ally set up",
            "Hit a foe that an ally grappled, moved or gave a status this round.",
        ),
        "crossfire": (
            "hurt one foe with another",
            "Hurt one foe with another: a throw, a push or Collateral.",
        ),
        "lateral": (
            "catch a foe with scenery",
            "Use Interact to set off scenery that has a foe in its area.",
        ),
        "vertical": (
            "jump or climb, then hit",
            "Jump or climb from the Move menu, then hit in the same turn.",
        ),
        "desire": (
            "hit, and pay for your desire",
            "Hit with the attack that takes your desire's complication.",
        ),
        "pun": ("a one-liner after a big hit", f"Tell a one-liner after {format_pun_requirement(fight)}."),
    }
    return [
        _build_reference_item(source.capitalize(), f"roc.cool.{source}", summary, detail)
        for source, (summary, detail) in texts.items()
        if source not in fight.earned_cool_sources
    ]


def _is_teammate_limit_in_effect(fight: RocFightState) -> bool:
    return fight.config.teammate_cool > 0 and any(
        ally != HERO_ID and fight.is_character(ally) for ally in fight.get_allies(HERO_ID)
    )


def list_cool_briefing_lines(fight: RocFightState) -> list[str]:
    """Return the line that states the `teammate_cool` limit, if the hero has a teammate."""
    if not _is_teammate_limit_in_effect(fight):
        return []
    limit, name = fight.config.teammate_cool, fight.get_name(HERO_ID)
    return [f"Cool: teammates earn {limit} at most. {name} earns the rest, with rows marked +Cool."]


def list_cool_menu_items(fight: RocFightState, entity_id: EntityId) -> list[MenuItem]:
    """Return the item that opens the menu, or an empty list if `entity_id` has no source left to earn."""
    if fight.get_faction(entity_id) != PLAYER_FACTION or not (items := _list_unearned_source_items(fight)):
        return []
    timing = "from next round" if fight.last_cool_round == fight.round else "one a round"
    if any(is_cool_reserved_for_hero(fight, ally) for ally in fight.get_allies(entity_id)):
        timing = f"by {fight.get_name(HERO_ID)} alone"
    if _is_teammate_limit_in_effect(fight):
        limit = fight.config.teammate_cool
        summary = f"have earned {count_teammate_cool_awards(fight)} of their {limit}"
        detail = f"They {summary}. Any more is up to {fight.get_name(HERO_ID)}."
        items.append(_build_reference_item("Teammates", "roc.cool", summary, detail))
    menu = Menu(f"Cool still to earn, {timing}", tuple(items))
    return [MenuItem("Cool…", "roc.cool", "n", open_submenu=lambda: menu, is_compact=True)]
