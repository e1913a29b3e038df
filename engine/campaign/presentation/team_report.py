"""The campfire page: each hero's wounds, scars and arc, the bonds and the memorial."""

from attrs import frozen

from engine.campaign.heroes import Bond, Hero
from engine.campaign.shop import format_dust_counts
from engine.campaign.state import CampaignState
from engine.presentation.event_text import LogLine
from engine.presentation.presenter import Gauge


@frozen
class ArcProgress:
    name: str
    started_count: int
    chapter_count: int


def get_arc_progress(campaign: CampaignState, hero: Hero) -> ArcProgress | None:
    """Return None until the first chapter has started, so that the arc's name is not revealed early."""
    arc = campaign.content.arcs.get(hero.history.arc_id)
    if arc is None or not hero.history.chapter_count:
        return None
    return ArcProgress(arc.name, hero.history.chapter_count, len(arc.chapters))


def format_hero_health_condition(gauges: tuple[Gauge, ...]) -> str:
    """Describe `gauges`, the first of which is Aura."""
    if gauges[0].value <= 0:
        return "Aura broken"
    fraction = min(gauge.value / gauge.maximum for gauge in gauges)
    return "rested" if fraction >= 1 else "bruised" if fraction > 0.5 else "wounded"


def is_badly_hurt(gauges: tuple[Gauge, ...]) -> bool:
    return any(gauge.value * 2 <= gauge.maximum for gauge in gauges)


def list_bonds_by_strength(campaign: CampaignState) -> list[Bond]:
    """Return the bonds between living heroes that have a strength or a technique, the strongest first."""
    living_indexes = set(campaign.living_hero_indexes)
    bonds = [bond for bond in campaign.bonds if {bond.first, bond.second} <= living_indexes]
    return sorted(
        (bond for bond in bonds if bond.strength or bond.techniques), key=lambda bond: -bond.strength
    )


def format_bond(campaign: CampaignState, bond: Bond) -> str:
    names = " and ".join(campaign.heroes[index].name for index in (bond.first, bond.second))
    techniques = ", ".join(campaign.content.techniques[name].name for name in bond.techniques)
    return f"{names} {bond.strength}" + (f" ({techniques})" if techniques else "")


def format_memorial_lines(campaign: CampaignState) -> list[LogLine]:
    """A campaign that began under format 1 has only the name of its last earlier death."""
    names = [hero.name_with_epithet for hero in campaign.fallen_heroes] or [campaign.last_dead_hero_name]
    return [LogLine(f"In memory: {' · '.join(names)}", "house.recruits", "quiet")] if any(names) else []


def _format_hero_status_line(campaign: CampaignState, hero_index: int) -> LogLine:
    hero, facts = (
        campaign.heroes[hero_index],
        [format_hero_health_condition(campaign.build_hero_gauges(hero_index))],
    )
    if progress := get_arc_progress(campaign, hero):
        facts.append(f"{progress.name}, part {progress.started_count} of {progress.chapter_count}")
    facts += [*hero.scars, format_dust_counts(campaign, hero.dust)]
    return LogLine(f"{hero.name_with_epithet}: {' · '.join(filter(None, facts))}", tone="quiet")


def format_team_report(campaign: CampaignState) -> list[LogLine]:
    bonds = " · ".join(format_bond(campaign, bond) for bond in list_bonds_by_strength(campaign))
    return [
        *(_format_hero_status_line(campaign, hero_index) for hero_index in campaign.living_hero_indexes),
        LogLine(
            f"Bonds: {bonds or 'none yet. They grow in fights and by the fire.'}", "house.bonds", "quiet"
        ),
        *format_memorial_lines(campaign),
    ]
