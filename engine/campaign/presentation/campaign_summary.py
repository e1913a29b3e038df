"""The statistics on the last page of a campaign."""

from engine.campaign.decisions import NoticePrompt
from engine.campaign.heroes import Hero
from engine.campaign.presentation.team_report import format_bond, list_bonds_by_strength
from engine.campaign.state import CampaignState, emit_journal_entries
from engine.model.action_context import ActionContext
from engine.presentation.event_text import LogLine

type Statistic = tuple[str, str]  # a label and its value


def list_all_heroes(campaign: CampaignState) -> list[Hero]:
    """Return the living heroes, then the dead in the order of their deaths."""
    return [*(campaign.heroes[index] for index in campaign.living_hero_indexes), *campaign.fallen_heroes]


def _list_progress_statistics(campaign: CampaignState) -> list[Statistic]:
    if frontier := campaign.frontier:
        settlements = [site for site in frontier.sites if site.status != "wild"]
        kept_count = sum(vow.status == "kept" for vow in frontier.vows)
        return [
            ("Seed", str(frontier.seed)),
            ("Weeks", str(frontier.week)),
            ("Towns standing", f"{sum(site.is_inhabited for site in settlements)} of {len(settlements)}"),
            ("Vows kept", f"{kept_count} of {len(frontier.vows)}" if frontier.vows else ""),
        ]
    return [("Outings", str(campaign.missions_done))]


def list_team_statistics(campaign: CampaignState) -> list[Statistic]:
    """Return the short statistics, without those that the campaign does not have."""
    tally = campaign.fight_tally
    statistics = [
        ("Challenge", campaign.challenge_name.capitalize() + (", Ironman" if campaign.is_ironman else "")),
        *_list_progress_statistics(campaign),
        ("Fights won", f"{tally.victory_count} of {tally.fight_count}" if tally else ""),
        ("Rounds fought", str(tally.round_count) if tally else ""),
        ("Retries", "" if campaign.is_ironman else str(campaign.retries)),
        ("Level", str(campaign.level)),
        ("Lien", str(campaign.lien)),
    ]
    return [(label, value) for label, value in statistics if value]


def list_hero_statistics(campaign: CampaignState, hero: Hero) -> list[Statistic]:
    statistics = [("Foes felled", hero.felled), ("Semblance uses", hero.channelled)]
    if campaign.fight_tally:
        statistics.insert(0, ("Fights", hero.history.fight_count))
    if campaign.scars:
        statistics.append(("Scars", len(hero.scars)))
    return [(label, str(value)) for label, value in statistics]


def format_bond_and_project_lines(campaign: CampaignState) -> list[LogLine]:
    """Return the strongest bond and the rebuilt projects, where there are any."""
    texts = [f"Closest bond: {format_bond(campaign, bond)}" for bond in list_bonds_by_strength(campaign)[:1]]
    if projects := campaign.built_town_projects:
        texts.append(f"Rebuilt: {' · '.join(project.name for project in projects)}")
    return [LogLine(text, tone="quiet") for text in texts]


def _join_statistics(statistics: list[Statistic]) -> str:
    return " · ".join(f"{label}: {value}" for label, value in statistics)


def build_campaign_summary_page(campaign: CampaignState) -> NoticePrompt:
    texts = [_join_statistics(list_team_statistics(campaign))]
    for hero in list_all_heroes(campaign):
        name = f"{hero.name} (dead)" if hero.history.is_dead else hero.name
        texts.append(f"{name} · {_join_statistics(list_hero_statistics(campaign, hero))}")
    lines = (*(LogLine(text, tone="quiet") for text in texts), *format_bond_and_project_lines(campaign))
    return NoticePrompt(
        f"Team {campaign.team_name}: {'victory' if campaign.won else 'defeat'}", lines, "summary"
    )


def emit_campaign_summary(campaign: CampaignState, context: ActionContext) -> NoticePrompt:
    """Add the summary to the journal, and return its page."""
    page = build_campaign_summary_page(campaign)
    emit_journal_entries(context, "scene", page.title)
    emit_journal_entries(context, "note", *(line.text for line in page.text))
    return page
