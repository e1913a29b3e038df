"""The region prompt and its decisions: jobs, activities, travel and reports."""

from typing import ClassVar, Literal

from attrs import evolve, frozen

from engine.campaign.camp import format_unrested_warning, list_downtime_menu_items
from engine.campaign.camp_page_decisions import ReviewEndingDecision
from engine.campaign.consequences import format_story_result_effects
from engine.campaign.decisions import (
    CampaignPrompt,
    Decision,
    NoticePrompt,
    build_decision_menu_item,
    build_menu_with_hotkeys,
)
from engine.campaign.fights import OBJECTIVE_LABELS
from engine.campaign.frontier import reports
from engine.campaign.frontier.effects import list_site_fear_changes
from engine.campaign.frontier.end_of_week import WEEKLY_THREAT
from engine.campaign.frontier.events import PlayEventStep
from engine.campaign.frontier.job_board import clone_campaign_for_job_offer
from engine.campaign.frontier.job_fights import build_job_fight, count_foes_drawn_by_fear
from engine.campaign.frontier.nemesis import NEMESIS_RULE_ID, compute_finale_strength_percent
from engine.campaign.frontier.placeholders import list_required_story_roles
from engine.campaign.frontier.state import JobOffer
from engine.campaign.frontier.story_roles import build_default_story_cast, can_fill_story_roles
from engine.campaign.frontier.travel_routes import count_travel_days
from engine.campaign.frontier.vows import list_vows_served_by_job
from engine.campaign.frontier.week_flow import WEEK_RULE_ID, end_week_without_job, start_job
from engine.campaign.mission_flow import apply_result_and_advance_story
from engine.campaign.presentation.story_rendering import emit_rules_message, render_story_text
from engine.campaign.requirements import meets_requirements
from engine.campaign.shop import get_insufficient_lien_error
from engine.campaign.state import CampaignState, emit_journal_entries
from engine.definitions.region_schema import MAX_FEAR
from engine.definitions.story_schema import RESUME_NODE_ID, StoryResult
from engine.model.action_context import ActionContext
from engine.model.actions import ActionPreview
from engine.presentation.event_text import LogLine
from engine.presentation.menus import Menu, MenuItem

CAMP_MENU_TITLE = "Camp"
JOB_HOTKEYS = "123"
_FOE_LABELS = frozendict({"grimm": "Grimm", "criminal": "criminals", "machine": "machines"})


def _get_insufficient_days_error(campaign: CampaignState, day_count: int) -> str | None:
    days_left = campaign.region.days_left
    return f"takes {reports.format_day_count(day_count)}; {days_left} left" if day_count > days_left else None


def _format_job_stakes(campaign: CampaignState, result: StoryResult) -> str:
    return ", ".join(format_story_result_effects(campaign, result, campaign.actor)) or "nothing"


def _format_cost_of_ignoring_job(campaign: CampaignState, offer: JobOffer) -> str:
    """Return the suffix of a job's row that names the main cost of ignoring it, or "" if it has none."""
    frontier, ignored = campaign.region, campaign.generated_region_content.jobs[offer.job_id].ignored
    fear_changes = list_site_fear_changes(frontier, ignored.region)
    is_fatal = any(frontier.sites[index].fear + delta >= MAX_FEAR for index, delta in fear_changes.items())
    summaries = (
        (offer.is_claimed, "rivals go"),
        (is_fatal, "a town falls"),
        (
            campaign.threat_limit - WEEKLY_THREAT - campaign.threat in range(1, ignored.threat + 1),
            "the plan moves",
        ),
        (ignored.threat, f"threat {ignored.threat:+}"),
        (fear_changes, f"fear {ignored.region.fear:+}"),
    )
    return next((f"; else {text}" for applies, text in summaries if applies), "")


def clone_campaign_at_team_site(campaign: CampaignState) -> CampaignState:
    clone, frontier = campaign.clone_state(), campaign.region
    clone.update_region(cast=build_default_story_cast(frontier, frontier.team_index, frontier.week))
    return clone


