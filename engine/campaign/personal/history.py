"""What a campaign records about each hero for its stories."""

from attrs import evolve, frozen

from engine.definitions.personal_schema import DeedKind
from engine.presentation.event_text import LogLine


@frozen
class HeroDeed:
    """A notable event in the fight named `fight`.

    `teammate` names the other hero in it. `detail` is a broken part, a scar or an inherited weapon. `amount`
    is damage, a count or a percentage, according to `kind`. `outing_number` is `missions_done` at the time.
    """

    kind: DeedKind
    fight: str = ""
    foe: str = ""
    amount: int = 0
    teammate: str = ""
    detail: str = ""
    outing_number: int = 0


@frozen
class HeroHistory:
    """`flags` are the hero's personal flags, and `deeds` has at most one deed of each kind.

    `chapter_count` chapters of the arc `arc_id` have started, the last when `missions_done` was
    `chapter_outing_number`. `is_dead` is set from a death until the hero is replaced, `has_memorial` once
    their memorial is queued, and `is_weapon_reserved` if the recruit will inherit their weapon.
    """

    flags: tuple[str, ...] = ()
    epithet: str = ""
    arc_id: str = ""
    chapter_count: int = 0
    chapter_outing_number: int = 0
    fight_count: int = 0
    deeds: tuple[HeroDeed, ...] = ()
    is_dead: bool = False
    has_memorial: bool = False
    is_weapon_reserved: bool = False

    def find_deed(self, kind: DeedKind) -> HeroDeed | None:
        return next((deed for deed in self.deeds if deed.kind == kind), None)

    def add_deed(self, deed: HeroDeed) -> HeroHistory:
        """Return this history with `deed`, unless a recorded deed of its kind is better."""
        recorded = self.find_deed(deed.kind)
        sign = -1 if deed.kind == "long-shot" else 1  # a long shot's amount is its chance
        if recorded and sign * recorded.amount > sign * deed.amount:
            return self
        return evolve(self, deeds=(*(other for other in self.deeds if other is not recorded), deed))


@frozen
class Epilogue:
    """`title` has the hero's name and epithet."""

    hero_name: str
    title: str
    lines: tuple[LogLine, ...]
    is_dead: bool = False
