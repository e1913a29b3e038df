"""The heroes' introductions, and their talk in camp and on the road."""

from itertools import permutations
from typing import ClassVar, Literal

from attrs import frozen

from engine.campaign.personal.story_line_selection import (
    LineSubject,
    build_hero_pair_story_subject,
    create_story_rng,
    render_story_line,
)
from engine.campaign.state import CampaignState, emit_journal_entries
from engine.definitions.story_schema import BEREAVED_FLAG
from engine.model.action_context import ActionContext
from engine.model.actions import Step

RECENT_OUTING_COUNT = 1  # banter mentions only deeds of this many past missions or contracts


def emit_introductions(campaign: CampaignState, context: ActionContext) -> None:
    """Add a paragraph about each hero to the journal."""
    rng = create_story_rng(campaign, "introduction")
    for hero in campaign.heroes:
        lines = render_story_line(campaign, rng, "introduction", [LineSubject(hero)])
        emit_journal_entries(context, "text", *(line.text for line in lines))


def emit_banter(campaign: CampaignState, context: ActionContext, occasion: Literal["camp", "road"]) -> None:
    """Add an exchange between two living heroes to `result_lines` and the journal. None is ever repeated."""
    oldest_outing_number = campaign.missions_done - RECENT_OUTING_COUNT
    subjects = [
        build_hero_pair_story_subject(
            campaign,
            hero_index,
            partner_index,
            tuple(
                deed
                for deed in campaign.heroes[hero_index].history.deeds
                if deed.outing_number >= oldest_outing_number
                and campaign.heroes[partner_index].history.fight_count  # a new recruit did not see it
                and (deed.kind != "rescue" or deed.teammate == campaign.heroes[partner_index].name)
            ),
        )
        for hero_index, partner_index in permutations(campaign.living_hero_indexes, 2)
    ]
    is_mourning = bool(campaign.fallen_heroes) and campaign.death_outing_number >= oldest_outing_number
    lines = render_story_line(
        campaign,
        create_story_rng(campaign, occasion),
        occasion,
        subjects,
        can_repeat=False,
        needed_flag=BEREAVED_FLAG if is_mourning else "",
    )
    campaign.result_lines += tuple(lines)
    if lines and occasion == "camp":
        emit_journal_entries(context, "scene", "In camp")
    emit_journal_entries(context, "text", *(line.text for line in lines))


@frozen
class BanterStep(Step[CampaignState]):
    """Emits the banter on returning to camp."""

    tag: ClassVar[str] = "campaign.banter"

    def execute_step(self, campaign: CampaignState, context: ActionContext) -> None:
        emit_banter(campaign, context, "camp")
