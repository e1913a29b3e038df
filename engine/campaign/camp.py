"""The camp prompt and its decisions: missions, contracts, rest, scavenging and camp scenes."""

from collections.abc import Iterator
from typing import ClassVar

from attrs import asdict, evolve, frozen

from engine.campaign import consequences
from engine.campaign.camp_page_decisions import ReviewEndingDecision, ViewCampfireDecision, ViewRouteDecision
from engine.campaign.decisions import (
    CampaignPrompt,
    Decision,
    build_decision_menu_item,
    build_menu_with_hotkeys,
)
from engine.campaign.fight_scenario import build_campaign_scenario, count_extra_foes_from_threat
from engine.campaign.fights import OBJECTIVE_LABELS, FightPrompt, format_enemy_list
from engine.campaign.mission_flow import GoToNodeStep, start_mission_or_contract
from engine.campaign.personal.arcs import (
    find_due_arc_chapter,
    list_due_arc_chapters,
    record_arc_chapter_start,
)
from engine.campaign.personal.banter import emit_banter
from engine.campaign.presentation.story_rendering import (
    emit_rules_message,
    render_story_paragraphs,
    render_story_text,
)
from engine.campaign.recruitment import derive_rng_from_dice
from engine.campaign.requirements import meets_requirements
from engine.campaign.shop import EnterShopDecision, RestockDecision
from engine.campaign.state import CampaignState, ContractOffer, Outing, emit_journal_entries
from engine.campaign.town.prompt import EnterTownDecision
from engine.definitions.story_schema import DONE_NODE_ID, Scene, StoryFight, StoryResult
from engine.model.action_context import ActionContext
from engine.model.actions import ActionPreview
from engine.model.events import Event
from engine.presentation.event_text import LogLine
from engine.presentation.menus import Menu, MenuItem
from engine.setup.encounter_generator import choose_random

MAX_TALKS_PER_STAY = 2


def _iter_available_camp_scenes(campaign: CampaignState) -> Iterator[tuple[str, Scene]]:
    for act_index, act in enumerate(campaign.content.acts):
        if act_index <= campaign.act_index or not act.missions:
            for scene_id, scene in act.scenes.items():
                if (
                    scene.unlock
                    and scene_id not in campaign.seen_scenes
                    and meets_requirements(campaign, scene.needs)
                ):
                    yield scene_id, scene


def _get_seen_scene_key(name: str, scene: Scene) -> str:
    """Return the key stored in `seen_scenes`. Alternative scenes share one."""
    return scene.group or (name if scene.unlock == "bond" else f"{scene.unlock} {scene.at}")


def _get_scene_play_recency(campaign: CampaignState, scene_id: str) -> int:
    """Return 0 for a scene that has never been played, and more for one played more recently."""
    return campaign.played_scene_ids.index(scene_id) + 1 if scene_id in campaign.played_scene_ids else 0


def _start_camp_scene(campaign: CampaignState, scene_id: str) -> None:
    campaign.played_scene_ids = (
        *(other for other in campaign.played_scene_ids if other != scene_id),
        scene_id,
    )
    campaign.push_steps(GoToNodeStep(scene_id))


def _do_heroes_have_required_flags(campaign: CampaignState, talk: TalkDecision, scene: Scene) -> bool:
    """Return whether every hero in `talk` has the personal flags that `scene` needs."""
    return all(
        set(scene.needs.personal) <= set(campaign.heroes[hero_index].history.flags)
        for hero_index in (talk.actor, talk.partner)
        if hero_index is not None
    )


def list_unlocked_camp_scenes(campaign: CampaignState) -> list[TalkDecision]:
    """Return the due chapters of arcs, then each unlocked camp scene for its highest-scoring hero or pair.

    One-time scenes come first. A scene that has been played is offered only if no other scene is.
    """
    talks_by_key: dict[str, TalkDecision] = {}
    for scene_id, scene in sorted(
        _iter_available_camp_scenes(campaign),
        key=lambda item: (_get_scene_play_recency(campaign, item[0]), item[1].again),
    ):
        seen_key = _get_seen_scene_key(scene_id, scene)
        if scene.unlock == "bond":
            unseen_bonds = [bond for bond in campaign.bonds if seen_key not in bond.seen_scenes]
            candidates = [
                (bond.strength, TalkDecision(scene_id, bond.second, actor=bond.first))
                for bond in unseen_bonds
            ]
        elif scene.unlock in ("felled", "channelled"):
            candidates = [
                (
                    hero.felled if scene.unlock == "felled" else hero.channelled,
                    TalkDecision(scene_id, actor=hero_index),
                )
                for hero_index, hero in enumerate(campaign.heroes)
                if seen_key not in hero.seen_scenes
            ]
        else:
            continue
        candidates = [
            (score, talk)
            for score, talk in candidates
            if _do_heroes_have_required_flags(campaign, talk, scene)
        ]
        if candidates and (best := max(candidates, key=lambda candidate: candidate[0]))[0] >= scene.at:
            talks_by_key.setdefault(seen_key, best[1])
    talks = list(talks_by_key.values())
    new_talks = [talk for talk in talks if talk.scene not in campaign.played_scene_ids]
    return [
        *(
            ArcChapterDecision(chapter.scene_id, actor=chapter.hero_index)
            for chapter in list_due_arc_chapters(campaign)
        ),
        *(new_talks or talks)[: MAX_TALKS_PER_STAY - campaign.talk_count],
    ]


