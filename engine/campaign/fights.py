"""Campaign fights: the prompt before one, and the application of its outcome."""

from collections import Counter
from functools import partial
from typing import Annotated, ClassVar

from attrs import evolve, frozen
from cattrs import override

from engine.campaign import consequences
from engine.campaign.decisions import (
    CampaignPrompt,
    Decision,
    build_decision_menu_item,
    build_menu_with_hotkeys,
)
from engine.campaign.fight_scenario import build_campaign_scenario, count_extra_foes_from_threat
from engine.campaign.fight_statistics import FightStatistics
from engine.campaign.frontier import nemesis
from engine.campaign.frontier.events import exclude_events_after_retry
from engine.campaign.mission_flow import ReturnToCampStep, apply_result_and_advance_story, mark_outing_lost
from engine.campaign.personal.fight_highlights import record_fight_highlights
from engine.campaign.personal.memorial import push_memorial_pages, record_deaths
from engine.campaign.presentation.story_rendering import (
    emit_rules_message,
    record_scene_start,
    render_story_paragraphs,
    render_story_text,
)
from engine.campaign.recruitment import apply_scar, get_dead_hero_indexes
from engine.campaign.state import CampaignState
from engine.campaign.town.dust_budget import list_dust_left_in_camp
from engine.definitions.story_schema import FightModifiers, StoryFight
from engine.model.action_context import ActionContext
from engine.model.actions import ActionPreview, Step
from engine.model.events import Event
from engine.model.scenario import Scenario
from engine.model.state import FightState
from engine.presentation.event_text import LogLine, format_events
from engine.presentation.menus import Menu
from engine.presentation.objective_text import format_bonus_goal, format_bonus_goal_status
from engine.systems.bonus_goals import get_bonus_goal_status

OBJECTIVE_LABELS = frozendict(
    {
        "defeat": "defeat every foe",
        "hold": "hold out",
        "escort": "an escort",
        "rescue": "a rescue",
        "escape": "get clear",
        "bout": "a bout",
        "protect": "keep them safe",
        "nest": "destroy the nests",
        "ride": "stay aboard",
    }
)


def format_enemy_list(campaign: CampaignState, scenario: Scenario) -> str:
    """List the enemies that are not summoned: monsters by species with a count, others by side name."""
    counts: Counter[str] = Counter()
    for member in scenario.participants:
        side = scenario.sides[member.side]
        species = campaign.content.catalog.foes.get(member.combatant.profile.id)
        if side.faction and member.summoner is None:
            other_name = member.combatant.profile.name if member.combatant.monster else side.name
            profile = member.combatant.profile
            name = (profile.base_name or profile.name) if species else other_name
            counts[name] = counts[name] + 1 if species else 1
    return ", ".join(f"{name} ×{count}" if count > 1 else name for name, count in counts.items())