def list_local_activity_ids(campaign: CampaignState) -> list[str]:
    """Return the ids of the activities that the team's site offers, whether or not they are affordable."""
    frontier, content, local_state = (
        campaign.region,
        campaign.generated_region_content,
        clone_campaign_at_team_site(campaign),
    )
    site = frontier.sites[frontier.team_index]
    service_id = content.places[site.place_id].service if site.is_inhabited else ""
    return [
        activity_id
        for activity_id, activity in content.activities.items()
        if (not activity.is_service or activity_id == service_id)
        and meets_requirements(local_state, evolve(activity.needs, lien=0))
        and can_fill_story_roles(local_state, list_required_story_roles(activity))
    ]


@frozen
class RegionPrompt(CampaignPrompt):
    """The week's menu. It replaces the camp at the bottom of the stack, and accepts the camp's decisions."""

    tag: ClassVar[str] = "frontier.region"
    question_kind: ClassVar[str] = "camp"

    def build_page(self, campaign: CampaignState) -> tuple[str, list[LogLine]]:
        name = campaign.region.name
        warning = "" if campaign.ending else format_unrested_warning(campaign)
        warning_lines = [LogLine(warning, tone="quiet")] if warning else []
        return name[:1].upper() + name[1:], reports.format_region_summary(campaign) + warning_lines

    def build_menu(self, campaign: CampaignState) -> Menu:
        frontier = campaign.region
        report_items = [
            build_decision_menu_item(campaign, ReadReportDecision("nemesis"), "n"),
            build_decision_menu_item(campaign, ReadReportDecision("region"), "p"),
        ]
        if campaign.ending:
            return build_menu_with_hotkeys(
                f"The run is over · seed {frontier.seed}",
                *report_items,
                build_decision_menu_item(campaign, ReviewEndingDecision(), "e"),
            )
        activity_items = [
            build_decision_menu_item(campaign, ActivityDecision(activity_id))
            for activity_id in list_local_activity_ids(campaign)
        ]
        downtime_items = list_downtime_menu_items(campaign)

        def build_travel_menu() -> Menu:
            indexes = sorted(range(len(frontier.sites)), key=lambda index: count_travel_days(frontier, index))
            return build_menu_with_hotkeys(
                "Travel",
                *(build_decision_menu_item(campaign, TravelDecision(index)) for index in indexes[1:]),
            )

        day_items = [
            *activity_items,
            MenuItem(
                "Travel…",
                WEEK_RULE_ID,
                "t",
                detail="Go somewhere without taking a job.",
                open_submenu=build_travel_menu,
            ),
            build_decision_menu_item(campaign, PassWeekDecision()),
        ]
        free_days = f"{reports.format_day_count(frontier.days_left)} free"
        job_items = [
            build_decision_menu_item(campaign, TakeJobDecision(offer), hotkey)
            for offer, hotkey in zip(frontier.offers, JOB_HOTKEYS, strict=False)
        ]
        return build_menu_with_hotkeys(
            free_days,
            *job_items,
            MenuItem(
                "Spend days…",
                WEEK_RULE_ID,
                "d",
                is_compact=True,
                detail=f"{', '.join(item.label for item in activity_items)}, or travel. "
                "Keep enough days to reach the job that you want.",
                open_submenu=lambda: build_menu_with_hotkeys(free_days, *day_items),
            ),
            MenuItem(
                "Camp…",
                "house.shop",
                "c",
                is_compact=True,
                detail=", ".join(item.label.rstrip("…") for item in downtime_items) + ". These take no days.",
                badges=tuple(dict.fromkeys(badge for item in downtime_items for badge in item.badges)),
                open_submenu=lambda: build_menu_with_hotkeys(CAMP_MENU_TITLE, *downtime_items),
            ),
            MenuItem(
                "Reports…",
                NEMESIS_RULE_ID,
                "r",
                is_compact=True,
                detail="The nemesis and its plan; the places, people, vows and rivals.",
                open_submenu=lambda: build_menu_with_hotkeys("Reports", *report_items),
            ),
        )


