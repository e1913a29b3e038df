"""The state of a campaign: serializable data whose stack ends with the pending prompt."""

from copy import copy
from typing import Annotated, Any, Literal, TypedDict, Unpack

from attrs import define, evolve, field, fields, frozen
from cattrs import override

from engine.campaign.content import CampaignContent, TeamDraft
from engine.campaign.frontier.state import FrontierState
from engine.campaign.heroes import Bond, Hero, build_equipped_combatant
from engine.campaign.personal.history import Epilogue, HeroDeed
from engine.definitions.campaign_rules import CampaignRules
from engine.definitions.challenge import Challenge, ChallengeName
from engine.definitions.frontier_schema import FrontierContent, Nemesis, RunLength
from engine.definitions.growth_schema import PROJECT_FLAG_PREFIX, PriceCategory, Project
from engine.definitions.story_schema import FightModifiers, Mission
from engine.model.action_context import ActionContext
from engine.model.actions import Step
from engine.model.components import Difficulty, MaxVitals, Stats
from engine.model.events import Event
from engine.presentation.event_text import LogLine
from engine.presentation.presenter import Gauge

MAX_DISCOUNT_PERCENT = 90
JournalEntryKind = Literal["act", "mission", "scene", "text", "note"]


@frozen
class JournalEntry:
    """One journal line: a heading, story text, or a note of a decision or roll."""

    kind: JournalEntryKind
    text: str


@define
class JournalEvent(Event):
    entry: JournalEntry


@define
class TeamBuiltEvent(Event):
    """Emitted when the team builder finishes, so that the front end can save `team_draft`."""

    team_draft: Annotated[TeamDraft, override(rename="lineup")]


@frozen
class ContractOffer:
    """An available contract. `seed` determines its map and foes."""

    contract: str
    risk: Difficulty
    seed: int


@frozen
class Outing:
    """The mission, contract or camp scene in progress. `lost` is set once a defeat in it is accepted.

    In a chapter of an arc, `subject` is the index of the arc's hero.
    """

    kind: Literal["mission", "contract", "scene"]
    name: str
    location: Annotated[str, override(rename="place")] = ""
    lost: bool = False
    lost_finale: bool = False
    subject: int | None = None


@frozen
class FightTally:
    fight_count: int = 0
    victory_count: int = 0
    round_count: int = 0

    def add_fight(self, *, won: bool, round_count: int) -> FightTally:
        return FightTally(self.fight_count + 1, self.victory_count + won, self.round_count + round_count)


@frozen
class MissionRecord:
    """The outcome of the mission at `mission_index` of `CampaignContent.missions`."""

    mission_index: int
    outcome: Literal["won", "lost", "skipped"]


class HeroChanges(TypedDict, total=False):
    """The `Hero` fields that `CampaignState.update_hero` can set."""

    sheet: Stats
    dust: tuple[str, ...]
    restock_dust: tuple[str, ...]
    aura: int | None
    health: int | None
    scars: tuple[str, ...]
    felled: int
    channelled: int
    seen_scenes: tuple[str, ...]


class HistoryChanges(TypedDict, total=False):
    """The `HeroHistory` fields that `CampaignState.update_hero_history` can set."""

    flags: tuple[str, ...]
    epithet: str
    arc_id: str
    chapter_count: int
    chapter_outing_number: int
    fight_count: int
    deeds: tuple[HeroDeed, ...]
    is_dead: bool
    has_memorial: bool
    is_weapon_reserved: bool


class BondChanges(TypedDict, total=False):
    """The `Bond` fields that `CampaignState.update_bond` can set."""

    strength: int
    techniques: tuple[str, ...]
    seen_scenes: tuple[str, ...]


