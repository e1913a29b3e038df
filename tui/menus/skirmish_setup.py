"""The form that configures a skirmish."""

from collections import Counter
from collections.abc import Mapping
from functools import partial
from typing import Any, Protocol, get_args

from attrs import evolve

from ai.policies.registry import PolicyError
from content.library import ContentError
from engine.model.components import Difficulty
from engine.model.entities import EntityId
from engine.model.scenario import ObjectiveKind, group_entities_by_side
from engine.offers import assign_hotkeys
from engine.presentation.menus import Menu, MenuItem, TextInput
from engine.runner import HUMAN_CONTROLLER
from engine.setup.skirmish_config import SkirmishConfig
from tui.menus.navigator import CommandItem, build_cycling_choice_menu_item
from tui.session.fight import FightSession
from tui.session.services import GameServices, generate_seed
from tui.text_sanitizing import sanitize_line
lazy from content.factories import campaigns
lazy from content.factories.encounters import index_encounters
lazy from content.factories.skirmish import MAX_LEVEL, build_skirmish_scenario, select_team_id
lazy from engine.campaign.builder.derived_sheets import (
    DERIVED_SHEET_RULE_ID,
    format_derived_sheet,
    format_derived_sheets_notice,
)
lazy from tui.menus.callbacks import OpenGameCallback
lazy from tui.session.campaign import CampaignSession
lazy from tui.session.skirmish_launcher import start_skirmish
lazy from tui.session.team_repository import store_derived_sheets

OBJECTIVE_LABELS = frozendict(
    {
        "defeat": "Beat every foe",
        "hold": "Hold out",
        "escort": "Escort",
        "rescue": "Rescue",
        "escape": "Escape",
        "bout": "Tournament bout",
        "protect": "Protect",
        "nest": "Destroy nests",
        "ride": "Ride",
    }
)
SEED_LIMIT = 10**18


class NamedEntry(Protocol):
    @property
    def name(self) -> str: ...

    @property
    def about(self) -> str: ...


