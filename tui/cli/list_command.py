"""`remnant list`."""

import json
from argparse import Namespace
from collections.abc import Callable
from functools import partial
from typing import Any, Literal, NamedTuple, get_origin

from attrs import fields
from rich.cells import cell_len, set_cell_size

from content.library import Library, UnknownNameError
from engine.serialization.converter import format_unknown_name
from saves.store import SaveStore
from tui.cli.arguments import load_library_from_args
lazy from ai.policies.registry import BUILTIN_POLICIES, list_installed_policies
lazy from content.factories import combatants
lazy from content.factories.encounters import index_campaign_fights

type ListingRows = list[dict[str, Any]]


def _list_rulebook_entries(library: Library, rules_id: str | None) -> ListingRows:
    return [
        {
            "id": name,
            "name": rule.name,
            "scope": rule.scope,
            "written": rule.written,
            "game": rule.game,
            "house": rule.house,
        }
        for name, rule in library.rulebook.items()
        if rules_id is None or name.partition(".")[0] not in library.rules.keys() - {rules_id}
    ]


def _list_encounters(library: Library, rules_id: str | None) -> ListingRows:
    return [
        {"id": name, "name": entry.name, "objective": entry.objective, "about": entry.about}
        for name, entry in library.encounters.items()
    ]


def _list_semblance_effects(library: Library, rules_id: str | None) -> ListingRows:
    return [
        {"id": name, "name": entry.name, "kind": entry.kind, "about": entry.about}
        for name, entry in library.effects.items()
    ]


def _list_foes(library: Library, rules_id: str | None) -> ListingRows:
    return [
        {"id": name, "name": foe.name, "kind": foe.kind, "rank": foe.rank, "about": foe.about}
        for name, foe in library.foes.items()
    ]


def _list_teams(library: Library, rules_id: str | None) -> ListingRows:
    return [
        {
            "id": name,
            "name": team.name,
            "members": [library.heroes[hero_id].name for hero_id in team.members],
            "rivals": team.rivals,
            "about": team.about,
        }
        for name, team in library.teams.items()
    ]


def _list_maps(library: Library, rules_id: str | None) -> ListingRows:
    return [
        {"id": name, "name": entry.name, "size": f"{board.width}x{board.height}", "about": entry.about}
        for name, entry in library.maps.items()
        for board in [combatants.build_board(library, name)]
    ]


def _list_campaigns(library: Library, rules_id: str | None) -> ListingRows:
    return [{"id": name, "name": spec.name, "about": spec.about} for name, spec in library.campaigns.items()]


def _list_policies(library: Library, rules_id: str | None) -> ListingRows:
    descriptions = {name: (policy.__doc__ or "").splitlines()[0] for name, policy in BUILTIN_POLICIES.items()}
    descriptions |= dict.fromkeys(list_installed_policies(), "From another package.")
    return [{"id": name, "name": name.capitalize(), "about": about} for name, about in descriptions.items()]


def _list_saves(library: Library, rules_id: str | None) -> ListingRows:
    return [
        {
            "id": listing.slot.id,
            "name": summary.name,
            "kind": summary.kind,
            "rules": summary.rules,
            "team": summary.team,
            "place": summary.act_and_location,
            "saved": listing.saved_at.isoformat(timespec="seconds"),
            "problem": listing.error_message,
        }
        for listing in SaveStore().list_saves()
        for summary in [listing.summary]
        if rules_id in (None, summary.rules)
    ]


def _list_campaign_fights(library: Library, rules_id: str | None) -> ListingRows:
    return [
        {"id": name, "name": fight.name, "objective": fight.objective, "key": indexed.key}
        for name, indexed in index_campaign_fights(library).items()
        for fight in [indexed.encounter]
    ]


def _list_rulesets(library: Library, rules_id: str | None) -> ListingRows:
    return [{"id": name, "name": rules.name, "author": rules.author} for name, rules in library.rules.items()]


