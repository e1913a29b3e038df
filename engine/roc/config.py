"""The configurable values of Rule of Cool, loaded from content packs."""

from attrs import Factory, frozen

from engine.model.abilities import Effect
from engine.model.components import Difficulty
from engine.roc.stats import (
    AttributePair,
    DefenseType,
    Element,
    TierEffect,
)
from engine.setup.level_scaling import ScalingRow


@frozen
class DustEffect:
    """One Dust effect. `does` is its menu text. `name` selects any behaviour that the fields cannot express.

    `per_die` is added to each damage die, `splash` is the d6 count dealt to one enemy adjacent to the
    target, and `further` is the number of range increments added to the reach. `amount` is the magnitude of
    the behaviour that `name` selects.
    """

    name: str
    does: str
    effects: tuple[Effect, ...] = ()
    per_die: int = 0
    splash: int = 0
    further: int = 0
    amount: int = 0

    @property
    def rule(self) -> str:
        return f"roc.dust.{self.name}"


@frozen
class DustColour:
    colour: str
    pair: AttributePair
    crystal: DustEffect
    round: DustEffect


@frozen
class Complication:
    """The cost of following a desire. It matches a desire that contains one of `words`.

    `showy` gives the attack disadvantage, `aura` is the Aura spent, and `exposed` is subtracted from the
    attacker's defense rolls for one round.
    """

    name: str
    text: str
    words: tuple[str, ...] = ()
    showy: bool = False
    aura: int = 0
    exposed: int = 0


@frozen
class RulesConfig:
    """Rule constants. Distances are in feet. The built-in pack documents each field.

    The defaults are the values of version 0.1.0, whose saves and replays lack those fields.
    """

    attributes: tuple[int, ...]
    highest_attribute: int
    attribute_every: int
    aura: int
    actions: int
    majors: int
    ranges: tuple[int, ...]
    increment: int
    path: int
    vaults: tuple[int, ...]
    block_leap: int
    block_reach: int
    fall: int
    collision: int
    free_captive: int
    most_charge: int
    phial: int
    infusion: int
    tier_step: int
    penalty: int
    cover: int
    inspired: int
    parry: int
    counter: int
    rival_base: int
    rival_damage: int
    rival_health: float
    opponent_health: float
    budget: float
    styles: dict[str, AttributePair]
    skills: dict[str, AttributePair]
    defenses: dict[DefenseType, AttributePair]
    tiers: dict[TierEffect, int]
    dust: dict[Element, DustColour]
    complications: tuple[Complication, ...]
    puns: tuple[str, ...]
    groans: tuple[str, ...]
    grades: dict[Difficulty, tuple[ScalingRow, ...]]
    pun_margin: int = 0
    lateral_foes: int = 0
    block_written_move: bool = False
    speed_per_guard: float = 1.0
    teammate_cool: int = 0
    regain_lost_cool: bool = False
    onslaught_rounds: dict[Difficulty, int] = Factory(dict)
    onslaught_damage: int = 0
    damage_without_onslaught: float = 1.0
    aim_without_onslaught: int = 0