@frozen
class RegionDecision(Decision):
    """A decision that is legal only at the region prompt of a run in progress."""

    question_kind: ClassVar[str] = "camp"

    def get_validation_error(self, campaign: CampaignState) -> str | None:
        if campaign.frontier is None or campaign.ending:
            return "no run is in progress"
        return self.get_region_decision_error(campaign)

    def get_region_decision_error(self, campaign: CampaignState) -> str | None:
        raise NotImplementedError


@frozen
class TakeJobDecision(RegionDecision):
    offer: JobOffer

    def get_region_decision_error(self, campaign: CampaignState) -> str | None:
        if self.offer not in campaign.region.offers:
            return "not on the board"
        if self.offer.is_finale:
            return None
        return _get_insufficient_days_error(
            campaign, count_travel_days(campaign.region, self.offer.site_index)
        )

    def execute_action(self, campaign: CampaignState, context: ActionContext) -> None:
        start_job(campaign, context, self.offer)

    def build_preview(self, campaign: CampaignState) -> ActionPreview:
        offer, frontier = self.offer, campaign.region
        state, site = clone_campaign_for_job_offer(campaign, offer), frontier.sites[offer.site_index]
        if offer.is_finale:
            return ActionPreview(
                f"{site.name}: face {frontier.nemesis.name}",
                NEMESIS_RULE_ID,
                outcome=f"the finale, at {compute_finale_strength_percent(campaign)}% strength",
                detail="The journey takes none of your free days, so spend them first.",
                warning=format_unrested_warning(campaign),
            )
        story_fight, job = build_job_fight(state, offer), campaign.generated_region_content.jobs[offer.job_id]
        day_count = count_travel_days(frontier, offer.site_index)
        if job.purpose == "hunt":
            foes = frontier.nemesis.name
        else:
            foes = _FOE_LABELS[story_fight.kind] if story_fight.kind else "a team"
        fear_text = ", and fear draws one more" if count_foes_drawn_by_fear(campaign, offer) else ""
        ignored = (
            render_story_text(state, "{rivals} will do it (taking it costs 1 standing)")
            if offer.is_claimed
            else _format_job_stakes(state, job.ignored)
        )
        distance = reports.format_day_count(day_count) if day_count else "here"
        return ActionPreview(
            f"{site.name}: {render_story_text(state, job.name)}",
            WEEK_RULE_ID,
            outcome=f"{offer.risk}, {distance}{_format_cost_of_ignoring_job(state, offer)}",
            detail=f"{OBJECTIVE_LABELS[job.objective].capitalize()}, against {foes}{fear_text}. "
            f"Won: {_format_job_stakes(state, story_fight.victory)}. "
            f"Lost: {_format_job_stakes(state, job.defeat)}. Ignored: {ignored}.",
            badges=("vow",) if list_vows_served_by_job(campaign, offer) else (),
        )


@frozen
class ActivityDecision(RegionDecision):
    activity_id: str

    def get_region_decision_error(self, campaign: CampaignState) -> str | None:
        if self.activity_id not in list_local_activity_ids(campaign):
            return "not offered here"
        if self.activity_id in campaign.region.used_activity_ids:
            return "done this week"
        activity = campaign.generated_region_content.activities[self.activity_id]
        if activity.result.rest and not format_unrested_warning(campaign):
            return "everyone is fresh"
        return _get_insufficient_days_error(campaign, activity.days) or get_insufficient_lien_error(
            campaign, activity.needs.lien
        )

    def execute_action(self, campaign: CampaignState, context: ActionContext) -> None:
        activity, frontier = (
            campaign.generated_region_content.activities[self.activity_id],
            clone_campaign_at_team_site(campaign).region,
        )
        campaign.frontier = evolve(
            frontier,
            days_left=frontier.days_left - activity.days,
            used_activity_ids=(*frontier.used_activity_ids, self.activity_id),
        )
        campaign.lien -= activity.needs.lien
        emit_journal_entries(
            context, "note", f"{activity.name}, at {frontier.sites[frontier.team_index].name}."
        )
        apply_result_and_advance_story(campaign, context, activity.result, RESUME_NODE_ID)

    def build_preview(self, campaign: CampaignState) -> ActionPreview:
        activity = campaign.generated_region_content.activities[self.activity_id]
        price = f", {activity.needs.lien} Lien" if activity.needs.lien else ""
        stakes = _format_job_stakes(clone_campaign_at_team_site(campaign), activity.result)
        return ActionPreview(
            activity.name,
            WEEK_RULE_ID,
            outcome=f"{reports.format_day_count(activity.days)}{price}",
            detail=f"{stakes[0].upper()}{stakes[1:]}.",
            warning=_format_unreachable_jobs_warning(
                campaign, campaign.region.team_index, activity.days - activity.result.region.days
            ),
        )


