"""Weapon families: the one tactical property that a weapon's melee or ranged form has."""

from typing import Literal

from attrs import frozen

from engine.model.abilities import Effect, format_ability_effects

WeaponForm = Literal["melee", "ranged"]
WEAPON_FORM_NAMES: tuple[WeaponForm, ...] = ("melee", "ranged")
FamilyCondition = Literal["near", "far", "isolated", "facing", "preparing", "armoured", "flying"]
OFF_RANGE_PENALTY = 2  # to hit, under both rulesets
ISOLATION_FEET = 10
_CONDITION_TEXTS: frozendict[FamilyCondition, str] = frozendict(
    {
        "near": "within {feet} ft",
        "far": "from {feet} ft or more",
        "isolated": f"against a foe with no ally within {ISOLATION_FEET} ft",
        "facing": "against a foe whose intent is aimed at you",
        "preparing": "against a foe that intends a special attack",
        "armoured": "against an armoured or giant foe",
        "flying": "against a flyer",
    }
)


@frozen
class WeaponSplash:
    """Flat `damage` to others within `radius` feet of `centre`.

    It affects the nearest `count`, or all if that is 0. If `wild`, it also affects the user's allies.
    """

    damage: int
    radius: int = 5
    centre: Literal["target", "user"] = "target"
    count: int = 0
    wild: bool = False


@frozen
class WeaponFamily:
    """`examples` are names for the form. All distances are in feet.

    A melee form reaches `reach`. A ranged form has `OFF_RANGE_PENALTY` outside `min_range` to `range`.
    `damage`, `effects` and `splash` apply only if the condition `when` holds, and `distance` is the limit of
    `near` and `far`. Effects on the user need no hit. With `follows`, the user follows a push.
    """

    name: str
    form: WeaponForm
    about: str = ""
    examples: tuple[str, ...] = ()
    reach: int = 0
    min_range: int = 0
    range: int = 0
    when: FamilyCondition | None = None
    distance: int = 0
    damage: int = 0
    effects: tuple[Effect, ...] = ()
    splash: WeaponSplash | None = None
    follows: bool = False

    def format_weapon_property(self) -> str:
        """Describe the property, without `reach` and the range."""
        parts = [f"{self.damage:+} damage"] if self.damage else []
        if target_effects := [effect for effect in self.effects if effect.on == "target"]:
            parts.append(format_ability_effects(target_effects) + (" and follows" if self.follows else ""))
        if splash := self.splash:
            victims = "everyone else" if splash.wild else "every other foe"
            if splash.count:
                victims = "one more foe" if splash.count == 1 else f"{splash.count} more foes"
            centre = "you" if splash.centre == "user" else "the target"
            parts.append(f"{splash.damage} damage to {victims} within {splash.radius} ft of {centre}")
        if user_effects := [effect for effect in self.effects if effect.on == "user"]:
            parts.append(f"{format_ability_effects(user_effects)}, hit or miss")
        condition = f" {_CONDITION_TEXTS[self.when].format(feet=self.distance)}" if self.when else ""
        return ", ".join(parts) + condition

    def format_weapon_range(self) -> str:
        if self.form == "melee":
            return f"reach {self.reach} ft" if self.reach else ""
        if not self.range:
            return f"aims from {self.min_range} ft" if self.min_range else ""
        return (
            f"aims from {self.min_range} ft to {self.range} ft"
            if self.min_range
            else f"aims to {self.range} ft"
        )

    def format_summary(self) -> str:
        return "; ".join(filter(None, (self.format_weapon_range(), self.format_weapon_property())))