@frozen
class FightPrompt(CampaignPrompt):
    """The pre-fight page until `has_started`; after that it waits for `ConcludeFightDecision`."""

    tag: ClassVar[str] = "campaign.fight"
    question_kind: ClassVar[str] = "fight"
    story_fight: Annotated[StoryFight, override(rename="battle")]
    seed: int
    has_started: Annotated[bool, override(rename="begun")] = False

    @classmethod
    def push_fight_prompt(
        cls, campaign: CampaignState, context: ActionContext, story_fight: StoryFight, seed: int
    ) -> None:
        if story_fight.objective == "bout":
            consequences.restore_team_vitals(campaign, context)
        campaign.push_steps(cls(story_fight, seed))

    def build_scenario(self, campaign: CampaignState) -> Scenario:
        return build_campaign_scenario(campaign, self.story_fight, self.seed)

    def build_page(self, campaign: CampaignState) -> tuple[str, list[LogLine]]:
        scenario, story_fight = self.build_scenario(campaign), self.story_fight
        difficulty = story_fight.get_displayed_difficulty(campaign.content.rules_id)
        sentences = [f"{scenario.board.name}: {OBJECTIVE_LABELS[story_fight.objective]}, {difficulty}."]
        sentences.append(f"Against {format_enemy_list(campaign, scenario)}.")
        if campaign.dead_hero_indexes:
            sentences.append(
                f"The team is down to {len(campaign.living_hero_indexes)} until it reaches camp."
            )
        if 0 in campaign.dead_hero_indexes:
            sentences.append(f"You play {campaign.heroes[campaign.living_hero_indexes[0]].name}.")
        if scenario.ambush_side is not None:
            sentences.append("They strike first." if scenario.ambush_side else "You strike first.")
        base_scenario = (
            build_campaign_scenario(campaign, story_fight, self.seed, include_threat_foes=False)
            if count_extra_foes_from_threat(campaign)
            else scenario
        )
        if (extra_foe_count := len(scenario.participants) - len(base_scenario.participants)) > 0:
            sentences.append(f"The threat has drawn {extra_foe_count} more.")
        if goal := scenario.objective.bonus:
            target_name = (
                "" if goal.target is None else scenario.participants[goal.target].combatant.profile.name
            )
            sentences.append(
                f"Bonus, {campaign.content.spec.bonus_pay} Lien: {format_bonus_goal(goal, target_name)}."
            )
        if scenario.fights_ahead:
            sentences.append("More fighting may follow before a rest.")
        return scenario.title, [
            *render_story_paragraphs(campaign, story_fight.about),
            LogLine(" ".join(sentences), tone="quiet"),
        ]

    def build_menu(self, campaign: CampaignState) -> Menu:
        return build_menu_with_hotkeys("", build_decision_menu_item(campaign, StartFightDecision()))


@frozen
class StartFightDecision(Decision):
    question_kind: ClassVar[str] = "fight"

    def get_validation_error(self, campaign: CampaignState) -> str | None:
        return "the fight has begun" if campaign.get_prompt(FightPrompt).has_started else None

    def execute_action(self, campaign: CampaignState, context: ActionContext) -> None:
        story_fight = campaign.get_prompt(FightPrompt).story_fight
        title, lines = (
            render_story_text(campaign, story_fight.name),
            render_story_paragraphs(campaign, story_fight.about),
        )
        record_scene_start(campaign, context, title, lines)
        context.emit_event(Event("", also=campaign.campaign_rules.fight_setup_rules))
        context.dice.roll_die(1)  # advances `roll_count`, which seeds the fight, so a retry rolls differently
        campaign.replace_prompt(evolve(campaign.get_prompt(FightPrompt), has_started=True))

    def build_preview(self, campaign: CampaignState) -> ActionPreview:
        return ActionPreview("Fight")


