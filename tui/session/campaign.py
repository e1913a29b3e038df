"""A campaign or the team builder, with its pages, menus and autosave, independent of any front end."""

from collections.abc import Collection, Hashable
from contextlib import suppress

from attrs import evolve

from content.library import ContentError
from engine.model.actions import Action
from engine.presentation.event_text import LogLine
from engine.presentation.menus import MenuItem
from engine.runner import FightRunner
from saves.format import SaveError, SessionState
from saves.store import SaveListing
from tui.menus.navigator import MenuNavigator
from tui.session.crash_context import CrashContext
from tui.session.fight import FightSession
from tui.session.services import GameServices, generate_seed
from tui.session.skirmish_launcher import SKIRMISH_SAVE_KIND, resume_skirmish
from tui.text_sanitizing import sanitize_line
lazy from ai.campaign_policy import suggest_campaign_decision
lazy from ai.generated_campaign_policy import is_job_or_activity_decision
lazy from content.factories import campaigns
lazy from engine.campaign.builder.decisions import TeamBuilderState, get_team_draft
lazy from engine.campaign.content import TeamDraft
lazy from engine.campaign.frontier import retirement
lazy from engine.campaign.runner import CampaignRunner
lazy from engine.campaign.shop import SellDecision
lazy from engine.campaign.state import TeamBuiltEvent
lazy from engine.campaign.team_selection import ApproveSheetsDecision, SelectTeamDecision
lazy from saves.campaigns import CAMPAIGN_SAVE_KIND, CampaignSave
lazy from saves.retired_teams import load_retired_teams, save_retired_team
lazy from tui.session.team_repository import (
    RECOVERY_HINT,
    find_team_id,
    list_saved_teams,
    save_team,
    sort_saved_teams_first,
    store_derived_sheets,
)

TEAM_BUILDER_TITLE = "Team builder"


