"""The title menu of both front ends."""

from collections.abc import Mapping
from functools import partial
from typing import Literal

from attrs import evolve

from engine.presentation.menus import Menu, MenuItem
from engine.ruleset_summaries import RULESET_SUMMARIES
from saves.replay_directory import list_saved_replays
from tui.menus.navigator import CommandItem
from tui.session.services import GameServices
from tui.session.tutorial import TUTORIAL_ENCOUNTER_ID
lazy from content.factories import campaigns
lazy from engine.offers import assign_hotkeys
lazy from tui.menus import host_or_join_table
lazy from tui.menus.callbacks import Command, OpenGameCallback, OpenReplayCallback
lazy from tui.menus.replay import build_saved_replays_menu
lazy from tui.menus.rulesets import build_ruleset_menu
lazy from tui.menus.saves import build_continue_menu_item
lazy from tui.session.campaign import CampaignSession, GameSession
lazy from tui.session.skirmish_launcher import start_quick_fight

TitleCommandId = Literal["setup", "teams", "saves", "lab", "help", "rulebook", "settings", "quit"]

# The label, hotkey and detail of each command.
_COMMAND_ROWS: frozendict[TitleCommandId, tuple[str, str, str]] = frozendict(
    {
        "setup": ("Set up a skirmish…", "s", "Pick the rules, foes, team, difficulty and seats."),
        "teams": ("Teams…", "m", "Build, edit and keep teams of your own."),
        "saves": ("Saved games…", "g", "Resume, rename, copy or delete any game."),
        "lab": ("The Lab…", "l", "Simulate, compare and chart fights, then play one."),
        "help": ("How to play", "h", "The keys and the map, on one page."),
        "rulebook": ("Rulebook", "r", "Search both rulesets and the house rulings."),
        "settings": ("Settings", "t", "Theme, pace, animation, distances and keys."),
        "quit": ("Quit", "q", ""),
    }
)


def build_title_menu(
    services: GameServices,
    commands: Mapping[TitleCommandId, Command],
    *,
    open_game: OpenGameCallback,
    open_replay: OpenReplayCallback,
    show_table: Command = lambda: None,
    title: str = "Remnant Tactics",
) -> Menu:
    """A command that the front end omits from `commands` has no row. A guest has no Lab and no replays.

    `show_table` is called after an attempt to host or join a table.
    """

    def build_command_items(*command_ids: TitleCommandId) -> list[MenuItem]:
        return [
            CommandItem(label, key=key, detail=detail, on_select=commands[command_id])
            for command_id, (label, key, detail) in _COMMAND_ROWS.items()
            if command_id in command_ids and command_id in commands
        ]

    client = services.options.table_client
    resume_items = (
        host_or_join_table.build_return_to_table_menu_items(services, client, show_table) if client else []
    )
    if readable_saves := [listing for listing in services.store.list_saves() if not listing.error_message]:
        is_table_first = resume_items and host_or_join_table.is_table_visit_newer_than_save(
            services, readable_saves[0]
        )
        resume_items.insert(
            1 if is_table_first else 0, build_continue_menu_item(services, open_game, readable_saves[0])
        )
    items = _build_featured_encounter_menu_items(services, open_game)
    items += [evolve(item, is_initial=True) for item in resume_items]
    items += _build_quick_start_menu_items(services, open_game)
    if client:
        items += host_or_join_table.build_host_and_join_menu_items(services, client, show_table)
    items.append(_build_new_campaign_menu_item(services, open_game))
    items += build_command_items("setup", "teams", "saves")
    if not services.options.guest:
        items += build_command_items("lab")
        if list_saved_replays(services.store.root):
            items.append(
                MenuItem(
                    "Replays…", key="p", open_submenu=lambda: build_saved_replays_menu(services, open_replay)
                )
            )
    items += build_command_items("help", "rulebook", "settings", "quit")
    return Menu(title, tuple(items))


def _start_quick_fight(
    services: GameServices, ruleset_id: str, encounter_id: str | None = None
) -> GameSession:
    """Call `start_quick_fight`. Binding that function to a row would import the engine with the menu."""
    return start_quick_fight(services, ruleset_id, encounter_id)


def _build_featured_encounter_menu_items(
    services: GameServices, open_game: OpenGameCallback
) -> list[MenuItem]:
    """Return a row for each ruleset that starts the server's featured encounter."""
    if (encounter_id := services.featured_encounter_id) is None:
        return []
    library = services.options.library
    encounter = library.encounters[encounter_id]
    return [
        CommandItem(
            encounter.name,
            key=str(digit),
            outcome=rules.name,
            detail=f"Featured on this server. {encounter.about}",
            on_select=partial(open_game, partial(_start_quick_fight, services, rules.id, encounter_id)),
        )
        for digit, rules in enumerate(RULESET_SUMMARIES.values(), len(RULESET_SUMMARIES) + 1)
    ]


def _build_quick_start_menu_items(services: GameServices, open_game: OpenGameCallback) -> list[MenuItem]:
    library = services.options.library
    items: list[MenuItem] = [
        CommandItem(
            "Quick fight",
            key=str(digit),
            outcome=rules.name,
            detail=f"A ready team against new foes, under the rules by {rules.author}.",
            on_select=partial(open_game, partial(_start_quick_fight, services, rules.id)),
        )
        for digit, rules in enumerate(RULESET_SUMMARIES.values(), 1)
    ]
    if TUTORIAL_ENCOUNTER_ID in library.encounters:
        detail = "A short, gentle fight, with a hint for each thing as it comes up."
        build_submenu = partial(_build_tutorial_menu, services, open_game)
        items.append(MenuItem("Guided fight…", key="f", detail=detail, open_submenu=build_submenu))
    return items


def _build_tutorial_menu(services: GameServices, open_game: OpenGameCallback) -> Menu:
    items = assign_hotkeys(
        CommandItem(
            rules.name,
            detail=rules.description,
            on_select=partial(
                open_game, partial(_start_quick_fight, services, rules.id, TUTORIAL_ENCOUNTER_ID)
            ),
        )
        for rules in RULESET_SUMMARIES.values()
    )
    return Menu("Learn which rules?", items)


def _build_new_campaign_menu_item(services: GameServices, open_game: OpenGameCallback) -> MenuItem:
    library = services.options.library

    def build_campaign_item(campaign_id: str) -> MenuItem:
        spec = library.campaigns[campaign_id]
        create_session = partial(CampaignSession.start_campaign, services, campaign_id=campaign_id)
        detail = "The story is the same under either."
        build_submenu = partial(build_ruleset_menu, services, open_game, create_session, detail=detail)
        return MenuItem(spec.name, detail=spec.about, open_submenu=build_submenu)

    def build_campaigns_menu() -> Menu:
        longest_id = campaigns.find_longest_campaign_id(library)
        campaign_ids = sorted(library.campaigns, key=lambda campaign_id: campaign_id != longest_id)
        return Menu("New campaign", assign_hotkeys(map(build_campaign_item, campaign_ids)))

    return MenuItem(
        "New campaign…",
        key="n",
        detail="Lead one team through a story, over many evenings.",
        disabled_reason=None if library.campaigns else "no pack has one",
        open_submenu=build_campaigns_menu,
    )