def format_depleted_gauges(campaign: CampaignState) -> list[str]:
    return [
        f"{campaign.heroes[hero_index].name} {gauge.value}/{gauge.maximum}"
        for hero_index in campaign.hero_indexes
        for gauge in campaign.build_hero_gauges(hero_index)
        if gauge.value < gauge.maximum
    ]


def format_unrested_warning(campaign: CampaignState) -> str:
    return f"Not rested: {', '.join(depleted)}." if (depleted := format_depleted_gauges(campaign)) else ""


def list_downtime_menu_items(campaign: CampaignState) -> list[MenuItem]:
    """Return the rows of the camp that do not start a mission or a contract."""
    return [
        *(build_decision_menu_item(campaign, talk) for talk in list_unlocked_camp_scenes(campaign)),
        *([] if campaign.frontier else [build_decision_menu_item(campaign, RestDecision(), "r")]),
        build_decision_menu_item(campaign, RestockDecision(), "d"),
        build_decision_menu_item(campaign, EnterShopDecision(), "s"),
        build_decision_menu_item(campaign, EnterTownDecision(), "t"),
        build_decision_menu_item(campaign, ScavengeDecision(), "g"),
        evolve(build_decision_menu_item(campaign, ViewCampfireDecision(), "f"), is_compact=True),
    ]


@frozen
class CampPrompt(CampaignPrompt):
    """The camp menu. It is never popped from the bottom of the stack."""

    tag: ClassVar[str] = "campaign.camp"
    question_kind: ClassVar[str] = "camp"

    def build_page(self, campaign: CampaignState) -> tuple[str, list[LogLine]]:
        campaign_spec, extra_foe_count = campaign.content.spec, count_extra_foes_from_threat(campaign)
        threat_effect = (
            f"Fights have {extra_foe_count} more foe{'s' if extra_foe_count > 1 else ''}."
            if extra_foe_count
            else "No extra foes yet."
        )
        threat_rule = f"every {campaign.threat_step} adds a foe to each fight"
        threat_text = f"Threat {campaign.threat}: {threat_rule}. {threat_effect}"
        if mission := campaign.next_mission:
            lines = [
                LogLine(f"Next: {mission.name}, {mission.place}", tone="heading"),
                *render_story_paragraphs(campaign, mission.about),
            ]
        else:
            remaining_count = (
                campaign_spec.contracts_a_milestone
                - campaign.contracts_won % campaign_spec.contracts_a_milestone
            )
            text = (
                "The story is told, and there is always more work. "
                f"Contracts to win for a milestone: {remaining_count}."
            )
            lines = [LogLine(text, "house.contracts")]
        return "Camp", [*lines, LogLine(threat_text, "house.threat", "quiet")]

    def build_menu(self, campaign: CampaignState) -> Menu:
        def build_contracts_menu() -> Menu:
            return build_menu_with_hotkeys(
                "The board",
                *(
                    build_decision_menu_item(campaign, AcceptContractDecision(offer))
                    for offer in campaign.contract_offers
                ),
            )

        contracts_item = MenuItem(
            "Contracts…",
            "house.contracts",
            "c",
            outcome=f"{len(campaign.contract_offers)} on the board",
            detail="Work for Lien. Each one won also lowers the threat by 1.",
            disabled_reason=None if campaign.contract_offers else "none until after a mission",
            open_submenu=build_contracts_menu,
        )
        return build_menu_with_hotkeys(
            "",
            *(
                [build_decision_menu_item(campaign, StartMissionDecision(), "m")]
                if campaign.next_mission
                else []
            ),
            contracts_item,
            *list_downtime_menu_items(campaign),
            evolve(build_decision_menu_item(campaign, ViewRouteDecision(), "o"), is_compact=True),
            *(
                [evolve(build_decision_menu_item(campaign, ReviewEndingDecision(), "e"), is_compact=True)]
                if campaign.ending
                else []
            ),
        )


