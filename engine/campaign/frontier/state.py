"""The immutable state of a generated region. Sites and people are referred to by index."""

from typing import Any, Literal

from attrs import evolve, frozen

from engine.definitions.frontier_schema import RunLengthName
from engine.definitions.region_schema import SiteStatus, VowKind, VowStatus
from engine.model.components import Difficulty

LAYOUT_COLUMNS, LAYOUT_ROWS = 4, 3
FINALE_JOB_ID = ""


@frozen
class Site:
    """`column` and `row` are its cell in the layout. The counts are of jobs won and calls ignored here."""

    place_id: str
    name: str
    column: int
    row: int
    status: SiteStatus
    fear: int = 0
    helped_count: int = 0
    ignored_count: int = 0
    legacies: tuple[str, ...] = ()

    @property
    def is_inhabited(self) -> bool:
        return self.status in ("standing", "rebuilt")


@frozen
class Road:
    first_index: int
    second_index: int
    days: int


@frozen
class Person:
    """`home_index` differs from `origin_index` for a refugee."""

    name: str
    pronouns: str
    trade: str
    origin_index: int
    home_index: int
    status: Literal["present", "dead", "gone"] = "present"
    regard: int = 0


@frozen
class Cast:
    """The site and people that the current text's placeholders refer to. None marks an unfilled role."""

    place_index: int
    person_index: int | None = None
    neighbour_index: int | None = None
    ruin_index: int | None = None
    lost_index: int | None = None


@frozen
class JobOffer:
    """`seed` determines the map and foes. If `is_claimed`, the rival does the job when the team does not."""

    job_id: str
    site_index: int
    risk: Difficulty
    seed: int
    is_claimed: bool = False

    @property
    def is_finale(self) -> bool:
        return self.job_id == FINALE_JOB_ID


@frozen
class Vow:
    """`baseline_count` is the value, when sworn, of the counter that a `return` or `hunt` vow must raise."""

    kind: VowKind
    hero_name: str
    site_index: int
    sworn_week: int
    deadline_week: int
    baseline_count: int = 0
    status: VowStatus = "open"


@frozen
class Sequel:
    """An event that may play from `week` on, with the cast and actor of the result that scheduled it."""

    event_id: str
    cast: Cast
    actor_name: str
    week: int


@frozen
class NemesisEncounter:
    """`hero_name` is the hero who defeated the most foes in the fight."""

    site_index: int
    team_won: bool
    hero_name: str


@frozen
class NemesisState:
    """The first `trick_count` of `trick_order`, which indexes `Nemesis.tricks`, are learned."""

    nemesis_id: str
    name: str
    lair_index: int
    site_index: int
    trick_order: tuple[int, ...]
    trick_count: int = 0
    completed_step_count: int = 0
    broken_parts: tuple[str, ...] = ()
    encounters: tuple[NemesisEncounter, ...] = ()

    @property
    def defeat_count(self) -> int:
        return sum(encounter.team_won for encounter in self.encounters)


@frozen
class FrontierState:
    """`active_offer` is the job in progress, and `story_jobs` are (job id, site index) pairs to offer next.

    `days_left` is this week's free days; during a job it is the adjustment to next week's.
    """

    seed: int
    length_name: RunLengthName
    name: str
    sites: tuple[Site, ...]
    roads: tuple[Road, ...]
    people: tuple[Person, ...]
    nemesis: NemesisState
    team_index: int
    cast: Cast
    rival_team_id: str = ""
    veteran_team_id: str = ""
    rival_standing: int = 0
    rival_job_count: int = 0
    week: int = 0
    days_left: int = 0
    offers: tuple[JobOffer, ...] = ()
    active_offer: JobOffer | None = None
    offered_job_ids: tuple[str, ...] = ()
    played_job_ids: tuple[str, ...] = ()
    story_jobs: tuple[tuple[str, int], ...] = ()
    used_activity_ids: tuple[str, ...] = ()
    played_event_ids: tuple[str, ...] = ()
    sequels: tuple[Sequel, ...] = ()
    vows: tuple[Vow, ...] = ()
    advantages: tuple[str, ...] = ()

    @property
    def is_final_week(self) -> bool:
        return any(offer.is_finale for offer in self.offers)

    @property
    def won_job_count(self) -> int:
        return sum(site.helped_count for site in self.sites)

    def list_site_indexes(self, *statuses: SiteStatus) -> list[int]:
        return [index for index, site in enumerate(self.sites) if site.status in statuses]

    def list_inhabited_site_indexes(self) -> list[int]:
        return self.list_site_indexes("standing", "rebuilt")

    def list_resident_indexes(self, site_index: int) -> list[int]:
        return [
            index
            for index, person in enumerate(self.people)
            if person.home_index == site_index and person.status == "present"
        ]

    def replace_site(self, site_index: int, **changes: Any) -> FrontierState:
        return evolve(self, sites=replace_fields_at_index(self.sites, site_index, **changes))

    def replace_person(self, person_index: int, **changes: Any) -> FrontierState:
        return evolve(self, people=replace_fields_at_index(self.people, person_index, **changes))

    def replace_nemesis(self, **changes: Any) -> FrontierState:
        return evolve(self, nemesis=evolve(self.nemesis, **changes))


def replace_fields_at_index[ItemT: (Site, Person, Vow)](
    items: tuple[ItemT, ...], index: int, **changes: Any
) -> tuple[ItemT, ...]:
    """Return `items` with `changes` applied to the fields of `items[index]`."""
    return tuple(
        evolve(item, **changes) if position == index else item for position, item in enumerate(items)
    )
