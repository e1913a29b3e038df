"""The title menu's rows that lead to a table, and the form in which its host sets up the fight."""

from contextlib import suppress
from functools import partial

from attrs import evolve

from ai.policies.defaults import DEFAULT_POLICY
from ai.policies.registry import BUILTIN_POLICIES
from engine.presentation.menus import Menu, MenuItem, TextInput
from engine.runner import HUMAN_CONTROLLER
from engine.serialization.converter import converter
from saves.store import SaveListing
from tui.menus.navigator import CommandItem
from tui.menus.skirmish_setup import SkirmishForm
from tui.session.services import GameServices
from tui.table.client import TableClient
from tui.table.messages import SetUpFight
from tui.table.setup import FightSetup
lazy from ai.playtest.autoplay import assign_policies
lazy from tui.menus.callbacks import Command
lazy from tui.table.join_codes import CODE_LENGTH, parse_table_code

VISIT_FILE_NAME = "table-visit"  # empty; its modification time is when the player last went to a table


class TableSetupForm(SkirmishForm):
    """Starts from the table's set-up, or else from the featured encounter. `on_sent` follows a change."""

    def __init__(self, services: GameServices, client: TableClient, on_sent: Command = lambda: None) -> None:
        super().__init__(services, lambda create_session: None)
        self._client, self._on_sent = client, on_sent
        if setup := client.setup:
            self.config, self.scenario, self.controllers = setup.config, setup.scenario, dict(setup.policies)
            self.set_form_field("seed", setup.config.seed)
        else:
            self.controllers = assign_policies(self.scenario, DEFAULT_POLICY, DEFAULT_POLICY)
            self.set_form_field("encounter", services.featured_encounter_id)
            if self.error_message:
                self.set_form_field("encounter", None)

    def build_fight_setup(self) -> FightSetup:
        return FightSetup(
            self.config,
            self.scenario,
            converter.unstructure(self._library.rules[self.config.rules].config),
            policies={
                entity_id: DEFAULT_POLICY if name == HUMAN_CONTROLLER else name
                for entity_id, name in self.controllers.items()
            },
            content_version=self._client.content_version,
        )

    def set_form_field(self, field_name: str, value: object) -> None:
        if self.config.team not in self._library.teams:  # it may be an earlier host's own team
            self.config = evolve(self.config, team=None)
        super().set_form_field(field_name, value)

    def _send_fight_setup(self) -> None:
        self._client.send_request(SetUpFight(self.build_fight_setup()))
        self._on_sent()

    def _get_controller_labels(self) -> dict[str, str]:
        return {name: name for name in BUILTIN_POLICIES}

    def build_menu(self) -> Menu:
        replacements = {
            "f": CommandItem(
                "Use this fight",
                key="f",
                disabled_reason=self.error_message or None,
                on_select=self._send_fight_setup,
            ),
            "s": MenuItem(
                "Policies…",
                key="s",
                detail="Which policy plays each seat while it is empty.",
                open_submenu=self._build_controller_menu,
            ),
        }
        items = [
            evolve(item, detail="The seed picks the fight. The dice are secret.")
            if item.key == "n"
            else replacements.get(item.key, item)
            for item in super().build_menu().options
        ]
        return Menu("Set up the table's fight", tuple(items))


def _join_or_host_table(
    services: GameServices, client: TableClient, show_table: Command, code: str | None
) -> None:
    """Join the table `code`, or host one if it is None."""
    if code is None:
        client.host_multiplayer_table(TableSetupForm(services, client).build_fight_setup())
    else:
        client.join_multiplayer_table(code)
    if client.code:
        with suppress(OSError):
            (services.store.root / VISIT_FILE_NAME).touch()
    show_table()


def is_table_visit_newer_than_save(services: GameServices, listing: SaveListing) -> bool:
    try:
        return (services.store.root / VISIT_FILE_NAME).stat().st_mtime >= listing.saved_at.timestamp()
    except OSError:
        return False


def build_return_to_table_menu_items(
    services: GameServices, client: TableClient, show_table: Command
) -> list[MenuItem]:
    item = CommandItem(
        "Return to your table",
        key="b",
        outcome=client.return_code,
        detail="Your seats are yours again as soon as you are back.",
        on_select=partial(_join_or_host_table, services, client, show_table, client.return_code),
    )
    return [item] if client.return_code else []


def build_host_and_join_menu_items(
    services: GameServices, client: TableClient, show_table: Command
) -> list[MenuItem]:
    """`show_table` is called after each attempt, when `client` has a `code` or a `notice`."""

    enter_table = partial(_join_or_host_table, services, client, show_table)

    def build_join_item(text: str) -> MenuItem:
        if (code := parse_table_code(text)) is None:
            return MenuItem("Join", disabled_reason=f"a code is {CODE_LENGTH} letters")
        return CommandItem(f"Join {code}", on_select=partial(enter_table, code))

    warning = f"You leave the table {client.return_code}." if client.return_code else ""
    return [
        CommandItem(
            "Host a table",
            key="a",
            detail="Get a code with which friends join you in one fight.",
            warning=warning,
            on_select=partial(enter_table, None),
        ),
        MenuItem(
            "Join a table",
            key="j",
            detail="Play or watch a friend's fight, with their code.",
            open_submenu=partial(
                Menu, "Join a table", (), text_input=TextInput("Table code", build_join_item)
            ),
        ),
    ]