@frozen
class StartMissionDecision(Decision):
    """Start `campaign.next_mission`."""

    question_kind: ClassVar[str] = "camp"

    def get_validation_error(self, campaign: CampaignState) -> str | None:
        return None if campaign.next_mission else "the story is over"

    def execute_action(self, campaign: CampaignState, context: ActionContext) -> None:
        mission = campaign.next_mission
        assert mission
        start_mission_or_contract(campaign, context, Outing("mission", mission.name, mission.place))
        emit_journal_entries(
            context, "text", *(line.text for line in render_story_paragraphs(campaign, mission.about))
        )
        if mission.banter:
            emit_banter(campaign, context, "road")
        campaign.push_steps(GoToNodeStep(mission.start))

    def build_preview(self, campaign: CampaignState) -> ActionPreview:
        mission = campaign.next_mission
        if mission is None:
            return ActionPreview("Set out")
        rewards = [f"{mission.lien} Lien"] if mission.lien else []
        if campaign.is_milestone_due:
            rewards.append("a milestone")
        reward_text = f", for {' and '.join(rewards)}" if rewards else ""
        detail = f"The story's next mission{reward_text}."
        return ActionPreview(
            f"Set out: {mission.name}", detail=detail, warning=format_unrested_warning(campaign)
        )


@frozen
class AcceptContractDecision(Decision):
    """Start the contract in `offer`, which must be in `campaign.contract_offers`."""

    question_kind: ClassVar[str] = "camp"
    offer: ContractOffer

    def build_story_fight(self, campaign: CampaignState) -> StoryFight:
        fields = asdict(campaign.content.contracts[self.offer.contract], recurse=False)
        risk = self.offer.risk
        victory = StoryResult(
            fields.pop("won"), lien=campaign.content.spec.pay[risk], threat=-1 if campaign.threat else 0
        )
        defeat = StoryResult(fields.pop("lost"), threat=1)
        return StoryFight(**fields, difficulty=risk, victory=victory, defeat=defeat, go=DONE_NODE_ID)

    def get_validation_error(self, campaign: CampaignState) -> str | None:
        return None if self.offer in campaign.contract_offers else "not on the board"

    def execute_action(self, campaign: CampaignState, context: ActionContext) -> None:
        story_fight = self.build_story_fight(campaign)
        start_mission_or_contract(campaign, context, Outing("contract", f"Contract: {story_fight.name}"))
        campaign.contract_offers = tuple(offer for offer in campaign.contract_offers if offer != self.offer)
        context.emit_event(Event("house.contracts"))
        FightPrompt.push_fight_prompt(campaign, context, story_fight, seed=self.offer.seed)

    def build_preview(self, campaign: CampaignState) -> ActionPreview:
        story_fight = self.build_story_fight(campaign)
        scenario = build_campaign_scenario(campaign, story_fight, self.offer.seed)
        objective, enemies = OBJECTIVE_LABELS[story_fight.objective], format_enemy_list(campaign, scenario)
        return ActionPreview(
            story_fight.name,
            "house.contracts",
            outcome=f"{story_fight.difficulty}, {story_fight.victory.lien} Lien",
            detail=f"{scenario.board.name}, {objective}: {enemies}. Losing it raises the threat by 1.",
            warning="" if story_fight.objective == "bout" else format_unrested_warning(campaign),
        )


@frozen
class RestDecision(Decision):
    question_kind: ClassVar[str] = "camp"

    def get_validation_error(self, campaign: CampaignState) -> str | None:
        if campaign.frontier:
            return "resting takes days in this campaign"
        return None if format_depleted_gauges(campaign) else "everyone is fresh"

    def execute_action(self, campaign: CampaignState, context: ActionContext) -> None:
        consequences.restore_team_vitals(campaign, context)
        consequences.change_campaign_threat(campaign, context, 1)
        emit_rules_message(
            campaign, context, "", text=f"The team rests for a night. The threat stands at {campaign.threat}."
        )

    def build_preview(self, campaign: CampaignState) -> ActionPreview:
        rested_state, depleted = campaign.clone_state(), format_depleted_gauges(campaign)
        rested_state.threat = min(campaign.content.spec.clock, campaign.threat + 1)
        return ActionPreview(
            "Rest for a night",
            campaign.campaign_rules.rest_rule,
            outcome=f"threat {campaign.threat} → {rested_state.threat}",
            detail=f"Restores everyone: {', '.join(depleted)}." if depleted else "",
            warning="Fights will have one more foe."
            if count_extra_foes_from_threat(rested_state) > count_extra_foes_from_threat(campaign)
            else "",
        )


