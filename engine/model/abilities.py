"""Abilities and effects: the data that describes Semblances, monster attacks and scenery."""

from collections.abc import Sequence
from typing import Literal

from attrs import frozen

from engine.dice.amount import Amount
from engine.model.statuses import Condition, Trait

EffectVerb = Literal[
    "deal", "heal", "status", "shed", "cleanse", "push", "pull", "swap", "strike", "puppet", "summon",
    "steal", "decoy", "conjure", "glyph", "platform", "teleport", "blink", "fetch", "gather", "lend",
    "strain", "copy",
]  # fmt: skip
ReactionTrigger = Literal[
    "start", "turn", "hit", "miss", "finish", "hurt", "evade", "aura-break", "ally-hurt", "ally-falls"
]
REACTION_TRIGGER_DESCRIPTIONS: frozendict[ReactionTrigger, str] = frozendict(
    {
        "start": "as the fight starts",
        "turn": "as each turn starts",
        "hit": "on a hit",
        "miss": "on a miss",
        "finish": "on a finishing blow",
        "hurt": "when hit",
        "evade": "when missed",
        "aura-break": "when Aura breaks",
        "ally-hurt": "when an ally is hit",
        "ally-falls": "when an ally falls or breaks",
    }
)
_STATUS_TEMPLATES = frozendict(
    storing="stores damage ×{}",
    charged="next hit +{}",
    mighty="every hit +{}",
    quick="actions +{}",
    swift="swift {} ft",
)
AURA_LENDING_FACTOR = 3  # the Aura that the target of `lend` gains for each point that its user gives
AreaShape = Literal["burst", "cone", "line"]
AbilityTrigger = Literal["death", "phase", "round", "escape"]
TerrainChange = Literal["fire", "acid", "rubble", "wall", "pit", "smash"]
TERRAIN_DESCRIPTIONS: frozendict[TerrainChange, str] = frozendict(
    {
        "fire": "leaves fire",
        "acid": "leaves acid",
        "rubble": "leaves rubble",
        "wall": "raises a wall",
        "pit": "collapses the floor",
        "smash": "smashes cover",
    }
)
HAZARD_DAMAGE_FRACTION = 0.5  # of the mean damage of the ability that leaves the hazard
TRIGGER_PERIOD_ROUNDS = 3  # estimates spread a triggered ability's one use over this many rounds


@frozen
class Effect:
    """One operation. Depending on `verb`, `amount` is damage, healing, feet, a count or a status's amount.

    `on` applies it to each target, or once to the user. `lasts` is a status's duration: through its bearer's
    next turn (`next`), until the user's next turn begins (`round`), this `turn`, or the `fight`.
    `extra_rounds` extends it. Both also apply to a decoy, spirit, glyph, platform or copy.
    """

    verb: EffectVerb
    amount: Amount = Amount()
    status: Literal[Condition, Trait] | None = None
    on: Literal["target", "user"] = "target"
    lasts: Literal["next", "round", "turn", "fight"] = "next"
    extra_rounds: int = 0


@frozen
class Reaction:
    """Applies `effects` when `trigger` occurs, with no action and no roll.

    `target` is the bearer, or the foe or ally that the trigger involves, who must be within `reach` feet
    unless `reach` is 0. `radius` and `shape` extend it to an area. It fires at most `per_round` times a round
    and, unless `uses` is 0, `uses` times in all. If an ability arms it, it `lasts` for the fight or through
    the bearer's next turn.
    """

    trigger: ReactionTrigger
    effects: tuple[Effect, ...]
    name: str = ""
    target: Literal["foe", "ally", "self"] = "self"
    reach: int = 0
    radius: int = 0
    shape: AreaShape = "burst"
    uses: int = 0
    per_round: int = 1
    lasts: Literal["next", "fight"] = "fight"
    rule: str = "house.reactions"

    def build_ability(self) -> Ability:
        """Return the ability that this reaction resolves as."""
        return Ability(
            self.name,
            self.target,
            self.reach,
            radius=self.radius,
            effects=self.effects,
            rule=self.rule,
            shape=self.shape,
        )

    def format_summary(self) -> str:
        text = f"{REACTION_TRIGGER_DESCRIPTIONS[self.trigger]}: {self.build_ability().format_summary()}"
        if self.target != "self":
            text += f", on that {self.target}" + (f" within {self.reach} ft" if self.reach else "")
        return text + {0: "", 1: ", once", 2: ", twice"}.get(self.uses, f", {self.uses} times")