@frozen
class ConcludeFightDecision(Decision):
    """Apply a finished `fight` and its `statistics` to the campaign."""

    question_kind: ClassVar[str] = "fight"
    fight: FightState
    statistics: FightStatistics

    def get_validation_error(self, campaign: CampaignState) -> str | None:
        return (
            None
            if campaign.get_prompt(FightPrompt).has_started and self.fight.outcome
            else "the fight is not over"
        )

    def execute_action(self, campaign: CampaignState, context: ActionContext) -> None:
        story_fight = campaign.pop_prompt(FightPrompt).story_fight
        fight, campaign_rules = self.fight.clone_state(), campaign.campaign_rules
        assert fight.outcome
        won = fight.outcome.result == "Victory"
        fight_name, hero_indexes = render_story_text(campaign, story_fight.name), campaign.living_hero_indexes
        statistics = self.statistics.map_entity_ids_to_hero_indexes(hero_indexes)
        if campaign.fight_tally:
            campaign.fight_tally = campaign.fight_tally.add_fight(won=won, round_count=fight.round)
        is_hunt = nemesis.is_nemesis_fight(campaign, story_fight) and not story_fight.finale
        # The nemesis escapes from a hunt, so no hero has finished it.
        highlights = tuple(item for item in statistics.highlights if not is_hunt or item.deed.kind != "boss")
        record_fight_highlights(campaign, context, fight_name, highlights)
        verdict = f"{fight.outcome.result} in round {fight.round}. {fight.outcome.reason}"
        emit_rules_message(campaign, context, "", text=verdict, tone="good" if won else "bad")
        if get_bonus_goal_status(fight) == "met" and (won or not story_fight.finale):
            bonus_pay = campaign.content.spec.bonus_pay
            campaign.lien += bonus_pay
            emit_rules_message(
                campaign,
                context,
                "house.bonus",
                text=f"{format_bonus_goal_status(fight)}: +{bonus_pay} Lien.",
                tone="good",
            )
        if is_hunt:
            nemesis.record_nemesis_encounter(campaign, context, fight, statistics.defeated_foe_counts)
        event_count = len(context.events)
        campaign_rules.apply_post_fight_rules(fight, context, range(len(hero_indexes)))
        campaign.result_lines += tuple(_format_post_fight_lines(fight, context.events[event_count:]))
        campaign.fight_modifiers, campaign.momentum, campaign.natural_momentum = FightModifiers(), 0, 0
        dead_indexes = [
            hero_index
            for entity_id, hero_index in enumerate(hero_indexes)
            if fight.defeat_states.get(entity_id) == "dead"
        ]
        for entity_id, hero_index in enumerate(hero_indexes):
            hero, max_vitals = campaign.heroes[hero_index], fight.limits[entity_id]
            campaign.update_hero(
                hero_index,
                aura=None if fight.aura[entity_id] == max_vitals.aura else fight.aura[entity_id],
                health=None if fight.health[entity_id] == max_vitals.health else fight.health[entity_id],
                dust=campaign_rules.get_remaining_dust(fight, entity_id, hero.dust)
                + list_dust_left_in_camp(campaign, hero_index, is_finale=story_fight.finale),
                felled=hero.felled + statistics.defeated_foe_counts[hero_index],
                channelled=hero.channelled + statistics.semblance_use_counts[hero_index],
            )
            if hero_index in dead_indexes and campaign.scars:
                apply_scar(campaign, context, hero_index, fight_name)
        if not campaign.scars:
            record_deaths(campaign, context, dead_indexes)
        self._strengthen_bonds(campaign, context, statistics, dead_indexes)
        campaign.push_steps(ApplyFightResultStep(story_fight, won=won))
        if not won:
            campaign.push_steps(DefeatPrompt(story_fight))

    def _strengthen_bonds(
        self,
        campaign: CampaignState,
        context: ActionContext,
        statistics: FightStatistics,
        dead_hero_indexes: list[int],
    ) -> None:
        descriptions = []
        for pair, increase in statistics.bond_gains.items():
            if campaign.scars or not set(pair) & set(dead_hero_indexes):
                bond = campaign.get_bond(*pair)
                campaign.update_bond(bond, strength=bond.strength + increase)
                descriptions.append(
                    f"{' and '.join(campaign.heroes[hero_index].name for hero_index in pair)} +{increase}"
                )
        if descriptions:
            emit_rules_message(campaign, context, "house.bonds", text=f"Bonds: {', '.join(descriptions)}.")


def _format_post_fight_lines(fight: FightState, events: list[Event]) -> list[LogLine]:
    """Format post-fight `events` as one line per roll, with its consequences appended."""
    lines: list[LogLine] = []
    for line in format_events(fight, events):
        text = line.text.strip().rstrip(".") + "."
        if lines and line.is_consequence:
            lines[-1] = evolve(lines[-1], text=f"{lines[-1].text} {text}")
        else:
            lines.append(LogLine(text, line.rule, "quiet"))
    return lines


@frozen
class ApplyFightResultStep(Step[CampaignState]):
    tag: ClassVar[str] = "campaign.settle"
    story_fight: Annotated[StoryFight, override(rename="battle")]
    won: bool

    def execute_step(self, campaign: CampaignState, context: ActionContext) -> None:
        campaign.won |= self.won and self.story_fight.finale
        result = self.story_fight.results[0 if self.won else 1]
        living_indexes, subject = campaign.living_hero_indexes, campaign.outing and campaign.outing.subject
        if subject is not None and subject not in living_indexes:  # an arc ends with its hero
            campaign.push_steps(ReturnToCampStep())
        else:
            campaign.actor = campaign.find_living_substitute_index(campaign.actor)
            has_deaths = any(
                not campaign.heroes[index].history.has_memorial for index in campaign.dead_hero_indexes
            )
            if has_deaths:
                campaign.partner = None
            apply_result_and_advance_story(
                campaign,
                context,
                result if living_indexes else evolve(result, text=""),
                default_target=self.story_fight.go,
                notice_title="" if has_deaths else "Victory" if self.won else "Defeat",
            )
        push_memorial_pages(campaign)


