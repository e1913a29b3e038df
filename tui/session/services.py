"""The state that all games in one process share: options, the save store, policies and save status."""

from __future__ import annotations  # or defining a class would resolve the lazy imports in its fields

from collections.abc import Callable, Iterable, Mapping
from typing import TYPE_CHECKING, Protocol
lazy import secrets

from attrs import Factory, evolve, frozen

from ai.policies.defaults import DEFAULT_POLICY
from content.library import Library
from engine.model.entities import PLAYER_FACTION, EntityId
from engine.presentation.menus import MenuItem
from saves.format import SaveError, SessionState
from saves.store import SaveListing, SaveSlot, SaveStore
from tui.session.crash_context import CrashContext
from tui.session.distance_units import ProtectedNames
lazy from ai.playtest.autoplay import assign_policies
lazy from ai.policies.protocol import PolicyFactory
lazy from ai.policies.registry import BUILTIN_POLICIES, list_installed_policies, load_policy
lazy from engine.campaign.state import CampaignState
lazy from engine.model.scenario import Scenario, group_entities_by_side
lazy from engine.model.state import FightState
lazy from engine.runner import HUMAN_CONTROLLER, FightRunner
lazy from tui.session.autosave import Autosave
lazy from tui.session.fight import FightSession, SaveCallback

if TYPE_CHECKING:
    from tui.table.client import TableClient

RANDOM_SEED_LIMIT = 1_000_000
type ControllerTemplate = tuple[Scenario, dict[EntityId, str]]  # a scenario and its controllers


class FightRecorder(Protocol):
    """Collects a guest's fights and comments for the server's operator."""

    def record_fight(
        self, runner: FightRunner, session_state: SessionState, campaign: CampaignState | None
    ) -> None: ...

    def build_playtest_comment_menu_items(self, runner: FightRunner) -> list[MenuItem]: ...


@frozen
class PlayOptions:
    """The command line's options. `plugins` holds the loaded external policies that the user named."""

    library: Library
    team_ai: str = DEFAULT_POLICY
    foe_ai: str = DEFAULT_POLICY
    plugins: Mapping[str, PolicyFactory] = Factory(dict)
    plain: bool = False
    ascii: bool = False
    watch: bool = False
    guest: bool = False
    recorder: FightRecorder | None = None
    quit_message: str = "Every decision is saved: `remnant continue` returns here."
    title_notice: str = ""
    table_client: TableClient | None = None  # only over SSH
    featured_encounter_id: str = ""
    on_save_status: Callable[[str], None] | None = None  # receives each game that is not on disk, and why


def generate_seed() -> int:
    return secrets.randbelow(RANDOM_SEED_LIMIT)


def _copy_controllers(template: ControllerTemplate, scenario: Scenario) -> dict[EntityId, str]:
    """Map the controllers of `template` onto `scenario`, by position within each side of the same faction.

    A foe side that had a single controller keeps it for all its members, whatever their number.
    """
    old_scenario, old_controllers = template
    controllers: dict[EntityId, str] = {}
    sides = zip(group_entities_by_side(old_scenario), group_entities_by_side(scenario), strict=False)
    for side_index, (old_ids, new_ids) in enumerate(sides):
        faction = scenario.sides[side_index].faction
        if old_scenario.sides[side_index].faction != faction:
            continue
        names = [old_controllers[entity_id] for entity_id in old_ids]
        if len(set(names)) == 1 and faction != PLAYER_FACTION:
            names = names[:1] * len(new_ids)
        controllers.update(zip(new_ids, names, strict=False))
    return controllers


