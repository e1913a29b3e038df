"""The placeholders that only a generated campaign has, and the roles that a piece of content requires."""

import re
from collections.abc import Collection, Iterator, Mapping

from attrs import fields, has

from engine.campaign.frontier.state import FrontierState
from engine.campaign.presentation.templates import PRONOUN_FORMS, PlaceholderValue
from engine.campaign.state import CampaignState
from engine.definitions.region_schema import RegionEffects, RegionNeeds

# The attributes of each role.
REGION_PLACEHOLDERS: Mapping[str, Collection[str]] = frozendict(
    {
        **dict.fromkeys(("person", "lost"), (*PRONOUN_FORMS, "trade", "home")),
        "nemesis": (*PRONOUN_FORMS, "title"),
        **dict.fromkeys(("rival", "veteran"), PRONOUN_FORMS),
        **dict.fromkeys(("place", "neighbour", "ruin", "lair", "battleground", "region"), ()),
        **dict.fromkeys(("rivals", "veterans", "part", "trick", "step", "grudge"), ()),
    }
)
_ROLE_PATTERN = re.compile(rf"\{{({'|'.join(REGION_PLACEHOLDERS)})[.:}}]")


def _get_person_placeholder_value(
    frontier: FrontierState, person_index: int | None
) -> PlaceholderValue | None:
    if person_index is None:
        return None
    person = frontier.people[person_index]
    attributes = {"trade": person.trade, "home": frontier.sites[person.origin_index].name}
    return PlaceholderValue(person.name, person.pronouns, attributes)


def _get_team_placeholder_values(
    campaign: CampaignState, team_id: str
) -> tuple[PlaceholderValue | None, PlaceholderValue | None]:
    """Return the values of the team's first member and of the team, or None twice if `team_id` is empty."""
    if not team_id:
        return None, None
    team = campaign.content.catalog.teams[team_id]
    profile = campaign.content.catalog.characters[team.members[0]].profile
    return PlaceholderValue(profile.name, profile.pronouns), PlaceholderValue(f"Team {team.name}")


def build_role_placeholder_values(campaign: CampaignState) -> dict[str, PlaceholderValue]:
    """Return the value of each role that the current cast and state can fill."""
    frontier, spec = campaign.region, campaign.nemesis_spec
    cast, nemesis = frontier.cast, frontier.nemesis
    encounter = nemesis.encounters[-1] if nemesis.encounters else None
    site_indexes = {
        "place": cast.place_index,
        "neighbour": cast.neighbour_index,
        "ruin": cast.ruin_index,
        "lair": nemesis.lair_index,
        "battleground": encounter.site_index if encounter else None,
    }
    hero_names = [campaign.heroes[index].name for index in campaign.living_hero_indexes or [0]]
    texts = {role: frontier.sites[index].name for role, index in site_indexes.items() if index is not None}
    texts["region"] = frontier.name
    texts["step"] = spec.plan[min(nemesis.completed_step_count, len(spec.plan) - 1)].name
    if nemesis.broken_parts:
        texts["part"] = nemesis.broken_parts[-1]
    if nemesis.trick_count:
        texts["trick"] = spec.tricks[nemesis.trick_order[nemesis.trick_count - 1]].name
    if encounter:
        texts["grudge"] = encounter.hero_name if encounter.hero_name in hero_names else hero_names[0]
    values: dict[str, PlaceholderValue | None] = {
        role: PlaceholderValue(text) for role, text in texts.items()
    }
    values["person"] = _get_person_placeholder_value(frontier, cast.person_index)
    values["lost"] = _get_person_placeholder_value(frontier, cast.lost_index)
    values["nemesis"] = PlaceholderValue(nemesis.name, spec.pronouns, {"title": spec.title})
    values["rival"], values["rivals"] = _get_team_placeholder_values(campaign, frontier.rival_team_id)
    values["veteran"], values["veterans"] = _get_team_placeholder_values(campaign, frontier.veteran_team_id)
    return {role: value for role, value in values.items() if value}


def get_role_placeholder_value(campaign: CampaignState, role: str) -> PlaceholderValue:
    """Return the value of `role`. A vacant role, which casting prevents, is shown as its placeholder."""
    placeholder = f"{{{role}}}"
    return build_role_placeholder_values(campaign).get(role) or PlaceholderValue(
        placeholder, attributes=dict.fromkeys(REGION_PLACEHOLDERS[role], placeholder)
    )


def iter_nested_values(value: object, key: str = "") -> Iterator[tuple[str, object]]:
    """Yield `value` and everything in its attrs fields, tuples and dicts, each with its key path."""
    yield key, value
    if isinstance(value, tuple):
        for index, item in enumerate(value):
            yield from iter_nested_values(item, f"{key}[{index}]")
    elif isinstance(value, dict):
        for name, item in value.items():
            yield from iter_nested_values(item, f"{key}.{name}")
    elif has(value_type := type(value)):
        for field in fields(value_type):
            if (item := getattr(value, field.name)) != field.default:
                yield from iter_nested_values(item, f"{key}.{field.name}")


def list_required_story_roles(entry: object) -> frozenset[str]:
    """Return the roles that the texts, conditions and effects of the content `entry` refer to."""
    roles: set[str] = set()
    for _, value in iter_nested_values(entry):
        if isinstance(value, str):
            roles.update(match.group(1) for match in _ROLE_PATTERN.finditer(value))
        elif isinstance(value, RegionNeeds) and value.requires_resident:
            roles.add("person")
        elif isinstance(value, RegionEffects):
            implied_roles = (
                ("person", bool(value.regard or value.fate)),
                ("neighbour", bool(value.neighbour_fear)),
                ("ruin", value.rebuild or value.vow == "rebuild"),
                ("rival", bool(value.rival) or value.ally == "rival"),
                ("veteran", value.ally == "veteran"),
            )
            roles.update(role for role, is_implied in implied_roles if is_implied)
    return frozenset(roles)
