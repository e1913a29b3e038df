"""The menus of teams: create, edit, import, export, delete and restore."""

from functools import partial
from pathlib import Path

from attrs import frozen

from engine.campaign.content import TEAM_SIZE
from engine.offers import assign_hotkeys
from engine.presentation.menus import Menu, MenuItem
from tui.menus.callbacks import MessageCallback, OpenGameCallback
from tui.menus.file_dialogs import (
    StatusMessage,
    build_delete_menu_item,
    build_export_menu,
    build_import_menu,
    wrap_with_status_message,
)
from tui.menus.navigator import CommandItem
from tui.menus.rulesets import build_ruleset_menu
from tui.session.campaign import CampaignSession
from tui.session.services import GameServices
from tui.session.team_repository import (
    RECOVERY_HINT,
    delete_team,
    export_team,
    import_teams,
    list_saved_teams,
    list_team_backups,
)


def build_teams_menu(
    services: GameServices, open_game: OpenGameCallback, show_message: MessageCallback
) -> Menu:
    """A guest has no row that takes a file path."""
    return _TeamMenus(services, open_game, show_message).build_root_menu()


@frozen
class _TeamMenus:
    services: GameServices
    open_game: OpenGameCallback
    show_message: MessageCallback

    def build_root_menu(self) -> Menu:
        saved_ids = list_saved_teams(self.services)
        preset_ids = [
            team_id
            for team_id, team in self.services.options.library.teams.items()
            if len(team.members) == TEAM_SIZE and not team.rivals
        ]
        detail = "Start from a random legal team, and change as much as you like."
        items = [MenuItem("New team…", key="n", detail=detail, open_submenu=self._build_team_builder_menu)]
        items += [
            self._build_team_menu_item(team_id, is_user_team=team_id in saved_ids)
            for team_id in dict.fromkeys(saved_ids + preset_ids)
        ]
        if not self.services.options.guest:
            build_submenu = partial(
                build_import_menu, self.show_message, "a team", suffix=".toml", read_file=self._import_teams
            )
            detail = "Adds the teams of a TOML file."
            items.append(MenuItem("Import…", key="i", detail=detail, open_submenu=build_submenu))
        if list_team_backups(self.services):
            detail = "Adds a deleted team, or a team as it was before an edit, as a new one."
            items.append(
                MenuItem("Restore…", key="r", detail=detail, open_submenu=self._build_team_restore_menu)
            )
        return Menu("Teams", assign_hotkeys(items))

    def _import_teams(self, path: Path, only_id: str = "") -> StatusMessage:
        return StatusMessage(import_teams(self.services, path, only_id))

    def _build_team_restore_menu(self) -> Menu:
        items = [
            CommandItem(
                backup.team_id,
                outcome=f"before it was {backup.reason}, {backup.created:%d %b %H:%M:%S}",
                on_select=wrap_with_status_message(
                    self.show_message, partial(self._import_teams, backup.path, backup.team_id), ""
                ),
            )
            for backup in list_team_backups(self.services)
        ]
        return Menu("Restore a team", assign_hotkeys(items))

    def _build_team_builder_menu(self, team_id: str = "", *, replace: bool = False) -> Menu:
        create_session = partial(
            CampaignSession.open_team_builder, self.services, team_id=team_id, replace=replace
        )
        detail = "The team can play under both. The other sheets are derived from these."
        return build_ruleset_menu(self.services, self.open_game, create_session, detail=detail)

    def _build_team_menu_item(self, team_id: str, *, is_user_team: bool) -> MenuItem:
        options = self.services.options
        team = options.library.teams[team_id]
        title = f"Team {team.name}"
        flag_hint = "" if options.guest else f" or pass --team {team_id}"
        return MenuItem(
            title,
            outcome=", ".join(options.library.heroes[hero_id].name for hero_id in team.members),
            detail=team.about or f"In a skirmish, pick it in set-up{flag_hint}.",
            badges=("yours",) if is_user_team else (),
            open_submenu=partial(self._build_team_menu, team_id, title, is_user_team=is_user_team),
        )

    def _build_team_menu(self, team_id: str, title: str, *, is_user_team: bool) -> Menu:
        build_edit_menu = partial(self._build_team_builder_menu, team_id)
        items = []
        if is_user_team:
            items.append(MenuItem("Edit…", key="e", open_submenu=partial(build_edit_menu, replace=True)))
        items.append(MenuItem("Edit a copy…", key="c", open_submenu=build_edit_menu))
        if not self.services.options.guest:
            write_file = partial(export_team, self.services, team_id)
            build_submenu = partial(
                build_export_menu, self.show_message, title, title, suffix=".toml", write_file=write_file
            )
            detail = "A TOML file, to share or to edit by hand."
            items.append(MenuItem("Export…", key="t", detail=detail, open_submenu=build_submenu))
        if is_user_team:
            on_delete = partial(delete_team, self.services, team_id)
            items.append(
                build_delete_menu_item(self.show_message, title, on_delete, recovery_hint=RECOVERY_HINT)
            )
        return Menu(title, tuple(items))