class GameServices:
    """`autosaves` has an entry for each game opened in this process, by slot id."""

    def __init__(self, options: PlayOptions, store: SaveStore) -> None:
        self.options = options
        self.store = store
        self.crash_context = CrashContext()
        self.autosaves: dict[str, Autosave] = {}
        self.protected_names = ProtectedNames()
        self.set_library(options.library)

    @property
    def featured_encounter_id(self) -> str | None:
        """The encounter that the server features, unless its pack has since lost it."""
        encounter_id = self.options.featured_encounter_id
        return encounter_id if encounter_id in self.options.library.encounters else None

    def set_library(self, library: Library) -> None:
        """No built-in name holds a distance, so only the other entries are built to protect theirs."""
        self.options = evolve(self.options, library=library)
        self.protected_names.add_protected_names(
            *(library.teams[name].name for name in library.list_changed_ids("teams"))
        )
        self.protected_names.protect_character_names(
            library.heroes[name] for name in library.list_changed_ids("heroes")
        )

    def exempt_fight_names_from_unit_conversion(self, fight: FightState) -> None:
        add_names = self.protected_names.add_protected_names
        add_names(fight.title, *(side.name for side in fight.sides), *map(fight.get_name, fight.profiles))
        for loadout in fight.loadouts.values():
            add_names(loadout.weapon.name)
            if semblance := loadout.semblance:
                add_names(semblance.name, semblance.weak.name, semblance.strong.name)

    def create_autosave(self, slot: SaveSlot, game_name: str) -> Autosave:
        self.autosaves[slot.id] = Autosave(game_name=game_name, on_change=self._report_save_status)
        return self.autosaves[slot.id]

    def _report_save_status(self) -> None:
        if self.options.on_save_status:
            unsaved_games = (
                f"{autosave.game_name} ({autosave.error or 'a write was interrupted'})"
                for autosave in self.autosaves.values()
                if autosave.error or autosave.is_writing
            )
            self.options.on_save_status(", ".join(unsaved_games))

    def get_save_error(self) -> str:
        """Return why a game opened in this process has decisions that are not on disk, or "" if none has."""
        return next((autosave.error for autosave in reversed(self.autosaves.values()) if autosave.error), "")

    def get_latest_save(self) -> SaveListing:
        """Return the newest readable save, or raise `SaveError`."""
        listings = self.store.list_saves()
        if not listings:
            raise SaveError("there is no game to continue: start one with `remnant` or `remnant skirmish`")
        for listing in listings:
            if not listing.error_message:
                return listing
        raise SaveError(listings[0].error_message)

    def list_policy_names(self) -> list[str]:
        """Return the selectable policies. A guest may not select installed ones that are not yet loaded."""
        installed_names = () if self.options.guest else list_installed_policies()
        return list(dict.fromkeys((*BUILTIN_POLICIES, *self.options.plugins, *installed_names)))

    def load_policies(self, policy_names: Iterable[str]) -> None:
        """Import the installed policies among `policy_names`, which must not come from a save."""
        missing_names = (
            set(policy_names).intersection(self.list_policy_names())
            - BUILTIN_POLICIES.keys()
            - self.options.plugins.keys()
        )
        new_plugins = {name: load_policy(name) for name in sorted(missing_names)}
        self.options = evolve(self.options, plugins={**self.options.plugins, **new_plugins})

    def assign_controllers(
        self, scenario: Scenario, template: ControllerTemplate | None = None
    ) -> dict[EntityId, str]:
        """Return the controllers that the options select, overridden by those of `template`."""
        options = self.options
        hero_ai = None if options.watch else HUMAN_CONTROLLER
        controllers = assign_policies(scenario, options.team_ai, options.foe_ai, hero_ai=hero_ai)
        return controllers | _copy_controllers(template, scenario) if template else controllers

    def create_fight_session(
        self,
        runner: FightRunner,
        session_state: SessionState,
        save_callback: SaveCallback,
        *,
        campaign: CampaignState | None = None,
    ) -> FightSession:
        """The recorder runs before `save_callback`, which may delete the save of a finished fight."""

        def record_and_save(runner: FightRunner, session_state: SessionState) -> None:
            if self.options.recorder:
                self.options.recorder.record_fight(runner, session_state, campaign)
            save_callback(runner, session_state)

        self.exempt_fight_names_from_unit_conversion(runner.fight)
        session = FightSession(runner, session_state, record_and_save, plugins=self.options.plugins)
        self.crash_context.fight_session = session
        return session

    def build_playtest_comment_menu_items(self, finished_session: FightSession) -> list[MenuItem]:
        recorder = self.options.recorder
        return recorder.build_playtest_comment_menu_items(finished_session.runner) if recorder else []