class SkirmishForm:
    """`scenario` is built from the last valid `config`. `error_message` is set while `config` is invalid."""

    def __init__(self, services: GameServices, open_game: OpenGameCallback) -> None:
        self._services, self._open_game, self._library = services, open_game, services.options.library
        self.config, self.error_message = SkirmishConfig(next(iter(self._library.rules)), generate_seed()), ""
        self.scenario = build_skirmish_scenario(self._library, self.config)
        self.controllers = services.assign_controllers(self.scenario)

    def set_form_field(self, field_name: str, value: Any) -> None:
        self.config = evolve(self.config, **{field_name: value})
        try:
            scenario = build_skirmish_scenario(self._library, self.config)
        except ContentError as error:
            self.error_message = str(error)
            return
        self.controllers = self._services.assign_controllers(scenario, (self.scenario, self.controllers))
        self.scenario, self.error_message = scenario, ""

    def describe_fight_sides(self) -> list[tuple[str, str]]:
        """Return each side's name and a list of its members as text."""
        members, lines = self.scenario.participants, []
        for side, entity_ids in zip(self.scenario.sides, group_entities_by_side(self.scenario), strict=True):
            names = Counter(
                members[entity_id].combatant.profile.name.rstrip(" 0123456789") for entity_id in entity_ids
            )
            lines.append(
                (
                    side.name,
                    ", ".join(f"{name} ×{count}" if count > 1 else name for name, count in names.items()),
                )
            )
        return lines

    def _build_start_fight_menu_item(self) -> MenuItem:
        """Starting with a team that has derived sheets first shows those sheets for approval."""
        library = self._services.options.library  # `_library` predates any approval
        notice = campaigns.describe_derived_sheets(library, self.config.team, self.config.rules)
        return CommandItem(
            "Start the fight…" if notice else "Start the fight",
            key="f",
            detail=notice,
            disabled_reason=self.error_message or None,
            on_select=None if notice else partial(self._open_game, self._start_skirmish),
            open_submenu=self._build_sheet_approval_menu if notice else None,
        )

    def _build_sheet_approval_menu(self) -> Menu:
        services, team_id, rules_id = self._services, self.config.team or "", self.config.rules
        content = campaigns.build_campaign_content(self._library, rules_id)
        open_builder = partial(CampaignSession.open_team_builder, services, rules_id, team_id, replace=True)
        team_draft = campaigns.build_team_draft(services.options.library, team_id, rules_id)

        def approve_and_start() -> FightSession:
            store_derived_sheets(services, team_id, rules_id)
            return self._start_skirmish()

        items: list[MenuItem] = [
            CommandItem(
                "Yes, and fight",
                DERIVED_SHEET_RULE_ID,
                key="y",
                detail=f"{format_derived_sheets_notice(team_draft)} Each row below shows one.",
                on_select=partial(self._open_game, approve_and_start),
            )
        ]
        for draft in team_draft.members:
            if draft.derived_rules_id:
                concept_text, stat_texts = format_derived_sheet(content, draft)
                items.append(
                    CommandItem(
                        f"Change {draft.spec.name}…",
                        outcome=concept_text,
                        detail=". ".join(stat_texts[:2]),
                        on_select=partial(self._open_game, open_builder),
                    )
                )
        return Menu("Are these your heroes?", assign_hotkeys(items))

    def build_menu(self) -> Menu:
        library, config = self._library, self.config

        def build_field_item[T](
            label: str,
            key: str,
            field_name: str,
            *,
            labels: Mapping[T, str],
            detail: str,
            descriptions: Mapping[T, str] | None = None,
        ) -> MenuItem:
            value: T = getattr(config, field_name)
            on_change = partial(self.set_form_field, field_name)
            return build_cycling_choice_menu_item(
                label, key, labels, value=value, on_change=on_change, descriptions=descriptions, detail=detail
            )

        def build_entry_item(
            label: str,
            key: str,
            field_name: str,
            *,
            entries: Mapping[str, NamedEntry],
            unset_label: str,
            detail: str,
        ) -> MenuItem:
            labels = {None: unset_label} | {entry_id: entry.name for entry_id, entry in entries.items()}
            descriptions = {None: ""} | {entry_id: entry.about for entry_id, entry in entries.items()}
            return build_field_item(
                label, key, field_name, labels=labels, detail=detail, descriptions=descriptions
            )

        rulesets = {name: rules.name for name, rules in library.rules.items()}
        objectives = {None: "As set"} | {goal: OBJECTIVE_LABELS[goal] for goal in get_args(ObjectiveKind)}
        levels = {level: str(level) for level in range(1, MAX_LEVEL + 1)}
        difficulties = {name: name.capitalize() for name in get_args(Difficulty)}
        human_count = sum(controller == HUMAN_CONTROLLER for controller in self.controllers.values())
        encounters = dict(library.encounters)
        if config.encounter and (indexed := index_encounters(library).get(config.encounter)):
            encounters[config.encounter] = indexed.encounter  # the command line may name a campaign fight
        items = (
            self._build_start_fight_menu_item(),
            build_field_item(
                "Rules", "r", "rules", labels=rulesets, detail=f"By {library.rules[config.rules].author}."
            ),
            build_entry_item(
                "Encounter",
                "e",
                "encounter",
                entries=encounters,
                unset_label="Generated",
                detail="The seed picks the foes.",
            ),
            build_entry_item(
                "Map",
                "m",
                "map",
                entries=library.maps,
                unset_label="Any",
                detail="The encounter's own, or one that the seed picks.",
            ),
            build_field_item(
                "Objective", "b", "objective", labels=objectives, detail="Beating every foe always wins."
            ),
            build_entry_item(
                "Team",
                "t",
                "team",
                entries=library.teams,
                unset_label="Any",
                detail="The seed picks a ready team.",
            ),
            self._build_hero_choice_menu_item(),
            build_field_item("Level", "l", "level", labels=levels, detail="The foes grow with the team."),
            build_field_item(
                "Difficulty", "d", "difficulty", labels=difficulties, detail="How much the foes bring."
            ),
            CommandItem(
                "Seed",
                key="n",
                outcome=str(config.seed),
                detail="The same seed gives the same fight and the same dice.",
                open_submenu=self._build_seed_menu,
                on_cycle=lambda delta: self.set_form_field("seed", max(0, config.seed + delta)),
            ),
            MenuItem(
                "Seats…",
                key="s",
                outcome=f"{human_count} played here" if human_count else "watch only",
                detail="Any seat can be a person at this keyboard or a policy.",
                open_submenu=self._build_controller_menu,
            ),
        )
        return Menu("Set up a skirmish", items)

    def _start_skirmish(self) -> FightSession:
        try:
            self._services.load_policies(self.controllers.values())
        except PolicyError as error:
            raise ContentError(sanitize_line(f"{error}. Pick another under Seats.")) from error
        return start_skirmish(self._services, self.config, (self.scenario, self.controllers))

    def _build_hero_choice_menu_item(self) -> MenuItem:
        library = self._library
        default_team = library.teams[select_team_id(library, evolve(self.config, team=None))]
        heroes = [
            library.heroes[name]
            for name in (library.teams.get(self.config.team or "") or default_team).members
        ]
        names, descriptions = (
            dict(enumerate(hero.name for hero in heroes)),
            dict(enumerate(hero.about for hero in heroes)),
        )
        return build_cycling_choice_menu_item(
            "Hero",
            "h",
            names,
            value=self.config.hero % len(heroes),
            on_change=partial(self.set_form_field, "hero"),
            descriptions=descriptions,
        )

    def _build_seed_menu(self) -> Menu:
        def parse_seed(text: str) -> MenuItem:
            if not text.strip().isdecimal() or int(text) >= SEED_LIMIT:
                return MenuItem(
                    "Use this seed", disabled_reason="a seed is a whole number of up to 18 digits"
                )
            return CommandItem("Use this seed", on_select=partial(self.set_form_field, "seed", int(text)))

        random_seed_item = CommandItem(
            "A new seed", on_select=partial(self.set_form_field, "seed", generate_seed())
        )
        return Menu("Seed", (random_seed_item,), text_input=TextInput("Seed", parse_seed))

    def _get_controller_labels(self) -> dict[str, str]:
        return {HUMAN_CONTROLLER: "A person"} | {name: name for name in self._services.list_policy_names()}

    def _build_controller_menu(self) -> Menu:
        names = self._get_controller_labels()
        members, items = self.scenario.participants, []

        def build_controller_item(label: str, entity_ids: list[EntityId], detail: str) -> MenuItem:
            def set_controllers(name: str) -> None:
                self.controllers.update(dict.fromkeys(entity_ids, name))

            return build_cycling_choice_menu_item(
                label,
                "",
                names,
                value=self.controllers[entity_ids[0]],
                on_change=set_controllers,
                detail=detail,
            )

        for side, entity_ids in zip(self.scenario.sides, group_entities_by_side(self.scenario), strict=True):
            character_ids = [entity_id for entity_id in entity_ids if members[entity_id].combatant.loadout]
            items += [
                build_controller_item(members[entity_id].combatant.profile.name, [entity_id], side.name)
                for entity_id in character_ids
            ]
            if monster_ids := [entity_id for entity_id in entity_ids if entity_id not in character_ids]:
                items.append(build_controller_item(side.name, monster_ids, "All of them."))
        return Menu("Who plays each seat?", assign_hotkeys(items))