class CampaignSession:
    """While `runner.is_fighting`, play `open_fight()` and call `conclude_fight`; otherwise `submit_decision`.

    Each decision is saved before its page is built. If that fails, play continues, `save_error` holds the
    message, and the next decision retries. `SlotOwnershipError` propagates. Only the team builder sets
    `is_closed`. `saved_team_id` is the saved team that finishing the builder replaces, and
    `last_approach_label` the scene choice that led to the page's `result_lines`.
    """

    def __init__(self, services: GameServices, campaign_save: CampaignSave, saved_team_id: str = "") -> None:
        self._services = services
        self.campaign_save = campaign_save
        self.saved_team_id = saved_team_id
        self.recap: list[LogLine] = []
        self.reserved_keys: Collection[str] = ()
        self.last_approach_label = self._notice = ""
        self.autosave = services.create_autosave(campaign_save.slot, self.runner.campaign.content.spec.name)
        self.is_closed = False
        self._selected_indexes: dict[Hashable, int] = {}
        self._initial_draft = get_team_draft(self.runner.campaign) if self.is_team_builder else None
        services.crash_context = CrashContext(campaign_session=self)
        self.load_current_page()

    @classmethod
    def start_campaign(cls, services: GameServices, ruleset_id: str, campaign_id: str) -> CampaignSession:
        """Nothing is written before the first decision."""
        content = campaigns.build_campaign_content(services.options.library, ruleset_id, campaign_id)
        content = evolve(content, premade_teams=sort_saved_teams_first(services, content.premade_teams))
        teams, unreadable_names = load_retired_teams(services.store.root) if content.frontier else ([], [])
        runner = CampaignRunner.start_campaign(retirement.add_retired_teams(content, teams), generate_seed())
        session = cls(services, CampaignSave(services.store.create_slot(CAMPAIGN_SAVE_KIND), runner))
        if unreadable_names:
            session._notice = sanitize_line(f"Left out a retired team: {unreadable_names[0]} cannot be read.")
        return session

    @classmethod
    def open_team_builder(
        cls, services: GameServices, ruleset_id: str, team_id: str = "", *, replace: bool = False
    ) -> CampaignSession:
        """Start from the team `team_id`, or a random one. With `replace`, finishing overwrites that team."""
        library = services.options.library
        content = campaigns.build_campaign_content(library, ruleset_id)
        content = evolve(content, spec=evolve(content.spec, name=TEAM_BUILDER_TITLE))
        runner = CampaignRunner.start_team_builder(
            content,
            generate_seed(),
            campaigns.build_team_draft(library, team_id, ruleset_id) if team_id else None,
        )
        return cls(
            services,
            CampaignSave(services.store.create_slot(CAMPAIGN_SAVE_KIND), runner),
            team_id if replace else "",
        )

    @classmethod
    def load_campaign(cls, services: GameServices, listing: SaveListing) -> CampaignSession:
        campaign_save, notice = CampaignSave.load_from_slot(listing.slot)
        session = cls(services, campaign_save)
        page_texts = {line.text for line in session.page.result_lines + session.page.lines}
        session.recap = [
            line for line in campaign_save.runner.build_recap_lines() if line.text not in page_texts
        ]
        session._notice, session._initial_draft = notice, None
        session.autosave.is_on_disk = True
        session._retire_team()
        return session

    @property
    def runner(self) -> CampaignRunner:
        return self.campaign_save.runner

    @property
    def save_error(self) -> str:
        return self.autosave.error

    @property
    def is_team_builder(self) -> bool:
        return not self.runner.campaign.content.acts

    @property
    def is_team_draft_unchanged(self) -> bool:
        """Whether this is a newly opened team builder whose draft has not changed."""
        return self._initial_draft is not None and self._initial_draft == get_team_draft(self.runner.campaign)

    @property
    def title(self) -> str:
        summary = self.campaign_save.build_save_summary()
        return ": ".join(filter(None, (summary.name, summary.team)))

    def pop_notice(self) -> str:
        """Return and clear the pending message that is not part of the story."""
        notice, self._notice = self._notice, ""
        return notice

    def _get_page_selection_key(self) -> Hashable:
        """Identify a page that keeps its selected row between decisions. Other pages give None."""
        question = self.runner.campaign.question
        if isinstance(question, TeamBuilderState):
            return question.hero_index, question.section
        return self.navigator.menu.title if self.runner.question_kind == "shop" else None

    def load_current_page(self) -> None:
        """Rebuild `page` and `navigator`, and select the remembered row or else the suggested one."""
        self._exempt_names_from_unit_conversion()
        self.page = self.runner.build_page()
        self.navigator = MenuNavigator(self.runner.build_menu, reserved_keys=self.reserved_keys)
        items, form_key = self.navigator.menu.options, self._get_page_selection_key()
        self.suggested_action = (
            None if self.runner.is_fighting else suggest_campaign_decision(self.runner.campaign)
        )
        if self.suggested_action and is_job_or_activity_decision(self.runner.campaign, self.suggested_action):
            self.suggested_action = None
        if form_key is None:
            self._selected_indexes.clear()
        direct_matches = (
            index for index, item in enumerate(items) if item.action and item.action == self.suggested_action
        )
        submenu_matches = (index for index, item in enumerate(items) if self._submenu_has_suggestion(item))
        index = self._selected_indexes.get(form_key, next(direct_matches, None))
        first_enabled_index = next((index for index, item in enumerate(items) if not item.disabled_reason), 0)
        self.navigator.current_menu_level.selected_index = min(
            next(submenu_matches, first_enabled_index) if index is None else index, len(items) - 1
        )

    def _exempt_names_from_unit_conversion(self) -> None:
        campaign, names = self.runner.campaign, self._services.protected_names
        names.add_protected_names(campaign.team_name)
        names.protect_character_names(hero.spec for hero in campaign.heroes)
        if isinstance(campaign.question, TeamBuilderState):
            draft = campaign.question.team_draft
            names.add_protected_names(draft.name)
            names.protect_character_names(member.spec for member in draft.members)

    def _submenu_has_suggestion(self, item: MenuItem) -> bool:
        submenu_items = item.open_submenu().options if item.open_submenu and not item.disabled_reason else ()
        return any(child.action and child.action == self.suggested_action for child in submenu_items)

    def go_back(self) -> bool:
        """Close the open submenu or page, and return whether there was one."""
        if self.navigator.go_back():
            return True
        if decision := self.runner.get_decision_for_going_back():
            self.submit_decision(decision)
        return decision is not None

    def submit_decision(self, decision: Action) -> None:
        root_level = self.navigator.levels[0]
        del self.navigator.levels[1:]
        self._selected_indexes[self._get_page_selection_key()] = root_level.selected_index
        previous_state = self.runner.campaign.clone_state()
        item = root_level.menu.options[root_level.selected_index]
        self.last_approach_label = item.label if self.runner.question_kind == "scene" else ""
        events = self.runner.apply_decision(decision)
        if isinstance(decision, SelectTeamDecision):
            self.saved_team_id = find_team_id(self._services, decision.team_draft)
        if isinstance(decision, ApproveSheetsDecision):
            self._store_approved_derived_sheets()
        for built_event in (event for event in events if isinstance(event, TeamBuiltEvent)):
            is_saved = self._save_team(built_event.team_draft)
            if self.is_team_builder and is_saved:
                self.close_and_delete_team_draft()
                return
            if self.is_team_builder:
                self.runner.campaign.restore_from_checkpoint(previous_state)
        self._save_game_and_load_page()
        if isinstance(decision, SellDecision):  # reopens the list for the next sale
            self.navigator.select_menu_item(self.navigator.highlighted_item)

    def _store_approved_derived_sheets(self) -> None:
        try:
            store_derived_sheets(self._services, self.saved_team_id, self.runner.campaign.content.rules_id)
        except (SaveError, ContentError) as error:
            self._notice = sanitize_line(f"The sheets apply to this campaign, but were not kept: {error}.")

    def _save_team(self, draft: TeamDraft) -> bool:
        if not self.is_team_builder and (existing_id := find_team_id(self._services, draft)):
            self.saved_team_id = existing_id
            return True
        is_edit = self.saved_team_id in list_saved_teams(self._services)
        try:
            self.saved_team_id = save_team(self._services, draft, self.saved_team_id)
        except (SaveError, ContentError) as error:
            outcome = "was not changed" if is_edit else "is not among your teams"
            self._notice = sanitize_line(f"Team {draft.name} {outcome}: {error}.")
            return False
        name = self._services.options.library.teams.get(self.saved_team_id, draft).name
        self._notice = f"Team {name} is kept, for campaigns and skirmishes."
        if is_edit:
            self._notice += f" {RECOVERY_HINT}"
        return True

    def close_and_delete_team_draft(self) -> None:
        """Set `is_closed` and delete the draft's save slot."""
        self.is_closed = True
        self.autosave.clear_save_error()
        with suppress(SaveError):  # the team is already saved or discarded, so a leftover draft is harmless
            self.campaign_save.slot.delete_slot_if_owned()

    def _save_game_and_load_page(self) -> None:
        self.recap = []
        self.save_game()
        self._retire_team()
        self.load_current_page()

    def _retire_team(self) -> None:
        """Keep the team of a finished generated campaign. After a failure, loading its save retries."""
        campaign, save = self.runner.campaign, self.campaign_save
        if not (campaign.frontier and campaign.ending and campaign.living_hero_indexes):
            return
        try:
            team = retirement.build_retired_team(campaign)
            if save_retired_team(self._services.store.root, save.slot.id, save.build_save_summary(), team):
                self._notice = (
                    f"{self._notice} Team {team.name} retires, and may return in a later run.".strip()
                )
        except SaveError as error:
            self._notice = sanitize_line(f"{self._notice} {error}. Open this save again to retry.")

    def save_game(self) -> None:
        previous_error = self.save_error
        self.autosave.save_and_record_error(
            lambda: self.campaign_save.save_progress(*self.campaign_save.fight or ())
        )
        if self.save_error and self.save_error != previous_error:
            self._notice = f"{self._notice} Playing on, but {self.save_error}.".strip()

    def open_fight(self) -> FightSession:
        """Start the pending fight, or resume the saved one, which may already have an outcome."""
        services, campaign_runner = self._services, self.runner
        saved_fight, self.campaign_save.fight = self.campaign_save.fight, None
        if saved_fight:
            fight_runner, session_state = saved_fight
        else:
            default_answers = {
                entity_id: self.campaign_save.default_answers[hero_index]
                for entity_id, hero_index in enumerate(campaign_runner.campaign.living_hero_indexes)
                if hero_index in self.campaign_save.default_answers and not campaign_runner.is_practising
            }
            session_state = SessionState(campaign_runner.build_scenario(), default_answers=default_answers)
            controllers = services.assign_controllers(session_state.scenario)
            fight_runner, events = FightRunner.start_fight(
                campaign_runner.campaign.content.rules,
                session_state.scenario,
                campaign_runner.fight_seed,
                controllers=controllers,
            )
        fight_runner.allows_undo = not campaign_runner.campaign.is_ironman
        fight_session = services.create_fight_session(
            fight_runner, session_state, self.campaign_save.save_progress, campaign=campaign_runner.campaign
        )
        had_error = bool(self.save_error)
        fight_session.autosave = self.autosave  # both write the same slot
        if not saved_fight:
            fight_session.start_fight(events)
        if self.recap:
            fight_session.notice = fight_session.notice or " ".join(
                f"{line.text.rstrip('.')}." for line in self.recap[:2]
            )
        if (notice := self.pop_notice()) and not had_error:
            fight_session.log_notice(notice)
        return fight_session

    def conclude_fight(self, fight_session: FightSession) -> None:
        """Apply the fight's outcome, and keep the heroes' default answers for the next fight."""
        if not self.runner.is_practising:  # a practice fight's entity ids are not hero indexes
            self.campaign_save.default_answers = {
                hero_index: fight_session.default_answers[entity_id]
                for entity_id, hero_index in enumerate(self.runner.campaign.living_hero_indexes)
                if entity_id in fight_session.default_answers
            }
        self._services.crash_context.fight_session = None
        self.last_approach_label = ""
        self.runner.conclude_fight(fight_session.runner, fight_session.state.scenario)
        self._save_game_and_load_page()


GameSession = FightSession | CampaignSession


def resume_saved_game(services: GameServices, listing: SaveListing) -> GameSession:
    return (
        resume_skirmish(services, listing.slot)
        if listing.summary.kind == SKIRMISH_SAVE_KIND
        else CampaignSession.load_campaign(services, listing)
    )
