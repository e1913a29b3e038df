"""Assigning personal arcs to heroes, and scheduling their chapters."""

from attrs import frozen

from engine.campaign.personal.story_line_selection import create_story_rng
from engine.campaign.state import CampaignState
from engine.definitions.personal_schema import Arc
from engine.setup.encounter_generator import choose_random

MAX_OFFERED_CHAPTERS = 2


@frozen
class ArcChapter:
    """The next chapter of `arc` for the hero at `hero_index`. `number` is 1-based."""

    hero_index: int
    arc: Arc
    number: int

    @property
    def scene_id(self) -> str:
        return self.arc.chapters[self.number - 1]

    @property
    def leads_to_fight(self) -> bool:
        """Whether a fight can follow from the chapter's first scene."""
        visited_ids, pending_ids = set[str](), [self.scene_id]
        while pending_ids:
            if (node_id := pending_ids.pop()) in self.arc.fights:
                return True
            if node_id not in visited_ids and (scene := self.arc.scenes.get(node_id)):
                visited_ids.add(node_id)
                for approach in scene.approaches:
                    for result in approach.results:
                        pending_ids += result.iter_target_node_ids(scene.go)
        return False


def assign_personal_arc(campaign: CampaignState, hero_index: int) -> None:
    """Give the hero an arc that no other hero has had: one for their drive, or else one for any drive."""
    hero = campaign.heroes[hero_index]
    for drive in (hero.spec.drive, None):
        arc_ids = [
            arc_id
            for arc_id, arc in campaign.content.arcs.items()
            if arc.drive == drive and arc_id not in campaign.assigned_arc_ids
        ]
        if arc_ids:
            arc_id = choose_random(create_story_rng(campaign, f"arc {hero.name}"), arc_ids)
            campaign.assigned_arc_ids += (arc_id,)
            campaign.update_hero_history(hero_index, arc_id=arc_id)
            return


def list_due_arc_chapters(campaign: CampaignState) -> list[ArcChapter]:
    """Return the chapters on offer, in hero order. One may be played after each mission or contract.

    A hero's first chapter is due after their first fight, and each later one `arc_interval` outings later.
    `MAX_OFFERED_CHAPTERS` never hides a first chapter, or the last hero of a short run would have no story.
    """
    histories = [hero.history for hero in campaign.heroes]
    if any(history.chapter_outing_number == campaign.missions_done > 0 for history in histories):
        return []
    chapters = []
    for hero_index, history in enumerate(histories):
        arc = campaign.content.arcs_with_qualified_node_ids.get(history.arc_id)
        if arc is None or history.chapter_count >= len(arc.chapters) or not history.fight_count:
            continue
        due_number = (
            history.chapter_count and history.chapter_outing_number + campaign.content.spec.arc_interval
        )
        if campaign.missions_done >= max(1, due_number):
            chapters.append(ArcChapter(hero_index, arc, history.chapter_count + 1))
    return [
        chapter
        for index, chapter in enumerate(chapters)
        if index < MAX_OFFERED_CHAPTERS or chapter.number == 1
    ]


def find_due_arc_chapter(campaign: CampaignState, scene_id: str) -> ArcChapter | None:
    return next(
        (chapter for chapter in list_due_arc_chapters(campaign) if chapter.scene_id == scene_id), None
    )


def record_arc_chapter_start(campaign: CampaignState, chapter: ArcChapter) -> None:
    campaign.update_hero_history(
        chapter.hero_index, chapter_count=chapter.number, chapter_outing_number=campaign.missions_done
    )