@define(eq=False)
class CampaignState:
    """Field values are immutable, so `clone_state` is a shallow copy. No field grows with play time.

    The player's hero is `heroes[0]`. `mission_index` is the current or next story mission.
    `actor` and `partner` are the hero indexes for story placeholders. `fight_modifiers` and
    `total_momentum` apply to the next fight. `momentum` is 1 once role-play has earned it, and
    `natural_momentum` is the net change from natural rolls.
    `talk_count` and `scavenged` are reset after each mission or contract.
    `result_lines` describe the last decision's effects, and `recent_paragraphs` feed the recap.
    `played_scene_ids` and `used_line_keys` are ordered by their last use. `story_seed` varies the choice of
    text. `fallen_heroes` are the dead as they were when they died. `epilogues` is set at the ending.
    `checkpoint` is the state that a retry restores.
    """

    stack: tuple[Step, ...]
    team_name: Annotated[str, override(rename="team")] = ""
    heroes: tuple[Hero, ...] = ()
    bonds: tuple[Bond, ...] = ()
    level: int = 1
    lien: int = 0
    threat: int = 0
    scars: bool = False
    flags: tuple[str, ...] = ()
    seen_scenes: Annotated[tuple[str, ...], override(rename="seen")] = ()
    last_dead_hero_name: Annotated[str, override(rename="fallen")] = ""
    act_index: Annotated[int, override(rename="act")] = -1
    mission_index: Annotated[int, override(rename="mission")] = 0
    outing: Outing | None = None
    actor: int = 0
    partner: int | None = None
    fight_modifiers: Annotated[FightModifiers, override(rename="twist")] = FightModifiers()
    momentum: int = 0
    natural_momentum: int = 0
    contract_offers: Annotated[tuple[ContractOffer, ...], override(rename="board")] = ()
    talk_count: Annotated[int, override(rename="talks")] = 0
    scavenged: bool = False
    ending: str = ""
    won: bool = False
    missions_done: int = 0
    contracts_won: int = 0
    retries: int = 0
    result_lines: Annotated[tuple[LogLine, ...], override(rename="news")] = ()
    recent_paragraphs: Annotated[tuple[str, ...], override(rename="recent")] = ()
    checkpoint: CampaignState | None = None
    story_seed: int = 0
    played_scene_ids: tuple[str, ...] = ()
    used_line_keys: tuple[str, ...] = ()
    assigned_arc_ids: tuple[str, ...] = ()
    fallen_heroes: tuple[Hero, ...] = ()
    death_outing_number: int = 0  # `missions_done` at the last death
    epilogues: tuple[Epilogue, ...] = ()
    challenge_name: ChallengeName = "standard"
    is_ironman: bool = False
    dust_budget: int | None = None
    milestone_mission_count: int = 0  # completed missions with `milestone` set
    mission_records: tuple[MissionRecord, ...] = ()  # lacks missions that were played under format 1
    fight_tally: FightTally | None = None  # None in a campaign that began under format 1
    frontier: FrontierState | None = None  # set once a generated campaign has started

    content: CampaignContent = field(init=False, repr=False)  # serialized separately, once per save

    def clone_state(self) -> CampaignState:
        return copy(self)

    def restore_from_checkpoint(self, checkpoint: CampaignState) -> None:
        for attribute in fields(CampaignState):
            if attribute.init:
                setattr(self, attribute.name, getattr(checkpoint, attribute.name))

    @property
    def total_momentum(self) -> int:
        return self.momentum + self.natural_momentum

    @property
    def campaign_rules(self) -> CampaignRules:
        return self.content.campaign_rules

    @property
    def challenge(self) -> Challenge:
        return self.content.get_challenge_settings(self.challenge_name)

    @property
    def question(self) -> Step[CampaignState] | None:
        """The top of the stack: between decisions, the pending prompt. None after a standalone builder."""
        return self.stack[-1] if self.stack else None

    @property
    def next_mission(self) -> Mission | None:
        return None if self.ending or self.content.frontier else self.content.missions[self.mission_index][1]

    @property
    def is_milestone_due(self) -> bool:
        """Whether `next_mission` awards a level: one in `milestone_every` of the milestone missions does."""
        mission, interval = self.next_mission, self.content.spec.milestone_every.get(self.content.rules_id, 1)
        return mission is not None and mission.milestone and self.milestone_mission_count % interval == 0

    @property
    def region(self) -> FrontierState:
        """`frontier`, for code that runs only in a generated campaign."""
        assert self.frontier
        return self.frontier

    @property
    def generated_region_content(self) -> FrontierContent:
        assert self.content.frontier
        return self.content.frontier

    @property
    def nemesis_spec(self) -> Nemesis:
        return self.generated_region_content.nemeses[self.region.nemesis.nemesis_id]

    @property
    def run_length(self) -> RunLength:
        return self.generated_region_content.spec.lengths[self.region.length_name]

    @property
    def threat_limit(self) -> int:
        """The maximum threat or, in a generated campaign, the threat that completes a step of the plan."""
        return self.run_length.clock if self.frontier else self.content.spec.clock

    def update_region(self, **changes: Any) -> None:
        self.frontier = evolve(self.region, **changes)

    @property
    def built_town_projects(self) -> list[Project]:
        projects = self.content.projects.items()
        return [project for project_id, project in projects if PROJECT_FLAG_PREFIX + project_id in self.flags]

    @property
    def threat_step(self) -> int:
        return self.content.spec.threat_step + sum(
            project.threat_step for project in self.built_town_projects
        )

    def apply_discount(self, category: PriceCategory, price: int) -> int:
        """Return `price` less the discounts of `built_town_projects` for `category`, rounded up."""
        percent = sum(project.discounts.get(category, 0) for project in self.built_town_projects)
        return price - price * min(MAX_DISCOUNT_PERCENT, percent) // 100

    @property
    def dust_prices(self) -> dict[str, int]:
        return {
            kind: self.apply_discount("dust", price) for kind, price in self.content.config.prices.items()
        }

    @property
    def hero_indexes(self) -> range:
        return range(len(self.heroes))

    @property
    def living_hero_indexes(self) -> list[int]:
        return [index for index, hero in enumerate(self.heroes) if not hero.history.is_dead]

    @property
    def dead_hero_indexes(self) -> list[int]:
        return [index for index, hero in enumerate(self.heroes) if hero.history.is_dead]

    @property
    def is_ending_pending(self) -> bool:
        """Whether the finale has been decided and the ending is not yet recorded."""
        return not self.ending and (self.won or (self.outing is not None and self.outing.lost_finale))

    @property
    def is_on_story_mission(self) -> bool:
        return self.outing is not None and self.outing.kind == "mission"

    @property
    def leader_index(self) -> int:
        """The leader among the living heroes, or among all if none is alive."""
        indexes = self.living_hero_indexes or self.hero_indexes
        return indexes[self.campaign_rules.find_leader_index([self.heroes[i].initial_sheet for i in indexes])]

    def finish_mission(self, outcome: Literal["won", "lost", "skipped"]) -> None:
        """Record `outcome` for the mission at `mission_index`, and advance that index."""
        self.mission_records += (MissionRecord(self.mission_index, outcome),)
        self.mission_index += 1

    def push_steps(self, *steps: Step[CampaignState]) -> None:
        """Push `steps` so that they run in the given order, before those already on the stack."""
        self.stack += steps[::-1]

    def pop_step(self) -> Step[CampaignState]:
        step, self.stack = self.stack[-1], self.stack[:-1]
        return step

    def get_prompt[PromptT](self, prompt_type: type[PromptT]) -> PromptT:
        """Return the pending prompt. Raise `TypeError` if it is not a `prompt_type`."""
        prompt = self.question
        if not isinstance(prompt, prompt_type):
            raise TypeError(f"the pending prompt is {type(prompt).__name__}, not {prompt_type.__name__}")
        return prompt

    def pop_prompt[PromptT](self, prompt_type: type[PromptT]) -> PromptT:
        prompt = self.get_prompt(prompt_type)
        self.pop_step()
        return prompt

    def replace_prompt(self, prompt: Step[CampaignState]) -> None:
        self.stack = (*self.stack[:-1], prompt)

    def update_hero(self, hero_index: int, **changes: Unpack[HeroChanges]) -> None:
        self.replace_hero(hero_index, evolve(self.heroes[hero_index], **changes))

    def update_hero_history(self, hero_index: int, **changes: Unpack[HistoryChanges]) -> None:
        hero = self.heroes[hero_index]
        self.replace_hero(hero_index, evolve(hero, history=evolve(hero.history, **changes)))

    def apply_leveled_sheet(self, hero_index: int, sheet: Stats) -> None:
        """Set `sheet` and raise current Aura and health by as much as their maximums. 0 stays 0."""
        hero, before = self.heroes[hero_index], self.get_max_vitals(hero_index)
        self.update_hero(hero_index, sheet=sheet)
        after = self.get_max_vitals(hero_index)
        self.update_hero(
            hero_index,
            aura=hero.aura and hero.aura + after.aura - before.aura,
            health=hero.health and hero.health + after.health - before.health,
        )

    def replace_hero(self, hero_index: int, hero: Hero) -> None:
        self.heroes = (*self.heroes[:hero_index], hero, *self.heroes[hero_index + 1 :])

    def get_bond(self, first_index: int, second_index: int) -> Bond:
        return next(bond for bond in self.bonds if {bond.first, bond.second} == {first_index, second_index})

    def update_bond(self, bond: Bond, **changes: Unpack[BondChanges]) -> None:
        self.bonds = tuple(evolve(other, **changes) if other is bond else other for other in self.bonds)

    def find_scene_partner_index(self, hero_index: int) -> int:
        """Return the other hero of the current pair scene, or else the one with the strongest bond."""
        if self.partner is not None:
            return self.actor if self.partner == hero_index else self.partner
        closest_index = self.find_closest_bonded_hero_index(hero_index)
        return (hero_index + 1) % len(self.heroes) if closest_index == hero_index else closest_index

    def find_closest_bonded_hero_index(self, hero_index: int) -> int:
        """Return the living teammate with the strongest bond, or `hero_index` if no teammate is alive."""
        return max(
            (other for other in self.living_hero_indexes if other != hero_index),
            key=lambda other: self.get_bond(hero_index, other).strength,
            default=hero_index,
        )

    def find_living_substitute_index(self, hero_index: int) -> int:
        """Return `hero_index`, or the closest living teammate if that hero is dead."""
        return (
            self.find_closest_bonded_hero_index(hero_index)
            if self.heroes[hero_index].history.is_dead
            else hero_index
        )

    def get_max_vitals(self, hero_index: int) -> MaxVitals:
        hero_without_dust = evolve(self.heroes[hero_index], dust=())
        return self.campaign_rules.get_max_vitals(
            build_equipped_combatant(self.content, hero_without_dust, hero_index).stats
        )

    def build_hero_gauges(self, hero_index: int) -> tuple[Gauge, ...]:
        hero, max_vitals = self.heroes[hero_index], self.get_max_vitals(hero_index)
        return tuple(
            Gauge(
                name,
                maximum if value is None else min(value, maximum),
                maximum,
                empty_label="BROKEN" if name == "Aura" else "",
            )
            for name, value, maximum in (
                ("Aura", hero.aura, max_vitals.aura),
                ("Health", hero.health, max_vitals.health),
            )
            if maximum
        )


def emit_journal_entries(context: ActionContext, kind: JournalEntryKind, *texts: str) -> None:
    for text in texts:
        context.emit_event(JournalEvent("", JournalEntry(kind, text)))
