"""The menus of saved games: continue, rename, copy, import, export and delete, and the journal export."""

from collections.abc import Callable
from functools import partial
from pathlib import Path

from attrs import evolve

from engine.presentation.menus import Menu, MenuItem, TextInput
from engine.ruleset_summaries import RULESET_SUMMARIES
from saves.format import SaveSummary
from saves.store import MAX_SAVE_NAME_LENGTH, SaveListing
from tui.menus.navigator import CommandItem
from tui.session.services import GameServices
lazy from engine.campaign.presentation import journal
lazy from engine.offers import assign_hotkeys
lazy from engine.serialization.player_text_validation import get_player_text_error
lazy from saves import export
lazy from saves.campaigns import get_journal_damage_notices
lazy from tui.menus.callbacks import MessageCallback, OpenGameCallback
lazy from tui.menus.file_dialogs import (
    build_delete_menu_item,
    build_export_menu,
    build_import_menu,
    wrap_with_status_message,
)
lazy from tui.session.campaign import CampaignSession, resume_saved_game

COPY_SUFFIX = " (copy)"


def _format_save_location(summary: SaveSummary) -> str:
    return "" if summary.act_and_location == summary.name else summary.act_and_location


def build_continue_menu_item(
    services: GameServices, open_game: OpenGameCallback, listing: SaveListing
) -> CommandItem:
    summary = listing.summary
    services.protected_names.add_protected_names(summary.name, summary.team)
    rules = RULESET_SUMMARIES.get(summary.rules)
    location = _format_save_location(summary)
    saved_text = f"saved {listing.saved_at:%d %b %Y, %H:%M}"
    facts = (summary.team, location, rules.name if rules else "", summary.challenge, saved_text)
    return CommandItem(
        "Continue",
        key="c",
        outcome=f"{summary.name}, {summary.location}" if location else summary.name,
        detail=" · ".join(filter(None, facts)),
        on_select=partial(open_game, lambda: resume_saved_game(services, listing)),
    )


def _wrap_callback_with_notices(show_message: MessageCallback, notices: set[str]) -> MessageCallback:
    """Return a callback that appends `notices` to its message and then clears them."""

    def show_message_with_notices(message: str) -> None:
        show_message(" ".join([f"{message.rstrip('.')}.", *sorted(notices)]) if notices else message)
        notices.clear()

    return show_message_with_notices


def build_journal_export_menu(show_message: MessageCallback, session: CampaignSession) -> Menu:
    notices = set[str]()

    def write_journal(path: Path) -> None:
        entries = session.campaign_save.read_journal()
        export.write_new_file(path, journal.format_journal_markdown(session.title, entries))
        notices.update(get_journal_damage_notices(entries))

    return build_export_menu(
        _wrap_callback_with_notices(show_message, notices),
        "the journal",
        f"{session.runner.campaign.team_name} journal",
        suffix=".md",
        write_file=write_journal,
    )


def build_saved_games_menu(
    services: GameServices, open_game: OpenGameCallback, show_message: MessageCallback
) -> Menu:
    """A guest has no row that takes a file path."""
    items = [
        _build_unreadable_save_item(listing, show_message)
        if listing.error_message
        else _build_saved_game_menu_item(services, listing, open_game=open_game, show_message=show_message)
        for listing in services.store.list_saves()
    ] or [MenuItem("Nothing is saved yet", disabled_reason="play first")]
    if not services.options.guest:
        notices = set[str]()
        build_submenu = partial(
            build_import_menu,
            _wrap_callback_with_notices(show_message, notices),
            "a saved game",
            suffix=".json",
            read_file=partial(export.import_save, services.store, notices=notices),
        )
        detail = "Adds an exported save as a new one."
        items.append(MenuItem("Import…", key="i", detail=detail, open_submenu=build_submenu))
    return Menu("Saved games", assign_hotkeys(items))


def _build_unreadable_save_item(listing: SaveListing, show_message: MessageCallback) -> MenuItem:
    name, error_message = listing.summary.name, listing.error_message
    warning = f"{error_message[0].upper()}{error_message[1:]}."
    items = (
        CommandItem("Leave it as it is", key="l", warning=warning),
        build_delete_menu_item(show_message, name, listing.slot.delete_slot_files),
    )
    outcome = f"{listing.saved_at:%d %b %H:%M}  cannot be opened"
    return MenuItem(name, outcome=outcome, warning=warning, open_submenu=partial(Menu, name, items))


def _build_saved_game_menu_item(
    services: GameServices,
    listing: SaveListing,
    *,
    open_game: OpenGameCallback,
    show_message: MessageCallback,
) -> MenuItem:
    summary, slot = listing.summary, listing.slot
    continue_item = build_continue_menu_item(services, open_game, listing)
    build_name_item = partial(_build_name_input_menu_item, services, show_message)
    items = [
        continue_item,
        build_name_item(
            "Rename",
            key="r",
            default_name=summary.name,
            on_submit=slot.rename_slot,
            success_prefix="Renamed to",
        ),
        build_name_item(
            "Copy",
            key="p",
            default_name=summary.name[: MAX_SAVE_NAME_LENGTH - len(COPY_SUFFIX)] + COPY_SUFFIX,
            on_submit=partial(services.store.copy_slot, listing),
            success_prefix="Copied as",
        ),
    ]
    if not services.options.guest:
        items.append(_build_export_menu_item(listing, show_message))
    if summary.is_ironman:  # a copy or an export would be a state to roll back to
        items[2:] = [evolve(item, disabled_reason="not in Ironman") for item in items[2:]]
    items.append(build_delete_menu_item(show_message, summary.name, slot.delete_slot_files))
    facts = " · ".join(filter(None, (summary.challenge, summary.team, _format_save_location(summary))))
    return MenuItem(
        summary.name,
        outcome=f"{listing.saved_at:%d %b %H:%M}  {facts}",
        detail=continue_item.detail,
        open_submenu=partial(Menu, summary.name, tuple(items)),
    )


def _build_export_menu_item(listing: SaveListing, show_message: MessageCallback) -> MenuItem:
    notices = set[str]()
    build_submenu = partial(
        build_export_menu,
        _wrap_callback_with_notices(show_message, notices),
        listing.summary.name,
        listing.summary.name,
        suffix=".json",
        write_file=partial(export.export_save, listing.slot, notices=notices),
    )
    detail = "One file, which any copy of the game can import."
    return MenuItem("Export…", key="e", detail=detail, open_submenu=build_submenu)


def _build_name_input_menu_item(
    services: GameServices,
    show_message: MessageCallback,
    label: str,
    *,
    key: str,
    default_name: str,
    on_submit: Callable[[str], object],
    success_prefix: str,
) -> MenuItem:
    def build_submit_item(name: str) -> MenuItem:
        if error_message := get_player_text_error("a save's name", name, MAX_SAVE_NAME_LENGTH):
            return MenuItem("Use this name", disabled_reason=error_message)
        services.protected_names.add_protected_names(name)
        success_message = f"{success_prefix} {name.strip()}."
        on_select = wrap_with_status_message(show_message, partial(on_submit, name), success_message)
        return CommandItem(name, on_select=on_select)

    def build_submenu() -> Menu:
        text_input = TextInput("Type a name", build_submit_item)
        return Menu(label, (build_submit_item(default_name),), text_input=text_input)

    return MenuItem(f"{label}…", key=key, open_submenu=build_submenu)
