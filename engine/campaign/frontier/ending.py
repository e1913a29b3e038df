"""The ending of a generated campaign: the fates of the nemesis, the settlements and the heroes."""

from collections import Counter
from random import Random
from typing import ClassVar

from attrs import evolve, frozen

from engine.campaign.decisions import NoticePrompt
from engine.campaign.frontier.effects import format_vow_goal
from engine.campaign.frontier.nemesis import MAX_CALM_FEAR, MIN_AFRAID_FEAR
from engine.campaign.frontier.reports import format_rival_standing
from engine.campaign.frontier.state import Site, Vow
from engine.campaign.frontier.story_roles import build_default_story_cast, clone_campaign_with_cast
from engine.campaign.personal.epilogues import emit_epilogues
from engine.campaign.presentation.campaign_summary import emit_campaign_summary
from engine.campaign.presentation.story_rendering import render_story_text
from engine.campaign.requirements import render_text_with_asides
from engine.campaign.state import CampaignState, emit_journal_entries
from engine.campaign.town.rebuilding_projects import emit_project_epilogues
from engine.definitions.frontier_schema import SiteFate
from engine.model.action_context import ActionContext
from engine.model.actions import Step
from engine.presentation.event_text import LogLine
from engine.setup.encounter_generator import shuffle_items


def _get_site_ending_fate(site: Site, *, team_won: bool) -> SiteFate:
    if site.status == "fallen":
        return "fallen"
    if site.fear >= MIN_AFRAID_FEAR:
        return "afraid" if team_won else "overrun"
    if not team_won:
        return "holdout"
    if site.status == "rebuilt":
        return "rebuilt"
    return "thriving" if site.fear <= MAX_CALM_FEAR else "standing"


def _list_resident_fate_sentences(campaign: CampaignState, site_index: int) -> list[str]:
    frontier, sentences = campaign.region, []
    for person in (person for person in frontier.people if person.origin_index == site_index):
        subject = f"{person.name} the {person.trade}"
        if person.status != "present":
            sentences.append(
                f"{subject} {'did not live to see it' if person.status == 'dead' else 'never came back'}."
            )
        elif person.regard:
            sentences.append(f"{subject} {'still writes' if person.regard > 0 else 'has not forgiven you'}.")
    return sentences


def _format_site_fates(campaign: CampaignState) -> list[LogLine]:
    frontier, lines, fate_counts = campaign.region, [], Counter[SiteFate]()
    for site_index, site in enumerate(frontier.sites):
        sentences = []
        if site.status != "wild":
            fate = _get_site_ending_fate(site, team_won=campaign.won)
            texts = shuffle_items(
                Random(f"fates {frontier.seed}"), campaign.generated_region_content.spec.fates[fate]
            )
            site_state = clone_campaign_with_cast(campaign, build_default_story_cast(frontier, site_index))
            sentences.append(render_story_text(site_state, texts[fate_counts[fate] % len(texts)]))
            sentences += _list_resident_fate_sentences(campaign, site_index)
            fate_counts[fate] += 1
        if site.legacies:
            sentences.append(f"At {site.name} they remember {', and '.join(site.legacies)}.")
        if sentences:
            lines.append(LogLine(" ".join(sentences)))
    if frontier.rival_team_id:
        lines.append(
            LogLine(
                f"{render_story_text(campaign, '{rivals}')} took {frontier.rival_job_count} of the jobs "
                f"that you left. You part on {format_rival_standing(frontier)} terms."
            )
        )
    return lines


def format_vow_history(campaign: CampaignState, hero_name: str) -> str:
    outcomes = {"kept": "and did", "broken": "and did not", "open": "and has not given it up"}
    return " ".join(
        f"{hero_name} swore to {format_vow_goal(campaign, vow)}, {outcomes[vow.status]}."
        for vow in campaign.region.vows
        if vow.hero_name == hero_name
    )


def _resolve_vow_at_ending(vow: Vow, *, team_won: bool) -> Vow:
    """Winning the finale keeps an open vow to hunt or to protect."""
    is_kept = team_won and vow.status == "open" and vow.kind in ("hunt", "protect")
    return evolve(vow, status="kept") if is_kept else vow


@frozen
class FrontierEndingStep(Step[CampaignState]):
    tag: ClassVar[str] = "frontier.ending"

    def execute_step(self, campaign: CampaignState, context: ActionContext) -> None:
        frontier, spec = campaign.region, campaign.nemesis_spec
        ending = spec.victory if campaign.won else spec.defeat
        campaign.update_region(
            vows=tuple(_resolve_vow_at_ending(vow, team_won=campaign.won) for vow in frontier.vows),
            active_offer=None,
        )
        vow_lines = [
            LogLine(text) for hero in campaign.heroes if (text := format_vow_history(campaign, hero.name))
        ]
        seed_line = LogLine(
            f"Seed {frontier.seed}: give it to a friend, and they get this region.", tone="loud"
        )
        pages = [
            (
                render_story_text(campaign, ending.title),
                render_text_with_asides(campaign, ending.text, ending.asides),
            ),
            (f"What became of {frontier.name}", [*_format_site_fates(campaign), *vow_lines, seed_line]),
        ]
        for title, lines in pages:
            emit_journal_entries(context, "act", title)
            emit_journal_entries(context, "text", *(line.text for line in lines))
        campaign.ending = f"{frontier.nemesis.nemesis_id}-{'victory' if campaign.won else 'defeat'}"
        campaign.missions_done += 1
        campaign.outing = campaign.checkpoint = None
        campaign.push_steps(
            *(NoticePrompt(title, tuple(lines), "ending") for title, lines in pages),
            *emit_project_epilogues(campaign, context),
            *emit_epilogues(campaign, context),
            emit_campaign_summary(campaign, context),
        )
