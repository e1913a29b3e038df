"""The schema of a generated campaign's content. docs/frontier.md describes each field."""

from typing import Literal, get_args

from attrs import Factory, frozen

from engine.definitions.region_schema import BiomeName, JobPurpose, NemesisKind, VowKind
from engine.definitions.story_schema import RESUME_NODE_ID, Ending, Requirements, Scene, StoryResult
from engine.model.components import Difficulty
from engine.model.statuses import Trait
from engine.serialization.converter import Id
from engine.setup.encounter import Encounter, FoeKind

EventTiming = Literal[
    "opening", "road", "arrival", "victory", "defeat", "camp", "fall", "finale", "sequel", "return", "linked"
]
RunLengthName = Literal["short", "long"]
RUN_LENGTH_NAMES: tuple[RunLengthName, ...] = get_args(RunLengthName)
SiteFate = Literal["thriving", "standing", "afraid", "fallen", "rebuilt", "holdout", "overrun"]
SITE_COUNTS = range(8, 13)
MIN_WILD_SITE_COUNT = 3
MAX_PLACE_NAME_LENGTH, MAX_NEMESIS_NAME_LENGTH = 11, 20  # what the region map has room for
PEOPLE_PER_SETTLEMENT = 2


@frozen(kw_only=True)
class RegionEvent(Scene):
    """A scene template, played at most once in a run. `weight` is its relative probability."""

    when: EventTiming
    go: Id = RESUME_NODE_ID
    weight: int = 1


@frozen
class Place:
    """A settlement if it has a `service`, which is an activity id, and otherwise a wild site."""

    name: str
    about: str
    biome: BiomeName
    service: Id = ""
    maps: tuple[Id, ...] = ()


@frozen(kw_only=True)
class Job(Encounter):
    """A job template. The board selects its place and one of `risks`, which sets the base pay."""

    purpose: JobPurpose
    needs: Requirements = Requirements()
    risks: tuple[Difficulty, ...] = ("easy", "standard", "standard", "hard")
    pay_percent: int = 100
    victory: StoryResult = StoryResult()
    defeat: StoryResult = StoryResult()
    ignored: StoryResult = StoryResult()


@frozen
class PlanStep:
    """`result` is applied at the settlement nearest to the nemesis when the step completes."""

    name: str
    result: StoryResult


@frozen
class BorrowedAbility:
    """The ability named `ability` of the foe with the id `foe`, renamed to `name`."""

    foe: Id
    ability: str
    name: str


@frozen
class Trick:
    """`traits` and `borrows` are added to the nemesis, and `followers` are foe ids that join its fights."""

    name: str
    about: str
    traits: dict[Trait, int] = Factory(dict)
    followers: tuple[Id, ...] = ()
    borrows: BorrowedAbility | None = None


@frozen
class Nemesis:
    """`foe` is the id of its stat block, and `minions` the kind of foe in the jobs against its plan.

    A fight against it is introduced by `first_meeting`, `after_losing` or `after_winning`, according to its
    last encounter with the team. `lair` introduces a finale at its lair, and `assault` one after its plan.
    """

    kind: NemesisKind
    names: tuple[str, ...]
    title: str
    about: str
    foe: Id
    plan: tuple[PlanStep, ...]
    tricks: tuple[Trick, ...]
    first_meeting: str
    after_losing: str
    after_winning: str
    lair: str
    assault: str
    victory: Ending
    defeat: Ending
    pronouns: str = "it"
    minions: FoeKind = "grimm"


@frozen
class Activity:
    """A use of the week's free days. Unless `is_service`, it is offered wherever `needs` holds."""

    name: str
    days: int
    result: StoryResult
    needs: Requirements = Requirements()
    is_service: bool = False


@frozen
class RunLength:
    """`clock` is the threat that completes a plan step. `event_percent` is the chance of each event slot."""

    weeks: int
    clock: int
    weeks_a_milestone: int
    weeks_a_hunt: int
    event_percent: int
    base_strength: int = 100


@frozen
class StrengthWeights:
    """The percentage points that each fact adds to, or subtracts from, the finale's strength."""

    plan_step: int
    fallen: int
    afraid: int
    calm: int
    nemesis_defeat: int
    vow: int
    advantage: int


@frozen
class VowTerms:
    """`text` completes the phrase "swears to", and `weeks` is the time allowed."""

    text: str
    weeks: int


@frozen
class RegionSpec:
    """The rules and word lists of a generated region. `people` maps pronouns to names.

    `guard_steps` has, by ruleset id, the percentage of the finale's strength that is worth one step of guard.
    """

    names: tuple[str, ...]
    people: dict[str, tuple[str, ...]]
    trades: tuple[Id, ...]
    days: int
    lengths: dict[RunLengthName, RunLength]
    strength: StrengthWeights
    vows: dict[VowKind, VowTerms]
    vow_kept: StoryResult
    vow_broken: StoryResult
    falls: tuple[str, ...]
    fates: dict[SiteFate, tuple[str, ...]]
    guard_steps: dict[Id, int] = Factory(dict)


@frozen
class FrontierContent:
    """`map_biomes` has the biome of each map id. `veteran_team_ids` are retired teams in the catalog."""

    spec: RegionSpec
    places: dict[str, Place]
    jobs: dict[str, Job]
    nemeses: dict[str, Nemesis]
    activities: dict[str, Activity]
    events: dict[str, RegionEvent]
    map_biomes: dict[str, BiomeName]
    veteran_team_ids: tuple[str, ...] = ()
