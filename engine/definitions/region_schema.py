"""The conditions and effects on a generated region that a story's `needs` and results can contain."""

from typing import Literal

from attrs import frozen

from engine.serialization.converter import Id
from engine.setup.encounter import FoeKind

BiomeName = Literal[
    "forest", "snow", "marsh", "desert", "cave", "town", "ruins", "docks", "industrial", "arena"
]
SiteStatus = Literal["standing", "fallen", "rebuilt", "wild"]
JobPurpose = Literal["relief", "plot", "hunt", "reclaim", "bounty", "story"]
NemesisKind = Literal["grimm", "criminal", "huntsman"]
VowKind = Literal["return", "calm", "protect", "rebuild", "hunt"]
VowStatus = Literal["open", "kept", "broken"]
RunStage = Literal["early", "middle", "late"]
RegionFact = Literal[
    "helped", "ignored", "nemesis-near", "met", "beaten", "lost-to", "rival-ahead", "refugee", "scarred",
    "vow-open", "vow-kept", "vow-broken",
]  # fmt: skip
MAX_FEAR = 5
MAX_REGARD = 3  # the absolute limit of a person's regard and of the rival's standing


@frozen
class RegionNeeds:
    """Conditions that must all hold. All `facts` must be true; any one value of another list suffices."""

    status: tuple[SiteStatus, ...] = ()
    biomes: tuple[BiomeName, ...] = ()
    services: tuple[Id, ...] = ()
    jobs: tuple[JobPurpose, ...] = ()
    foes: tuple[FoeKind, ...] = ()
    nemesis: tuple[Id, ...] = ()
    stages: tuple[RunStage, ...] = ()
    trades: tuple[Id, ...] = ()
    facts: tuple[RegionFact, ...] = ()
    unless: tuple[RegionFact, ...] = ()
    min_fear: int = 0
    max_fear: int = MAX_FEAR
    min_regard: int = -MAX_REGARD
    max_regard: int = MAX_REGARD
    min_rival: int = -MAX_REGARD
    max_rival: int = MAX_REGARD
    min_plan: int = 0
    min_bond: int = 0

    @property
    def requires_resident(self) -> bool:
        has_regard_bounds = (self.min_regard, self.max_regard) != (-MAX_REGARD, MAX_REGARD)
        return bool(self.trades) or has_regard_bounds or "refugee" in self.facts


@frozen
class RegionEffects:
    """A result's changes to the region. docs/frontier.md describes each field."""

    fear: int = 0
    neighbour_fear: int = 0
    all_fear: int = 0
    rebuild: bool = False
    legacy: str = ""
    regard: int = 0
    fate: Literal["dead", "gone"] | None = None
    rival: int = 0
    vow: VowKind | None = None
    advantage: str = ""
    trick: bool = False
    scar: str = ""
    ally: Literal["rival", "veteran"] | None = None
    days: int = 0
    job: Id = ""
    sequel: Id = ""
    weeks: int = 1