@frozen(cache_hash=True)
class Ability:
    """An ability that affects a target within `reach` feet, and others within `radius` feet of it.

    An area includes the user's enemies, or its allies if `target` is an ally; if `wild`, it includes everyone
    but the user. The ruleset interprets `roll` and `difficulty`. A monster may use it once in `every` rounds,
    from phase `phase` on, after `rush` extra feet of approach. A `windup` must be its declared intent; with a
    `radius` it targets a square, so its victims can leave the area, unless it `tracks` its target.

    A cone or line (`shape`) starts at the user, is `reach` long and is `radius` wide. Each target is armed
    with `reaction`.

    The remaining fields are for monsters.
    `terrain` changes the area, for `terrain_rounds` if it is temporary. Losing `interrupt`
    percent of its maximum health spoils the user's windup, and `if_empty` applies to the user if the area
    holds no enemy. An ability with a `trigger` is never chosen: it fires around the user and shows `text`.
    """

    name: str = ""
    target: Literal["foe", "ally", "self"] = "foe"
    reach: int = 5
    radius: int = 0
    wild: bool = False
    damage: Amount = Amount()
    effects: tuple[Effect, ...] = ()
    roll: str = ""
    difficulty: int = 0
    every: int = 0
    phase: int = 0
    rush: int = 0
    windup: bool = False
    rule: str = "house.ability"
    shape: AreaShape = "burst"
    terrain: TerrainChange | None = None
    terrain_rounds: int = 2
    tracks: bool = False
    interrupt: int = 0
    if_empty: tuple[Effect, ...] = ()
    trigger: AbilityTrigger | None = None
    round: int = 0
    text: str = ""
    reaction: Reaction | None = None

    @property
    def hazard_damage(self) -> int:
        """The damage for ending a turn in the fire or acid that this ability leaves, or 0."""
        if self.terrain not in ("fire", "acid"):
            return 0
        return max(1, int(self.damage.mean * HAZARD_DAMAGE_FRACTION))

    @property
    def is_ground_targeted(self) -> bool:
        return self.windup and self.radius > 0 and self.target == "foe" and not self.tracks

    def format_summary(self) -> str:
        parts = [f"{self.damage} damage"] if self.damage else []
        if self.reaction:
            parts.append(self.reaction.format_summary())
        parts += [_format_ability_effect(effect) for effect in self.effects]
        if self.terrain:
            parts.append(TERRAIN_DESCRIPTIONS[self.terrain])
        if self.shape != "burst":
            return f"{', '.join(parts)} in a {self.shape} {self.radius} ft wide"
        area = f" in {self.radius} ft" if self.radius else ""
        return ", ".join(parts) + area


def format_ability_effects(effects: Sequence[Effect]) -> str:
    return ", ".join(map(_format_ability_effect, effects))


def format_spirit_attack(effect: Effect) -> str:
    """Describe what the spirit of the `conjure` effect `effect` does to a foe."""
    return " and ".join(filter(None, (f"{effect.amount} damage" if effect.amount else "", effect.status)))


def _format_status_effect(effect: Effect) -> str:
    if effect.amount and (template := _STATUS_TEMPLATES.get(effect.status or "")):
        return template.format(effect.amount)
    return f"{effect.status} {effect.amount}" if effect.amount else f"{effect.status}"


def _format_ability_effect(effect: Effect) -> str:
    text = {
        "deal": f"{effect.amount} damage",
        "heal": f"heals {effect.amount}",
        "status": _format_status_effect(effect),
        "shed": f"no longer {effect.status}",
        "cleanse": "ends ill effects",
        "push": f"pushes {effect.amount} ft",
        "pull": f"pulls {effect.amount} ft",
        "swap": "swaps places",
        "strike": f"{effect.amount} attacks",
        "puppet": f"strikes an ally for {effect.amount}",
        "summon": "calls for help",
        "steal": "steals Dust",
        "decoy": "leaves a decoy" if effect.amount.flat < 2 else f"leaves {effect.amount} decoys",
        "conjure": f"summons a spirit ({format_spirit_attack(effect)} a round)",
        "glyph": f"draws a glyph ({_format_status_effect(effect)})",
        "platform": f"lifts {effect.amount} ft on a platform",
        "teleport": f"teleports {effect.amount} ft away",
        "blink": "teleports to the target",
        "fetch": "teleports the target here",
        "gather": f"draws in foes within {effect.amount} ft",
        "lend": f"lends {effect.amount} Aura as {effect.amount.flat * AURA_LENDING_FACTOR}",
        "strain": f"loses {effect.amount} Aura",
        "copy": "copies their strong ability",
    }[effect.verb]
    if effect.extra_rounds:
        text += f" (+{effect.extra_rounds} {'round' if effect.extra_rounds == 1 else 'rounds'})"
    return f"self {text}" if effect.on == "user" and effect.verb != "summon" else text


def get_damage_above_basic_attack(abilities: Sequence[Ability], damages: Sequence[float]) -> list[float]:
    """Return the damage per round that each of `abilities` adds to the first, which is the plain attack.

    `damages` holds the estimated damage of one use of each ability.
    """
    return [
        damage / TRIGGER_PERIOD_ROUNDS
        if ability.trigger
        else max(0, damage - damages[0]) / max(1, ability.every)
        for ability, damage in zip(abilities, damages, strict=True)
    ]
