"""The schema of campaign content. docs/campaigns.md describes each field."""

from collections.abc import Iterator
from typing import Literal

from attrs import Factory, frozen

from engine.definitions.challenge import Challenge, ChallengeName
from engine.definitions.region_schema import RegionEffects, RegionNeeds
from engine.model.components import Difficulty
from engine.serialization.converter import Id
from engine.setup.character_spec import Drive
from engine.setup.encounter import Encounter

ApproachVerb = Literal[
    "convince", "lie", "perform", "notice", "inspect", "recall",
    "maneuver", "hide", "manipulate", "force", "restrain", "resist",
]  # fmt: skip
ApproachSkill = Literal[
    "jump", "lift", "intimidate", "grapple", "break", "climb", "sleight-of-hand", "dodge",
    "stealth", "perform", "resist", "resolve", "influence", "hack", "detect",
]  # fmt: skip
CheckDifficulty = Literal["easy", "fair", "hard", "heroic"]
UnlockKind = Literal["bond", "felled", "channelled", "scavenge"]
DONE_NODE_ID = "done"  # where a mission, or a scene in camp, ends
RESUME_NODE_ID = "resume"  # in a generated campaign, where the week continues
BEREAVED_FLAG = "bereaved"  # the personal flag that a death sets on each survivor
MOURNING_FLAG = "mourning"  # the flag that a death sets


@frozen
class Requirements:
    """Conditions that must all hold.

    For `dust`, `effects`, `drives` and `temperaments`, any one listed value suffices. `personal` are flags of
    one living hero, and `bequeathed` flags that one hero had when they died.
    """

    flags: tuple[Id, ...] = ()
    without: tuple[Id, ...] = ()
    lien: int = 0
    threat: int = 0
    dust: tuple[Id, ...] = ()
    effects: tuple[Id, ...] = ()
    drives: tuple[Drive, ...] = ()
    faunus: bool = False
    temperaments: tuple[Id, ...] = ()
    personal: tuple[Id, ...] = ()
    bequeathed: tuple[Id, ...] = ()
    region: RegionNeeds = RegionNeeds()

    @property
    def has_hero_requirement(self) -> bool:
        """Whether any condition applies to the acting hero."""
        return bool(self.dust or self.effects or self.drives or self.faunus or self.is_hero_named_as_actor)

    @property
    def is_hero_named_as_actor(self) -> bool:
        """Whether the hero who meets the conditions is `{actor}` in an aside."""
        return bool(self.temperaments or self.personal)


@frozen
class Aside:
    """An additional paragraph, shown if `needs` is met."""

    needs: Requirements
    text: str


@frozen
class Branch:
    needs: Requirements
    go: Id


@frozen
class FightModifiers:
    """A scene's changes to the next fight. `foes` is added to the foe count; `allies` are character ids."""

    ambush: Literal["team", "foes"] | None = None
    map: Id = ""
    foes: int = 0
    allies: tuple[Id, ...] = ()

    def merge_fight_modifiers(self, later: FightModifiers) -> FightModifiers:
        allies = tuple(dict.fromkeys(self.allies + later.allies))
        return FightModifiers(
            later.ambush or self.ambush, later.map or self.map, self.foes + later.foes, allies=allies
        )


@frozen
class StoryResult:
    """The consequences of an approach or a fight. `aura` and `team_aura` are percentages of the maximum.

    `set_personal`, `clear_personal` and `epithet` apply to the actor. `effect_texts` replaces `text` when the
    approach needs a Semblance effect, by the id, resemblance or kind of the actor's effect.
    """

    text: str = ""
    go: Id = ""
    branches: tuple[Branch, ...] = ()
    set: tuple[Id, ...] = ()
    clear: tuple[Id, ...] = ()
    lien: int = 0
    dust: int = 0
    aura: int = 0
    team_aura: int = 0
    threat: int = 0
    bond: int = 0
    rest: bool = False
    fight: FightModifiers = FightModifiers()
    improve: Literal["weapon", "semblance"] | None = None
    technique: Id = ""
    stakes: str = ""
    set_personal: tuple[Id, ...] = ()
    clear_personal: tuple[Id, ...] = ()
    epithet: str = ""
    effect_texts: dict[Id, str] = Factory(dict)
    region: RegionEffects = RegionEffects()

    def iter_target_node_ids(self, default_target: str) -> Iterator[str]:
        yield from (branch.go for branch in self.branches)
        yield self.go or default_target