def _list_literal_field_names(entry_type: type) -> tuple[str, ...]:
    """Return the names of the fields of `entry_type` that always hold one of a few words."""
    return tuple(field.name for field in fields(entry_type) if get_origin(field.type) is Literal)


def _build_content_listing_row(entry_id: str, entry: Any) -> dict[str, Any]:
    name = getattr(entry, "name", "") or getattr(entry, "title", "") or entry_id
    choices = {
        field_name: getattr(entry, field_name) for field_name in _list_literal_field_names(type(entry))
    }
    return {"id": entry_id, "name": name, **choices, "about": getattr(entry, "about", "")}


def _list_content_table_entries(table: str, library: Library, rules_id: str | None) -> ListingRows:
    return [_build_content_listing_row(name, entry) for name, entry in library.registries[table].items()]


def _list_character_creation_options(field_name: str, library: Library, rules_id: str | None) -> ListingRows:
    """These have no ids, so each row's is its key path."""
    return [
        _build_content_listing_row(f"creation.{name}.{field_name}.{index}", option)
        for name, options in library.creation.items()
        for index, option in enumerate(getattr(options, field_name))
    ]


class Listing(NamedTuple):
    """`extra_columns` are the keys that follow "id" and "name" in the text output."""

    list_rows: Callable[[Library, str | None], ListingRows]
    extra_columns: tuple[str, ...]


_CUSTOM_LISTINGS = frozendict(
    rules=Listing(_list_rulebook_entries, ("scope",)),
    rulebook=Listing(_list_rulebook_entries, ("scope",)),
    rulesets=Listing(_list_rulesets, ("author",)),
    encounters=Listing(_list_encounters, ("objective",)),
    fights=Listing(_list_campaign_fights, ("objective",)),
    effects=Listing(_list_semblance_effects, ("kind", "about")),
    foes=Listing(_list_foes, ("kind", "rank")),
    teams=Listing(_list_teams, ("members",)),
    maps=Listing(_list_maps, ("size",)),
    campaigns=Listing(_list_campaigns, ("about",)),
    presets=Listing(partial(_list_character_creation_options, "semblances"), ("about",)),
    archetypes=Listing(partial(_list_character_creation_options, "archetypes"), ("about",)),
    weapons=Listing(partial(_list_character_creation_options, "weapons"), ()),
    policies=Listing(_list_policies, ("about",)),
    saves=Listing(_list_saves, ("rules", "team", "place", "saved", "problem")),
)


def build_content_listings() -> dict[str, Listing]:
    """Return the listing of each kind. Every table of `Library` is a kind."""
    listings = {
        table: Listing(
            partial(_list_content_table_entries, table),
            (*_list_literal_field_names(registry.entry_type), "about"),
        )
        for table, registry in Library().registries.items()
        if table not in _CUSTOM_LISTINGS
    }
    return dict(sorted((listings | dict(_CUSTOM_LISTINGS)).items()))


def run_list_command(args: Namespace) -> int:
    listings = build_content_listings()
    if args.kind is not None and args.kind not in listings:
        raise UnknownNameError(format_unknown_name("kind", args.kind, listings))
    library = load_library_from_args(args)
    rows: ListingRows
    if args.kind is None:
        columns: tuple[str, ...] = ("id", "count")
        rows = [
            {"id": kind, "count": len(listing.list_rows(library, args.rules))}
            for kind, listing in listings.items()
        ]
    else:
        columns = ("id", "name", *listings[args.kind].extra_columns)
        rows = listings[args.kind].list_rows(library, args.rules)
    if args.json:
        print(json.dumps(rows, indent=2))
        return 0
    cells = [
        [", ".join(row[key]) if key == "members" else " ".join(str(row[key]).splitlines()) for key in columns]
        for row in rows
    ]
    widths = [max(map(cell_len, column)) for column in zip(*cells, strict=True)]
    for line in cells:
        print("  ".join(map(set_cell_size, line, widths, strict=True)).rstrip())
    if not rows:
        print(f"No {args.kind} yet.")
    return 0