def _format_unreachable_jobs_warning(campaign: CampaignState, site_index: int, day_count: int) -> str:
    """Name the jobs that spending `day_count` days, ending at `site_index`, would put out of reach."""
    frontier = campaign.region
    moved = evolve(frontier, team_index=site_index)
    names = [
        frontier.sites[offer.site_index].name
        for offer in frontier.offers
        if not offer.is_finale
        and count_travel_days(frontier, offer.site_index) <= frontier.days_left
        and count_travel_days(moved, offer.site_index) > frontier.days_left - day_count
    ]
    return f"Too late afterwards for {' and '.join(names)}." if names else ""


@frozen
class TravelDecision(RegionDecision):
    site_index: int

    def get_region_decision_error(self, campaign: CampaignState) -> str | None:
        frontier = campaign.region
        if self.site_index not in range(len(frontier.sites)) or self.site_index == frontier.team_index:
            return "not another place"
        return _get_insufficient_days_error(campaign, count_travel_days(frontier, self.site_index))

    def execute_action(self, campaign: CampaignState, context: ActionContext) -> None:
        frontier = campaign.region
        day_count = count_travel_days(frontier, self.site_index)
        campaign.update_region(team_index=self.site_index, days_left=frontier.days_left - day_count)
        site_name = frontier.sites[self.site_index].name
        text = f"The team reaches {site_name} in {reports.format_day_count(day_count)}."
        emit_rules_message(campaign, context, WEEK_RULE_ID, text=text)
        campaign.push_steps(PlayEventStep(("return",), self.site_index))

    def build_preview(self, campaign: CampaignState) -> ActionPreview:
        site, day_count = (
            campaign.region.sites[self.site_index],
            count_travel_days(campaign.region, self.site_index),
        )
        return ActionPreview(
            site.name,
            WEEK_RULE_ID,
            outcome=f"{reports.format_day_count(day_count)}, {reports.format_site_status(site)}",
            detail=reports.format_site_details(campaign, self.site_index),
            warning=_format_unreachable_jobs_warning(campaign, self.site_index, day_count),
        )


@frozen
class PassWeekDecision(RegionDecision):
    def get_region_decision_error(self, campaign: CampaignState) -> str | None:
        return "there are no weeks left" if campaign.region.is_final_week else None

    def execute_action(self, campaign: CampaignState, context: ActionContext) -> None:
        end_week_without_job(campaign, context)

    def build_preview(self, campaign: CampaignState) -> ActionPreview:
        return ActionPreview("Let the week pass", WEEK_RULE_ID, warning="Every job on the board is ignored.")


@frozen
class ReadReportDecision(Decision):
    question_kind: ClassVar[str] = "camp"
    topic: Literal["nemesis", "region"]

    def get_validation_error(self, campaign: CampaignState) -> str | None:
        return None if campaign.frontier else "this campaign has no region"

    def execute_action(self, campaign: CampaignState, context: ActionContext) -> None:
        format_report = (
            reports.format_nemesis_report if self.topic == "nemesis" else reports.format_region_report
        )
        campaign.push_steps(NoticePrompt(self.build_preview(campaign).label, tuple(format_report(campaign))))

    def build_preview(self, campaign: CampaignState) -> ActionPreview:
        if self.topic == "nemesis":
            detail = "The plan, the lost parts and new tricks, and what sets the finale's strength."
            return ActionPreview(campaign.region.nemesis.name, NEMESIS_RULE_ID, detail=detail)
        return ActionPreview(
            "Places and people", "house.fear", detail="Every place and road, the vows and the rivals."
        )