@frozen
class Approach:
    """A scene's option, rolled if `verb` and `skill` are set. `fits` lists drives and temperaments."""

    label: str
    success: StoryResult
    failure: StoryResult | None = None
    verb: ApproachVerb | None = None
    skill: ApproachSkill | None = None
    difficulty: CheckDifficulty = "fair"
    who: Literal["best", "hero", "leader", "actor"] = "best"
    needs: Requirements = Requirements()
    fits: tuple[Id, ...] = ()

    @property
    def results(self) -> tuple[StoryResult, ...]:
        return (self.success, self.failure) if self.failure else (self.success,)


@frozen
class Scene:
    """`go` is the default next node of its results. A scene with `unlock` set is offered in camp.

    `voices` has a further paragraph for each temperament of the actor. Camp scenes with the same `group` are
    alternatives.
    """

    title: str
    text: str
    approaches: tuple[Approach, ...]
    asides: tuple[Aside, ...] = ()
    go: Id = ""
    unlock: UnlockKind | None = None
    at: int = 0
    needs: Requirements = Requirements()
    again: bool = False
    voices: dict[Id, str] = Factory(dict)
    group: Id = ""


@frozen
class StoryFight(Encounter):
    """A story encounter. `about` is its introduction, and `under` overrides `difficulty` by ruleset id.

    The entry that `encounter` names supplies every key that the fight does not give.
    """

    difficulty: Difficulty = "standard"
    under: dict[Id, Difficulty] = Factory(dict)
    victory: StoryResult = StoryResult()
    defeat: StoryResult = StoryResult()
    go: Id = ""
    finale: bool = False
    encounter: Id = ""

    def get_difficulty(self, ruleset_id: str) -> Difficulty:
        return self.under.get(ruleset_id, self.difficulty)

    def get_displayed_difficulty(self, ruleset_id: str) -> Difficulty:
        difficulty = self.get_difficulty(ruleset_id)
        return self.rating if self.rating and difficulty == "standard" else difficulty

    @property
    def results(self) -> tuple[StoryResult, ...]:
        return self.victory, self.defeat


@frozen
class Ending:
    title: str
    text: str
    asides: tuple[Aside, ...] = ()


@frozen
class Mission:
    """Missions are played in order, skipping those whose `needs` are not met."""

    name: str
    place: str
    about: str
    start: Id
    needs: Requirements = Requirements()
    lien: int = 0
    milestone: bool = False
    banter: bool = True  # whether the heroes talk on the way


@frozen
class Act:
    """Scenes, fights and endings share one set of ids across a campaign's acts.

    `closed_contracts` are the ids of contracts that are not offered during the act. `ending_asides` are
    added to each of its endings.
    """

    name: str
    missions: dict[Id, Mission] = Factory(dict)
    scenes: dict[Id, Scene] = Factory(dict)
    fights: dict[Id, StoryFight] = Factory(dict)
    endings: dict[Id, Ending] = Factory(dict)
    closed_contracts: tuple[Id, ...] = ()
    ending_asides: tuple[Aside, ...] = ()
    about: str = ""  # the text of the act's title page


@frozen
class Contract(Encounter):
    """A job template for the contract board, which selects the difficulty. `about` is the notice text."""

    won: str = ""
    lost: str = ""


@frozen
class CampaignSpec:
    """`acts` are ids. Each `threat_step` points of threat add one foe to every fight."""

    name: str
    about: str
    acts: tuple[Id, ...]
    lien: int = 200
    clock: int = 6
    threat_step: int = 3
    pay: dict[Difficulty, int] = Factory(lambda: {"easy": 70, "standard": 120, "hard": 200, "deadly": 320})
    contracts_a_milestone: int = 3
    bonus_pay: int = 30
    region: Id = ""  # if set, the campaign is generated from this region instead of playing missions
    personal_stories: bool = True  # whether arcs and story lines play
    arc_interval: int = 2  # the missions and contracts between two chapters of a hero's arc
    challenges: dict[Id, dict[ChallengeName, Challenge]] = Factory(dict)  # by ruleset id
    milestone_every: dict[Id, int] = Factory(dict)  # by ruleset id; the default is 1
    rebuilding: bool = True