@frozen
class DefeatPrompt(CampaignPrompt):
    tag: ClassVar[str] = "campaign.defeated"
    question_kind: ClassVar[str] = "defeat"
    story_fight: Annotated[StoryFight, override(rename="battle")]

    def build_page(self, campaign: CampaignState) -> tuple[str, list[LogLine]]:
        return "Defeat", []

    def build_menu(self, campaign: CampaignState) -> Menu:
        accept = build_decision_menu_item(campaign, AcceptDefeatDecision(), "l")
        retry = build_decision_menu_item(campaign, RetryMissionDecision(), "r")
        if (dead_names := _join_dead_hero_names(campaign)) and not campaign.is_ironman:
            confirm = evolve(accept, label="Yes, go on", key="y")
            decline = evolve(retry, label="No, retry the mission")
            confirmation = partial(
                build_menu_with_hotkeys, f"Go on without {dead_names}, for good?", decline, confirm
            )
            accept = evolve(accept, label=f"{accept.label}…", action=None, open_submenu=confirmation)
        return build_menu_with_hotkeys("", accept, retry)


def _join_dead_hero_names(campaign: CampaignState) -> str:
    """Join the names of the heroes who died in the last fight."""
    heroes = (campaign.heroes[index] for index in get_dead_hero_indexes(campaign))
    return " and ".join(hero.name for hero in heroes if not hero.history.has_memorial)


@frozen
class AcceptDefeatDecision(Decision):
    question_kind: ClassVar[str] = "defeat"

    def execute_action(self, campaign: CampaignState, context: ActionContext) -> None:
        mark_outing_lost(campaign, is_finale=campaign.pop_prompt(DefeatPrompt).story_fight.finale)
        context.emit_event(Event("house.defeats"))

    def build_preview(self, campaign: CampaignState) -> ActionPreview:
        story_fight = campaign.get_prompt(DefeatPrompt).story_fight
        costs = consequences.format_story_result_effects(campaign, story_fight.defeat, campaign.actor)
        if campaign.outing and campaign.outing.kind != "scene":
            is_half_paid = campaign.outing.kind == "mission" and not story_fight.finale
            costs.append("half pay" if is_half_paid else "no pay")
        dead_names = _join_dead_hero_names(campaign)
        warnings = [f"{dead_names} will be dead for good."] if dead_names else []
        if story_fight.finale:
            warnings.append("This was the finale: the story will end in defeat.")
        return ActionPreview(
            "Live with it",
            "house.defeats",
            outcome=f"{dead_names} will stay dead" if dead_names else "",
            detail=f"The story goes on: {', '.join(costs)}." if costs else "The story goes on.",
            warning=" ".join(warnings),
        )


@frozen
class RetryMissionDecision(Decision):
    question_kind: ClassVar[str] = "defeat"

    def get_validation_error(self, campaign: CampaignState) -> str | None:
        return "not in Ironman" if campaign.is_ironman else None

    def execute_action(self, campaign: CampaignState, context: ActionContext) -> None:
        assert campaign.checkpoint
        retries, abandoned_frontier = campaign.retries + 1, campaign.frontier
        campaign.restore_from_checkpoint(campaign.checkpoint)
        campaign.retries = retries
        if abandoned_frontier:
            exclude_events_after_retry(campaign, abandoned_frontier.played_event_ids)
        emit_rules_message(
            campaign, context, "house.defeats", text="That is not how it went. The team is back in camp."
        )

    def build_preview(self, campaign: CampaignState) -> ActionPreview:
        detail = (
            "Back to camp, with everyone and everything as it was before setting out. The dice will differ."
        )
        return ActionPreview("Retry the mission", "house.defeats", detail=detail)