def _list_scavenge_scene_ids(campaign: CampaignState) -> list[str]:
    return [
        scene_id for scene_id, scene in _iter_available_camp_scenes(campaign) if scene.unlock == "scavenge"
    ]


@frozen
class ScavengeDecision(Decision):
    question_kind: ClassVar[str] = "camp"

    def get_validation_error(self, campaign: CampaignState) -> str | None:
        return (
            "picked clean for now" if campaign.scavenged or not _list_scavenge_scene_ids(campaign) else None
        )

    def execute_action(self, campaign: CampaignState, context: ActionContext) -> None:
        start_mission_or_contract(campaign, context, Outing("scene", "Scavenging"))
        campaign.scavenged = True
        recencies = {
            scene_id: _get_scene_play_recency(campaign, scene_id)
            for scene_id in _list_scavenge_scene_ids(campaign)
        }
        scene_ids = [
            scene_id for scene_id, recency in recencies.items() if recency == min(recencies.values())
        ]
        _start_camp_scene(campaign, choose_random(derive_rng_from_dice(context), scene_ids))

    def build_preview(self, campaign: CampaignState) -> ActionPreview:
        detail = (
            "Look for Dust that costs nothing. A failed roll may cost Aura, Lien or threat, or start a fight."
        )
        return ActionPreview("Scavenge", "house.shop", outcome="free, at a risk", detail=detail)


@frozen
class TalkDecision(Decision):
    """Start the camp scene `scene` with `actor` and, for a bond scene, `partner`."""

    question_kind: ClassVar[str] = "camp"
    scene: str
    partner: int | None = None

    def get_validation_error(self, campaign: CampaignState) -> str | None:
        return None if self in list_unlocked_camp_scenes(campaign) else "not unlocked"

    def execute_action(self, campaign: CampaignState, context: ActionContext) -> None:
        scene = campaign.content.scenes[self.scene]
        start_mission_or_contract(campaign, context, Outing("scene", self.build_preview(campaign).label))
        campaign.actor, campaign.partner = self.actor, self.partner
        campaign.talk_count += 1
        seen_key = _get_seen_scene_key(self.scene, scene)
        if not scene.again:
            campaign.seen_scenes += (self.scene,)
        if self.partner is None:
            campaign.update_hero(self.actor, seen_scenes=(*campaign.heroes[self.actor].seen_scenes, seen_key))
        else:
            bond = campaign.get_bond(self.actor, self.partner)
            campaign.update_bond(bond, seen_scenes=(*bond.seen_scenes, seen_key))
        _start_camp_scene(campaign, self.scene)

    def build_preview(self, campaign: CampaignState) -> ActionPreview:
        names = [
            campaign.heroes[hero_index].name
            for hero_index in (self.actor, self.partner)
            if hero_index is not None
        ]
        preview_state = campaign.clone_state()
        preview_state.actor, preview_state.partner = self.actor, self.partner
        detail = "A moment that their deeds have earned." if self.partner is None else "Their bond has grown."
        title = render_story_text(preview_state, campaign.content.scenes[self.scene].title)
        return ActionPreview(title, "house.bonds", outcome=", ".join(names), detail=detail, badges=("new",))


@frozen
class ArcChapterDecision(TalkDecision):
    """Start the next chapter of the arc of the hero `actor`, whose first scene is `scene`."""

    def execute_action(self, campaign: CampaignState, context: ActionContext) -> None:
        chapter = find_due_arc_chapter(campaign, self.scene)
        assert chapter
        name = f"{campaign.heroes[self.actor].name}: {chapter.arc.name}"
        start_mission_or_contract(campaign, context, Outing("scene", name, subject=self.actor))
        emit_journal_entries(context, "mission", f"{name}, part {chapter.number}")
        campaign.actor = self.actor
        record_arc_chapter_start(campaign, chapter)
        campaign.push_steps(GoToNodeStep(self.scene))

    def build_preview(self, campaign: CampaignState) -> ActionPreview:
        chapter, name = find_due_arc_chapter(campaign, self.scene), campaign.heroes[self.actor].name
        if chapter is None:
            return ActionPreview(name)
        fight_text = " It can lead to a fight." if chapter.leads_to_fight else ""
        return ActionPreview(
            chapter.arc.name,
            "house.arcs",
            outcome=f"{name}, {chapter.number} of {len(chapter.arc.chapters)}",
            detail=f"{name}'s own story. There is time for one such chapter in each stay.{fight_text}",
            warning=format_unrested_warning(campaign) if chapter.leads_to_fight else "",
            badges=("new",),
        )
